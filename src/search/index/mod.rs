//! What is built from the articles before any query.

pub mod entry;
pub mod exact_lookup;
pub mod indexed;
pub mod inverted;
pub mod lexicon;
pub mod postings;
pub mod searcher;
pub mod segment;
pub mod segment_cache;
pub mod statistics;
pub mod tokens;
pub mod word_sets;
