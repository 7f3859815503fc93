//! What was written against the first release, or stored with it, still works.
//! `tests/fixtures/first-release/record.py` made the fixtures with that release's programs.

use crate::endpoint::{Endpoint, says};
use crate::harness::*;
use crate::index::INDEX;
use serde_json::{Value, json};
use std::fs;
use std::path::Path;
use std::process::Stdio;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/first-release");

/// Scores, wording, and facts of the build or the host. Only their type is promised.
const MAY_CHANGE: &str = "score listed_score grounded_score policy_lines value weight low high of \
    mistakes/*/* description instructions message next_step rule failed/content/*/text statements/*/* \
    warnings/* serverInfo/version bytes landlock_abi \
    attempts/*/result time run_id seq duration_us";
/// What `probe` finds depends on the kernel, even in its type.
const ONLY_PRESENT: &str = "attempts/*/layers attempts/*/control_error";
/// Lists that may gain items, in any order.
const MAY_GROW: &str = "enum oneOf supportedVersions outputSchema/required anyOf/*/required \
    items/required problems confidence merit statements/* warnings attempts";
/// Wrong results that were corrected since: how the step starts, and the exact difference.
const CORRECTED: [(&str, &str); 6] = [
    // From its revision 2025-11-25, MCP has no null id.
    ("{oops", "/id is gone"),
    ("[]", "/id is gone"),
    // A log that goes elsewhere cannot be shown to be as safe.
    ("supportkb policy diff starter", r#"/stdout/changes/1/effect was "neutral", and is "review""#),
    ("supportkb policy diff starter", r#"/stdout/changes/9/effect was "tighter", and is "review""#),
    // A synonym opens no article, so losing one closes none.
    (
        "supportkb policy diff starter",
        r#"/stdout/changes/16/effect was "tighter", and is "neutral""#,
    ),
    (
        "supportkb policy diff starter",
        r#"/stdout/changes/17/effect was "tighter", and is "neutral""#,
    ),
];

/// Whether `path` ends as one of `patterns`, in which `*` is any one key or index.
fn is_among(path: &str, patterns: &str) -> bool {
    patterns.split(' ').any(|pattern| {
        let mut keys = path.rsplit('/');
        pattern.rsplit('/').all(|part| keys.next().is_some_and(|key| part == key || part == "*"))
    })
}

/// Each way in which `new` would surprise a program that knew `old`.
pub fn breaks(path: &str, old: &Value, new: &Value) -> Vec<String> {
    let inside = |key: &dyn std::fmt::Display, old, new| breaks(&format!("{path}/{key}"), old, new);
    let kept = match (old, new) {
        _ if is_among(path, ONLY_PRESENT) => true,
        _ if old["isError"] == true && !path.ends_with("/failed") => {
            return inside(&"failed", old, new);
        }
        // A first page may end elsewhere, since new fields share the reply's size limit.
        _ if old["next_offset"].is_u64()
            && new["next_offset"].is_u64()
            && old["next_offset"] != new["next_offset"] =>
        {
            let end = new["next_offset"].as_u64().unwrap() as usize;
            let mut page = old.clone();
            page["body"] = text(&old["body"]).chars().take(end).collect::<String>().into();
            page["next_offset"] = end.into();
            return breaks(path, &page, new);
        }
        (Value::Object(old), Value::Object(new)) => {
            let field = |(key, old): (&String, _)| match new.get(key) {
                Some(new) => inside(key, old, new),
                None => vec![format!("{path}/{key} is gone")],
            };
            return old.iter().flat_map(field).collect();
        }
        (Value::Array(old), Value::Array(new)) if is_among(path, MAY_GROW) => {
            let nearest = |(at, old)| {
                let each = new.iter().map(|new| inside(&at, old, new));
                each.min_by_key(Vec::len).unwrap_or_else(|| vec![format!("{path}/{at} is gone")])
            };
            return old.iter().enumerate().flat_map(nearest).collect();
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            let pairs = old.iter().zip(new).enumerate();
            return pairs.flat_map(|(at, (old, new))| inside(&at, old, new)).collect();
        }
        (Value::String(old), Value::String(new))
            if as_json(old).is_object() || as_json(old).is_array() =>
        {
            return breaks(path, &as_json(old), &as_json(new));
        }
        // A prompt's first paragraph is wording. The question and the article follow it.
        (Value::String(old), Value::String(new)) if is_among(path, "messages/*/content/text") => {
            old.split("\n\n").skip(1).eq(new.split("\n\n").skip(1))
        }
        (Value::String(_), Value::String(_)) | (Value::Number(_), Value::Number(_)) => {
            old == new || is_among(path, MAY_CHANGE)
        }
        _ => old == new,
    };
    if kept { Vec::new() } else { vec![format!("{path} was {old}, and is {new}")] }
}

pub fn as_json(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_default()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn fixture(name: &str) -> Vec<u8> {
    fs::read(Path::new(FIXTURES).join("recorded").join(name)).unwrap()
}

fn recorded(name: &str) -> Vec<Value> {
    let lines = String::from_utf8(fixture(name)).unwrap();
    let rows = lines.lines().filter(|line| !line.is_empty());
    let rows: Vec<Value> = rows.map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(!rows.is_empty());
    rows
}

/// Makes each recorded step again, and fails with all that broke.
#[track_caller]
fn replay(steps: &[Value], mut make: impl FnMut(&Value) -> Value) {
    let mut found = Vec::new();
    for step in steps {
        let asked = text(step.get("command").unwrap_or(&step["sent"]));
        let mut broken = breaks("", &step["reply"], &make(step));
        broken
            .retain(|is| !CORRECTED.iter().any(|(at, known)| asked.starts_with(at) && is == known));
        if !broken.is_empty() {
            found.push(format!("{asked}\n  {}", broken.join("\n  ")));
        }
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

fn site() -> Site {
    let site = Site::empty();
    copy_folder(&Path::new(FIXTURES).join("site"), &site.path(""));
    site.write("old.log", fixture("calls.log"));
    // The changelog's upgrade step: these three exports do not say who may read them.
    let doubted = site.ctl(&["review", "--json"]).json(1);
    assert_eq!(
        column(doubted["changes"].as_array().unwrap(), "id"),
        json!(["301", "201", "KB401"])
    );
    site.ctl(&["approve", "201", "301", "KB401"]).text(0);
    site
}

fn converse(site: &Site, name: &str, policy: &str) {
    let mut session = Session::start(site.command(SERVER).arg("--policy").arg(site.path(policy)));
    replay(&recorded(name), |step| {
        session.send(text(&step["sent"]));
        session.receive()
    });
    session.finish();
}

fn listen(site: &Site) -> Session {
    let mut server = site.command(SERVER);
    server.arg("--policy").arg(site.path("http.toml")).args(["--http", "127.0.0.1:0"]);
    let mut session = Session::start(server.stderr(Stdio::piped())).over_http();
    session.token.clear();
    session
}

/// Runs the recorded commands whose line is `chosen`.
fn run_commands(site: &Site, chosen: impl Fn(&str) -> bool) {
    let mut steps = recorded("commands.jsonl");
    steps.retain(|step| chosen(text(&step["command"])));
    assert!(!steps.is_empty());
    let server = listen(site);
    let model = Endpoint::new(vec![says("Hold the pairing button for five seconds.")]);
    let programs = Path::new(CTL).parent().unwrap().canonicalize().unwrap();
    let folder = site.path("").canonicalize().unwrap();
    let places = [
        ("$PROGRAMS", programs.to_str().unwrap()),
        ("$SITE", folder.to_str().unwrap()),
        ("$SERVER", &format!("http://{}/mcp", server.address)),
        ("$MODEL", &model.url),
    ];
    replay(&steps, |step| {
        let line = text(&step["command"]);
        let (line, source) = line.split_once(" < ").unwrap_or((line, "/dev/null"));
        let mut words = shlex::split(line)
            .unwrap()
            .into_iter()
            .map(|word| places.iter().fold(word, |word, (name, place)| word.replace(name, place)));
        let mut command = std::process::Command::new(programs.join(words.next().unwrap()));
        command.args(words).current_dir(&folder).stdin(fs::File::open(site.path(source)).unwrap());
        command.env_remove("SUPPORTKB_POLICY").env("SUPPORTKB_TOKEN", "staff-token");
        let ran = Ran::from(command.env("SUPPORTKB_LLM_API_KEY", "none").output().unwrap());
        let stdout = places.iter().fold(ran.stdout, |all, (name, place)| all.replace(place, name));
        let named = step["reply"]["files"].as_object().unwrap().keys();
        let files: Value = named
            .filter(|name| site.path(name).exists())
            .map(|name| (name, as_json(&fs::read_to_string(site.path(name)).unwrap_or_default())))
            .collect();
        json!({ "status": ran.status, "stdout": as_json(&stdout), "files": files })
    });
}

#[test]
fn a_client_of_the_support_profile_gets_its_replies() {
    converse(&site(), "support.jsonl", "policy.toml");
    converse(&site(), "no-handshake.jsonl", "policy.toml");
}

#[test]
fn a_client_of_the_documents_profile_gets_its_replies() {
    converse(&site(), "documents.jsonl", "documents.toml");
}

#[test]
fn a_client_of_the_topics_profile_gets_its_replies() {
    converse(&site(), "topics.jsonl", "topics.toml");
}

#[test]
fn a_client_over_http_gets_its_replies() {
    let site = site();
    let session = listen(&site);
    replay(&recorded("http.jsonl"), |step| {
        let headers = step["headers"].as_object().unwrap().iter();
        let headers: String =
            headers.map(|(name, is)| format!("{name}: {}\r\n", text(is))).collect();
        let (status, body) = session.http(text(&step["route"]), &headers, text(&step["sent"]));
        json!({ "status": status, "body": as_json(&body) })
    });
}

#[test]
fn the_commands_keep_their_flags_output_and_statuses() {
    run_commands(&site(), |line| !line.starts_with("supportkb-agent"));
}

#[test]
fn the_agent_keeps_its_flags_output_and_statuses() {
    run_commands(&site(), |line| line.starts_with("supportkb-agent"));
}

fn assert_serves_the_same_articles(site: &Site) {
    let (old, mut session) = (recorded("articles.jsonl"), site.serve());
    assert_eq!(site.check().0, column(&old, "id"));
    let new = old.iter().map(|article| session.get(text(&article["id"]))).collect();
    assert_eq!(breaks("", &json!(old), &new), [""; 0]);
    let withheld = "102 103 202 302 KB402 KB403 line-2 sheets/mapped/garer-un-camion status draft \
        private unpublished scheduled expired lapsed partner misspelt twin withheld/_drafts/idea";
    for id in withheld.split(' ') {
        assert_eq!(session.get(id)["status"], "not_found", "{id}");
    }
}

#[test]
fn the_catalogue_serves_the_same_articles() {
    assert_serves_the_same_articles(&site());
}

/// The first release served these three under their own names, which replies have needed since.
#[test]
fn an_extra_field_whose_name_replies_now_use_keeps_its_value_under_a_prefix() {
    let site = site();
    site.write("policy.toml", site.read("clashing.toml"));
    let (old, new) = (&recorded("clashing.jsonl")[1], site.serve().get("phone"));
    for name in ["sections", "languages", "needs_human_review"] {
        let value = &old["reply"]["result"]["structuredContent"][name];
        assert!(value.is_string() && new[format!("extra_{name}")] == *value, "{new}");
    }
}

#[test]
fn the_index_is_ignored_with_a_warning_then_replaced() {
    let site = site();
    let warnings = || site.read("logs/calls.log").matches("format 1 is outdated").count();
    site.write(INDEX, fixture("index"));
    converse(&site, "support.jsonl", "policy.toml");
    assert_eq!(warnings(), 1);
    let problems = site.events("problem");
    let notice = problems.iter().find(|event| event["file"] == ".supportkb.index").unwrap();
    assert_eq!(notice["level"], "warning");
    assert_has(text(&notice["message"]), &["ignored", "run `supportkb index`"]);
    assert_serves_the_same_articles(&site);
    assert_has(&site.check().1, &["format 1 is outdated"]);

    site.ctl(&["index"]).text(0);
    fs::remove_file(site.path("logs/calls.log")).unwrap();
    converse(&site, "support.jsonl", "policy.toml");
    assert_serves_the_same_articles(&site);
    assert!(site.path(INDEX).exists());
    assert!(!(site.read("logs/calls.log") + &site.check().1).contains(".supportkb.index"));
}

#[test]
fn the_report_reads_every_event_of_a_log_that_this_release_goes_on_writing() {
    let site = site();
    site.write("logs/calls.log", fixture("calls.log"));
    converse(&site, "topics.jsonl", "topics.toml");
    let log = site.read("logs/calls.log");
    assert!(log.as_bytes().starts_with(&fixture("calls.log")));
    let count = |kind| log.lines().filter(|line| as_json(line)["event"] == kind).count();
    let lost = recorded("calls.log").into_iter().find(|event| event["lost_events"] == 1).unwrap();
    let lost_seq = lost["seq"].as_u64().unwrap() - 2;
    // An event that was passed over would leave another gap, or a run without its start or stop.
    let expected = json!({
        "other_lines": 0,
        "calls": count("call"),
        "runs": count("start"),
        "gaps": [[lost["run_id"], lost_seq, lost_seq]],
        "runs_without_start": [],
        "runs_without_stop": [],
        "incidents": { "data_unavailable": 1, "log_recovered": 1 },
    });
    assert_eq!(breaks("", &expected, &site.ctl(&["report", "--json"]).json(0)), [""; 0]);
}

#[test]
fn the_same_calls_are_logged_with_the_same_fields_and_fingerprints() {
    let site = site();
    converse(&site, "support.jsonl", "policy.toml");
    let mut old = recorded("calls.log");
    let first_run = old[0]["run_id"].clone();
    old.retain(|event| event["run_id"] == first_run && event["event"] == "call");
    assert_eq!(breaks("", &json!(old), &json!(site.events("call"))), [""; 0]);
}

#[test]
fn the_comparison_allows_additions_and_finds_each_kind_of_break() {
    let old = json!({ "id": "a", "score": 0.5, "enum": ["x"], "required": ["q"], "text": "[1]" });
    let found = |key: &str, value| {
        let mut new = old.clone();
        new[key] = value;
        breaks("", &old, &new).len()
    };
    for (key, value, count) in [
        ("added", json!(1), 0),
        ("score", json!(0.6), 0),
        ("enum", json!(["y", "x"]), 0),
        ("id", json!("b"), 1),
        ("score", json!("0.5"), 1),
        ("enum", json!(["y"]), 1),
        ("required", json!(["q", "r"]), 1),
        ("text", json!("[2]"), 1),
    ] {
        assert_eq!(found(key, value), count, "{key}");
    }
    assert_eq!(breaks("", &old, &json!({})).len(), 5);
}
