//! What a person has approved.

use super::audiences::Readers;
use crate::wire::name_of;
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

/// Its kind, the other file that raised it, and the words that its cause quotes. So an approval
/// outlasts a new wording of the cause, and lifts no other doubt.
pub fn name_of_doubt(kind: Doubt, file: &str, cause: &str) -> String {
    let subjects = [file]
        .into_iter()
        .chain(cause.split('"').skip(1).step_by(2))
        .filter(|subject| !subject.is_empty());
    subjects.fold(name_of(kind), |name, subject| format!("{name}: {subject}"))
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
    /// The doubts that the person has lifted, as [`name_of_doubt`] gives them.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub despite: BTreeSet<String>,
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

/// Sorted. After a merge, or for several policies, an article may have several entries.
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

    /// The entries that approve an article for no fewer than `readers`. Where two branches approved
    /// it for different ones among the `known` audiences, the narrower has the last word.
    pub fn covering(
        &self,
        key: Key,
        readers: &Readers,
        known: &[String],
    ) -> impl Iterator<Item = &Entry> {
        let entries = self.entries_of(key);
        let is_narrowed = entries
            .iter()
            .any(|entry| entry.readers.admits(known) && !entry.readers.covers(readers));
        entries.iter().filter(move |entry| !is_narrowed && entry.readers.covers(readers))
    }
}

/// To whom a source shows an article that was pulled from it.
#[derive(Clone, Copy, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shown {
    #[default]
    Unknown,
    /// Its file has all its restrictions, and the policy says who else may read the source.
    AsMarked,
    /// Publishing it was an approval.
    ToAnyone,
}
