//! Makes the lock that results from a person's choice.

use super::catalog::Catalog;
use super::file_cache::FileCache;
use crate::catalog::{Approved, Entry, Key, Lock, LockMode, Rules, Ruling, Wait};
use content::{Doubt, Level, ParsedFile, paths};
use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};

pub enum Choice {
    /// All but the doubted.
    All,
    /// Ids, and files and folders relative to the data folder.
    Named(Vec<String>),
    /// For a preview.
    Everything,
}

impl Choice {
    fn takes(&self, file: &str, id: &str) -> bool {
        match self {
            Self::Named(names) => names.iter().any(|name| is_named(name, file, id)),
            _ => true,
        }
    }

    fn lifts_the_doubts(&self, entry: &Entry, ruling: &Ruling) -> bool {
        let Self::Named(names) = self else { return matches!(self, Self::Everything) };
        let lifts = |name: &String| {
            let folder = format!("/{}/", name.trim_start_matches("./").trim_end_matches('/'));
            let is_further_up = depth_under(name, &entry.file).is_some_and(|depth| depth > 1);
            // Whoever names a folder further up may not know what lies deep in it.
            let is_about_it = |(kind, _, cause): (Doubt, &str, &str)| match kind {
                Doubt::FolderName => {
                    cause.split('"').nth(1).is_some_and(|own| folder.contains(&format!("/{own}/")))
                }
                kind => {
                    matches!(kind, Doubt::UnknownReaders | Doubt::PrivateSite | Doubt::Original)
                }
            };
            is_named(name, &entry.file, &entry.id)
                && (!is_further_up
                    || is_its_id(name, &entry.file, &entry.id)
                    || ruling.doubts().all(is_about_it))
        };
        names.iter().any(lifts)
    }
}

/// A folder's name ends with a slash.
pub fn is_named(name: &str, file: &str, id: &str) -> bool {
    let is_a_folder = name.ends_with('/');
    is_its_id(name, file, id)
        || depth_under(name, file).is_some_and(|depth| depth == 0 || is_a_folder)
}

/// Pages that share an id are served with their folder's name before it.
fn is_its_id(name: &str, file: &str, id: &str) -> bool {
    name == id || name.strip_prefix(paths::split(file).0) == Some(id)
}

/// 0 for the file itself, and 1 for its own folder.
fn depth_under(name: &str, file: &str) -> Option<usize> {
    let path = paths::joined("", name)?;
    let rest =
        if path.is_empty() { format!("/{file}") } else { file.strip_prefix(&path)?.to_owned() };
    (rest.is_empty() || rest.starts_with('/')).then(|| rest.matches('/').count())
}

/// Ends each folder's name with a slash, unless it is also an article's id.
pub fn with_folders_marked(names: &[String], files: &FileCache) -> Vec<String> {
    let marked = |name: &String| {
        let is_an_id = |(file, parsed): (&str, &ParsedFile)| {
            parsed.articles.iter().any(|draft| is_its_id(name, file, draft.label()))
        };
        let is_a_folder = !name.ends_with('/')
            && files.confined.data().join(name).is_dir()
            && !files.parsed().any(is_an_id);
        format!("{name}{}", if is_a_folder { "/" } else { "" })
    };
    names.iter().map(marked).collect()
}

/// The new lock, and what it serves, with the cause for each chosen article that it does not.
pub(super) fn amend(files: &FileCache, choice: &Choice, now: Timestamp) -> (Lock, Catalog) {
    let old = Rules { mode: LockMode::Articles, ..files.rules(now) };
    let was = files.catalog_under(old);
    // Twice, since a page may be doubted only for including an article of the first round.
    let first = with_chosen(files, choice, old);
    let mut lock = with_chosen(files, choice, Rules { lock: &first, ..old });
    let trial = files.catalog_under(Rules { lock: &lock, ..old });
    // A newcomer that repeats an id would not be served, and would withdraw its namesake.
    let served = digests(&trial);
    let is_kept = |entry: &&Entry| {
        served.contains_key(&entry.key()) || !old.lock.entries_of(entry.key()).is_empty()
    };
    let kept = Lock::new(lock.entries().iter().filter(is_kept).cloned().collect());
    let settled = (kept != lock).then(|| files.catalog_under(Rules { lock: &kept, ..old }));
    let mut unedited = FxHashSet::from_iter(was.articles().iter().map(Approved::key));
    was.edited(&old).iter().for_each(|key| _ = unedited.remove(key));
    lock = with_digests(kept, settled.as_ref().unwrap_or(&trial), &unedited);
    (lock, trial)
}

/// The entries of the chosen articles are renewed, less their digests, and those of the gone and the doubted are dropped.
fn with_chosen(files: &FileCache, choice: &Choice, rules: Rules) -> Lock {
    let judge = files.judge(rules);
    let is_doubted = |ruling: &Ruling| {
        ruling.verdict.as_ref().is_err_and(|veto| veto.wait == Some(Wait::Doubted))
    };
    let (mut new, mut faulty) = (Vec::new(), FxHashSet::default());
    for (file, parsed) in files.parsed() {
        faulty.extend(parsed.broken.then_some(file));
        for ruling in judge.rulings(file, parsed) {
            match ruling.approval(rules.audiences) {
                Some(_) if ruling.is_covered_by_its_source(files.policy.data.lock) => {}
                Some(entry)
                    if choice.takes(file, &entry.id)
                        && (!is_doubted(&ruling) || choice.lifts_the_doubts(&entry, &ruling)) =>
                {
                    new.push(entry)
                }
                Some(_) => {}
                None => faulty.extend(
                    ruling.verdict.is_err_and(|veto| veto.level == Level::Fault).then_some(file),
                ),
            }
        }
    }
    // Of namesakes in one file only a public one is served, and it sorts first.
    new.sort();
    new.dedup_by(|later, first| later.key() == first.key());
    let new = Lock::new(new);
    let stays = |old: &&Entry| {
        let is_ours = old.readers.admits(rules.audiences);
        match new.entries_of(old.key()) {
            // A fault is likely to be mended, so it does not cost an approval.
            [] => !is_ours || !choice.takes(&old.file, &old.id) || faulty.contains(&*old.file),
            renewed => !is_ours && renewed.iter().all(|entry| entry.readers != old.readers),
        }
    };
    Lock::new(rules.lock.entries().iter().filter(stays).chain(new.entries()).cloned().collect())
}

fn digests(catalog: &Catalog) -> FxHashMap<Key<'_>, Vec<String>> {
    let mut digests: FxHashMap<Key, Vec<String>> = FxHashMap::default();
    for article in catalog.by_audience().iter().flat_map(|view| view.articles()) {
        let (all, digest) = (digests.entry(article.key()).or_default(), article.digest.to_string());
        if let Err(place) = all.binary_search(&digest) {
            all.insert(place, digest);
        }
    }
    digests
}

/// An approval may change the links of other articles, whose digests follow if they were `unedited`.
fn with_digests(lock: Lock, catalog: &Catalog, unedited: &FxHashSet<Key>) -> Lock {
    let digests = digests(catalog);
    let renewed = |entry: &Entry| {
        let follows = entry.digests.is_empty() || unedited.contains(&entry.key());
        let new = digests.get(&entry.key()).filter(|_| follows);
        Entry { digests: new.unwrap_or(&entry.digests).clone(), ..entry.clone() }
    };
    Lock::new(lock.entries().iter().map(renewed).collect())
}
