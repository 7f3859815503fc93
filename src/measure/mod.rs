//! Measures a ranker on labelled questions, and fits thresholds and weights to them.

mod answered;
pub mod baseline;
pub mod calibration;
pub mod curve;
mod figures;
#[cfg(feature = "fit")]
pub mod fitting;
pub mod questions;
mod trial;

pub use answered::Answered;
pub use figures::{Figures, Share};
pub use trial::{Trial, trials};
