//! The audiences' views as they are now. They are replaced whole, so no call sees half a catalogue.

use super::audience_view::AudienceView;
use super::refusal::Refusal;
use super::reload_wait::ReloadWait;
use crate::audit::{Event, Log};
use crate::catalog::Approved;
use crate::policy::Policy;
use crate::sandbox::Confined;
use crate::store::{Listing, Outage, check_identity};
use jiff::Timestamp;
use parking_lot::Mutex;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use tokio::sync::watch;

/// One for each of the policy's views.
pub(super) type Views = Vec<Arc<AudienceView>>;

#[derive(Clone)]
pub struct Live {
    state: watch::Sender<Result<Views, Outage>>,
    changes: watch::Receiver<Result<Views, Outage>>,
    /// When the folder must next have been looked at.
    deadline: Arc<Mutex<Instant>>,
    /// When the views were last found to match the folder.
    confirmed: Arc<Mutex<Instant>>,
    /// Set once there are views.
    started: Arc<OnceLock<()>>,
    /// Turns true, for good, once the data folder is found to have been replaced.
    replaced: watch::Sender<bool>,
    pub(super) reload_wait: Arc<ReloadWait>,
    log: Arc<Log>,
}

impl Live {
    /// It has no views yet. A call that needs one waits.
    pub fn new(log: Arc<Log>) -> Self {
        let (state, changes) = watch::channel(Ok(Views::new()));
        let [deadline, confirmed] = [(); 2].map(|()| Arc::new(Mutex::new(Instant::now())));
        Self {
            state,
            changes,
            deadline,
            confirmed,
            started: Arc::default(),
            replaced: watch::Sender::new(false),
            reload_wait: Arc::default(),
            log,
        }
    }

    pub fn wait_for_the_start(&self) {
        self.started.wait();
    }

    pub fn has_started(&self) -> bool {
        self.started.get().is_some()
    }

    /// The server must then stop, since only a new one can read the new folder.
    pub fn is_replaced(&self) -> bool {
        *self.replaced.borrow()
    }

    pub async fn until_replaced(&self) {
        let _ = self.replaced.subscribe().wait_for(|replaced| *replaced).await;
    }

    /// Looks now, where the watcher may take a moment.
    pub fn finds_it_replaced(&self, policy: &Policy, confined: &Confined) -> bool {
        if check_identity(policy, confined) == Err(Outage::Replaced) {
            self.close(Outage::Replaced);
        }
        self.is_replaced()
    }

    /// Waits for the next reload.
    pub async fn changed(&mut self) {
        // This holds a sender, so the channel never closes.
        let _ = self.changes.changed().await;
    }

    /// Expiry is checked here, so it depends on no other thread.
    pub(super) fn view(&self, view: usize) -> Result<Arc<AudienceView>, Refusal> {
        self.wait_for_the_start();
        if Instant::now() > *self.deadline.lock() && !self.is_closed() {
            self.close(Outage::Overdue);
        }
        let now = Timestamp::now().as_second();
        let has_passed = |until: Option<i64>| until.is_some_and(|until| until <= now);
        let current = || {
            self.state
                .borrow()
                .as_ref()
                .map_err(|outage| *outage)?
                .get(view)
                .cloned()
                .ok_or(Outage::Failed)
        };
        let mut found = current();
        while found.as_ref().is_ok_and(|found| has_passed(found.expires())) {
            self.withdraw(|article| has_passed(article.until()));
            found = current();
        }
        Ok(found?)
    }

    pub(super) fn expect_a_look_within(&self, patience: Duration) {
        *self.deadline.lock() = Instant::now() + patience;
    }

    pub(super) fn confirm(&self) {
        *self.confirmed.lock() = Instant::now();
    }

    pub fn age(&self) -> Duration {
        self.confirmed.lock().elapsed()
    }

    pub fn served(&self) -> usize {
        self.view(0).map_or(0, |view| view.searcher().articles.len())
    }

    pub(super) fn is_closed(&self) -> bool {
        self.state.borrow().is_err()
    }

    pub(super) fn publish(&self, views: Views) {
        self.state.send_modify(|state| {
            *state = Ok(views);
            self.started.get_or_init(|| ());
        });
    }

    /// The views that are served are also those of `listing`.
    pub(super) fn set_listing(&self, listing: &Arc<Listing>) {
        self.state.borrow().iter().flatten().for_each(|view| view.set_listing(listing));
    }

    /// Takes articles out of what is served, without parsing or indexing anything.
    pub(super) fn withdraw(&self, is_withdrawn: impl Fn(&Approved) -> bool) {
        let mut failure = None;
        self.state.send_if_modified(|state| {
            let narrowed =
                state.as_ref().ok().and_then(|views| without(views, is_withdrawn).transpose());
            failure = narrowed.as_ref().and_then(|views| views.as_ref().err().copied());
            narrowed.map(|narrowed| *state = narrowed).is_some()
        });
        if let Some(outage) = failure {
            let _ = self.log.record(&Event::data_unavailable(outage));
        }
    }

    /// Refuses every call until the next [`Self::publish`].
    pub(super) fn close(&self, outage: Outage) {
        if self.state.borrow().as_ref().err() != Some(&outage) {
            drop(self.state.send_replace(Err(outage)));
            let _ = self.log.record(&Event::data_unavailable(outage));
            self.replaced.send_if_modified(|replaced| {
                outage == Outage::Replaced && !std::mem::replace(replaced, true)
            });
        }
    }
}

/// None where nothing is withdrawn.
pub(super) fn without(
    views: &Views,
    is_withdrawn: impl Fn(&Approved) -> bool,
) -> Result<Option<Views>, Outage> {
    for article in views.iter().flat_map(|view| view.searcher().articles.iter()) {
        if is_withdrawn(&*article.map_err(|_| Outage::IndexChanged)?) {
            let narrowed = views.iter().map(|view| view.without(&is_withdrawn).map(Arc::new));
            return narrowed
                .collect::<Result<_, _>>()
                .map(Some)
                .map_err(|error| Outage::of_indexing(&error));
        }
    }
    Ok(None)
}
