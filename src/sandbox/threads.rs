//! The threads of a server on HTTP: this one for every connection, and a pool for the calls.

use super::confinement::{Confined, STACK_BYTES};
use std::io;
use tokio::runtime::{Builder, Runtime};

/// With more threads than cores, a short call starts at once and does not wait for a long one.
const THREADS_A_CORE: usize = 4;

/// It is made before confining, since it opens descriptors, and it starts no thread until it runs.
pub struct Threads {
    runtime: Runtime,
    pub cores: usize,
}

impl Threads {
    pub fn prepare() -> io::Result<Self> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let runtime = Builder::new_current_thread()
            .max_blocking_threads(THREADS_A_CORE * cores)
            .thread_name("call")
            .thread_stack_size(STACK_BYTES)
            .enable_all()
            .build()?;
        Ok(Self { runtime, cores })
    }

    /// For sockets and signals, which must be registered before confining.
    pub fn register<T>(&self, open: impl FnOnce() -> T) -> T {
        let _within = self.runtime.enter();
        open()
    }

    /// The pool's threads start from here, so each inherits the sandbox. All have ended on return.
    pub fn run<T>(self, _: &Confined, work: impl Future<Output = T>) -> T {
        self.runtime.block_on(work)
    }

    /// For the probe: what `attempt` gives on each thread of a full pool.
    pub(super) fn on_each<T: Send + 'static>(
        &self,
        attempt: impl Fn() -> T + Clone + Send + 'static,
    ) -> Vec<T> {
        let count = THREADS_A_CORE * self.cores;
        let all_running = std::sync::Arc::new(std::sync::Barrier::new(count));
        let (report, reports) = std::sync::mpsc::channel();
        for report in std::iter::repeat_n(report, count) {
            let (attempt, all_running) = (attempt.clone(), all_running.clone());
            self.runtime.spawn_blocking(move || {
                all_running.wait();
                report.send(attempt())
            });
        }
        reports.into_iter().collect()
    }
}
