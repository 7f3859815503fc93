//! How a worker failed its task.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    TooSlow,
    TooMuchOutput,
    /// A worker may send no signal, so even an abort for lack of memory ends as a crash.
    Crashed,
    Killed(i32),
    Failed,
}

impl Ending {
    /// `signal` is 0 for a worker that ended by itself.
    pub(super) fn of(signal: i32) -> Self {
        match signal {
            0 => Self::Failed,
            libc::SIGPROF => Self::TooSlow,
            libc::SIGXFSZ => Self::TooMuchOutput,
            libc::SIGABRT | libc::SIGSEGV | libc::SIGILL | libc::SIGTRAP => Self::Crashed,
            other => Self::Killed(other),
        }
    }
}

impl std::fmt::Display for Ending {
    fn fmt(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::TooSlow => output.write_str("it ran out of time"),
            Self::TooMuchOutput => output.write_str("it gave too much text"),
            Self::Crashed => output.write_str("it crashed, or ran out of memory"),
            Self::Killed(signal) => write!(output, "it was killed by signal {signal}"),
            Self::Failed => output.write_str("it panicked, or gave a result that cannot be read"),
        }
    }
}
