//! Reads a policy file, and refuses a wrong one with file, line and remedy.

use super::keys::{Keys, Sink};
use crate::text;
use crate::wire::name_of;
use anyhow::{Context, Result, anyhow};
use std::path::{Path, PathBuf};
use toml::de::DeTable;

/// A validated policy: [`Policy::load`] is the only way to get one, and it cannot be changed.
pub struct Policy {
    keys: Keys,
    file: PathBuf,
    digest: String,
}

/// A rule between keys that is broken: the table and key to blame, and the remedy.
type Conflict = (&'static str, &'static str, String);

impl Policy {
    pub fn load(file: &Path) -> Result<Self> {
        let name = file.display();
        let bytes = text::read_bounded(file, 1).map_err(|error| {
            anyhow!(
                "cannot read the policy {name}: {error}. Name one with --policy or \
                 SUPPORTKB_POLICY, or write a starter with `supportkb init DIR`"
            )
        })?;
        let source = text::decode(&bytes, encoding_rs::UTF_8)
            .map_err(|error| anyhow!("{name}: {error}; save the policy as UTF-8"))?;
        let keys: Keys = toml::from_str(&source).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            fault(file, &source, offset, &with_remedy(error.message()))
        })?;
        let policy = Self { keys, file: std::path::absolute(file)?, digest: text::sha256(&bytes) };
        let table = DeTable::parse(&source).with_context(|| name.to_string())?;
        let offset = |section: &str, key: &str| {
            let value = table.get_ref().get(section)?.get_ref().get(key)?;
            Some(value.span().start)
        };
        match policy.conflict(offset("limits", "default_results").is_some()) {
            Some((section, key, remedy)) => {
                Err(fault(file, &source, offset(section, key).unwrap_or(0), &remedy))
            }
            None => Ok(policy),
        }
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

    fn conflict(&self, sets_default_results: bool) -> Option<Conflict> {
        let (limits, search, log) = (&self.limits, &self.search, &self.log);
        let blame = |section, key, remedy: &str| Some((section, key, remedy.to_owned()));
        if self.data.dir.as_os_str().is_empty() {
            return blame("data", "dir", "data.dir is empty; name the folder of the articles");
        }
        let names = self.tools.profile.names();
        if let Some(stranger) =
            self.tools.allow.iter().find(|tool| !names.tools().any(|own| own == **tool))
        {
            let own = names.tools().map(name_of).collect::<Vec<_>>().join(", ");
            let (stranger, profile) = (name_of(stranger), name_of(self.tools.profile));
            return blame(
                "tools",
                "allow",
                &format!(
                    "the profile \"{profile}\" has no {stranger}; allow one of {own}, or set tools.profile"
                ),
            );
        }
        if sets_default_results && limits.default_results.get() > limits.max_results.get() {
            let remedy = "default_results is over max_results; lower it, or raise max_results";
            return blame("limits", "default_results", remedy);
        }
        if let (Some(listed), Some(grounded)) = (search.listed_score, search.grounded_score)
            && listed.get() > grounded.get()
        {
            let remedy = "listed_score is over grounded_score; lower it to grounded_score or less";
            return blame("search", "listed_score", remedy);
        }
        match (&log.path, log.sink) {
            (None, Sink::File) => {
                blame("log", "sink", "this sink needs a file; add path = \"logs/mcp-calls.log\"")
            }
            (Some(path), Sink::File) if self.is_in_data(path) => {
                blame("log", "path", "the log would be served as data; move it out of data.dir")
            }
            _ => None,
        }
    }

    fn is_in_data(&self, path: &Path) -> bool {
        let path = self.resolve(path);
        let existing = path.ancestors().find_map(|folder| folder.canonicalize().ok());
        existing
            .zip(self.data_dir().canonicalize().ok())
            .is_some_and(|(at, data)| at.starts_with(data))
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
    let quoted = text::prefix(source.lines().nth(line - 1).unwrap_or_default(), 120);
    anyhow!("{}:{line}: {remedy}\n  line {line}: {quoted}", file.display())
}

/// Turns serde's account of a fault into an operator's.
fn with_remedy(message: &str) -> String {
    let message = message.trim().replacen("unknown variant", "unknown value", 1);
    if let Some(key) = message.strip_prefix("missing field ") {
        format!(
            "missing key {key}; add it. A policy needs at least version = 1, dir under [data] \
             and allow under [tools]"
        )
    } else if let Some(rest) = message.strip_prefix("unknown field ") {
        format!("unknown key {rest}; correct it, remove it, or move it under its own [table]")
    } else {
        format!("{message}; correct this line")
    }
}
