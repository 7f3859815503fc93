//! The entry points of supportkb's three programs. The commands, the policy and the MCP
//! replies are the product's interface; `docs/internals/architecture.md` is the tour of the rest.

#![cfg_attr(test, allow(clippy::disallowed_methods, reason = "no server runs a test"))]

mod agent;
mod audit;
mod catalog;
mod ctl;
mod diagnostics;
mod files;
#[cfg(forgery)]
mod forgery;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod measure;
#[cfg_attr(not(feature = "semantic"), path = "neural/absent.rs")]
mod neural;
mod oauth;
mod policy;
mod pull;
mod report;
#[allow(unsafe_code)]
mod sandbox;
mod search;
mod server;
mod service;
mod store;
mod terminal;
mod web;
mod wire;

use clap::CommandFactory;
use server::Purpose;
use std::process::ExitCode;

/// Runs `supportkb-server`. Call it before any thread starts: it confines the process.
pub fn server_main() -> ExitCode {
    finish("supportkb-server", server::run(std::env::args_os(), Purpose::Serving))
}

/// Runs `supportkb-agent`, or the server when the agent has started its own executable as one.
pub fn agent_main() -> ExitCode {
    let mut arguments = std::env::args_os().skip(1).peekable();
    let purpose = match arguments.peek().and_then(|first| first.to_str()) {
        Some(agent::SERVER_MODE) => Purpose::Serving,
        Some(agent::MEASURED_SERVER_MODE) => Purpose::Measuring,
        _ => return finish("supportkb-agent", agent::run()),
    };
    finish("supportkb-server", server::run(arguments, purpose))
}

/// Runs `supportkb`, the command for operators and auditors.
pub fn ctl_main() -> ExitCode {
    let programs = || {
        vec![ctl::Arguments::command(), server::Arguments::command(), agent::Arguments::command()]
    };
    finish("supportkb", ctl::run(programs))
}

fn finish(program: &str, result: anyhow::Result<ExitCode>) -> ExitCode {
    result.unwrap_or_else(|error| {
        terminal::note(&format!("{program}: {error:#}"));
        ExitCode::from(2)
    })
}
