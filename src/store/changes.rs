//! What has happened to the files since some articles were read from them.

use super::listing::{File, Listing, folder_of};
use crate::catalog::speaks_for_others;
use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Changes<'a> {
    gone: FxHashSet<&'a str>,
    /// New files too.
    edited: FxHashSet<&'a str>,
    /// The folders whose index or settings are among those.
    folders: Vec<&'a str>,
    pub bytes_to_read: u64,
}

impl<'a> Changes<'a> {
    pub fn between(old: &'a Listing, new: &'a Listing) -> Self {
        if std::ptr::eq(old, new) {
            return Self::default();
        }
        let is_edited =
            |file: &&File| old.any_file(&file.name).is_none_or(|was| was.stamp != file.stamp);
        let edited: Vec<&File> = new.files.iter().chain(&new.others).filter(is_edited).collect();
        let names = || edited.iter().map(|file| &*file.name);
        Self {
            gone: old
                .files
                .iter()
                .chain(&old.others)
                .map(|file| &*file.name)
                .filter(|name| new.any_file(name).is_none())
                .collect(),
            edited: names().collect(),
            folders: names().filter(|name| speaks_for_others(name)).map(folder_of).collect(),
            bytes_to_read: edited.iter().map(|file| file.stamp.bytes).sum(),
        }
    }

    pub fn files_to_read(&self) -> usize {
        self.edited.len()
    }

    pub fn is_empty(&self) -> bool {
        self.gone.is_empty() && self.edited.is_empty()
    }

    pub fn has_deletions(&self) -> bool {
        !self.gone.is_empty()
    }

    pub fn is_gone(&self, file: &str) -> bool {
        self.gone.contains(file)
    }

    /// Whether an edit that has not been read yet may withdraw the articles of `file`.
    pub fn may_withdraw(&self, file: &str) -> bool {
        self.edited.contains(file) || self.folders.iter().any(|folder| file.starts_with(folder))
    }
}
