//! The headers that let a web page call. `.ci/browser.py` tries them in a real browser.

use crate::harness::*;
use crate::sign_in::site;
use serde_json::json;
use std::io::Read;

const ORIGINS: &str = "http.origins = ['https://app.test']\nhttp.metrics = true";
const METADATA: &str = "/.well-known/oauth-protected-resource/mcp";
const LISTED: &str = "Origin: https://app.test\r\n";
const PREFLIGHT: &str = "Access-Control-Request-Method: POST\r\n";
const REVEALED: &str = "access-control-allow-origin: https://app.test\r\n";

fn exchange(server: &Session, route: &str, headers: &str) -> String {
    let params = json!({ "name": "get_article", "arguments": { "article_id": "kb-001" } });
    let (call, mut response) = (request(1, "tools/call", params), String::new());
    let start = server.head(route, headers, call.len()) + &call;
    server.open(&start).read_to_string(&mut response).unwrap();
    response
}

#[test]
fn a_listed_origin_gets_its_preflight_and_can_read_every_reply() {
    let site = site().set(ORIGINS).set("limits.calls_per_minute = 1");
    let mut server = site.serve_http();
    for said in ["structuredContent", "Over the rate limit"] {
        assert_has(&exchange(&server, "POST /mcp", LISTED), &[said, REVEALED, "vary: origin"]);
    }
    server.token.clear();
    for path in ["/mcp", METADATA] {
        let reply = exchange(&server, &format!("OPTIONS {path}"), &[LISTED, PREFLIGHT].concat());
        assert_has(&reply, &["HTTP/1.1 204", REVEALED, "POST", "authorization", "mcp-method"]);
        assert!(!reply.contains("credentials"), "{reply}");
    }
    assert_eq!(site.events("call").len(), 2);
    assert_has(&exchange(&server, &format!("GET {METADATA}"), LISTED), &["HTTP/1.1 200", REVEALED]);
    assert_has(
        &exchange(&server, "POST /mcp", LISTED),
        &["HTTP/1.1 401", REVEALED, "access-control-expose-headers: www-authenticate"],
    );
}

#[test]
fn no_other_origin_host_or_route_gets_a_cors_header() {
    let (listing, plain) = (site().set(ORIGINS).serve_http(), site().serve_http());
    let assert_hidden = |server: &Session, route: &str, headers: &str| {
        let reply = exchange(server, route, &[headers, PREFLIGHT].concat());
        assert!(reply.starts_with("HTTP/1.1") && !reply.contains("access-control"), "{reply}");
    };
    for route in ["OPTIONS /mcp", "POST /mcp", &format!("GET {METADATA}")] {
        for origin in
            ["null", "http://app.test", "https://app.test:444", "https://app.test.other.test"]
        {
            assert_hidden(&listing, route, &format!("Origin: {origin}\r\n"));
        }
        assert_hidden(&listing, route, &format!("{LISTED}Host: rebound.test\r\n"));
        assert_hidden(&plain, route, LISTED);
    }
    for route in ["GET /metrics", "GET /health"] {
        assert_hidden(&listing, route, LISTED);
    }
}

#[test]
fn explain_names_an_origin_that_matches_no_page() {
    for (origin, is_named) in
        [("*", true), ("app.example.org", true), ("https://app.example.org", false)]
    {
        let site = Site::sample().set(&format!("http.origins = ['{origin}']"));
        assert_eq!(
            site.ctl(&["policy", "explain"]).text(0).contains("matches no page"),
            is_named,
            "{origin}"
        );
    }
}
