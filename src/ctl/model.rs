//! `supportkb model fetch`: the default model, at a pinned revision, checked by its hashes.

use super::common::{Common, progress};
use crate::{neural, web};
use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::json;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

const MAX_FILE_BYTES: u64 = 1 << 30;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Download the default model (220 MB) from huggingface.co, or from the mirror in HF_ENDPOINT.
    Fetch {
        /// Where to put it. [default: models/ beside the policy]
        folder: Option<PathBuf>,
    },
}

/// The flake reads the same file.
#[derive(Deserialize)]
struct Pinned {
    name: String,
    revision: String,
    sha256: BTreeMap<String, String>,
}

pub fn run(Command::Fetch { folder }: &Command, common: &Common) -> Result<ExitCode> {
    neural::require()?;
    let Pinned { name, revision, sha256 } =
        serde_json::from_str(include_str!("../neural/default-model.json"))?;
    let beside_policy =
        common.policy.with_file_name("models").join(name.rsplit('/').next().unwrap_or(&name));
    let folder = std::path::absolute(folder.as_ref().unwrap_or(&beside_policy))?;
    let hub = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".to_owned());
    let url = web::url(&hub).map_err(|cause| anyhow!("HF_ENDPOINT: {cause}"))?;
    let client = web::finish(web::builder(&url).read_timeout(Duration::from_secs(300)))?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    for (file, hash) in files_to_fetch(&folder, &sha256)? {
        let url = format!("{}/{name}/resolve/{revision}/{file}", hub.trim_end_matches('/'));
        runtime.block_on(download(&client, &url, &folder.join(file), hash)).with_context(|| {
            format!(
                "cannot fetch {url} into {}; try again, or copy the model there yourself",
                folder.display()
            )
        })?;
    }
    let lines = format!(
        "[search]\nranker = \"hybrid\"\nmodel = {}",
        toml::Value::from(&*folder.to_string_lossy())
    );
    common.print(
        &json!({ "folder": folder.to_string_lossy(), "revision": revision, "policy_lines": lines }),
        |_| {
            format!(
                "# Put these keys in the policy's [search] table, then run `supportkb \
         index`.\n{lines}"
            )
        },
    )?;
    Ok(ExitCode::SUCCESS)
}

/// Those that are missing or damaged. A file is replaced only in a copy of this very model.
fn files_to_fetch<'a>(
    folder: &Path,
    sha256: &'a BTreeMap<String, String>,
) -> Result<Vec<(&'a String, &'a String)>> {
    let (sound, wanted): (Vec<_>, Vec<_>) = sha256
        .iter()
        .partition(|(file, hash)| hash_of(&folder.join(file)).is_ok_and(|found| found == **hash));
    // Different models often have the same tokenizer and the same small files.
    let same_model =
        sound.iter().any(|(file, _)| matches!(file.as_str(), "config.json" | "model.safetensors"));
    ensure!(
        same_model || !wanted.iter().any(|(file, _)| folder.join(file).exists()),
        "{} holds another model, which is left as it is; name a new folder, or delete this one \
         and try again",
        folder.display()
    );
    Ok(wanted)
}

/// The file gets its name only once its hash is right.
async fn download(client: &reqwest::Client, url: &str, path: &Path, hash: &str) -> Result<()> {
    let mut response = client.get(url).send().await?.error_for_status()?;
    std::fs::create_dir_all(path.parent().unwrap_or(path))?;
    let partial = path.with_added_extension("partial");
    let (mut file, bar) = (std::fs::File::create(&partial)?, progress("bytes"));
    bar.set_length(response.content_length().unwrap_or(0));
    while let Some(chunk) = response.chunk().await? {
        bar.inc(chunk.len() as u64);
        ensure!(bar.position() <= MAX_FILE_BYTES, "it is far larger than the pinned file");
        file.write_all(&chunk)?;
    }
    if hash_of(&partial)? != hash {
        std::fs::remove_file(&partial)?;
        anyhow::bail!("its SHA-256 is not the pinned {hash}");
    }
    Ok(std::fs::rename(partial, path)?)
}

fn hash_of(path: &Path) -> Result<String> {
    let (mut file, mut hash, mut block) =
        (std::fs::File::open(path)?, Sha256::new(), vec![0; 1 << 20]);
    while let length @ 1.. = file.read(&mut block)? {
        hash.update(&block[..length]);
    }
    Ok(hex::encode(hash.finalize()))
}
