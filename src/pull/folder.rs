//! A source's folder. The new one is built out of sight, and takes the old one's place in one step.

use crate::policy::Source;
use crate::store::{Fetched, MANIFEST_FILE, Manifest, OWN_PREFIX, PULLED_FILE};
use crate::terminal::note;
use anyhow::{Context, Result, bail, ensure};
use content::text::{self, Encoding, UTF_8};
use content::{Format, paths};
use rustc_hash::FxHashMap;
use rustix::fs::{CWD, RenameFlags, renameat_with};
use serde::Serialize;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The right to pull into a data folder. One pull has it at a time.
pub struct Turn {
    data: PathBuf,
    lock: File,
}

impl Turn {
    pub fn wait_for(data: PathBuf) -> Result<Self> {
        let open = || {
            File::options().append(true).create(true).open(data.join(format!("{OWN_PREFIX}turn")))
        };
        // Another user may have made it, and reading it is enough to lock it.
        let lock = fs::create_dir_all(&data)
            .and_then(|()| open())
            .or_else(|_| File::open(data.join(format!("{OWN_PREFIX}turn"))));
        let lock = lock.with_context(|| {
            format!("cannot write in {}; run this as a user who may", data.display())
        })?;
        if lock.try_lock().is_err() {
            note("Waiting for another pull to end.");
            lock.lock()?;
        }
        Ok(Self { data, lock })
    }
}

/// Files are named from the data folder.
#[derive(Default, Serialize)]
pub struct Report {
    pub added: Vec<String>,
    pub changed: Vec<String>,
    pub removed: Vec<String>,
    pub unchanged: usize,
    pub skipped: Vec<Skipped>,
    /// Files that somebody else put in the folder. They stay, and the source does not approve them.
    pub foreign: Vec<String>,
    /// Whether the folder was replaced.
    #[serde(skip)]
    pub is_new: bool,
}

#[derive(Serialize)]
pub struct Skipped {
    pub url: String,
    pub cause: String,
}

pub struct Folder<'a> {
    source: &'a Source,
    turn: &'a Turn,
    path: PathBuf,
    staged: PathBuf,
    old: Manifest,
    /// The old files' names, by address.
    names: FxHashMap<String, String>,
    new: Manifest,
    /// The server would read a file without a byte order mark in another encoding.
    needs_a_mark: bool,
    report: Report,
    progress: &'a dyn Fn(usize),
}

impl<'a> Folder<'a> {
    pub fn open(
        turn: &'a Turn,
        source: &'a Source,
        encoding: &Encoding,
        progress: &'a dyn Fn(usize),
    ) -> Result<Self> {
        let path = turn.data.join(source.name.as_str());
        let old = match path.symlink_metadata() {
            Err(_) => Manifest::new(source),
            Ok(found) => {
                let manifest = fs::read(path.join(MANIFEST_FILE)).ok().filter(|_| found.is_dir());
                let manifest = manifest.with_context(|| {
                    format!(
                        "`pull` did not make {}; move it away, or give the source another name",
                        path.display()
                    )
                })?;
                Manifest::parse(&manifest).with_context(|| {
                    format!(
                        "its {MANIFEST_FILE} is damaged or of a later release; remove {}",
                        path.display()
                    )
                })?
            }
        };
        let staged = turn.data.join(format!("{OWN_PREFIX}new-{}", source.name.as_str()));
        // A killed pull leaves it.
        let _ = fs::remove_dir_all(&staged);
        fs::create_dir(&staged).with_context(|| {
            format!("cannot write in {}; run this as a user who may", turn.data.display())
        })?;
        if let Ok(found) = path.metadata() {
            fs::set_permissions(&staged, found.permissions())?;
        }
        let names =
            old.files.iter().map(|(name, file)| (file.address.clone(), name.clone())).collect();
        let (new, report) = (Manifest::new(source), Report::default());
        Ok(Self {
            source,
            turn,
            path,
            staged,
            old,
            names,
            new,
            needs_a_mark: encoding != UTF_8,
            report,
            progress,
        })
    }

    /// What the last pull had of an address, if it is still whole: its name, its record and its bytes.
    pub fn stored(&self, address: &str) -> Option<(&str, &Fetched, Vec<u8>)> {
        let name = self.names.get(address).filter(|_| self.old.is_of(self.source))?;
        Some((name, self.old.files.get(name)?, self.whole(name)?))
    }

    fn whole(&self, name: &str) -> Option<Vec<u8>> {
        let file = self.path.join(name);
        let bytes = file.is_file().then(|| fs::read(&file).ok())??;
        (text::sha256(&bytes) == self.old.files.get(name)?.sha256).then_some(bytes)
    }

    /// An address keeps its file, and so its article's id, from one pull to the next.
    pub fn is_free(&self, name: &str, address: &str) -> bool {
        let is_its_own = self.old.files.get(name).map(|file| file.address == address);
        !self.new.files.contains_key(name)
            && is_its_own.unwrap_or_else(|| self.path.join(name).symlink_metadata().is_err())
    }

    pub fn name_of(&self, address: &str) -> Option<&str> {
        self.names.get(address).map(String::as_str)
    }

