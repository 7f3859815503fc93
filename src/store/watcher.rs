//! Notices changes by listing the data folder. The notifier says when that is worth doing, and
//! where it cannot, the folder is listed again and again.

use super::listing::Listing;
use super::outage::Outage;
use super::walk;
use crate::diagnostics::Diagnostic;
use crate::policy::Policy;
use crate::sandbox::{Confined, Notifier, Unwatched};
use anyhow::Result;
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_millis(400);
/// Changes are taken together once the folder has been still for this long,
const STILL: Duration = Duration::from_millis(150);
/// or after this long in any case.
const RESTLESS: Duration = Duration::from_millis(900);
/// inotify misses a few kinds of change, such as a new mount, so there is still a look this often.
const UNPROMPTED: Duration = Duration::from_secs(30);

pub struct Watcher {
    policy: Arc<Policy>,
    confined: Confined,
    last: Arc<Listing>,
    is_notified: Arc<AtomicBool>,
    /// When the last look ended, and how long its listing took.
    looked: (Instant, Duration),
}

impl Watcher {
    /// `wake` is called whenever the folder may have changed.
    pub fn start(
        policy: Arc<Policy>,
        (confined, mut notifier): (&Confined, Notifier),
        last: Arc<Listing>,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Self> {
        let is_notified = Arc::new(AtomicBool::new(true));
        let works = is_notified.clone();
        confined.spawn("notices", move || {
            let cause = loop {
                match notifier.wait_for_a_change() {
                    Ok(()) => wake(),
                    Err(cause) => break cause,
                }
            };
            works.store(false, Ordering::Relaxed);
            Diagnostic::Polling(cause).tell();
        })?;
        if last.has_hard_links {
            Diagnostic::Polling(Unwatched::HardLinks).tell();
        }
        let looked = (Instant::now(), Duration::ZERO);
        Ok(Self { policy, confined: confined.clone(), last, is_notified, looked })
    }

    /// How long to wait between two looks.
    pub fn pause(&self) -> Duration {
        INTERVAL.max(self.rest())
    }

    /// A huge folder is looked at less often, so that looking takes at most a fifth of a core.
    fn rest(&self) -> Duration {
        4 * self.looked.1
    }

    /// Whether any change since the last look would have led to a call of `wake`.
    pub fn would_have_heard(&self) -> bool {
        self.is_notified.load(Ordering::Relaxed)
            && !self.last.has_hard_links
            && self.looked.0.elapsed() < UNPROMPTED.max(100 * self.rest())
            && check_identity(&self.policy, &self.confined).is_ok()
    }

    /// The folder is checked afterwards, since one that is replaced midway would pass for unreadable.
    fn list(&self) -> Result<Listing, Outage> {
        let listing = walk::list(&self.confined, &self.policy);
        check_identity(&self.policy, &self.confined).and(listing)
    }

    /// The listing is the same `Arc` as last time if nothing has changed.
    pub fn look(&mut self) -> Result<Arc<Listing>, Outage> {
        sleep(self.rest().saturating_sub(self.looked.0.elapsed()));
        let start = Instant::now();
        let mut listing = self.list()?;
        let took = start.elapsed();
        while listing != *self.last {
            if listing.has_hard_links && !self.last.has_hard_links {
                Diagnostic::Polling(Unwatched::HardLinks).tell();
            }
            self.last = Arc::new(listing);
            if start.elapsed() >= RESTLESS {
                break;
            }
            sleep(STILL);
            listing = self.list()?;
        }
        self.looked = (Instant::now(), took);
        Ok(self.last.clone())
    }
}

/// Whether `data.dir` still leads to the folder that the sandbox lets the server read.
pub fn check_identity(policy: &Policy, confined: &Confined) -> Result<(), Outage> {
    let found = policy.data_dir().metadata().map_err(|error| match error.kind() {
        std::io::ErrorKind::PermissionDenied => Outage::Unreadable,
        _ => Outage::Replaced,
    })?;
    ((found.dev(), found.ino()) == confined.identity()).then_some(()).ok_or(Outage::Replaced)
}
