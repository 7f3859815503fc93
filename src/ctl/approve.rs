//! `supportkb approve`: records a person's approval in the lock.

use super::common::{Common, verdict};
use super::{open, publishing, review};
use crate::policy::Policy;
use crate::report::counted;
use crate::store::{self, Change, LOCK_FILE, Outcome, Readership};
use crate::terminal::{self, note};
use anyhow::Result;
use std::path::Path;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Arguments {
    /// Ids, or files and folders relative to the data folder. Naming lifts a doubt.
    #[arg(required_unless_present = "all", value_name = "NAME")]
    names: Vec<String>,
    /// Approve all that waits, except what is doubted, and forget what is gone.
    #[arg(long, conflicts_with = "names")]
    all: bool,
    /// Be the child.
    #[arg(long, hide = true)]
    write: bool,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<ExitCode> {
    let policy = Policy::load(&common.policy)?;
    if arguments.write {
        let output = publishing::handed_file()?;
        terminal::print_json(&store::approve(
            &mut open::files(policy)?,
            &arguments.names,
            output,
        )?)?;
        return Ok(ExitCode::SUCCESS);
    }
    let outcome = approve(
        &policy,
        &Vec::from_iter(arguments.names.iter().map(|name| inside(&policy.data_dir(), name))),
    )?;
    common.print(&outcome, |outcome| {
        let approved = outcome.approved.iter().map(|finding| match finding.change {
            Change::Gone => format!("removed: {}", review::described(finding)),
            _ => format!("approved: {}", review::described(finding)),
        });
        let refused =
            outcome.refused.iter().map(|cause| format!("refused: {}", cause.replace('\n', "\\n")));
        Vec::from_iter(approved.chain(refused).chain([summary(outcome)])).join("\n")
    })?;
    Ok(verdict(outcome.refused.is_empty()))
}

/// A shell completes a path from the working folder, as in `data/a.md`.
fn inside(data: &Path, name: &str) -> String {
    let relative = || {
        Some(
            Path::new(name)
                .canonicalize()
                .ok()?
                .strip_prefix(data.canonicalize().ok()?)
                .ok()?
                .to_str()?
                .to_owned(),
        )
    };
    let is_meant = !data.join(name).exists() || Path::new(name).is_absolute();
    relative().filter(|_| is_meant).map_or(name.to_owned(), |path| {
        if data.join(&path).is_dir() { format!("./{path}/") } else { path }
    })
}

/// With no name, it approves all but the doubted.
pub fn approve(policy: &Policy, names: &[String]) -> Result<Outcome> {
    let mut arguments = vec!["approve", "--write", if names.is_empty() { "--all" } else { "--" }];
    arguments.extend(names.iter().map(String::as_str));
    let (readers, outcome) = publishing::replace(policy, LOCK_FILE, &arguments)?;
    if readers != Readership::Anyone {
        note(&format!(
            "{LOCK_FILE} is as private as the most private file that it has named; the server's user must be able to read it."
        ));
    }
    Ok(outcome)
}

pub fn summary(outcome: &Outcome) -> String {
    let approved = outcome.approved.iter().filter(|finding| finding.change != Change::Gone).count();
    let waiting = match outcome.waiting.len() {
        0 => "Nothing waits.".to_owned(),
        count => format!(
            "{}; run `supportkb review`.",
            counted(count as u64, "article still waits", "articles still wait")
        ),
    };
    format!(
        "Approved {} in {LOCK_FILE}. {waiting}",
        counted(approved as u64, "article", "articles")
    )
}
