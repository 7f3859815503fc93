//! Adds up BM25F's evidence for the articles that can reach the top, and skips the others.
//!
//! Terms are taken from the most telling to the least. Once the terms that are left cannot lift
//! an unseen article to the top, they are looked up only in the articles that still have a chance.
//! The method is known as MaxScore.

use crate::search::index::postings;
use crate::search::index::searcher::Searcher;
use crate::search::query::terms::QueryVariant;
use std::io;

/// Covers the rounding of the sums.
const MARGIN: f32 = 1.001;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Tally {
    pub evidence: f32,
    /// How many of the terms the article holds.
    pub terms: usize,
}

/// By place: the `count` best articles, those that hold every term, those of `kept`, and maybe more.
pub fn tallies(
    searcher: &Searcher,
    variant: &QueryVariant,
    count: usize,
    kept: &[usize],
) -> io::Result<Vec<(u32, Tally)>> {
    let mut terms = Vec::from_iter(&variant.terms);
    terms.sort_by(|left, right| right.most().total_cmp(&left.most()));
    let mut all = Vec::from_iter(kept.iter().map(|place| (*place as u32, Tally::default())));
    for (done, term) in terms.iter().enumerate() {
        let left = terms[done..].iter().map(|term| term.most()).sum::<f32>();
        let leaders = best(searcher, evidence_where(&all, |tally| tally.terms > 0), count);
        let floor = leaders.get(count - 1).map_or(0.0, |(_, evidence)| *evidence / MARGIN);
        let places = (left < floor).then(|| {
            all.retain(|(place, tally)| {
                tally.evidence + left >= floor
                    || tally.terms == done
                    || kept.binary_search(&(*place as usize)).is_ok()
            });
            Vec::from_iter(all.iter().map(|(place, _)| *place as usize))
        });
        let tally = |(place, strength)| {
            (place, Tally { evidence: term.weight as f32 * strength, terms: 1 })
        };
        let more = term.strengths(searcher, places.as_deref())?.into_iter().map(tally).collect();
        all = postings::joined(all, more, |sum, more| Tally {
            evidence: sum.evidence + more.evidence,
            terms: sum.terms + 1,
        });
    }
    Ok(all)
}

pub fn evidence_where(
    tallies: &[(u32, Tally)],
    counts: impl Fn(&Tally) -> bool,
) -> impl Iterator<Item = (usize, f32)> {
    let counted = tallies.iter().filter(move |(_, tally)| counts(tally));
    counted.map(|(place, tally)| (*place as usize, tally.evidence))
}

/// The `count` places with the highest numbers, and of an article's translations only the highest.
/// Of equals, the lowest places are kept.
pub fn best(
    searcher: &Searcher,
    places: impl Iterator<Item = (usize, f32)>,
    count: usize,
) -> Vec<(usize, f32)> {
    let mut best: Vec<(usize, f32)> = Vec::new();
    let (mut floor, family) = (f32::NEG_INFINITY, |place| searcher.statistics.family(place));
    for (place, number) in places {
        if number < floor {
            continue;
        }
        let at = best.partition_point(|(kept, own)| (*own, place) > (number, *kept));
        let is_kin = |(kept, _): &(usize, f32)| family(*kept) == family(place);
        if at < count && !best[..at].iter().any(is_kin) {
            best.retain(|kept| !is_kin(kept));
            best.insert(at, (place, number));
            best.truncate(count);
            floor = best.get(count - 1).map_or(floor, |(_, last)| *last);
        }
    }
    best
}
