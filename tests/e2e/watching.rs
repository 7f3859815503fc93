//! How a server learns that a file has changed.

use crate::harness::*;
use crate::index::indexed;
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use rustix::process::{Signal, kill_process};
use serde_json::json;
use std::fs;
use std::time::Duration;

/// Longer than three turns of polling.
const A_WHILE: Duration = Duration::from_millis(1500);

fn is_listed_within_a_while(site: &Site) -> bool {
    let events = inotify::init(CreateFlags::NONBLOCK).unwrap();
    inotify::add_watch(&events, site.path("data"), WatchFlags::OPEN).unwrap();
    std::thread::sleep(A_WHILE);
    rustix::io::read(&events, &mut [0; 4096]).is_ok()
}

#[test]
#[ignore = "waits on a clock: cargo test --test e2e -- --ignored"]
fn an_idle_server_leaves_the_folder_alone_and_hears_of_a_change_in_a_new_folder() {
    let site = Site::sample();
    let mut session = site.serve();
    fs::create_dir_all(site.path("data/a/b")).unwrap();
    eventually(|| !is_listed_within_a_while(&site));
    site.write("data/a/b/new.md", "# New\n\nText.");
    assert!(is_listed_within_a_while(&site));
    eventually(|| session.get("a/b/new")["id"] == "a/b/new");
}

#[test]
#[ignore = "waits on a clock: cargo test --test e2e -- --ignored"]
fn it_polls_once_the_notifier_has_ended() {
    let site = Site::sample();
    let session = site.serve();
    eventually(|| !is_listed_within_a_while(&site));
    kill_process(session.children()[1], Signal::KILL).unwrap();
    assert!((0..3).all(|_| is_listed_within_a_while(&site)));
}

#[test]
#[ignore = "waits on a clock: cargo test --test e2e -- --ignored"]
fn it_polls_where_a_file_has_a_second_name() {
    let site = Site::sample();
    fs::hard_link(site.path("data/billing/faq.md"), site.path("faq.md")).unwrap();
    let _session = site.serve();
    assert!((0..3).all(|_| is_listed_within_a_while(&site)));
}

/// The notifier is stopped, so only the call itself can find out.
#[test]
fn the_very_next_call_serves_no_file_that_has_changed_or_gone() {
    for site in [indexed(), Site::sample()] {
        let mut session = site.serve();
        let wifi = session.search("wifi voucher")[0]["id"].clone();
        let _notifier = stop(session.children()[1]);
        fs::remove_file(site.path("data/knowledge.json")).unwrap();
        assert_eq!(session.get("kb-001")["status"], "not_found");

        let name = "data/office/wifi.md";
        site.write(name, site.read(name).replace("approved", "draft"));
        assert!(session.search("wifi voucher").iter().all(|hit| hit["id"] != wifi));

        let name = "data/billing/faq.md";
        site.write(name, site.read(name).replace("three days", "seven days"));
        let quote =
            json!({ "article_id": "kb-109", "quote": "try the card again after three days" });
        assert_eq!(session.result("cite_article", quote)["status"], "not_in_article");
        assert_eq!(site.events("call").len(), 4);
    }
}

#[test]
fn a_changed_partial_counts_as_a_change_of_its_page() {
    let page = "# Fees\n\n{% include fee.md %}";
    let site = Site::of(&[("fees.md", page), ("_includes/fee.md", "It costs 5 euros.")]);
    site.ctl(&["index"]).text(0);
    let mut session = site.serve();
    assert_eq!(session.get("fees")["body"], "It costs 5 euros.");
    site.write("data/_includes/fee.md", "It costs 9 euros.");
    assert_eq!(session.get("fees")["body"], "It costs 9 euros.");
}

#[test]
fn a_call_also_checks_what_rules_the_folder_and_what_a_refusal_would_quote() {
    let page = "# Page\n\n## Merger\n\nText.";
    let site = Site::of(&[
        ("a.md", page),
        ("b.md", page),
        ("f/g/c.md", page),
        ("f/_index.md", "# F\n\nText."),
    ]);
    let mut session = site.serve();
    assert_eq!(session.get("f/g/c")["id"], "f/g/c");
    let _notifier = stop(session.children()[1]);
    site.write("data/f/_index.md", "---\ncascade:\n  draft: true\n---\n# F\n\nText.");
    assert_eq!(session.get("f/g/c")["status"], "not_found");

    let asked = json!({ "article_id": "a", "section_id": "x" });
    assert_has(&session.tool_error("get_article", asked.clone()), &["merger"]);
    fs::remove_file(site.path("data/a.md")).unwrap();
    assert_eq!(session.result("get_article", asked)["status"], "not_found");
}
