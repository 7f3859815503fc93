//! One HTTP request: its route, and for MCP, its caller.

use super::admission::{self, Admitted};
use super::handler::Handler;
use super::responses::{self, Response, plain};
use super::shares::Shares;
use super::{challenge, cors, exchange};
use crate::audit::{Metrics, State};
use crate::oauth::KeyFile;
use crate::policy::Source;
use crate::sandbox::Confined;
use crate::service::{Caller, Service};
use crate::store::last_pull;
use hyper::body::Incoming;
use hyper::header::{CACHE_CONTROL, CONNECTION, HeaderValue};
use hyper::{Request, StatusCode};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Instant;

pub struct Gate {
    service: Arc<Service>,
    confined: Confined,
    keys: Option<Arc<KeyFile>>,
    shares: Shares,
}

impl Gate {
    pub fn new(
        (service, confined): (Arc<Service>, &Confined),
        keys: Option<KeyFile>,
        cores: usize,
    ) -> Self {
        let shares = Shares::new(service.policy.http.max_connections.get(), cores);
        Self { service, confined: confined.clone(), keys: keys.map(Arc::new), shares }
    }

    pub async fn reply(&self, request: Request<Incoming>, peer: IpAddr) -> Response {
        let (head, body) = request.into_parts();
        let origin = match head.uri.path() {
            // The operator's routes are not for web pages.
            "/health" | "/metrics" => None,
            _ => cors::accepted_origin(&self.service.policy, &head).await,
        };
        let mut response = if origin.is_some() && cors::is_preflight(&head) {
            cors::preflight()
        } else {
            self.route(Request::from_parts(head, body), peer).await
        };
        if let Some(origin) = origin {
            cors::reveal_to(origin, &mut response);
        }
        response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
        // The client then sends its next request on a new connection, which the next server takes.
        if *self.service.closing.borrow() || self.service.live.is_replaced() {
            response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        }
        response
    }

    async fn route(&self, request: Request<Incoming>, peer: IpAddr) -> Response {
        let (oauth, metrics) = (&self.service.policy.oauth, &self.service.log.metrics);
        match (request.uri().path(), oauth, metrics) {
            (path @ ("/mcp" | "/mcp/"), ..)
                if self.service.live.finds_it_replaced(&self.service.policy, &self.confined) =>
            {
                responses::ask_again(if path == "/mcp" { "mcp" } else { "./" })
            }
            ("/mcp" | "/mcp/", ..) => {
                let start = Instant::now();
                let response = self.mcp(request, peer).await;
                metrics.iter().for_each(|metrics| metrics.time_request(start.elapsed()));
                response
            }
            ("/health", ..) if self.is_healthy() => plain(StatusCode::OK, "ok"),
            ("/health", ..) => plain(StatusCode::SERVICE_UNAVAILABLE, "unavailable"),
            ("/metrics", _, Some(metrics)) => {
                let refusal =
                    exchange::refusal_of_its_site(&self.service.policy, request.into_parts().0)
                        .await;
                refusal.unwrap_or_else(|| self.metrics(metrics))
            }
            (path, Some(oauth), _) if challenge::is_metadata(oauth, path) => {
                responses::json(StatusCode::OK, &challenge::metadata(oauth))
            }
            _ => plain(StatusCode::NOT_FOUND, "MCP is at /mcp."),
        }
    }

    async fn mcp(&self, request: Request<Incoming>, peer: IpAddr) -> Response {
        let service = &self.service;
        match admission::admit(service, self.keys.as_ref(), request.headers(), peer).await {
            Ok(admitted) => {
                let share = self.shares.of(&admitted);
                let Admitted { access, subject, until, .. } = admitted;
                let caller = Caller::remote(service.clone(), access, subject, share.rate.clone());
                exchange::serve(Handler::new(caller, Some(share), until), request).await
            }
            Err(denial) => {
                denial.record(service);
                challenge::refusal(&denial, service.policy.oauth.as_ref())
            }
        }
    }

    fn is_healthy(&self) -> bool {
        self.service.is_healthy() && self.keys.iter().all(|keys| keys.current().is_ok())
    }

    fn metrics(&self, metrics: &Metrics) -> Response {
        let age = |source: &Source| {
            let since = last_pull(self.confined.data(), source)
                .map(|time| jiff::Timestamp::now().duration_since(time));
            (
                source.name.as_str().to_owned(),
                since.map_or(f64::INFINITY, |since| since.as_secs_f64()),
            )
        };
        let state = State {
            source_ages: self.service.policy.sources.iter().map(age).collect(),
            is_healthy: self.is_healthy(),
            served: self.service.live.served(),
            reload_age: self.service.live.age(),
            keys_age: self.keys.as_ref().map(|keys| keys.age()).unwrap_or_default(),
        };
        match metrics.text(&state) {
            Ok(text) => responses::typed(StatusCode::OK, prometheus::TEXT_FORMAT, text),
            Err(_) => plain(StatusCode::INTERNAL_SERVER_ERROR, "The metrics cannot be encoded."),
        }
    }
}
