use crate::harness::*;
use serde_json::{Value, json};
use std::fs;
use std::ops::Range;
use std::os::unix::fs::PermissionsExt;

pub const INDEX: &str = "data/.supportkb.index";

pub fn replies(site: &Site) -> Value {
    let mut session = site.serve();
    let searches = [LOGIN, MARS, "download invoyce", "wifi voucher", "refund", "kb-003"]
        .map(|query| session.search(query));
    json!([searches, session.get("kb-102"), session.get("kb-107")])
}

pub fn indexed() -> Site {
    let site = Site::sample();
    site.ctl(&["index"]).text(0);
    site
}

/// Flips a bit at the start of one part of the site's index.
pub fn spoil(site: &Site, part: &str) {
    let mut index = fs::read(site.path(INDEX)).unwrap();
    let (_, span) = parts(&index).into_iter().find(|(name, _)| name == part).unwrap();
    index[span.start] ^= 1;
    site.write(INDEX, index);
}

/// Each part's name and place, found as `docs/internals/index-format.md` says.
fn parts(index: &[u8]) -> Vec<(String, Range<usize>)> {
    let (rest, trailer) = index.split_at(index.len() - 8);
    let length = u32::from_le_bytes(trailer[..4].try_into().unwrap()) as usize;
    let table: Vec<Value> = serde_json::from_slice(&rest[rest.len() - length..]).unwrap();
    let part = |line: &Value| {
        let [offset, length] = ["offset", "length"].map(|key| line[key].as_u64().unwrap() as usize);
        (line["name"].as_str().unwrap().to_owned(), offset..offset + length)
    };
    table.iter().map(part).collect()
}

fn fixture(name: &str) -> Vec<u8> {
    fs::read(format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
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
fn damage_in_any_part_changes_no_answer_and_is_named() {
    let site = indexed();
    let (whole, expected, mut random) =
        (fs::read(site.path(INDEX)).unwrap(), replies(&site), fastrand::Rng::with_seed(3));
    let mut met_by_a_server = Vec::new();
    for (name, span) in parts(&whole) {
        let mut bytes = whole.clone();
        bytes[random.usize(span)] ^= 1;
        site.write(INDEX, bytes);
        site.write("logs/calls.log", "");
        assert_eq!(replies(&site), expected);
        assert_has(&site.ctl(&["check"]).text(1), &["fault: .supportkb.index", "damaged", &name]);
        if let Some(notice) = site.events("problem").first() {
            assert_has(&notice.to_string(), &["damaged", &name, "supportkb index"]);
            met_by_a_server.push(name);
        }
    }
    assert_has(
        &met_by_a_server.join(" "),
        &["fingerprints", "conditions", ".term", "articles/offsets"],
    );
    site.write(INDEX, &whole[..random.usize(..whole.len())]);
    site.write("logs/calls.log", "");
    assert_eq!(replies(&site), expected);
    assert_has(&site.events("problem")[0].to_string(), &["cut short", "supportkb index"]);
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
fn articles_come_from_the_index_and_check_compares_them_with_their_files() {
    // The first is read in place. The second is loaded once any file has changed.
    for (part, has_changed) in [("snapshot/articles/records", false), ("articles/records", true)] {
        let site = Site::with(json!([article("a", "Title", "First text.")]));
        site.ctl(&["index"]).text(0);
        let mut index = fs::read(site.path(INDEX)).unwrap();
        forge(&mut index, part, b"First", b"Other");
        site.write(INDEX, index);
        if has_changed {
            site.write("data/new.md", "# New\n\nText.");
        }
        assert_eq!(site.serve().get("a")["body"], "Other text.");
        assert_has(&site.check().1, &["holds articles that its files do not"]);
    }
}

/// Changes a word in a one-page part, and mends the checksums above it.
fn forge(index: &mut Vec<u8>, part: &str, old: &[u8; 5], new: &[u8; 5]) {
    let (_, span) = parts(index).into_iter().find(|(name, _)| name == part).unwrap();
    let page_checksum = |index: &[u8]| crc32fast::hash(&index[span.clone()]).to_le_bytes();
    let before = page_checksum(index);
    while let Some(at) = index[span.clone()].windows(5).position(|word| word == old) {
        index[span.start + at..][..5].copy_from_slice(new);
    }
    let after = page_checksum(index);
    index[span.end..][..4].copy_from_slice(&after);
    let trailer = index.split_off(index.len() - 8);
    let length = u32::from_le_bytes(trailer[..4].try_into().unwrap()) as usize;
    let [before, after] = [before, after].map(|sums| format!(":{}}}", crc32fast::hash(&sums)));
    let table = String::from_utf8(index.split_off(index.len() - length)).unwrap();
    let table = table.replace(&before, &after).into_bytes();
    let trailer = [table.len() as u32, crc32fast::hash(&table)].map(u32::to_le_bytes);
    index.extend([&table, trailer.as_flattened()].concat());
}

#[test]
fn an_index_of_another_format_is_ignored_until_it_is_rebuilt() {
    let mut later = fixture("format-2.index");
    later[16] = 3;
    let cases =
        [(fixture("format-1.index"), "format 1 is outdated"), (later, "format 3 is newer than")];
    for (index, cause) in cases {
        let site = Site::sample().set("data.on_invalid = 'refuse'");
        let (expected, served) = (replies(&site), site.check().0);
        site.write(INDEX, index);
        assert_eq!((replies(&site), site.check().0), (expected.clone(), served));
        let notice = ["ignored", cause, "run `supportkb index`"];
        assert_has(&site.events("problem")[0].to_string(), &notice);
        assert_has(&site.ctl(&["check"]).text(0), &notice);

        site.ctl(&["index"]).text(0);
        assert_eq!((replies(&site), site.events("problem").len()), (expected, 1));
        site.ctl(&["check", "--strict"]).text(0);
    }
}

#[test]
fn an_index_of_format_2_still_opens() {
    let site = Site::sample();
    let expected = replies(&site);
    site.write(INDEX, fixture("format-2.index"));
    assert_eq!(replies(&site), expected);
    assert_has(&site.events("problem")[0].to_string(), &["another release made it"]);
    assert_has(&site.ctl(&["check"]).text(0), &["another release made it"]);
}

#[test]
fn a_server_skips_the_parts_that_it_does_not_need_and_check_does_not() {
    let site = Site::sample();
    site.write(INDEX, fixture("format-2.index"));
    spoil(&site, "vectors");
    assert_eq!(replies(&site), replies(&Site::sample()));
    assert!(!site.read("logs/calls.log").contains("damaged"));
    assert_has(&site.ctl(&["check"]).text(1), &["damaged", "vectors"]);
}

#[test]
fn a_stale_index_still_gives_its_segments() {
    let (site, name) = (indexed(), "segments/0/entries/records");
    spoil(&site, name);
    site.write("data/new.md", "# New\n\nText.");
    site.serve().finish();
    assert_has(&site.events("problem")[0].to_string(), &["damaged", name]);
}

#[test]
fn an_index_that_cannot_be_opened_is_not_taken_for_none() {
    let site = Site::sample();
    std::os::unix::fs::symlink(site.path(INDEX), site.path(INDEX)).unwrap();
    assert_has(&site.ctl(&["check"]).text(1), &["fault: .supportkb.index", "cannot be read"]);
}
