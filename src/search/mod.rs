//! Analysis, the rankers, sections, and the decision to ground. `docs/internals/ranking.md` explains them,
//! and `ranking.rs` is the place to start.

mod advice;
mod analysis;
mod chunks;
mod features;
mod index;
mod judging;
mod keyboard;
mod passages;
mod query;
mod ranking;
mod semantic;
mod table;
#[cfg(test)]
mod tests;

pub use advice::{Advice, advice, advice_toward, is_tie};
pub use features::candidates::FEATURES;
pub use features::matches::Matches;
pub use index::entry::SegmentEntry;
pub use index::indexed::Indexed;
pub use index::inverted::Inverted;
pub use index::lexicon::Lexicon;
pub use index::searcher::Searcher;
pub use index::segment::Segment;
pub use index::segment_cache::SegmentCache;
pub use judging::overlap::shared_words;
pub use judging::scoring::{Contest, EXACTNESS_MERIT, SIGNALS, Scoring};
pub use judging::verdict::{Thresholds, Verdict};
pub use query::pasted_email::gists;
pub use query::synonyms::Thesaurus;
#[cfg(any(test, feature = "fit"))]
pub use query::terms::QueryVariant;
pub use ranking::{Found, Ranking, rank};
pub use semantic::meaning::Meanings;
pub use semantic::neighbours::Neighbours;
#[cfg(test)]
pub use semantic::sketches::Sketches;
pub use semantic::vector::Vector;
pub use table::Table;
#[cfg(feature = "fit")]
pub use {
    features::candidates::{Candidate, candidates},
    judging::scoring::{Weights, dot},
};
