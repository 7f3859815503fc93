//! OAuth access tokens, and static tokens that expire.

use crate::harness::*;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};

const ISSUER: &str = "https://login.example.org";
pub const RESOURCE: &str = "https://kb.example.org/mcp";
const METADATA: &str = "https://kb.example.org/.well-known/oauth-protected-resource/mcp";

/// A P-256 key in PKCS #8, whose secret is one byte over and over.
pub fn key(seed: u8) -> EncodingKey {
    let head = "3041020100301306072a8648ce3d020106082a8648ce3d030107042730250201010420";
    EncodingKey::from_ec_der(&[hex::decode(head).unwrap(), vec![seed; 32]].concat())
}

fn jwks(seeds: &[u8]) -> String {
    let keys = seeds
        .iter()
        .map(|seed| json!(Jwk::from_encoding_key(&key(*seed), Algorithm::ES256).unwrap()));
    let others = [json!({ "kty": "oct", "k": "c2VjcmV0" }), json!({ "kty": "of the future" })];
    json!({ "keys": Vec::from_iter(keys.chain(others)) }).to_string()
}

pub fn claims(changes: Value) -> Value {
    let soon = jiff::Timestamp::now().as_second() + 3600;
    let mut claims = json!({ "iss": ISSUER, "aud": RESOURCE, "sub": "zorglub", "exp": soon, "groups": ["support"] });
    let all = claims.as_object_mut().unwrap();
    all.extend(changes.as_object().unwrap().clone());
    all.retain(|_, value| !value.is_null());
    claims
}

pub fn token(seed: u8, changes: Value) -> String {
    jsonwebtoken::encode(&Header::new(Algorithm::ES256), &claims(changes), &key(seed)).unwrap()
}

pub fn site() -> Site {
    let site = Site::sample().open().set(&format!(
        "data.audiences = ['public', 'staff', 'legal']
         [oauth]
         issuer = '{ISSUER}'
         resource = '{RESOURCE}'
         jwks_file = 'keys/jwks.json'
         roles = [
           {{ name = 'support' }},
           {{ name = 'staff', value = 'Payroll team', audiences = ['staff'] }},
           {{ name = 'legal', audiences = ['legal'], tools = ['search_articles'] }},
         ]"
    ));
    site.write("keys/jwks.json", jwks(&[1]));
    site.write("data/pay.md", "---\naudience: staff\n---\n# Payroll\n\nMonthly.");
    site.write("data/law.md", "---\naudience: legal\n---\n# Lawsuits\n\nNone.");
    site
}

/// The whole response, with its headers.
pub fn knock(server: &mut Session, token: &str) -> String {
    server.token = token.to_owned();
    let (ping, mut response) = (request(1, "ping", json!({})), String::new());
    let start = server.head("POST /mcp", "", ping.len()) + &ping;
    server.open(&start).read_to_string(&mut response).unwrap();
    response
}

#[test]
fn a_client_without_a_token_learns_where_to_sign_in() {
    let mut server = site().set("oauth.scopes = ['kb', 'groups']").serve_http();
    let challenge =
        format!("www-authenticate: Bearer resource_metadata=\"{METADATA}\", scope=\"kb groups\"\r");
    assert_has(&knock(&mut server, ""), &["HTTP/1.1 401", &challenge]);
    for path in ["/mcp", "/mcp/", ""] {
        let (_, body) =
            server.http(&format!("GET /.well-known/oauth-protected-resource{path}"), "", "");
        let metadata: Value = serde_json::from_str(&body).unwrap();
        assert_eq!(
            json!([
                metadata["resource"],
                metadata["authorization_servers"],
                metadata["scopes_supported"]
            ]),
            json!([RESOURCE, [ISSUER], ["kb", "groups"]])
        );
    }
    server.token = token(1, json!({}));
    assert_eq!(
        server.http("POST /mcp", "Host: kb.example.org\r\n", &request(1, "ping", json!({}))).0,
        200
    );
}

