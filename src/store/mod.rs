//! Reads the data folder and its stored index from inside the sandbox, and keeps up with changes.

mod contents;
mod frames;
mod opening;
mod shelf;
mod stored;
mod walk;
mod watch;

pub use contents::Contents;
pub use opening::{model_files, open, open_for_rebuilding, verify_index};
pub use shelf::Shelf;
#[cfg(any(test, fuzzing))]
pub use stored::fuzz_index;
pub use stored::write_index;
pub use watch::watch;

/// In the data folder.
pub const INDEX_FILE: &str = ".supportkb.index";
