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
mod terms;
mod verdict;

pub use bm25::candidates;
pub use index::Index;
pub use model::Model;
pub use overlap::overlap;
pub use terms::Reading;
pub use verdict::{Ranking, Thresholds, Verdict};
