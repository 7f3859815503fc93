//! Where each key is among one reader's articles. The segments may hold other articles too, and
//! nothing of those comes out of here.

use super::indexed::Indexed;
use super::inverted::{ARTICLE_FIELDS, Inverted};
use super::postings::{self, Postings};
use super::statistics::Statistics;
use anyhow::{Result, ensure};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::io;
use std::sync::Arc;
use tantivy::DocSet;
use tantivy::postings::Postings as _;
use tantivy_fst::Automaton;
use tantivy_fst::automaton::AlwaysMatch;

/// A key that so many articles hold is counted once, and then read only where a search needs it.
const FREQUENT: usize = 512;
/// The place of an article that is not in the list.
const NOBODY: u32 = u32::MAX;

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Holders {
    pub articles: usize,
    /// With translations counted once.
    pub families: usize,
}

/// What a stored index keeps of a lexicon, beside the segments.
#[derive(Deserialize, Serialize)]
pub struct StoredLexicon {
    owners: Vec<Vec<u32>>,
    frequent: Vec<(String, Holders)>,
}

pub struct Lexicon {
    statistics: Arc<Statistics>,
    /// Each segment, with the place of each of its articles.
    segments: Vec<(Arc<Inverted>, Vec<u32>)>,
    /// For each place, the segment and its number there.
    homes: Vec<(u32, u32)>,
    /// For the frequent keys.
    counted: Mutex<FxHashMap<String, Holders>>,
}

impl Lexicon {
    pub fn new(
        statistics: Arc<Statistics>,
        segments: Vec<Arc<Inverted>>,
        articles: &[Indexed],
    ) -> Result<Self> {
        let mut owners = Vec::from_iter(segments.iter().map(|one| vec![NOBODY; one.article_count]));
        for Indexed { place, segment, entry, .. } in articles {
            if let Some(owner) =
                owners.get_mut(*segment).and_then(|all| all.get_mut(entry.number as usize))
            {
                *owner = *place as u32;
            }
        }
        Self::restore(statistics, segments, StoredLexicon { owners, frequent: Vec::new() })
    }

    pub fn restore(
        statistics: Arc<Statistics>,
        segments: Vec<Arc<Inverted>>,
        StoredLexicon { owners, frequent }: StoredLexicon,
    ) -> Result<Self> {
        let mut homes = vec![(NOBODY, 0); statistics.worth.len()];
        for (segment, owners) in owners.iter().enumerate().take(segments.len()) {
            for (number, owner) in owners.iter().enumerate() {
                if let Some(home) = homes.get_mut(*owner as usize) {
                    *home = (segment as u32, number as u32);
                }
            }
        }
        ensure!(homes.iter().all(|home| home.0 != NOBODY), "an article is not indexed");
        let segments = segments.into_iter().zip(owners).collect();
        Ok(Self {
            statistics,
            segments,
            homes,
            counted: Mutex::new(frequent.into_iter().collect()),
        })
    }

    /// It counts every frequent key, so that no server has to.
    pub fn to_stored(&self) -> io::Result<StoredLexicon> {
        let (mut held, mut frequent) = (FxHashMap::<String, usize>::default(), Vec::new());
        for segment in self.segments() {
            segment.keys("", &AlwaysMatch, |key, count| {
                *held.entry(key).or_default() += count as usize
            })?;
        }
        for (key, _) in held.into_iter().filter(|(_, count)| *count >= FREQUENT) {
            let holders = self.count(&self.frequencies(&key)?);
            frequent.extend((holders.articles >= FREQUENT).then_some((key, holders)));
        }
        let owners = self.segments.iter().map(|(_, owners)| owners.clone()).collect();
        Ok(StoredLexicon { owners, frequent })
    }

    pub fn segments(&self) -> impl Iterator<Item = &Arc<Inverted>> {
        self.segments.iter().map(|(segment, _)| segment)
    }

    /// How many articles hold `key`, and its frequencies unless counting could do without them.
    pub fn look_up(&self, key: &str) -> io::Result<(Holders, Option<Postings>)> {
        if let Some(known) = self.counted.lock().get(key).filter(|known| known.articles >= FREQUENT)
        {
            return Ok((*known, None));
        }
        let frequencies = self.frequencies(key)?;
        let holders = self.count(&frequencies);
        if holders.articles >= FREQUENT {
            self.counted.lock().insert(key.to_owned(), holders);
        }
        Ok((holders, Some(frequencies)))
    }

    fn count(&self, frequencies: &Postings) -> Holders {
        let places = frequencies.iter().map(|(place, _)| *place);
        Holders { articles: places.len(), families: self.statistics.families_among(places) }
    }

    /// BM25F's weighted count of `key` in each article that has it.
    pub fn frequencies(&self, key: &str) -> io::Result<Postings> {
        let (mut all, worth) = (Postings::new(), &self.statistics.worth);
        for field in 0..ARTICLE_FIELDS {
            let mut found = Postings::new();
            for (segment, owners) in &self.segments {
                let Some(mut block) = segment.blocks(field, key)? else { continue };
                found.reserve((block.doc_freq() as usize).min(worth.len()));
                while !block.docs().is_empty() {
                    for (number, count) in block.docs().iter().zip(block.freqs()) {
                        let place = owners.get(*number as usize).copied().unwrap_or(NOBODY);
                        let Some(worth) = worth.get(place as usize) else { continue };
                        found.push((place, *count as f32 * worth[field]));
                    }
                    block.advance();
                }
            }
            // It is a few sorted runs, which the stable sort merges.
            found.sort_by_key(|(place, _)| *place);
            all = postings::joined(all, found, |sum, more| sum + more);
        }
        Ok(all)
    }

    /// The same numbers, to the last bit, for `places` alone. Those are sorted.
    pub fn frequencies_among(&self, key: &str, places: &[usize]) -> io::Result<Postings> {
        let mut sums = Vec::from_iter(places.iter().map(|place| (*place as u32, 0.0)));
        let home = |which: &usize| self.homes[places[*which]];
        let mut order = Vec::from_iter(0..places.len());
        order.sort_unstable_by_key(home);
        for group in order.chunk_by(|left, right| home(left).0 == home(right).0) {
            let (segment, _) = &self.segments[home(&group[0]).0 as usize];
            for field in 0..ARTICLE_FIELDS {
                let Some(mut found) = segment.cursor(field, key)? else { continue };
                for which in group {
                    let number = home(which).1;
                    if found.doc() < number {
                        found.seek(number);
                    }
                    if found.doc() == number {
                        sums[*which].1 +=
                            found.term_freq() as f32 * self.statistics.worth[places[*which]][field];
                    }
                }
            }
        }
        sums.retain(|(_, sum)| *sum > 0.0);
        Ok(sums)
    }

    /// The keys that start with `start` and that `filter` accepts, sorted. Some may be those of
    /// other articles, which [`Self::look_up`] then tells.
    pub fn keys(
        &self,
        start: &str,
        filter: &impl Automaton<State: Clone>,
    ) -> io::Result<Vec<String>> {
        let mut keys = Vec::new();
        for segment in self.segments() {
            segment.keys(start, filter, |key, _| keys.push(key))?;
        }
        keys.sort_unstable();
        keys.dedup();
        Ok(keys)
    }
}