#[test]
fn each_flaw_of_a_token_is_refused_and_named() {
    let (site, now) = (site(), jiff::Timestamp::now().as_second());
    let mut server = site.serve_http();
    let good = token(1, json!({ "aud": ["other", RESOURCE], "nbf": now + 30 }));
    let parts: Vec<&str> = good.split('.').collect();
    let other = token(1, json!({ "groups": ["legal"] }));
    let shared = jsonwebtoken::encode(
        &Header::default(),
        &claims(json!({})),
        &EncodingKey::from_secret(b"secret").unwrap(),
    );
    for (flawed, cause) in [
        // {"alg":"none"}
        (format!("eyJhbGciOiJub25lIn0.{}.", parts[1]), "not a signed JWT"),
        ("zorglub".to_owned(), "not a signed JWT"),
        (shared.unwrap(), "algorithm is not supported"),
        (token(2, json!({})), "none of the provider's keys"),
        (
            [parts[0], other.split('.').nth(1).unwrap(), parts[2]].join("."),
            "none of the provider's keys",
        ),
        (token(1, json!({ "exp": now - 2 })), "has expired"),
        (token(1, json!({ "nbf": now + 600 })), "not valid yet"),
        (token(1, json!({ "aud": "https://other.example.org/mcp" })), "another audience"),
        (token(1, json!({ "iss": format!("{ISSUER}/") })), "another issuer"),
        (token(1, json!({ "exp": null })), "lacks"),
        (token(1, json!({ "aud": null })), "lacks"),
        (token(1, json!({ "iss": null })), "lacks"),
        (token(1, json!({ "sub": null })), "lacks"),
        (token(1, json!({ "sub": "" })), "lacks"),
        (token(1, json!({ "cnf": { "jkt": "a" } })), "bound to a key"),
    ] {
        assert_has(
            &knock(&mut server, &flawed),
            &["HTTP/1.1 401", "error=\"invalid_token\"", cause],
        );
        assert_has(&site.events("call").last().unwrap().to_string(), &["unauthorized", cause]);
    }
    for groups in [
        json!(null),
        json!([]),
        json!(["Support"]),
        json!("not support"),
        json!({ "support": false }),
        json!({ "support": null, "other": { "support": true } }),
    ] {
        assert_has(
            &knock(&mut server, &token(1, json!({ "groups": groups }))),
            &["HTTP/1.1 403", "insufficient_scope"],
        );
    }
    assert_has(&knock(&mut server, &good), &["HTTP/1.1 200"]);
    assert!(!site.read("logs/calls.log").contains("zorglub"));
}

#[test]
fn roles_add_up_and_no_tool_gains_the_audience_of_a_role_that_lacks_it() {
    let site = site();
    let mut server = site.serve_http();
    server.token = token(1, json!({ "groups": ["legal", "other", "Payroll team", "support"] }));
    let found = |server: &mut Session, query: &str| {
        server.search(query).first().map(|hit| hit["id"].clone())
    };
    assert_eq!(
        json!(["Payroll", "Lawsuits", LOGIN].map(|query| found(&mut server, query))),
        json!(["pay", "law", "kb-001"])
    );
    assert_eq!(server.get("pay")["title"], "Payroll");
    assert_eq!(server.get("law")["status"], "not_found");
    assert!(server.resource("kb://articles/law")["error"].is_object());
    assert_eq!(site.events("call")[0]["client"], "support+staff+legal");

    server.token = token(1, json!({ "groups": "legal" }));
    assert_eq!(
        json!(["Payroll", "Lawsuits"].map(|query| found(&mut server, query))),
        json!([null, "law"])
    );
    let tools = server.request("tools/list", json!({}));
    assert_eq!(
        column(tools["result"]["tools"].as_array().unwrap(), "name"),
        json!(["search_articles"])
    );
    for (method, params) in [
        ("tools/call", json!({ "name": "get_article", "arguments": { "article_id": "law" } })),
        ("resources/read", json!({ "uri": "kb://articles/law" })),
        ("prompts/get", json!({ "name": "format", "arguments": { "doc_id": "law" } })),
    ] {
        assert_eq!(server.request(method, params)["error"]["data"]["reason"], "not_allowed");
    }
    assert_eq!(
        server.request("initialize", hello("2025-11-25"))["result"]["capabilities"],
        json!({ "tools": {} })
    );
}

