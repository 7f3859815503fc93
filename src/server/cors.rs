//! CORS: what lets a page at one of `http.origins` call the server and read its replies.

use super::exchange;
use super::responses::{self, Response};
use crate::policy::Policy;
use hyper::header::{self, HeaderValue};
use hyper::http::request::Parts;
use hyper::{Method, StatusCode};

const REQUEST_HEADERS: &str = "accept, authorization, content-type, last-event-id, mcp-method, \
                               mcp-name, mcp-protocol-version, mcp-session-id";

/// The check is the one that a call goes through, so the two cannot disagree.
pub async fn accepted_origin(policy: &Policy, head: &Parts) -> Option<HeaderValue> {
    let origin = head.headers.get(header::ORIGIN)?;
    exchange::refusal_of_its_site(policy, head.clone()).await.is_none().then(|| origin.clone())
}

/// A browser sends no token with it.
pub fn is_preflight(head: &Parts) -> bool {
    head.method == Method::OPTIONS
        && head.headers.contains_key(header::ACCESS_CONTROL_REQUEST_METHOD)
}

pub fn preflight() -> Response {
    let mut response = responses::typed(StatusCode::NO_CONTENT, "text/plain", String::new());
    let allowed = [
        // Clients try GET and DELETE as a matter of course, and must be able to read the refusal.
        (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE"),
        (header::ACCESS_CONTROL_ALLOW_HEADERS, REQUEST_HEADERS),
        (header::ACCESS_CONTROL_MAX_AGE, "600"),
    ];
    response.headers_mut().extend(allowed.map(|(name, all)| (name, HeaderValue::from_static(all))));
    response
}

/// Cookies are never allowed: the server reads none.
pub fn reveal_to(origin: HeaderValue, response: &mut Response) {
    response.headers_mut().extend([
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, origin),
        (header::ACCESS_CONTROL_EXPOSE_HEADERS, header::WWW_AUTHENTICATE.into()),
        (header::VARY, header::ORIGIN.into()),
    ]);
}
