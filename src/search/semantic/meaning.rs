//! Search by meaning: a vector for each heading and each part of an article.

use super::vector::Vector;
use crate::catalog::Approved;
use crate::neural::{Embedder, Pooling};
use crate::search::chunks;
use anyhow::Result;
use content::{Article, Digest, text};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};
use std::ops::ControlFlow;
use std::sync::Arc;

/// Few enough that a query never waits long behind them.
const BATCH: usize = 8;
const SOFTNESS: f64 = 0.1;

/// Told how many texts are done, of how many, it may stop the work.
pub type Progress<'a> = &'a mut dyn FnMut(usize, usize) -> ControlFlow<()>;
/// The hash of a text.
pub type Key = [u8; 16];

/// An article's vectors: those of its headings, then two for each of its parts.
#[derive(Deserialize, Serialize)]
pub struct Embedded {
    #[serde(skip)]
    keys: Vec<Key>,
    pub vectors: Vec<Arc<Vector>>,
    headings: usize,
}

/// How near a query is to each heading and each part of one article.
pub struct Nearness {
    pub headings: Vec<f32>,
    /// The cosines of each part's heading and of the part itself.
    pub parts: Vec<[f32; 2]>,
}

impl Nearness {
    /// The best cosine, and its mean with a soft maximum, which asks more of a long article;
    /// then the cosine of one part.
    pub fn summed_up(&self, part: usize) -> [f64; 3] {
        let all = || {
            let parts = self.parts.iter().map(|[heading, part]| heading.max(*part));
            self.headings.iter().copied().chain(parts).map(f64::from)
        };
        let soft = SOFTNESS
            * (all().map(|cosine| (cosine / SOFTNESS).exp()).sum::<f64>() / all().count() as f64)
                .ln();
        let nearest = all().fold(-1.0, f64::max);
        [
            nearest,
            nearest.midpoint(soft),
            self.parts.get(part).map_or(0.0, |[_, own]| f64::from(*own)),
        ]
    }
}

/// How one kind of model spreads its cosines.
pub struct Spread {
    /// The cosine of a query and an article that has nothing to do with it.
    unrelated: f64,
    /// What a cosine is worth beside words, in the choice of an article's best part.
    pub worth: f64,
}

impl Spread {
    pub fn of(pooling: Option<Pooling>) -> Self {
        match pooling {
            Some(Pooling::Mean) => Self { unrelated: 0.25, worth: 16.0 },
            _ => Self { unrelated: 0.58, worth: 32.0 },
        }
    }

    /// The mean of each article's best cosine. A few unrelated ones steady a tiny catalogue.
    pub fn usual_among(&self, cosines: &[f32]) -> f64 {
        const UNSEEN: f64 = 5.0;
        let sum: f64 = cosines.iter().copied().map(f64::from).sum();
        (sum + UNSEEN * self.unrelated) / (cosines.len() as f64 + UNSEEN)
    }
}

impl Embedded {
    pub fn nearest(&self, query: &Vector) -> f32 {
        self.vectors.iter().map(|vector| vector.cosine(query)).fold(-1.0, f32::max)
    }

    pub fn nearness(&self, query: &Vector) -> Nearness {
        let mut headings: Vec<f32> =
            self.vectors.iter().map(|vector| vector.cosine(query)).collect();
        Nearness {
            parts: headings.split_off(self.headings.min(headings.len())).as_chunks().0.to_vec(),
            headings,
        }
    }
}

pub struct Meanings {
    pub embedder: Arc<Embedder>,
    /// By text, so that an edit embeds only the parts that it changed.
    pub vectors: FxHashMap<Key, Arc<Vector>>,
    pub articles: FxHashMap<Digest, Arc<Embedded>>,
}

impl Meanings {
    pub fn new(embedder: Arc<Embedder>, known: Vec<(Key, Arc<Vector>)>) -> Self {
        Self { embedder, vectors: known.into_iter().collect(), articles: FxHashMap::default() }
    }

    /// Embeds what is new, for as long as `progress` lets it, and returns the number of texts.
    pub fn cover(&mut self, articles: &[Approved], progress: Progress) -> Result<usize> {
        let wanted: FxHashSet<Digest> =
            articles.iter().map(|article| article.indexed_digest()).collect();
        self.articles.retain(|digest, _| wanted.contains(digest));
        let (mut waiting, mut missing) = (Vec::new(), FxHashMap::default());
        for article in
            articles.iter().filter(|article| !self.articles.contains_key(&article.indexed_digest()))
        {
            let (texts, headings) = texts(article);
            let keys: Vec<Key> = texts.iter().map(|text| key(text)).collect();
            let new = keys.iter().zip(texts).filter(|(key, _)| !self.vectors.contains_key(*key));
            let new: Vec<_> = new.collect();
            // A small edit goes first, so that it never waits behind a large import.
            let order = (new.len(), waiting.len());
            for (key, text) in new {
                missing.entry(*key).or_insert((order, text));
            }
            waiting.push((article.indexed_digest(), keys, headings));
        }
        let mut missing = Vec::from_iter(missing);
        missing.sort_unstable_by_key(|(_, (order, _))| *order);
        let mut done = 0;
        for batch in missing.chunks(BATCH) {
            let vectors = self
                .embedder
                .embed(&batch.iter().map(|(_, (_, text))| text.as_str()).collect::<Vec<_>>())?;
            self.vectors.extend(
                batch
                    .iter()
                    .zip(vectors)
                    .map(|((key, _), numbers)| (*key, Arc::new(Vector::new(&numbers)))),
            );
            done += batch.len();
            if progress(done, missing.len()).is_break() {
                break;
            }
        }
        for (digest, keys, headings) in waiting {
            if let Some(vectors) = keys.iter().map(|key| self.vectors.get(key).cloned()).collect() {
                self.articles.insert(digest, Arc::new(Embedded { keys, vectors, headings }));
            }
        }
        if done == missing.len() {
            let used: FxHashSet<&Key> =
                self.articles.values().flat_map(|article| &article.keys).collect();
            self.vectors.retain(|key, _| used.contains(key));
        }
        Ok(done)
    }
}

fn key(text: &str) -> Key {
    let hash = Sha256::digest(text);
    std::array::from_fn(|at| hash[at])
}

/// What is embedded of an article, and how many of those texts are headings. Each part then has
/// two: its section's heading, and itself. Texts that are the same share a vector.
fn texts(article: &Article) -> (Vec<String>, usize) {
    let others = [article.summary.clone(), article.tags.join(", "), article.extra_text()];
    let mut texts = vec![article.title.clone()];
    texts.extend(
        others
            .into_iter()
            .chain(article.phrasings().map(|(text, _)| text.to_owned()))
            .filter(|text| !text.trim().is_empty()),
    );
    let (headings, title) = (texts.len(), text::whole_words(&article.title, 120));
    for part in chunks::of(article) {
        let words = chunks::words(part.text(article));
        let (label, whole) = match part.heading {
            "" => (None, format!("{title}. {}", words.trim())),
            heading => (
                Some(format!("{title}. {heading}")),
                format!("{title}. {heading}. {}", words.trim()),
            ),
        };
        // A part that is only a heading, or that has none, has one text twice.
        let whole = label.clone().filter(|_| words.trim().is_empty()).unwrap_or(whole);
        texts.extend([label.unwrap_or_else(|| whole.clone()), whole]);
    }
    (texts, headings)
}