#[test]
fn the_claim_may_be_nested_a_web_address_or_the_scope() {
    for (claim, changes) in [
        ("realm_access.roles", json!({ "realm_access": { "roles": ["support"] } })),
        ("https://example.org/roles", json!({ "https://example.org/roles": ["support"] })),
        ("scope", json!({ "scope": "openid support" })),
    ] {
        let mut server = site().set(&format!("oauth.claim = '{claim}'")).serve_http();
        assert_has(&knock(&mut server, &token(1, changes)), &["HTTP/1.1 200"]);
        assert_has(&knock(&mut server, &token(1, json!({}))), &["HTTP/1.1 403"]);
    }
}

#[test]
fn each_person_has_a_quota_and_a_keyed_hash() {
    let site = site().set("limits.calls_per_minute = 1");
    for _ in 0..2 {
        let mut server = site.serve_http();
        for (subject, groups) in
            [("zorglub", "support"), ("zorglub", "Payroll team"), ("other", "support")]
        {
            server.token = token(1, json!({ "sub": subject, "groups": [groups] }));
            server.get("kb-001");
        }
    }
    let calls = site.events("call");
    assert_eq!(column(&calls[..3], "outcome"), json!(["found", "rate_limited", "found"]));
    let is_like_the_first =
        Vec::from_iter(calls.iter().map(|call| call["subject"] == calls[0]["subject"]));
    assert_eq!(is_like_the_first, [true, true, false, false, false, false]);
    assert!(!site.read("logs/calls.log").contains("zorglub"));
}

#[test]
fn keys_are_reread_and_old_ones_never_stand_in() {
    let site = site();
    let mut server = site.serve_http();
    let mut statuses = || {
        [token(1, json!({})), token(2, json!({})), TOKEN.to_owned()]
            .map(|token| knock(&mut server, &token)[9..12].to_owned())
    };
    assert_eq!(statuses(), ["200", "401", "200"]);
    for (keys, expected) in [
        (jwks(&[1, 2]), ["200", "200", "200"]),
        ("{".to_owned(), ["503", "503", "200"]),
        (format!("\u{feff}{}", jwks(&[2])), ["401", "200", "200"]),
    ] {
        site.write("keys/new", keys);
        std::fs::rename(site.path("keys/new"), site.path("keys/jwks.json")).unwrap();
        assert_eq!(statuses(), expected);
    }
    std::fs::remove_file(site.path("keys/jwks.json")).unwrap();
    assert_eq!(statuses(), ["503", "503", "200"]);
    assert_eq!(server.http("GET /health", "", "").0, 503);
    assert_has(&site.run(SERVER, &["--http", "127.0.0.1:0"]).error(), &["supportkb jwks refresh"]);
    assert_eq!(site.ask(LOGIN)["article_id"], "kb-001");
}

#[test]
fn refresh_writes_only_usable_keys_of_the_named_issuer() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let issuer = format!("http://{}/realm", listener.local_addr().unwrap());
    let site = site().set(&format!("oauth.issuer = '{issuer}'"));
    let described =
        |issuer: &str, keys: &str| json!({ "issuer": issuer, "jwks_uri": keys }).to_string();
    let replies = [
        described("https://other.example.org", &issuer),
        described(&issuer, "file:///jwks.json"),
        described(&issuer, &issuer),
        jwks(&[]),
        "not found".to_owned(),
        described(&issuer, &format!("{issuer}/keys")),
        jwks(&[2]),
    ];
    let provider = std::thread::spawn(move || {
        replies.map(|body| {
            let (mut stream, _) = listener.accept().unwrap();
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            write!(stream, "HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n{body}").unwrap();
            head[0].split(' ').nth(1).unwrap().to_owned()
        })
    });
    for cause in ["calls itself https://other", "not an https://", "holds no RSA"] {
        assert_has(&site.ctl(&["jwks", "refresh"]).error(), &[cause]);
        assert_eq!(site.read("keys/jwks.json"), jwks(&[1]));
    }
    assert_eq!(site.ctl(&["jwks", "refresh", "--json"]).json(0)["keys"], 1);
    assert_eq!(site.read("keys/jwks.json"), jwks(&[2]));
    assert_eq!(
        provider.join().unwrap()[4..],
        [
            "/realm/.well-known/openid-configuration",
            "/.well-known/oauth-authorization-server/realm",
            "/realm/keys"
        ]
    );
}

