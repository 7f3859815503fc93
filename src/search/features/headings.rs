//! How closely a query resembles an article's headings: its title, tags, phrasings and summary,
//! and the heading of its best section.

use crate::search::analysis::{self, Word};
use crate::search::index::indexed::Indexed;
use crate::search::index::searcher::Searcher;
use crate::search::query::terms::{self, QueryVariant};
use content::text::{self, Language, words};
use rustc_hash::{FxHashMap, FxHashSet};
use std::io;

/// Bounds on the work for one candidate. The index itself holds every heading, whole.
const MAX_HEADINGS: usize = 200;
const MAX_HEADING_BYTES: usize = 1000;

/// Each from 0 to 1.
#[derive(Default)]
pub struct Resemblance {
    /// The best Dice similarity of character trigrams with one heading.
    pub likeness: f64,
    /// The best share of one title, tag or phrasing that the query covers.
    pub coverage: f64,
    /// The share of the query's pairs of adjacent words that a heading has too.
    pub pairs: f64,
}

/// A reading, with what is worked out once for all of its candidates.
pub struct Asked<'a> {
    searcher: &'a Searcher,
    variant: &'a QueryVariant,
    trigrams: FxHashSet<[char; 3]>,
    stems: FxHashMap<&'a [Language], Vec<Vec<String>>>,
}

impl<'a> Asked<'a> {
    pub fn new(searcher: &'a Searcher, variant: &'a QueryVariant) -> Self {
        Self { searcher, variant, trigrams: trigrams(&variant.words), stems: FxHashMap::default() }
    }
}

pub fn resemblance<'a>(
    asked: &mut Asked<'a>,
    article: &'a Indexed,
    section: Option<&String>,
) -> io::Result<Resemblance> {
    let (searcher, variant, asked_trigrams) = (asked.searcher, asked.variant, &asked.trigrams);
    let languages = article.read_as();
    let asked_stems = asked
        .stems
        .entry(languages)
        .or_insert_with(|| analysis::stems_of_each(&variant.words, languages));
    let mut pair_found = vec![false; variant.words.len().saturating_sub(1)];
    let mut best = Resemblance::default();

    let headings = [&article.summary, &article.title]
        .into_iter()
        .chain(section)
        .chain(&article.tags)
        .chain(&article.questions);
    for (position, heading) in headings.take(MAX_HEADINGS).enumerate() {
        let words = analysis::words(text::prefix(heading, MAX_HEADING_BYTES));
        let own = trigrams(&words);
        let shared = own.intersection(asked_trigrams).count();
        best.likeness = best
            .likeness
            .max(2.0 * shared as f64 / (own.len() + asked_trigrams.len()).max(1) as f64);

        let stems = analysis::stems_of_each(&words, languages);
        let same = |left: &[String], right: &[String]| left.iter().any(|stem| right.contains(stem));
        for (found, asked) in pair_found.iter_mut().zip(asked_stems.windows(2)) {
            *found |=
                stems.windows(2).any(|own| same(&own[0], &asked[0]) && same(&own[1], &asked[1]));
        }
        // A summary is a sentence, which no query is expected to cover.
        if position > 0 {
            best.coverage =
                best.coverage.max(coverage(searcher, variant, &words, &stems, languages)?);
        }
    }
    best.pairs =
        pair_found.iter().filter(|found| **found).count() as f64 / pair_found.len().max(1) as f64;
    Ok(best)
}

fn coverage(
    searcher: &Searcher,
    variant: &QueryVariant,
    words: &[Word],
    stems: &[Vec<String>],
    languages: &[Language],
) -> io::Result<f64> {
    let quality =
        |keys: &[String]| variant.terms.iter().map(|term| term.quality(keys)).fold(0.0, f32::max);
    let judged: Vec<_> = words
        .iter()
        .zip(stems)
        .filter(|(word, _)| !analysis::is_grammar(&word.text, languages))
        .map(|(word, keys)| {
            let joined = word.compounds.iter().map(|joined| analysis::stems(joined, languages));
            let pieces =
                word.pieces.iter().map(|piece| quality(&analysis::stems(piece, languages)));
            let by_pieces = pieces.sum::<f32>() / word.pieces.len().max(1) as f32;
            let own = quality(keys).max(by_pieces);
            (word, keys, joined.map(|keys| quality(&keys)).fold(own, f32::max))
        })
        .collect();
    // Counting a word's holders is the slow part.
    if judged.iter().all(|(.., quality)| *quality == 0.0) {
        return Ok(0.0);
    }
    let (mut covered, mut total) = (0.0, 0.0);
    for (word, keys, quality) in judged {
        let holders = keys.iter().try_fold(0, |most, key| {
            searcher.lexicon.holders(key).map(|own| own.families.max(most))
        })?;
        let weight = terms::weight(searcher, &word.text, holders);
        covered += weight * f64::from(quality);
        total += weight;
    }
    Ok(if total > 0.0 { covered / total } else { 0.0 })
}

fn trigrams(words: &[Word]) -> FxHashSet<[char; 3]> {
    let mut trigrams = FxHashSet::with_capacity_and_hasher(8 * words.len(), Default::default());
    for word in words {
        let mut window = [' '; 3];
        for (at, letter) in words::fold(&word.text).chars().chain([' ']).enumerate() {
            window = [window[1], window[2], letter];
            if at > 0 {
                trigrams.insert(window);
            }
        }
    }
    trigrams
}
