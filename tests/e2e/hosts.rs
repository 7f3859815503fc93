//! `supportkb host-config` for servers over HTTP, and with paths that a host could misread.

use crate::harness::*;
use serde_json::{Value, json};
use std::process::Command;

const URL: &str = "https://kb.example.org/mcp";

/// Away from any policy, and with a token that must not be printed.
fn host_config(arguments: &[&str]) -> Ran {
    let mut ctl = Command::new(CTL);
    ctl.arg("host-config").args(arguments).current_dir("/").env_clear();
    let ran = Ran::from(ctl.env("SUPPORTKB_TOKEN", "hunter2").output().unwrap());
    assert!(!ran.stdout.contains("hunter2") && !ran.stderr.contains("hunter2"));
    ran
}

fn entry(host: &str, arguments: &[&str]) -> Value {
    let text = host_config(&[&[host], arguments].concat()).text(0);
    let (snippet, key): (Value, _) = match host {
        "codex" => (toml::from_str(&text).unwrap(), "mcp_servers"),
        "vscode" => (serde_json::from_str(&text).unwrap(), "servers"),
        _ => (serde_json::from_str(&text).unwrap(), "mcpServers"),
    };
    snippet[key]["supportkb"].clone()
}

#[test]
fn each_host_gets_the_url_and_its_own_way_to_find_the_token() {
    let (bare, typed) = (json!({ "url": URL }), json!({ "type": "http", "url": URL }));
    let header = |variable| ("headers", json!({ "Authorization": format!("Bearer {variable}") }));
    for (host, mut expected, (key, token)) in [
        ("claude-code", typed.clone(), header("${SUPPORTKB_TOKEN}")),
        ("gemini-cli", typed.clone(), header("${SUPPORTKB_TOKEN}")),
        ("vscode", typed, header("${input:supportkb-token}")),
        ("cursor", bare.clone(), header("${env:SUPPORTKB_TOKEN}")),
        ("codex", bare, ("bearer_token_env_var", json!("SUPPORTKB_TOKEN"))),
    ] {
        assert_eq!(entry(host, &["--url", URL, "--no-token"]), expected);
        expected[key] = token;
        assert_eq!(entry(host, &["--url", "https://kb.example.org"]), expected);
    }
    let input = &host_config(&["vscode", "--url", URL]).json(0)["inputs"][0];
    assert_eq!(json!([input["id"], input["password"]]), json!(["supportkb-token", true]));
    let codex = host_config(&["codex", "--url", URL, "--json"]).json(0);
    assert_eq!(codex["mcp_servers"]["supportkb"]["url"], URL);
}

#[test]
fn a_hosted_assistant_gets_a_public_url_alone() {
    for host in ["claude-desktop", "chatgpt"] {
        assert_eq!(host_config(&[host, "--url", URL]).text(0), format!("{URL}\n"));
        assert_eq!(host_config(&[host, "--url", URL, "--json"]).json(0), json!({ "url": URL }));
        assert_has(
            &host_config(&[host, "--url", "http://127.0.0.1:1"]).error(),
            &["public address"],
        );
    }
    assert_has(&host_config(&["chatgpt"]).error(), &["pass --url"]);
}

#[test]
fn a_url_that_could_give_a_secret_away_is_refused() {
    for (url, remedy) in [
        ("https://desk:hunter2@kb.example.org/mcp", "from the environment"),
        ("https://kb.example.org/mcp?token=hunter2", "leave that part out"),
        ("http://kb.example.org/mcp", "use https://"),
        ("https://kb.example.org/$HOME", "as a variable"),
    ] {
        assert_has(&host_config(&["gemini-cli", "--url", url]).error(), &[remedy]);
    }
}

#[test]
fn a_path_stays_text_or_is_refused() {
    let site = Site::sample();
    let policy = |name: &str| {
        site.write(name, site.read("policy.toml"));
        site.path(name).display().to_string()
    };
    for name in ["a\\b\u{202e}.toml", "a \"b\" 'c' `d`\n[e]\r\n\u{7f}é.toml"] {
        let policy = policy(name);
        for host in ["codex", "gemini-cli"] {
            let expected = json!({ "command": SERVER, "args": ["--policy", policy] });
            assert_eq!(entry(host, &["--policy", &policy]), expected);
        }
    }
    let (bare, braced) = (policy("$HOME.toml"), policy("${HOME}.toml"));
    assert_eq!(entry("cursor", &["--policy", &bare])["args"][1], bare);
    assert_eq!(entry("codex", &["--policy", &braced])["args"][1], braced);
    for (host, policy) in
        [("gemini-cli", &bare), ("claude-code", &braced), ("cursor", &braced), ("vscode", &braced)]
    {
        assert_has(&host_config(&[host, "--policy", policy]).error(), &[policy, "as a variable"]);
    }
}
