//! A model's files, opened while paths can still be followed and read afterwards.

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

const REMEDY: &str = "run `supportkb model fetch`, or name another model in the policy";

/// Four times the largest tokenizer.json among the supported models.
const LARGEST_JSON: u64 = 68 << 20;

pub struct Files {
    pub(super) folder: PathBuf,
    pub(super) config: Json,
    pub(super) tokenizer: Json,
    pub(super) weights: File,
    pub(super) sentence: Option<Json>,
    pub(super) pooling: Option<Json>,
    pub(super) modules: Option<Json>,
}

impl Files {
    /// Reads nothing and starts no thread, so it may run before the process is confined.
    pub fn open(folder: &Path) -> Result<Self> {
        let open = |name| {
            let path = folder.join(name);
            open_regular(&path).with_context(|| format!("cannot open {}; {REMEDY}", path.display()))
        };
        let json = |name| open(name).map(|file| Json { name, file });
        // A dangling link is a damaged snapshot, and not a file left out.
        let optional = |name| match folder.join(name).symlink_metadata() {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
            _ => json(name).map(Some),
        };
        Ok(Self {
            folder: folder.to_owned(),
            config: json("config.json")?,
            tokenizer: json("tokenizer.json")?,
            weights: open("model.safetensors")?,
            sentence: optional("sentence_bert_config.json")?,
            pooling: optional("1_Pooling/config.json")?,
            modules: optional("modules.json")?,
        })
    }

    /// The context for any error that the files' contents cause.
    pub(super) fn unusable(&self) -> String {
        format!("cannot use the model in {}; {REMEDY}", self.folder.display())
    }
}

fn open_regular(path: &Path) -> Result<File> {
    // Opening a named pipe would wait for ever.
    ensure!(path.metadata()?.is_file(), "it is not a regular file");
    Ok(File::open(path)?)
}

pub(super) struct Json {
    name: &'static str,
    file: File,
}

impl Json {
    /// The parsed contents, and a hash of the bytes.
    pub fn read<T: DeserializeOwned>(self) -> Result<(T, u64)> {
        let (name, mut bytes) = (self.name, Vec::new());
        let read = self.file.take(LARGEST_JSON).read_to_end(&mut bytes);
        read.with_context(|| format!("cannot read {name}"))?;
        let parsed = serde_json::from_slice(&bytes)
            .with_context(|| format!("{name} is damaged or of an unsupported kind"))?;
        Ok((parsed, hash(name, &bytes)))
    }
}

/// Notices a changed model at the speed of memory. It is no defence against a forged one.
pub(super) fn hash(name: &str, bytes: &[u8]) -> u64 {
    std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, (name, bytes))
}
