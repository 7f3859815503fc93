use crate::harness::*;
use serde_json::{Value, json};

/// Each key, a change to it, and the effect of making that change and of undoing it.
#[rustfmt::skip]
const CHANGES: &[(&str, &str, &str)] = &[
    ("data.dir", "'other'", "looser looser"),
    ("data.encoding", "'windows-1252'", "looser looser"),
    ("data.on_invalid", "'refuse'", "tighter looser"),
    ("data.extra_fields", "['a']", "looser tighter"),
    ("data.audiences", "['public', 'staff', 'legal']", "looser tighter"),
    ("data.exclude", "['drafts/']", "tighter looser"),
    ("data.generator", "'hugo'", "looser tighter"),
    ("data.lock", "'articles'", "tighter looser"),
    ("data.require_approval", "true", "tighter looser"),
    ("data.documents", "true", "looser tighter"),
    ("data.variables", "{ name = 'Acme' }", "looser looser"),
    ("data.columns", "{ title = 'Demande' }", "looser looser"),
    ("data.date_order", "'day-first'", "looser tighter"),
    ("data.url", "'https://help.example.org/{path}'", "looser tighter"),
    ("sources.name", "'other'", "looser+tighter looser+tighter"),
    ("sources.kind", "'zendesk'", "looser looser"),
    ("sources.url", "'https://other.example.org/'", "looser looser"),
    ("sources.audience", "'staff'", "looser looser"),
    ("sources.exclude", "['/blog/**']", "tighter looser"),
    ("sources.max_pages", "5", "tighter looser"),
    ("sources.max_mebibytes", "5", "tighter looser"),
    ("sources.max_minutes", "5", "tighter looser"),
    ("server.name", "'Acme help'", "neutral neutral"),
    ("server.description", "'Billing.'", "neutral neutral"),
    ("tools.profile", "'topics'", "neutral neutral"),
    ("tools.allow", "[]", "tighter looser"),
    ("resources.allow", "['stats']", "looser tighter"),
    ("prompts.allow", "['answer']", "looser tighter"),
    ("limits.max_query_chars", "1001", "looser tighter"),
    ("limits.default_results", "4", "neutral neutral"),
    ("limits.max_results", "6", "looser tighter"),
    ("limits.max_request_bytes", "70000", "looser tighter"),
    ("limits.max_reply_bytes", "70000", "looser tighter"),
    ("limits.calls_per_minute", "601", "looser tighter"),
    ("limits.max_draft_bytes", "1", "tighter looser"),
    ("search.ranker", "'overlap'", "looser tighter"),
    ("search.model", "'model'", "looser tighter"),
    ("search.listed_score", "0.0", "looser tighter"),
    ("search.grounded_score", "0.5", "looser tighter"),
    ("search.review_tags", "['legal']", "tighter looser"),
    ("search.language", "'fr'", "neutral neutral"),
    ("search.synonyms", "[['a', 'b']]", "neutral neutral"),
    ("log.sink", "'file'", "review review"),
    ("log.sink", "'stderr'", "looser review"),
    ("log.sink", "'auto'", "looser review"),
    ("log.path", "'elsewhere.log'", "review review"),
    ("log.path", "'/dev/null'", "looser review"),
    ("log.query", "'keywords'", "looser tighter"),
    ("log.query", "'catalog_words'", "looser tighter"),
    ("log.dictionary", "'words'", "looser tighter"),
    ("log.key_file", "'key'", "looser tighter"),
    ("log.redact", "[{ name = 'a', pattern = 'a' }]", "tighter looser"),
    ("sandbox.mode", "'best-effort'", "looser tighter"),
    ("http.allow_anonymous", "false", "tighter looser"),
    ("http.proxies", "['127.0.0.1']", "looser tighter"),
    ("http.hosts", "['localhost']", "tighter looser"),
    ("http.origins", "['null']", "looser tighter"),
    ("http.max_connections", "300", "looser tighter"),
    ("http.timeout_seconds", "11", "looser tighter"),
    ("http.metrics", "true", "looser tighter"),
    ("clients.name", "'other'", "looser+tighter looser+tighter"),
    ("clients.token_sha256", "'1111111111111111111111111111111111111111111111111111111111111111'", "looser looser"),
    ("clients.audiences", "['public', 'staff']", "looser tighter"),
    ("clients.calls_per_minute", "1", "tighter looser"),
    ("clients.expires", "'2030-01-01'", "tighter looser"),
    ("oauth.issuer", "'https://other.example.org'", "looser looser"),
    ("oauth.resource", "'https://other.example.org/mcp'", "looser looser"),
    ("oauth.token_audience", "'kb'", "looser looser"),
    ("oauth.jwks_file", "'other.json'", "looser looser"),
    ("oauth.claim", "'roles'", "looser looser"),
    ("oauth.scopes", "['kb']", "looser tighter"),
    ("oauth.roles.name", "'other'", "looser+tighter looser+tighter"),
    ("oauth.roles.value", "'everyone'", "looser looser"),
    ("oauth.roles.anyone", "true", "looser tighter"),
    ("oauth.roles.audiences", "['public', 'staff']", "looser tighter"),
    ("oauth.roles.tools", "['report_answer']", "tighter looser"),
];

