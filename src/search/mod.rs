//! Analysis, the rankers, passages, and the decision to ground. `docs/ranking.md` explains them.

mod analysis;
mod bm25;
mod copies;
mod headings;
mod index;
mod model;
mod overlap;
mod passage;
mod segment;
mod segments;
mod synonyms;
mod terms;
mod verdict;

pub use bm25::{Candidate, FEATURES, candidates};
pub use index::Index;
pub use model::{Contest, Model, SIGNALS, dot};
pub use overlap::{overlap, shared_words};
pub use segments::Segments;
pub use synonyms::Thesaurus;
pub use terms::Reading;
pub use verdict::{Ranking, Scored, Thresholds, Verdict};
