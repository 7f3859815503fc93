//! From a listing of the data folder to the audiences' views. This is the slow half of a reload.

use super::machine::Loaded;
use crate::audit::{Event, Log};
use crate::policy::Policy;
use crate::search::SegmentCache;
use crate::service::audience_view::AudienceView;
use crate::service::live::Views;
use crate::store::{Catalog, Damage, FileCache, Listing, LoadSummary, Notice, Opened, Outage};
use anyhow::{Result, anyhow};
use jiff::Timestamp;
use rustc_hash::FxHashSet;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// `supportkb check` lists them all.
const MAX_LOGGED_PROBLEMS: usize = 1000;
/// Embedding takes turns with reading, so that an edit never waits behind a large import.
const EMBEDDING_TURN: Duration = Duration::from_millis(500);

pub struct Loader {
    policy: Arc<Policy>,
    reporter: Reporter,
    source: Source,
    /// When the views must be made again though no file has changed, in seconds since 1970.
    pub due: Option<i64>,
}

#[allow(clippy::large_enum_variant, reason = "a server has one")]
enum Source {
    /// The views read the stored index in place, until anything changes.
    InPlace(Opened, Damage),
    InMemory(FileCache, SegmentCache),
}

impl Loader {
    pub fn start(policy: Arc<Policy>, log: Arc<Log>, mut opened: Opened) -> Result<(Self, Views)> {
        let mut reporter = Reporter { log, logged: FxHashSet::default() };
        let (source, views, due) = match opened.snapshot() {
            Some(snapshot) => {
                reporter.report(snapshot.summary)?;
                let view = |stored| Arc::new(AudienceView::in_place(policy.clone(), stored));
                let views = snapshot.views.into_iter().map(view).collect();
                (Source::InPlace(opened, snapshot.damage), views, snapshot.next_change)
            }
            None => {
                let (file_cache, mut segment_cache) = opened.load()?;
                let catalog = file_cache.catalog(Timestamp::now())?;
                reporter.report(catalog.summary())?;
                catalog.check_servable(&policy)?;
                let views = views(&policy, &catalog, &mut segment_cache, Duration::MAX)?;
                (Source::InMemory(file_cache, segment_cache), views, catalog.next_change)
            }
        };
        Ok((Self { policy, reporter, source, due }, views))
    }

    pub fn is_in_place(&self) -> bool {
        matches!(self.source, Source::InPlace(..))
    }

    pub fn load(
        &mut self,
        listing: Arc<Listing>,
        is_forced: bool,
    ) -> Result<Loaded<Views>, Outage> {
        let views = self.new_views(listing, is_forced)?;
        Ok(Loaded { views, due: self.due })
    }

    fn new_views(
        &mut self,
        listing: Arc<Listing>,
        is_forced: bool,
    ) -> Result<Option<Views>, Outage> {
        let is_due = is_forced || self.due.is_some_and(|due| due <= Timestamp::now().as_second());
        let (file_cache, segment_cache) = match &mut self.source {
            Source::InMemory(file_cache, segment_cache) => (file_cache, segment_cache),
            Source::InPlace(opened, damage) => {
                let is_same = || {
                    Arc::ptr_eq(&listing, &opened.listing)
                        || listing.digest() == opened.listing.digest()
                };
                match damage.found() {
                    Some(cause) => opened.distrust_index(anyhow!("{cause}")),
                    None if !is_due && is_same() => return Ok(None),
                    None => {}
                }
                let (file_cache, segment_cache) = opened.load()?;
                self.source = Source::InMemory(file_cache, segment_cache);
                return self.new_views(listing, true);
            }
        };
        if !file_cache.update(listing)? && !is_due {
            return Ok(None);
        }
        let now = Timestamp::now();
        let catalog = file_cache.catalog(now)?;
        let views = views(&self.policy, &catalog, segment_cache, EMBEDDING_TURN)
            .map_err(|error| Outage::of_indexing(&error))?;
        let waiting =
            |articles: &[_]| articles.iter().filter(|one| !segment_cache.is_ready(one)).count();
        let is_whole = catalog.by_audience().iter().all(|list| waiting(list.articles()) == 0);
        self.due = if is_whole { catalog.next_change } else { Some(now.as_second()) };
        let mut summary = catalog.summary();
        summary.counts.articles -= waiting(catalog.articles());
        // Logged before any call sees it. A log that fails refuses the calls by itself.
        let _ = self.reporter.report(summary);
        Ok(Some(views))
    }
}

/// Articles that are not embedded within `patience` are left out.
fn views(
    policy: &Arc<Policy>,
    catalog: &Catalog,
    segment_cache: &mut SegmentCache,
    patience: Duration,
) -> Result<Views> {
    let start = Instant::now();
    let mut goes_on = |_, _| match start.elapsed() < patience {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    };
    segment_cache.cover(&catalog.every_version(), &mut goes_on)?;
    let view = |list| AudienceView::new(policy.clone(), list, segment_cache).map(Arc::new);
    catalog.by_audience().iter().map(view).collect()
}

struct Reporter {
    log: Arc<Log>,
    logged: FxHashSet<Notice>,
}

impl Reporter {
    /// Logs each fault and warning once, for as long as it lasts, then the counts.
    fn report(&mut self, LoadSummary { counts, notices }: LoadSummary) -> Result<()> {
        let new = notices.iter().filter(|notice| !self.logged.contains(notice));
        for notice in new.take(MAX_LOGGED_PROBLEMS) {
            self.log.record(&Event::problem(notice.clone()))?;
        }
        self.logged = notices.into_iter().collect();
        Ok(self.log.record(&Event::catalog(counts))?)
    }
}
