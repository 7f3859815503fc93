//! From parsed articles to approved ones. Nothing here touches the disk or parses a file.
//! `approval/decision.rs` is the place to start.

mod approval;
mod assembly;
pub mod lint;
mod patterns;

#[cfg(forgery)]
pub use approval::Admitted;
pub use approval::{Approved, Inheritance, LockMode, Rules, decide, storable};
pub use assembly::{Assembly, UrlPattern};
pub use patterns::Patterns;
