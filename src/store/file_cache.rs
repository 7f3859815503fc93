//! Every file as it was last parsed, so that only what changed is read again.

use super::catalog::Catalog;
use super::history::History;
use super::including::{self, Included};
use super::listing::{File, Listing, Stamp};
use super::lock_file;
use super::manifest::{Fetched, Manifest, Manifests};
use super::outage::Outage;
use super::parser::Parser;
use super::walk;
use crate::catalog::{Judge, Lock, LockMode, Publications, Rules, Sites, fragments, storable};
use crate::policy::Policy;
use crate::sandbox::Confined;
use content::{Level, MAX_PARTIAL_DEPTH, ParsedFile, Partials, Problem, Reach, paths, text};
use jiff::Timestamp;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// What one worker is given, unless a single file is larger.
const BATCH_BYTES: usize = 8 << 20;
const BATCH_FILES: usize = 10_000;

pub(super) type Files = BTreeMap<String, CachedFile>;

pub struct FileCache {
    pub(super) policy: Arc<Policy>,
    pub(super) confined: Confined,
    parser: Parser,
    listing: Arc<Listing>,
    /// What else rules a folder: its source, and files that could not be listed or were emptied.
    unread: Vec<(String, ParsedFile)>,
    pub(super) files: Files,
    pub(super) lock: Result<Lock, Problem>,
    /// None where the stamp cannot vouch for the content.
    lock_stamp: Option<Stamp>,
    pub(super) history: History,
    manifests: Manifests,
    publications: Publications,
    /// Why the stored index was not used, if there is one.
    pub index_problem: Option<Problem>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct CachedFile {
    /// None where the stamp cannot vouch for the content.
    stamp: Option<Stamp>,
    pub content: Content,
    pub parsed: ParsedFile,
    included: Included,
}

/// What a file gave when it was last read. While that stays the same, it is not parsed again.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub(super) enum Content {
    Sha256(String),
    /// With the cause.
    Unreadable(String),
    Unknown,
}

impl CachedFile {
    /// Whether a server would take this, from the stored index, in place of reading `file`.
    pub fn vouches_for(&self, file: &Self) -> bool {
        self.content == file.content || (self.stamp.is_some() && self.stamp == file.stamp)
    }
}

/// A file that has been read, and waits for the worker.
struct Pending<'a> {
    file: &'a File,
    stamp: Option<Stamp>,
    content: Content,
    included: Included,
    partials: Partials,
}

impl FileCache {
    /// From the files alone.
    pub fn load(
        policy: Arc<Policy>,
        (confined, parser): (&Confined, Parser),
    ) -> Result<Self, Outage> {
        let listing = walk::list(confined, &policy)?;
        Self::resume(
            policy,
            (confined, parser),
            (Files::new(), History::default()),
            Arc::new(listing),
        )
    }

    /// `stored` is trusted only for the files that have not changed since.
    pub(super) fn resume(
        policy: Arc<Policy>,
        (confined, parser): (&Confined, Parser),
        (stored, history): (Files, History),
        listing: Arc<Listing>,
    ) -> Result<Self, Outage> {
        let mut file_cache = Self {
            policy,
            confined: confined.clone(),
            parser,
            listing: Arc::default(),
            unread: Vec::new(),
            files: stored,
            lock: Ok(Lock::default()),
            lock_stamp: None,
            history,
            manifests: Manifests::default(),
            publications: Publications::default(),
            index_problem: None,
        };
        file_cache.update(listing)?;

        Ok(file_cache)
    }

    pub fn lock_fault(&self) -> Option<&Problem> {
        self.lock.as_ref().err()
    }

    pub fn listing(&self) -> Arc<Listing> {
        self.listing.clone()
    }

    pub(super) fn parsed(&self) -> impl Iterator<Item = (&str, &ParsedFile)> + Clone {
        let files = self.files.iter().map(|(name, loaded)| (&**name, &loaded.parsed));
        files.chain(self.unread.iter().map(|(name, parsed)| (&**name, parsed)))
    }

    /// The lock's own rules are `self.rules(now)`. Others show what a different lock would serve.
    pub(super) fn judge<'a>(&'a self, rules: Rules<'a>) -> Judge<'a> {
        Judge::new(
            self.parsed(),
            (&self.history.fragments, &self.publications),
            rules,
            self.policy.search.language,
        )
    }

