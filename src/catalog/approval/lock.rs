//! What a person has approved.

use super::audiences::Readers;
use content::{Article, Doubt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// From the loosest to the strictest.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum LockMode {
    /// Nothing, unless the article is doubted.
    #[default]
    Off,
    /// The article, for no fewer readers than it has now. Edits go live.
    Articles,
    /// Also the digest of its text as it is served now.
    Text,
}

/// What names an article in the lock: its file, its id, and its language where the file may hold
/// several. They are as the file states them, so no other file can change them.
pub type Key<'a> = (&'a str, &'a str, Option<&'a str>);

pub fn key_of(parsed: &Article) -> Key<'_> {
    let language = parsed.language.as_deref().filter(|_| !parsed.ties().is_whole_file);
    (&parsed.source, parsed.id.as_str(), language)
}

/// One approval.
#[derive(Clone, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub file: String,
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    #[serde(default, skip_serializing_if = "Readers::is_public")]
    pub readers: Readers,
    /// The doubts that the person has lifted.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub despite: BTreeSet<Doubt>,
    /// There are several where its links differ between audiences.
    pub digests: Vec<String>,
}

impl Entry {
    pub fn key(&self) -> Key<'_> {
        (&self.file, &self.id, self.language.as_deref())
    }
}

/// Why an article waits for a person.
#[derive(Clone, Copy, PartialEq)]
pub enum Wait {
    New,
    MoreReaders,
    Doubted,
    Changed,
}

/// Sorted. After a merge, an article may have several entries, of which any one approves it.
#[derive(Clone, Default, PartialEq)]
pub struct Lock(Vec<Entry>);

impl Lock {
    pub const EMPTY: &Self = &Self(Vec::new());

    pub fn new(mut entries: Vec<Entry>) -> Self {
        entries.sort();
        entries.dedup();
        Self(entries)
    }

    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    pub fn entries_of(&self, key: Key) -> &[Entry] {
        let rest = &self.0[self.0.partition_point(|entry| entry.key() < key)..];
        &rest[..rest.iter().take_while(|entry| entry.key() == key).count()]
    }

    pub fn lists_file(&self, file: &str) -> bool {
        self.0.binary_search_by(|entry| entry.file.as_str().cmp(file)).is_ok()
    }

    /// The entries that approve an article for no fewer than `readers`.
    pub fn covering(&self, key: Key, readers: &Readers) -> impl Iterator<Item = &Entry> {
        self.entries_of(key).iter().filter(|entry| entry.readers.covers(readers))
    }
}
