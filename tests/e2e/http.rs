use crate::harness::*;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use std::io::Write;

fn search() -> String {
    request(
        1,
        "tools/call",
        json!({ "name": "search_articles", "arguments": { "query": "mot de passe zorglub" } }),
    )
}

#[test]
fn no_request_is_served_without_a_valid_token_host_and_origin() {
    let site = Site::sample().set("http.origins = ['https://app.test:443']");
    let mut server = site.serve_http();
    let status = |server: &Session, headers: &str| server.http("POST /mcp", headers, &search()).0;
    let headers = [
        "",
        "Origin: https://app.test\r\n",
        "Origin: https://zorglub.test\r\n",
        "Host: zorglub.test\r\n",
    ];
    assert_eq!(headers.map(|headers| status(&server, headers)), [200, 200, 403, 403]);
    assert!(server.http("POST /mcp", "", "{zorglub").0 >= 400);
    for token in ["", "zorglub"] {
        server.token = token.to_owned();
        assert_eq!(status(&server, ""), 401);
    }
    assert_eq!(server.http("GET /health", "", ""), (200, "ok\n".to_owned()));
    let calls = site.events("call");
    assert_eq!(
        column(&calls[2..], "outcome"),
        json!(["forbidden", "forbidden", "protocol_error", "unauthorized", "unauthorized"])
    );
    assert_eq!((&calls[0]["client"], &calls[6]["client"]), (&json!("desk"), &json!("anonymous")));
    assert!(!site.read("logs/calls.log").contains("zorglub"));
}

#[test]
fn anonymous_access_must_be_asked_for_and_is_for_loopback_alone() {
    let site = Site::sample();
    assert_has(&site.run(SERVER, &["--http", "127.0.0.1:0"]).error(), &["lets nobody in"]);
    let site = site.set("http.allow_anonymous = true\nhttp.hosts = ['127.0.0.1']");
    assert_has(&site.run(SERVER, &["--http", "0.0.0.0:0"]).error(), &["is for loopback"]);
    assert_has(&site.run(SERVER, &["--http", "systemd"]).error(), &["passed no socket"]);
    let mut server = site.serve_http();
    assert_eq!(server.http("POST /mcp", "", &search()).0, 401);
    server.token.clear();
    assert_eq!(server.get("kb-001")["id"], "kb-001");
    assert_eq!(server.http("POST /mcp", "Host: localhost\r\n", &search()).0, 403);
}

#[test]
fn each_client_has_its_audiences_and_its_quota() {
    let clients = [
        client("web", "w", "calls_per_minute = 2"),
        client("desk", TOKEN, "audiences = ['public', 'staff']"),
    ];
    let site = Site::sample().set(&format!("clients = [{}]", clients.join(", ")));
    assert_has(&site.refusal(), &["\"staff\" is not in data.audiences"]);
    let site = site.set("data.audiences = ['public', 'staff']\nhttp.allow_anonymous = true");
    site.write("data/pay.md", "---\naudience: staff\n---\n# Payroll\n\nMonthly.");
    let mut server = site.serve_http();
    for token in ["w", ""] {
        server.token = token.to_owned();
        assert!(server.get("pay")["status"] == "not_found" && server.search("payroll").is_empty());
    }
    server.token = "w".to_owned();
    assert_has(
        &server.tool_error("get_article", json!({ "article_id": "kb-001" })),
        &["limit of 2"],
    );
    server.token = TOKEN.to_owned();
    assert_eq!(server.get("pay")["title"], "Payroll");
}

#[test]
#[ignore = "waits on a clock: cargo test --test e2e -- --ignored"]
fn bodies_connections_and_slow_clients_are_bounded() {
    let site = Site::sample().set("http.timeout_seconds = 1");
    let server = site.serve_http();
    assert_eq!(response(server.open(&server.head("POST /mcp", "", 1 << 30))).0, 413);
    assert_eq!(response(server.open(&server.head("POST /mcp", "", 10))).0, 408);
    assert_eq!(response(server.open("POST /mcp HTTP/1.1\r\n")).0, 0);

    let server = site.set("http.timeout_seconds = 60\nhttp.max_connections = 2").serve_http();
    let idle = [server.open(""), server.open("")];
    assert_eq!(response(server.open("")).0, 503);
    drop(idle);
    eventually(|| server.http("POST /mcp", "", &search()).0 == 200);
}

#[test]
fn sigterm_finishes_the_call_in_hand() {
    let site = Site::sample().set("http.timeout_seconds = 60");
    let mut server = site.serve_http();
    let mut call = server.open(&server.head("POST /mcp", "", search().len()));
    server.get("kb-001");
    kill_process(Pid::from_child(&server.child), Signal::TERM).unwrap();
    eventually(|| std::net::TcpStream::connect(&server.address).is_err());
    call.write_all(search().as_bytes()).unwrap();
    assert_has(&response(call).1, &["kb-001"]);
    server.finish();
    assert_eq!(site.events("stop").len(), 1);
}

#[test]
fn health_follows_the_data_and_drafts_are_refused() {
    let site = Site::example("documents");
    let mut server = site.serve_http();
    assert!(!server.request("tools/list", json!({})).to_string().contains("edit_document"));
    let create =
        json!({ "name": "create_document", "arguments": { "document_id": "a", "content": "b" } });
    assert_has(
        &server.request("tools/call", create).to_string(),
        &["Drafts are refused over HTTP"],
    );
    assert_eq!(server.http("GET /health", "", "").0, 200);
    rustix::process::kill_process(server.children()[0], rustix::process::Signal::KILL).unwrap();
    site.write("data/new.md", "# New\n\nText.");
    eventually(|| server.http("GET /health", "", "").0 == 503);
}

#[test]
fn the_agent_connects_with_a_token_from_its_environment() {
    let site = Site::sample();
    let server = site.serve_http();
    let ask = |token: &str| -> Ran {
        let url = format!("http://{}/mcp", server.address);
        site.command(AGENT)
            .args(["--url", &url, LOGIN])
            .env("SUPPORTKB_TOKEN", token)
            .output()
            .unwrap()
            .into()
    };
    assert_eq!(ask(TOKEN).json(0)["article_id"], "kb-001");
    let refusal = ask("zorglub").error();
    assert!(refusal.contains("SUPPORTKB_TOKEN") && !refusal.contains("zorglub"), "{refusal}");
}

#[test]
fn metrics_and_invalid_batches_pass_the_host_check() {
    let session = Site::sample().set("http.metrics = true").serve_http();
    for (route, body, usual) in
        [("GET /metrics", "", 200), ("POST /mcp", "[]", 400), ("POST /mcp", "[1]", 200)]
    {
        assert_eq!(session.http(route, "", body).0, usual, "{route} {body}");
        for header in ["Host: rebound.example\r\n", "Origin: http://rebound.example\r\n"] {
            assert_eq!(session.http(route, header, body).0, 403, "{route} {body} {header}");
        }
    }
}
