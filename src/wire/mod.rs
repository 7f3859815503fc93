//! The names and shapes that clients see, and what the three programs must agree on.

mod address;
mod agent;
mod connector;
mod names;
pub mod policy_choice;
mod profile;
mod replies;
mod requests;

pub use address::{is_loopback, is_secure};
pub use agent::*;
pub use connector::*;
pub use names::*;
pub use profile::*;
pub use replies::*;
pub use requests::*;