    /// Text is in UTF-8. A file that comes twice counts once.
    pub fn put(&mut self, name: &str, mut bytes: Vec<u8>, mut fetched: Fetched) -> Result<()> {
        ensure!(
            paths::joined("", name).as_deref() == Some(name),
            "{name:?} is no name for a file of the folder"
        );
        if self.new.files.contains_key(name) {
            return Ok(());
        }
        let is_text = Format::of(name).is_some_and(|format| !format.is_document());
        if self.needs_a_mark && is_text && !bytes.starts_with(BYTE_ORDER_MARK) {
            bytes.splice(..0, BYTE_ORDER_MARK.iter().copied());
        }
        fetched.sha256 = text::sha256(&bytes);
        let (is_same, is_known) =
            (self.whole(name).is_some_and(|old| old == bytes), self.old.files.contains_key(name));
        if !is_same {
            fs::write(self.place_for(Path::new(name))?, bytes)
                .context("cannot write a page; make room on the disk")?;
            self.report.is_new = true;
        }
        let shown = self.shown(name);
        match (is_same, is_known) {
            _ if name.starts_with(OWN_PREFIX) => {}
            (true, _) => self.report.unchanged += 1,
            (false, true) => self.report.changed.push(shown),
            (false, false) => self.report.added.push(shown),
        }
        self.new.files.insert(name.to_owned(), fetched);
        (self.progress)(self.pages());
        self.check_count(self.pages())
    }

    pub fn check_count(&self, pages: usize) -> Result<()> {
        let most = self.source.max_pages.get();
        ensure!(
            pages <= most,
            "it has over {most} pages; raise the source's max_pages, or exclude some paths"
        );
        Ok(())
    }

    pub fn skip(&mut self, url: &str, cause: &str) {
        self.report
            .skipped
            .push(Skipped { url: text::one_line(url, 300), cause: text::one_line(cause, 400) });
    }

    /// The last pull had several pages. This one has a single page, whose text is new.
    pub fn has_shrunk_to_a_new_page(&self) -> bool {
        let had = self.old.files.keys().filter(|name| !name.starts_with(OWN_PREFIX)).count();
        self.old.is_of(self.source) && had > 2 && self.pages() == 1 && self.report.unchanged == 0
    }

    fn pages(&self) -> usize {
        self.report.unchanged + self.report.changed.len() + self.report.added.len()
    }

    fn shown(&self, name: &str) -> String {
        format!("{}/{name}", self.source.name.as_str())
    }

    fn place_for(&self, name: &Path) -> Result<PathBuf> {
        let file = self.staged.join(name);
        fs::create_dir_all(file.parent().unwrap_or(&self.staged))?;
        Ok(file)
    }

    pub fn commit(mut self) -> Result<Report> {
        if self.pages() == 0 {
            let causes = self
                .report
                .skipped
                .iter()
                .take(5)
                .map(|one| format!("\n  {}: {}", one.url, one.cause));
            bail!(
                "it lists no article; check its url and its credentials{}",
                String::from_iter(causes)
            );
        }
        let gone =
            self.old.files.keys().filter(|name| {
                !self.new.files.contains_key(*name) && !name.starts_with(OWN_PREFIX)
            });
        self.report.removed = gone.map(|name| self.shown(name)).collect();
        self.report.is_new |= self.new != self.old;
        let foreign = self.foreign_files(Path::new(""))?;
        self.report.foreign =
            foreign.iter().map(|name| self.shown(&name.to_string_lossy())).collect();
        let stamp = self.staged.join(PULLED_FILE);
        fs::write(&stamp, format!("{:.0}\n", jiff::Timestamp::now()))?;
        if self.report.is_new {
            self.replace(&foreign)?;
        } else {
            fs::rename(stamp, self.path.join(PULLED_FILE))?;
        }
        Ok(std::mem::take(&mut self.report))
    }

    fn foreign_files(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let mut found = Vec::new();
        for entry in self.path.join(folder).read_dir().into_iter().flatten() {
            let entry = entry?;
            let name = folder.join(entry.file_name());
            let is_ours = name.to_str().is_some_and(|name| {
                name.starts_with(OWN_PREFIX) || self.old.files.contains_key(name)
            });
            match entry.file_type()?.is_dir() {
                true => {
                    entry.path().read_dir().with_context(|| {
                        format!("cannot read {}; move it away", entry.path().display())
                    })?;
                    found.extend(self.foreign_files(&name)?);
                }
                false => found.extend((!is_ours).then_some(name)),
            }
        }
        Ok(found)
    }

    fn replace(&self, foreign: &[PathBuf]) -> Result<()> {
        // Copies, since a hard link would make a running server poll.
        for name in self.new.files.keys().filter(|name| !self.staged.join(name).exists()) {
            fs::copy(self.path.join(name), self.place_for(Path::new(name))?)?;
        }
        for name in foreign {
            let (from, to) = (self.path.join(name), self.place_for(name)?);
            fs::hard_link(&from, to).with_context(|| {
                format!("{} is in the way; move it out of that folder", from.display())
            })?;
        }
        fs::write(self.staged.join(MANIFEST_FILE), serde_json::to_vec_pretty(&self.new)?)?;
        rustix::fs::syncfs(&self.turn.lock)?;
        let how = if self.path.exists() { RenameFlags::EXCHANGE } else { RenameFlags::NOREPLACE };
        renameat_with(CWD, &self.staged, CWD, &self.path, how)
            .context("cannot replace its folder in one step; keep data.dir on a local file system")
    }
}

/// What is staged is then either unfinished, or the old folder.
impl Drop for Folder<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.staged);
    }
}
