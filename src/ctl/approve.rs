//! `supportkb approve`: records a person's approval in the lock.

use super::common::{Common, verdict};
use super::{open, publishing, review};
use crate::policy::Policy;
use crate::report::counted;
use crate::store::{self, Change, Choice, LOCK_FILE, Outcome, Readership};
use crate::terminal::{self, note};
use anyhow::Result;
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
        let choice =
            if arguments.all { Choice::All } else { Choice::Named(arguments.names.clone()) };
        let output = publishing::handed_file()?;
        terminal::print_json(&store::approve(&mut open::files(policy)?, &choice, output)?)?;
        return Ok(ExitCode::SUCCESS);
    }
    let outcome = approve(&policy, &arguments.names)?;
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
