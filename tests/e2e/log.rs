use crate::harness::*;
use serde_json::{Value, json};
use sha2::Digest;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

#[test]
fn opens_with_the_proof_then_has_one_event_a_call() {
    let site = Site::sample();
    site.write("logs/calls.log", "");
    let mut server = site.serve();
    server.search(LOGIN);
    server.get("nothing");
    server.call("format_disk", json!({}));
    server.request("tools/call", json!({ "name": 5 }));
    server.finish();

    let events = site.events("");
    let digest = hex::encode(sha2::Sha256::digest(site.read("policy.toml")));
    assert_eq!(events[0]["policy_digest"], format!("sha256:{digest}"));
    assert_eq!(events[0]["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(
        (&events[0]["sandbox"]["landlock"], &events[0]["sandbox"]["seccomp"]),
        (&json!(true), &json!(true))
    );
    assert_eq!(column(&events, "seq"), (1..=events.len()).collect::<Value>());
    assert!(
        events
            .iter()
            .all(|event| event["run_id"] == events[0]["run_id"] && event["time"].is_string())
    );
    let calls = site.events("call");
    assert_eq!(column(&calls, "tool"), json!(["search_articles", "get_article", "unknown", null]));
    assert_eq!(
        column(&calls, "outcome"),
        json!(["grounded", "not_found", "not_allowed", "protocol_error"])
    );
    assert!(calls[0]["article_ids"][0] == "kb-001" && calls[0]["duration_us"].is_u64());
    assert_eq!(site.path("logs/calls.log").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn no_client_text_reaches_a_sink_whatever_rust_log_says() {
    let secret = "zanzibar";
    let site = Site::sample().set("log.sink = 'stderr'");
    let mut server =
        Session::start(site.command(SERVER).env("RUST_LOG", "trace").stderr(Stdio::piped()));
    let mut errors = server.child.stderr.take().unwrap();
    server
        .send(json!({ "jsonrpc": "2.0", "id": secret, "result": { secret: secret } }).to_string());
    server.request("initialize", json!({ "protocolVersion": secret, "capabilities": {}, "clientInfo": { "name": secret, "version": secret } }));
    server.search(secret);
    server.get(secret);
    server.call(secret, json!({ secret: secret }));
    server.tool_error("search_articles", json!({ "query": [secret] }));
    server.tool_error("search_articles", json!({ "query": "a", "limit": secret }));
    server.tool_error("search_articles", json!({ "query": secret.repeat(200) }));
    server.request(secret, json!({ secret: secret }));
    for line in [format!("{{{secret}"), secret.repeat(10_000)] {
        server.send(line);
        server.receive();
    }
    server.send(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": secret, "reason": secret } }).to_string());
    server.finish();
    let mut log = String::new();
    errors.read_to_string(&mut log).unwrap();
    assert_eq!(log.matches("\"event\":\"call\"").count(), 9, "{log}");
    assert!(!log.contains(secret), "{log}");
}

fn traces(mode: &str, queries: &[&str]) -> Vec<Value> {
    let site = Site::sample().set(&format!("log.query = '{mode}'"));
    let mut server = site.serve();
    queries.iter().for_each(|query| drop(server.search(query)));
    site.events("call")
}

#[test]
fn query_modes() {
    let omitted = &traces("omit", &["écran"])[0];
    assert!(omitted["query_chars"] == 5 && omitted.get("fingerprint").is_none());
    let queries = ["Écran noir, a@example.org", "ecran  NOIR b@example.org ?", "écran bleu"];
    let (first, second) = (traces("fingerprint", &queries), traces("fingerprint", &queries));
    assert!(
        first[0]["fingerprint"] == first[1]["fingerprint"] && first[0].get("keywords").is_none()
    );
    assert_ne!(first[0]["fingerprint"], first[2]["fingerprint"]);
    assert_ne!(first[0]["fingerprint"], second[0]["fingerprint"], "each run has its own key");
    let kept =
        traces("keywords", &["Why are the printers jamming for someone@example.org, code 4471?"]);
    assert_eq!(kept[0]["keywords"], json!(["code", "jam", "printer"]));
}

const WITH_DICTIONARY: &str = "log.query = 'catalog_words'\nlog.dictionary = 'words'";

#[test]
fn a_dictionary_lets_its_lowercase_words_into_the_log_after_redaction() {
    let list = "\u{feff}kayak\r\nZoe\r\nbaker\r\nrose\r\ncanoë\r\n";
    for bytes in [list.into(), Vec::from_iter(list.encode_utf16().flat_map(u16::to_le_bytes))] {
        let site = Site::sample().set(WITH_DICTIONARY);
        site.write("words", bytes);
        site.serve().search("a kayak or a canoe for zoe Baker, rose@example.org");
        let call = &site.events("call")[0];
        assert_eq!(
            json!([call["catalog_words"], call["other_words"]]),
            json!([["canoë", "kayak"], 2])
        );
    }
}

#[test]
fn an_unusable_dictionary_stops_the_start_and_the_check() {
    for (keys, list, cause) in [
        ("", &b"kayak\ncano\xeb\n"[..], "line 2 is not UTF-8 text; convert"),
        ("", b"Zoe\nkayak,canoe\n", "one word a line"),
        ("log.dictionary = 'absent'", b"", "No such file"),
        ("log.dictionary = '/dev/zero'", b"", "over the limit of 64 MiB"),
        ("log.dictionary = 'data/words.txt'", b"", "out of data.dir"),
        ("log.path = 'words'", b"kayak", "a file of its own"),
        ("log.query = 'keywords'", b"kayak", "only query = \"catalog_words\""),
    ] {
        let site = Site::sample().set(WITH_DICTIONARY).set(keys);
        site.write("words", list);
        assert_has(&site.refusal(), &[cause]);
        assert_has(&site.ctl(&["check"]).error(), &[cause]);
    }
}

#[test]
fn explain_and_diff_say_that_a_dictionary_lets_some_names_through() {
    let site = Site::sample();
    site.write("old.toml", site.read("policy.toml"));
    let site = site.set(WITH_DICTIONARY);
    let explained = site.ctl(&["policy", "explain"]).text(0);
    assert_has(&explained, &["/words", "log.dictionary is set"]);
    for text in [explained, site.ctl(&["policy", "diff", "old.toml", "policy.toml"]).text(1)] {
        assert_eq!(text.matches("A name that is also a word").count(), 1, "{text}");
        assert!(!text.contains("a name only if"), "{text}");
    }
}

#[test]
fn the_shipped_rules_redact() {
    let cases = [
        ("email", "prénom.nom+kb@mail.example.org"),
        ("phone", "06 39 98 12 34"),
        ("phone", "+33\u{a0}6\u{a0}39\u{a0}98\u{a0}12\u{a0}34"),
        ("phone", "(202) 555-0143"),
        ("card", "4111 1111 1111 1111"),
        ("iban", "FR76 3000 6000 0112 3456 7890 189"),
        ("iban", "gb82west12345698765432"),
        ("ip", "192.0.2.7"),
        ("ip", "2001:db8::ff00:42"),
        ("token", "Bearer opaquevalue"),
        ("token", "ghp_notarealtokenatall"),
    ];
    let queries = cases.map(|(_, text)| format!("vpn {text} ?"));
    let events = traces("keywords", &queries.each_ref().map(String::as_str));
    for ((rule, text), event) in cases.iter().zip(&events) {
        assert!(
            event["redacted"].as_array().is_some_and(|names| names.contains(&json!(rule))),
            "{text}: {event}"
        );
        assert_eq!(event["fingerprint"], events[0]["fingerprint"], "{text}");
        assert_eq!(event["keywords"], json!(["vpn"]), "{text}");
    }
}

#[test]
fn a_log_that_cannot_be_written_stops_the_start() {
    assert_has(&Site::sample().set("log.path = '/dev/full'").refusal(), &["audit log", "No space"]);
}

#[test]
fn calls_are_refused_once_the_log_is_deleted() {
    let site = Site::sample();
    let mut server = site.serve();
    std::fs::remove_file(site.path("logs/calls.log")).unwrap();
    assert_has(
        &server.tool_error("get_article", json!({ "article_id": "kb-001" })),
        &["audit log", "deleted"],
    );
}

#[test]
fn calls_are_refused_while_the_sink_stalls_and_served_when_it_recovers() {
    let site = Site::sample().set("log.sink = 'stderr'\nlimits.calls_per_minute = 1000000");
    let mut server = Session::start(site.command(SERVER).stderr(Stdio::piped())).initialized();
    let unread = server.child.stderr.take().unwrap();
    let read = json!({ "article_id": "kb-001" });
    let answered =
        (0..100_000).position(|_| server.call("get_article", read.clone())["isError"] == true);
    assert_has(&server.tool_error("get_article", read.clone()), &["audit log"]);
    let reader = std::thread::spawn(|| {
        BufReader::new(unread).lines().map(Result::unwrap).collect::<String>()
    });
    eventually(|| server.call("get_article", read.clone())["isError"] == false);
    server.finish();
    let log = reader.join().unwrap();
    assert_has(&log, &["log_recovered", "lost_events"]);
    assert_eq!(
        log.matches("\"found\"").count(),
        answered.unwrap() + 1,
        "no refused call lands later"
    );
}
