//! Reads the data folder from inside the sandbox, and keeps up with its changes.

mod contents;
mod shelf;
mod walk;
mod watch;

pub use contents::Contents;
pub use shelf::Shelf;
pub use watch::watch;
