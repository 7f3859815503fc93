//! Groups unanswered searches into topics. Each topic has a centre, which is a search that many
//! others are like. The centres come from a sample of fixed size, so the time is linear.

use super::likeness::{Space, Vector, cosine};
use super::unanswered::{Clue, Unanswered};
use crate::catalog::Approved;
use std::collections::BTreeMap;

const MAX_TOPICS: usize = 30;
const SAMPLED_SEARCHES: usize = 1000;
/// The least cosine between a search and the centre of its topic.
const ALIKE: f32 = 0.3;
const SHOWN_WORDS: usize = 12;
const SHOWN_ARTICLES: usize = 3;

#[derive(Clone, Default)]
pub struct Topic {
    pub count: u64,
    /// In the period before.
    pub before: u64,
    /// The most telling first.
    pub words: Vec<String>,
    pub nearest: Vec<String>,
}

/// The topics with the most searches that are most alike come first. The last holds all the searches
/// that fit no other, and has no words or articles.
pub fn topics(
    searches: &Unanswered,
    before: Option<&Unanswered>,
    articles: &[Approved],
) -> Vec<Topic> {
    let space = Space::of(searches, articles);
    let step = searches.searches().len().div_ceil(SAMPLED_SEARCHES).max(1);
    let centres =
        centres(space.vectors(searches, step).filter(|vector| !vector.is_empty()).collect());
    let topic_of = |vector: &Vector| {
        centres.iter().take_while(|centre| cosine(vector, centre) < ALIKE).count()
    };
    let mut topics = vec![Topic::default(); centres.len() + 1];
    let mut weights = vec![BTreeMap::<u32, (f32, f32)>::new(); centres.len()];
    for vector in space.vectors(searches, 1) {
        let topic = topic_of(&vector);
        topics[topic].count += 1;
        if let Some(weights) = weights.get_mut(topic) {
            for (axis, weight) in vector {
                let (searches, sum) = weights.entry(axis).or_default();
                (*searches, *sum) = (*searches + 1.0, *sum + weight);
            }
        }
    }
    for vector in before.into_iter().flat_map(|before| space.vectors(before, 1)) {
        topics[topic_of(&vector)].before += 1;
    }
    for (topic, weights) in topics.iter_mut().zip(weights) {
        // A word that its searches share names a topic better than a rare word of one.
        let mut weights = Vec::from_iter(
            weights.into_iter().map(|(axis, (searches, sum))| (axis, searches * sum)),
        );
        weights.sort_by(|left, right| right.1.total_cmp(&left.1));
        for (axis, _) in weights {
            match &space.axes[axis as usize].label {
                Clue::Word(word) if topic.words.len() < SHOWN_WORDS => {
                    topic.words.push(word.to_string())
                }
                Clue::Article(id) if topic.nearest.len() < SHOWN_ARTICLES => {
                    topic.nearest.push(id.to_string())
                }
                _ => {}
            }
        }
    }
    topics.retain(|topic| topic.count > 0);
    topics
}

/// Takes the search that the others are most like, sets those aside, and does so again.
fn centres(sample: Vec<Vector>) -> Vec<Vector> {
    let alike = |own: &Vector| -> Vec<(usize, f32)> {
        sample
            .iter()
            .map(|other| cosine(own, other))
            .enumerate()
            .filter(|(_, cosine)| *cosine >= ALIKE)
            .collect()
    };
    let neighbours: Vec<Vec<(usize, f32)>> = sample.iter().map(alike).collect();
    let (mut is_free, mut centres) = (vec![true; sample.len()], Vec::new());
    while centres.len() < MAX_TOPICS {
        let pull = |at: usize| {
            neighbours[at]
                .iter()
                .filter(|(other, _)| is_free[*other])
                .map(|(_, cosine)| cosine * cosine)
                .sum::<f32>()
        };
        let free = (0..sample.len()).filter(|at| is_free[*at]).map(|at| (at, pull(at)));
        let Some((best, _)) = free.max_by(|left, right| left.1.total_cmp(&right.1)) else { break };
        neighbours[best].iter().for_each(|(other, _)| is_free[*other] = false);
        centres.push(sample[best].clone());
    }
    centres
}
