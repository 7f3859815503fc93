//! How the data folder differs from what its lock approves.

use super::amending::{Choice, amend};

use super::file_cache::FileCache;
use crate::catalog::{Approved, Entry, Key, LockMode, Rules, Ruling, Wait, key_of};
use content::Level;
use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    New,
    MoreReaders,
    Changed,
    Doubted,
    Gone,
}

#[derive(Deserialize, Serialize)]
pub struct Finding {
    pub change: Change,
    /// It is not served until someone approves it.
    pub waits: bool,
    pub id: String,
    pub file: String,
    pub language: Option<String>,
    pub title: Option<String>,
    pub readers: String,
    pub cause: Option<String>,
}

impl Finding {
    pub(super) fn key(&self) -> Key<'_> {
        (&self.file, &self.id, self.language.as_deref())
    }

    fn of(entry: &Entry, change: Change, waits: bool, cause: Option<String>) -> Self {
        let Entry { id, file, language, readers, .. } = entry.clone();
        Self { change, waits, id, file, language, title: None, readers: readers.to_string(), cause }
    }
}

/// It compares with the lock whatever `data.lock` is, which only decides what waits.
pub fn review(files: &FileCache, now: Timestamp) -> Vec<Finding> {
    let rules = files.rules(now);
    let mode = if rules.mode == LockMode::Text { LockMode::Articles } else { rules.mode };
    let (judge, catalog) = (files.judge(rules), files.catalog_under(Rules { mode, ..rules }));
    let edited = catalog.edited(&rules);
    let (mut findings, mut present, mut vetoes) =
        (Vec::new(), FxHashSet::default(), FxHashMap::default());
    for ruling in files.parsed().flat_map(|(file, parsed)| judge.rulings(file, parsed)) {
        let Some(article) = &ruling.draft.article else { continue };
        match ruling.approval(rules.audiences) {
            Some(entry) => {
                present.insert(key_of(article));
                let found = difference(&ruling, &entry, edited.contains(&entry.key()), &rules);
                findings.extend(
                    found.map(|found| Finding { title: Some(article.title.clone()), ..found }),
                );
            }
            None => vetoes.extend(ruling.verdict.err().map(|veto| (key_of(article), veto.reason))),
        }
    }
    let faults = catalog.problems().iter().filter(|problem| problem.level == Level::Fault);
    let faults = FxHashMap::from_iter(faults.map(|problem| (&problem.file, &problem.message)));
    // An entry for other readers may be that of another policy over the same folder.
    for entry in rules.lock.entries().iter().filter(|entry| entry.readers.admits(rules.audiences)) {
        if !present.contains(&entry.key()) {
            let cause = vetoes.get(&entry.key()).or(faults.get(&entry.file).copied());
            findings.push(Finding::of(entry, Change::Gone, false, cause.cloned()));
        }
    }
    findings.sort_by_key(|finding| finding.change);
    findings
}

/// `entry` is what would approve the article now.
fn difference(ruling: &Ruling, entry: &Entry, is_edited: bool, rules: &Rules) -> Option<Finding> {
    let approved = rules.lock.entries_of(entry.key());
    let was = approved
        .iter()
        .find(|old| old.readers.admits(rules.audiences) && old.readers != entry.readers);
    let was = was.map(|old| format!("it was approved for {}", old.readers));

    let is_locked = rules.mode != LockMode::Off;
    let (change, waits, cause) = match ruling.verdict.as_ref().err().and_then(|veto| veto.wait) {
        _ if ruling.is_covered_by_its_source(rules.mode) => return None,
        Some(Wait::Doubted) => (Change::Doubted, true, Some(ruling.doubts_in_words())),
        _ if approved.is_empty() => (Change::New, is_locked, None),
        _ if rules.lock.covering(entry.key(), &entry.readers, rules.audiences).next().is_none() => {
            (Change::MoreReaders, is_locked, was)
        }
        _ if is_edited || was.is_some() => {
            (Change::Changed, is_edited && rules.mode == LockMode::Text, was)
        }
        _ => return None,
    };
    Some(Finding::of(entry, change, waits, cause))
}

/// An article as it is served, or as it would be once approved.
pub struct Version {
    pub article: Approved,
    pub is_served: bool,
}

/// For a reader with all of `data.audiences`.
pub fn versions(files: &FileCache, now: Timestamp) -> Vec<Version> {
    let served = files.catalog_under(files.rules(now));
    let keys = FxHashSet::from_iter(served.articles().iter().map(Approved::key));
    let (_, possible) = amend(files, &Choice::Everything, now);
    let waiting = possible.articles().iter().filter(|article| !keys.contains(&article.key()));
    let version =
        |is_served| move |article: &Approved| Version { article: article.clone(), is_served };
    served.articles().iter().map(version(true)).chain(waiting.map(version(false))).collect()
}
