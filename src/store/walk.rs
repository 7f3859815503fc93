//! Lists the regular files under the data folder.

use super::leftovers;
use super::listing::{File, Listing, Skip, Stamp, fault, folder_of, ignored};
use super::lock_file::LOCK_FILE;
use super::manifest::{MANIFEST_FILE, OWN_PREFIX};
use super::outage::Outage;
use crate::diagnostics::Diagnostic;
use crate::policy::Policy;
use crate::sandbox::Confined;
use content::paths::{is_named_as_a_partial, speaks_for_others};
use content::{Format, Level, MAX_ARTICLES, Problem};
use rustix::fs::{Access, AtFlags, CWD, accessat};
use std::collections::BTreeSet;
use std::fs::DirEntry;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

const MAX_FOLDER_DEPTH: usize = 64;

struct Walk<'a> {
    root: &'a Path,
    policy: &'a Policy,
    listing: Listing,
    /// The folders that links have led to.
    followed: BTreeSet<PathBuf>,
}

pub fn list(confined: &Confined, policy: &Policy) -> Result<Listing, Outage> {
    let root = confined.data();
    let mut listing = Listing { root: root.to_owned(), ..Listing::default() };
    listing.lock_stamp = listing.stamp_on_disk(LOCK_FILE);
    let mut walk = Walk { root, policy, listing, followed: BTreeSet::new() };
    match walk.folder(root, "", false) {
        Ok(()) => {}
        Err(Skip::Error(error)) => {
            Diagnostic::ListingFailed((&error).into()).tell();
            return Err(Outage::behind(&error).unwrap_or(Outage::Unreadable));
        }
        Err(Skip::Problem(level, message)) => {
            walk.listing.problems.push(Problem::new(level, ".", 1, message))
        }
    }
    let mut listing = walk.listing;
    for files in [&mut listing.files, &mut listing.others, &mut listing.manifests] {
        files.sort_unstable_by(|left, right| left.name.cmp(&right.name));
    }
    for File { name, .. } in listing.files.iter().filter(|file| speaks_for_others(&file.name)) {
        listing.rulers.entry(folder_of(name).to_owned()).or_default().push(name.clone());
    }
    listing.problems.sort();
    listing.unreadable.sort();
    Ok(listing)
}

