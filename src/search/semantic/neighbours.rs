//! Finds the articles that are nearest in meaning to a query. A small catalogue is compared whole.
//! In a large one, a sketch of one bit a number picks the few articles that are worth comparing.

use super::meaning::{Embedded, Spread};
use super::sketches::Sketches;
use super::vector::Vector;
use crate::neural::Embedder;
use crate::search::table::Table;
use anyhow::Result;
use std::borrow::Cow;
use std::io;
use std::sync::{Arc, OnceLock};

/// Up to so many vectors, every one is compared.
const EXACT_VECTORS: usize = 16_000;
/// Past that, the usual cosine is taken from evenly spaced articles with about so many vectors.
const SAMPLED_VECTORS: usize = 2_000;

pub struct Neighbours {
    pub embedder: Arc<Embedder>,
    /// By place.
    pub embedded: Table<Arc<Embedded>>,
    /// None in a small catalogue.
    pub sketches: Option<Sketches>,
    /// What the usual cosine is taken from, once it has been read.
    pub sample: OnceLock<Vec<Arc<Embedded>>>,
}

pub struct Nearest {
    /// The places of the articles that may be the nearest, each with its best cosine.
    pub cosines: Vec<(usize, f32)>,
    /// The best cosine of the usual article.
    pub usual: f64,
}

impl Neighbours {
    pub fn new(embedder: Arc<Embedder>, embedded: Vec<Arc<Embedded>>) -> Self {
        let vectors = Vec::from_iter(embedded.iter().map(|article| &article.vectors[..]));
        let count: usize = vectors.iter().map(|own| own.len()).sum();
        let sketches = (count > EXACT_VECTORS).then(|| Sketches::of(&vectors));
        Self { embedder, embedded: Table::Held(embedded), sketches, sample: OnceLock::new() }
    }

    /// A text with no word has no meaning, whatever the model makes of it.
    pub fn embed(&self, query: &str) -> Result<Option<Vector>> {
        let embed = || Ok(Vector::new(&self.embedder.embed(&[query])?.concat()));
        query.contains(char::is_alphanumeric).then(embed).transpose()
    }

    pub fn nearest(&self, query: &Vector) -> io::Result<Nearest> {
        let sampled = Vec::from_iter(self.sample()?.iter().map(|article| article.nearest(query)));
        let usual = Spread::of(Some(self.embedder.pooling())).usual_among(&sampled);
        let compare = |place: usize| Ok((place, self.embedded.get(place)?.nearest(query)));
        let cosines = match &self.sketches {
            None => sampled.into_iter().enumerate().collect(),
            Some(sketches) => {
                sketches.shortlist(query).into_iter().map(compare).collect::<io::Result<_>>()?
            }
        };
        Ok(Nearest { cosines, usual })
    }

    fn sample(&self) -> io::Result<&[Arc<Embedded>]> {
        if let Some(sample) = self.sample.get() {
            return Ok(sample);
        }
        let step = self.sketches.as_ref().map_or(1, |all| all.len() / SAMPLED_VECTORS);
        let places = (0..self.embedded.len()).step_by(step.max(1));
        let sample = places.map(|place| self.embedded.get(place).map(Cow::into_owned));
        let sample = sample.collect::<io::Result<_>>()?;
        Ok(self.sample.get_or_init(|| sample))
    }
}
