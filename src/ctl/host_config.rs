//! `supportkb host-config`: hosts start a server in any folder, so every path is absolute.

use super::common::Common;
use crate::policy::Policy;
use crate::terminal;
use anyhow::{Context, Result, ensure};
use serde_json::json;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Arguments {
    /// The program that will start the server.
    #[arg(value_enum, default_value = "claude-desktop")]
    host: Host,
    /// For a host on Windows: start the server in this WSL distribution, through wsl.exe.
    #[arg(long)]
    wsl: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Host {
    ClaudeDesktop,
    ClaudeCode,
    Cursor,
    #[value(alias = "vs-code")]
    Vscode,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<ExitCode> {
    let policy = Policy::load(&common.policy)?;
    let server = std::env::current_exe()?.with_file_name("supportkb-server");
    ensure!(
        server.is_file(),
        "{} is missing; install all three programs, or run `cargo build` in a checkout",
        server.display()
    );
    let [server, policy] = [server.to_str(), policy.file().to_str()]
        .map(|path| path.context("JSON cannot hold a path that is not UTF-8; rename its folder"));
    let mut entry = if arguments.wsl {
        let distribution = std::env::var("WSL_DISTRO_NAME").context(
            "WSL_DISTRO_NAME is not set; run this inside WSL, or set it to the distribution's name",
        )?;
        // --exec keeps a shell from reading the paths.
        let words = ["--distribution", &distribution, "--exec", server?, "--policy", policy?];
        json!({ "command": "wsl.exe", "args": words })
    } else {
        json!({ "command": server?, "args": ["--policy", policy?] })
    };
    let (file, key) = match arguments.host {
        Host::ClaudeDesktop => ("claude_desktop_config.json", "mcpServers"),
        Host::ClaudeCode => ("your project's .mcp.json", "mcpServers"),
        Host::Cursor => ("~/.cursor/mcp.json or your project's .cursor/mcp.json", "mcpServers"),
        Host::Vscode => {
            entry["type"] = "stdio".into();
            ("your project's .vscode/mcp.json", "servers")
        }
    };
    if !common.json {
        terminal::note(&format!("Merge this into {file}, then restart the host:"));
    }
    terminal::print_json(&json!({ key: { "supportkb": entry } }))?;
    Ok(ExitCode::SUCCESS)
}
