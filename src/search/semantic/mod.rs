//! Search by meaning, with an embedding model.

pub mod meaning;
pub mod neighbours;
pub mod sketches;
pub mod vector;
