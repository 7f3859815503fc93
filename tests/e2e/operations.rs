//! Fairness, metrics, stops and rotation.

use crate::harness::*;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;

fn signal(server: &Session, signal: Signal) {
    kill_process(Pid::from_child(&server.child), signal).unwrap();
}

/// Sends slow searches and does not wait for their replies.
pub fn flood(server: &Session, headers: &str, calls: usize) -> Vec<std::net::TcpStream> {
    let mut random = fastrand::Rng::with_seed(1);
    let query =
        String::from_iter((1..=1000).map(|at| if at % 12 == 0 { ' ' } else { random.lowercase() }));
    let call = request(
        1,
        "tools/call",
        json!({ "name": "search_articles", "arguments": { "query": query } }),
    );
    (0..calls)
        .map(|_| server.open(&(server.head("POST /mcp", headers, call.len()) + &call)))
        .collect()
}

#[test]
#[ignore = "sends a flood: cargo test --test e2e -- --ignored"]
fn a_client_does_not_wait_behind_the_flood_of_another() {
    let calls = 8 * std::thread::available_parallelism().unwrap().get();
    let clients = [client("flood", TOKEN, "calls_per_minute = 10000"), client("other", "o", "")];
    let site = Site::sample()
        .set(&format!("clients = [{}]\nhttp.max_connections = 10000", clients.join(", ")));
    let mut server = site.serve_http();
    let waiting = flood(&server, "", calls);
    eventually(|| !site.events("call").is_empty());
    server.token = "o".to_owned();
    assert_eq!(server.get("kb-001")["id"], "kb-001");
    waiting.into_iter().for_each(|call| assert_eq!(response(call).0, 200));
    let place = site.events("call").iter().position(|call| call["client"] == "other").unwrap();
    assert!(place < calls * 3 / 4, "{place} of {calls}");
}

#[test]
#[ignore = "sends a flood: cargo test --test e2e -- --ignored"]
fn a_client_cannot_fill_every_connection_with_calls() {
    let site = Site::sample().set("http.max_connections = 16");
    let server = site.serve_http();
    let replies = Vec::from_iter(flood(&server, "", 16).into_iter().map(|call| response(call).1));
    let refused = replies.iter().filter(|reply| reply.contains("too many calls in flight")).count();
    assert!((1..=4).contains(&refused), "{replies:?}");
    assert_eq!(site.read("logs/calls.log").matches("limit_reached").count(), refused);
}

#[test]
fn metrics_are_off_unless_allowed_and_hold_no_text_of_a_client() {
    let site = Site::sample();
    assert_eq!(site.serve_http().http("GET /metrics", "", "").0, 404);
    site.write("data/draft.md", "---\ndraft: true\n---\n# Draft\n\nText.");
    let site = site.set("http.metrics = true");
    let mut server = site.serve_http();
    server.search(LOGIN);
    server.call("zorglub", json!({}));
    server.request("zorglub", json!({}));
    let metrics = |server: &Session| server.http("GET /metrics", "", "").1;
    assert_has(
        &metrics(&server),
        &[
            "supportkb_calls_total{method=\"tools/call\",outcome=\"grounded\",tool=\"search_articles\"} 1\n",
            "outcome=\"not_allowed\",tool=\"unknown\"} 1\n",
            "supportkb_call_duration_seconds_count{tool=\"search_articles\"} 1\n",
            "supportkb_request_duration_seconds_count 3\n",
            "supportkb_articles{state=\"served\"} 13\n",
            "supportkb_articles{state=\"withheld\"} 1\n",
            "supportkb_log_failures_total 0\n",
            "supportkb_healthy 1\n",
        ],
    );
    assert!(!metrics(&server).contains("zorglub"));
    fs::remove_file(site.path("logs/calls.log")).unwrap();
    server.get("kb-001");
    assert_has(
        &metrics(&server),
        &["supportkb_log_failures_total 1\n", "log_unavailable", "supportkb_healthy 0\n"],
    );

    let age = || {
        let text = metrics(&server);
        text.lines()
            .find_map(|line| {
                line.strip_prefix("supportkb_reload_age_seconds ")?.parse::<f64>().ok()
            })
            .unwrap()
    };
    // Without the process that parses, no change can be loaded.
    let parser = stop(server.children()[0]);
    site.write("data/new.md", "# New\n\nText.");
    eventually(|| age() > 3.0);
    drop(parser);
    eventually(|| age() < 3.0);
}

