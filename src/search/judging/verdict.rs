//! What is listed and what is grounded. The server decides, so that every host gets the same answer.

use serde::Serialize;
use std::cmp::Ordering;

#[derive(Clone, Copy)]
pub struct Scored {
    /// The article's place in the index.
    pub place: usize,

    /// The reading of the query that found it.
    pub variant: usize,
    /// It holds every term.
    pub complete: bool,
    pub score: f64,
}

impl Scored {
    /// The best first, and of equals the lowest id.
    pub fn order(&self, other: &Self) -> Ordering {
        other.score.total_cmp(&self.score).then(self.place.cmp(&other.place))
    }
}

#[derive(Clone, Copy, Serialize)]
pub struct Thresholds {
    pub listed: f64,
    pub grounded: f64,
}

impl Thresholds {
    pub fn overridden(self, listed: Option<f64>, grounded: Option<f64>) -> Self {
        let grounded = grounded.unwrap_or(self.grounded);
        Self { listed: listed.unwrap_or(self.listed.min(grounded)), grounded }
    }

    /// The hits to list, with their scores as they are shown, and the verdict on the first.
    pub fn judge(self, scores: Vec<Scored>, limit: usize) -> (Vec<Scored>, Verdict) {
        // Equal thresholds are for clients that answer from any hit, so they allow no exception.
        let lists_weak_hits = self.listed < self.grounded;
        let hits: Vec<Scored> = scores
            .into_iter()
            .map(|hit| Scored { score: shown(hit.score), ..hit })
            .filter(|hit| hit.score >= self.listed || (hit.complete && lists_weak_hits))
            .take(limit)
            .collect();
        let verdict = match hits.first() {
            Some(first) if first.score >= self.grounded => Verdict::Grounded,
            Some(_) => Verdict::TooWeak,
            None => Verdict::NothingListed,
        };
        (hits, verdict)
    }
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The first hit is the evidence.
    Grounded,
    /// There are hits, and the first is under `grounded_score`.
    TooWeak,
    NothingListed,
}

/// A score to three decimals. Thresholds apply to this, so that a reply never contradicts the policy.
pub fn shown(score: f64) -> f64 {
    format!("{score:.3}").parse().unwrap_or(0.0)
}