    pub(super) fn rules(&self, now: Timestamp) -> Rules<'_> {
        self.policy.data.rules(self.lock.as_ref().unwrap_or(Lock::EMPTY), now.as_second())
    }

    pub fn catalog(&self, now: Timestamp) -> Result<Catalog, Outage> {
        self.catalog_under(self.rules(now)).unless_blind(!self.listing.unreadable.is_empty())
    }

    pub(super) fn catalog_under(&self, rules: Rules) -> Catalog {
        let is_missed = self.listing.lock.is_none() && rules.mode != LockMode::Off;
        let emptied = self.emptied().map(|name| {
            Problem::new(
                Level::Fault,
                name,
                1,
                "its folder is withheld: it has been emptied; restore it or remove it",
            )
        });
        let known =
            self.listing.problems.iter().chain(&self.index_problem).chain(self.lock.as_ref().err());
        let problems = known.cloned().chain(emptied).collect();
        let names =
            self.listing.files.iter().chain(&self.listing.others).map(|file| file.name.as_str());
        let sites = Sites::of(self.policy.data.generator, names, self.parsed());
        let catalog =
            Catalog::gather(self.parsed(), (&self.judge(rules), &sites), problems, &self.policy);
        if is_missed { catalog.missing_its_lock() } else { catalog }
    }

    fn emptied(&self) -> impl Iterator<Item = &String> {
        self.history.emptied(&self.listing, |name| self.files.get(name).map(|file| &file.parsed))
    }

    /// What a stored index may hold of the files.
    pub(super) fn storable(&self, catalog: &Catalog, now: Timestamp) -> Files {
        let judge = self.judge(self.rules(now));
        // The files of the articles that are admitted, and whose text the lock refuses.
        let refused = FxHashSet::from_iter(
            catalog.problems().iter().filter(|one| one.subject.is_some()).map(|one| &one.file),
        );
        let kept = self.files.iter().filter(|(name, _)| !refused.contains(name)).filter_map(
            |(name, file)| {
                let parsed = storable(name, &file.parsed, &judge)?;
                let (content, included) = (file.content.clone(), file.included.clone());
                Some((name.clone(), CachedFile { stamp: file.stamp, content, parsed, included }))
            },
        );
        kept.collect()
    }

    /// A file's text as its parser saw it.
    pub fn text_of(&self, name: &str) -> Option<String> {
        let bytes = self.listing.file(name)?.read(&self.confined).ok()?;
        Some(self.policy.data.settings().text(&bytes).ok()?.into_owned())
    }

    /// Returns whether anything changed.
    pub fn update(&mut self, listing: Arc<Listing>) -> Result<bool, Outage> {
        let mut changed =
            !Arc::ptr_eq(&listing, &self.listing) && listing.problems != self.listing.problems;
        changed |= self.read_lock(&listing)?;
        if listing.manifests != self.listing.manifests {
            self.read_manifests(&listing);
            changed = true;
        }
        for known in self.files.values_mut().filter(|known| !known.included.holds_in(&listing)) {
            // Its own bytes no longer tell whether it has changed.
            (known.stamp, known.content) = (None, Content::Unknown);
        }
        let is_known = |((name, known), file): ((&String, &CachedFile), &File)| {
            *name == file.name && known.stamp == Some(file.stamp)
        };
        // Both are sorted by name, so the usual case is one pass.
        if self.files.len() != listing.files.len()
            || !self.files.iter().zip(&listing.files).all(is_known)
        {
            let before = self.files.len();
            self.files.retain(|name, _| listing.file(name).is_some());
            changed |= self.files.len() != before;
            changed |= self.read_changed(&listing)?;
        }
        self.history.note(&listing);
        self.listing = listing;
        let unread =
            |name: &String| (name.clone(), ParsedFile::broken(name, 1, "").into_folder_rules());
        let unread = self.listing.unreadable.iter().chain(self.emptied()).map(unread);
        let unread = Vec::from_iter(unread.chain(self.manifests.rulers(&self.policy)));
        self.publications = self.publications();
        changed |= unread.len() != self.unread.len();
        self.unread = unread;
        let find =
            |wanted: &_| including::find(wanted, &self.listing).map(|file| file.name.as_str());
        self.history.fragments = fragments(self.parsed(), find, &self.history.fragments);
        Ok(changed)
    }

    fn read_changed(&mut self, listing: &Listing) -> Result<bool, Outage> {
        let (mut batch, mut batch_bytes, mut changed) = (Vec::new(), 0, false);
        for file in &listing.files {
            if self.files.get(&file.name).is_some_and(|known| known.stamp == Some(file.stamp)) {
                continue;
            }
            if batch.len() >= BATCH_FILES || batch_bytes + file.stamp.bytes as usize > BATCH_BYTES {
                self.parse(std::mem::take(&mut batch), listing)?;
                batch_bytes = 0;
            }
            let settled = file.stamp.is_settled(Timestamp::now());
            let bytes = match file.read(&self.confined) {
                Ok(bytes) => Ok(bytes),
                Err(skip) => Err(skip.told()?.1),
            };
            let stamp = (settled && bytes.is_ok()).then_some(file.stamp);
            let content = match &bytes {
                Ok(bytes) => Content::Sha256(text::sha256(bytes)),
                Err(cause) => Content::Unreadable(cause.clone()),
            };
            if let Some(same) =
                self.files.get_mut(&file.name).filter(|known| known.content == content)
            {
                same.stamp = stamp;
                continue;
            }
            changed = true;
            let pending = Pending {
                file,
                stamp,
                content,
                included: Included::default(),
                partials: Partials::new(),
            };
            match bytes {
                Ok(bytes) => {
                    batch_bytes += bytes.len();
                    batch.push((pending, bytes));
                }
                Err(cause) => self.keep(pending, ParsedFile::broken(&file.name, 1, &cause)),
            }
        }
        self.parse(batch, listing)?;
        Ok(changed)
    }

    /// A page that asks for partials is parsed again with them, and may then ask for theirs.
    fn parse(
        &mut self,
        mut batch: Vec<(Pending, Vec<u8>)>,
        listing: &Listing,
    ) -> Result<(), Outage> {
        for round in 0..=MAX_PARTIAL_DEPTH {
            if batch.is_empty() {
                break;
            }
            let (pending, contents): (Vec<_>, Vec<_>) =
                std::mem::take(&mut batch).into_iter().unzip();
            let named = pending
                .iter()
                .zip(contents)
                .map(|(one, bytes)| (one.file.name.clone(), bytes, &one.partials));
            let results = self.parser.parse(named.collect())?;
            for (mut one, mut parsed) in pending.into_iter().zip(results) {
                let wanted = std::mem::take(&mut parsed.wanted);
                if wanted.is_empty() || round == MAX_PARTIAL_DEPTH {
                    self.keep(one, parsed);
                    continue;
                }
                for wanted in wanted {
                    one.included.fetch(wanted, &mut one.partials, (listing, &self.confined))?;
                }
                match one.file.read(&self.confined) {
                    Ok(bytes) => batch.push((
                        Pending { content: Content::Sha256(text::sha256(&bytes)), ..one },
                        bytes,
                    )),
                    Err(skip) => {
                        let parsed = ParsedFile::broken(&one.file.name, 1, &skip.told()?.1);
                        self.keep(
                            Pending { stamp: None, content: Content::Unknown, ..one },
                            parsed,
                        );
                    }
                }
            }
        }
        Ok(())
    }

    fn keep(
        &mut self,
        Pending { file, stamp, content, included, .. }: Pending,
        parsed: ParsedFile,
    ) {
        let mut parsed = if file.is_excluded { parsed.into_folder_rules() } else { parsed };
        // A page that breaks goes on restricting its subpages.
        if let Some(old) = self
            .files
            .get(&file.name)
            .filter(|_| parsed.broken && !paths::speaks_for_others(&file.name))
        {
            parsed.folder_rules.extend(
                old.parsed
                    .folder_rules
                    .iter()
                    .filter(|rule| matches!(rule.reach, Reach::Subfolder(_)))
                    .cloned(),
            );
        }
        self.files.insert(file.name.clone(), CachedFile { stamp, content, parsed, included });
    }

    fn read_manifests(&mut self, listing: &Listing) {
        let read = |file: &File| {
            let manifest = file.read(&self.confined).ok().and_then(|bytes| Manifest::parse(&bytes));
            (paths::split(&file.name).0.trim_end_matches('/').to_owned(), manifest)
        };
        self.manifests = Manifests(listing.manifests.iter().map(read).collect());
    }

    /// A file that was added or edited after the pull has none.
    fn publications(&self) -> Publications {
        let fetched = self.manifests.current(&self.policy).flat_map(|(folder, manifest)| {
            manifest.files.iter().map(move |(name, fetched)| (format!("{folder}/{name}"), fetched))
        });
        let is_as_fetched = |(name, fetched): &(String, &Fetched)| {
            self.files.get(name).is_some_and(
                |file| matches!(&file.content, Content::Sha256(own) if *own == fetched.sha256),
            )
        };
        fetched
            .filter(is_as_fetched)
            .map(|(name, fetched)| (name, fetched.publication.clone()))
            .collect()
    }

    /// Returns whether it has changed.
    fn read_lock(&mut self, listing: &Listing) -> Result<bool, Outage> {
        let listed = listing.lock.as_ref().map(|file| file.stamp);
        if listed.is_some() && listed == self.lock_stamp {
            return Ok(false);
        }
        let settled = listed.filter(|stamp| stamp.is_settled(Timestamp::now()));
        let lock = match listing.lock.as_ref().map(|file| file.read(&self.confined)) {
            Some(Ok(bytes)) => lock_file::parse(&bytes),
            Some(Err(skip)) => Err(lock_file::fault(1, &skip.told()?.1)),
            None => Ok(Lock::default()),
        };
        let has_changed = lock != self.lock;
        (self.lock_stamp, self.lock) = (settled.filter(|_| lock.is_ok()), lock);
        Ok(has_changed)
    }
}
