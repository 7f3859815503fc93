//! Lets a call wake the thread that watches the data folder, and wait until that has caught up.

use parking_lot::{Condvar, Mutex};
use std::time::{Duration, Instant};

/// How far the changes until some moment have been taken in.
#[derive(Clone, Copy, Debug)]
pub enum Stage {
    /// What they outdate is no longer served. Its new text may not be served yet.
    Withdrawn,
    Loaded,
}

#[derive(Default)]
pub struct ReloadWait {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    is_woken: bool,
    /// The moment up to which each stage has been reached.
    reached: [Option<Instant>; 2],
}

impl ReloadWait {
    pub fn wake(&self) {
        self.state.lock().is_woken = true;
        self.changed.notify_all();
    }

    /// For the watching thread. Returns whether it was woken, during this sleep or before it.
    pub fn sleep(&self, longest: Duration) -> bool {
        let mut state = self.state.lock();
        self.changed.wait_while_for(&mut state, |state| !state.is_woken, longest);
        std::mem::take(&mut state.is_woken)
    }

    /// The changes until `moment` have reached `stage`, and so any earlier stage.
    pub fn reach(&self, stage: Stage, moment: Instant) {
        for reached in &mut self.state.lock().reached[..=stage as usize] {
            *reached = Some(moment).max(*reached);
        }
        self.changed.notify_all();
    }

    /// Returns whether the changes until now reached `stage` within `patience`.
    pub fn catch_up(&self, stage: Stage, patience: Duration) -> bool {
        let now = Instant::now();
        self.wake();
        let is_behind = |state: &mut State| state.reached[stage as usize] < Some(now);
        let mut state = self.state.lock();
        self.changed.wait_while_for(&mut state, is_behind, patience);
        !is_behind(&mut state)
    }
}
