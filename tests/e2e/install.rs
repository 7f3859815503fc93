use crate::harness::*;
use serde_json::json;
use std::process::Command;

#[test]
fn init_overwrites_nothing_and_mixes_no_sample_into_real_articles() {
    let site = Site::with(json!([article("ours", "Ours", "Ours.")]));
    let folder = site.path("");
    let init = || site.run(CTL, &["init", folder.to_str().unwrap(), "--json"]);
    assert_has(&init().error(), &["already exists"]);
    std::fs::remove_file(site.path("policy.toml")).unwrap();
    assert_eq!(init().json(0)["samples"], false);
    assert_eq!(site.read("policy.toml"), include_str!("../../policy.toml"));
    assert_eq!(site.path("data").read_dir().unwrap().count(), 1);
}

#[test]
fn each_host_snippet_starts_the_server_from_anywhere() {
    let site = Site::sample();
    for (host, key) in [
        ("claude-desktop", "mcpServers"),
        ("claude-code", "mcpServers"),
        ("cursor", "mcpServers"),
        ("vscode", "servers"),
    ] {
        let mut ctl = site.command(CTL);
        ctl.args(["host-config", host, "--policy", "policy.toml"]).current_dir(site.path(""));
        let entry = &Ran::from(ctl.output().unwrap()).json(0)[key]["supportkb"];
        let mut command = Command::new(entry["command"].as_str().unwrap());
        command.args(entry["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()));
        assert_eq!(
            Session::start(command.current_dir("/").env_clear()).initialized().search(LOGIN)[0]["id"],
            "kb-001"
        );
    }
}