impl Walk<'_> {
    fn folder(&mut self, path: &Path, prefix: &str, linked: bool) -> Result<(), Skip> {
        if prefix.matches('/').count() > MAX_FOLDER_DEPTH {
            return Err(fault(format!("it is over {MAX_FOLDER_DEPTH} folders deep; move it up")));
        }
        for entry in path.read_dir()? {
            if self.listing.files.len() + self.listing.problems.len() >= MAX_ARTICLES {
                return Err(fault(format!(
                    "the rest is not read: the limit is {MAX_ARTICLES} files; remove some"
                )));
            }
            self.note(&entry?, prefix, linked)?;
        }
        Ok(())
    }

    /// Lists an entry, or why it is passed over. It fails only for a cause that is the host's.
    fn note(&mut self, entry: &DirEntry, prefix: &str, linked: bool) -> io::Result<()> {
        let name = [prefix, &entry.file_name().to_string_lossy()].concat();
        let skip = match self.entry(entry, &name, linked) {
            Ok(()) => return Ok(()),
            Err(Skip::Error(error)) if Outage::behind(&error).is_some() => return Err(error),
            Err(skip) => skip,
        };
        let is_error = matches!(skip, Skip::Error(_));
        if let Ok((level, message)) = skip.told() {
            self.listing.problems.push(Problem::new(level, &name, 1, message));
            if is_error || (level == Level::Fault && speaks_for_others(&name)) {
                self.listing.unreadable.push(name);
            }
        }
        Ok(())
    }

    fn entry(&mut self, entry: &DirEntry, name: &str, linked: bool) -> Result<(), Skip> {
        let own_name = entry.file_name();
        let own_name =
            own_name.to_str().ok_or_else(|| fault("its name is not UTF-8; rename it"))?;
        if own_name.starts_with(OWN_PREFIX) {
            if own_name == MANIFEST_FILE && name.matches('/').count() == 1 {
                let (stamp, target) = (Stamp::of(&entry.metadata()?), linked.then(|| entry.path()));
                self.listing.manifests.push(File {
                    name: name.to_owned(),
                    is_excluded: true,
                    stamp,
                    target,
                });
            }
            return Ok(());
        }
        passed_over(own_name, entry).map_or(Ok(()), Err)?;
        let (mut found, mut target) = (entry.metadata()?, linked.then(|| entry.path()));
        let is_lock = name == LOCK_FILE;
        let mut is_excluded = !is_lock && self.policy.data.exclude.matches(name);
        let mut cause = is_excluded.then(|| "data.exclude names it".to_owned());
        if found.is_symlink() {
            let (real, is_new) = self.follow(&entry.path())?;
            found = real.metadata()?;
            if !is_new {
                let inside = real.strip_prefix(self.root).unwrap_or(&real).display();
                let known = format!("it is a link to ./{inside}, which is judged under that name");
                if found.is_dir() || !speaks_for_others(name) {
                    return Err(ignored(known));
                }
                (is_excluded, cause) = (true, Some(known));
            }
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
        self.listing.has_hard_links |= found.nlink() > 1;
        let file = File { name: name.to_owned(), is_excluded, stamp: Stamp::of(&found), target };
        if let Some(reason) = self.why_no_article(name).filter(|_| !is_excluded && !is_lock) {
            self.listing.others.push(file);
            return Err(reason);
        }
        if let Some(cause) = cause {
            self.listing.problems.push(Problem::new(Level::Ignored, name, 1, cause));
            if !speaks_for_others(name) {
                return Ok(());
            }
        }
        // The stored index must not serve a file that this user could not read.
        if found.mode() & 0o004 == 0 {
            accessat(CWD, entry.path(), Access::READ_OK, AtFlags::EACCESS)
                .map_err(io::Error::from)?;
        }
        if is_lock {
            self.listing.lock = Some(file)
        } else {
            self.listing.files.push(file)
        }
        Ok(())
    }

    fn why_no_article(&self, name: &str) -> Option<Skip> {
        Some(ignored(match Format::of(name) {
            _ if is_named_as_a_partial(name) => {
                "it is a partial, which is served only inside a page".to_owned()
            }
            _ if leftovers::is_a_sites_own(name) || self.indexes_a_site(name) => {
                "it is a site's or a tool's own file, and no article".to_owned()
            }
            None if speaks_for_others(name) => {
                return Some(fault("its format is not read; save it as Markdown"));
            }
            None => format!("its format is not read; to serve it, save it as {}", Format::ENDINGS),
            Some(format) if format.is_document() && !self.policy.data.documents => {
                "PDF and Word files are left out; to serve them, set data.documents = true"
                    .to_owned()
            }
            Some(_) => return None,
        }))
    }

    /// Hugo writes its search index beside the home page.
    fn indexes_a_site(&self, name: &str) -> bool {
        content::paths::split(name).1 == "index.json"
            && self.root.join(name).with_extension("html").exists()
    }

    /// A link's target, and whether the link is the one way to it, as in a Kubernetes volume.
    fn follow(&mut self, link: &Path) -> Result<(PathBuf, bool), Skip> {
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
        Ok((real.clone(), is_new))
    }
}

fn passed_over(name: &str, entry: &DirEntry) -> Option<Skip> {
    let copied = || {
        leftovers::original_of(name)
            .filter(|original| entry.path().with_file_name(original).exists())
    };
    if name == "_drafts" {
        Some(Skip::Problem(Level::Withheld, "this folder is withheld: it holds drafts".to_owned()))
    } else if leftovers::is_a_tools_own(name)
        && Format::of(name) != Some(Format::Settings)
        && name != ".gitbook"
    {
        Some(ignored("it is hidden, or a tool's own file"))
    } else if leftovers::is_conflict_copy(name) {
        Some(ignored("it is a copy left by a conflict; merge it into the original, and remove it"))
    } else {
        copied().map(|original| {
            ignored(format!("it seems to be a copy of {original}; to serve it, rename it"))
        })
    }
}
