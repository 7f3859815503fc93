use super::Policy;
use crate::wire::Tool;
use content::text;
use std::os::unix::fs::symlink;
use std::path::Path;

const MINIMAL: &str = "version = 1\ndata.dir = 'data'\ntools.allow = ['get_article']\n";
pub const OAUTH: &str = "oauth.issuer = 'https://login.test'\n\
    oauth.resource = 'https://kb.test/mcp'\noauth.jwks_file = 'jwks.json'\n";

/// A minimal policy, whose lines give way to those of `more` that have the same key.
fn source(more: &str) -> String {
    let is_kept = |line: &&str| !more.contains(line.split_inclusive('=').next().unwrap());
    MINIMAL.split_inclusive('\n').filter(is_kept).chain([more]).collect()
}

pub fn policy(more: &str) -> Policy {
    Policy::parse(source(more).as_bytes(), Path::new("/site/policy.toml")).unwrap()
}

pub fn client(name: &str, token: &str, more: &str) -> String {
    format!("[[clients]]\nname = '{name}'\ntoken_sha256 = '{}'\n{more}\n", text::sha256(token))
}

fn roles(list: &str) -> String {
    format!("{OAUTH}oauth.roles = [{list}]\n")
}

/// The line that is blamed, then the remedy. Empty for a policy that is accepted.
fn refusal(folder: &Path, source: &str) -> String {
    let file = folder.join("policy.toml");
    let Err(error) = Policy::parse(source.as_bytes(), &file) else { return String::new() };
    let said = error.to_string();
    said.lines().next().unwrap().strip_prefix(&format!("{}:", file.display())).unwrap().to_owned()
}

#[track_caller]
fn assert_refusal(folder: &Path, more: &str, start: &str) {
    let said = refusal(folder, &source(more));
    assert!(said.starts_with(start) && said.is_empty() == start.is_empty(), "{more}\n{said}");
}

#[test]
fn a_fault_quotes_its_line() {
    let error = Policy::parse(source("log = 1\n# End").as_bytes(), Path::new("a.toml")).err();
    assert_eq!(
        error.unwrap().to_string(),
        "a.toml:4: invalid type: integer `1`, expected struct Log; correct this line\n  line 4: log = 1"
    );
}

#[test]
fn a_missing_or_unknown_key_has_its_own_remedy() {
    for (source, end) in [
        (MINIMAL.replace("version = 1", ""), "dir under [data] and allow under [tools]"),
        (source("[[clients]]\nname = 'a'"), "4: missing key `token_sha256`; add it"),
        (source("log.level = 1"), "correct it, remove it, or move it under its own [table]"),
        (source("sandbox.mode = 'off'"), "`best-effort`; correct this line"),
    ] {
        let said = refusal(Path::new("/site"), &source);
        assert!(said.ends_with(end), "{said}");
    }
}

#[test]
fn keys_in_conflict_are_refused_at_their_line() {
    for (more, start) in [
        ("", ""),
        ("data.dir = ''", "3: data.dir is empty"),
        ("tools.allow = ['search_docs']", "3: the profile \"support\" has no search_docs"),
        ("tools.allow = ['search_docs']\ntools.profile = 'documents'", ""),
        ("limits.default_results = 6", "4: default_results is over"),
        ("limits.default_results = 5", ""),
        ("limits.default_results = 4", ""),
        // The default of default_results gives way.
        ("limits.max_results = 1", ""),
        ("search = { listed_score = 0.6, grounded_score = 0.5 }", "4: listed_score is over"),
        ("search = { listed_score = 0.5, grounded_score = 0.5 }", ""),
        ("search.ranker = 'hybrid'", "4: this ranker needs search.model"),
        ("search = { ranker = 'hybrid', model = 'model' }", ""),
        ("http.hosts = []", "4: http.hosts is empty"),
        ("log.sink = 'file'", "4: this sink needs a file"),
        ("log = { sink = 'file', path = 'calls.log' }", ""),
    ] {
        assert_refusal(Path::new("/site"), more, start);
    }
}

#[test]
fn each_caller_has_its_own_name_and_stays_within_the_policy() {
    let first = client("a", "1", "");
    for (more, start) in [
        (first.clone() + &client("b", "2", ""), ""),
        (first.clone() + &client("a", "2", ""), "8: an earlier client"),
        (first.clone() + &client("b", "1", ""), "8: an earlier client"),
        (client("a", "1", "audiences = ['staff']"), "4: this client's audience \"staff\""),
        (roles("{ name = 'b' }, { name = 'c', tools = ['get_article'] }") + &first, ""),
        (roles("{ name = 'a' },\n{ name = 'a' }"), "8: the log could not tell"),
        (roles("{ name = 'a' }") + &first, "7: the log could not tell"),
        (roles("{ name = 'a+b' }"), "7: the log could not tell"),
        (roles("{ name = 'a', audiences = ['staff'] }"), "7: this role's audience \"staff\""),
        (roles("{ name = 'a', tools = ['cite_article'] }"), "7: this role's tool cite_article"),
    ] {
        assert_refusal(Path::new("/site"), &more, start);
    }
}

