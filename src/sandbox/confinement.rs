//! Enters the sandbox, and gives the proof of that.

use super::mode::Mode;
use super::syscalls::{self, Grants};
use super::{paths, process};
use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// As much as the main thread has, so that a file that loads at the start loads later too.
pub(super) const STACK_BYTES: usize = 8 << 20;

/// What the kernel reported. It opens the log.
#[derive(Clone, Deserialize, Serialize)]
pub struct Enforcement {
    pub mode: Mode,
    pub landlock: bool,
    pub landlock_abi: u32,
    pub seccomp: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_enforced: Vec<String>,
}

/// Proof that [`enter`] succeeded. Reading the data folder and starting a thread both need one.
#[derive(Clone)]
pub struct Confined {
    data: PathBuf,
    identity: (u64, u64),
    enforcement: Enforcement,
}

impl Confined {
    /// The one readable folder, with links resolved.
    pub fn data(&self) -> &Path {
        &self.data
    }

    /// The folder's device and inode: the kernel's rule follows these, and not its name.
    pub fn identity(&self) -> (u64, u64) {
        self.identity
    }

    /// The same proof, for a folder inside the readable one. `name` cannot lead out of it.
    #[cfg(feature = "fit")]
    pub fn narrowed(&self, name: &str) -> Self {
        let inside = Path::new(name).file_name().unwrap_or_default();
        Self { data: self.data.join(inside), ..self.clone() }
    }

    pub fn enforcement(&self) -> &Enforcement {
        &self.enforcement
    }

    /// Landlock binds a thread and its later children only, so threads start from here.
    pub fn spawn(&self, name: &str, work: impl FnOnce() + Send + 'static) -> Result<()> {
        let thread = std::thread::Builder::new().name(name.to_owned()).stack_size(STACK_BYTES);
        thread.spawn(work).with_context(|| format!("cannot start the {name} thread"))?;
        Ok(())
    }
}

/// Confines this thread and all that it starts, for good, to reading `data`.
pub fn enter(data: &Path, mode: Mode, grants: &Grants<'_>) -> Result<Confined> {
    // A rule follows the folder and not its name, so links are resolved once, here.
    let data =
        data.canonicalize().and_then(|data| data.read_dir().map(|_| data)).with_context(|| {
            format!("cannot read the data folder {}; create it or correct data.dir", data.display())
        })?;
    let identity = data.metadata().map(|found| (found.dev(), found.ino()))?;
    process::harden()?;
    let landlock = paths::restrict(&data, grants.journal);
    let seccomp = syscalls::restrict(grants);

    let mut not_enforced = Vec::new();
    if let Err(error) = &landlock {
        not_enforced.push(format!("Landlock is not enforced ({error:#})"));
    }
    if let Err(error) = &seccomp {
        not_enforced.push(format!("seccomp is not enforced ({error:#})"));
    }
    if mode == Mode::Required && !not_enforced.is_empty() {
        bail!(
            "refusing to run unconfined: {}. Use Linux 5.13 or later with `landlock` in \
             /sys/kernel/security/lsm, and a container runtime that passes the landlock_* and \
             seccomp system calls (gVisor does not). To accept the risk instead, set \
             mode = \"best-effort\" under [sandbox] in the policy",
            not_enforced.join("; ")
        );
    }
    let enforcement = Enforcement {
        mode,
        landlock: landlock.is_ok(),
        landlock_abi: landlock.unwrap_or(0),
        seccomp: seccomp.is_ok(),
        not_enforced,
    };
    Ok(Confined { data, identity, enforcement })
}
