//! Analysis, the rankers, passages, and the decision to ground. `docs/ranking.md` explains them.

mod analysis;
mod candidates;
mod copies;
mod headings;
mod index;
mod indexes;
mod meaning;
mod model;
mod overlap;
mod passage;
mod segment;
mod synonyms;
mod terms;
mod verdict;

pub use candidates::{Candidate, FEATURES, candidates};
pub use index::Index;
pub use indexes::Indexes;
pub use meaning::{Meanings, Vector};
pub use model::{Contest, Model, SIGNALS, dot};
pub use overlap::{overlap, shared_words};
pub use segment::Segment;
pub use synonyms::Thesaurus;
pub use terms::Reading;
pub use verdict::{Ranking, Scored, Thresholds, Verdict};
