//! Lists and reads the regular files under the data folder.

use crate::catalog::Problem;
use anyhow::{Result, ensure};
use std::io::Read;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

const MAX_FILE_BYTES: u64 = 512 << 20;

pub struct File {
    /// Relative to the data folder.
    pub name: String,
    path: PathBuf,
}

pub fn list(root: &Path) -> (Vec<File>, Vec<Problem>) {
    let (mut files, mut problems) = (Vec::new(), Vec::new());
    let mut folders = vec![root.to_owned()];
    let name = |path: &Path| path.strip_prefix(root).unwrap_or(path).display().to_string();
    while let Some(folder) = folders.pop() {
        match folder.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>) {
            Err(error) => problems.push(Problem::new(&name(&folder), 1, error.to_string())),
            Ok(entries) => {
                for entry in entries {
                    let path = entry.path();
                    if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                        folders.push(path);
                    } else {
                        files.push(File { name: name(&path), path });
                    }
                }
            }
        }
    }
    files.sort_by(|left, right| left.name.cmp(&right.name));
    (files, problems)
}

impl File {
    pub fn read(&self) -> Result<Vec<u8>> {
        // Without O_NONBLOCK, opening a FIFO would hang.
        let file = std::fs::OpenOptions::new()
            .read(true)
            .custom_flags(libc::O_NONBLOCK)
            .open(&self.path)?;
        let found = file.metadata()?;
        ensure!(found.is_file(), "it is not a regular file; remove it");
        ensure!(found.len() <= MAX_FILE_BYTES, "it is over {} MiB; split it", MAX_FILE_BYTES >> 20);
        let mut bytes = Vec::with_capacity(found.len() as usize);
        file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}
