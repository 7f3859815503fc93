//! The HTTP responses that the server makes by itself.

use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper::StatusCode;
use hyper::body::Bytes;
use hyper::header::{CONTENT_TYPE, HeaderValue, LOCATION};
use serde_json::Value;
use std::convert::Infallible;

pub type Response = hyper::Response<BoxBody<Bytes, Infallible>>;

pub fn typed(status: StatusCode, kind: &'static str, body: String) -> Response {
    let mut response = Response::new(Full::from(body).boxed());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(kind));
    response
}

pub fn plain(status: StatusCode, text: &str) -> Response {
    typed(status, "text/plain", format!("{text}\n"))
}

pub fn json(status: StatusCode, value: &Value) -> Response {
    typed(status, "application/json", value.to_string())
}

/// Has the client send the same request to the next server. `itself` is relative, for a proxy's sake.
pub fn ask_again(itself: &'static str) -> Response {
    let mut response =
        plain(StatusCode::TEMPORARY_REDIRECT, "The server is restarting; send this again.");
    response.headers_mut().insert(LOCATION, HeaderValue::from_static(itself));
    response
}
