//! The library as it is now. It is replaced whole, so no call sees half a catalogue.

use super::{Library, Refusal};
use crate::audit::{Event, Log};
use crate::catalog::{Level, Problem};
use crate::neural::Files;
use crate::policy::Policy;
use crate::sandbox::Confined;
use crate::search::Indexes;
use crate::store::{self, Contents};
use crate::wire::Reason;
use anyhow::Result;
use jiff::Timestamp;
use rustc_hash::FxHashSet;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::watch;

/// `supportkb check` lists them all.
const MAX_LOGGED_PROBLEMS: usize = 1000;
/// Embedding takes turns with watching, so that it never holds a withdrawal back.
const EMBEDDING_TURN: Duration = Duration::from_millis(500);
const REPLACED: &str = "the data folder was replaced or removed, and the sandbox cannot follow it; \
    restart the server, and next time change the files inside the folder";
const FAILED: &str = "reloading the data folder failed; restart the server";

/// A library for each of the policy's [`views`], or why there is none.
type State = Result<Vec<Arc<Library>>, &'static str>;

/// Each different list of audiences that some caller has. The first is `data.audiences`.
pub(super) fn views(policy: &Policy) -> Vec<Vec<String>> {
    let anonymous = policy.http.allow_anonymous.then(|| policy.anonymous_audiences());
    let mut views = vec![policy.data.audiences.clone()];
    for audiences in policy.clients.iter().map(|client| client.audiences.clone()).chain(anonymous) {
        if !views.contains(&audiences) {
            views.push(audiences);
        }
    }
    views
}

#[derive(Clone)]
pub struct Live(watch::Receiver<State>);

impl Live {
    pub fn start(
        policy: Arc<Policy>,
        confined: &Confined,
        model: Option<Files>,
        log: Arc<Log>,
    ) -> Result<Self> {
        let (shelf, indexes) = store::open(policy.clone(), confined, model)?;
        let contents = shelf.contents(Timestamp::now());
        let mut loader = Loader { policy, log, indexes, logged: FxHashSet::default() };
        loader.report(&contents, 0)?;
        contents.check_servable(&loader.policy)?;
        let next_change = contents.next_change;
        let (state, live) = watch::channel(Ok(loader.libraries(&contents, Duration::MAX)?));
        confined.spawn("reload", move || {
            let publish = |contents| loader.publish(contents, &state);
            let _ = catch_unwind(AssertUnwindSafe(|| store::watch(shelf, next_change, publish)));
            // What is no longer watched may have been withdrawn.
            loader.close(FAILED, &state);
        })?;
        Ok(Self(live))
    }

    /// Waits for the next reload.
    pub async fn changed(&mut self) {
        if self.0.changed().await.is_err() {
            std::future::pending().await
        }
    }

    pub(super) fn library(&self, view: usize) -> Result<Arc<Library>, Refusal> {
        let state = self.0.borrow();
        state.as_ref().and_then(|libraries| libraries.get(view).cloned().ok_or(&FAILED)).map_err(
            |cause| {
                Refusal::new(
                    Reason::DataUnavailable,
                    format!("Refused. Tell the server's operator that {cause}."),
                )
            },
        )
    }
}

struct Loader {
    policy: Arc<Policy>,
    log: Arc<Log>,
    indexes: Indexes,
    logged: FxHashSet<Problem>,
}

impl Loader {
    /// Articles that are not embedded within `patience` are left out.
    fn libraries(&mut self, contents: &Contents, patience: Duration) -> Result<Vec<Arc<Library>>> {
        let start = Instant::now();
        let mut goes_on = |_, _| {
            if start.elapsed() < patience {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        self.indexes.cover(&contents.articles, &mut goes_on)?;
        let library = |audiences: &Vec<String>| {
            let seen = contents.articles.iter().filter(|article| {
                article.approval.admits(audiences) && self.indexes.is_ready(article)
            });
            Library::new(self.policy.clone(), seen.cloned().collect(), &self.indexes).map(Arc::new)
        };
        views(&self.policy).iter().map(library).collect()
    }

    /// Returns false while some articles still wait to be embedded.
    fn publish(&mut self, contents: Option<Contents>, state: &watch::Sender<State>) -> bool {
        let Some(contents) = contents else {
            self.close(REPLACED, state);
            return true;
        };
        let Ok(libraries) = self.libraries(&contents, EMBEDDING_TURN) else {
            self.close(FAILED, state);
            return true;
        };
        let waiting =
            contents.articles.iter().filter(|article| !self.indexes.is_ready(article)).count();
        // Logged before any call sees it. A log that fails refuses the calls by itself.
        let _ = self.report(&contents, waiting);
        drop(state.send_replace(Ok(libraries)));
        waiting == 0
    }

    fn close(&self, cause: &'static str, state: &watch::Sender<State>) {
        drop(state.send_replace(Err(cause)));
        let _ = self.log.record(&Event::DataUnavailable { cause });
    }

    /// Logs each fault and warning once, for as long as it lasts, then the counts.
    fn report(&mut self, contents: &Contents, waiting: usize) -> Result<()> {
        let grave = || contents.problems.iter().filter(|problem| problem.level <= Level::Warning);
        for problem in
            grave().filter(|problem| !self.logged.contains(problem)).take(MAX_LOGGED_PROBLEMS)
        {
            self.log.record(&Event::Problem(problem.clone()))?;
        }
        self.logged = grave().cloned().collect();
        Ok(self.log.record(&Event::Catalog {
            articles: contents.articles.len() - waiting,
            problems: contents.count(Level::Fault),
            withheld: contents.count(Level::Withheld),
            ignored: contents.count(Level::Ignored),
        })?)
    }
}
