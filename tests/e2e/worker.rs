//! Parsing happens apart, and nothing that befalls it keeps a withdrawn article served.

use crate::harness::*;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use std::fs;

/// It forks the workers.
fn supervisor(server: &Session) -> Pid {
    server.children()[0]
}

fn health(server: &Session) -> u16 {
    server.http("GET /health", "", "").0
}

#[test]
fn each_helper_is_confined_outlasts_a_signal_to_the_service_and_ends_with_the_server() {
    let site = Site::sample();
    let mut server = site.serve();
    let helpers = server.children();
    assert_eq!(helpers.len(), 3);
    let status = |helper: &Pid, field: &str| proc_status(format!("/proc/{helper}").as_ref(), field);
    let ours: u32 = proc_status("/proc/self".as_ref(), "Seccomp_filters").parse().unwrap();
    for helper in &helpers {
        eventually(|| status(helper, "Seccomp_filters") == (ours + 1).to_string());
        [Signal::HUP, Signal::TERM]
            .into_iter()
            .for_each(|signal| kill_process(*helper, signal).unwrap());
    }
    site.write("data/new.md", "# New\n\nText.");
    eventually(|| server.get("new")["title"] == "New");
    drop(server);
    eventually(|| helpers.iter().all(|helper| ["", "Z"].contains(&&*status(helper, "State"))));
}

#[test]
#[ignore = "waits on a clock: cargo test --test e2e -- --ignored"]
fn withdrawals_go_on_while_parsing_is_stuck_which_then_shows_in_health() {
    let site = Site::sample().set("limits.calls_per_minute = 1000000");
    let soon = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(8);
    site.write("data/offer.md", format!("---\nexpires: {soon}\n---\n# Offer\n\nText."));
    let mut server = site.serve_http();
    let supervisor = stop(supervisor(&server));
    site.write("data/billing/cancel.md", "---\ndraft: true\n---\n# Cancel\n\nText.");
    eventually(|| server.get("kb-107")["status"] == "not_found");
    fs::remove_file(site.path("data/knowledge.json")).unwrap();
    eventually(|| server.get("kb-001")["status"] == "not_found");
    eventually(|| jiff::Timestamp::now() > soon);
    assert_eq!(
        json!([server.get("offer")["status"], server.get("kb-102")["id"]]),
        json!(["not_found", "kb-102"])
    );

    eventually(|| health(&server) == 503);
    assert_has(&server.tool_error("get_article", json!({ "article_id": "kb-102" })), &["overdue"]);
    assert_has(&site.events("data_unavailable")[0].to_string(), &["overdue"]);
    drop(supervisor);
    eventually(|| health(&server) == 200);
    assert_eq!(
        json!([server.get("kb-001")["status"], server.get("kb-102")["id"]]),
        json!(["not_found", "kb-102"])
    );
}

#[test]
fn without_its_supervisor_the_server_says_that_it_cannot_reload() {
    let site = Site::sample();
    let mut server = site.serve_http();
    kill_process(supervisor(&server), Signal::KILL).unwrap();
    site.write("data/new.md", "# New\n\nText.");
    eventually(|| health(&server) == 503);
    assert_has(
        &server.tool_error("search_articles", json!({ "query": LOGIN })),
        &["worker", "restart"],
    );
}

#[test]
fn a_server_without_file_descriptors_is_not_an_empty_one() {
    use rustix::process::{Resource, Rlimit, getrlimit, prlimit};
    let site = Site::sample();
    let mut server = site.serve();
    let (id, usual) = (Pid::from_raw(server.child.id().cast_signed()), getrlimit(Resource::Nofile));
    prlimit(id, Resource::Nofile, Rlimit { current: Some(3), ..usual }).unwrap();
    eventually(|| !site.events("data_unavailable").is_empty());
    assert_has(
        &server.tool_error("search_articles", json!({ "query": LOGIN })),
        &["file descriptors"],
    );
    prlimit(id, Resource::Nofile, usual).unwrap();
    eventually(|| server.get("kb-001")["id"] == "kb-001");
}

