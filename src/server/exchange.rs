//! An admitted request's body: bounded on its way to rmcp, and rmcp's errors bounded on the way back.

use super::handler::Handler;
use super::messages::{self, MAX_ERROR_BYTES, NOT_VALID, Revision, protocol_error};
use super::responses::{self, Response, plain};
use crate::audit::Method;
use crate::policy::Policy;
use crate::service::Refusal;
use crate::wire::{Reason, named};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::CONTENT_TYPE;
use hyper::http::request::Parts;
use hyper::{Request, StatusCode};
use rmcp::model::{JsonRpcError, ProtocolVersion};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::Value;
use std::sync::Arc;
use std::time::Duration;
use url::Url;

pub async fn serve(handler: Handler, request: Request<Incoming>) -> Response {
    let (head, body) = request.into_parts();
    // A client that names no revision is from before the header.
    let stated = head.headers.get("mcp-protocol-version").and_then(|name| name.to_str().ok());
    let revision = Revision(stated.map_or(Some(ProtocolVersion::V_2025_03_26), named));
    let body = match read(body, handler.caller.policy()).await {
        Ok(body) => body,
        Err((status, refusal)) => {
            handler.caller.record_refusal(Method::UNKNOWN, refusal.reason);
            return plain(status, &refusal.message);
        }
    };
    let exchange = Exchange { handler, head, revision };
    match serde_json::from_slice::<Vec<Value>>(&body) {
        Ok(batch) if exchange.head.method == hyper::Method::POST => exchange.batch(batch).await,
        _ => exchange.single(body).await,
    }
}

async fn read(body: Incoming, policy: &Policy) -> Result<Bytes, (StatusCode, Refusal)> {
    let (limit, seconds) =
        (policy.limits.max_request_bytes.get(), policy.http.timeout_seconds.get());
    let too_large = || (StatusCode::PAYLOAD_TOO_LARGE, messages::too_large(limit));
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    let patience = Duration::from_secs(seconds as u64);
    match tokio::time::timeout(patience, Limited::new(body, limit).collect()).await {
        Ok(Ok(body)) => Ok(body.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(too_large()),
        Ok(Err(_)) => Err((
            StatusCode::BAD_REQUEST,
            Refusal::new(Reason::ProtocolError, "The body is cut short."),
        )),
        Err(_) => {
            let message = format!("Send the body within {seconds} s.");
            Err((StatusCode::REQUEST_TIMEOUT, Refusal::new(Reason::TooSlow, message)))
        }
    }
}

/// rmcp checks the Host and the Origin.
async fn through_rmcp(
    policy: &Policy,
    handler: Option<Handler>,
    head: Parts,
    body: Bytes,
) -> Response {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_allowed_hosts(policy.hosts())
        .with_allowed_origins(policy.http.origins.iter().map(|origin| with_its_port(origin)))
        .enforce_origin_validation()
        .with_max_request_body_bytes(policy.limits.max_request_bytes.get());
    let sessions = Arc::<NeverSessionManager>::default();
    let handler = move || handler.clone().ok_or(std::io::ErrorKind::Unsupported.into());
    StreamableHttpService::new(handler, sessions, config)
        .handle(Request::from_parts(head, Full::new(body)))
        .await
}

/// rmcp would admit any port of an origin that names none.
fn with_its_port(origin: &str) -> String {
    let spelt = |url: Url| {
        Some(format!("{}://{}:{}", url.scheme(), url.host()?, url.port_or_known_default()?))
    };
    Url::parse(origin).ok().and_then(spelt).unwrap_or_else(|| origin.to_owned())
}

/// For a request that would not reach rmcp. It checks those headers before it refuses an unknown method.
pub async fn refusal_of_its_site(policy: &Policy, mut head: Parts) -> Option<Response> {
    head.method = hyper::Method::TRACE;
    let response = through_rmcp(policy, None, head, Bytes::new()).await;
    (response.status() != StatusCode::METHOD_NOT_ALLOWED).then_some(response)
}

struct Exchange {
    handler: Handler,
    head: Parts,
    revision: Revision,
}

impl Exchange {
    async fn single(&self, body: Bytes) -> Response {
        let (caller, events_before) = (&self.handler.caller, self.handler.caller.events());
        let response =
            through_rmcp(caller.policy(), Some(self.handler.clone()), self.head.clone(), body)
                .await;
        if has_type(&response, "text/event-stream") {
            return response;
        }
        let (head, body) = response.into_parts();
        let Ok(body) = body.collect().await.map(|body| body.to_bytes());
        let failure = serde_json::from_slice::<JsonRpcError>(&body).ok();
        // Clients ask for a GET stream as a matter of course.
        let has_failed = failure.is_some()
            || !(head.status.is_success() || head.status == StatusCode::METHOD_NOT_ALLOWED);
        if has_failed && caller.events() == events_before {
            let is_forbidden = head.status == StatusCode::FORBIDDEN;
            caller.record_refusal(
                Method::UNKNOWN,
                if is_forbidden { Reason::Forbidden } else { Reason::ProtocolError },
            );
        }
        match failure {
            Some(failure) => {
                responses::json(head.status, &self.revision.error(failure.id, failure.error))
            }
            None if has_failed && body.len() > MAX_ERROR_BYTES => plain(head.status, NOT_VALID),
            None => Response::from_parts(head, Full::new(body).boxed()),
        }
    }

    /// Each message is a call of its own, for the quota and for the log.
    async fn batch(&self, batch: Vec<Value>) -> Response {
        if let Some(refusal) =
            refusal_of_its_site(self.handler.caller.policy(), self.head.clone()).await
        {
            self.handler.caller.record_refusal(Method::UNKNOWN, Reason::Forbidden);
            return refusal;
        }
        if let Err(refusal) = self.revision.check_batch(&batch) {
            return responses::json(StatusCode::BAD_REQUEST, &self.refuse(&Value::Null, refusal));
        }
        let mut replies = Vec::new();
        for message in batch {
            match messages::read(message.clone()) {
                Ok(None) => {}
                Ok(Some(_)) => match self.single(message.to_string().into()).await {
                    accepted if accepted.status() == StatusCode::ACCEPTED => {}
                    // The headers are at fault, so the whole batch is.
                    refused if !has_type(&refused, "application/json") => return refused,
                    reply => {
                        let Ok(body) = reply.into_body().collect().await;
                        replies.extend(serde_json::from_slice::<Value>(&body.to_bytes()));
                    }
                },
                Err(refusal) => replies.push(self.refuse(&message["id"], refusal)),
            }
        }
        if replies.is_empty() {
            responses::typed(StatusCode::ACCEPTED, "text/plain", String::new())
        } else {
            responses::json(StatusCode::OK, &replies.into())
        }
    }

    fn refuse(&self, id: &Value, refusal: Refusal) -> Value {
        self.handler.caller.record_refusal(Method::UNKNOWN, refusal.reason);
        self.revision.error(serde_json::from_value(id.clone()).ok(), protocol_error(refusal))
    }
}

fn has_type(response: &Response, wanted: &str) -> bool {
    response.headers().get(CONTENT_TYPE).is_some_and(|own| own == wanted)
}
