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
fn a_broken_file_is_withheld_at_once_and_comes_back() {
    let site = Site::sample();
    let (mut session, whole) = (site.serve(), site.read("data/knowledge.json"));
    site.write("data/knowledge.json", &whole[..whole.find("kb-003").unwrap()]);
    site.write("data/marker.md", "# Marker\n\nText.");
    assert_eq!(session.get("kb-001")["status"], "not_found");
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

fn a_replaced_data_folder_ends_the_server_with_a_status(serve: Serve) {
    let site = Site::sample();
    let mut session = serve(&site);
    fs::rename(site.path("data"), site.path("old")).unwrap();
    site.write("data/new.md", "# New\n\nText.");
    eventually(|| session.child.try_wait().unwrap().is_some());
    assert_eq!(session.child.wait().unwrap().code(), Some(2));
    assert_has(&site.events("data_unavailable")[0].to_string(), &["replaced", "restart"]);
    assert_eq!(site.events("stop").len(), 1);
}

#[test]
fn a_request_on_an_open_connection_is_sent_on_to_the_next_server() {
    let site = Site::sample();
    let session = site.serve_http();
    let mut open = session.open("");
    assert_eq!(session.http("GET /health", "", "").0, 200);
    fs::rename(site.path("data"), site.path("old")).unwrap();
    let body = request(1, "ping", json!({}));
    std::io::Write::write_all(
        &mut open,
        (session.head("POST /mcp", "", body.len()) + &body).as_bytes(),
    )
    .unwrap();
    assert_eq!(response(open).0, 307);
}

on_both_transports!(
    edits_new_files_and_deletions_show_as_after_a_restart,
    a_replaced_data_folder_ends_the_server_with_a_status
);
