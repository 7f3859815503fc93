//! A ranker's second half: fitted weights turn measured candidates into scores.

use super::near_duplicates::are_copies;
use super::score_caps::{ScoreCap, doubt};
use super::verdict::{Scored, Thresholds};
use crate::neural::Pooling;
use crate::policy::{Policy, Ranker};
use crate::search::features::candidates::{Candidate, FEATURES};
use crate::search::index::searcher::Searcher;
use crate::search::query::terms::QueryVariant;

/// The names of [`Contest::signals`].
pub const SIGNALS: [&str; 6] = ["evidence", "section", "lead", "nearness", "sections", "base"];
/// The least score of the only article whose title or id is the query.
const NAMED_SCORE: f64 = 0.9;
/// The highest score of an article under a [`ScoreCap`].
const DOUBTED_SCORE: f64 = 0.3;
/// How fast the scores of later hits fall with their merit.
const FALL: f64 = 0.5;
/// What a candidate's exactness adds to its merit. It is set and not fitted: labelled questions are in
/// their senders' words, while a model that reads searches again in the articles' own.
pub const EXACTNESS_MERIT: f64 = 4.5;

/// How hits are scored and judged.
#[derive(Clone, Copy)]
pub struct Scoring {
    pub ranker: Ranker,
    pub model: Weights,
    pub thresholds: Thresholds,
}

#[derive(Clone, Copy, Default, serde::Serialize)]
pub struct Weights {
    /// Weighs a candidate's features into its merit, which orders the candidates.
    pub merit: [f64; FEATURES.len()],
    /// Weighs the winner's signals into the log-odds of its score.
    pub confidence: [f64; SIGNALS.len()],
}

/// `supportkb fit` reproduces these weights.
const BM25: Weights = Weights {
    merit: [5.757, 2.6804, 3.0354, 1.309, 1.6659, 1.1264, 0.0, 0.0],
    confidence: [3.2294, 1.467, 1.5464, 0.0, 0.0, -5.0352],
};
/// For granite, which pools by the first token.
const FIRST_TOKEN: Weights = Weights {
    merit: [4.3687, 1.6048, 1.1263, 0.0085, 1.8185, 0.8992, 15.1039, 7.7085],
    confidence: [2.7023, -0.4928, 1.5701, 8.5626, 0.3269, -4.3076],
};
/// For MiniLM, which pools by the mean, and whose cosines spread wider.
const MEAN: Weights = Weights {
    merit: [4.9265, 1.8813, 1.5817, 0.3391, 2.0462, 1.1055, 7.0119, 2.1306],
    confidence: [1.9329, 0.9372, 1.6048, 2.7655, 0.2811, -4.5053],
};

impl Scoring {
    pub fn defaults(ranker: Ranker, pooling: Option<Pooling>) -> Self {
        let (model, listed, grounded) = match (ranker, pooling) {
            (Ranker::Bm25, _) => (BM25, 0.03, 0.6),
            (Ranker::Hybrid, Some(Pooling::Mean)) => (MEAN, 0.04, 0.61),
            (Ranker::Hybrid, _) => (FIRST_TOKEN, 0.03, 0.6),
            // Anything above zero.
            (Ranker::Overlap, _) => (Weights::default(), 0.001, 0.001),
        };
        Self { ranker, model, thresholds: Thresholds { listed, grounded } }
    }

    /// The policy's thresholds are on the scale of its own ranker, so no other takes them.
    pub fn under(mut self, policy: &Policy) -> Self {
        if self.ranker == policy.search.ranker {
            let [listed, grounded] = [policy.search.listed_score, policy.search.grounded_score]
                .map(|score| score.map(|score| score.get()));
            self.thresholds = self.thresholds.overridden(listed, grounded);
        }
        self
    }

