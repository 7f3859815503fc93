use crate::harness::*;
use serde_json::json;
use std::fs;

fn edits_new_files_and_deletions_show_as_after_a_restart(serve: Serve) {
    let site = Site::sample();
    let mut session = serve(&site);
    for round in 0..4 {
        site.write(
            &format!("data/new/{round}.md"),
            format!("# Parking {round}\n\nDownload a permit."),
        );
        site.write(
            "data/billing/cancel.md",
            format!("# Cancel\n\nVersion {round} of the invoice."),
        );
        eventually(|| {
            session.get("billing/cancel")["body"] == format!("Version {round} of the invoice.")
        });
    }
    fs::remove_file(site.path("data/knowledge.json")).unwrap();
    eventually(|| session.get("kb-001")["status"] == "not_found");
    let mut fresh = serve(&site);
    for query in ["download invoice", "parking permitt", "refund", LOGIN] {
        assert_eq!(session.search(query), fresh.search(query));
    }
}

#[test]
#[ignore = "waits on a clock: cargo test -- --ignored"]
fn a_broken_file_is_withheld_after_its_grace_and_comes_back() {
    let site = Site::sample();
    let (mut session, whole) = (site.serve(), site.read("data/knowledge.json"));
    site.write("data/knowledge.json", &whole[..whole.find("kb-003").unwrap()]);
    site.write("data/marker.md", "# Marker\n\nText.");
    eventually(|| session.get("kb-001")["status"] == "not_found");
    let counts = column(&site.events("catalog"), "articles");
    assert_eq!(counts, json!([13, 14, 10]));
    assert_eq!(column(&site.events("problem"), "file"), json!(["knowledge.json"]));
    site.write("data/knowledge.json", whole);
    eventually(|| session.get("kb-001")["id"] == "kb-001");
}

#[test]
fn no_call_sees_half_a_catalogue() {
    let version = |round: usize| {
        json!(
            (0..5)
                .map(|at| article(&format!("a{at}"), "Zebra", &format!("v{round}")))
                .collect::<Vec<_>>()
        )
    };
    let site =
        Site::with(version(0)).set("limits.calls_per_minute = 1000000\nlimits.default_results = 5");
    let (mut session, mut round, mut seen) = (site.serve(), 0, std::collections::BTreeSet::new());
    eventually(|| {
        round += 1;
        site.write("data/kb.json", version(round).to_string());
        let hits = session.search("zebra");
        assert!(hits.len() == 5 && hits.iter().all(|hit| hit["passage"] == hits[0]["passage"]));
        seen.insert(hits[0]["passage"].to_string());
        seen.len() == 3
    });
}

fn a_replaced_data_folder_stops_the_answers_and_says_so(serve: Serve) {
    let site = Site::sample();
    let mut session = serve(&site);
    fs::rename(site.path("data"), site.path("old")).unwrap();
    site.write("data/new.md", "# New\n\nText.");
    eventually(|| !site.events("data_unavailable").is_empty());
    assert_has(
        &session.tool_error("search_articles", json!({ "query": LOGIN })),
        &["replaced", "restart"],
    );
    fs::remove_dir_all(site.path("data")).unwrap();
    fs::rename(site.path("old"), site.path("data")).unwrap();
    eventually(|| session.get("kb-001")["id"] == "kb-001");
}

on_both_transports!(
    edits_new_files_and_deletions_show_as_after_a_restart,
    a_replaced_data_folder_stops_the_answers_and_says_so
);
