//! Tokens and keys in the shapes that real identity providers document.

use crate::harness::*;
use crate::sign_in::{RESOURCE, claims, key, knock, site, token};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};

const SERVED: &str = "HTTP/1.1 200";

/// Each change to a good token's claims, with a part of the reply that it must get.
#[track_caller]
fn assert_replies(policy: &str, cases: &[(Value, &str)]) {
    let mut server = site().set(policy).serve_http();
    for (changes, expected) in cases {
        assert_has(&knock(&mut server, &token(1, changes.clone())), &[expected]);
    }
}

#[test]
fn roles_may_be_the_keys_of_an_object() {
    let claim = "urn:zitadel:iam:org:project:roles";
    let holding = |role: &str| json!({ claim: { role: { "1": "example.org" } } });
    assert_replies(
        &format!("oauth.claim = '{claim}'"),
        &[
            (holding("support"), SERVED),
            (json!({ claim: [{ "support": {} }] }), SERVED),
            (holding("sales"), "none of the policy's roles"),
        ],
    );
}

#[test]
fn client_id_stands_for_a_missing_aud_only_where_the_policy_names_that_client() {
    let issued = |client: &str| json!({ "aud": null, "client_id": client, "token_use": "access" });
    assert_replies(
        "oauth.token_audience = 'app'",
        &[
            (issued("app"), SERVED),
            (issued("other"), "another audience"),
            (json!({ "aud": "other", "client_id": "app" }), "another audience"),
            (json!({ "aud": [], "client_id": "app" }), "another audience"),
            (json!({ "aud": null }), "lacks"),
        ],
    );
    assert_replies("", &[(issued(RESOURCE), "lacks")]);
}

#[test]
fn a_final_slash_makes_no_other_resource() {
    let with = |end: &str| json!({ "aud": format!("{RESOURCE}{end}") });
    for end in ["", "/"] {
        assert_replies(
            &format!("oauth.resource = '{RESOURCE}{end}'"),
            &[
                (with(""), SERVED),
                (with("/"), SERVED),
                (with("/a"), "another audience"),
                (json!({ "aud": "https://kb.example.org/" }), "another audience"),
            ],
        );
    }
}

#[test]
fn a_role_for_anyone_needs_a_good_token_and_gives_only_itself() {
    let roles = "{ name = 'all', anyone = true }, { name = 'staff', audiences = ['staff'] }";
    let site = site().set(&format!("oauth.roles = [{roles}]"));
    let mut server = site.serve_http();
    for bad in [String::new(), token(2, json!({}))] {
        assert_has(&knock(&mut server, &bad), &["HTTP/1.1 401"]);
    }
    for groups in [json!(null), json!(["staff"])] {
        server.token = token(1, json!({ "groups": groups }));
        assert_eq!(server.get("kb-001")["id"], "kb-001");
        assert_eq!(server.get("pay")["title"] == "Payroll", groups.is_array());
    }
    let site = site.set("oauth.roles = [{ name = 'all', anyone = true, audiences = ['staff'] }]");
    assert_has(
        &site.ctl(&["policy", "explain"]).text(0),
        &["Role all, for anyone", "who can get an account"],
    );
}

#[test]
fn a_token_that_says_it_is_of_another_kind_is_refused() {
    let logout = json!({ "http://schemas.openid.net/event/backchannel-logout": {} });
    assert_replies(
        "",
        &[
            (json!({ "typ": "Bearer", "nonce": "a" }), SERVED),
            (json!({ "typ": "ID" }), "is an ID token"),
            (json!({ "token_use": "id" }), "is an ID token"),
            (json!({ "typ": "Refresh" }), "is a grant"),
            (json!({ "events": logout }), "is a logout token"),
        ],
    );
    let mut server = site().serve_http();
    for (kind, expected) in [
        (None, SERVED),
        (Some("application/at+JWT"), SERVED),
        (Some("id_token+jwt"), "is an ID token"),
        (Some("application/Logout+JWT"), "is a logout token"),
        (Some("oauth-id-jag+jwt"), "is a grant"),
    ] {
        let header = Header { typ: kind.map(str::to_owned), ..Header::new(Algorithm::ES256) };
        let token = jsonwebtoken::encode(&header, &claims(json!({})), &key(1)).unwrap();
        assert_has(&knock(&mut server, &token), &[expected]);
    }
}

