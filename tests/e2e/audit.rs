//! The auditor's commands.

use crate::harness::*;
use serde_json::{Value, json};

fn attempts(report: &Value, promised: bool, result: &str) -> Vec<String> {
    let all = report["attempts"].as_array().unwrap().iter();
    all.filter(|one| one["promised"] == promised && one["result"] == result)
        .map(|one| one["attempt"].to_string())
        .collect()
}

#[test]
fn what_succeeds_unconfined_is_blocked_in_either_sandbox() {
    for site in [Site::sample(), Site::sample().set("http.allow_anonymous = true")] {
        let report = site.ctl(&["probe", "--json"]).json(0);
        assert!(
            attempts(&report, true, "blocked").len() >= 30
                && attempts(&report, true, "open").is_empty(),
            "{report}"
        );
        let layers = |name: &str| {
            report["attempts"]
                .as_array()
                .unwrap()
                .iter()
                .find(|one| one["attempt"] == name)
                .unwrap()["layers"]
                .clone()
        };
        assert_eq!(
            json!(
                ["read a file outside", "read outside from any thread that serves calls", "chmod"]
                    .map(layers)
            ),
            json!([["Landlock"], ["Landlock"], ["seccomp"]])
        );
        assert_has(&attempts(&report, false, "open").join(" "), &["size and dates", "hard link"]);
    }
}

#[test]
fn the_probe_fails_without_a_layer() {
    for (call, attempt) in
        [(libc::SYS_landlock_create_ruleset, "read a file outside"), (libc::SYS_seccomp, "chmod")]
    {
        crate::sandbox::without(call, || {
            let report = Site::sample()
                .ctl(&["probe"])
                .text(1)
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ");
            assert_has(&report, &[&format!("FAILED {attempt}"), "refuses to start"]);
        });
    }
}

#[test]
fn explain_gives_the_defaults_and_warns_of_each_risk() {
    let site = Site::sample().set("data.lock = 'articles'");
    assert_has(&site.ctl(&["policy", "explain"]).text(0), &["No risky choice"]);
    site.write("policy.toml", "version = 1\ndata.dir = 'data'\ntools.allow = ['get_article']\nsandbox.mode = 'best-effort'\nlog.query = 'keywords'");
    let text = site.ctl(&["policy", "explain"]).text(0);
    assert_has(
        &text,
        &[
            "Tool get_article",
            "1000 characters",
            "600 calls",
            "may run unconfined",
            "names can survive",
            "no redaction rule",
        ],
    );
    assert!(!text.contains("search_articles"));
}

#[test]
fn explain_names_every_field_that_a_call_logs() {
    let site = Site::sample().set("log.query = 'keywords'");
    site.ask("mot de passe a@b.fr");
    let text = site.ctl(&["policy", "explain"]).text(0);
    site.events("call")[0]
        .as_object()
        .unwrap()
        .keys()
        .filter(|key| *key != "event")
        .for_each(|key| assert_has(&text.to_lowercase(), &[key]));
}

#[test]
fn the_shipped_schema_is_the_generated_one() {
    let site = Site::sample();
    let schema = site.ctl(&["policy", "schema"]).text(0);
    assert_eq!(
        schema,
        include_str!("../../policy.schema.json"),
        "run: supportkb policy schema > policy.schema.json"
    );
    assert_eq!(schema, site.read("policy.schema.json"));
    assert!(include_str!("../../policy.toml").starts_with("#:schema ./policy.schema.json\n"));
}

#[test]
fn the_report_counts_across_restarts_and_finds_gaps_and_policy_changes() {
    let site = Site::sample().set("log.key_file = 'key'");
    assert_has(&site.refusal(), &["log.key_file", "openssl rand"]);
    site.write("key", "0123456789abcdef0123456789abcdef\n");
    site.ask(MARS);
    site.ask(LOGIN);
    let site = site.set("limits.calls_per_minute = 1");
    let mut session = site.serve();
    session.search(&MARS.to_uppercase());
    session.get("kb-002");
    session.finish();
    let report = site.ctl(&["report", "--json"]).json(0);
    assert_eq!(
        report["clients"],
        json!({ "local": { "calls": 5, "grounded": 1, "abstained": 2, "refusals": { "rate_limited": 1 } } })
    );
    assert_eq!(report["most_used"], json!([["kb-001", { "grounded": 1, "read": 1, "cited": 0 }]]));
    assert_eq!(
        json!([report["repeated_unanswered"][0][1], report["never_used"][0], report["gaps"]]),
        json!([2, "kb-002", []])
    );
    assert_eq!(report["policies"].as_array().unwrap().len(), 2);

    let log = site.read("logs/calls.log");
    let kept = log.lines().enumerate().filter(|(at, _)| *at != 1);
    site.write(
        "journal",
        kept.map(|(_, line)| format!("{}\n", json!({ "MESSAGE": line }))).collect::<String>()
            + "{\"torn",
    );
    assert_has(
        &site.ctl(&["report", "journal", "journal"]).text(0),
        &["5 calls in 3 runs", "66.7%", "events 2 to 2 are missing", "events: 2"],
    );
    assert_has(
        &site.ctl(&["report", "key"]).error(),
        &["no supportkb event", "log.sink = \"file\""],
    );
}

#[test]
fn completions_and_man_pages_cover_the_programs() {
    let site = Site::sample();
    assert_has(&site.ctl(&["completions", "bash"]).text(0), &["calibrate"]);
    assert_has(&site.ctl(&["completions", "fish", "supportkb-agent"]).text(0), &["llm-url"]);
    site.ctl(&["man-pages", "man"]).text(0);
    assert_has(&site.read("man/supportkb-server.1"), &["http"]);
}