/// The worker's limits would withhold any of these that still took a runaway time or memory.
#[test]
fn the_inputs_that_were_slow_are_read_or_refused_for_their_own_reason() {
    let attributes: String = (0..30_000).map(|at| format!(" a{at}")).collect();
    let columns: String = (0..30_000).map(|at| format!(",c{at}")).collect();
    let files = [
        ("links.html", "<a name=x><table><tr><td>".repeat(40) + "Text."),
        ("addresses.html", "<a href=x>x<table><tr><td>".repeat(40)),
        (
            "spans.html",
            format!("<table><tr>{}", "<td colspan=50 rowspan=50>Text".repeat(3000))
                + &"<tr>".repeat(49),
        ),
        ("style.html", format!("<style>{}</style>Text.", "/* @a; ".repeat(30_000))),
        ("comments.md", "Use {/* to open. {# note #}\n\n".repeat(8000)),
        ("imports.md", "import {a\n\n".repeat(20_000)),
        ("attributes.html", format!("<p{attributes}>Text.")),
        ("unclosed.md", "Text {% comment %} {# a #}\n\n".repeat(8000)),
        ("wide.csv", format!("Question,Answer{columns}\nA,B\n")),
    ];
    let (ids, problems) =
        Site::of(&files.each_ref().map(|(name, text)| (*name, text.as_str()))).check();
    assert_eq!(
        ids,
        json!(["addresses", "comments", "imports", "links", "spans", "style"]),
        "{problems}"
    );
    assert_has(&problems, &["over 1000 attributes", "never closed", "limit of 256 columns"]);
}

#[test]
fn a_file_that_defeats_the_worker_is_named_and_all_else_is_served() {
    let site = Site::sample();
    let mut server = site.serve();
    // Each short row repeats the fifty long cells above it.
    let rows = format!("<tr><td colspan=50 rowspan=50>{}{}", "word ".repeat(20), "<tr>".repeat(49));
    site.write("data/bomb.html", format!("<table>{}", rows.repeat(250)));
    site.write("data/calm.md", "# Calm\n\nText.");
    eventually(|| server.get("calm")["id"] == "calm");
    assert_eq!(server.get("kb-001")["id"], "kb-001");
    assert_has(&site.events("problem")[0].to_string(), &["bomb.html", "parsing it took too"]);
}

#[test]
fn too_many_patterns_in_a_sites_settings_withhold_their_folder_and_name_the_limit() {
    let lines =
        |count: usize| (0..count).map(|at| format!("  - \"*{at}*x?\"\n")).collect::<String>();
    for (name, settings, cause) in [
        (".mintignore", lines(1025), "limit of 1,024 patterns"),
        (".mintignore", "{a,".repeat(50_000), "limit of 1 KiB"),
        (".eleventyignore", "[z-a]".to_owned(), "is not valid"),
        ("mkdocs.yml", format!("exclude_docs:\n{}", lines(20_000)), "limit of 1,024 patterns"),
        ("_config.yml", format!("exclude:\n{}", lines(20_000)), "limit of 1,024 patterns"),
    ] {
        let (name, page) = (format!("site/{name}"), "# Page\n\nText.");
        let (ids, problems) =
            Site::of(&[("a.md", page), ("site/b.md", page), (&name, &settings)]).check();
        assert_eq!(ids, json!(["a"]), "{problems}");
        assert_has(&problems, &[&format!("fault: {name}:1: its folder is withheld"), cause]);
    }
    let site = Site::empty();
    for folder in 1..=9 {
        site.write(&format!("data/{folder}/.mintignore"), "a.md\n".repeat(1024));
        ["a", "b"].iter().for_each(|name| site.write(&format!("data/{folder}/{name}.md"), "Text."));
    }
    let (ids, problems) = site.check();
    assert_eq!(ids, json!(["1/b", "2/b", "3/b", "4/b", "5/b", "6/b", "7/b", "8/b"]));
    assert_has(&problems, &["9/.mintignore:1", "256 KiB of them in all"]);
}
