//! `[server]`, and what the revision 2026-07-28 adds to each result.

use crate::first_release::text;
use crate::harness::*;
use crate::web_mock::Web;
use serde_json::{Value, json};

const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";

/// The result of a request in the revision 2026-07-28.
fn stateless(server: &mut Session, method: &str, mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    if server.address.is_empty() {
        return server.request(method, params)["result"].take();
    }
    let name = params["name"].as_str().or(params["uri"].as_str());
    let name = name.map(|name| format!("Mcp-Name: {name}\r\n")).unwrap_or_default();
    let headers = format!("MCP-Protocol-Version: 2026-07-28\r\nMcp-Method: {method}\r\n{name}");
    let (_, body) = server.http("POST /mcp", &headers, &request(1, method, params));
    server.last_bytes = body.len();
    serde_json::from_str::<Value>(&body).unwrap()["result"].take()
}

#[test]
fn the_name_and_the_description_reach_the_host_and_its_model() {
    let site =
        Site::sample().set("server = { name = 'Acme help', description = 'Rockets, anvils' }");
    let mut server = Session::start(&mut site.command(SERVER));
    let greeting = server.request("initialize", hello("2025-11-25"))["result"].take();
    let info = ["name", "title", "description"].map(|key| &greeting["serverInfo"][key]);
    assert_eq!(info, ["supportkb", "Acme help", "Rockets, anvils"]);
    assert_has(
        text(&greeting["instructions"]),
        &["of Acme help. Rockets, anvils. Search", "too vague", "each passage", "`also`"],
    );
    let list = server.request("tools/list", json!({}))["result"].take();
    assert_eq!([&list["_meta"], &list["ttlMs"]], [&Value::Null; 2]);
    let tools = list["tools"].as_array().unwrap();
    assert!(tools.iter().all(|tool| text(&tool["description"]).starts_with("Acme help: ")));
    assert_has(text(&tools[2]["description"]), &["Rockets, anvils."]);
    assert_has(
        &site.ctl(&["policy", "explain"]).text(0),
        &["\"Acme help\"", "\"Rockets, anvils\""],
    );
}

#[test]
fn each_is_one_bounded_line() {
    let long = |bytes: usize| "é".repeat(bytes / 2) + "x";
    for (key, value) in [
        ("name", " ".to_owned()),
        ("name", long(100)),
        ("name", "a\\nb".to_owned()),
        ("description", "a\\u2028b".to_owned()),
        ("description", "a\\U000e0041".to_owned()),
        ("description", long(500)),
    ] {
        let site = Site::sample().set(&format!("server.{key} = \"{value}\""));
        assert_has(&site.refusal(), &["policy.toml:", "expected one line of 1 to"]);
    }
}

fn every_result_names_the_server_within_the_limit(serve: Serve) {
    let (name, body) = ("\"".repeat(100), "A line about rockets and anvils.\n".repeat(200));
    let articles = (0..60).map(|at| article(&format!("a{at}"), "Rockets", &format!("{at} {body}")));
    let site = Site::with(articles.chain([article("short", "Short", "Text.")]).collect()).open();
    let site = site.set(&format!(
        "server.name = '{name}'\nlimits.max_reply_bytes = 2048\nsearch.language = 'en'"
    ));
    let mut server = serve(&site);
    let tool = |name: &str, arguments: Value| json!({ "name": name, "arguments": arguments });
    let quote = json!({ "article_id": "a1", "quote": "A line about rockets and anvils." });
    let reference = json!({ "type": "ref/prompt", "name": "format" });
    for (method, params, ttl_ms) in [
        ("tools/list", json!({}), Some(300_000)),
        ("prompts/list", json!({}), Some(300_000)),
        ("resources/templates/list", json!({}), Some(300_000)),
        ("resources/list", json!({}), Some(0)),
        ("resources/read", json!({ "uri": "kb://articles/a1" }), Some(0)),
        ("tools/call", tool("search_articles", json!({ "query": "rockets" })), None),
        ("tools/call", tool("get_article", json!({ "article_id": "a1" })), None),
        ("tools/call", tool("get_article", json!({})), None),
        ("tools/call", tool("cite_article", quote), None),
        ("prompts/get", tool("format", json!({ "doc_id": "short" })), None),
        (
            "completion/complete",
            json!({ "ref": reference, "argument": { "name": "doc_id", "value": "" } }),
            None,
        ),
    ] {
        let is_search = params["name"] == "search_articles";
        let result = stateless(&mut server, method, params);
        assert_eq!(result["_meta"][SERVER_INFO]["title"], name, "{method}: {result}");
        assert_eq!(result["_meta"]["supportkb/language"] == "en", is_search);
        assert_eq!(result["ttlMs"].as_u64(), ttl_ms, "{method}");
        assert!(method == "tools/list" || server.last_bytes <= 2048, "{result}");
    }
}

on_both_transports!(every_result_names_the_server_within_the_limit);

#[test]
fn init_proposes_them_from_the_sites_settings_or_else_the_folder() {
    let published = "They are published at https://docs.example.org";
    for (file, settings, expected) in [
        (
            "mkdocs.yml",
            "site_name: Acme's docs # ours\nsite_description: 'Rockets, \"anvils\"'",
            json!(["Acme's docs", "Rockets, \"anvils\""]),
        ),
        (
            "docusaurus.config.js",
            "  navbar: {\n    title: 'Menu',\n  },\n  title: 'Acme',\n  tagline: words,",
            json!(["Acme", null]),
        ),
        (
            "_config.yml",
            "url: https://docs.example.org\ndescription: [Long]",
            json!(["docs.example.org", published]),
        ),
        (
            "mkdocs.yml",
            "site_description: >- # folded\n  Rockets\n  and anvils\nnav: []",
            json!(["acme-help", "Rockets and anvils"]),
        ),
        ("notes", "", json!(["acme-help", null])),
    ] {
        let site = Site::empty();
        site.write("acme-help/data/a.md", "# Rockets\n\nThey go up.");
        site.write(&format!("acme-help/{file}"), settings);
        assert_has(&site.ctl(&["init", "acme-help"]).text(0), &["Under [server]"]);
        let policy = json!(site.read("acme-help/policy.toml").parse::<toml::Table>().unwrap());
        assert_eq!(json!([policy["server"]["name"], policy["server"]["description"]]), expected);
    }
}

#[test]
fn init_proposes_them_from_the_address_of_a_source() {
    let (site, web) = (Site::empty(), Web::start());
    // The policy is written even though there is nothing to pull.
    site.ctl(&["init", "kb", "--from", &format!("{}/help/", web.url)]).error();
    let description = format!("published at {}\"", web.url);
    assert_has(&site.read("kb/policy.toml"), &["\nname = \"127.0.0.1\"\n", &description]);
}
