//! The baseline ranker: the share of the query's words that an article holds.

use super::verdict::{Scored, shown};
use crate::search::index::searcher::Searcher;
use crate::search::index::word_sets::tokens;
use rustc_hash::{FxHashMap, FxHashSet};
use std::io;

/// Best first, with one of each article's translations.
pub fn overlap(searcher: &Searcher, query: &str) -> io::Result<Vec<Scored>> {
    let (asked, sets) = (tokens(query), searcher.word_sets()?);
    let mut shared: FxHashMap<usize, usize> = FxHashMap::default();
    for place in asked.iter().flat_map(|word| sets.holders(word)) {
        *shared.entry(*place).or_default() += 1;
    }
    let scored = |(place, count): (usize, usize)| Scored {
        place,
        variant: 0,

        complete: count == asked.len(),
        score: shown(count as f64 / asked.len() as f64),
    };
    let mut scores: Vec<Scored> = shared.into_iter().map(scored).collect();
    scores.sort_by(Scored::order);
    let mut seen = FxHashSet::default();
    scores.retain(|hit| seen.insert(searcher.statistics.family(hit.place)));
    Ok(scores)
}

/// The query's words that the article at `place` holds, and those that it lacks.
pub fn shared_words(
    searcher: &Searcher,
    query: &str,
    place: usize,
) -> io::Result<(Vec<String>, Vec<String>)> {
    let sets = searcher.word_sets()?;
    let mut asked: Vec<String> = tokens(query).into_iter().collect();
    asked.sort();
    Ok(asked.into_iter().partition(|word| sets.holders(word).contains(&place)))
}
