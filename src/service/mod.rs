//! One call: admit it, do the work, log it, and only then reply. Every transport comes through here.

mod fit;
mod library;
mod live;
mod tools;

pub use library::{Library, Scoring};
pub use live::Live;

use crate::audit::{Call, Event, Log, Outcome, Redactor};
use crate::policy::{Policy, Rate};
use crate::wire::Reason;
use parking_lot::Mutex;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

/// A call that is not served. The message goes to the client, and the reason to the log as well.
#[derive(Debug)]
pub struct Refusal {
    pub reason: Reason,
    pub message: String,
}

impl Refusal {
    pub fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into() }
    }

    fn internal() -> Self {
        Self::new(Reason::InternalError, "The server failed on this call; its log says where.")
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        output.write_str(&self.message)
    }
}

impl std::error::Error for Refusal {}

pub struct Service {
    pub policy: Arc<Policy>,
    live: Live,
    log: Arc<Log>,
    redactor: Redactor,
    rate: Mutex<Rate>,
}

impl Service {
    pub fn new(policy: Arc<Policy>, live: Live, log: Arc<Log>, redactor: Redactor) -> Self {
        let rate = Mutex::new(Rate::new(policy.limits.calls_per_minute.get()));
        Self { policy, live, log, redactor, rate }
    }

    /// Logs a request that was refused before it became a call.
    pub fn record_refusal(&self, mut call: Call, reason: Reason) {
        call.outcome = Outcome::Refused(reason);
        // Nothing is served either way, and the log counts what it loses.
        let _ = self.log.record(&Event::Call(call));
    }

    /// The result leaves only once its event is written.
    fn serve<T>(
        &self,
        mut call: Call,
        work: impl FnOnce(&mut Call) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let start = Instant::now();
        let result = self.admit(start).and_then(|()| {
            catch_unwind(AssertUnwindSafe(|| work(&mut call)))
                .unwrap_or_else(|_| Err(Refusal::internal()))
        });
        if let Err(refusal) = &result {
            call.outcome = Outcome::Refused(refusal.reason);
        }
        call.duration_us = start.elapsed().as_micros() as u64;
        self.log.record(&Event::Call(call)).map_err(|failure| {
            let message = format!("Refused, because {failure}. Tell the server's operator.");
            Refusal::new(Reason::LogUnavailable, message)
        })?;
        result
    }

    fn admit(&self, now: Instant) -> Result<(), Refusal> {
        self.rate.lock().admit(now).map_err(|seconds| {
            let limit = self.policy.limits.calls_per_minute.get();
            let message =
                format!("Over the rate limit of {limit} calls per minute; retry in {seconds} s.");
            Refusal::new(Reason::RateLimited, message)
        })
    }
}