#[test]
fn at_a_stop_an_open_connection_is_served_once_more_and_told_to_close() {
    let site = Site::sample();
    let server = site.serve_http();
    let ask = "GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n";
    let mut kept = server.open(ask);
    let mut lines = BufReader::new(kept.try_clone().unwrap()).lines().map(Result::unwrap);
    lines.find(|line| line == "ok").unwrap();
    signal(&server, Signal::TERM);
    eventually(|| std::net::TcpStream::connect(&server.address).is_err());
    kept.write_all(ask.as_bytes()).unwrap();
    assert_has(&Vec::from_iter(lines).join("\n"), &["connection: close", "unavailable"]);
    server.finish();
}

fn rotation_loses_no_event(serve: Serve) {
    let site = Site::sample();
    let mut server = serve(&site);
    let rename = |to: &str| fs::rename(site.path("logs/calls.log"), site.path(to)).unwrap();
    rename("logs/calls.log.2");
    server.get("kb-001");
    site.write("logs/calls.log", "");
    server.get("kb-002");
    rename("logs/calls.log.1");
    signal(&server, Signal::HUP);
    eventually(|| server.get("kb-003")["id"] == "kb-003" && site.path("logs/calls.log").exists());
    for (file, id) in [
        ("logs/calls.log.2", "kb-001"),
        ("logs/calls.log.1", "kb-002"),
        ("logs/calls.log", "kb-003"),
    ] {
        assert_has(&site.read(file), &[id]);
        assert_eq!(site.path(file).metadata().unwrap().mode() & 0o777, 0o600);
    }
    assert_eq!(site.ctl(&["report", "--json"]).json(0)["gaps"], json!([]));

    fs::remove_file(site.path("logs/calls.log")).unwrap();
    assert_has(&server.tool_error("get_article", json!({ "article_id": "kb-001" })), &["SIGHUP"]);
    signal(&server, Signal::HUP);
    eventually(|| server.get("kb-001")["id"] == "kb-001");
    assert_eq!(site.events("log_recovered").len(), 1);
}

fn each_event_names_the_versions_that_were_served(serve: Serve) {
    let site = Site::sample().open();
    let mut server = serve(&site);
    let hits = server.search("password invoice");
    server.resource("kb://articles/kb-001");
    server.request("prompts/get", json!({ "name": "answer", "arguments": { "question": LOGIN } }));
    server.get("kb-001");
    assert!(hits.len() > 1);
    for call in site.events("call") {
        let ids = call["article_ids"].as_array().unwrap().iter();
        let digests =
            Vec::from_iter(ids.map(|id| server.get(id.as_str().unwrap())["digest"].clone()));
        assert!(!digests.is_empty() && call["digests"] == json!(digests), "{call}");
    }
}

on_both_transports!(rotation_loses_no_event, each_event_names_the_versions_that_were_served);

#[test]
fn the_log_is_never_the_policy_or_a_key() {
    for path in ["policy.toml", "logs/../policy.toml", "new/../soft", "soft", "hard", "key"] {
        let site = Site::sample().set(&format!("log.path = '{path}'\nlog.key_file = 'key'"));
        site.write("logs/other", "");
        std::os::unix::fs::symlink("policy.toml", site.path("soft")).unwrap();
        fs::hard_link(site.path("policy.toml"), site.path("hard")).unwrap();
        assert_has(&site.refusal(), &["a file of its own"]);
    }
    assert_has(&Site::sample().set("log.path = 'new/../data/log'").refusal(), &["out of data.dir"]);
    let site = Site::sample().set("log.path = 'link'");
    std::os::unix::fs::symlink("data/new.log", site.path("link")).unwrap();
    assert_has(&site.refusal(), &["leads nowhere"]);
    assert!(!site.path("data/new.log").exists());
}

/// The kernel gives the files of a process that cannot be dumped to root.
#[test]
fn the_server_cannot_be_dumped() {
    use std::os::unix::process::CommandExt;
    let site = Site::sample();
    let mut command = site.command(SERVER);
    if rustix::process::getegid().is_root() {
        command.gid(65534);
    }
    let server = Session::start(&mut command).initialized();
    assert_eq!(fs::metadata(format!("/proc/{}/mem", server.child.id())).unwrap().gid(), 0);
}

#[test]
fn a_line_that_an_earlier_run_left_unfinished_swallows_no_event() {
    let site = Site::sample();
    site.write("logs/calls.log", "{\"time\":");
    site.serve().finish();
    assert!(site.read("logs/calls.log").starts_with("{\"time\": [cut]\n{"));
    assert_eq!(site.ctl(&["report", "--json"]).json(0)["runs_without_start"], json!([]));
}
