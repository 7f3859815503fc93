//! The ways other than its text by which a private article could show.

use crate::harness::*;
use serde_json::{Value, json};
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};

fn staff(fields: &str, text: &str) -> String {
    format!("---\naudience: [staff, falcon]\n{fields}\n---\n# Zebra invoice\n\n{text}")
}

#[test]
fn a_public_client_gets_the_same_bytes_with_and_without_the_private_articles() {
    let keys = format!(
        "data.audiences = ['public', 'staff']\ndata.url = 'https://example.org/{{path}}'\nclients = [{}]",
        client("desk", TOKEN, "")
    );
    let [plain, with_more] = [(); 2].map(|()| Site::sample().open().set(&keys));
    for site in [&plain, &with_more] {
        site.write(
            "data/hours.md",
            "---\naudience: [public, staff]\n---\n# Hours\n\nSee [the rota](rota.md).",
        );
        site.write("data/it/printer.md", "# Printer\n\nXerox 400.");
    }
    for (name, content) in [
        ("twin.md", staff("id: kb-102", "Download the zebra invoice.")),
        ("rota.md", staff("slug: secret-rota", "Nights.")),
        (
            "hours.fr.md",
            staff("", "Les heures de nuit sont pour le personnel et ne sont pas publiques."),
        ),
        ("en/printer.md", staff("", "The code of the printer is on the back of it.")),
        ("draft.md", "---\ndraft: true\nid: kb-001\n---\n# Zebra\n\nText.".to_owned()),
    ] {
        with_more.write(&format!("data/{name}"), content);
    }
    // It is doubted, since it may translate the staff's page.
    with_more.ctl(&["approve", "it/printer"]).text(0);
    with_more.ctl(&["index"]).text(0);
    let replies = |site: &Site| {
        let (session, mut requests) = (site.serve_http(), Vec::<(&str, Value)>::new());
        let call = |name: &str, arguments: Value| {
            ("tools/call", json!({ "name": name, "arguments": arguments }))
        };
        for query in ["zebra", "zebrra", "download invoice", "heures", "printer", "rota", LOGIN] {
            requests.push(call("search_articles", json!({ "query": query })));
            requests.push((
                "prompts/get",
                json!({ "name": "answer", "arguments": { "question": query } }),
            ));
        }
        for id in ["kb-001", "kb-102", "hours", "hours.fr", "rota", "it/printer"] {
            requests.push(call("get_article", json!({ "article_id": id })));
            requests.push(call("get_article", json!({ "article_id": id, "language": "fr" })));
            requests.push(call(
                "cite_article",
                json!({ "article_id": id, "quote": "Download the zebra invoice." }),
            ));
        }
        requests.extend(
            ["kb://catalog", "kb://stats", "kb://articles/hours"]
                .map(|uri| ("resources/read", json!({ "uri": uri }))),
        );
        requests.push(("resources/list", json!({})));
        let mut session = session;
        requests
            .into_iter()
            .map(|(method, params)| session.request(method, params))
            // Two refusals would be the same bytes too.
            .inspect(|reply| assert!(reply["result"].is_object(), "{reply}"))
            .map(|reply| reply.to_string())
            .collect::<Vec<_>>()
    };
    let seen = replies(&with_more);
    seen.iter().zip(replies(&plain)).for_each(|(with, without)| assert_eq!(*with, without));
    assert!(seen.concat().contains("Choose Download PDF") && !seen.concat().contains("staff"));
    // The private articles are there for those who may read them, beside the public ones.
    let mut local = with_more.serve();
    assert_eq!(local.get("rota")["body"], "Nights.");
    assert_eq!(local.get("kb-102")["title"], "Download an invoice");
}

#[test]
fn no_title_of_a_withheld_article_reaches_the_log_and_check_has_it() {
    let site = Site::of(&[(
        "faq.csv",
        "Question,Answer,Status\nLayoffs,Text,aproved\nMerger,,approved\nMerger,,draft\n",
    )]);
    assert!(!site.refusal().contains("ayoffs"));
    let log = site.read("logs/calls.log").to_lowercase();
    assert!(
        log.contains("faq.csv") && !log.contains("layoffs") && !log.contains("merger"),
        "{log}"
    );
    assert_has(&site.check().1, &["faq/layoffs is withheld", "Merger is withheld"]);
}

#[test]
fn the_index_holds_no_other_audience_and_is_as_private_as_its_files() {
    let entry = |id: &str, audience: Value| json!({ "id": id, "title": id, "body": format!("About {id}."), "audience": audience });
    let site = Site::with(json!([
        entry("hours", json!(["public", "falcon"])),
        entry("zebra", json!("staff"))
    ]));
    site.write("data/zebra.md", staff("", "Text."));
    site.write("data/deep/a.md", "# A\n\nText.");
    let index = site.path("data/.supportkb.index");
    let mode_after = |path: &str, mode: u32| {
        fs::set_permissions(site.path(path), Permissions::from_mode(mode)).unwrap();
        let said = site.check().1;
        site.ctl(&["index"]).text(0);
        (index.metadata().unwrap().mode() & 0o777, said.contains("can be read by users who cannot"))
    };
    assert_eq!(mode_after("data/zebra.md", 0o600), (0o644, false));
    let held = String::from_utf8_lossy(&fs::read(&index).unwrap()).to_lowercase();
    assert!(
        held.contains("about hours")
            && !["zebra", "falcon", "staff"].iter().any(|word| held.contains(word))
    );
    assert!(!site.check().1.contains("stored index"));
    assert_eq!(mode_after("data/kb.json", 0o640), (0o640, true));
    assert_eq!(mode_after("data/deep", 0o700), (0o600, true));
    fs::remove_file(site.path("data/zebra.md")).unwrap();
    assert_eq!(site.set("data.audiences = ['staff']").serve().get("zebra")["body"], "About zebra.");
}

#[test]
fn a_caller_without_a_token_reads_public_alone() {
    let site =
        Site::sample().set("data.audiences = ['public', 'staff']\nhttp.allow_anonymous = true");
    site.write("data/rota.md", staff("", "Nights."));
    let mut session = site.serve_http();
    session.token.clear();
    assert_eq!(
        [&session.get("kb-001")["id"], &session.get("rota")["status"]],
        ["kb-001", "not_found"]
    );
    assert_eq!(site.serve().get("rota")["body"], "Nights.");
}

#[test]
fn every_way_to_read_an_article_says_that_it_needs_review() {
    let documents = "tools = { profile = 'documents', allow = ['read_doc_contents'] }";
    let (mut support, mut documents) =
        (Site::sample().open().serve(), Site::sample().set(documents).serve());
    for (id, is_needed) in [("kb-107", true), ("kb-102", false)] {
        assert_eq!(support.get(id)["needs_human_review"], is_needed);
        let resource =
            support.request("resources/read", json!({ "uri": format!("kb://articles/{id}") }));
        assert_eq!(resource["result"]["contents"][0]["_meta"]["needs_human_review"], is_needed);
        let text = documents.call("read_doc_contents", json!({ "document_id": id }));
        assert_eq!(text["structuredContent"]["needs_human_review"], is_needed);
        let prompts = [("format", "doc_id"), ("answer", "question")].map(|(name, key)| {
            support.request("prompts/get", json!({ "name": name, "arguments": { key: id } }))
        });
        for reply in prompts.iter().chain([&resource, &text]) {
            assert_eq!(
                reply.to_string().contains("must approve the answer (needs"),
                is_needed,
                "{reply}"
            );
        }
    }
}
