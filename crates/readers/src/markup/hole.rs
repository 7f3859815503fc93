//! What stands in for text that cannot be known.

pub use content::HOLE;
