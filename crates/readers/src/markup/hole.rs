//! What stands in for text that cannot be known.

/// Stands for text that a reader of the site sees and that cannot be known here.
pub const HOLE: &str = "[missing text]";
