//! Whether words that stand together in a query stand together in a part too.

use crate::search::query::terms::QueryVariant;
use crate::search::{analysis, chunks};
use compact_str::CompactString;
use content::text::{Language, words};
use rustc_hash::FxHashMap;

/// How far apart two terms may be in the query, and two words in the text, grammar included.
const TERMS_APART: usize = 2;
const WORDS_APART: usize = 3;

/// The number of a term, and how well a word matches it.
type Spotted = (usize, f32);

/// Tells which term a word of a text stands for, and remembers it.
pub struct Spotter<'a> {
    variant: &'a QueryVariant,
    /// The first two bytes of each key. Stemming is slow, and keeps them.
    starts: Vec<&'a [u8]>,
    known: FxHashMap<(&'a [Language], CompactString), Option<Spotted>>,
}

impl<'a> Spotter<'a> {
    pub fn new(variant: &'a QueryVariant) -> Self {
        let keys = variant.terms.iter().flat_map(|term| &term.variants);
        let mut starts: Vec<&[u8]> =
            keys.map(|(key, _)| &key.as_bytes()[..key.len().min(2)]).collect();
        starts.dedup();
        Self { variant, starts, known: FxHashMap::default() }
    }

    /// The weight of the terms that `text` has beside a neighbour of theirs.
    pub fn adjacent(&mut self, text: &str, languages: &'a [Language]) -> f64 {
        let terms = &self.variant.terms;
        if terms.len() < 2 {
            return 0.0;
        }
        let text = chunks::words(text);
        let spot =
            |(at, word)| self.spot(word, languages).map(|(term, quality)| (at, term, quality));
        let spots: Vec<(usize, usize, f32)> =
            words::split(&text).enumerate().filter_map(spot).collect();
        let mut paired = vec![0.0_f32; terms.len()];
        for (next, (at, term, quality)) in (1..).zip(&spots) {
            for (_, other, worth) in
                spots[next..].iter().take_while(|later| later.0 - at <= WORDS_APART)
            {
                if (1..=TERMS_APART).contains(&term.abs_diff(*other)) {
                    [*term, *other]
                        .into_iter()
                        .for_each(|one| paired[one] = paired[one].max(quality * worth));
                }
            }
        }
        terms.iter().zip(paired).map(|(term, worth)| term.weight * f64::from(worth)).sum()
    }

    fn spot(&mut self, word: &str, languages: &'a [Language]) -> Option<(usize, f32)> {
        let may_match = |word: &str| {
            let own = |start: &[u8]| word.as_bytes().get(..start.len());
            self.starts
                .iter()
                .any(|start| own(start).is_some_and(|own| own.eq_ignore_ascii_case(start)))
        };
        if word.is_ascii() && !may_match(word) {
            return None;
        }
        let word = words::lowercase(word);
        if !may_match(&words::fold(&word)) {
            return None;
        }
        let terms = &self.variant.terms;
        *self.known.entry((languages, word.clone())).or_insert_with(|| {
            let keys = analysis::stems(&word, languages);
            let qualities = terms.iter().map(|term| term.quality(&keys)).enumerate();
            qualities
                .filter(|(_, quality)| *quality > 0.0)
                .max_by(|left, right| left.1.total_cmp(&right.1))
        })
    }
}
