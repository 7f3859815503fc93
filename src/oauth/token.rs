//! One access token: its signature, issuer, audience and dates, then the claim that gives roles.

use super::keys::{KeySet, is_weak};
use super::kind;
use crate::policy::OAuth;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jiff::Timestamp;
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, AlgorithmFamily, Header, Validation};
use serde_json::Value;

/// How far ahead the provider's clock may be. Expiry gets no such grace.
const CLOCK_SKEW_SECONDS: u64 = 60;
const INCOMPLETE: &str = "the token lacks iss, aud, exp or sub";

/// Only [`verify`] makes one. It has no `Debug`, since it names a person.
pub struct Verified {
    subject: String,
    expires: Timestamp,
    values: Vec<String>,
    has_overflowed: bool,
}

impl Verified {
    pub fn subject(&self) -> &str {
        &self.subject
    }

    pub fn expires(&self) -> Timestamp {
        self.expires
    }

    /// Whether the policy's claim has this value.
    pub fn has(&self, value: &str) -> bool {
        self.values.iter().any(|own| own == value)
    }

    pub fn why_no_role(&self) -> &'static str {
        if self.has_overflowed {
            "the group claim overflowed: the provider left it out, as the person has too many groups"
        } else {
            "the token has none of the policy's roles"
        }
    }
}

/// The error says why, and quotes nothing of the token.
pub fn verify(token: &str, keys: &KeySet, oauth: &OAuth) -> Result<Verified, &'static str> {
    let header = header(token)?;
    let claims = signed_claims(token, &header, keys, oauth)?;
    kind::check(header.typ.as_deref(), &claims)?;
    check_audience(&claims, oauth)?;
    if claims.get("cnf").is_some() {
        return Err("the token is bound to a key, and only bearer tokens are accepted");
    }
    let subject = claims["sub"].as_str().filter(|subject| !subject.is_empty());
    let expires =
        claims["exp"].as_f64().and_then(|second| Timestamp::from_second(second as i64).ok());
    Ok(Verified {
        subject: subject.ok_or("the token lacks a subject")?.to_owned(),
        expires: expires.unwrap_or(Timestamp::MAX),
        values: values(&claims, &oauth.claim),
        has_overflowed: has_overflowed(&claims, &oauth.claim),
    })
}

/// The library's own reader does not tell an unknown algorithm from a broken header.
fn header(token: &str) -> Result<Header, &'static str> {
    let not_signed = "the token is not a signed JWT";
    let bytes =
        token.split_once('.').and_then(|(head, _)| BASE64_URL_SAFE_NO_PAD.decode(head).ok());
    let fields: Value =
        bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).ok_or(not_signed)?;
    let name = fields["alg"].as_str().filter(|name| *name != "none").ok_or(not_signed)?;
    if !name.parse().is_ok_and(|known: Algorithm| known.family() != AlgorithmFamily::Hmac) {
        return Err(
            "the token's algorithm is not supported; the provider must sign with RSA, ES256, ES384 or EdDSA",
        );
    }
    jsonwebtoken::decode_header(token).or(Err(not_signed))
}

/// The claims, once the signature, the issuer and the dates hold.
fn signed_claims(
    token: &str,
    header: &Header,
    keys: &KeySet,
    oauth: &OAuth,
) -> Result<Value, &'static str> {
    let mut checks = Validation::new(header.alg);
    checks.set_required_spec_claims(&["iss", "exp", "sub"]);
    checks.set_issuer(&[oauth.issuer.as_str()]);
    checks.validate_aud = false;
    checks.validate_nbf = true;
    checks.leeway = CLOCK_SKEW_SECONDS;
    checks.reject_tokens_expiring_in_less_than = CLOCK_SKEW_SECONDS;
    for key in keys.fitting(header) {
        match jsonwebtoken::decode::<Value>(token, key, &checks).map_err(|error| error.into_kind())
        {
            // Where there is no `kid`, the keys of other curves are tried too.
            Err(
                ErrorKind::InvalidSignature
                | ErrorKind::InvalidEcdsaKey
                | ErrorKind::InvalidEddsaKey,
            ) => {}
            _ if is_weak(key) => return Err("the token is signed by an RSA key under 2,048 bits"),
            decoded => return decoded.map(|token| token.claims).map_err(|error| cause(&error)),
        }
    }
    Err("the token is signed by none of the provider's keys")
}

fn check_audience(claims: &Value, oauth: &OAuth) -> Result<(), &'static str> {
    // Clients and providers add or drop the final slash of an address.
    let wanted = without_final_slash(oauth.token_audience());
    let is_wanted = |one: &Value| one.as_str().map(without_final_slash) == Some(wanted);
    let is_for_us = match &claims["aud"] {
        Value::Null => {
            let stated = claims["client_id"].as_str().zip(oauth.named_client());
            stated.map(|(own, named)| own == named).ok_or(INCOMPLETE)?
        }
        Value::Array(all) => all.iter().any(is_wanted),
        one => is_wanted(one),
    };
    is_for_us.then_some(()).ok_or("the token is for another audience")
}

fn without_final_slash(address: &str) -> &str {
    address.strip_suffix('/').unwrap_or(address)
}

fn cause(error: &ErrorKind) -> &'static str {
    match error {
        ErrorKind::ExpiredSignature => "the token has expired",
        ErrorKind::ImmatureSignature => "the token is not valid yet",
        ErrorKind::InvalidIssuer => "the token is from another issuer",
        ErrorKind::MissingRequiredClaim(_) => INCOMPLETE,
        _ => "the token is malformed",
    }
}

/// A claim's own name may hold dots, as where it is a web address.
fn values(claims: &Value, name: &str) -> Vec<String> {
    let nested = || name.split('.').try_fold(claims, |outer, step| outer.get(step));
    match claims.get(name).or_else(nested) {
        Some(Value::Array(all)) => all.iter().flat_map(roles_in).collect(),
        // Only scopes are a list in one text. The group "not staff" is not "staff".
        Some(Value::String(all)) if ["scope", "scp"].contains(&name) => {
            all.split(' ').map(str::to_owned).collect()
        }
        other => other.map(roles_in).unwrap_or_default(),
    }
}

fn roles_in(value: &Value) -> Vec<String> {
    match value {
        Value::String(one) => vec![one.clone()],
        Value::Object(all) => {
            let held = all.iter().filter(|(_, is)| !matches!(is, Value::Null | Value::Bool(false)));
            held.map(|(role, _)| role.clone()).collect()
        }
        _ => Vec::new(),
    }
}

/// In place of a claim that is too long, Entra ID says that it can be fetched.
fn has_overflowed(claims: &Value, name: &str) -> bool {
    claims["_claim_names"].get(name).is_some() || (name == "groups" && claims["hasgroups"] == true)
}
