//! The lock, and `review`, `approve` and `show`.

use crate::harness::*;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;

const LOCK: &str = "data/approved.lock";
const HOURS: (&str, &str) = ("hours.md", "# Hours\n\nNine to six.");
const PAY: (&str, &str) = ("pay.md", "---\naudience: staff\n---\n# Pay\n\nMonthly.");

fn locked(mode: &str, files: &[(&str, &str)]) -> Site {
    let site = Site::of(files).set(&format!("data.lock = '{mode}'\ndata.audiences = ['public', 'staff']\nlimits.calls_per_minute = 100000"));
    site.ctl(&["approve", "--all"]).text(0);
    site
}

/// Each change as "kind id", with "!" where it waits.
fn review(site: &Site, status: i32) -> Vec<String> {
    let report = site.ctl(&["review", "--json"]).json(status);
    let line = |one: &Value| {
        format!(
            "{} {}{}",
            one["change"].as_str().unwrap(),
            one["id"].as_str().unwrap(),
            if one["waits"] == true { "!" } else { "" }
        )
    };
    report["changes"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn the_shipped_lock_is_that_of_the_shipped_articles() {
    let policy = concat!(env!("CARGO_MANIFEST_DIR"), "/policy.toml");
    let report = Site::empty().ctl(&["review", "--json", "--policy", policy]).json(0);
    assert_eq!(
        (&report["lock"], &report["changes"]),
        (&json!("articles"), &json!([])),
        "run: supportkb approve --all"
    );
}

#[test]
fn init_approves_what_is_there_except_doubts_and_keeps_an_existing_lock() {
    let site = Site::of(&[HOURS, ("internal/codes.md", "# Codes\n\nSecret.")]);
    fs::remove_file(site.path("policy.toml")).unwrap();
    assert_has(&site.ctl(&["init"]).text(0), &["Approved 1 article", "1 article still waits"]);
    assert_eq!(review(&site, 1), ["doubted internal/codes!"]);
    site.write("data/new.md", "# New\n\nText.");
    fs::remove_file(site.path("policy.toml")).unwrap();
    assert_has(&site.ctl(&["init"]).text(0), &["left as it is"]);
    assert_eq!(site.check().0, json!(["hours"]));
}

#[test]
fn a_running_server_serves_what_is_new_or_opened_only_once_it_is_approved() {
    for is_indexed in [false, true] {
        let site = locked("articles", &[HOURS, PAY, ("old.md", "# Old\n\nText.")]);
        if is_indexed {
            site.ctl(&["index"]).text(0);
        }
        let mut session = site.serve();
        assert_eq!(session.get("pay")["body"], "Monthly.");
        site.write("data/new.md", "# New\n\nText.");
        site.write("data/pay.md", "# Pay\n\nMonthly.");
        site.write("data/hours.md", "# Hours\n\nTen to six.");
        fs::remove_file(site.path("data/old.md")).unwrap();
        assert_eq!(session.get("hours")["body"], "Ten to six.");
        assert_eq!(
            [&session.get("new")["status"], &session.get("pay")["status"]],
            ["not_found"; 2]
        );
        assert_eq!(
            review(&site, 1),
            ["new new!", "more_readers pay!", "changed hours", "gone old"]
        );
        assert_has(&site.check().1, &["2 articles wait for approval", "approved only for staff"]);
        assert_has(
            &site.ctl(&["approve", "new.md"]).text(0),
            &["approved: new \"New\" (new.md), for public"],
        );
        assert_eq!(session.get("new")["body"], "Text.");
        assert_eq!(session.get("pay")["status"], "not_found");
        site.ctl(&["approve", "--all"]).text(0);
        assert_eq!(review(&site, 0), [""; 0]);
        fs::remove_file(site.path(LOCK)).unwrap();
        assert_eq!(session.get("hours")["status"], "not_found");
    }
}

#[test]
fn a_text_lock_pins_every_word_by_the_digest_that_the_log_gives() {
    let site = locked(
        "text",
        &[
            HOURS,
            ("fees.md", "# Fees\n\n{% include fee.md %}"),
            ("_includes/fee.md", "Five euros."),
        ],
    );
    let mut session = site.serve();
    let digest = session.get("fees")["digest"].as_str().unwrap().to_owned();
    assert!(site.read(LOCK).contains(&digest) && site.read("logs/calls.log").contains(&digest));
    assert!(!site.read(LOCK).contains("euros") && !site.read(LOCK).contains("Fees"));
    site.write("data/_includes/fee.md", "Ninety euros.");
    assert_eq!(session.get("fees")["status"], "not_found");
    site.ctl(&["index"]).text(0);
    assert!(
        !String::from_utf8_lossy(&fs::read(site.path(crate::index::INDEX)).unwrap())
            .contains("Ninety")
    );
    site.ctl(&["approve", "hours"]).text(0);
    assert_eq!(review(&site, 1), ["changed fees!"]);
    assert_has(&site.ctl(&["show", "fees"]).text(0), &["waits for approval", "Ninety euros."]);
    site.ctl(&["approve", "fees"]).text(0);
    assert_eq!(session.get("fees")["body"], "Ninety euros.");
}

#[test]
fn approving_a_page_does_not_withdraw_one_that_links_to_it() {
    let site = Site::of(&[("a.md", "# A\n\nSee [b](b.md).")])
        .set("data.lock = 'text'\ndata.url = 'https://example.org/{path}'");
    site.ctl(&["approve", "--all"]).text(0);
    site.write("data/b.md", "---\nslug: other\n---\n# B\n\nText.");
    site.ctl(&["approve", "b"]).text(0);
    assert_eq!(site.serve().get("a")["body"], "See [b](https://example.org/other).");
}

#[test]
fn rows_and_translations_are_approved_one_by_one() {
    let rows = "id,language,title,body\na,en,Hours,Nine\n";
    let site = locked("articles", &[("faq.csv", rows), ("en/p.md", "# Returns\n\nSend it back.")]);
    site.write("data/faq.csv", format!("{rows}a,fr,Horaires,Neuf\nb,en,Codes,Secret\n"));
    site.write("data/fr/p.md", "# Retours\n\nRenvoyez-le dans sa boîte.");
    assert_eq!(review(&site, 1), ["new a!", "new b!", "new fr/p!"]);
    assert_eq!(site.check().0, json!(["a", "en/p"]));
    site.ctl(&["approve", "a", "fr/"]).text(0);
    assert_eq!(site.check().0, json!(["a", "a", "en/p", "fr/p"]));
}

#[test]
fn no_approval_lifts_a_restriction_and_only_a_name_lifts_a_doubt() {
    for mode in ["off", "articles", "text"] {
        let site = locked(
            mode,
            &[
                HOURS,
                ("soon.md", "---\ndraft: true\n---\n# Soon\n\nText."),
                ("drafts/a.md", "# Saving\n\nText."),
            ],
        );
        assert_eq!(review(&site, 1), ["doubted drafts/a!"]);
        assert_has(&site.ctl(&["approve", "soon"]).text(1), &["refused: soon.md", "`draft` is"]);
        assert_has(&site.ctl(&["show", "soon"]).stderr, &["`draft` is"]);
        assert_has(
            &site.ctl(&["approve", "drafts", "nothing"]).error(),
            &["\"nothing\"", "is as it was"],
        );
        assert_eq!(site.check().0, json!(["hours"]));
        site.ctl(&["approve", "drafts"]).text(0);
        site.write("data/drafts/b.md", "# Later\n\nText.");
        site.ctl(&["approve", "--all"]).text(0);
        assert_eq!(site.check().0, json!(["drafts/a", "hours"]));
        site.write("data/drafts/a.md", "# [DRAFT] Saving\n\nText.");
        assert_eq!(site.check().0, json!(["hours"]));
    }
}

#[test]
fn a_page_does_not_serve_an_article_that_waits() {
    let site = locked("articles", &[HOURS, ("a.md", "# A\n\nText.")]);
    site.write("data/a.md", "# A\n\n--8<-- \"b.md\"\n");
    site.write("data/b.md", "# B\n\nSecret.");
    assert_eq!(site.check().0, json!(["hours"]));
    site.ctl(&["approve", "--all"]).text(0);
    assert_eq!(site.check().0, json!(["a", "b", "hours"]));
}

#[test]
fn a_newcomer_with_a_taken_id_is_refused_and_withdraws_nothing() {
    let site = locked("articles", &[("a.json", &article("x", "First", "Text.").to_string())]);
    site.write("data/b.json", article("x", "Second", "Text.").to_string());
    assert_has(&site.ctl(&["approve", "--all"]).text(1), &["refused: b.json", "duplicate id"]);
    assert_eq!(site.serve().get("x")["title"], "First");
}

#[test]
fn a_damaged_lock_approves_nothing_and_says_why() {
    let site = locked("articles", &[HOURS]);
    let whole = site.read(LOCK);
    for (text, cause) in [
        (format!("{whole}<<<<<<< HEAD\n=======\n>>>>>>> other\n"), "merge conflict markers"),
        (whole.replace("version 1", "version 2"), "upgrade supportkb"),
        (
            whole[..whole.len() - 9].to_owned(),
            "approved.lock:4: it approves nothing: this line is damaged",
        ),
        (String::new(), "does not start with its version"),
        (whole.replace("version 1", ""), "does not start with its version"),
    ] {
        site.write(LOCK, &text);
        assert_has(&site.refusal(), &[cause]);
        assert_has(&site.ctl(&["review"]).text(1), &[cause]);
        assert_has(&site.ctl(&["approve", "--all"]).error(), &[cause]);
        assert_eq!(site.read(LOCK), text);
    }
    let entry = whole.lines().last().unwrap();
    site.write(LOCK, format!("\u{feff}{whole}{entry}\n").replace('\n', "\r\n"));
    assert_eq!(site.check().0, json!(["hours"]));
    fs::remove_file(site.path(LOCK)).unwrap();
    assert_has(&site.refusal(), &["it is missing"]);
}

#[test]
fn approvals_at_the_same_time_all_count() {
    let site = locked("articles", &[HOURS]);
    let names = ["a", "b", "c", "d"];
    names.iter().for_each(|name| site.write(&format!("data/{name}.md"), "# Title\n\nText."));
    std::thread::scope(|scope| {
        names.map(|name| {
            let site = &site;
            scope.spawn(move || site.ctl(&["approve", name]).text(0));
        })
    });
    assert_eq!(site.check().0, json!(["a", "b", "c", "d", "hours"]));
}

#[test]
fn the_lock_is_as_private_as_its_files_and_keeps_the_entries_of_another_policy() {
    let site = locked("articles", &[HOURS, PAY]);
    let mode = |site: &Site| site.path(LOCK).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(&site), 0o644);
    let site = site.set("data.audiences = ['public']");
    fs::set_permissions(site.path("data/pay.md"), fs::Permissions::from_mode(0o600)).unwrap();
    site.ctl(&["approve", "--all"]).text(0);
    assert_eq!(mode(&site), 0o600);
    assert_eq!(site.set("data.audiences = ['public', 'staff']").check().0, json!(["hours", "pay"]));
}

#[test]
fn review_shows_how_the_served_text_differs_from_another_checkout() {
    let same = ("drafts/a.md", "# A\n\nUnchanged.");
    let (main, branch) =
        (locked("articles", &[HOURS, PAY, same]), locked("articles", &[HOURS, same]));
    branch.write("data/hours.md", "# Hours\n\nTen to six.<!-- unseen -->");
    branch.write("data/new.md", "# New\n\nFresh.");
    let text =
        branch.ctl(&["review", "--against", main.path("policy.toml").to_str().unwrap()]).text(1);
    assert_has(
        &text,
        &[
            "-Nine to six.\n+Ten to six.\n",
            "+++ b/new.md (waits for approval)",
            "+Fresh.",
            "-readers: staff",
        ],
    );
    assert!(!text.contains("unseen") && !text.contains("Unchanged"), "{text}");
}

#[test]
fn the_policy_commands_know_the_lock() {
    let site = Site::sample();
    let text = site.ctl(&["policy", "explain"]).text(0);
    assert!(
        text.contains("data.lock is off: any file") && !text.contains("No risky choice"),
        "{text}"
    );
    site.write("off.toml", site.read("policy.toml"));
    let site = site.set("data.lock = 'text'");
    assert_has(
        &site.ctl(&["policy", "explain"]).text(0),
        &["digest of its very text", "No risky choice"],
    );
    assert_has(&site.ctl(&["policy", "diff", "off.toml", "policy.toml"]).text(0), &["tighter"]);
    assert_has(&site.ctl(&["policy", "diff", "policy.toml", "off.toml"]).text(1), &["looser"]);
}

/// The model is what this test has approved: an id, whether it was public then, and its body.
#[test]
fn no_change_to_a_locked_folder_serves_what_the_lock_does_not_allow() {
    const IDS: [&str; 5] = ["a", "b", "c", "sub/a", "sub/d"];
    let page = |is_public: bool, version: usize| {
        format!(
            "---\naudience: {}\n---\n# Page\n\nVersion {version}.",
            if is_public { "public" } else { "staff" }
        )
    };
    for (seed, mode) in [(1, "articles"), (2, "text")] {
        let mut random = fastrand::Rng::with_seed(seed);
        let site = locked(
            mode,
            &[
                HOURS,
                ("a.md", &page(true, 0)),
                ("b.md", &page(false, 0)),
                ("sub/a.md", &page(true, 0)),
            ],
        );
        let mut approved =
            BTreeSet::from([("a", "Version 0.".to_owned()), ("sub/a", "Version 0.".to_owned())]);
        let mut session = site.serve_http();
        let (mut served, mut withheld) = (0, 0);
        for step in 1..=40 {
            let [id, other] = [(); 2].map(|()| IDS[random.usize(..IDS.len())]);
            let (file, text) = (format!("data/{id}.md"), page(random.usize(..3) > 0, step));
            match random.usize(..7) {
                0 => drop(fs::remove_file(site.path(&file))),
                1 => drop(fs::rename(site.path(&file), site.path(&format!("data/{other}.md")))),
                2 => site.write(&file, &text[..random.usize(..text.len())]),
                3 => {
                    site.write(&file, page(true, step));
                    site.ctl(&["approve", id]).text(0);
                    approved.retain(|(own, _)| *own != id);
                    approved.insert((id, format!("Version {step}.")));
                }
                _ => site.write(&file, text),
            }
            for id in IDS {
                let on_disk =
                    fs::read_to_string(site.path(&format!("data/{id}.md"))).unwrap_or_default();
                let Some(body) = session.get(id)["body"].as_str().map(str::to_owned) else {
                    withheld += usize::from(on_disk.contains("public"));
                    continue;
                };
                let allows = |(own, words): &(&str, String)| {
                    *own == id && (mode == "articles" || *words == body)
                };
                assert!(
                    approved.iter().any(allows) && !on_disk.contains("staff"),
                    "{mode}, step {step}: {id} has {body}"
                );
                served += 1;
            }
        }
        assert!(served > 10 && withheld > 10, "{mode}: {served} served and {withheld} withheld");
    }
}

#[test]
fn a_name_lifts_only_the_doubts_that_its_giver_could_see() {
    let page = "# Page\n\nText.";
    let site = locked(
        "articles",
        &[
            ("docs.md", page),
            ("docs/a.md", "# A (draft)\n\nText."),
            ("docs/internal/deep/b.md", page),
        ],
    );
    site.ctl(&["approve", "docs"]).text(0);
    assert_eq!(site.check().0, json!(["docs"]));
    assert_has(&site.ctl(&["approve", "docs/"]).text(1), &["refused: docs/internal/deep/b.md"]);
    site.ctl(&["approve", "data/docs/internal"]).text(0);
    assert_eq!(site.check().0, json!(["docs", "docs/a", "docs/internal/deep/b"]));
    site.write("data/docs/a.md", "# A (internal)\n\nText.");
    assert_eq!(review(&site, 1), ["doubted docs/a!"]);
}

#[test]
fn after_a_merge_the_narrower_approval_counts() {
    let open = ("pay.md", "# Pay\n\nMonthly.");
    let (ours, theirs) = (locked("articles", &[HOURS, PAY]), locked("articles", &[open]));
    ours.write(LOCK, ours.read(LOCK) + theirs.read(LOCK).lines().last().unwrap());
    assert_eq!(review(&ours, 0), ["changed pay"]);
    ours.write("data/pay.md", open.1);
    assert_eq!(review(&ours, 1), ["more_readers pay!"]);
}

#[test]
fn a_refused_newcomer_changes_no_digest_of_a_page_that_links_to_its_namesake() {
    let namesake = |title| format!("---\nid: x\nslug: own\n---\n# {title}\n\nText.");
    let site = Site::of(&[("a.md", "# A\n\nSee [b](b.md)."), ("b.md", &namesake("First"))])
        .set("data.lock = 'text'\ndata.url = 'https://example.org/{path}'");
    site.ctl(&["approve", "--all"]).text(0);
    let before = site.read(LOCK);
    site.write("data/c.md", namesake("Second"));
    site.ctl(&["approve", "--all"]).text(1);
    assert_eq!(site.read(LOCK), before);
}

#[test]
fn a_fault_keeps_an_approval_and_a_restriction_ends_it() {
    for (status, is_kept) in [("aproved", true), ("draft", false)] {
        let site = locked("articles", &[HOURS, ("a.md", "# A\n\nText.")]);
        site.write("data/a.md", format!("---\nstatus: {status}\n---\n# A\n\nText."));
        site.ctl(&["approve", "--all"]);
        assert_eq!(site.read(LOCK).contains("a.md"), is_kept, "{status}");
    }
}

#[test]
fn one_policy_does_not_open_an_article_for_the_readers_of_another() {
    let site = locked("articles", &[HOURS, PAY]).set("data.audiences = ['public']");
    site.write("data/pay.md", "# Pay\n\nMonthly.");
    site.ctl(&["approve", "--all"]).text(0);
    assert_eq!(site.check().0, json!(["hours", "pay"]));
    assert_eq!(review(&site.set("data.audiences = ['public', 'staff']"), 1), ["more_readers pay!"]);
}

#[test]
fn what_a_source_publishes_takes_no_entry() {
    let web = crate::web_mock::Web::start();
    web.set("/", crate::web_mock::html("<h1>Parking</h1><p>Permits are at the desk.</p>"));
    let site = crate::pull::with_source("website", &format!("{}/", web.url), "");
    crate::pull::pull(&site);
    site.write("data/hours.md", HOURS.1);
    site.ctl(&["approve", "--all"]).text(0);
    assert_eq!(site.check().0, json!(["help/index", "hours"]));
    assert!(!site.read(LOCK).contains("help/"));
}
