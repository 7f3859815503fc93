//! The articles that one reader may see, with all that is needed to search them. It is the same
//! whether they are in memory or in the stored index.

use super::exact_lookup::{self, Bucket};
use super::indexed::Indexed;
use super::inverted::Inverted;
use super::lexicon::Lexicon;
use super::segment_cache::SegmentCache;
use super::statistics::Statistics;
use super::word_sets::WordSets;
use crate::catalog::Approved;
use crate::neural::{Embedder, Pooling};
use crate::search::semantic::meaning::Embedded;
use crate::search::semantic::neighbours::Neighbours;
use crate::search::table::Table;
use anyhow::{Context, Result};
use content::Digest;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::io;
use std::sync::{Arc, OnceLock};

pub struct Searcher {
    /// Sorted by id. Translations may share one.
    pub articles: Table<Indexed>,
    pub names: Table<Bucket>,
    pub statistics: Arc<Statistics>,
    pub lexicon: Lexicon,
    /// With a model.
    pub neighbours: Option<Neighbours>,
    /// For the baseline ranker, once it has been asked.
    pub word_sets: OnceLock<Option<WordSets>>,
}

/// A model, and the vectors of each article.
type Embeddings = (Arc<Embedder>, Vec<Arc<Embedded>>);

impl Searcher {
    /// `articles` are sorted by id, and `segment_cache` covers them.
    pub fn new(articles: Vec<Approved>, segment_cache: &SegmentCache) -> Result<Self> {
        let mut entries: FxHashMap<Digest, _> = FxHashMap::default();
        for (number, segment) in segment_cache.segments.iter().enumerate() {
            entries.extend(segment.entries.iter().map(|entry| (entry.digest, (number, entry))));
        }
        let indexed = |(place, approved): (usize, Approved)| {
            let (segment, entry) = entries.remove(&approved.indexed_digest())?;
            Some(Indexed { place, approved, segment, entry: entry.clone() })
        };
        let articles: Option<Vec<_>> = articles.into_iter().enumerate().map(indexed).collect();
        let articles = articles.context("an article is not indexed")?;
        let vectors = segment_cache.meanings.as_ref().map(|known| {
            let each = articles
                .iter()
                .map(|article| known.articles.get(&article.indexed_digest()).cloned());
            let each = each.collect::<Option<_>>().context("an article is not embedded")?;
            anyhow::Ok((known.embedder.clone(), each))
        });
        let segments = segment_cache.segments.iter().map(|one| one.inverted.clone()).collect();
        Self::over(articles, segments, vectors.transpose()?)
    }

    /// The same with fewer articles, which needs no indexing.
    pub fn without(&self, is_withdrawn: impl Fn(&Approved) -> bool) -> Result<Self> {
        let mut kept = Vec::new();
        let mut vectors =
            self.neighbours.as_ref().map(|known| (known.embedder.clone(), Vec::new()));
        for article in self.articles.iter() {
            let article = article?.into_owned();
            if is_withdrawn(&article) {
                continue;
            }
            if let Some((known, (_, vectors))) = self.neighbours.as_ref().zip(vectors.as_mut()) {
                vectors.push(known.embedded.get(article.place)?.into_owned());
            }
            kept.push(Indexed { place: kept.len(), ..article });
        }
        Self::over(kept, self.lexicon.segments().cloned().collect(), vectors)
    }

    fn over(
        articles: Vec<Indexed>,
        segments: Vec<Arc<Inverted>>,
        vectors: Option<Embeddings>,
    ) -> Result<Self> {
        let statistics = Arc::new(Statistics::of(&articles));
        let names =
            articles.iter().map(|one| [exact_lookup::of_id(one.id.as_str()), one.entry.title]);
        Ok(Self {
            names: exact_lookup::table(names),
            lexicon: Lexicon::new(statistics.clone(), segments, &articles)?,
            articles: Table::Held(articles),
            statistics,
            neighbours: vectors.map(|(embedder, vectors)| Neighbours::new(embedder, vectors)),
            word_sets: OnceLock::new(),
        })
    }

    pub fn article(&self, place: usize) -> io::Result<Indexed> {
        self.articles.get(place).map(Cow::into_owned)
    }

    /// More than one where translations share the id.
    pub fn with_id(&self, id: &str) -> io::Result<Vec<Indexed>> {
        let places = exact_lookup::places(&self.names, exact_lookup::of_id(id))?.into_iter();
        let found: Vec<Indexed> =
            places.map(|place| self.article(place)).collect::<Result<_, _>>()?;
        Ok(found.into_iter().filter(|article| article.id.as_str() == id).collect())
    }

    /// An article's other translations.
    pub fn translations(&self, article: &Indexed) -> io::Result<Vec<Indexed>> {
        self.statistics.translations(article.place).map(|place| self.article(place)).collect()
    }

    /// How the model pools, which tells its kind.
    pub fn pooling(&self) -> Option<Pooling> {
        self.neighbours.as_ref().map(|known| known.embedder.pooling())
    }

    pub fn word_sets(&self) -> io::Result<&WordSets> {
        let sets = self.word_sets.get_or_init(|| WordSets::of(&self.articles).ok());
        sets.as_ref().ok_or_else(|| io::Error::other("the articles cannot be read"))
    }
}
