//! Every file as it was last parsed, so that only what changed is read again.

use super::catalog::Catalog;
use super::including::Included;
use super::listing::{File, Listing, Stamp};
use super::outage::Outage;
use super::parser::Parser;
use super::walk;
use crate::catalog::Inheritance;
use crate::catalog::storable;
use crate::policy::Policy;
use crate::sandbox::Confined;
use content::{MAX_PARTIAL_DEPTH, ParsedFile, Partials, Problem, text};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How long a file keeps its last content when the new one does not parse.
const GRACE: Duration = Duration::from_secs(3);
/// What one worker is given, unless a single file is larger.
const BATCH_BYTES: usize = 8 << 20;
const BATCH_FILES: usize = 10_000;

pub(super) type Files = BTreeMap<String, CachedFile>;

pub struct FileCache {
    pub(super) policy: Arc<Policy>,
    pub(super) confined: Confined,
    parser: Parser,
    listing: Arc<Listing>,
    /// The files that could not be listed, for what they may have said of their folders.
    unread: Vec<(String, ParsedFile)>,
    pub(super) files: Files,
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
    /// False as it comes from the stored index: a file that broke while no server ran gets none.
    #[serde(skip)]
    has_grace: bool,
    #[serde(skip)]
    broken_since: Option<Instant>,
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
        Self::resume(policy, (confined, parser), Files::new(), Arc::new(listing))
    }

    /// `stored` is trusted only for the files that have not changed since.
    pub(super) fn resume(
        policy: Arc<Policy>,
        (confined, parser): (&Confined, Parser),
        stored: Files,
        listing: Arc<Listing>,
    ) -> Result<Self, Outage> {
        let mut file_cache = Self {
            policy,
            confined: confined.clone(),
            parser,
            listing: Arc::default(),
            unread: Vec::new(),
            files: stored,
            index_problem: None,
        };
        file_cache.update(listing)?;
        file_cache.files.values_mut().for_each(|file| file.has_grace = !file.parsed.broken);
        Ok(file_cache)
    }

    /// Whether a broken file still keeps its last content. Only another update ends that.
    pub fn has_grace_running(&self) -> bool {
        self.files.values().any(|file| file.broken_since.is_some())
    }

    pub fn listing(&self) -> Arc<Listing> {
        self.listing.clone()
    }

    fn parsed(&self) -> impl Iterator<Item = (&str, &ParsedFile)> + Clone {
        let files = self.files.iter().map(|(name, loaded)| (&**name, &loaded.parsed));
        files.chain(self.unread.iter().map(|(name, parsed)| (&**name, parsed)))
    }

    pub fn catalog(&self, now: Timestamp) -> Result<Catalog, Outage> {
        let problems = self.listing.problems.iter().chain(&self.index_problem).cloned().collect();
        Catalog::gather(self.parsed(), problems, &self.policy, now.as_second())
            .unless_blind(!self.unread.is_empty())
    }

    /// What a stored index may hold of the files.
    pub(super) fn storable(&self, now: Timestamp) -> Files {
        let (inheritance, rules) =
            (Inheritance::of(self.parsed()), self.policy.data.rules(now.as_second()));
        let kept = |(name, file): (&String, &CachedFile)| {
            let parsed = storable(name, &file.parsed, &inheritance, &rules)?;
            Some((
                name.clone(),
                CachedFile {
                    parsed,
                    content: file.content.clone(),
                    included: file.included.clone(),
                    ..*file
                },
            ))
        };
        self.files.iter().filter_map(kept).collect()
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
        let unread =
            |name: &String| (name.clone(), ParsedFile::broken(name, 1, "").into_folder_rules());
        (self.unread, self.listing) = (listing.unreadable.iter().map(unread).collect(), listing);
        Ok(changed)
    }

    fn read_changed(&mut self, listing: &Listing) -> Result<bool, Outage> {
        let (mut batch, mut batch_bytes, mut changed) = (Vec::new(), 0, false);
        for file in &listing.files {
            if self.files.get(&file.name).is_some_and(|known| known.stamp == Some(file.stamp)) {
                continue;
            }
            if batch.len() >= BATCH_FILES || batch_bytes + file.stamp.bytes as usize > BATCH_BYTES {
                changed |= self.parse(std::mem::take(&mut batch), listing)?;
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
                (same.stamp, same.broken_since) = (stamp, None);
                continue;
            }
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
                Err(cause) => {
                    changed |= self.keep(pending, ParsedFile::broken(&file.name, 1, &cause), true)
                }
            }
        }
        Ok(self.parse(batch, listing)? || changed)
    }

    /// A page that asks for partials is parsed again with them, and may then ask for theirs.
    fn parse(
        &mut self,
        mut batch: Vec<(Pending, Vec<u8>)>,
        listing: &Listing,
    ) -> Result<bool, Outage> {
        let mut changed = false;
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
            for (mut one, result) in pending.into_iter().zip(results) {
                // A file that defeats the worker is not tried again until it changes.
                let may_be_mid_save = result.is_ok();
                let mut parsed = result.unwrap_or_else(|failed| failed);
                let wanted = std::mem::take(&mut parsed.wanted);
                if wanted.is_empty() || round == MAX_PARTIAL_DEPTH {
                    changed |= self.keep(one, parsed, may_be_mid_save);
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
                        changed |= self.keep(
                            Pending { stamp: None, content: Content::Unknown, ..one },
                            parsed,
                            true,
                        );
                    }
                }
            }
        }
        Ok(changed)
    }

    /// Returns false where the file keeps its last content for now.
    fn keep(
        &mut self,
        Pending { file, stamp, content, included, .. }: Pending,
        parsed: ParsedFile,
        may_be_mid_save: bool,
    ) -> bool {
        let known = self.files.get_mut(&file.name);
        if let Some(known) =
            known.filter(|known| parsed.broken && may_be_mid_save && known.has_grace)
            && known.broken_since.get_or_insert_with(Instant::now).elapsed() < GRACE
        {
            known.stamp = None;
            return false;
        }
        let parsed = if file.is_excluded { parsed.into_folder_rules() } else { parsed };
        let loaded = CachedFile {
            stamp,
            content,
            has_grace: !parsed.broken,
            parsed,
            included,
            broken_since: None,
        };
        self.files.insert(file.name.clone(), loaded);
        true
    }
}
