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
    let name = format!("name = {}", json!(folder.file_name().unwrap().to_str()));
    let shipped = include_str!("../../policy.toml");
    assert_eq!(site.read("policy.toml"), shipped.replace("# name = \"Example Cloud help\"", &name));
    assert_eq!(site.path("data").read_dir().unwrap().count(), 2);
    assert_eq!(site.check().0, json!(["ours"]));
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

#[test]
fn a_host_on_windows_starts_the_server_through_wsl() {
    let site = Site::sample();
    let mut ctl = site.command(CTL);
    ctl.args(["host-config", "--wsl"]).env_remove("WSL_DISTRO_NAME");
    assert_has(&Ran::from(ctl.output().unwrap()).error(), &["inside WSL"]);
    let snippet = Ran::from(ctl.env("WSL_DISTRO_NAME", "Debian").output().unwrap()).json(0);
    let words =
        json!(["--distribution", "Debian", "--exec", SERVER, "--policy", site.path("policy.toml")]);
    assert_eq!(snippet["mcpServers"]["supportkb"], json!({ "command": "wsl.exe", "args": words }));
}

#[test]
fn a_packages_policy_comes_after_the_flag_the_variable_and_the_folders_own() {
    let [flagged, named, here, shipped] = [(); 4].map(|()| Site::sample());
    let policy = |site: &Site| site.path("policy.toml");
    for (program, arguments) in
        [(CTL, &["check"][..]), (AGENT, &["--verbose", LOGIN]), (SERVER, &[])]
    {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(here.path(""));
        command.env_remove("SUPPORTKB_POLICY").env("SUPPORTKB_FALLBACK_POLICY", policy(&shipped));
        let reads = |command: &mut Command, site: &Site| {
            let good = site.read("policy.toml");
            assert!(command.output().unwrap().status.success());
            site.write("policy.toml", "marker");
            assert_has(&Ran::from(command.output().unwrap()).error(), &["line 1: marker"]);
            site.write("policy.toml", good);
        };
        reads(&mut command, &here);
        reads(command.current_dir(here.path("data")), &shipped);
        reads(command.current_dir(here.path("")).env("SUPPORTKB_POLICY", policy(&named)), &named);
        reads(command.arg("--policy").arg(policy(&flagged)), &flagged);
    }
}

#[test]
fn a_broken_link_to_a_policy_does_not_give_way_to_the_samples() {
    let site = Site::sample();
    std::os::unix::fs::symlink("gone.toml", site.path("data/policy.toml")).unwrap();
    let mut check = Command::new(CTL);
    check.arg("check").current_dir(site.path("data")).env_remove("SUPPORTKB_POLICY");
    let ran = check.env("SUPPORTKB_FALLBACK_POLICY", site.path("policy.toml")).output().unwrap();
    assert_has(&Ran::from(ran).error(), &["cannot read the policy ./policy.toml"]);
}

#[test]
fn the_changelogs_open_with_this_version() {
    let version = env!("CARGO_PKG_VERSION");
    let first = include_str!("../../CHANGELOG.md").lines().find(|line| line.starts_with("## "));
    assert_eq!(first, Some(&*format!("## {version}")));
    let debian = include_str!("../../deploy/debian/changelog");
    assert!(debian.starts_with(&format!("supportkb ({version}-1) ")));
}

#[test]
fn only_the_agents_executable_can_serve_without_a_log_and_never_on_a_port() {
    let (site, mode) = (Site::sample(), "--be-the-measured-server");
    assert_has(&site.run(SERVER, &[mode]).error(), &["unexpected argument"]);
    assert_has(&site.run(AGENT, &[mode, "--http", "127.0.0.1:0"]).error(), &["does not listen"]);
}
