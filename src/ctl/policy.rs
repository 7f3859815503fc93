//! `supportkb policy`: the policy in plain words, its changes, and its schema.

use super::common::Common;
use super::{policy_diff, policy_explain};
use crate::policy::{Keys, Policy};
use crate::terminal;
use anyhow::Result;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Say in plain words what the policy allows, defaults included, and warn of risky choices.
    Explain,
    /// Mark each change as tighter or looser. Exits with 1 on a loosening, or where the log moves.
    Diff { old: PathBuf, new: PathBuf },
    /// Print the policy's JSON Schema, for editors.
    Schema,
}

pub fn run(command: &Command, common: &Common) -> Result<ExitCode> {
    match command {
        Command::Explain => policy_explain::run(&Policy::load(&common.policy)?, common),
        Command::Diff { old, new } => {
            policy_diff::run(&Policy::load(old)?, &Policy::load(new)?, common)
        }
        Command::Schema => terminal::print(&schema()?).map(|()| ExitCode::SUCCESS),
    }
}

pub fn schema() -> Result<String> {
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    Ok(serde_json::to_string_pretty(&generator.into_root_schema_for::<Keys>())? + "\n")
}
