//! The stdio transport. It takes one request at a time and reads on only once the reply is
//! written, so a flood or a slow reader waits in the pipe and not in memory, and no reply is lost.

use super::handler::{Handler, bound, is_logged, protocol_error};
use crate::audit::Method;
use crate::policy::ClientName;
use crate::sandbox::Confined;
use crate::service::{Caller, Refusal, Service};
use crate::wire::Reason;
use anyhow::{Result, bail};
use rmcp::model::{
    ClientJsonRpcMessage, JsonRpcMessage, JsonRpcNotification, RequestId, ServerJsonRpcMessage,
    ServerNotification,
};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServiceExt};
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::{Value, json};
use std::io::{self, BufRead, Read, Write};
use std::sync::Arc;
use tokio::sync::mpsc;

pub fn serve(service: Arc<Service>, confined: &Confined) -> Result<()> {
    let (sender, lines) = mpsc::channel(1);
    let limit = service.policy.limits.max_request_bytes.get();
    confined.spawn("stdin", move || {
        let mut input = io::stdin().lock();
        while let Ok(Some(line)) = read_line(&mut input, limit) {
            if sender.blocking_send(line).is_err() {
                break;
            }
        }
    })?;
    let transport = Stdio { service: service.clone(), lines, pending: None, output_closed: false };
    tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
        // These errors quote the client, so their text is never shown.
        match Handler::new(Caller::local(service)).serve(transport).await {
            Ok(running) => match running.waiting().await {
                Ok(_) => Ok(()),
                Err(_) => bail!("the connection failed; the log says where"),
            },
            Err(
                ServerInitializeError::ConnectionClosed(_)
                | ServerInitializeError::TransportError { .. },
            ) => Ok(()),
            Err(_) => bail!("the client's MCP handshake was not valid"),
        }
    })
}

/// A line, or the start of one that is over the limit.
struct Line {
    bytes: Vec<u8>,
    oversized: bool,
}

fn read_line(input: &mut impl BufRead, limit: usize) -> io::Result<Option<Line>> {
    let mut bytes = Vec::new();
    input.take(limit as u64 + 1).read_until(b'\n', &mut bytes)?;
    let oversized = bytes.len() > limit && !bytes.ends_with(b"\n");
    if oversized {
        input.skip_until(b'\n')?;
    }
    Ok((!bytes.is_empty()).then_some(Line { bytes, oversized }))
}

struct Stdio {
    service: Arc<Service>,
    lines: mpsc::Receiver<Line>,
    /// The request that awaits its reply.
    pending: Option<(RequestId, Method)>,
    output_closed: bool,
}

impl Stdio {
    fn write(&mut self, message: &impl serde::Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        io::stdout().write_all(&line).inspect_err(|_| self.output_closed = true)
    }

    fn parse(&self, line: &Line) -> Result<Option<ClientJsonRpcMessage>, Refusal> {
        if line.oversized {
            let limit = self.service.policy.limits.max_request_bytes.get();
            let message = format!("The request is over the limit of {limit} bytes; send less.");
            return Err(Refusal::new(Reason::RequestTooLarge, message));
        }
        let bytes = line.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line.bytes);
        if bytes.trim_ascii().is_empty() {
            return Ok(None);
        }
        let value: Value = serde_json::from_slice(bytes).map_err(|_| {
            Refusal::new(Reason::ParseError, "Parse error: send one JSON object a line, in UTF-8.")
        })?;
        let has_id = value.get("id").is_some();
        match serde_json::from_value(value) {
            Ok(request @ JsonRpcMessage::Request(_)) => Ok(Some(request)),
            Ok(notification @ JsonRpcMessage::Notification(_)) if !has_id => Ok(Some(notification)),
            // The server asks nothing, so there is nothing to answer.
            Ok(JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_)) => Ok(None),
            _ => Err(Refusal::new(
                Reason::ProtocolError,
                "This is not a JSON-RPC 2.0 request; batches are not supported.",
            )),
        }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        mut message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + 'static {
        let (answered, unlogged) = match &message {
            JsonRpcMessage::Response(response) => (Some(&response.id), false),
            JsonRpcMessage::Error(reply) => (reply.id.as_ref(), !is_logged(&reply.error)),
            // The reply to a stream comes when it ends, so its acknowledgement lets the next request in.
            JsonRpcMessage::Notification(JsonRpcNotification {
                notification: ServerNotification::SubscriptionsAcknowledgedNotification(_),
                ..
            }) => {
                self.pending = None;
                (None, false)
            }
            _ => (None, false),
        };
        let request = self.pending.take_if(|(id, _)| Some(&*id) == answered);
        if unlogged {
            let method = request.map_or(Method::UNKNOWN, |(_, method)| method);
            self.service.record_refusal(ClientName::local(), method, Reason::ProtocolError);
        }
        if let JsonRpcMessage::Error(reply) = &mut message {
            bound(&mut reply.error);
        }
        std::future::ready(self.write(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        if self.pending.is_some() {
            // rmcp drops this future to send the reply, then calls again.
            std::future::pending::<()>().await;
        }
        // Lets rmcp finish with the last notification, or a flood of them would pile up.
        tokio::task::yield_now().await;
        while !self.output_closed {
            let Some(line) = self.lines.recv().await else { break };
            match self.parse(&line) {
                Ok(None) => {}
                Ok(Some(message)) => {
                    if let JsonRpcMessage::Request(request) = &message {
                        self.pending =
                            Some((request.id.clone(), Method::named(request.request.method())));
                    }
                    return Some(message);
                }
                Err(refusal) => {
                    self.service.record_refusal(
                        ClientName::local(),
                        Method::UNKNOWN,
                        refusal.reason,
                    );
                    let reply = json!({ "jsonrpc": "2.0", "id": leading_id(&line.bytes), "error": protocol_error(refusal) });
                    self.write(&reply).ok()?;
                }
            }
        }
        self.service.closing.send_replace(true);
        None
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The id of a request that is cut short or broken further on, so that its client stops waiting.
fn leading_id(bytes: &[u8]) -> Option<RequestId> {
    struct Finder<'a>(&'a mut Option<RequestId>);

    impl<'de> Visitor<'de> for Finder<'_> {
        type Value = ();

        fn expecting(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            output.write_str("a request")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
            while let Some(name) = fields.next_key::<String>()? {
                if name == "id" {
                    *self.0 = Some(fields.next_value()?);
                } else {
                    fields.next_value::<IgnoredAny>()?;
                }
            }
            Ok(())
        }
    }

    let mut id = None;
    let _ = serde_json::Deserializer::from_slice(bytes).deserialize_map(Finder(&mut id));
    id
}
