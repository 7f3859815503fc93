//! Analysis, the rankers, sections, and the decision to ground. `docs/ranking.md` explains them,
//! and `ranking.rs` is the place to start.

mod advice;
mod analysis;
mod candidates;
mod copies;
mod doubts;
mod headings;
mod indexed;
mod inverted;
mod leaders;
mod lexicon;
mod meaning;
mod message;
mod names;
mod neighbours;
mod opposites;
mod overlap;
mod parts;
mod postings;
mod proximity;
mod ranking;
mod scoring;
mod searcher;
mod sections;
mod segment;
mod segment_cache;
mod sketches;
mod statistics;
mod synonyms;
mod table;
mod terms;
#[cfg(test)]
mod tests;
mod translations;
mod vector;
mod verdict;
mod word_sets;

pub use advice::{Advice, advice, is_tie};
pub use candidates::{Candidate, FEATURES, candidates};
pub use indexed::Indexed;
pub use inverted::Inverted;
pub use lexicon::Lexicon;
pub use meaning::Meanings;
pub use neighbours::Neighbours;
pub use overlap::shared_words;
pub use ranking::{Found, Ranking, rank};
pub use scoring::{Contest, Model, SIGNALS, Scoring, dot};
pub use searcher::Searcher;
pub use segment::{Entry, Segment};
pub use segment_cache::SegmentCache;
#[cfg(test)]
pub use sketches::Sketches;
pub use synonyms::Thesaurus;
pub use table::Table;
pub use terms::Reading;
pub use vector::Vector;
pub use verdict::{Thresholds, Verdict};
