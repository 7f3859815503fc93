//! Writes the lock for a person's choice, and says what came of it.

use super::amending::{Choice, amend, is_named, with_folders_marked};
use super::file_cache::FileCache;
use super::lock_file;
use super::readership::Readership;
use super::review::{Finding, review};
use crate::catalog::Entry;
use anyhow::{Context, Result, anyhow, bail};
use content::{Level, Problem};
use jiff::Timestamp;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::io::Write;

#[derive(Deserialize, Serialize)]
pub struct Outcome {
    /// What `review` listed and no longer does.
    pub approved: Vec<Finding>,
    /// Why each of the others that were asked for is not served.
    pub refused: Vec<String>,
    pub waiting: Vec<Finding>,
}

/// With no name, it approves all but the doubted. It writes the new lock, and returns who may read all the files that it names.
pub fn approve(
    files: &mut FileCache,
    names: &[String],
    output: impl Write,
) -> Result<(Readership, Outcome)> {
    let now = Timestamp::now();
    let choice = &if names.is_empty() {
        Choice::All
    } else {
        Choice::Named(with_folders_marked(names, files))
    };
    files.lock.as_ref().map_err(|problem| anyhow!("{problem}"))?;
    let before = review(files, now);
    let (lock, catalog) = amend(files, choice, now);
    let is_named_by = |name: &str, one: &Problem| {
        is_named(name, &one.file, one.subject.as_deref().unwrap_or_default())
    };
    let withheld = || {
        catalog.problems().iter().filter(|one| {
            !matches!(one.level, Level::Warning | Level::Risk) && one.file != lock_file::LOCK_FILE
        })
    };
    let told = |one: &Problem| format!("{}:{}: {}", one.file, one.line, one.told(true));
    let mut refused = Vec::new();
    for name in if let Choice::Named(names) = choice { &names[..] } else { &[] } {
        // What lies in a named folder and is no article was not asked for.
        let causes = withheld().filter(|one| {
            is_named_by(name, one) && (one.level != Level::Ignored || one.file == *name)
        });
        let causes = Vec::from_iter(causes.map(told));
        let known = lock.entries().iter().map(Entry::key).chain(before.iter().map(Finding::key));
        if causes.is_empty() && !known.into_iter().any(|(file, id, _)| is_named(name, file, id)) {
            bail!(
                "no article, file or folder is called \"{name}\"; give an id or a path inside the data folder, as `supportkb review` lists them"
            );
        }
        refused.extend(causes);
    }
    lock_file::write(&lock, output).context("cannot write the lock; make room on the disk")?;
    let listing = files.listing();
    let named =
        lock.entries().iter().map(|entry| &*entry.file).filter(|file| listing.file(file).is_some());
    let readership = Readership::of(files.confined.data(), named);
    files.lock = Ok(lock);
    let after = review(files, now);
    let left = FxHashSet::from_iter(after.iter().map(Finding::key));
    let approved = before.into_iter().filter(|finding| !left.contains(&finding.key())).collect();
    let waiting = Vec::from_iter(after.into_iter().filter(|finding| finding.waits));
    if matches!(choice, Choice::All) {
        let files = FxHashSet::from_iter(waiting.iter().map(|finding| &finding.file));
        refused.extend(
            withheld()
                .filter(|one| one.level == Level::Fault && files.contains(&one.file))
                .map(told),
        );
    }
    Ok((readership, Outcome { approved, refused, waiting }))
}
