//! Where events go. A sink is opened before confining. When a write fails or times out, nothing of
//! it lands later.

use super::log_file::LogFile;
use crate::diagnostics::JOURNAL_SOCKET;
use crate::policy::{self, Policy};
use crate::sandbox::Mode;
use crate::terminal::harmless;
use crate::wire::AUTO_LOG_VARIABLE;
use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{Errno, retry_on_intr};
use serde_json::Value;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixDatagram;
use std::path::Path;
use std::time::{Duration, Instant};

/// Beside the message, the journal can be searched by these.
const JOURNAL_FIELDS: [&str; 5] = ["event", "run_id", "seq", "tool", "outcome"];
/// Ends a line that a failure cut short, so that what is there is never read as an event.
const CUT: &str = " [cut]\n";

pub enum Sink {
    /// For `supportkb eval`, whose questions are no one's calls.
    Nowhere,
    Stderr(Lines),
    File(LogFile, Lines),
    Journal(UnixDatagram),
}

impl Sink {
    /// Call it before any thread starts, and before reading a secret.
    pub fn open(policy: &Policy) -> Result<Self> {
        let mode = policy.sandbox.mode;
        match policy.log_file() {
            _ if Self::socket(policy).is_some() => Self::journal().with_context(|| {
                format!("no journald at {JOURNAL_SOCKET}; start it, or set log.sink to \"stderr\"")
            }),
            Some(path) => Self::file(&path, mode).with_context(|| {
                format!("cannot open the log {}; set log.path to a writable file", path.display())
            }),
            None => {
                let is_auto = policy.log.sink == policy::Sink::Auto;
                let offered = std::env::var_os(AUTO_LOG_VARIABLE).filter(|_| is_auto);
                let file = offered.and_then(|path| Self::file(path.as_ref(), mode).ok());
                Ok(file.unwrap_or(Self::Stderr(Lines::default())))
            }
        }
    }

    fn file(path: &Path, mode: Mode) -> Result<Self> {
        let file = LogFile::open(path, mode)?;
        let lines = Lines { is_mid_line: file.ends_mid_line() };
        Ok(Self::File(file, lines))
    }

    fn journal() -> Result<Self> {
        UnixDatagram::unbound()?.connect(JOURNAL_SOCKET)?;
        // It is not connected, so that it also reaches a journald that has restarted.
        let socket = UnixDatagram::unbound()?;
        socket.set_nonblocking(true)?;
        Ok(Self::Journal(socket))
    }

    /// The socket that the sandbox must leave reachable.
    pub fn socket(policy: &Policy) -> Option<&'static Path> {
        let socket = Path::new(JOURNAL_SOCKET);
        let uses_journal = policy.log.sink == policy::Sink::Journald
            || (policy.log.sink == policy::Sink::Auto && socket.exists());
        uses_journal.then_some(socket)
    }

    pub(super) fn write(&mut self, event: &Value, deadline: Instant) -> io::Result<()> {
        let line = harmless(&event.to_string());
        match self {
            Self::Nowhere => Ok(()),
            Self::Stderr(lines) => lines.write(io::stderr().as_fd(), &line, deadline),
            Self::File(file, lines) => lines.write(file.current()?.as_fd(), &line, deadline),
            Self::Journal(socket) => send(socket, &journal_entry(event, &line), deadline),
        }
    }
}

#[derive(Default)]
pub struct Lines {
    is_mid_line: bool,
}

impl Lines {
    /// It writes only what there is room for, since a write that blocks cannot be taken back.
    fn write(&mut self, output: BorrowedFd, line: &str, deadline: Instant) -> io::Result<()> {
        let text = format!("{}{line}\n", if self.is_mid_line { CUT } else { "" });
        let mut rest = text.as_bytes();
        while !rest.is_empty() {
            let mut waited = [PollFd::new(&output, PollFlags::OUT)];
            let left = || deadline.saturating_duration_since(Instant::now()).try_into().ok();
            if retry_on_intr(|| poll(&mut waited, left().as_ref()))? == 0 {
                return Err(io::ErrorKind::TimedOut.into());
            }
            // A pipe that is ready has room for only so much. A file takes a line in one piece.
            let is_long = rest.len() > libc::PIPE_BUF && !is_file(output);
            match rustix::io::write(output, if is_long { &rest[..libc::PIPE_BUF] } else { rest }) {
                Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
                Ok(count) => (self.is_mid_line, rest) = (rest[count - 1] != b'\n', &rest[count..]),
                Err(Errno::INTR | Errno::AGAIN) if Instant::now() < deadline => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }
}

fn is_file(output: BorrowedFd) -> bool {
    rustix::fs::fstat(output).is_ok_and(|found| found.st_mode & libc::S_IFMT == libc::S_IFREG)
}

/// In journald's native protocol. No value holds a line break.
fn journal_entry(event: &Value, line: &str) -> String {
    let fields = JOURNAL_FIELDS.iter().filter_map(|name| {
        let value = event.get(name)?.to_string();
        Some(format!("{}={}\n", name.to_uppercase(), value.trim_matches('"')))
    });
    format!(
        "SYSLOG_IDENTIFIER=supportkb\nPRIORITY=5\nMESSAGE={line}\n{}",
        String::from_iter(fields)
    )
}

/// A socket that is not connected cannot be polled for room at the other end.
fn send(socket: &UnixDatagram, entry: &str, deadline: Instant) -> io::Result<()> {
    loop {
        match socket.send_to(entry.as_bytes(), JOURNAL_SOCKET) {
            Err(error) if error.kind() != io::ErrorKind::WouldBlock => return Err(error),
            Err(_) if Instant::now() >= deadline => return Err(io::ErrorKind::TimedOut.into()),
            Err(_) => std::thread::sleep(Duration::from_micros(200)),
            Ok(_) => return Ok(()),
        }
    }
}
