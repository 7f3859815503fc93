use crate::harness::*;
use serde_json::json;
use std::io::Write;

fn peak_kib(server: &Session) -> usize {
    server.status("VmHWM").parse().unwrap()
}

/// Compares two peaks, because the kernel may take back the program's own pages at any time.
fn assert_grew_little(server: &Session, at_start: usize) {
    let peak = peak_kib(server);
    assert!(peak < at_start + 16 * 1024, "the peak went from {at_start} to {peak} KiB");
    let heap: usize = server.status("RssAnon").parse().unwrap();
    assert!(heap < 24 * 1024, "it holds {heap} KiB beside the program's own pages");
}

#[test]
fn each_bad_line_gets_an_error_and_the_server_goes_on() {
    let site = Site::sample();
    let mut server = site.serve();
    let at_start = peak_kib(&server);
    let huge = format!(
        r#"{{"jsonrpc":"2.0","id":9,"method":"ping","params":[{}0]}}"#,
        "0,".repeat(30 << 20)
    );
    let deep = "[".repeat(60_000);
    for (line, code, id) in [
        (huge.as_bytes(), -32600, json!(9)),
        (deep.as_bytes(), -32700, json!(null)),
        (b"{not json", -32700, json!(null)),
        (b"\xff\xfe", -32700, json!(null)),
        (b"[]", -32600, json!(null)),
        (br#"{"id":4,"method":"ping"}"#, -32600, json!(4)),
        (br#"{"jsonrpc":"2.0","id":{},"method":"ping"}"#, -32600, json!(null)),
        (br#"{"jsonrpc":"2.0","id":5,"method":"nothing"}"#, -32601, json!(5)),
    ] {
        server.send(line);
        let reply = server.receive();
        assert_eq!((&reply["error"]["code"], &reply["id"]), (&json!(code), &id), "{reply}");
    }
    assert_eq!(server.search(LOGIN)[0]["id"], "kb-001");
    assert_eq!(site.events("call").len(), 9);
    assert_grew_little(&server, at_start);
}

#[test]
#[ignore = "sends a flood: cargo test --test e2e -- --ignored"]
fn a_flood_with_a_slow_reader_loses_no_reply() {
    const CALLS: usize = 20_000;
    let site = Site::sample().set("limits.calls_per_minute = 100000000");
    let mut server = site.serve();
    let at_start = peak_kib(&server);
    let mut input = server.input.take().unwrap();
    let writer = std::thread::spawn(move || {
        let bulk = json!({ "jsonrpc": "2.0", "method": "notifications/noise", "params": { "a": vec![0; 30_000] } });
        (0..100).for_each(|_| writeln!(input, "{bulk}").unwrap());
        for id in 0..CALLS {
            let call = json!({ "name": "get_article", "arguments": { "article_id": "kb-001" } });
            writeln!(input, "{}", request(id, "tools/call", call)).unwrap();
        }
    });
    std::thread::sleep(std::time::Duration::from_secs(2));
    for id in 0..CALLS {
        if id == CALLS - 1000 {
            assert_grew_little(&server, at_start);
        }
        let reply = server.receive();
        assert_eq!((&reply["id"], &reply["result"]["isError"]), (&json!(id), &json!(false)));
    }
    writer.join().unwrap();
    server.finish();
}

#[test]
fn exits_when_its_output_is_closed() {
    let site = Site::sample();
    let mut server = site.serve();
    server.output = None;
    server.send(request(1, "ping", json!({})));
    eventually(|| server.child.try_wait().unwrap().is_some());
}

fn an_error_stays_within_the_reply_bound(serve: Serve) {
    let site = Site::sample().set("limits.max_reply_bytes = 1024");
    let (mut server, long) = (serve(&site), "\"x".repeat(2000));
    let version = json!({
        "io.modelcontextprotocol/protocolVersion": long,
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    for (method, params) in [
        ("tools/call", json!({ "name": "search_articles", "arguments": long })),
        ("tools/call", json!({ "name": long })),
        ("tools/list", json!({ "_meta": version })),
        ("resources/read", json!({ "uri": long })),
        (long.as_str(), json!({})),
    ] {
        let reply = server.request(method, params);
        assert!(reply["id"] == 1 && reply["error"]["code"].is_i64(), "{reply}");
        assert!(server.last_bytes <= 1024, "{reply}");
    }
    assert_eq!(site.events("call").len(), 5);
    let short =
        server.request("tools/call", json!({ "name": "search_articles", "arguments": "x" }));
    assert_has(&short.to_string(), &["invalid type"]);
}

#[test]
fn a_long_header_is_not_sent_back() {
    let site = Site::sample();
    let header = format!("MCP-Protocol-Version: {}\r\n", "x".repeat(4000));
    let (status, body) =
        site.serve_http().http("POST /mcp", &header, &request(1, "ping", json!({})));
    assert!(status == 400 && body.len() <= 1024, "{status} {body}");
}

on_both_transports!(an_error_stays_within_the_reply_bound);
