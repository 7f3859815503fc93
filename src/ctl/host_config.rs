//! `supportkb host-config`: how a host starts the server, or reaches one over HTTP.

use super::common::Common;
use crate::policy::Policy;
use crate::wire::{Names, Profile, TOKEN_VARIABLE, is_loopback, is_secure, mcp_address};
use crate::{terminal, web};
use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Value, json};
use std::process::ExitCode;
use url::Url;

const VSCODE_INPUT: &str = "supportkb-token";

#[derive(clap::Args)]
pub struct Arguments {
    /// The program that will use the server.
    #[arg(value_enum, default_value = "claude-desktop")]
    host: Host,
    /// For a host on Windows: start the server in this WSL distribution, through wsl.exe.
    #[arg(long, conflicts_with = "url")]
    wsl: bool,
    /// Connect to the server at this URL, in place of starting one. The host takes its token from
    /// SUPPORTKB_TOKEN, or asks for it.
    #[arg(long)]
    // Not parsed by clap, whose error would repeat a password.
    url: Option<String>,
    /// Send no token: people sign in, or the server asks for nothing.
    #[arg(long, requires = "url")]
    no_token: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Host {
    ClaudeDesktop,
    ClaudeCode,
    Cursor,
    #[value(alias = "vs-code")]
    Vscode,
    Codex,
    #[value(alias = "gemini")]
    GeminiCli,
    Chatgpt,
}

/// A host's file of settings.
struct Settings {
    file: &'static str,
    /// The key that lists the servers.
    key: &'static str,
    /// What starts a variable in a value. None of these hosts has an escape for it.
    variable_mark: Option<&'static str>,
}

impl Host {
    fn settings(self) -> Result<Settings> {
        let (file, key, variable_mark) = match self {
            Self::ClaudeDesktop => ("claude_desktop_config.json", "mcpServers", None),
            Self::ClaudeCode => ("your project's .mcp.json", "mcpServers", Some("${")),
            Self::Cursor => {
                ("~/.cursor/mcp.json or your project's .cursor/mcp.json", "mcpServers", Some("${"))
            }
            Self::Vscode => ("your project's .vscode/mcp.json", "servers", Some("${")),
            Self::Codex => ("~/.codex/config.toml", "mcp_servers", None),
            Self::GeminiCli => ("~/.gemini/settings.json", "mcpServers", Some("$")),
            Self::Chatgpt => {
                bail!("ChatGPT cannot start a server; serve over HTTPS, and pass --url")
            }
        };
        Ok(Settings { file, key, variable_mark })
    }
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<ExitCode> {
    let host = arguments.host;
    let url = arguments.url.as_deref().map(address).transpose()?;
    if let (Some(url), Host::ClaudeDesktop | Host::Chatgpt) = (&url, host) {
        return print_for_a_connector(host, url, common).map(|()| ExitCode::SUCCESS);
    }
    let Settings { file, key, variable_mark } = host.settings()?;
    let mut entry = match (url, host) {
        (Some(url), Host::Cursor | Host::Codex) => json!({ "url": url.as_str() }),
        (Some(url), _) => json!({ "type": "http", "url": url.as_str() }),
        (None, _) => local_entry(arguments, common)?,
    };
    if let Some(mark) = variable_mark
        && let Some(value) =
            content::text::text_of(&entry).lines().find(|value| value.contains(mark))
    {
        bail!("this host would read the `{mark}` in {value} as a variable; use a path without it");
    }
    let sends_token = arguments.url.is_some() && !arguments.no_token;
    if sends_token {
        let (name, value) = token_setting(host);
        entry[name] = value;
    }
    let mut snippet = json!({ key: { "supportkb": entry } });
    if sends_token && host == Host::Vscode {
        snippet["inputs"] = json!([{ "type": "promptString", "id": VSCODE_INPUT,
            "description": "Your supportkb token", "password": true }]);
    }
    if !common.json {
        let token = match sends_token && host != Host::Vscode {
            true => format!(" with your token in {TOKEN_VARIABLE}"),
            false => String::new(),
        };
        terminal::note(&format!("Merge this into {file}, then restart the host{token}:"));
    }
    match host == Host::Codex && !common.json {
        true => terminal::print(&toml_table(key, &entry))?,
        false => terminal::print_json(&snippet)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Hosts start a server in any folder, so every path is absolute.
fn local_entry(arguments: &Arguments, common: &Common) -> Result<Value> {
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
    if arguments.host == Host::Vscode {
        entry["type"] = "stdio".into();
    }
    Ok(entry)
}

fn address(text: &str) -> Result<Url> {
    let url = web::url(text).map_err(|fault| anyhow!("--url: {fault}"))?;
    ensure!(
        url.query().is_none() && url.fragment().is_none(),
        "--url: the server reads nothing after a ? or a #, and takes no token there; leave that part out"
    );
    ensure!(
        is_secure(&url),
        "--url: tokens and questions would cross the network in the clear; use https://"
    );
    Ok(mcp_address(url))
}

/// These hosts keep remote servers in an account, and call them from their vendor's machines.
fn print_for_a_connector(host: Host, url: &Url, common: &Common) -> Result<()> {
    ensure!(
        !is_loopback(url),
        "--url: this host connects from its vendor's machines; give the server's public address"
    );
    if !common.json {
        if host == Host::Chatgpt {
            let Names { search, read, cite, .. } = Profile::Connector.names();
            terminal::note(&format!(
                "For deep research and company knowledge, the server's policy needs \
                 tools.profile = {} and tools.allow = {}.",
                json!(Profile::Connector),
                json!([search, read, cite])
            ));
        }
        terminal::note(
            "In the host's settings, add a custom connector with this URL. It gets no token from \
             you, so people sign in as [oauth] says, or read public articles through http.proxies:",
        );
    }
    common.print(&json!({ "url": url.as_str() }), |_| url.to_string())
}

/// It says where the token is, and never holds it.
fn token_setting(host: Host) -> (&'static str, Value) {
    let variable = match host {
        Host::Codex => return ("bearer_token_env_var", TOKEN_VARIABLE.into()),
        Host::Cursor => format!("env:{TOKEN_VARIABLE}"),
        // VS Code documents only its own prompt for a header.
        Host::Vscode => format!("input:{VSCODE_INPUT}"),
        _ => TOKEN_VARIABLE.to_owned(),
    };
    ("headers", json!({ "Authorization": format!("Bearer ${{{variable}}}") }))
}

/// JSON's strings and lists are TOML too. The `toml` crate may write a literal string, in which the
/// escapes that `terminal` adds would change a path.
fn toml_table(key: &str, entry: &Value) -> String {
    let fields = entry.as_object().into_iter().flatten();
    let lines: String = fields.map(|(name, value)| format!("{name} = {value}\n")).collect();
    format!("[{key}.supportkb]\n{lines}")
}
