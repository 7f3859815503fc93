//! Lists and reads the regular files under the data folder.

use super::INDEX_FILE;
use crate::catalog::{Format, Level, MAX_ARTICLES, Problem};
use anyhow::{Result, ensure};
use rustix::fs::{Access, AtFlags, CWD, accessat};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fs::{DirEntry, Metadata};
use std::io::Read;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

const MAX_FILE_BYTES: u64 = 512 << 20;
const MAX_FOLDER_DEPTH: usize = 64;

/// Changes whenever a file does. No program can set the last field back.
#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
pub struct Stamp {
    inode: u64,
    bytes: u64,
    modified: (i64, i64),
    changed: (i64, i64),
}

impl Stamp {
    fn of(found: &Metadata) -> Self {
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

#[derive(PartialEq)]
pub struct File {
    /// Relative to the data folder.
    pub name: String,
    pub format: Format,
    pub stamp: Stamp,
    /// Where it really is, if a link leads to it.
    target: Option<PathBuf>,
}

#[derive(Default, PartialEq)]
pub struct Listing {
    /// Sorted by name.
    pub files: Vec<File>,
    pub problems: Vec<Problem>,
}

struct Walk<'a> {
    root: &'a Path,
    listing: Listing,
    /// The folders that links have led to.
    followed: BTreeSet<PathBuf>,
}

type Refusal = (Level, String);

pub fn list(root: &Path) -> Listing {
    let mut walk = Walk { root, listing: Listing::default(), followed: BTreeSet::new() };
    if let Err((level, message)) = walk.folder(root, "", false) {
        walk.listing.problems.push(Problem::new(level, ".", 1, message));
    }
    walk.listing.files.sort_unstable_by(|left, right| left.name.cmp(&right.name));
    walk.listing.problems.sort();
    walk.listing
}

impl Walk<'_> {
    fn folder(&mut self, path: &Path, prefix: &str, linked: bool) -> Result<(), Refusal> {
        if prefix.matches('/').count() > MAX_FOLDER_DEPTH {
            return Err(fault(format!("it is over {MAX_FOLDER_DEPTH} folders deep; move it up")));
        }
        for entry in path.read_dir().map_err(unreadable)? {
            if self.listing.files.len() + self.listing.problems.len() >= MAX_ARTICLES {
                return Err(fault(format!(
                    "the rest is not read: the limit is {MAX_ARTICLES} files; remove some"
                )));
            }
            let entry = entry.map_err(unreadable)?;
            let name = [prefix, &entry.file_name().to_string_lossy()].concat();
            if let Err((level, message)) = self.entry(&entry, &name, linked) {
                self.listing.problems.push(Problem::new(level, &name, 1, message));
            }
        }
        Ok(())
    }

    fn entry(&mut self, entry: &DirEntry, name: &str, linked: bool) -> Result<(), Refusal> {
        let own_name = entry.file_name();
        let own_name =
            own_name.to_str().ok_or_else(|| fault("its name is not UTF-8; rename it"))?;
        if name.starts_with(INDEX_FILE) {
            return Ok(());
        }
        passed_over(own_name).map_or(Ok(()), Err)?;
        let (mut found, mut target) =
            (entry.metadata().map_err(unreadable)?, linked.then(|| entry.path()));
        if found.is_symlink() {
            let real = self.follow(&entry.path())?;
            found = real.metadata().map_err(unreadable)?;
            target = Some(real);
        }
        if found.is_dir() {
            let linked = target.is_some();
            return self.folder(
                &target.unwrap_or_else(|| entry.path()),
                &format!("{name}/"),
                linked,
            );
        }
        if !found.is_file() {
            return Err(fault(
                "it is not a regular file, but a pipe, a socket or a device; remove it",
            ));
        }
        let format = Format::of(own_name).ok_or_else(|| {
            (
                Level::Ignored,
                format!("its format is not read; to serve it, save it as {}", Format::ENDINGS),
            )
        })?;
        // The stored index must not serve a file that this user could not read.
        if found.mode() & 0o004 == 0 {
            accessat(CWD, entry.path(), Access::READ_OK, AtFlags::EACCESS)
                .map_err(|error| unreadable(error.into()))?;
        }
        self.listing.files.push(File {
            name: name.to_owned(),
            format,
            stamp: Stamp::of(&found),
            target,
        });
        Ok(())
    }

    /// A link counts only where it is the one way to its target, as in a Kubernetes volume.
    fn follow(&mut self, link: &Path) -> Result<PathBuf, Refusal> {
        let real = link
            .canonicalize()
            .map_err(|_| fault("it is a broken link or a link loop; remove it"))?;
        let inside = real
            .strip_prefix(self.root)
            .map_err(|_| fault("it is a link out of the data folder; copy its target in"))?;
        let mut names = inside.iter().map(|name| name.to_string_lossy());
        let is_hidden = names.any(|name| name.starts_with('.'));
        let is_new = match real.is_dir() {
            true => is_hidden && self.followed.insert(real.clone()),
            false => is_hidden || Format::of(&inside.to_string_lossy()).is_none(),
        };
        let known = || {
            (
                Level::Ignored,
                format!("it is a link to ./{}, which is judged under that name", inside.display()),
            )
        };
        if is_new { Ok(real.clone()) } else { Err(known()) }
    }
}

fn passed_over(name: &str) -> Option<Refusal> {
    if name == "_drafts" {
        return Some((Level::Withheld, "this folder is withheld: it holds drafts".to_owned()));
    }
    let is_leftover = name.starts_with(['.', '~', '#'])
        || name.ends_with('~')
        || matches!(name, "__MACOSX" | "node_modules");
    is_leftover.then(|| (Level::Ignored, "it is hidden, or a tool's own file".to_owned()))
}

fn fault(message: impl Into<String>) -> Refusal {
    (Level::Fault, message.into())
}

fn unreadable(error: std::io::Error) -> Refusal {
    fault(format!("it cannot be read ({error}); let the server's user read it"))
}

impl File {
    pub fn read(&self, root: &Path) -> Result<Vec<u8>> {
        // It may have become a link or a FIFO since it was listed.
        let file = std::fs::OpenOptions::new()
            .read(true)
            .custom_flags(libc::O_NONBLOCK | libc::O_NOFOLLOW)
            .open(self.target.clone().unwrap_or_else(|| root.join(&self.name)))
            .map_err(|error| anyhow::anyhow!(unreadable(error).1))?;
        let found = file.metadata()?;
        ensure!(found.is_file(), "it is not a regular file; remove it");
        ensure!(
            found.len() <= MAX_FILE_BYTES,
            "it is over the limit of {} MiB; split it",
            MAX_FILE_BYTES >> 20
        );
        let mut bytes = Vec::with_capacity(found.len() as usize + 1);
        (&file).take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
        ensure!(
            Stamp::of(&file.metadata()?) == Stamp::of(&found),
            "it is being written; let that finish"
        );
        Ok(bytes)
    }
}
