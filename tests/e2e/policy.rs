//! Each key bites. The `log` and `sandbox` keys are tested beside their subjects.

use crate::harness::*;
use serde_json::{Value, json};

const MINIMAL: &str = "version = 1\n[data]\ndir = 'data'\n[tools]\nallow = ['get_article']\n";

#[test]
fn a_wrong_policy_stops_the_server_with_file_line_and_remedy() {
    let site = Site::sample();
    let after = |lines: &str| format!("{MINIMAL}{lines}");
    for (policy, line, remedy) in [
        (MINIMAL.replace("= 1", "= 2"), 1, "only 1"),
        (MINIMAL.replace("version = 1", ""), 1, "missing key `version`"),
        (MINIMAL.replace("dir = 'data'", ""), 2, "missing key `dir`"),
        (MINIMAL.replace("'data'", "''"), 3, "name the folder"),
        (MINIMAL.replace("get_article", "run_shell"), 5, "`search_articles`"),
        (after("[limits]\nmax_result = 3"), 7, "`max_results`"),
        (after("[limits]\ncalls_per_minute = 0"), 7, "from 1 to 100000000"),
        (after("[limits]\nmax_results = '5'"), 7, "from 1 to 100"),
        (after("[limits]\ndefault_results = 9"), 7, "raise max_results"),
        (after("[search]\ngrounded_score = nan"), 7, "from 0 to 1"),
        (after("[search]\nlisted_score = 0.9\ngrounded_score = 0.5"), 7, "lower it"),
        (after("[log]\nquery = 'raw'"), 7, "`omit`"),
        (after("[log]\nsink = 'file'"), 7, "add path"),
        (after("[log]\nsink = 'file'\npath = 'data/logs/calls.log'"), 8, "out of data.dir"),
        (after("[[log.redact]]\nname = 'x'\npattern = '('"), 8, "unclosed group"),
        (after("[sandbox]\nmode = 'off'"), 7, "`best-effort`"),
        (after("[sandbox"), 6, "correct this line"),
    ] {
        site.write("policy.toml", &policy);
        assert_has(&site.refusal(), &[&format!("policy.toml:{line}: "), remedy]);
    }
    std::fs::remove_file(site.path("policy.toml")).unwrap();
    assert_has(&site.refusal(), &["policy.toml", "supportkb init"]);
}

#[test]
fn the_flag_beats_the_variable_which_beats_the_working_directory() {
    let (good, bad) = (Site::sample(), Site::sample().set("version = 2"));
    let flag = good.path("policy.toml");
    bad.run(SERVER, &["--policy", flag.to_str().unwrap()]).text(0);
    assert!(good.command(SERVER).current_dir(bad.path("")).output().unwrap().status.success());
    let mut in_folder = bad.command(SERVER);
    assert!(
        in_folder
            .env_remove("SUPPORTKB_POLICY")
            .current_dir(good.path(""))
            .output()
            .unwrap()
            .status
            .success()
    );
}

#[test]
fn a_key_file_may_be_a_credential_of_systemd() {
    let site = Site::sample().set("log.key_file = '$CREDENTIALS_DIRECTORY/key'");
    site.write("secrets/key", "0123456789abcdef");
    let start = |folder: &str| {
        let mut server = site.command(SERVER);
        Ran::from(server.env("CREDENTIALS_DIRECTORY", site.path(folder)).output().unwrap())
    };
    assert_eq!(start("secrets").text(0), "");
    assert_has(&start("empty").error(), &["/empty/key is unusable"]);
}

#[test]
fn data_dir() {
    let site = Site::sample().set("data.dir = 'other'");
    assert_has(&site.refusal(), &["other", "data.dir"]);
    site.write("other/kb.json", json!([article("a", "Title", "Body")]).to_string());
    let mut server = site.serve();
    assert_eq!(
        (&server.get("a")["body"], &server.get("kb-001")["status"]),
        (&json!("Body"), &json!("not_found"))
    );
}

#[test]
fn data_encoding() {
    let site = Site::empty();
    site.write("data/kb.json", b"[{\"id\":\"a\",\"title\":\"Caf\xe9\",\"body\":\"b\"}]");
    assert_has(&site.refusal(), &["kb.json", "UTF-8"]);
    assert_eq!(site.set("data.encoding = 'windows-1252'").serve().get("a")["title"], "Café");
}

#[test]
fn data_on_invalid() {
    let site = Site::sample();
    site.write("data/broken.json", "[\n{");
    assert_eq!(site.ask(LOGIN)["article_id"], "kb-001");
    assert_has(&site.set("data.on_invalid = 'refuse'").refusal(), &["broken.json:2"]);
}

#[test]
fn data_extra_fields() {
    let site = Site::with(
        json!([{ "id": "a", "title": "Printer", "body": "Refill it.", "model": "Zephyrjet" }]),
    );
    let mut server = site.serve();
    assert!(server.search("zephyrjet").is_empty() && server.get("a").get("model").is_none());
    let site = site.set("data.extra_fields = ['model']");
    let mut server = site.serve();
    assert_eq!(
        (&server.search("zephyrjet")[0]["id"], &server.get("a")["model"]),
        (&json!("a"), &json!("Zephyrjet"))
    );
}

