//! The files of the data folder at one moment, and how one of them is read.

use super::lock_file::LOCK_FILE;
use super::outage::Outage;
use crate::diagnostics::Diagnostic;
use crate::sandbox::Confined;
use content::{Level, Problem};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::io::Read;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::PathBuf;
use std::time::Duration;

const MAX_FILE_BYTES: u64 = 512 << 20;
const SAVE_PAUSE: Duration = Duration::from_millis(25);
const SAVE_ATTEMPTS: usize = 10;
const SMALL_FILES: usize = 200;
const SMALL_BYTES: u64 = 512 << 10;

/// Changes whenever a file does. No program can set the last field back.
#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
pub struct Stamp {
    inode: u64,
    pub(super) bytes: u64,
    modified: (i64, i64),
    changed: (i64, i64),
}

impl Stamp {
    pub(super) fn of(found: &Metadata) -> Self {
        let (modified, changed) =
            ((found.mtime(), found.mtime_nsec()), (found.ctime(), found.ctime_nsec()));
        Self { inode: found.ino(), bytes: found.len(), modified, changed }
    }

    /// A second write within one tick of the file system's clock would leave the stamp as it is.
    pub fn is_settled(&self, now: jiff::Timestamp) -> bool {
        let (second, nanosecond) = self.changed;
        let tick = if nanosecond == 0 { 2000 } else { 20 };
        (now.as_millisecond() - second.saturating_mul(1000) - nanosecond / 1_000_000).abs() > tick
    }
}

#[derive(PartialEq, Serialize)]
pub struct File {
    /// Relative to the data folder.
    pub name: String,
    /// It is no article, and is read only for what it says of its folder.
    pub is_excluded: bool,
    pub stamp: Stamp,
    /// Where it really is, if a link leads to it.
    #[serde(skip)]
    pub(super) target: Option<PathBuf>,
}

#[derive(Default, PartialEq)]
pub struct Listing {
    pub(super) root: PathBuf,
    /// Sorted by name.
    pub files: Vec<File>,
    /// Those that are no articles, and that a page may include. Sorted by name.
    pub others: Vec<File>,
    /// It is apart from the others, so that no page can include it.
    pub(super) lock: Option<File>,
    /// Those of the folders that `pull` made. Sorted by name.
    pub(super) manifests: Vec<File>,
    /// Of whatever has the lock's name, even if that cannot be read.
    pub(super) lock_stamp: Option<Stamp>,
    pub problems: Vec<Problem>,
    /// The files and folders that are there, and cannot be read.
    pub unreadable: Vec<String>,
    /// A file has a second name, through which it can change without any event in this folder.
    pub has_hard_links: bool,
    /// By folder, with its last slash: the files whose markings may hold for all that is in it.
    pub(super) rulers: BTreeMap<String, Vec<String>>,
}

/// With its last slash, or empty at the top.
pub(super) fn folder_of(name: &str) -> &str {
    &name[..name.rfind('/').map_or(0, |slash| slash + 1)]
}