    /// The defaults for a policy whose model is not loaded. One that is not fetched yet is taken
    /// for the one that `model fetch` brings.
    pub fn defaults_of(policy: &Policy) -> Self {
        let folder = policy.search.model.as_ref().map(|folder| policy.resolve(folder));
        Self::defaults(
            policy.search.ranker,
            folder.and_then(|folder| Pooling::of_folder(&folder).ok()),
        )
    }

    pub fn listing_everything(self) -> Self {
        Self { thresholds: Thresholds { listed: 0.0, ..self.thresholds }, ..self }
    }
}

/// Candidates in order, each with its merit.
pub struct Contest {
    pub order: Vec<(Candidate, f64)>,
    /// The best candidate that is not a copy of the first.
    pub rival: Option<usize>,
    pub signals: [f64; SIGNALS.len()],
    /// Why the first is not to be answered from, whatever its signals.
    pub doubt: Option<ScoreCap>,
}

impl Contest {
    pub fn candidate_at(&self, place: usize) -> Option<&Candidate> {
        self.order.iter().map(|(one, _)| one).find(|one| one.article.place == place)
    }
}

impl Weights {
    pub fn contest(
        &self,
        searcher: &Searcher,
        variants: &[QueryVariant],
        candidates: &[Candidate],
    ) -> Option<Contest> {
        let mut order: Vec<_> = candidates
            .iter()
            .map(|one| {
                (one.clone(), dot(&self.merit, &one.features) + EXACTNESS_MERIT * one.exactness)
            })
            .collect();
        order.sort_by(|(left, left_merit), (right, right_merit)| {
            right
                .named
                .cmp(&left.named)
                .then(right_merit.total_cmp(left_merit))
                .then(left.article.place.cmp(&right.article.place))
        });
        // Several variants can find one article, in several translations: its best one counts.
        let mut seen = rustc_hash::FxHashSet::default();
        order.retain(|(candidate, _)| {
            seen.insert(searcher.statistics.family(candidate.article.place))
        });
        let (first, merit) = order.first()?;
        let differs = |other: &Candidate| !are_copies(&first.article, &other.article);
        let rival = (1..order.len()).find(|at| differs(&order[*at].0));
        let lead = merit - rival.map_or(0.0, |rival| order[rival].1);
        let signals = [
            first.evidence().sqrt(),
            first.section_evidence().sqrt(),
            lead.max(0.0).ln_1p(),
            first.nearness.unwrap_or(0.0),
            // Among long pages the usual article is nearer, so the same margin says more.
            f64::from(first.nearness.is_some() && !first.article.sections.is_empty()),
            1.0,
        ];
        let doubt = doubt(&variants[first.variant], first);
        Some(Contest { order, rival, signals, doubt })
    }

    /// Best first.
    pub fn scores(&self, contest: &Contest) -> Vec<Scored> {
        let Some((first, first_merit)) = contest.order.first() else { return Vec::new() };
        let mut odds = dot(&self.confidence, &contest.signals);
        if contest.doubt.is_some() {
            odds = odds.min(log_odds(DOUBTED_SCORE));
        } else if first.named && !contest.rival.is_some_and(|rival| contest.order[rival].0.named) {
            odds = odds.max(log_odds(NAMED_SCORE));
        }
        let scored = |(candidate, merit): &(Candidate, f64)| {
            // A named article wins whatever its merit, so the others must fall clear of it.
            let gap = (first_merit - merit).max(0.0)
                + if candidate.named == first.named { 0.0 } else { 4.0 };
            let Candidate { ref article, variant, complete, .. } = *candidate;
            Scored { place: article.place, variant, complete, score: logistic(odds - FALL * gap) }
        };
        let mut scores: Vec<Scored> = contest.order.iter().map(scored).collect();
        scores.sort_by(Scored::order);

        scores
    }
}

pub fn dot(weights: &[f64], values: &[f64]) -> f64 {
    weights.iter().zip(values).map(|(weight, value)| weight * value).sum()
}

fn logistic(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

fn log_odds(score: f64) -> f64 {
    (score / (1.0 - score)).ln()
}
