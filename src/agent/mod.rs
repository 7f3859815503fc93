//! The agent: an MCP client that answers with a cited article, or says that it has none.

mod answer;
mod answering;
mod chat;
mod claims;
mod client;
mod endpoint;
mod finding;
mod guard;
mod launch;
mod llm;
mod modes;
mod omissions;
mod reading;
mod render;

#[cfg(forgery)]
pub use client::VerifiedQuote;
pub use launch::{MEASURED_SERVER_MODE, SERVER_MODE};

use crate::wire::{LlmMode, policy_choice};
use crate::{terminal, web};
use answering::Agent;
use anyhow::{Context, Result, bail};
use clap::Parser;
use client::Client;
use endpoint::Endpoint;
use launch::Launch;
use render::Format;
use std::io::IsTerminal;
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
        required_unless_present_any = ["question", "chat", "measure"]
    )]
    bare_question: Option<String>,
    /// The question, as an option.
    #[arg(long, allow_hyphen_values = true)]
    question: Option<String>,
    /// The server's policy file.
    #[arg(long, value_name = "FILE", env = policy_choice::VARIABLE, default_value_os_t = policy_choice::usual())]
    policy: PathBuf,
    /// Run `PROGRAM --policy FILE` as the server, in place of the built-in one.
    #[arg(long, value_name = "PROGRAM")]
    server: Option<PathBuf>,
    /// Connect to a server over HTTP, in place of starting one. The token comes from SUPPORTKB_TOKEN.
    #[arg(long, value_parser = web::url)]
    url: Option<reqwest::Url>,
    /// How to print the answer. [default: json, or text in a chat]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write the answer to this file.
    #[arg(long, value_name = "FILE", conflicts_with = "chat")]
    output: Option<PathBuf>,
    /// Narrate each call on stderr.
    #[arg(long)]
    verbose: bool,
    /// Hold a conversation.
    #[arg(long)]
    chat: bool,
    /// Let a model search, read and quote: an OpenAI-compatible base URL, ending in /v1. The key comes
    /// from SUPPORTKB_LLM_API_KEY, else OPENAI_API_KEY.
    #[arg(long, value_name = "URL", requires = "llm_model", value_parser = web::url)]
    llm_url: Option<reqwest::Url>,
    /// The model's name at that URL.
    #[arg(long, value_name = "NAME", requires = "llm_url")]
    llm_model: Option<String>,
    /// What the model does. If the server cannot verify a quote, it can only plan.
    #[arg(long, value_enum, value_name = "MODE", default_value_t, requires = "llm_url")]
    llm_mode: LlmMode,
    /// For `supportkb eval`: answer each JSON string on stdin with a line of JSON.
    #[arg(long, hide = true, conflicts_with_all = ["server", "url", "chat"])]
    measure: bool,
    /// Let the model word the answer. It is shown only if the article supports each sentence.
    #[arg(long, requires = "llm_url")]
    compose: bool,
    /// How long to wait for the server to start, and for each reply from it or the model.
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
}

pub fn run() -> Result<ExitCode> {
    let arguments = Arguments::parse();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let done = runtime.block_on(async {
        let mut interrupt = signal(SignalKind::interrupt())?;
        let mut terminate = signal(SignalKind::terminate())?;
        // Leaving by a signal drops the work, and with it the server.
        tokio::select! {
            done = work(&arguments) => done,
            _ = interrupt.recv() => bail!("interrupted"),
            _ = terminate.recv() => bail!("terminated"),
        }
    });
    // The line editor may still be waiting for a key.
    runtime.shutdown_background();
    done.map(|()| ExitCode::SUCCESS)
}

async fn work(arguments: &Arguments) -> Result<()> {
    let question = arguments.question.as_deref().or(arguments.bare_question.as_deref());
    let patience = Duration::from_secs(arguments.timeout);
    let endpoint = arguments.llm_url.as_ref().zip(arguments.llm_model.as_ref());
    let endpoint = endpoint.map(|(url, model)| Endpoint::new(url, model, patience)).transpose()?;
    let format =
        arguments.format.unwrap_or(if arguments.chat { Format::Text } else { Format::Json });
    let launch = Launch {
        program: arguments.server.as_deref(),
        policy: &arguments.policy,
        is_measuring: arguments.measure,
        is_quiet: (arguments.chat || format != Format::Json) && std::io::stderr().is_terminal(),
    };
    let mut client = match &arguments.url {
        Some(url) => Client::connect(url, patience).await?,
        None => {
            if arguments.verbose {
                terminal::note(&format!("Policy: {}", arguments.policy.display()));
            }
            Client::start(&launch, patience).await?
        }
    };
    client.verbose = arguments.verbose;
    client.narrate(&format!("tools/list gave {} tools", client.tools.len()));
    let (llm, mode) = (endpoint.map(llm::Llm::new), arguments.llm_mode);
    let agent = Agent { client, llm, mode, compose: arguments.compose };
    let done = match arguments.chat {
        true => chat::chat(&agent, format, question).await,
        false if arguments.measure => answer_each_line(&agent).await,
        false => ask(&agent, question.unwrap_or_default(), format, arguments).await,
    };
    agent.client.close().await;
    done
}

async fn answer_each_line(agent: &Agent) -> Result<()> {
    let next = || tokio::task::spawn_blocking(|| std::io::stdin().lines().next().transpose());
    while let Some(line) = next().await?? {
        let question: String = serde_json::from_str(&line)?;
        terminal::print(&serde_json::to_string(&agent.answer(&question, None).await?)?)?;
    }
    Ok(())
}

async fn ask(agent: &Agent, question: &str, format: Format, arguments: &Arguments) -> Result<()> {
    let text = render::render(&agent.answer(question, None).await?, format)?;
    let Some(file) = &arguments.output else { return terminal::print(&text) };
    std::fs::write(file, terminal::harmless(&text) + "\n")
        .with_context(|| format!("cannot write {}; choose another --output", file.display()))
}
