//! The seccomp layer: every system call that is not listed here fails.

use anyhow::Result;
use libc::*;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};
use std::collections::BTreeMap;
use std::path::Path;

#[rustfmt::skip]
const ALWAYS: &[c_long] = &[
    // Use files that are already open: the requests, the replies and the log.
    SYS_read, SYS_readv, SYS_pread64, SYS_write, SYS_writev, SYS_lseek, SYS_close, SYS_ppoll,
    // Manage memory.
    SYS_brk, SYS_munmap, SYS_mremap, SYS_madvise,
    // Run threads.
    SYS_futex, SYS_set_robust_list, SYS_rseq, SYS_sched_yield, SYS_sched_getaffinity,
    SYS_gettid, SYS_getpid, SYS_exit, SYS_exit_group,
    // Receive signals.
    SYS_sigaltstack, SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_restart_syscall,
    // Tell the time, wait, and seed hash tables.
    SYS_clock_gettime, SYS_clock_nanosleep, SYS_nanosleep, SYS_getrandom,
];

/// Walk the data folder.
#[rustfmt::skip]
const FOLDER: &[c_long] = &[
    SYS_getdents64, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_readlinkat,
    SYS_faccessat, SYS_faccessat2,
];

/// Start a worker, give it a pipe, its limits and its own filter, wait for it, and end it.
#[rustfmt::skip]
const SUPERVISING: &[c_long] = &[
    SYS_clone, SYS_pipe2, SYS_dup3, SYS_fcntl, SYS_close_range, SYS_prlimit64, SYS_prctl, SYS_seccomp,
    SYS_wait4, SYS_kill,
];

/// Make a new log private, and hand a file to the server.
const OPENING: &[c_long] = &[SYS_fstat, SYS_newfstatat, SYS_statx, SYS_fchmod, SYS_sendmsg];

/// Watch folders, and tell which file system one is on.
const WATCHING: &[c_long] = &[SYS_inotify_init1, SYS_inotify_add_watch, SYS_statfs];

/// The flags that opening for reading refuses. At Landlock ABI 1 and 2, O_RDONLY | O_TRUNC would
/// empty a file.
const WRITING: c_int = O_ACCMODE | O_CREAT | O_TRUNC | O_APPEND | (O_TMPFILE & !O_DIRECTORY);

/// Wait for connections, accept them and end them. No call here makes a socket or connects one.
#[rustfmt::skip]
const HTTP: &[c_long] = &[
    SYS_accept4, SYS_recvfrom, SYS_shutdown, SYS_epoll_ctl, SYS_epoll_pwait,
    #[cfg(target_arch = "x86_64")] SYS_epoll_wait,
];

/// Older spellings of calls above, which glibc and musl still use where they exist.
#[cfg(target_arch = "x86_64")]
const LEGACY: &[c_long] = &[SYS_readlink, SYS_stat, SYS_lstat];
#[cfg(not(target_arch = "x86_64"))]
const LEGACY: &[c_long] = &[];

type Allowed = BTreeMap<c_long, Vec<SeccompRule>>;

/// What the process may still do once confined, beside using the files that it has open.
#[derive(Default)]
pub struct Grants<'a> {
    pub journal: Option<&'a Path>,
    /// Accept and serve connections on a listener that is already open.
    pub http: bool,
}

/// The processes that a server starts before it confines itself.
pub enum Role {
    /// These two parse files, and can open none.
    Supervisor,
    Worker,
    Opener,
    Notifier,
}

pub fn restrict_to(role: Role) -> Result<()> {
    apply(match role {
        // A worker sets its own timer.
        Role::Supervisor => freely(&[ALWAYS, SUPERVISING, &[SYS_setitimer]]),
        Role::Worker => freely(&[ALWAYS, &[SYS_setitimer]]),
        Role::Opener => with_opening(freely(&[ALWAYS, OPENING]), O_TRUNC)?,
        Role::Notifier => with_opening(freely(&[ALWAYS, FOLDER, LEGACY, WATCHING]), WRITING)?,
    })
}

pub fn restrict(grants: &Grants<'_>) -> Result<()> {
    // recvmsg takes a file from an opener.
    let mut allowed = with_opening(freely(&[ALWAYS, FOLDER, LEGACY, &[SYS_recvmsg]]), WRITING)?;
    // Start and name threads, but no process. clone3 hides its flags, so it stays refused.
    allowed.insert(SYS_clone, vec![bits(0, CLONE_THREAD, CLONE_THREAD)?]);
    allowed.insert(SYS_prctl, vec![equals(0, PR_SET_NAME)?]);
    // Read a descriptor's flags and, as musl does, set FD_CLOEXEC. No lock, lease or signal.
    allowed.insert(SYS_fcntl, vec![equals(1, F_GETFD)?, equals(1, F_SETFD)?, equals(1, F_GETFL)?]);
    // Abort, by a signal to this process alone.
    allowed.insert(SYS_tgkill, vec![equals(0, std::process::id().cast_signed())?]);
    if grants.http {
        allowed.extend(freely(&[HTTP]));
    }
    if grants.http || grants.journal.is_some() {
        // On sockets opened beforehand or accepted. With this flag, a send would be a connect.
        allowed.insert(SYS_sendto, vec![bits(3, MSG_FASTOPEN, 0)?]);
    }
    apply(allowed)
}

/// These calls, whatever their arguments.
fn freely(lists: &[&[c_long]]) -> Allowed {
    lists.concat().into_iter().map(|call| (call, Vec::new())).collect()
}

/// Adds opening a file with none of the `refused` flags.
fn with_opening(mut allowed: Allowed, refused: c_int) -> Result<Allowed> {
    allowed.insert(SYS_openat, vec![bits(2, refused, 0)?]);
    // musl prefers the older call, where there is one.
    #[cfg(target_arch = "x86_64")]
    allowed.insert(SYS_open, vec![bits(1, refused, 0)?]);
    Ok(allowed)
}

fn apply(mut allowed: Allowed) -> Result<()> {
    // Map memory, but never new code.
    allowed.insert(SYS_mmap, vec![bits(2, PROT_EXEC, 0)?]);
    allowed.insert(SYS_mprotect, vec![bits(2, PROT_EXEC, 0)?]);
    // ENOSYS, unlike a kill, lets a newer glibc fall back from a call that is not listed.
    let refuse = SeccompAction::Errno(ENOSYS.cast_unsigned());
    let architecture = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(allowed, refuse, SeccompAction::Allow, architecture)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}

/// Allows a call when the bits of `mask` in one of its arguments are `value`.
fn bits(argument: u8, mask: c_int, value: c_int) -> Result<SeccompRule> {
    let test = SeccompCmpOp::MaskedEq(mask.cast_unsigned().into());
    let value = value.cast_unsigned().into();
    let condition = SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value)?;
    Ok(SeccompRule::new(vec![condition])?)
}

fn equals(argument: u8, value: c_int) -> Result<SeccompRule> {
    bits(argument, !0, value)
}
