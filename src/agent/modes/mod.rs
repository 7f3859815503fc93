//! The ways in which a language model may take part.

pub mod pick;
pub mod plan;
pub mod read;
