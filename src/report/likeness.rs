//! How alike two unanswered searches are: the cosine of their words and their nearest articles.

use super::unanswered::{Clue, Unanswered, Uses};
use crate::catalog::Approved;
use compact_str::CompactString;
use content::text::{Language, words};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The weights of the first and the second hit, where all the words together weigh 1.
const NEAREST_WEIGHTS: [f32; 2] = [1.0, 0.7];
/// A word's weight is judged on so many articles, spread over the catalogue.
const SAMPLED_ARTICLES: usize = 5000;

/// Axes in order, each with its weight. Its length is 1, unless it is empty.
pub type Vector = Vec<(u32, f32)>;

pub struct Axis {
    /// For a stem, the spelling that was asked most.
    pub label: Clue,
    weight: f32,
    /// Several searches have this word, and no article does.
    is_missing: bool,
}

/// One axis for each stem and each article that a period's unanswered searches have.
pub struct Space {
    pub axes: Vec<Axis>,
    numbers: BTreeMap<Clue, u32>,
    language: Language,
}

impl Space {
    pub fn of(searches: &Unanswered, articles: &[Approved]) -> Self {
        let sample: Vec<&Approved> =
            articles.iter().step_by(articles.len().div_ceil(SAMPLED_ARTICLES).max(1)).collect();
        let mut space =
            Self { axes: Vec::new(), numbers: BTreeMap::new(), language: usual_language(&sample) };
        let mut clues = Vec::from_iter(
            searches.numbers.iter().map(|(clue, at)| (clue, searches.uses[*at as usize])),
        );
        clues.sort_by_key(|(_, uses)| std::cmp::Reverse(uses.unanswered));
        let mut uses: Vec<Uses> = Vec::new();
        for (clue, own) in clues {
            let axis = *space.numbers.entry(space.stem(clue)).or_insert_with(|| {
                space.axes.push(Axis { label: clue.clone(), weight: 0.0, is_missing: false });
                uses.push(Uses::default());
                uses.len() as u32 - 1
            });
            uses[axis as usize].unanswered += own.unanswered;
            uses[axis as usize].answered += own.answered;
        }
        let (spread, all) = (space.spread(&sample), sample.len() as f32 + 1.0);
        for ((axis, Uses { unanswered, answered }), (holders, occurrences)) in
            space.axes.iter_mut().zip(uses).zip(spread)
        {
            axis.is_missing = holders == 0 && unanswered > 1;
            let holders = holders.max(1) as f32;
            // A word that names a subject is in few articles, and comes back often in those.
            let topical =
                (1.0 + all / (holders + 0.5)).ln() * (occurrences.max(1) as f32 / holders).ln_1p();
            // One that most answered searches have too, as a signature's words do, tells nothing.
            let unusual = 1.0 - (answered as f32 / (searches.answered + 1) as f32).min(1.0);
            axis.weight = topical * unusual * unanswered as f32 / (unanswered + answered) as f32;
        }
        space
    }

    fn stem(&self, clue: &Clue) -> Clue {
        match clue {
            Clue::Word(word) => Clue::Word(words::fold(&self.language.stem(word)).into()),
            Clue::Article(_) => clue.clone(),
        }
    }

    /// For each axis, how many of the articles hold it, and how often in all.
    fn spread(&self, articles: &[&Approved]) -> Vec<(u32, u32)> {
        let mut spread = vec![(0, 0); self.axes.len()];
        let mut known: FxHashMap<CompactString, Option<u32>> = FxHashMap::default();
        for article in articles {
            let mut counts: FxHashMap<u32, u32> = FxHashMap::default();
            let phrasings = article.phrasings().map(|(text, _)| text);
            for word in
                [&*article.title, &article.body].into_iter().chain(phrasings).flat_map(words::split)
            {
                let axis_of = |word: &CompactString| {
                    self.numbers.get(&self.stem(&Clue::Word(word.clone()))).copied()
                };
                if let Some(axis) = known.entry(words::lowercase(word)).or_insert_with_key(axis_of)
                {
                    *counts.entry(*axis).or_default() += 1;
                }
            }
            for (axis, count) in counts {
                let (holders, occurrences) = &mut spread[axis as usize];
                (*holders, *occurrences) = (*holders + 1, *occurrences + count);
            }
        }
        spread
    }

    /// Every `step`-th search of this period or of another.
    pub fn vectors(&self, searches: &Unanswered, step: usize) -> impl Iterator<Item = Vector> {
        let mut axes = vec![None; searches.uses.len()];
        for (clue, number) in &searches.numbers {
            axes[*number as usize] = self.numbers.get(&self.stem(clue)).copied();
        }
        searches.searches().step_by(step).map(move |clues| {
            let own = clues.iter().filter_map(|clue| axes[*clue as usize]);
            let (words, nearest): (Vec<u32>, Vec<u32>) =
                own.partition(|axis| matches!(self.axes[*axis as usize].label, Clue::Word(_)));
            let mut vector = unit(
                words.into_iter().map(|axis| (axis, self.axes[axis as usize].weight)).collect(),
            );
            // No hit was found by a missing word, so the more those weigh, the less the hits say.
            let missing = vector.iter().filter(|(axis, _)| self.axes[*axis as usize].is_missing);
            let trust = 1.0 - missing.map(|(_, weight)| weight * weight).sum::<f32>();
            vector.extend(nearest.into_iter().zip(NEAREST_WEIGHTS.map(|weight| weight * trust)));
            unit(vector)
        })
    }
}

fn usual_language(articles: &[&Approved]) -> Language {
    let mut guesses: Vec<Language> =
        articles.iter().filter_map(|article| Language::guess(&article.body)).collect();
    guesses.sort_by_key(|language| language.name());
    guesses
        .chunk_by(PartialEq::eq)
        .max_by_key(|same| same.len())
        .map_or(Language::FRENCH, |same| same[0])
}

fn unit(mut vector: Vector) -> Vector {
    vector.retain(|(_, weight)| *weight > 0.0);
    vector.sort_by_key(|(axis, _)| *axis);
    vector.dedup_by_key(|(axis, _)| *axis);
    let length = vector.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
    vector.iter_mut().for_each(|(_, weight)| *weight /= length);
    vector
}

pub fn cosine(left: &Vector, right: &Vector) -> f32 {
    let shared = |(axis, weight): &(u32, f32)| {
        Some(weight * right[right.binary_search_by_key(axis, |(own, _)| *own).ok()?].1)
    };
    left.iter().filter_map(shared).sum()
}
