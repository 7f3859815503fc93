//! What was stored with the second release still opens, whole.
//! `tests/fixtures/second-release/record` made the fixtures with that release's programs.

use crate::first_release::{as_json, breaks, text};
use crate::harness::*;
use crate::index::INDEX;
use std::path::Path;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/second-release");

fn site() -> Site {
    let site = Site::empty();
    for folder in ["site", "recorded"] {
        copy_folder(&Path::new(FIXTURES).join(folder), &site.path(""));
    }
    std::fs::rename(site.path("index"), site.path(INDEX)).unwrap();
    site
}

#[test]
fn the_policy_and_the_index_give_the_same_articles() {
    let site = site();
    assert_has(
        &site.ctl(&["check"]).text(0),
        &["another release made it", "4 articles are served"],
    );
    for is_rebuilt in [false, true] {
        if is_rebuilt {
            site.ctl(&["index"]).text(0);
        }
        let mut session = Session::start(&mut site.command(SERVER));
        for step in site.read("articles.jsonl").lines().map(as_json) {
            session.send(text(&step["sent"]));
            assert_eq!(breaks("", &step["reply"], &session.receive()), [""; 0]);
        }
    }
}

#[test]
fn the_log_gives_the_same_report() {
    let site = site();
    let new = site.ctl(&["report", "--json", "calls.log"]).json(0);
    let old = as_json(&site.read("report.json"));
    assert_eq!(old["calls"], 10);
    assert_eq!(breaks("", &old, &new), [""; 0]);
}