#[test]
fn roles_may_combine_into_64_sets_and_no_more() {
    // Six roles make 63 sets, and one that has all their audiences and another makes one more.
    let all = Vec::from_iter((0..8).map(|at| format!("a{at}")));
    let role = |own: &[String]| format!("{{ name = '{}', audiences = {own:?} }},", own.concat());
    let six: String = all[..6].chunks(1).map(role).collect();
    for (more, start) in [
        (role(&all[..7]), ""),
        (role(&all[..7]) + &role(&all), "8: these roles combine into over 64"),
        (role(&all[6..7]), "8: these roles combine into over 64"),
    ] {
        let keys = format!("data.audiences = {all:?}\n{}", roles(&format!("{six}{more}")));
        assert_refusal(Path::new("/site"), &keys, start);
    }
}

#[test]
fn no_spelling_of_a_path_puts_a_secret_in_the_data_or_one_file_over_another() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    std::fs::create_dir(path("data")).unwrap();
    ["key", "old.log"].into_iter().for_each(|name| std::fs::write(path(name), "").unwrap());
    std::fs::hard_link(path("key"), path("twin")).unwrap();
    for (target, link) in [("data", "door"), ("missing", "dangling"), ("old.log", "current")] {
        symlink(target, path(link)).unwrap();
    }
    for (log, key, jwks, start) in [
        ("new.log", "key", "jwks", ""),
        ("current", "key", "jwks", ""),
        ("data-log", "data/../key", "jwks", ""),
        ("log", "data/key", "jwks", "6: the key would be served"),
        ("data/log", "key", "jwks", "5: the log would be served"),
        ("door/log", "key", "jwks", "5: the log would be served"),
        ("missing/../data/log", "key", "jwks", "5: the log would be served"),
        ("dangling", "key", "jwks", "5: this link leads nowhere"),
        ("log", "key", "data/jwks", "9: whoever writes articles"),
        ("policy.toml", "key", "jwks", "5: events would be written"),
        ("twin", "key", "jwks", "5: events would be written"),
        ("jwks", "key", "jwks", "5: events would be written"),
        ("log", "key", "policy.toml", "9: the keys would replace"),
        ("log", "key", "twin", "9: the keys would replace"),
    ] {
        let oauth = roles("").replace("jwks.json", jwks);
        let more =
            format!("log.sink = 'file'\nlog.path = '{log}'\nlog.key_file = '{key}'\n{oauth}");
        assert_refusal(folder.path(), &more, start);
    }
}

#[test]
fn paths_are_relative_to_the_policy() {
    let log = "log.path = 'calls.log'\nlog.key_file = '/keys/log'\n";
    let full = policy(&format!("{log}log.sink = 'file'\n{}", roles("")));
    assert_eq!([full.file(), &full.data_dir()], ["/site/policy.toml", "/site/data"].map(Path::new));
    assert_eq!(
        [full.log_file(), full.key_file(), full.jwks_file()],
        ["/site/calls.log", "/keys/log", "/site/jwks.json"].map(|path| Some(path.into()))
    );
    let bare = policy("log.path = 'calls.log'");
    assert_eq!([bare.log_file(), bare.key_file(), bare.jwks_file()], [None, None, None]);
}

#[test]
fn the_digest_is_of_the_bytes_and_outlasts_a_lifted_rate_limit() {
    let mut policy = policy("");
    assert_eq!(policy.limits.calls_per_minute.get(), 600);
    policy.lift_rate_limit();
    assert_eq!(policy.limits.calls_per_minute.get(), usize::MAX);
    assert_eq!(policy.digest(), text::sha256(MINIMAL));
}

#[test]
fn a_caller_without_a_token_reads_public_alone() {
    let (client, oauth) = (client("a", "1", ""), roles(""));
    for (allows, callers, admits) in [
        (false, "", false),
        (true, "", true),
        (false, &client, true),
        (true, &client, true),
        (false, &oauth, true),
        (true, &oauth, true),
    ] {
        let keys = format!("data.audiences = ['public', 'staff']\nhttp.allow_anonymous = {allows}");
        let policy = policy(&format!("{keys}\n{callers}"));
        assert_eq!(policy.admits_over_http(), admits, "{allows} {callers}");
        let view = super::Access::anonymous(&policy).and_then(|access| access.view_beyond_tools());
        assert_eq!(
            view.map(|at| policy.views()[at].join(" ")).as_deref(),
            allows.then_some("public")
        );
    }
}

#[test]
fn the_resources_host_is_accepted_once() {
    assert_eq!(policy("").hosts(), ["localhost", "127.0.0.1", "::1"]);
    for hosts in ["['a.test']", "['a.test', 'kb.test']"] {
        let policy = policy(&format!("http.hosts = {hosts}\n{}", roles("")));
        assert_eq!(policy.hosts(), ["a.test", "kb.test"]);
    }
}

#[test]
fn the_tool_for_citing_is_the_profiles_own_if_it_is_allowed() {
    let topics = policy("tools.profile = 'topics'\ntools.allow = ['cite_topic']");
    assert!([topics.tools.cite(), policy("").tools.cite()] == [Some(Tool::CiteTopic), None]);
}

#[test]
fn sign_in_keys_fall_back_on_their_neighbours() {
    let list = roles("{ name = 'a' }, { name = 'b', value = 'B' }");
    for (more, expected) in [
        ("", ["https://kb.test/mcp", "groups"]),
        ("oauth.token_audience = 'kb'\noauth.claim = 'scope'", ["kb", "scope"]),
    ] {
        let policy = policy(&format!("{list}{more}"));
        let oauth = policy.oauth.as_ref().unwrap();
        assert_eq!([oauth.token_audience(), &oauth.claim], expected);
        assert_eq!(Vec::from_iter(policy.roles().iter().map(|role| role.value())), ["a", "B"]);
    }
}
