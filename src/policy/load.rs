//! Reads a policy file, and refuses a wrong one with file, line and remedy.

use super::conflicts::{self, Conflict, Files};
use super::keys::{Keys, Sink};
use super::views;
use anyhow::{Context, Result, anyhow};
use content::text;
use std::path::{Path, PathBuf};
use toml::de::DeTable;

/// A validated policy: [`Policy::parse`] is the only way to get one.
pub struct Policy {
    keys: Keys,
    file: PathBuf,
    digest: String,
    views: Vec<Vec<String>>,
}

impl Policy {
    pub fn load(file: &Path) -> Result<Self> {
        let name = file.display();
        let bytes = crate::files::read_bounded(file, 1).map_err(|error| {
            anyhow!(
                "cannot read the policy {name}: {error}. Name one with --policy or \
                 SUPPORTKB_POLICY, or write a starter with `supportkb init DIR`"
            )
        })?;
        Self::parse(&bytes, file)
    }

    pub fn parse(bytes: &[u8], file: &Path) -> Result<Self> {
        let name = file.display();
        let source = text::decode(bytes, content::text::UTF_8)
            .map_err(|error| anyhow!("{name}: {error}; save the policy as UTF-8"))?;
        let keys: Keys = toml::from_str(&source).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            fault(file, &source, offset, &with_remedy(error.message()))
        })?;
        let (views, digest) = (views::of(&keys).unwrap_or_default(), text::sha256(bytes));
        let policy = Self { keys, file: std::path::absolute(file)?, digest, views };
        let table = DeTable::parse(&source).with_context(|| name.to_string())?;
        let offset = |key: &str| {
            let mut steps = key.split('.');
            let top = table.get_ref().get(steps.next()?)?;
            let value = steps.try_fold(top, |outer, step| match step.parse::<usize>() {
                Ok(at) => outer.get_ref().get(at),
                Err(_) => outer.get_ref().get(step),
            });
            Some(value?.span().start)
        };
        let checked = conflicts::between_keys(&policy, offset("limits.default_results").is_some())
            .and(conflicts::between_files(&Files {
                policy: &policy.file,
                data: &policy.data_dir(),
                log: policy.log_file().as_deref(),
                key: policy.key_file().as_deref(),
                dictionary: policy.dictionary().as_deref(),
                jwks: policy.jwks_file().as_deref(),
            }));
        checked.map(|()| policy).map_err(|Conflict { key, remedy }| {
            fault(file, &source, offset(&key).unwrap_or(0), &remedy)
        })
    }

    /// For a server that only `supportkb eval` calls. Nothing else of a policy can be changed.
    pub fn lift_rate_limit(&mut self) {
        self.keys.limits.calls_per_minute.0 = usize::MAX;
    }

    /// The SHA-256 of the file, as `sha256sum` gives it.
    pub fn digest(&self) -> &str {
        &self.digest
    }

    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Resolves a path of the policy, which is relative to the policy file.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        self.file.parent().unwrap_or(&self.file).join(path)
    }

    pub fn data_dir(&self) -> PathBuf {
        self.resolve(&self.data.dir)
    }

    /// systemd hands a service its secrets in a folder whose name only the service knows.
    pub fn key_file(&self) -> Option<PathBuf> {
        let path = self.log.key_file.as_ref()?;
        Some(
            match (
                path.strip_prefix("$CREDENTIALS_DIRECTORY"),
                std::env::var_os("CREDENTIALS_DIRECTORY"),
            ) {
                (Ok(name), Some(folder)) => Path::new(&folder).join(name),
                _ => self.resolve(path),
            },
        )
    }

    pub fn dictionary(&self) -> Option<PathBuf> {
        self.log.dictionary.as_ref().map(|path| self.resolve(path))
    }

    /// Where the sink is a file.
    pub fn log_file(&self) -> Option<PathBuf> {
        self.log
            .path
            .as_ref()
            .filter(|_| self.log.sink == Sink::File)
            .map(|path| self.resolve(path))
    }

    pub fn jwks_file(&self) -> Option<PathBuf> {
        self.oauth.as_ref().map(|oauth| self.resolve(&oauth.jwks_file))
    }

    /// Each different set of audiences that some caller can have. The first is `data.audiences`.
    pub fn views(&self) -> &[Vec<String>] {
        &self.views
    }
}

impl std::ops::Deref for Policy {
    type Target = Keys;

    fn deref(&self) -> &Keys {
        &self.keys
    }
}

fn fault(file: &Path, source: &str, offset: usize, remedy: &str) -> anyhow::Error {
    let line = text::line_at(source, offset);
    // An address may hold a password.
    let quoted = text::pattern("://[^/\"']*@")
        .replace(source.lines().nth(line - 1).unwrap_or_default(), "://…@");
    let quoted = text::prefix(&quoted, 120);
    anyhow!("{}:{line}: {remedy}\n  line {line}: {quoted}", file.display())
}

/// Turns serde's account of a fault into an operator's.
fn with_remedy(message: &str) -> String {
    let message = message.trim().replacen("unknown variant", "unknown value", 1);
    if let Some(key) = message.strip_prefix("missing field ") {
        let is_basic = ["`version`", "`data`", "`dir`", "`tools`", "`allow`"].contains(&key);
        let basics =
            ". A policy needs at least version = 1, dir under [data] and allow under [tools]";
        format!("missing key {key}; add it{}", if is_basic { basics } else { "" })
    } else if let Some(rest) = message.strip_prefix("unknown field ") {
        format!("unknown key {rest}; correct it, remove it, or move it under its own [table]")
    } else {
        format!("{message}; correct this line")
    }
}
