//! The agent: an MCP client that answers with a cited article, or says that it has none.

mod answer;
mod client;
mod launch;
mod render;

pub use launch::SERVER_MODE;

use crate::text::terminal;
use anyhow::{Result, bail};
use clap::Parser;
use render::Format;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;
use tokio::signal::unix::{SignalKind, signal};

/// Answers a question with a cited, approved article, or says that there is none.
#[derive(Parser)]
#[command(name = "supportkb-agent", version, args_override_self = true)]
pub struct Arguments {
    /// The question.
    #[arg(
        value_name = "QUESTION",
        conflicts_with = "question",
        required_unless_present = "question"
    )]
    bare_question: Option<String>,
    /// The question, as an option.
    #[arg(long, allow_hyphen_values = true)]
    question: Option<String>,
    /// The server's policy file.
    #[arg(long, value_name = "FILE", env = "SUPPORTKB_POLICY", default_value = "./policy.toml")]
    policy: PathBuf,
    /// Run `PROGRAM --policy FILE` as the server, in place of the built-in one.
    #[arg(long, value_name = "PROGRAM")]
    server: Option<PathBuf>,
    /// How to print the answer.
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// How long to wait for the server to start, and for each reply.
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
}

pub fn run() -> Result<ExitCode> {
    let arguments = Arguments::parse();
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let mut interrupt = signal(SignalKind::interrupt())?;
        let mut terminate = signal(SignalKind::terminate())?;
        // Leaving by a signal drops the work, and with it the server.
        tokio::select! {
            done = ask(&arguments) => done,
            _ = interrupt.recv() => bail!("interrupted"),
            _ = terminate.recv() => bail!("terminated"),
        }
    })?;
    Ok(ExitCode::SUCCESS)
}

async fn ask(arguments: &Arguments) -> Result<()> {
    let question =
        arguments.question.as_deref().or(arguments.bare_question.as_deref()).unwrap_or_default();
    let patience = Duration::from_secs(arguments.timeout);
    let client =
        client::Client::start(arguments.server.as_deref(), &arguments.policy, patience).await?;
    let answer = answer::answer(&client, question).await;
    client.close().await;
    terminal::print(&render::render(&answer?, arguments.format)?)
}
