//! Finds what a file says of its approval, its dates and its readers. Nothing is decided here.

pub mod folder;
pub mod properties;
pub mod search;
pub mod table;
pub mod values;
