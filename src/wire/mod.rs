//! The names and shapes that clients see. This module imports no other.

mod names;
mod profile;
mod replies;
mod requests;

pub use names::*;
pub use profile::*;
pub use replies::*;
pub use requests::*;
