//! Keeps the views up with the data folder, on two threads. One reads, parses and indexes, for as
//! long as that takes. The other only looks at the folder and withdraws, so no file can hold it up.

use super::live::{self, Live, Views};
use super::loading::{Loaded, Loader};
use super::pace::Stage;
use crate::audit::Log;
use crate::catalog::Approved;
use crate::policy::Policy;
use crate::sandbox::{Confined, Notifier};
use crate::store::{Changes, GRACE, Listing, Opened, Outage, Watcher};
use anyhow::Result;
use jiff::Timestamp;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

/// A look or a load is overdue after this, plus ten times what the start took,
const PATIENCE: Duration = Duration::from_secs(20);
/// plus, for a load, these for what has changed.
const SECONDS_A_FILE: u64 = 4;
const SECONDS_A_MEBIBYTE: u64 = if cfg!(debug_assertions) { 60 } else { 4 };

/// Gives `live` its first views, and starts the threads that keep them current.
pub fn start(
    live: &Live,
    (policy, log): (Arc<Policy>, Arc<Log>),
    (confined, notifier): (&Confined, Notifier),
    opened: Opened,
) -> Result<()> {
    let (begun, served) = (Instant::now(), opened.listing.clone());
    let (mut loader, views) = Loader::start(policy.clone(), log, opened)?;
    let (patience, due) = (PATIENCE + 10 * begun.elapsed(), loader.due);
    let is_in_place = loader.is_in_place();
    let ((jobs, inbox), (outbox, results)) = (mpsc::channel(), mpsc::channel());
    confined.spawn("load", move || {
        let _ = inbox
            .iter()
            .try_for_each(|(listing, is_forced)| outbox.send(loader.load(listing, is_forced)));
    })?;
    views.iter().for_each(|view| view.set_listing(&served));
    live.expect_a_look_within(patience);
    live.publish(views);
    let pace = live.pace.clone();
    let mut reloader = Reloader {
        live: live.clone(),
        watcher: Watcher::start(policy, (confined, notifier), served.clone(), move || pace.wake())?,
        jobs,
        results,
        patience,
        served,
        job: None,
        is_behind: false,
        due,
        has_grace_running: false,
        is_in_place,
    };
    confined.spawn("watch", move || {
        let _ = catch_unwind(AssertUnwindSafe(|| reloader.run()));
        // What is no longer watched may have been withdrawn.
        reloader.live.close(Outage::Failed);
    })
}

struct Reloader {
    live: Live,
    watcher: Watcher,
    jobs: Sender<(Arc<Listing>, bool)>,
    results: Receiver<Result<Loaded, Outage>>,
    patience: Duration,
    /// What the published views were read from.
    served: Arc<Listing>,
    job: Option<Job>,
    /// The published views are less than the loader's last.
    is_behind: bool,
    /// When the loader has work though no file has changed, in seconds since 1970.
    due: Option<i64>,
    has_grace_running: bool,
    /// The next load may have to read every file, which the start did not.
    is_in_place: bool,
}

/// What the other thread is loading.
struct Job {
    listing: Arc<Listing>,
    /// When the look began that gave the listing.
    looked_at: Instant,
    started: Instant,
}

impl Reloader {
    /// Returns only if the other thread has failed.
    fn run(&mut self) -> Option<()> {
        loop {
            let is_woken = self.live.pace.sleep(self.pause());
            self.live.expect_a_look_within(self.patience + 5 * self.watcher.pause());
            if !is_woken && self.is_at_rest() {
                self.live.confirm();
                continue;
            }
            let looked_at = Instant::now();
            match self.watcher.look() {
                Ok(listing) => self.follow(listing, looked_at)?,
                Err(outage) => self.close(outage, looked_at),
            }
        }
    }

    fn until_due(&self) -> Option<Duration> {
        let left = self.due?.saturating_mul(1000) - Timestamp::now().as_millisecond();
        Some(Duration::from_millis(left.max(0).cast_unsigned()))
    }

