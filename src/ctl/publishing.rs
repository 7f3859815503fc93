//! Replaces a file of the data folder, such as the lock. A confined child reads the articles and
//! writes to a file that it is handed. The parent, which parses nothing, then gives that file its
//! readers and its name.

use crate::policy::Policy;
use crate::store::Readership;
use crate::terminal::note;
use anyhow::{Context, Result, ensure};
use rustix::process::{Signal, set_parent_process_death_signal};
use serde::de::DeserializeOwned;
use std::fs::{self, File, Permissions};
use std::os::fd::AsFd;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;
use std::process::{Command, Stdio};

/// Runs this program again, since a process can confine itself to one folder only, and for good.
pub fn ask_a_child<T: DeserializeOwned>(
    policy: &Path,
    arguments: &[&str],
    input: Stdio,
) -> Result<T> {
    let mut child = Command::new(std::env::current_exe()?);
    child.arg("--policy").arg(policy).args(arguments).stdin(input).stderr(Stdio::inherit());
    let ended = child.output()?;
    // With status 2, the child has said why.
    ensure!(ended.status.code() != Some(2), "see above");
    ensure!(ended.status.success(), "reading the articles failed ({})", ended.status);
    Ok(serde_json::from_slice(&ended.stdout)?)
}

/// The child prints who may read what it wrote, and its report. Returns those readers, and the report.
pub fn replace<T: DeserializeOwned>(
    policy: &Policy,
    name: &str,
    arguments: &[&str],
) -> Result<(Readership, T)> {
    let data = policy.data_dir();
    let folder = File::open(&data)
        .with_context(|| format!("cannot read {}; correct data.dir", data.display()))?;
    // One at a time, so that none undoes another, and a staged file that exists is what a killed one left.
    if folder.try_lock().is_err() {
        note("Waiting for another command to end.");
        folder.lock()?;
    }
    let (path, staged) =
        (data.join(name), data.join(format!(".{}.new", name.trim_start_matches('.'))));
    let _ = fs::remove_file(&staged);
    let published = publish(policy, arguments, &folder, [&staged, &path]);
    let _ = fs::remove_file(&staged);
    published.with_context(|| format!("{} is as it was", path.display()))
}

fn publish<T: DeserializeOwned>(
    policy: &Policy,
    arguments: &[&str],
    folder: &File,
    [staged, path]: [&Path; 2],
) -> Result<(Readership, T)> {
    let file = File::options().write(true).create_new(true).mode(0o600).open(staged);
    let file = file.context("cannot write in data.dir; run this as a user who may")?;
    let (readers, report) = ask_a_child(policy.file(), arguments, file.try_clone()?.into())?;
    // It tells of the articles, so it is as private as they are, and as it has been made.
    let old = path.metadata().map_or(Readership::Anyone, |old| Readership::given(&old));
    let (readers, mode) = match old.and(readers) {
        Readership::Anyone => (Readership::Anyone, 0o644),
        Readership::Group(group) if fchown(&file, None, Some(group)).is_ok() => {
            (Readership::Group(group), 0o640)
        }
        _ => (Readership::Owner, 0o600),
    };
    file.set_permissions(Permissions::from_mode(mode))?;
    file.sync_all()?;
    fs::rename(staged, path).context("cannot replace it; remove it")?;
    folder.sync_all()?;
    Ok((readers, report))
}

/// For the child: the file to write is its standard input.
pub fn handed_file() -> Result<File> {
    set_parent_process_death_signal(Some(Signal::KILL))?;
    Ok(File::from(std::io::stdin().as_fd().try_clone_to_owned()?))
}
