//! What reloading does next. It takes events and returns actions: it reads no clock, touches no
//! file and waits for nothing.

use crate::service::reload_wait::Stage;
use crate::store::{Changes, Listing, Outage};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// After this much loading, whatever an edit replaces is withdrawn before its new text is ready.
pub const LATE: Duration = Duration::from_secs(3);
/// A load is given these beyond the usual patience, for what has changed.
const SECONDS_A_FILE: u64 = 4;
const SECONDS_A_MEBIBYTE: u64 = if cfg!(debug_assertions) { 60 } else { 4 };

/// What the machine is told of the world with each event.
#[derive(Clone, Copy)]
pub struct Now {
    pub instant: Instant,
    /// Since 1970.
    pub millisecond: i64,
    /// Calls are being refused.
    pub is_closed: bool,
}

pub enum Event<Views> {
    /// `is_quiet` says that nothing called for a look, and that a change would have.
    Rested {
        is_quiet: bool,
    },
    Looked(Result<Arc<Listing>, Outage>),
    Loaded(Result<Loaded<Views>, Outage>),
    StillLoading,
}

pub struct Loaded<Views> {
    /// None where nothing has changed.
    pub views: Option<Views>,
    /// When to load again though no file has changed, in seconds since 1970.
    pub due: Option<i64>,
}

pub enum Action<Views> {
    Load {
        listing: Arc<Listing>,
        is_forced: bool,
    },
    /// Serve these views of this listing, less what the changes outdate.
    Publish(Views, Arc<Listing>, Changes),
    /// The views that are served are also those of this listing.
    Relabel(Arc<Listing>),
    Withdraw(Changes),
    Close(Outage),
    /// The views have just been found to match the folder.
    Confirm,
    /// Release the calls that wait for the changes until that moment.
    Reach(Stage, Instant),
}

/// What gives the next event.
#[derive(Debug, PartialEq)]
pub enum Next {
    /// For at most [`Machine::longest_rest`].
    Rest,
    Look,
    AwaitLoad,
}

/// One listing of the folder, and when it began.
#[derive(Clone)]
struct Look {
    listing: Arc<Listing>,
    began: Instant,
}

pub struct Machine {
    patience: Duration,
    /// What the published views were read from.
    served: Arc<Listing>,
    latest: Look,
    /// What is being loaded, and since when.
    job: Option<(Look, Instant)>,
    /// The published views are less than the loader's last.
    is_behind: bool,
    due: Option<i64>,

    /// The next load may have to read every file, which the start did not.
    pub is_in_place: bool,
}

impl Machine {
    pub fn new(served: Arc<Listing>, due: Option<i64>, patience: Duration, now: Now) -> Self {
        Self {
            patience,
            latest: Look { listing: served.clone(), began: now.instant },
            served,
            job: None,
            is_behind: false,
            due,

            is_in_place: false,
        }
    }

    pub fn step<Views>(&mut self, event: Event<Views>, now: Now) -> (Vec<Action<Views>>, Next) {
        match event {
            Event::Rested { is_quiet: true } if self.has_nothing_to_do(now) => {
                (vec![Action::Confirm], Next::Rest)
            }
            Event::Rested { .. } => (Vec::new(), self.look(now)),
            Event::Looked(Ok(listing)) => (self.load(listing, now), Next::AwaitLoad),
            Event::Looked(Err(outage)) => (self.close(outage), Next::Rest),
            Event::Loaded(Ok(loaded)) => self.serve(loaded, now),
            Event::Loaded(Err(outage)) => {
                self.job = None;
                (self.close(outage), Next::Rest)
            }
            Event::StillLoading => (self.bear_with_the_load(now), Next::Rest),
        }
    }

    pub fn longest_rest(&self, now: Now) -> Duration {
        // With a job, the waiting is done on its result.
        if self.job.is_some() && !now.is_closed {
            return Duration::ZERO;
        }
        self.until_due(now).unwrap_or(Duration::MAX).max(Duration::from_millis(10))
    }

    fn until_due(&self, now: Now) -> Option<Duration> {
        let left = self.due?.saturating_mul(1000).saturating_sub(now.millisecond);
        Some(Duration::from_millis(left.max(0).cast_unsigned()))
    }

    fn has_nothing_to_do(&self, now: Now) -> bool {
        self.job.is_none()
            && !self.is_behind
            && self.until_due(now) != Some(Duration::ZERO)
            && !now.is_closed
    }

    fn look(&mut self, now: Now) -> Next {
        self.latest.began = now.instant;
        Next::Look
    }

    /// One load runs at a time.
    fn load<Views>(&mut self, listing: Arc<Listing>, now: Now) -> Vec<Action<Views>> {
        self.latest.listing = listing.clone();
        if self.job.is_some() {
            return Vec::new();
        }
        self.job = Some((self.latest.clone(), now.instant));
        let is_forced = std::mem::take(&mut self.is_behind) || now.is_closed;
        vec![Action::Load { listing, is_forced }]
    }

    /// A call that waits can then go on, to be refused.
    fn close<Views>(&mut self, outage: Outage) -> Vec<Action<Views>> {
        self.due = None;
        vec![Action::Close(outage), Action::Reach(Stage::Loaded, self.latest.began)]
    }

    fn serve<Views>(&mut self, loaded: Loaded<Views>, now: Now) -> (Vec<Action<Views>>, Next) {
        let Some((look, started)) = self.job.take() else { return (Vec::new(), Next::Rest) };
        (self.served, self.due) = (look.listing, loaded.due);

        self.is_in_place &= loaded.views.is_none();
        let is_late = now.instant - started > LATE;
        let outdated = self.outdated(is_late);
        let mut actions = match loaded.views {
            Some(views) => vec![Action::Publish(views, self.served.clone(), outdated)],
            None => vec![Action::Relabel(self.served.clone()), Action::Withdraw(outdated)],
        };
        actions.extend([Action::Confirm, Action::Reach(Stage::Loaded, look.began)]);
        actions.extend(is_late.then_some(Action::Reach(Stage::Withdrawn, self.latest.began)));
        // The looks that came during the job have not been loaded.
        (actions, if look.began < self.latest.began { self.look(now) } else { Next::Rest })
    }

    fn bear_with_the_load<Views>(&mut self, now: Now) -> Vec<Action<Views>> {
        let Some((look, started)) = &self.job else { return Vec::new() };
        let taken = now.instant - *started;
        let is_overdue = taken > self.time_allowed(&look.listing);
        let mut actions = Vec::from_iter(is_overdue.then_some(Action::Close(Outage::Overdue)));
        actions.push(Action::Withdraw(self.outdated(taken > LATE)));
        actions
            .extend((taken > LATE).then_some(Action::Reach(Stage::Withdrawn, self.latest.began)));
        actions
    }

    /// A deleted file goes at once. An edit may be a withdrawal too, so once loading `is_late`,
    /// what it replaces goes as well.
    fn outdated(&mut self, is_late: bool) -> Changes {
        let changes = Changes::between(&self.served, &self.latest.listing);
        let outdated = if is_late { changes } else { changes.deletions_alone() };
        self.is_behind |= !outdated.is_empty();
        outdated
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
