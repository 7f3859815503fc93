//! What has happened to the files since some articles were read from them.

use super::listing::{File, Listing, folder_of};
use content::paths::speaks_for_others;
use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Changes {
    gone: FxHashSet<String>,
    /// New files too.
    edited: FxHashSet<String>,
    /// The folders whose index or settings are among those.
    folders: Vec<String>,
    pub bytes_to_read: u64,
}

impl Changes {
    pub fn between(old: &Listing, new: &Listing) -> Self {
        if std::ptr::eq(old, new) {
            return Self::default();
        }
        let is_edited =
            |file: &&File| old.any_file(&file.name).is_none_or(|was| was.stamp != file.stamp);
        let edited: Vec<&File> = new.files.iter().chain(&new.others).filter(is_edited).collect();
        let names = || edited.iter().map(|file| &file.name);
        let rulers = names().filter(|name| speaks_for_others(name));
        let known = old.files.iter().chain(&old.others).map(|file| &file.name);
        Self {
            gone: known.filter(|name| new.any_file(name).is_none()).cloned().collect(),
            edited: names().cloned().collect(),
            folders: rulers.map(|name| folder_of(name).to_owned()).collect(),
            bytes_to_read: edited.iter().map(|file| file.stamp.bytes).sum(),
        }
    }

    pub fn deletions_alone(self) -> Self {
        Self { gone: self.gone, ..Self::default() }
    }

    pub fn files_to_read(&self) -> usize {
        self.edited.len()
    }

    pub fn is_empty(&self) -> bool {
        self.gone.is_empty() && self.edited.is_empty()
    }

    /// Whether they may withdraw an article that has text from `files`.
    pub fn touch<'a>(&self, files: impl IntoIterator<Item = &'a str>) -> bool {
        files.into_iter().any(|file| {
            self.gone.contains(file)
                || self.edited.contains(file)
                || self.folders.iter().any(|folder| file.starts_with(folder))
        })
    }
}
