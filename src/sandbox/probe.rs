//! One pass of the probe: every attempt, under no layer, one layer, or the server's very sandbox.

use super::attempts::{PROMISED, Targets, UNPROMISED};
use super::{Enforcement, Grants, Mode, enter, paths, syscalls};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::path::Path;

#[derive(Clone, Copy, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Layers {
    None,
    Landlock,
    Seccomp,
    Both,
}

#[derive(Deserialize, Serialize)]
pub struct Pass {
    pub enforcement: Option<Enforcement>,
    pub outcomes: Vec<Outcome>,
}

#[derive(Deserialize, Serialize)]
pub struct Outcome {
    pub attempt: String,
    pub promised: bool,
    pub error: Option<String>,
}

/// Confinement is for good, so each pass needs a process of its own.
pub fn pass(layers: Layers, scratch: &Path, grants: &Grants) -> Result<Pass> {
    let targets =
        Targets::set_up(scratch).context("cannot set up the probe's files and sockets")?;
    let (data, mut enforcement) = (targets.at("data"), None);
    // A layer that is missing shows as attempts that succeed.
    match layers {
        Layers::None => {}
        Layers::Landlock => drop(paths::restrict(&data, grants.journal)),
        Layers::Seccomp => drop(syscalls::restrict(grants)),
        Layers::Both => {
            enforcement = Some(enter(&data, Mode::BestEffort, grants)?.enforcement().clone())
        }
    }
    std::fs::read(targets.at("data/article"))
        .context("the sandbox blocks reading the data folder")?;
    let attempts = PROMISED
        .iter()
        .map(|attempt| (attempt, true))
        .chain(UNPROMISED.iter().map(|attempt| (attempt, false)));
    let outcomes = attempts.map(|((name, attempt), promised)| Outcome {
        attempt: (*name).to_owned(),
        promised,
        error: attempt(&targets).err().map(|error| error.to_string()),
    });
    Ok(Pass { enforcement, outcomes: outcomes.collect() })
}
