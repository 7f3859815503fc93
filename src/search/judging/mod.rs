//! From measures to scores, and from scores to the verdict.

pub mod near_duplicates;
pub mod opposites;
pub mod overlap;
pub mod score_caps;
pub mod scoring;
pub mod translations;
pub mod verdict;
