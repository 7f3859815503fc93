//! One caller's share of the server, so that none can starve another.

use crate::policy::Rate;
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::Instant;
use tokio::sync::Semaphore;

pub const MAX_STREAMS: usize = 8;

pub struct Share {
    pub rate: Arc<Mutex<Rate>>,
    /// Its calls that run or wait. One more is refused.
    pub held: Semaphore,
    /// Its calls that run. One more waits, behind its own calls only.
    pub running: Arc<Semaphore>,
    pub streams: Arc<Semaphore>,
}

impl Share {
    pub fn new(per_minute: usize, held: usize, running: usize, streams: Arc<Semaphore>) -> Self {
        Self {
            rate: Arc::new(Mutex::new(Rate::new(per_minute))),
            held: Semaphore::new(held),
            running: Arc::new(Semaphore::new(running)),
            streams,
        }
    }

    /// Otherwise it is as good as new, and can be forgotten.
    pub fn is_in_use(self: &Arc<Self>, now: Instant) -> bool {
        Arc::strong_count(self) > 1 || !self.rate.lock().is_idle(now)
    }
}
