//! Reads the data folder and its stored index from inside the sandbox, and keeps up with changes.

mod catalog;
mod census;
mod changes;
mod file_cache;
mod including;
mod index_file;
mod leftovers;
mod listing;
mod opening;
mod outage;
mod parser;
mod readership;
mod verifying;
mod walk;
mod watcher;

pub use catalog::{AudienceArticles, Catalog};
pub use census::{Census, Counts, Notice};
pub use changes::Changes;
pub use file_cache::{FileCache, GRACE};
#[cfg(any(test, fuzzing))]
pub use index_file::fuzz_index;
pub use index_file::{Damage, StoredView, write_index};
pub use listing::Listing;
pub use opening::{Opened, model_files};
pub use outage::Outage;
pub use parser::Parser;
pub use readership::Readership;
pub use verifying::verify_index;
pub use walk::list;
pub use watcher::Watcher;

/// In the data folder.
pub const INDEX_FILE: &str = ".supportkb.index";
