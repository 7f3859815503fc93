//! Why a server cannot tell what may be served. It then serves nothing, and says so.

use crate::diagnostics::{Cause, Diagnostic};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outage {
    Replaced,
    Unreadable,
    Exhausted,
    WorkerGone,
    Overdue,
    IndexChanged,
    Changing,
    LockChanged,
    Failed,
}

impl Outage {
    /// An error that is the process's or the host's, and says nothing of the file.
    pub(super) fn behind(error: &std::io::Error) -> Option<Self> {
        matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE | libc::ENOMEM))
            .then_some(Self::Exhausted)
    }

    /// Tells the operator the cause, of which a client learns nothing.
    pub fn of_indexing(error: &anyhow::Error) -> Self {
        Diagnostic::IndexingFailed(Cause::of(error)).tell();
        Self::Failed
    }

    /// With the remedy.
    pub fn cause(self) -> &'static str {
        match self {
            Self::Replaced => {
                "the data folder was replaced or removed, and the sandbox cannot follow it, so the server \
 stops; restart it, as the systemd units do"
            }
            Self::Unreadable => "the data folder cannot be read; let the server's user read it",
            Self::Exhausted => {
                "the data folder cannot be read, for lack of file descriptors or memory; raise the \
                 server's limit, or lower http.max_connections"
            }
            Self::WorkerGone => {
                "the worker that parses files has ended; see why in the server's diagnostics, and restart the server"
            }
            Self::Overdue => {
                "reloading the data folder is overdue; check its disk, and restart the server if that lasts"
            }
            Self::IndexChanged => {
                "the stored index was damaged or overwritten while in use, so the files are being read; \
                 try again shortly, and run `supportkb index`"
            }
            Self::Changing => "a file has changed, and is not read yet; try again shortly",
            Self::LockChanged => {
                "approved.lock has changed, and is not read yet; try again shortly"
            }
            Self::Failed => {
                "reloading the data folder failed; see why in the server's diagnostics, and restart the server"
            }
        }
    }
}

impl std::fmt::Display for Outage {
    fn fmt(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        output.write_str(self.cause())
    }
}

impl std::error::Error for Outage {}
