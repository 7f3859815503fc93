//! The stdio transport. It takes one request at a time and reads on only once the reply is
//! written, so a flood or a slow reader waits in the pipe and not in memory, and no reply is lost.

use super::handler::Handler;
use super::messages::{self, Revision, protocol_error};
use crate::audit::Method;
use crate::sandbox::Confined;
use crate::service::{Caller, Refusal, Service};
use crate::wire::Reason;
use anyhow::{Result, bail};
use rmcp::model::{
    ClientJsonRpcMessage, GetMeta, JsonRpcMessage, JsonRpcNotification, RequestId,
    ServerJsonRpcMessage, ServerNotification, ServerResult,
};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServiceExt};
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::{Value, json};
use std::collections::VecDeque;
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
    let handler = Handler::new(Caller::local(service), None, jiff::Timestamp::MAX);
    let transport = Stdio {
        caller: handler.caller.clone(),
        lines,
        revision: Revision::default(),
        pending: None,
        batch: None,
        output_closed: false,
    };
    tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
        // These errors quote the client, so their text is never shown.
        match handler.serve(transport).await {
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
    caller: Arc<Caller>,
    lines: mpsc::Receiver<Line>,
    revision: Revision,
    pending: Option<Pending>,
    batch: Option<Batch>,
    output_closed: bool,
}

/// The request that awaits its reply.
struct Pending {
    id: RequestId,
    method: Method,
    events_before: u64,
}

struct Batch {
    unread: VecDeque<Line>,
    replies: Vec<Value>,
}

impl Stdio {
    fn write(&mut self, message: &impl serde::Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        io::stdout().write_all(&line).inspect_err(|_| self.output_closed = true)
    }

    fn reply(&mut self, reply: &impl serde::Serialize) -> io::Result<()> {
        let Some(batch) = &mut self.batch else { return self.write(reply) };
        batch.replies.push(json!(reply));
        Ok(())
    }

    /// The next message of a batch. After its last, its replies are written.
    async fn next_line(&mut self) -> Option<Line> {
        if let Some(line) = self.batch.as_mut().and_then(|batch| batch.unread.pop_front()) {
            return Some(line);
        }
        if let Some(batch) = self.batch.take().filter(|batch| !batch.replies.is_empty()) {
            self.write(&batch.replies).ok()?;
        }
        tokio::select! {
            // A request that has come is answered first.
            biased;
            line = self.lines.recv() => line,
            () = self.caller.service.live.until_replaced() => None,
        }
    }

    fn parse(&mut self, line: &Line) -> Result<Option<ClientJsonRpcMessage>, Refusal> {
        if line.oversized {
            return Err(messages::too_large(self.caller.policy().limits.max_request_bytes.get()));
        }
        let bytes = line.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line.bytes);
        if bytes.trim_ascii().is_empty() {
            return Ok(None);
        }
        let value: Value = serde_json::from_slice(bytes).map_err(|_| {
            Refusal::new(Reason::ParseError, "Parse error: send one JSON object a line, in UTF-8.")
        })?;
        let Some(all) = value.as_array().filter(|_| self.batch.is_none()) else {
            return messages::read(value);
        };
        self.revision.check_batch(all)?;
        let line = |message: &Value| Line { bytes: message.to_string().into(), oversized: false };
        self.batch = Some(Batch { unread: all.iter().map(line).collect(), replies: Vec::new() });
        Ok(None)
    }

    fn deliver(&mut self, message: ServerJsonRpcMessage) -> io::Result<()> {
        match message {
            JsonRpcMessage::Response(response) => {
                self.pending.take_if(|pending| pending.id == response.id);
                if let ServerResult::InitializeResult(result) = &response.result {
                    self.revision = Revision(Some(result.protocol_version.clone()));
                }
                self.reply(&response)
            }
            JsonRpcMessage::Error(failure) => {
                let request =
                    self.pending.take_if(|pending| Some(&pending.id) == failure.id.as_ref());
                if let Some(unlogged) =
                    request.filter(|one| one.events_before == self.caller.events())
                {
                    self.caller.record_refusal(unlogged.method, Reason::ProtocolError);
                }
                self.reply(&self.revision.error(failure.id, failure.error))
            }
            // The reply to a stream comes when it ends, so its acknowledgement lets the next request in.
            JsonRpcMessage::Notification(JsonRpcNotification {
                notification: ServerNotification::SubscriptionsAcknowledgedNotification(_),
                ..
            }) => {
                self.pending = None;
                self.write(&message)
            }
            _ => self.write(&message),
        }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + 'static {
        std::future::ready(self.deliver(message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        if self.pending.is_some() {
            // rmcp drops this future to send the reply, then calls again.
            std::future::pending::<()>().await;
        }
        // Lets rmcp finish with the last notification, or a flood of them would pile up.
        tokio::task::yield_now().await;
        while !self.output_closed {
            let Some(line) = self.next_line().await else { break };
            match self.parse(&line) {
                Ok(None) => {}
                Ok(Some(message)) => {
                    if let JsonRpcMessage::Request(asked) = &message {
                        let stated = asked.request.get_meta().protocol_version();
                        self.revision.0 = stated.or(self.revision.0.take());
                        let (id, method) =
                            (asked.id.clone(), Method::named(asked.request.method()));
                        self.pending =
                            Some(Pending { id, method, events_before: self.caller.events() });
                    }
                    return Some(message);
                }
                Err(refusal) => {
                    self.caller.record_refusal(Method::UNKNOWN, refusal.reason);
                    let error =
                        self.revision.error(leading_id(&line.bytes), protocol_error(refusal));
                    self.reply(&error).ok()?;
                }
            }
        }
        self.caller.service.closing.send_replace(true);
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
