//! All that is costly to make and outlives a reload: the segments, and with a model the vectors.

use super::segment::Segment;
use crate::catalog::Approved;
use crate::search::semantic::meaning::{Meanings, Progress};
use anyhow::Result;
use content::text::Language;
use content::{Article, Digest};
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// Bounds the memory of one build, and the most that an edit can cause to be rebuilt.
const SEGMENT_ARTICLES: usize = 50_000;

/// An entry or a vector stands for any article with its digest, so none can be stale.
pub struct SegmentCache {
    /// For the articles that name none.
    pub language: Option<Language>,
    /// The largest first. An edit adds a small one and leaves the rest.
    pub segments: Vec<Arc<Segment>>,
    pub meanings: Option<Meanings>,
}

impl SegmentCache {
    /// Returns the number of texts that it embedded. `progress` can stop the embedding alone.
    pub fn cover(&mut self, articles: &[Approved], progress: Progress) -> Result<usize> {
        let wanted: FxHashSet<Digest> =
            articles.iter().map(|article| article.indexed_digest()).collect();
        let live = |segment: &Segment| {
            segment.entries.iter().filter(|entry| wanted.contains(&entry.digest)).count()
        };
        self.segments.retain(|segment| 4 * live(segment) > segment.entries.len());
        // Sizes at least double along the list, so there are few segments and few rebuilds.
        let mut missing =
            articles.len().saturating_sub(self.segments.iter().map(|segment| live(segment)).sum());
        while let Some(small) =
            self.segments.pop_if(|last| live(last) < (2 * missing).min(SEGMENT_ARTICLES / 2))
        {
            missing += live(&small);
        }
        let mut lacking = wanted;
        self.segments.iter().flat_map(|segment| &segment.entries).for_each(|entry| {
            lacking.remove(&entry.digest);
        });
        let missing: Vec<&Article> = articles
            .iter()
            .map(|article| &**article)
            .filter(|article| lacking.contains(&article.indexed_digest()))
            .collect();
        for (at, batch) in missing.chunks(SEGMENT_ARTICLES).enumerate() {
            let _ = progress(at * SEGMENT_ARTICLES, missing.len());
            self.segments.push(Arc::new(Segment::build(batch, self.language)?));
        }
        self.meanings.as_mut().map_or(Ok(0), |meanings| meanings.cover(articles, progress))
    }

    /// False while an article waits for its vectors.
    pub fn is_ready(&self, article: &Approved) -> bool {
        self.meanings
            .as_ref()
            .is_none_or(|meanings| meanings.articles.contains_key(&article.indexed_digest()))
    }
}
