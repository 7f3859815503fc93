//! Tells the operator why something inside the server failed. This is not the audit log: a
//! diagnostic may be dropped, so that none can delay a call.

use crate::sandbox::{Confined, Ending, Unwatched};
use anyhow::Result;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::io;
use std::os::unix::net::UnixDatagram;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::{Duration, Instant};
use tracing::{Dispatch, error, warn};
use tracing_subscriber::layer::SubscriberExt;

pub const JOURNAL_SOCKET: &str = "/run/systemd/journal/socket";
/// Not the audit log's, so that `journalctl -t supportkb` gives `report` only events.
const IDENTIFIER: &str = "supportkb-diagnostics";
const QUEUE_LENGTH: usize = 64;
const REPEAT: Duration = Duration::from_secs(60);

static QUEUE: OnceLock<SyncSender<Diagnostic>> = OnceLock::new();

/// It is `Copy` and borrows nothing, so it can hold no text of a client or of an article.
#[derive(Clone, Copy, PartialEq)]
pub enum Diagnostic {
    ListingFailed(Cause),
    IndexingFailed(Cause),
    LoaderEnded,
    ParserEnded(Ending),
    SupervisorEnded(Cause),
    Polling(Unwatched),
}

/// What kind of error it was, without its message.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    System(i32),
    Kind(io::ErrorKind),
    SearchIndex,
    Internal,
}

impl Cause {
    pub fn of(error: &anyhow::Error) -> Self {
        match error.chain().find_map(|cause| cause.downcast_ref::<io::Error>()) {
            Some(error) => error.into(),
            None if error.is::<tantivy::TantivyError>() => Self::SearchIndex,
            None => Self::Internal,
        }
    }
}

impl From<&io::Error> for Cause {
    fn from(error: &io::Error) -> Self {
        error.raw_os_error().map_or(Self::Kind(error.kind()), Self::System)
    }
}

impl std::fmt::Display for Cause {
    fn fmt(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::System(number) => io::Error::from_raw_os_error(*number).fmt(output),
            Self::Kind(kind) => kind.fmt(output),
            Self::SearchIndex => output.write_str("an error in the search index"),
            Self::Internal => output.write_str("an error in the model or in the server itself"),
        }
    }
}

impl Diagnostic {
    /// It never waits. Outside a server, it does nothing.
    pub fn tell(self) {
        let _ = QUEUE.get().map(|queue| queue.try_send(self));
    }

    fn emit(self) {
        match self {
            Self::ListingFailed(cause) => {
                error!(kind = "listing_failed", "the data folder cannot be read: {cause}")
            }
            Self::IndexingFailed(cause) => {
                error!(kind = "indexing_failed", "the articles cannot be indexed: {cause}")
            }
            Self::LoaderEnded => error!(
                kind = "loader_ended",
                "a thread that reloads the articles has panicked; the log's `panic` event says where"
            ),
            Self::ParserEnded(ending) => warn!(
                kind = "parser_ended",
                "a parser ended before it had read its file, since {ending}; the log's `problem` \
                 event names the file"
            ),
            Self::SupervisorEnded(Cause::Kind(_) | Cause::System(libc::EPIPE)) => error!(
                kind = "supervisor_ended",
                "the process that starts the parsers is gone; something killed it, as the kernel \
                 does when memory runs out"
            ),
            Self::SupervisorEnded(cause) => error!(
                kind = "supervisor_ended",
                "a parser cannot be started: {cause}; raise the limits on processes and memory"
            ),
            Self::Polling(cause) => {
                warn!(kind = "polling", "the data folder is polled, and not watched, since {cause}")
            }
        }
    }
}

/// Where diagnostics go: journald if it is listening, else stderr.
pub struct Outlet(Option<tracing_journald::Layer>);

impl Outlet {
    /// Call it before confining.
    pub fn open() -> Self {
        // The layer greets journald as it opens, which would hang on one that has stalled.
        let layer = journal_has_room().and_then(|()| tracing_journald::layer().ok());
        Self(layer.map(|layer| layer.with_syslog_identifier(IDENTIFIER.to_owned())))
    }

    /// The socket that the sandbox must leave reachable.
    pub fn socket(&self) -> Option<&'static Path> {
        self.0.is_some().then_some(Path::new(JOURNAL_SOCKET))
    }

    /// The subscriber is this thread's alone. A global one would also be given rmcp's traces,
    /// which quote requests.
    pub fn start(self, confined: &Confined) -> Result<()> {
        let (queue, waiting) = sync_channel(QUEUE_LENGTH);
        QUEUE.get_or_init(|| queue);
        confined.spawn("diagnostics", move || {
            let registry = tracing_subscriber::registry();
            let lines = tracing_subscriber::fmt::layer().with_writer(io::stderr);
            let dispatch = match self.0 {
                Some(journal) => Dispatch::new(registry.with(journal)),
                None => Dispatch::new(registry.with(lines)),
            };
            tracing::dispatcher::with_default(&dispatch, || {
                let mut last = None;
                for diagnostic in waiting {
                    // A failure that lasts is met again at each look.
                    if last.is_none_or(|(told, at): (_, Instant)| {
                        told != diagnostic || at.elapsed() > REPEAT
                    }) {
                        last = Some((diagnostic, Instant::now()));
                        diagnostic.emit();
                    }
                }
            });
        })
    }
}

fn journal_has_room() -> Option<()> {
    let socket = UnixDatagram::unbound().ok()?;
    socket.connect(JOURNAL_SOCKET).ok()?;
    let moment = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };
    (poll(&mut [PollFd::new(&socket, PollFlags::OUT)], Some(&moment)) == Ok(1)).then_some(())
}

#[cfg(test)]
mod tests {
    use super::Cause;
    use anyhow::anyhow;
    use std::io;

    #[test]
    fn a_cause_is_the_kind_of_an_error_and_none_of_its_words() {
        let quoting = io::Error::new(io::ErrorKind::InvalidData, "zanzibar");
        for (error, told) in [
            (anyhow!(io::Error::from_raw_os_error(libc::ENOMEM)), "(os error 12)"),
            (anyhow!(quoting), "invalid data"),
            (anyhow!(tantivy::TantivyError::InternalError("zanzibar".into())), "the search index"),
            (anyhow!("zanzibar"), "the server itself"),
        ] {
            let cause = Cause::of(&error.context("zanzibar")).to_string();
            assert!(cause.ends_with(told) && !cause.contains("zanzibar"), "{cause}");
        }
    }
}