#[test]
fn tools_allow() {
    let site = Site::sample().set("tools.allow = ['search_articles']");
    let mut server = site.serve();
    let listed = server.request("tools/list", json!({}));
    assert_eq!(
        column(listed["result"]["tools"].as_array().unwrap(), "name"),
        json!(["search_articles"])
    );
    let reply = server.request(
        "tools/call",
        json!({ "name": "get_article", "arguments": { "article_id": "kb-001" } }),
    );
    assert_eq!(reply["error"]["code"], -32602);
    assert_eq!(column(&site.events("call"), "outcome"), json!(["not_allowed"]));
}

fn printers() -> Site {
    Site::with(
        (0..9).map(|n| article(&format!("p{n}"), "Printer", "Refill the printer.")).collect(),
    )
}

#[test]
fn limits_on_results() {
    let site = printers().set("limits.default_results = 2\nlimits.max_results = 4");
    let mut server = site.serve();
    assert_eq!(column(&server.search("printer"), "id"), json!(["p0", "p1"]));
    for (limit, count) in [
        (json!(null), 2),
        (json!("3"), 3),
        (json!(3.0), 3),
        (json!(1e30), 4),
        (json!(0), 1),
        (json!(-7), 1),
    ] {
        let result = server.call("search_articles", json!({ "query": "printer", "limit": limit }));
        assert_eq!(
            result["structuredContent"]["result"].as_array().unwrap().len(),
            count,
            "{limit}"
        );
    }
}

#[test]
fn limits_max_query_chars() {
    let site = Site::sample().set("limits.max_query_chars = 10");
    let mut server = site.serve();
    assert!(server.search(&"é".repeat(10)).is_empty());
    assert_has(
        &server.tool_error("search_articles", json!({ "query": "é".repeat(11) })),
        &["10 characters"],
    );
}

#[test]
fn limits_max_request_bytes() {
    let site = Site::sample().set("limits.max_request_bytes = 1024");
    let mut server = site.serve();
    server.send(format!("{:<1024}", request(7, "ping", json!({}))));
    assert_eq!(server.receive()["result"], json!({}));
    server.send(format!("{:<1025}", request(8, "ping", json!({}))));
    assert_has(&server.receive().to_string(), &["\"id\":8", "1024 bytes"]);
}

#[test]
fn limits_max_reply_bytes() {
    let body = "Une \"ligne\" d’été \\ 重置\n".repeat(600);
    let entry = json!({ "id": "a", "title": "Ligne", "summary": body, "body": body });
    for limit in [1024, 5000, 32_768] {
        let site = Site::with(json!([entry])).set(&format!("limits.max_reply_bytes = {limit}"));
        let mut server = site.serve();
        let (mut whole, mut offset) = (String::new(), json!(0));
        while offset != Value::Null {
            let page = &server.call("get_article", json!({ "article_id": "a", "offset": offset }))
                ["structuredContent"];
            assert!(server.last_bytes <= limit, "{}", server.last_bytes);
            assert_eq!(page["omitted"], json!(["summary"]));
            whole.push_str(page["body"].as_str().unwrap());
            offset = page["next_offset"].clone();
        }
        assert_eq!(whole.trim_end(), body.trim_end());
        assert!(server.search("ligne").len() == 1 && server.last_bytes <= limit);
        assert!(server.get(&body)["status"] == "not_found" && server.last_bytes <= limit);
        assert_has(
            &server.tool_error("get_article", json!({ "article_id": "a", "offset": 1e9 })),
            &["next_offset"],
        );
    }
}

#[test]
fn limits_calls_per_minute() {
    let site = Site::sample().set("limits.calls_per_minute = 2");
    let mut server = site.serve();
    server.search(LOGIN);
    server.get("kb-001");
    assert_has(
        &server.tool_error("search_articles", json!({ "query": LOGIN })),
        &["2 calls per minute", "retry in"],
    );
    assert_eq!(
        column(&site.events("call"), "outcome"),
        json!(["grounded", "found", "rate_limited"])
    );
}

#[test]
fn search_thresholds() {
    let ask = |lines: &str| {
        let site = Site::sample().set("search.ranker = 'overlap'").set(lines);
        column(&site.serve().search(LOGIN), "grounded")
    };
    assert_eq!(ask("search.grounded_score = 0.333"), json!([true]));
    assert_eq!(ask("search.grounded_score = 0.334"), json!([false]));
    assert_eq!(ask("search.listed_score = 0.334"), json!([]));
}

#[test]
fn search_review_tags() {
    let site = Site::sample().set("search.review_tags = ['Connexion']");
    assert_eq!(site.serve().search(LOGIN)[0]["needs_human_review"], true);
    assert_eq!(site.ask(LOGIN)["needs_human_review"], true);
}
