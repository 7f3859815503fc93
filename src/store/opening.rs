//! Puts the files, the stored index and the model together.

use super::INDEX_FILE;
use super::file_cache::{FileCache, Files};
use super::history::History;
use super::index_file::{IndexFile, OtherFormat, Snapshot, Vectors};
use super::listing::Listing;
use super::outage::Outage;
use super::parser::Parser;
use crate::neural::{self, Embedder};
use crate::policy::{OnInvalid, Policy, Ranker};
use crate::sandbox::Confined;
use crate::search::{Meanings, SegmentCache};
use anyhow::{Context, Result};
use content::{Level, Problem};
use jiff::Timestamp;
use std::sync::Arc;
use std::time::Duration;

/// A model's folder may be anywhere, so its files are opened before confining and parsed after.
pub fn model_files(policy: &Policy, for_any_ranker: bool) -> Result<Option<neural::Files>> {
    if !for_any_ranker && policy.search.ranker != Ranker::Hybrid {
        return Ok(None);
    }
    neural::require()?;
    let folder = policy
        .search
        .model
        .as_ref()
        .context("the hybrid ranker needs search.model; run `supportkb model fetch`")?;
    neural::Files::open(&policy.resolve(folder)).map(Some)
}

/// The data folder as it is listed, with the model and the stored index. No article is read yet.
pub struct Opened {
    policy: Arc<Policy>,
    confined: Confined,
    parser: Parser,
    pub listing: Arc<Listing>,
    embedder: Option<Arc<Embedder>>,
    index: Result<Option<IndexFile>>,
    /// What the snapshot knew, for when the files have to be read after all.
    history: History,
}

impl Opened {
    pub fn new(
        policy: Arc<Policy>,
        (confined, parser): (&Confined, Parser),
        listing: Listing,
        model: Option<neural::Files>,
    ) -> Result<Self> {
        let embedder = load_model(model, confined)?;
        let index = IndexFile::open(confined, &policy, embedder.as_ref());
        let (confined, listing) = (confined.clone(), Arc::new(listing));
        Ok(Self { policy, confined, parser, listing, embedder, index, history: History::default() })
    }

    /// The catalogue in place, if the stored index has it exactly as the files would give it now.
    pub fn snapshot(&mut self) -> Option<Snapshot> {
        let found = self.index().map(|index| index.snapshot(&self.policy, &self.listing))?;
        let snapshot = found.map_err(|error| self.distrust_index(error)).ok()??;
        self.history.fragments.clone_from(&snapshot.fragments);
        // Loading the files gives the refusal, with its causes.
        let refuses = self.policy.data.on_invalid == OnInvalid::Refuse;
        (!refuses || snapshot.summary.counts.faults == 0).then_some(snapshot)
    }

    pub fn distrust_index(&mut self, cause: anyhow::Error) {
        self.index = Err(cause);
    }

    /// Every article, in memory. All that the stored index can still vouch for is taken from it.
    pub fn load(&mut self) -> Result<(FileCache, SegmentCache), Outage> {
        let stored = self.index().map(|index| Ok((index.files_and_segments()?, index.vectors()?)));
        let stored = stored.and_then(|read| read.map_err(|error| self.distrust_index(error)).ok());
        let ((files, segments), vectors) = stored.unwrap_or_default();
        let (mut file_cache, segment_cache) = self.caches(files, vectors)?;
        file_cache.index_problem = index_problem(&self.index, Level::Warning);
        Ok((file_cache, SegmentCache { segments, ..segment_cache }))
    }

    /// For a new index. Only the vectors, which are the costly part, are taken from the old one.
    pub fn load_for_rebuilding(&self) -> Result<(FileCache, SegmentCache), Outage> {
        // The new index takes a stamp for the content, which holds only once the stamp is settled.
        for file in self
            .listing
            .files
            .iter()
            .chain(&self.listing.others)
            .chain(&self.listing.lock)
            .chain(&self.listing.manifests)
        {
            while !file.stamp.is_settled(Timestamp::now()) {
                std::thread::sleep(Duration::from_millis(10));
            }
        }
        let vectors = self.index().and_then(|index| index.vectors().ok());
        self.caches(Files::new(), vectors.unwrap_or_default())
    }

    fn index(&self) -> Option<&IndexFile> {
        self.index.as_ref().ok()?.as_ref()
    }

    fn caches(&self, files: Files, vectors: Vectors) -> Result<(FileCache, SegmentCache), Outage> {
        let (reading, listing) = ((&self.confined, self.parser.clone()), self.listing.clone());
        let segment_cache = SegmentCache {
            language: self.policy.search.language,
            segments: Vec::new(),
            meanings: self.embedder.clone().map(|embedder| Meanings::new(embedder, vectors)),
        };
        Ok((
            FileCache::resume(
                self.policy.clone(),
                reading,
                (files, self.history.clone()),
                listing,
            )?,
            segment_cache,
        ))
    }
}

pub(super) fn load_model(
    model: Option<neural::Files>,
    confined: &Confined,
) -> Result<Option<Arc<Embedder>>> {
    model.map(|files| Embedder::load(files, confined).map(Arc::new)).transpose()
}

/// Why an index is not used, or not all of it. Damage is reported at `level`.
pub(super) fn index_problem(index: &Result<Option<IndexFile>>, level: Level) -> Option<Problem> {
    Some(match index {
        Ok(index) => {
            problem(Level::Warning, &format!("is outdated, since {}", index.as_ref()?.outdated()?))
        }
        Err(error) if error.is::<OtherFormat>() => {
            problem(Level::Warning, &format!("is ignored, since {error}"))
        }
        Err(error) => problem(level, &format!("is not used, since {error:#}")),
    })
}

pub(super) fn problem(level: Level, state: &str) -> Problem {
    Problem::new(level, INDEX_FILE, 1, format!("the stored index {state}; run `supportkb index`"))
}
