//! How a client learns where to sign in: RFC 9728's metadata, and RFC 6750's challenge.

use super::admission::Denial;
use super::responses::{Response, plain};
use crate::policy::OAuth;
use hyper::StatusCode;
use hyper::header::{HeaderValue, WWW_AUTHENTICATE};
use serde_json::{Value, json};

const METADATA: &str = "oauth-protected-resource";

/// A client that was told no address tries the resource's own, then the host's.
pub fn is_metadata(oauth: &OAuth, path: &str) -> bool {
    let path = path.strip_suffix('/').unwrap_or(path);
    path == oauth.resource.well_known(METADATA).path()
        || path.strip_prefix("/.well-known/") == Some(METADATA)
}

pub fn metadata(oauth: &OAuth) -> Value {
    let mut metadata = json!({
        "resource": oauth.resource,
        "resource_name": "supportkb",
        "authorization_servers": [oauth.issuer],
        "bearer_methods_supported": ["header"],
    });
    if !oauth.scopes.is_empty() {
        metadata["scopes_supported"] = json!(oauth.scopes);
    }
    metadata
}

pub fn refusal(denial: &Denial, oauth: Option<&OAuth>) -> Response {
    let (ask, send) =
        ("Tell the server's operator.", "Send a valid token, as Authorization: Bearer TOKEN.");
    let (status, error, remedy) = match denial {
        Denial::NoToken => (StatusCode::UNAUTHORIZED, None, send),
        Denial::BadToken(..) => (StatusCode::UNAUTHORIZED, Some("invalid_token"), send),
        Denial::NoRole(..) => (StatusCode::FORBIDDEN, Some("insufficient_scope"), ask),
        Denial::NoAddress => (StatusCode::BAD_REQUEST, None, ask),
        Denial::NoKeys => (StatusCode::SERVICE_UNAVAILABLE, None, ask),
    };
    let mut response = plain(status, &format!("Refused, because {}. {remedy}", denial.cause()));
    let fields = oauth.map(|oauth| {
        let scopes = Vec::from_iter(oauth.scopes.iter().map(AsRef::as_ref)).join(" ");
        let fields = [
            ("resource_metadata", Some(oauth.resource.well_known(METADATA).to_string())),
            ("scope", Some(scopes).filter(|scopes| !scopes.is_empty())),
            ("error", error.map(str::to_owned)),
            ("error_description", error.map(|_| denial.cause().to_owned())),
        ];
        let given =
            fields.into_iter().filter_map(|(name, value)| Some(format!(" {name}=\"{}\"", value?)));
        Vec::from_iter(given).join(",")
    });
    if let Ok(challenge) = HeaderValue::try_from(format!("Bearer{}", fields.unwrap_or_default()))
        && matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN)
    {
        response.headers_mut().insert(WWW_AUTHENTICATE, challenge);
    }
    response
}
