//! Process settings that neither Landlock nor seccomp covers.

use anyhow::{Context, Result};
use rustix::process::{Resource, Rlimit, setrlimit};
use std::os::fd::{FromRawFd, OwnedFd};

/// Closes what a careless parent left open, since an open file escapes Landlock, and returns
/// the socket that systemd passed, if it is wanted. Call it once, before opening any file to keep.
pub fn close_inherited_files(wants_socket: bool) -> Option<OwnedFd> {
    let is =
        |name: &str, value: u32| std::env::var(name).is_ok_and(|found| found == value.to_string());
    // SAFETY: F_GETFD only asks whether the descriptor is open.
    let is_open = unsafe { libc::fcntl(3, libc::F_GETFD) } != -1;
    let passed =
        wants_socket && is_open && is("LISTEN_PID", std::process::id()) && is("LISTEN_FDS", 1);
    // SAFETY: the caller owns no descriptor above stderr, so none is closed under its owner.
    // The call exists from Linux 5.9, which is older than Landlock.
    unsafe { libc::syscall(libc::SYS_close_range, 3 + u32::from(passed), u32::MAX, 0_u32) };
    // SAFETY: descriptor 3 is open, and nothing else in this process owns it.
    passed.then(|| unsafe { OwnedFd::from_raw_fd(3) })
}

pub fn harden() -> Result<()> {
    // A core dump would put queries on disk.
    let nothing = Rlimit { current: Some(0), maximum: Some(0) };
    setrlimit(Resource::Core, nothing).context("cannot turn core dumps off")?;
    // SAFETY: ignoring a signal installs no handler. A log at its size limit then gives a
    // write error, which refuses the call, in place of a silent death.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    Ok(())
}
