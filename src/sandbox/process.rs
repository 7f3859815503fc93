//! Process settings that neither Landlock nor seccomp covers.

use anyhow::{Context, Result};
use rustix::process::{Resource, Rlimit, setrlimit};

/// Closes what a careless parent left open, since an open file escapes Landlock.
/// Call it before this process opens any file that it keeps.
pub fn close_inherited_files() {
    // SAFETY: the caller owns no descriptor above stderr, so none is closed under its owner.
    // The call exists from Linux 5.9, which is older than Landlock.
    unsafe { libc::syscall(libc::SYS_close_range, 3_u32, u32::MAX, 0_u32) };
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
