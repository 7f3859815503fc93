use crate::harness::*;
use serde_json::{Value, json};
use std::fs;
use std::os::unix::fs::PermissionsExt;

const INDEX: &str = "data/.supportkb.index";

pub fn replies(site: &Site) -> Value {
    let mut session = site.serve();
    let searches = [LOGIN, MARS, "download invoyce", "wifi voucher", "refund", "kb-003"]
        .map(|query| session.search(query));
    json!([searches, session.get("kb-102"), session.get("kb-107")])
}

fn indexed() -> Site {
    let site = Site::sample();
    site.ctl(&["index"]).text(0);
    site
}

#[test]
fn an_index_gives_the_same_results_for_every_ranker() {
    for ranker in ["search.ranker = 'bm25'", "search.ranker = 'overlap'"] {
        let site = indexed().set(ranker);
        assert_eq!(replies(&site), replies(&Site::sample().set(ranker)));
        assert!(site.events("problem").is_empty());
        site.ctl(&["check", "--strict"]).text(0);
    }
}

#[test]
fn a_stale_index_serves_nothing_that_is_withdrawn_or_outdated() {
    let sites = [indexed(), Site::sample()];
    for site in &sites {
        // The same size and the same date, as a restore from a backup can give.
        let (name, path) = ("data/billing/cancel.md", site.path("data/billing/cancel.md"));
        let modified = path.metadata().unwrap().modified().unwrap();
        site.write(name, site.read(name).replace("fourteen", "thirteen"));
        fs::File::open(path).unwrap().set_modified(modified).unwrap();
        fs::remove_file(site.path("data/billing/download-invoice.md")).unwrap();
        site.write(
            "data/office/wifi.md",
            site.read("data/office/wifi.md").replace("approved", "draft"),
        );
        site.write("data/knowledge.json", "[{");
    }
    assert_eq!(replies(&sites[0]), replies(&sites[1]));
    assert_has(&sites[0].check().1, &["stale for 4 files"]);
}

#[test]
fn a_change_of_policy_is_never_answered_from_the_index() {
    let site = Site::with(json!([{ "id": "a", "title": "T", "body": "Text.", "note": "zorglub" }]))
        .set("data.extra_fields = ['note']");
    site.ctl(&["index"]).text(0);
    let site = site.set("data.extra_fields = []");
    let mut session = site.serve();
    assert!(session.search("zorglub").is_empty() && session.get("a")["note"].is_null());
    assert_has(&site.events("problem")[0].to_string(), &["outdated", "supportkb index"]);
}

#[test]
fn a_damaged_index_is_named_and_changes_no_answer() {
    let site = indexed();
    let (whole, expected, mut random) =
        (fs::read(site.path(INDEX)).unwrap(), replies(&site), fastrand::Rng::with_seed(3));
    for round in 0..8 {
        let (mut bytes, at) = (whole.clone(), random.usize(..whole.len()));
        if round % 2 == 0 {
            bytes[at] ^= 1
        } else {
            bytes.truncate(at)
        }
        site.write(INDEX, bytes);
        assert_eq!(replies(&site), expected);
        assert_has(&site.events("problem")[round].to_string(), &["damaged", "supportkb index"]);
    }
    assert_has(&site.ctl(&["check"]).text(1), &["fault: .supportkb.index"]);
}

#[test]
fn a_killed_or_failed_build_leaves_the_old_index_whole() {
    let site = indexed();
    let old = fs::read(site.path(INDEX)).unwrap();
    let many: Vec<_> =
        (0..20_000).map(|at| article(&format!("n{at}"), "Title", "Some words.")).collect();
    site.write("data/many.json", json!(many).to_string());
    let mut build = site.command(CTL).arg("index").spawn().unwrap();
    eventually(|| site.path("data/.supportkb.index.new").exists());
    build.kill().unwrap();
    build.wait().unwrap();
    site.write("data/many.json", "[{");
    let site = site.set("data.on_invalid = 'refuse'");
    assert_has(&site.ctl(&["index"]).error(), &["many.json", "as it was"]);
    assert!(
        fs::read(site.path(INDEX)).unwrap() == old
            && !site.path("data/.supportkb.index.new").exists()
    );
}

#[test]
fn a_rebuild_keeps_the_index_private() {
    let site = indexed();
    fs::set_permissions(site.path(INDEX), fs::Permissions::from_mode(0o600)).unwrap();
    site.ctl(&["index"]).text(0);
    assert_eq!(site.path(INDEX).metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_file_that_only_its_owner_may_read_is_served() {
    let site = indexed();
    let expected = replies(&site);
    fs::set_permissions(site.path("data/knowledge.json"), fs::Permissions::from_mode(0o600))
        .unwrap();
    assert_eq!(replies(&site), expected);
    assert!(site.events("problem").is_empty());
}

#[test]
fn an_index_of_format_1_still_opens() {
    let site = Site::sample();
    let expected = replies(&site);
    site.write(INDEX, include_bytes!("../fixtures/format-1.index"));
    assert_eq!(replies(&site), expected);
    assert!(!site.read("logs/calls.log").contains("not used"));
}