impl Listing {
    /// Each file with a number that stands for its stamp.
    #[cfg(test)]
    pub fn of<'a>(files: impl Iterator<Item = (&'a str, u64)>) -> Self {
        let file = |(name, inode): (&str, u64)| {
            let stamp = Stamp { inode, bytes: 1, modified: (0, 0), changed: (0, 0) };
            File { name: name.to_owned(), is_excluded: false, stamp, target: None }
        };
        Self { files: files.map(file).collect(), ..Self::default() }
    }

    pub fn file(&self, name: &str) -> Option<&File> {
        named(&self.files, name)
    }

    pub fn any_file(&self, name: &str) -> Option<&File> {
        self.file(name).or_else(|| named(&self.others, name))
    }

    pub(super) fn position(&self, name: &str) -> Option<usize> {
        position_in(&self.files, name)
    }

    /// Whether these files are still as they were listed, and so are those that rule their folders.
    pub fn is_unchanged_on_disk(&self, names: &[String]) -> bool {
        let mut all = BTreeSet::from_iter(names);
        for name in names {
            let folders = name.match_indices('/').map(|(at, _)| &name[..=at]).chain([""]);
            all.extend(folders.filter_map(|folder| self.rulers.get(folder)).flatten());
        }
        all.into_iter().all(|name| {
            let now = self.stamp_on_disk(name);
            now.is_some() && now == self.any_file(name).map(|file| file.stamp)
        })
    }

    pub(super) fn is_in_a_pulled_folder(&self, name: &str) -> bool {
        self.manifests.iter().any(|manifest| name.starts_with(folder_of(&manifest.name)))
    }

    pub fn has_the_lock_on_disk(&self) -> bool {
        self.stamp_on_disk(LOCK_FILE) == self.lock_stamp
    }

    pub(super) fn stamp_on_disk(&self, name: &str) -> Option<Stamp> {
        self.root.join(name).metadata().ok().map(|found| Stamp::of(&found))
    }

    /// Of all that can change what is served. An editor's swap file, for one, cannot.
    pub fn digest(&self) -> String {
        let problems =
            Vec::from_iter(self.problems.iter().filter(|one| one.level != Level::Ignored));
        let all =
            (&self.files, &self.others, &self.lock, &self.manifests, &self.unreadable, problems);
        content::text::sha256(postcard::to_allocvec(&all).unwrap_or_default())
    }

    /// Whether reading and indexing it all takes only a moment.
    pub fn is_small(&self) -> bool {
        let bytes: u64 = self.files.iter().map(|file| file.stamp.bytes).sum();
        self.files.len() <= SMALL_FILES && bytes <= SMALL_BYTES
    }
}

fn named<'a>(files: &'a [File], name: &str) -> Option<&'a File> {
    files.get(position_in(files, name)?)
}

fn position_in(files: &[File], name: &str) -> Option<usize> {
    files.binary_search_by(|file| file.name.as_str().cmp(name)).ok()
}

/// Why a file or a folder is passed over.
pub enum Skip {
    Problem(Level, String),
    Error(std::io::Error),
}

impl From<std::io::Error> for Skip {
    fn from(error: std::io::Error) -> Self {
        Self::Error(error)
    }
}

impl Skip {
    /// The level and the message, unless the cause is no matter of this file.
    pub fn told(self) -> Result<(Level, String), Outage> {
        match self {
            Self::Problem(level, message) => Ok((level, message)),
            Self::Error(error) => match Outage::behind(&error) {
                Some(outage) => {
                    Diagnostic::ListingFailed((&error).into()).tell();
                    Err(outage)
                }
                None => Ok((
                    Level::Fault,
                    format!("it cannot be read ({error}); let the server's user read it"),
                )),
            },
        }
    }
}

pub(super) fn fault(message: impl Into<String>) -> Skip {
    Skip::Problem(Level::Fault, message.into())
}

pub(super) fn ignored(message: impl Into<String>) -> Skip {
    Skip::Problem(Level::Ignored, message.into())
}

impl File {
    /// A file that has changed since it was listed may be half saved, so it is given a moment.
    pub fn read(&self, confined: &Confined) -> Result<Vec<u8>, Skip> {
        for _ in 0..SAVE_ATTEMPTS {
            let (bytes, stamp) = self.read_once(confined)?;
            if stamp.is_some_and(|stamp| {
                stamp == self.stamp || stamp.is_settled(jiff::Timestamp::now())
            }) {
                return Ok(bytes);
            }
            std::thread::sleep(SAVE_PAUSE);
        }
        Err(fault("it is being written; let that finish"))
    }

    /// With its stamp, unless that changed meanwhile.
    fn read_once(&self, confined: &Confined) -> Result<(Vec<u8>, Option<Stamp>), Skip> {
        // It may have become a link or a FIFO since it was listed.
        let file = std::fs::OpenOptions::new()
            .read(true)
            .custom_flags(libc::O_NONBLOCK | libc::O_NOFOLLOW)
            .open(self.target.clone().unwrap_or_else(|| confined.data().join(&self.name)))?;
        let found = file.metadata()?;
        if !found.is_file() {
            return Err(fault("it is not a regular file; remove it"));
        } else if found.len() > MAX_FILE_BYTES {
            return Err(fault(format!(
                "it is over the limit of {} MiB; split it",
                MAX_FILE_BYTES >> 20
            )));
        }
        let mut bytes = Vec::with_capacity(found.len() as usize + 1);
        (&file).take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
        let stamp = Stamp::of(&file.metadata()?);
        Ok((bytes, (stamp == Stamp::of(&found)).then_some(stamp)))
    }
}
