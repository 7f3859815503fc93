//! What every subcommand shares: two options, and ways to show a result.

use crate::wire::policy_choice;
use anyhow::Result;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Common {
    /// The policy file.
    #[arg(
        long,
        global = true,
        value_name = "FILE",
        env = policy_choice::VARIABLE,
        default_value_os_t = policy_choice::usual()
    )]
    pub policy: PathBuf,
    /// Print JSON, for programs.
    #[arg(long, global = true)]
    pub json: bool,
}

impl Common {
    /// Prints a result for a program or for a person.
    pub fn print<T: serde::Serialize>(
        &self,
        result: &T,
        for_people: impl FnOnce(&T) -> String,
    ) -> Result<()> {
        if self.json {
            crate::terminal::print_json(result)
        } else {
            crate::terminal::print(&for_people(result))
        }
    }
}

/// A bar on stderr, if that is a terminal. The sandbox refuses the question, so it is asked first.
pub fn progress(unit: &str) -> ProgressBar {
    let style =
        ProgressStyle::with_template(&format!("{{bar:30}} {{pos}}/{{len}} {unit}, {{eta}} left"));
    let target = match std::io::stderr().is_terminal() {
        true => ProgressDrawTarget::term_like_with_hz(Box::new(console::Term::stderr()), 10),
        false => ProgressDrawTarget::hidden(),
    };
    ProgressBar::with_draw_target(None, target)
        .with_style(style.unwrap_or(ProgressStyle::default_bar()))
}

/// The exit status of a check.
pub fn verdict(passed: bool) -> ExitCode {
    if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// A path as one word of a shell command.
pub fn shell_word(path: &std::path::Path) -> Result<String> {
    Ok(shlex::try_quote(&path.to_string_lossy())?.into_owned())
}