#[test]
fn a_doubtful_sign_in_policy_is_refused() {
    let many =
        Vec::from_iter((0..7).map(|at| format!("{{ name = 'r{at}', audiences = ['a{at}'] }}")))
            .join(", ");
    for (change, remedy) in [
        ("oauth.issuer = 'http://login.example.org'", "https://"),
        ("oauth.scopes = ['a b']", "one scope"),
        ("oauth.jwks_file = 'data/jwks.json'", "out of data.dir"),
        ("oauth.jwks_file = 'policy.toml'", "replace the policy"),
        ("oauth.roles = [{ name = 'a', audiences = ['board'] }]", "not in data.audiences"),
        ("oauth.roles = [{ name = 'a', tools = ['report_answer'] }]", "not in tools.allow"),
        ("oauth.roles = [{ name = 'a', anyone = true, value = 'b' }]", "remove one of the two"),
        ("oauth.roles = [{ name = 'a' }, { name = 'a' }]", "name of its own"),
        (
            &format!(
                "oauth.roles = [{many}]\ndata.audiences = ['a0', 'a1', 'a2', 'a3', 'a4', 'a5', 'a6']"
            ),
            "over 64 sets",
        ),
    ] {
        assert_has(&site().set(change).refusal(), &["policy.toml:", remedy]);
    }
    let mut server = site().set("http.allow_anonymous = true").serve_http();
    server.token.clear();
    assert_eq!(server.get("pay")["status"], "not_found");
}

#[test]
fn a_static_token_holds_to_the_end_of_its_last_day() {
    let day = |minutes| {
        (jiff::Timestamp::now() + jiff::SignedDuration::from_mins(minutes)).to_string()[..10]
            .to_owned()
    };
    let clients = [
        client("old", "o", &format!("expires = '{}'", day(-24 * 60))),
        client("new", "n", &format!("expires = {}", day(5))),
    ];
    let site = Site::sample().set(&format!("clients = [{}]", clients.join(", ")));
    let mut server = site.serve_http();
    assert_has(&knock(&mut server, "n"), &["HTTP/1.1 200"]);
    assert_has(
        &knock(&mut server, "o"),
        &["HTTP/1.1 401", "www-authenticate: Bearer\r", "expired"],
    );
    assert_eq!(site.events("call")[0]["client"], "old");
    assert_has(&site.ctl(&["policy", "explain"]).text(0), &["token has expired"]);
    assert_has(
        &site.set(&format!("clients = [{}]", client("a", "a", "expires = '01/02/2030'"))).refusal(),
        &["expected a day"],
    );
}

#[test]
fn check_names_keys_that_would_stop_the_server() {
    let site = site();
    site.ctl(&["check"]).text(0);
    site.write("keys/jwks.json", "x");
    assert_has(&site.ctl(&["check"]).text(1), &["keys/jwks.json", "jwks refresh"]);
    let site = site.set("log.key_file = 'keys/../keys/jwks.json'");
    assert_has(&site.refusal(), &["a file of their own"]);
}

#[test]
fn a_report_on_a_role_counts_those_who_have_others_too() {
    let site = site();
    let mut server = site.serve_http();
    for groups in [json!(["support"]), json!(["support", "Payroll team"])] {
        server.token = token(1, json!({ "groups": groups }));
        server.search(LOGIN);
    }
    let report = site.ctl(&["report", "--json", "--client", "staff"]).json(0);
    assert_eq!(Vec::from_iter(report["clients"].as_object().unwrap().keys()), ["support+staff"]);
}

#[test]
fn a_static_client_with_a_plus_in_its_name_has_no_roles() {
    let clients = [client("desk+night", TOKEN, ""), client("desk", "other", "")];
    let site = Site::sample().set(&format!("clients = [{}]", clients.join(", ")));
    site.serve_http().search(LOGIN);
    assert_eq!(site.ctl(&["report", "--json", "--client", "desk"]).json(0)["clients"], json!({}));
}
