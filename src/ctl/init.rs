//! `supportkb init`: the shipped policy and sample data, which travel inside the executable.

use super::{Common, shell_word};
use anyhow::{Context, Result, ensure};
use include_dir::{Dir, include_dir};
use serde_json::json;
use std::path::PathBuf;
use std::process::ExitCode;

const POLICY: &str = include_str!("../../policy.toml");
static DATA: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/data");

#[derive(clap::Args)]
pub struct Arguments {
    /// Where to write policy.toml and data/. A data/ that already has files is left as it is.
    #[arg(default_value = ".")]
    dir: PathBuf,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<ExitCode> {
    let (policy, data) = (arguments.dir.join("policy.toml"), arguments.dir.join("data"));
    ensure!(
        policy.symlink_metadata().is_err(),
        "{} already exists; choose another folder, or move it away",
        policy.display()
    );
    // Samples must never be served among a team's own articles.
    let samples = !data.read_dir().is_ok_and(|mut files| files.next().is_some());
    let schema = super::policy::schema()?;
    let write = || -> std::io::Result<()> {
        std::fs::create_dir_all(&data)?;
        if samples {
            DATA.extract(&data)?;
            // It is there if one was built in the checkout.
            let _ = std::fs::remove_file(data.join(crate::store::INDEX_FILE));
        }
        std::fs::write(policy.with_extension("schema.json"), &schema)?;
        std::fs::write(&policy, POLICY)
    };
    write().with_context(|| {
        format!("cannot write in {}; choose another folder", arguments.dir.display())
    })?;

    let (wrote, question) = match samples {
        true => ("with sample articles in", "How do I download an invoice?"),
        false => ("for the articles already in", "YOUR QUESTION"),
    };
    let next =
        format!("supportkb-agent --policy {} --question \"{question}\"", shell_word(&policy)?);
    common.print(&json!({ "policy": policy.to_string_lossy(), "data": data.to_string_lossy(), "samples": samples }), |_| {
        format!("Wrote {}, {wrote} {}. Try:\n\n  {next}", policy.display(), data.display())
    })?;
    Ok(ExitCode::SUCCESS)
}