#[test]
fn an_unsupported_algorithm_and_an_overflowed_claim_are_named() {
    let site = site();
    let mut server = site.serve_http();
    let good = token(1, json!({}));
    let signed_with = |name: &str| {
        let header = BASE64_URL_SAFE_NO_PAD.encode(json!({ "alg": name }).to_string());
        format!("{header}.{}", good.split_once('.').unwrap().1)
    };
    let elsewhere = |claim: &str| json!({ "groups": null, "_claim_names": { claim: "src1" } });
    for (flawed, cause) in [
        (signed_with("ES512"), "algorithm is not supported"),
        (signed_with("zorglub"), "algorithm is not supported"),
        (token(1, elsewhere("groups")), "overflowed"),
        (token(1, json!({ "groups": null, "hasgroups": true })), "overflowed"),
        (token(1, elsewhere("address")), "none of the policy's roles"),
    ] {
        assert_has(&knock(&mut server, &flawed), &[cause]);
        assert_has(&site.events("call").last().unwrap().to_string(), &[cause]);
    }
    assert!(!site.read("logs/calls.log").contains("zorglub"));
}

fn sign(key: &EncodingKey, algorithm: Algorithm) -> String {
    jsonwebtoken::encode(&Header::new(algorithm), &claims(json!({})), key).unwrap()
}

/// The key's public half, with neither `kid` nor `alg`.
fn bare(key: &EncodingKey, algorithm: Algorithm) -> Value {
    let mut jwk = json!(Jwk::from_encoding_key(key, algorithm).unwrap());
    jwk.as_object_mut().unwrap().retain(|name, _| name != "alg" && name != "kid");
    jwk
}

#[test]
fn ec_keys_of_several_curves_need_no_kid() {
    let head = "304e020100301006072a8648ce3d020106052b81040022043730350201010430";
    let p384 = EncodingKey::from_ec_der(&[hex::decode(head).unwrap(), vec![1; 48]].concat());
    let signers =
        [(key(1), Algorithm::ES256), (p384, Algorithm::ES384), (key(2), Algorithm::ES256)];
    let site = site();
    let keys = signers.each_ref().map(|(key, algorithm)| bare(key, *algorithm));
    site.write("keys/jwks.json", json!({ "keys": keys }).to_string());
    let mut server = site.serve_http();
    for (key, algorithm) in signers {
        assert_has(&knock(&mut server, &sign(&key, algorithm)), &[SERVED]);
    }
    assert_has(&knock(&mut server, &token(3, json!({}))), &["none of the provider's keys"]);
}

#[test]
fn keys_that_can_verify_nothing_do_not_count() {
    let site = site();
    for unusable in [
        json!({ "kty": "OKP", "crv": "Ed25519", "x": "AAAA" }),
        json!({ "kty": "EC", "crv": "P-521", "x": "AAAA", "y": "AAAA" }),
    ] {
        site.write("keys/jwks.json", json!({ "keys": [unusable] }).to_string());
        assert_has(&site.ctl(&["check"]).text(1), &["holds no RSA key"]);
    }
}

/// Made for these tests by `openssl genrsa -traditional BITS`, as DER in base64.
fn rsa(text: &str) -> EncodingKey {
    EncodingKey::from_rsa_der(
        &base64::prelude::BASE64_STANDARD.decode(text.replace('\n', "")).unwrap(),
    )
}

#[test]
fn an_rsa_key_under_2048_bits_signs_nobody_in() {
    let weak = rsa(include_str!("../fixtures/keys/rsa-2040.txt"));
    let strong = rsa(include_str!("../fixtures/keys/rsa-2048.txt"));
    let (site, mut keys) = (site(), [&weak, &strong].map(|key| bare(key, Algorithm::RS256)));
    // Three zero bytes in front make the modulus longer, and no stronger.
    keys[0]["n"] = format!("AAAA{}", keys[0]["n"].as_str().unwrap()).into();
    site.write("keys/jwks.json", json!({ "keys": keys }).to_string());
    let mut server = site.serve_http();
    assert_has(&knock(&mut server, &sign(&strong, Algorithm::RS256)), &[SERVED]);
    assert_has(&knock(&mut server, &sign(&weak, Algorithm::RS256)), &["401", "under 2,048 bits"]);
    site.write("keys/jwks.json", json!({ "keys": keys[..1] }).to_string());
    assert_has(&site.ctl(&["check"]).text(1), &["2,048 bits"]);
}
