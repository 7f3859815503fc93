//! Reads the data folder and its stored index from inside the sandbox, and keeps up with changes.

mod amending;
mod approving;
mod catalog;
mod changes;
mod file_cache;
mod history;
mod including;
mod index_file;
mod leftovers;
mod listing;
mod load_summary;
mod lock_file;
mod manifest;
mod opening;
mod outage;
mod paging;
mod parser;
mod readership;
mod review;
mod verifying;
mod walk;
mod watcher;

pub use amending::is_named;
pub use approving::{Outcome, approve};
pub use catalog::{AudienceArticles, Catalog};
pub use changes::Changes;
pub use file_cache::FileCache;
#[cfg(any(test, fuzzing))]
pub use index_file::fuzz_index;
pub use index_file::{Damage, StoredView, write_index};
pub use listing::Listing;
pub use load_summary::{Counts, LoadSummary, Notice};
pub use lock_file::LOCK_FILE;
pub use manifest::{Fetched, MANIFEST_FILE, Manifest, OWN_PREFIX, PULLED_FILE, last_pull};
pub use opening::{Opened, model_files};
pub use outage::Outage;
pub use parser::Parser;
pub use readership::Readership;
pub use review::{Change, Finding, Version, review, versions};
pub use verifying::verify_index;
pub use walk::list;
pub use watcher::{Watcher, check_identity};

/// In the data folder.
pub const INDEX_FILE: &str = ".supportkb.index";
