//! A public help centre behind a proxy. `.ci/public.py` tries it behind real nginx.

use crate::harness::*;
use crate::operations::flood;
use serde_json::json;

fn site(proxy: &str) -> Site {
    Site::sample().set(&format!("http.allow_anonymous = true\nhttp.proxies = ['{proxy}']"))
}

fn serve(site: &Site) -> Session {
    let mut server = site.serve_http();
    server.token.clear();
    server
}

fn get(server: &Session, forwarded: &str, id: &str) -> String {
    let params = json!({ "name": "get_article", "arguments": { "article_id": id } });
    let header = format!("X-Forwarded-For: {forwarded}\r\n");
    server.http("POST /mcp", &header, &request(1, "tools/call", params)).1
}

#[test]
fn each_address_has_its_own_quota_and_none_is_logged() {
    let site = site("127.0.0.0/8").set("limits.calls_per_minute = 1\nhttp.metrics = true");
    let server = serve(&site);
    for (forwarded, outcome) in [
        ("192.0.2.1", "found"),
        ("192.0.2.1", "rate_limited"),
        ("192.0.2.2, 192.0.2.1", "rate_limited"),
        ("::ffff:192.0.2.1", "rate_limited"),
        ("192.0.2.1, 192.0.2.2", "found"),
        ("::ffff:192.0.2.3", "found"),
        ("2001:db8:0:1::1", "found"),
        ("2001:db8:0:1:ffff::2", "rate_limited"),
        ("2001:db8:0:2::1", "found"),
    ] {
        get(&server, forwarded, "kb-001");
        assert_eq!(site.events("call").last().unwrap()["outcome"], outcome, "{forwarded}");
    }
    let traces = site.read("logs/calls.log") + &server.http("GET /metrics", "", "").1;
    assert!(!traces.contains("192.0.2.") && !traces.contains("2001:db8"), "{traces}");
}

#[test]
fn the_header_counts_for_nothing_unless_a_named_proxy_sends_it() {
    for site in [site("192.0.2.9"), Site::sample().set("http.allow_anonymous = true")] {
        let server = serve(&site.set("limits.calls_per_minute = 1"));
        assert_has(&get(&server, "192.0.2.1", "kb-001"), &["structuredContent"]);
        assert_has(&get(&server, "192.0.2.2, 192.0.2.9", "kb-001"), &["Over the rate limit"]);
    }
}

#[test]
fn the_public_reads_public_alone_and_a_token_needs_no_address() {
    let desk = client("desk", TOKEN, "audiences = ['staff']");
    let site =
        site("127.0.0.1").set(&format!("data.audiences = ['public', 'staff']\nclients = [{desk}]"));
    site.write("data/pay.md", "---\naudience: staff\n---\n# Payroll\n\nMonthly.");
    let mut server = serve(&site);
    assert_has(&get(&server, "192.0.2.1", "pay"), &["not_found"]);
    let (status, said) = server.http("POST /mcp", "", &request(1, "ping", json!({})));
    assert_has(&format!("{status} {said}"), &["400", "no address in X-Forwarded-For"]);
    assert_has(&site.events("call")[1].to_string(), &["no address in X-Forwarded-For"]);
    server.token = TOKEN.to_owned();
    assert_eq!(server.get("pay")["title"], "Payroll");
}

#[test]
fn all_addresses_together_hold_streams_on_a_quarter_of_the_connections() {
    let site = site("127.0.0.1").open().set("http.max_connections = 8");
    let server = serve(&site);
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let params = json!({ "_meta": meta, "notifications": { "resourcesListChanged": true } });
    let listen = request(1, "subscriptions/listen", params);
    let _held = [1, 2, 3].map(|at| {
        let headers = format!(
            "X-Forwarded-For: 192.0.2.{at}\r\nMCP-Protocol-Version: 2026-07-28\r\n\
             Mcp-Method: subscriptions/listen\r\n"
        );
        let stream = server.open(&(server.head("POST /mcp", &headers, listen.len()) + &listen));
        eventually(|| site.events("call").len() == at);
        stream
    });
    assert_eq!(column(&site.events("call"), "outcome"), json!(["ok", "ok", "limit_reached"]));
}

#[test]
#[ignore = "sends a flood: cargo test --test e2e -- --ignored"]
fn an_address_holds_an_eighth_of_the_connections_and_another_is_served() {
    let site = site("127.0.0.1").set("http.max_connections = 64");
    let server = serve(&site);
    let waiting = flood(&server, "X-Forwarded-For: 192.0.2.1\r\n", 48);
    assert_has(&get(&server, "192.0.2.2", "kb-001"), &["structuredContent"]);
    let replies = waiting.into_iter().map(|call| response(call).1);
    let refused = replies.filter(|reply| reply.contains("too many calls in flight")).count();
    assert!((1..=40).contains(&refused), "{refused}");
}

#[test]
fn the_choice_is_explicit_and_shown() {
    for (proxy, remedy) in [
        ("localhost", "expected an address"),
        ("0.0.0.0/0", "name only the proxy"),
        ("::ffff:127.0.0.1", "without ::ffff:"),
    ] {
        assert_has(&site(proxy).refusal(), &["policy.toml:", remedy]);
    }
    let site = site("10.0.0.7/24");
    assert_has(
        &site.ctl(&["policy", "explain"]).text(0),
        &["without signing in", "for each address", "10.0.0.0/24", "public help centre"],
    );
    site.write("public.toml", site.read("policy.toml"));
    let site = site.set("http.allow_anonymous = false");
    assert_has(&site.refusal(), &["policy.toml:", "set allow_anonymous = true"]);
    let site = site.set("http.allow_anonymous = true\nhttp.proxies = []");
    assert_has(
        &site.ctl(&["policy", "diff", "policy.toml", "public.toml"]).text(1),
        &["looser", "http.proxies", "without signing in"],
    );
}
