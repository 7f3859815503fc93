//! Processes, and their settings that neither Landlock nor seccomp covers.

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{
    DumpableBehavior, Pid, Resource, Rlimit, Signal, WaitOptions, getrlimit, kill_process,
    set_dumpable_behavior, set_parent_process_death_signal, setrlimit, waitpid,
};
use std::io::{self, PipeReader, Read};
use std::os::fd::{FromRawFd, IntoRawFd, OwnedFd};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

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
    // A dump that is piped to a collector ignores that limit. This also keeps out a debugger.
    set_dumpable_behavior(DumpableBehavior::NotDumpable).context("cannot turn dumps off")?;
    // SAFETY: ignoring a signal installs no handler. A log at its size limit then gives a
    // write error, which refuses the call, in place of a silent death.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    Ok(())
}

static HAS_HUNG_UP: AtomicBool = AtomicBool::new(false);

/// From now on, SIGHUP only shows in [`take_hangup`].
pub fn catch_hangups() {
    extern "C" fn note(_: libc::c_int) {
        HAS_HUNG_UP.store(true, Ordering::Relaxed);
    }
    // SAFETY: the handler only stores to an atomic, which is safe at any moment.
    unsafe { libc::signal(libc::SIGHUP, note as *const () as libc::sighandler_t) };
}

/// Whether SIGHUP has come since the last time that this was asked.
pub fn take_hangup() -> bool {
    HAS_HUNG_UP.swap(false, Ordering::Relaxed)
}

pub struct Child(Pid);

/// Runs `work` in a copy of this process, which never returns to the caller's code, and ends with
/// the calling thread. No other thread may be running.
pub fn fork(work: impl FnOnce() -> Result<()>) -> io::Result<Child> {
    // SAFETY: with one thread, the copy inherits no lock that is held.
    let id = unsafe { libc::fork() };
    if id != 0 {
        return Pid::from_raw(id.max(0)).map(Child).ok_or_else(io::Error::last_os_error);
    }
    let _ = set_parent_process_death_signal(Some(Signal::KILL));
    // systemd and pkill signal every process of a service, and the server needs this one to the end.
    for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
        // SAFETY: ignoring a signal installs no handler.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
    let done = catch_unwind(AssertUnwindSafe(work));
    // SAFETY: it ends the process at once, and runs none of the parent's exit handlers.
    unsafe { libc::_exit(i32::from(!matches!(done, Ok(Ok(()))))) }
}

impl Child {
    /// Returns the signal that ended it, if one did.
    pub fn end(self) -> Option<i32> {
        let _ = kill_process(self.0, Signal::KILL);
        let ended = waitpid(Some(self.0), WaitOptions::empty()).ok().flatten();
        ended.and_then(|(_, status)| status.terminating_signal())
    }
}

/// For a process that [`fork`] has just made: these two become its only open files. Without
/// stderr, no panic can quote a file in the log.
pub fn keep_only(input: OwnedFd, output: OwnedFd) -> io::Result<(OwnedFd, OwnedFd)> {
    for (from, to) in [(input.into_raw_fd(), 0), (output.into_raw_fd(), 1)] {
        // SAFETY: whatever owned the replaced descriptor belongs to code that this process never returns to.
        if unsafe { libc::dup3(from, to, 0) } == -1 {
            return Err(io::Error::last_os_error());
        }
    }
    // SAFETY: the same holds for every other descriptor, and the two that remain have no other owner.
    unsafe {
        libc::syscall(libc::SYS_close_range, 2_u32, u32::MAX, 0_u32);
        Ok((OwnedFd::from_raw_fd(0), OwnedFd::from_raw_fd(1)))
    }
}

pub fn limit_memory(bytes: usize) -> io::Result<()> {
    let most = Some(getrlimit(Resource::Data).current.unwrap_or(u64::MAX).min(bytes as u64));
    Ok(setrlimit(Resource::Data, Rlimit { current: most, maximum: most })?)
}

/// The kernel ends this process once it has used so much more processor time.
pub fn limit_time(time: Duration) {
    let after = |time: Duration| libc::timeval {
        tv_sec: time.as_secs() as _,
        tv_usec: time.subsec_micros().into(),
    };
    let timer = libc::itimerval { it_interval: after(Duration::ZERO), it_value: after(time) };
    // SAFETY: the call reads `timer`, and writes nothing.
    unsafe { libc::setitimer(libc::ITIMER_PROF, &timer, std::ptr::null_mut()) };
}

/// A pipe whose reads fail after a deadline.
pub struct Timed {
    pub pipe: PipeReader,
    pub deadline: Instant,
}

impl Read for Timed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left =
            self.deadline.checked_duration_since(Instant::now()).ok_or(io::ErrorKind::TimedOut)?;
        let mut waited = [PollFd::new(&self.pipe, PollFlags::IN)];
        match poll(&mut waited, left.try_into().ok().as_ref())? {
            0 => Err(io::ErrorKind::TimedOut.into()),
            _ => self.pipe.read(buffer),
        }
    }
}
