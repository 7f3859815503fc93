//! Finds what a file says of its approval, its dates and its readers. Nothing is decided here.

pub mod asides;
pub mod banners;
pub mod doubts;
pub mod folder;

pub mod properties;
pub mod search;
pub mod strays;
pub mod table;
#[cfg(test)]
mod tests;
pub mod values;
pub mod wording;
