//! The names and shapes that clients see. This module imports no other.

mod names;
mod replies;
mod requests;

pub use names::*;
pub use replies::*;
pub use requests::*;
