//! The segments that together hold a catalogue. An edit adds a small one and leaves the rest.

use super::segment::Segment;
use crate::catalog::{Article, Digest};
use crate::text::Language;
use anyhow::Result;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// The largest first. An entry stands for any article with its digest, so none can be stale.
#[derive(Clone, Default)]
pub struct Segments(pub Vec<Arc<Segment>>);

impl Segments {
    /// `language` is for the articles that name none.
    pub fn cover(&mut self, articles: &[Arc<Article>], language: Option<Language>) -> Result<()> {
        let wanted: FxHashSet<Digest> = articles.iter().map(|article| article.digest).collect();
        let live = |segment: &Segment| {
            segment.entries.iter().filter(|entry| wanted.contains(&entry.digest)).count()
        };
        self.0.retain(|segment| 4 * live(segment) > segment.entries.len());
        // Sizes at least double along the list, so there are few segments and few rebuilds.
        let mut missing =
            articles.len().saturating_sub(self.0.iter().map(|segment| live(segment)).sum());
        while let Some(small) = self.0.pop_if(|last| live(last) < 2 * missing) {
            missing += live(&small);
        }
        let held: FxHashSet<Digest> =
            self.0.iter().flat_map(|segment| &segment.entries).map(|entry| entry.digest).collect();
        let missing: Vec<&Article> = articles
            .iter()
            .map(Arc::as_ref)
            .filter(|article| !held.contains(&article.digest))
            .collect();
        if !missing.is_empty() {
            self.0.push(Arc::new(Segment::build(&missing, language)?));
        }
        Ok(())
    }
}