fn base() -> Value {
    json!({
        "version": 1,
        "data": { "dir": "data", "audiences": ["public", "staff"] },
        "sources": [{ "name": "help", "kind": "website", "url": "https://help.example.org/" }],
        "tools": { "allow": ["report_answer"] },
        "log": { "sink": "journald", "path": "calls.log" },
        "http": { "allow_anonymous": true },
        "clients": [{ "name": "desk", "token_sha256": "0".repeat(64) }],
        "oauth": {
            "issuer": "https://login.example.org", "resource": "https://kb.example.org/mcp",
            "jwks_file": "jwks.json", "roles": [{ "name": "support" }],
        },
    })
}

/// The effects on the changed key, and whether the command fails.
fn diff(site: &Site, policies: [&Value; 2], key: &str) -> (String, bool) {
    for (name, policy) in ["old.toml", "new.toml"].into_iter().zip(policies) {
        site.write(name, toml::to_string(policy).unwrap());
    }
    let ran = site.ctl(&["policy", "diff", "--json", "old.toml", "new.toml"]);
    let report: Value = serde_json::from_str(&ran.stdout).expect(&ran.stderr);
    let changes = report["changes"].as_array().unwrap().iter();
    let own = changes.filter(|change| change["key"].as_str().unwrap().starts_with(key));
    let effects: std::collections::BTreeSet<_> =
        own.map(|one| one["effect"].as_str().unwrap()).collect();
    assert_eq!(report["loosened"], ran.status == 1);
    (Vec::from_iter(effects).join("+"), ran.status == 1)
}

#[test]
fn each_change_is_marked_and_a_loosening_or_a_moved_log_fails() {
    let site = Site::sample();
    for (key, value, effects) in CHANGES {
        let mut old = base();
        if *key == "log.dictionary" {
            old["log"]["query"] = "catalog_words".into();
        }
        let mut new = old.clone();
        *key.split('.').fold(&mut new, |table, step| match table {
            Value::Array(rows) => &mut rows[0][step],
            table => &mut table[step],
        }) = json!(value.parse::<toml::Value>().unwrap());
        let own = ["clients", "oauth.roles", "sources"]
            .into_iter()
            .find(|list| key.starts_with(list))
            .unwrap_or(key);
        for (policies, effect) in [[&old, &new], [&new, &old]].into_iter().zip(effects.split(' ')) {
            let fails = effect.contains("looser") || effect == "review";
            assert_eq!(diff(&site, policies, own), (effect.to_owned(), fails), "{key} = {value}");
        }
    }
}

#[test]
fn adding_a_caller_loosens_and_stating_a_default_does_nothing() {
    let site = Site::sample();
    for callers in ["clients", "oauth", "sources"] {
        let mut fewer = base();
        fewer.as_object_mut().unwrap().remove(callers);
        assert_eq!(diff(&site, [&fewer, &base()], ""), ("looser".to_owned(), true));
        assert_eq!(diff(&site, [&base(), &fewer], ""), ("tighter".to_owned(), false));
    }
    let mut stated = base();
    stated["search"]["grounded_score"] = 0.6.into();
    stated["oauth"]["roles"][0]["value"] = "support".into();
    assert_eq!(diff(&site, [&base(), &stated], ""), (String::new(), false));
}

#[test]
fn no_key_of_the_schema_is_left_out_above() {
    let schema: Value = serde_json::from_str(include_str!("../../policy.schema.json")).unwrap();
    let tables = "Data Source:sources Server Tools Resources Prompts Limits Search Log Sandbox Http Client:clients OAuth Role:oauth.roles";
    assert_eq!(schema["properties"].as_object().unwrap().len(), tables.split(' ').count());
    for table in tables.split(' ') {
        let (kind, name) = table.split_once(':').unwrap_or((table, table));
        for key in schema["definitions"][kind]["properties"].as_object().unwrap().keys() {
            let key = format!("{}.{key}", name.to_lowercase());
            assert!(
                key == "oauth.roles" || CHANGES.iter().any(|(known, ..)| *known == key),
                "{key}"
            );
        }
    }
}