    fn pause(&self) -> Duration {
        let until_due = self.until_due().unwrap_or(Duration::MAX).max(Duration::from_millis(10));
        // With a job, the waiting is done on its result.
        let is_waiting = self.job.is_some() && !self.live.is_closed();
        if is_waiting { Duration::ZERO } else { self.watcher.pause().min(until_due) }
    }

    fn is_at_rest(&self) -> bool {
        self.job.is_none()
            && !self.is_behind
            && !self.has_grace_running
            && self.until_due() != Some(Duration::ZERO)
            && !self.live.is_closed()
            && self.watcher.would_have_heard()
    }

    /// A call that waits can then go on, to be refused.
    fn close(&mut self, outage: Outage, looked_at: Instant) {
        self.due = None;
        self.live.close(outage);
        self.live.pace.reach(Stage::Loaded, looked_at);
    }

    /// Has `listing` loaded, unless an older one still is, and waits a moment for the result.
    /// Returns None if the other thread has failed.
    fn follow(&mut self, listing: Arc<Listing>, looked_at: Instant) -> Option<()> {
        if self.job.is_none() {
            let is_forced = std::mem::take(&mut self.is_behind) || self.live.is_closed();
            self.jobs.send((listing.clone(), is_forced)).ok()?;
        }
        let job = self.job.take();
        let job =
            job.unwrap_or(Job { listing: listing.clone(), looked_at, started: Instant::now() });
        let result = self.results.recv_timeout(self.watcher.pause());
        let is_late = job.started.elapsed() > GRACE;
        match result {
            Ok(Ok(Loaded { views, due, has_grace_running })) => {
                (self.served, self.due, self.has_grace_running) =
                    (job.listing, due, has_grace_running);
                self.is_in_place &= views.is_none();
                self.live.confirm();
                match &views {
                    Some(views) => views.iter().for_each(|view| view.set_listing(&self.served)),
                    None => self.live.set_listing(&self.served),
                }
                self.serve(views, &listing, is_late);
                self.live.pace.reach(Stage::Loaded, job.looked_at);
                // The looks that came during the job have not been loaded.
                if job.looked_at < looked_at {
                    self.live.pace.wake();
                }
            }
            Ok(Err(outage)) => self.close(outage, looked_at),
            Err(RecvTimeoutError::Timeout) => {
                if job.started.elapsed() > self.time_allowed(&job.listing) {
                    self.live.close(Outage::Overdue);
                }
                self.job = Some(job);
                self.serve(None, &listing, is_late);
            }
            Err(RecvTimeoutError::Disconnected) => return None,
        }
        if is_late {
            self.live.pace.reach(Stage::Withdrawn, looked_at);
        }
        Some(())
    }

    /// Serves `views`, or goes on with the present ones, less what `listing` has outdated since.
    /// An edit may be a withdrawal, so once loading `is_late`, what it replaces goes too.
    fn serve(&mut self, views: Option<Views>, listing: &Listing, is_late: bool) {
        let changes = Changes::between(&self.served, listing);
        let is_withdrawn = |article: &Approved| {
            article
                .sources()
                .any(|file| changes.is_gone(file) || (is_late && changes.may_withdraw(file)))
        };
        let withdraws = !changes.is_empty() && (is_late || changes.has_deletions());
        self.is_behind |= withdraws;
        match views {
            Some(views) if withdraws => match live::without(&views, is_withdrawn) {
                Ok(narrowed) => self.live.publish(narrowed.unwrap_or(views)),
                Err(outage) => self.live.close(outage),
            },
            Some(views) => self.live.publish(views),
            None if withdraws => self.live.withdraw(is_withdrawn),
            None => {}
        }
    }

    fn time_allowed(&self, loading: &Listing) -> Duration {
        let nothing = Listing::default();
        let work =
            Changes::between(if self.is_in_place { &nothing } else { &self.served }, loading);
        let seconds = SECONDS_A_FILE * work.files_to_read() as u64
            + SECONDS_A_MEBIBYTE * (work.bytes_to_read >> 20);
        self.patience + Duration::from_secs(seconds)
    }
}
