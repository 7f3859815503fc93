//! Picks a few candidates, and measures each against the query.

pub mod candidates;
pub mod headings;
pub mod matches;
pub mod max_score;
pub mod proximity;
pub mod sections;
