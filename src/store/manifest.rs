//! What `pull` records in a source's folder, and what that means for the files there.

use crate::catalog::Publication;
use crate::policy::{Policy, Source, SourceKind};
use content::{FolderRule, Level, Marking, ParsedFile, Problem, Reach};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;

/// No file or folder whose name starts so is an article.
pub const OWN_PREFIX: &str = ".supportkb.";
pub const MANIFEST_FILE: &str = ".supportkb.source";
/// It holds the time of the last good pull. It is apart, so that a pull that finds nothing new changes nothing else.
pub const PULLED_FILE: &str = ".supportkb.pulled";
const VERSION: u32 = 1;

#[derive(Deserialize, PartialEq, Serialize)]
pub struct Manifest {
    version: u32,
    kind: SourceKind,
    url: String,
    /// By name, inside the source's folder.
    pub files: BTreeMap<String, Fetched>,
}

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Fetched {
    /// Of the file as it was written.
    pub sha256: String,
    pub address: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub etag: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_modified: Option<String>,
    #[serde(flatten)]
    pub publication: Publication,
}

impl Manifest {
    pub fn new(source: &Source) -> Self {
        Self {
            version: VERSION,
            kind: source.kind,
            url: source.url.get().to_string(),
            files: BTreeMap::new(),
        }
    }

    pub fn parse(bytes: &[u8]) -> Option<Self> {
        serde_json::from_slice(bytes).ok().filter(|manifest: &Self| manifest.version == VERSION)
    }

    pub fn is_of(&self, source: &Source) -> bool {
        self.kind == source.kind && self.url == source.url.get().as_str()
    }
}

/// When a source was last pulled whole. `data` is the data folder.
pub fn last_pull(data: &Path, source: &Source) -> Option<Timestamp> {
    let file = data.join(source.name.as_str()).join(PULLED_FILE);
    let bytes = file.is_file().then(|| crate::files::read_bounded(&file, 1).ok())??;
    str::from_utf8(&bytes).ok()?.trim().parse().ok()
}

/// The folders that `pull` made, by name. None where the manifest cannot be read.
#[derive(Default)]
pub(super) struct Manifests(pub BTreeMap<String, Option<Manifest>>);

impl Manifests {
    /// The folders that the policy's sources fill.
    pub fn current<'a>(
        &'a self,
        policy: &'a Policy,
    ) -> impl Iterator<Item = (&'a str, &'a Manifest)> {
        policy.sources.iter().filter_map(|source| {
            let manifest = self.0.get(source.name.as_str())?.as_ref()?;
            manifest.is_of(source).then_some((source.name.as_str(), manifest))
        })
    }

    /// Each source's audience, as a file that rules its folder. A folder without its source is
    /// withheld, since nothing else says who may read it.
    pub fn rulers(&self, policy: &Policy) -> Vec<(String, ParsedFile)> {
        let ruler = |folder: &str, marking: Marking| {
            let file = format!("{folder}/{MANIFEST_FILE}");
            let problems = match &marking {
                Marking::Unapproved(cause) => vec![Problem::new(
                    Level::Fault,
                    &file,
                    1,
                    format!("its folder is withheld: {cause}"),
                )],
                _ => Vec::new(),
            };
            let folder_rules = vec![FolderRule { markings: vec![marking], reach: Reach::All }];
            (file, ParsedFile { folder_rules, problems, ..ParsedFile::default() })
        };
        let audiences = policy.sources.iter().filter_map(|source| {
            Some(ruler(source.name.as_str(), Marking::audience(source.audience.as_ref()?)))
        });
        let orphans =
            self.0.keys().filter(|folder| self.current(policy).all(|(name, _)| name != *folder));
        let cause = "it was not pulled from a source that the policy has now; run `supportkb pull`, or remove the folder";
        audiences
            .chain(orphans.map(|folder| ruler(folder, Marking::Unapproved(cause.to_owned()))))
            .collect()
    }
}
