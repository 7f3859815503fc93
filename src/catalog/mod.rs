//! From parsed articles to approved ones. Nothing here touches the disk or parses a file.
//! `approval/decision.rs` is the place to start.

mod approval;
mod assembly;
pub mod lint;
mod path_language;
mod patterns;

pub use approval::{
    Admitted, Approved, Entry, Judge, Key, Lock, LockMode, Publication, Publications, Rules,
    Ruling, Shown, Wait, decide, fragments, key_of, storable,
};
pub use assembly::{Assembly, Generator, Sites, UrlPattern};
pub use patterns::Patterns;
