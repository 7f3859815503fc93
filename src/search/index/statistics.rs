//! What is known of one reader's articles as a whole. An article outside the list counts for
//! nothing here, so it cannot show through a score or a corrected spelling.

use super::indexed::Indexed;
use super::inverted::{ARTICLE_FIELDS, BODY};
use content::text::Language;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use std::hash::BuildHasher;

const FIELD_WEIGHTS: [f32; ARTICLE_FIELDS] = [3.0, 1.5, 1.0, 1.0];
/// BM25's b: how far a long field's counts are discounted.
const LENGTH_DISCOUNT: f32 = 0.75;
/// Rarity is judged as if there were this many more articles, which steadies tiny catalogues.
const UNSEEN_ARTICLES: f64 = 10.0;

#[derive(Deserialize, Serialize)]
pub struct Statistics {
    pub languages: Vec<Language>,
    /// The language of the most articles. English wins a tie.
    pub usual_language: Option<Language>,
    /// When the first article expires, in seconds since 1970.
    pub expires: Option<i64>,
    /// It changes whenever an article does.
    pub version: u64,
    pub mean_part_length: f32,
    /// What one occurrence counts for, by place and field.
    pub worth: Vec<[f32; ARTICLE_FIELDS]>,
    /// For each place, the first of its translations and the next. Empty where no article has any.
    kin: Vec<(u32, Option<u32>)>,
    /// The articles, with translations counted once.
    family_count: usize,
    /// The places whose id is that of the place before.
    repeated_ids: Vec<u32>,
}

impl Statistics {
    pub fn of(articles: &[Indexed]) -> Self {
        let mut languages: Vec<Language> = Vec::new();
        for language in articles.iter().flat_map(Indexed::read_as) {
            if !languages.contains(language) {
                languages.push(*language);
            }
        }
        let count =
            |language| articles.iter().filter(|one| one.entry.language == Some(language)).count();
        let known = languages.iter().copied().filter(|language| count(*language) > 0);
        let usual_language =
            known.max_by_key(|language| (count(*language), *language == Language::ENGLISH));
        let words: u64 = articles.iter().map(|one| u64::from(one.entry.lengths[BODY])).sum();
        let parts: usize = articles.iter().map(|one| one.entry.parts.len()).sum();
        let versions = articles.iter().map(|one| FxBuildHasher.hash_one(one.indexed_digest()));
        let repeats = articles.windows(2).filter(|pair| pair[0].id == pair[1].id);
        let (kin, family_count) = kin(articles);
        Self {
            languages,
            usual_language,
            expires: articles.iter().filter_map(|one| one.until()).min(),
            version: versions.fold(0, u64::wrapping_add),
            mean_part_length: words.max(1) as f32 / parts.max(1) as f32,
            worth: worth(articles),
            kin,
            family_count,
            repeated_ids: repeats.map(|pair| pair[1].place as u32).collect(),
        }
    }

    /// One number for an article and all its translations.
    pub fn family(&self, place: usize) -> usize {
        self.kin.get(place).map_or(place, |(first, _)| *first as usize)
    }

    /// The places of an article's other translations.
    pub fn translations(&self, place: usize) -> impl Iterator<Item = usize> {
        let next = |at: &usize| Some(self.kin.get(*at)?.1? as usize).filter(|next| next > at);
        std::iter::successors(Some(self.family(place)), next).filter(move |other| *other != place)
    }

    /// How many articles are at `places`, with translations counted once.
    pub fn families_among(&self, places: impl ExactSizeIterator<Item = u32>) -> usize {
        if self.kin.is_empty() {
            return places.len();
        }
        places.map(|place| self.family(place as usize)).collect::<rustc_hash::FxHashSet<_>>().len()
    }

    /// Translations may share an id. This tells the places that have none of their own.
    pub fn repeats_an_id(&self, place: usize) -> bool {
        self.repeated_ids.binary_search(&(place as u32)).is_ok()
    }

    /// Idf on a scale where a word that one article holds, or none, is 1 in any catalogue.
    pub fn rarity(&self, holders: usize) -> f64 {
        let idf = |holders: usize| {
            ((self.family_count as f64 + UNSEEN_ARTICLES + 1.0) / (holders as f64 + 0.5)).ln()
        };
        idf(holders.max(1)) / idf(1)
    }
}

/// With the number of families.
fn kin(articles: &[Indexed]) -> (Vec<(u32, Option<u32>)>, usize) {
    let family = |place: &u32| articles[*place as usize].family();
    let mut places = Vec::from_iter(0..articles.len() as u32);
    places.sort_by_key(family);
    let (mut kin, mut count) = (vec![(0, None); places.len()], 0);
    for group in places.chunk_by(|left, right| family(left) == family(right)) {
        count += 1;
        for (at, place) in group.iter().enumerate() {
            kin[*place as usize] = (group[0], group.get(at + 1).copied());
        }
    }
    (if count < articles.len() { kin } else { Vec::new() }, count)
}

fn worth(articles: &[Indexed]) -> Vec<[f32; ARTICLE_FIELDS]> {
    let means: [f32; ARTICLE_FIELDS] = std::array::from_fn(|field| {
        let lengths = articles.iter().map(|one| u64::from(one.entry.lengths[field]));
        let lengths = lengths.filter(|length| *length > 0);
        lengths.clone().sum::<u64>().max(1) as f32 / lengths.count().max(1) as f32
    });
    let worth = |one: &Indexed, field: usize| {
        let length = one.entry.lengths[field] as f32 / means[field];
        FIELD_WEIGHTS[field] / (1.0 - LENGTH_DISCOUNT + LENGTH_DISCOUNT * length)
    };
    articles.iter().map(|one| std::array::from_fn(|field| worth(one, field))).collect()
}
