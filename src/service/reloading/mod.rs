//! Keeps the views up with the data folder, on two threads. One reads, parses and indexes, for as
//! long as that takes. The other runs the machine, and so only looks at the folder and withdraws:
//! no file can hold it up.

mod loading;
mod machine;
#[cfg(test)]
mod tests;

pub(super) use machine::LATE;

use super::live::{self, Live, Views};
use crate::audit::Log;
use crate::diagnostics::Diagnostic;
use crate::policy::Policy;
use crate::sandbox::{Confined, Notifier};
use crate::store::{Listing, Opened, Outage, Watcher};
use anyhow::Result;
use jiff::Timestamp;
use loading::Loader;
use machine::{Action, Event, Loaded, Machine, Next, Now};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

/// A look or a load is overdue after this, plus ten times what the start took.
const PATIENCE: Duration = Duration::from_secs(20);

/// Gives `live` its first views, and starts the threads that keep them current.
pub fn start(
    live: &Live,
    (policy, log): (Arc<Policy>, Arc<Log>),
    (confined, notifier): (&Confined, Notifier),
    opened: Opened,
) -> Result<()> {
    let (begun, served) = (Instant::now(), opened.listing.clone());
    let (mut loader, views) = Loader::start(policy.clone(), log, opened)?;
    let patience = PATIENCE + 10 * begun.elapsed();
    let mut machine = Machine::new(served.clone(), loader.due, patience, now(live));
    machine.is_in_place = loader.is_in_place();
    let ((jobs, inbox), (outbox, results)) = (mpsc::channel(), mpsc::channel());
    confined.spawn("load", move || {
        let _ = inbox
            .iter()
            .try_for_each(|(listing, is_forced)| outbox.send(loader.load(listing, is_forced)));
    })?;
    views.iter().for_each(|view| view.set_listing(&served));
    live.expect_a_look_within(patience);
    live.publish(views);
    let reload_wait = live.reload_wait.clone();
    let watcher = Watcher::start(policy, (confined, notifier), served, move || reload_wait.wake())?;
    let mut driver = Driver { live: live.clone(), watcher, jobs, results, patience };
    confined.spawn("watch", move || {
        let _ = catch_unwind(AssertUnwindSafe(|| driver.run(machine)));
        Diagnostic::LoaderEnded.tell();
        // What is no longer watched may have been withdrawn.
        driver.live.close(Outage::Failed);
    })
}

fn now(live: &Live) -> Now {
    let millisecond = Timestamp::now().as_millisecond();
    Now { instant: Instant::now(), millisecond, is_closed: live.is_closed() }
}

/// The machine's clock, channels and folder.
struct Driver {
    live: Live,
    watcher: Watcher,
    jobs: Sender<(Arc<Listing>, bool)>,
    results: Receiver<Result<Loaded<Views>, Outage>>,
    patience: Duration,
}

impl Driver {
    /// Returns only if the other thread has failed.
    fn run(&mut self, mut machine: Machine) -> Option<()> {
        let mut next = Next::Rest;
        loop {
            let event = self.wait_for(next, &machine)?;
            let actions;
            (actions, next) = machine.step(event, now(&self.live));
            actions.into_iter().try_for_each(|action| self.perform(action))?;
        }
    }

    fn wait_for(&mut self, next: Next, machine: &Machine) -> Option<Event<Views>> {
        let pause = self.watcher.pause();
        self.live.expect_a_look_within(self.patience + 6 * pause);
        Some(match next {
            Next::Rest => {
                let longest = pause.min(machine.longest_rest(now(&self.live)));
                let is_woken = self.live.reload_wait.sleep(longest);
                Event::Rested { is_quiet: !is_woken && self.watcher.would_have_heard() }
            }
            Next::Look => Event::Looked(self.watcher.look()),
            Next::AwaitLoad => match self.results.recv_timeout(pause) {
                Ok(result) => Event::Loaded(result),
                Err(RecvTimeoutError::Timeout) => Event::StillLoading,
                Err(RecvTimeoutError::Disconnected) => return None,
            },
        })
    }

    fn perform(&self, action: Action<Views>) -> Option<()> {
        match action {
            Action::Load { listing, is_forced } => self.jobs.send((listing, is_forced)).ok()?,
            Action::Publish(views, listing, outdated) => {
                views.iter().for_each(|view| view.set_listing(&listing));
                let narrowed = (!outdated.is_empty())
                    .then(|| live::without(&views, |article| outdated.touch(article.sources())));
                match narrowed.unwrap_or(Ok(None)) {
                    Ok(narrowed) => self.live.publish(narrowed.unwrap_or(views)),
                    Err(outage) => self.live.close(outage),
                }
            }
            Action::Relabel(listing) => self.live.set_listing(&listing),
            Action::Withdraw(outdated) if outdated.is_empty() => {}
            Action::Withdraw(outdated) => {
                self.live.withdraw(|article| outdated.touch(article.sources()))
            }
            Action::Close(outage) => self.live.close(outage),
            Action::Confirm => self.live.confirm(),
            Action::Reach(stage, moment) => self.live.reload_wait.reach(stage, moment),
        }
        Some(())
    }
}
