//! `supportkb completions`, and the man pages, both made from the programs' own arguments.

use crate::terminal;
use anyhow::{Context, Result};
use clap::Command;
use clap_complete::Shell;
use std::path::Path;
use std::process::ExitCode;

/// For one of `programs`, by its name.
pub fn completions(shell: Shell, name: &str, programs: Vec<Command>) -> Result<ExitCode> {
    let found = programs.into_iter().find(|program| program.get_name() == name);
    let mut program =
        found.context("the program must be supportkb, supportkb-server or supportkb-agent")?;
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, name, &mut script);
    terminal::print(&String::from_utf8(script)?)?;
    Ok(ExitCode::SUCCESS)
}

pub fn man_pages(folder: &Path, programs: Vec<Command>) -> Result<ExitCode> {
    std::fs::create_dir_all(folder)
        .and_then(|()| {
            programs.into_iter().try_for_each(|program| clap_mangen::generate_to(program, folder))
        })
        .with_context(|| format!("cannot write in {}; choose another folder", folder.display()))?;
    Ok(ExitCode::SUCCESS)
}
