//! Properties under seeded random input, and hosts that misbehave.

use crate::harness::*;
use serde_json::{Value, json};
use std::time::{Duration, Instant};

const PIECES: [&str; 20] = [
    "zorglub",
    "mot de passe",
    "okapi",
    "secret",
    "long",
    " ",
    "\n",
    "\"",
    "\\",
    "é",
    "e\u{301}",
    "重置",
    "\u{1f600}",
    "\0",
    "kb://articles/",
    "kb://catalog",
    "?after=",
    "?offset=",
    "-7",
    "%ff",
];

fn text(random: &mut fastrand::Rng, most: usize) -> String {
    (0..random.usize(..most)).map(|_| PIECES[random.usize(..PIECES.len())]).collect()
}

fn value(random: &mut fastrand::Rng) -> Value {
    match random.u8(..12) {
        0 => json!(random.i64(..)),
        1 => json!([text(random, 3)]),
        2 => json!({ text(random, 3): null }),
        3 => json!(text(random, 600)),
        _ => json!(text(random, 4)),
    }
}

fn message(random: &mut fastrand::Rng) -> Vec<u8> {
    let [one, other] = [value(random), value(random)];
    let (method, params) = match random.u8(..9) {
        0..3 => (
            "tools/call",
            json!({ "name": "search_articles", "arguments": { "query": one, "limit": random.i8(..) } }),
        ),
        3 => (
            "tools/call",
            json!({ "name": "get_article", "arguments": { "article_id": one, "offset": random.u8(..) } }),
        ),
        4 => ("tools/call", json!({ "name": one, "arguments": other })),
        5 => ("resources/read", json!({ "uri": one })),
        6 => (
            "prompts/get",
            json!({ "name": if random.bool() { "answer" } else { "format" }, "arguments": { "question": one, "doc_id": other } }),
        ),
        7 => (
            "completion/complete",
            json!({ "ref": { "type": "ref/prompt", "name": "format" }, "argument": { "name": "doc_id", "value": one } }),
        ),
        _ => (one.as_str().unwrap_or("resources/list"), json!({ "cursor": other })),
    };
    let mut bytes = request(2, method, params).into_bytes();
    if random.u8(..5) == 0 {
        let at = random.usize(..bytes.len());
        bytes[at] = random.u8(11..);
    }
    bytes
}

/// SUPPORTKB_FUZZ_SECONDS makes this a long run.
#[test]
fn whatever_is_sent_the_log_the_bound_the_passages_and_the_withheld_hold() {
    let mut random = fastrand::Rng::with_seed(11);
    let long = text(&mut random, 4000).replace("zorglub", ". ") + "Mot de passe.";
    let hidden =
        json!({ "id": "secret", "title": "Okapi", "body": "Withheld words.", "audience": "staff" });
    let site = Site::with(json!([article("long", "Long", &long), hidden])).open();
    let site = site.set("limits.max_reply_bytes = 3000\nlimits.calls_per_minute = 100000000");
    let seconds =
        std::env::var("SUPPORTKB_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let (mut session, end) = (site.serve(), Instant::now() + Duration::from_secs(seconds));
    let (mut sent, mut passages) = (0, 0);
    while sent < 300 || Instant::now() < end {
        sent += 1;
        session.send(message(&mut random));
        session.send(request(usize::MAX >> 12, "ping", json!({})));
        for reply in std::iter::repeat_with(|| (session.receive(), session.last_bytes))
            .take_while(|(reply, _)| reply["id"] != usize::MAX >> 12)
        {
            let (reply, bytes) = reply;
            assert!(bytes <= 3000 && !reply.to_string().contains("Withheld"), "{reply}");
            for hit in
                reply["result"]["structuredContent"]["result"].as_array().into_iter().flatten()
            {
                assert!(
                    hit["id"] == "long" && long.contains(hit["passage"].as_str().unwrap()),
                    "{hit}"
                );
                passages += 1;
            }
        }
    }
    let log = site.read("logs/calls.log");
    assert!(passages > 10, "{passages} passages in {sent} messages");
    assert!(
        ["zorglub", "okapi", "secret", "panic", "internal_error"]
            .iter()
            .all(|word| !log.contains(word))
    );
}

#[test]
fn a_killed_agent_leaves_no_server() {
    let site = Site::sample();
    let mut chat = Session::start(site.command(AGENT).args(["--chat", "--format", "json"]));
    eventually(|| site.path("logs/calls.log").exists() && !site.events("catalog").is_empty());
    let started = descendants(chat.child.id());
    assert!(started.len() >= 3, "no server, supervisor and opener among {started:?}");
    chat.child.kill().unwrap();
    // An orphan that has ended stays listed until someone reaps it.
    let has_ended = |id| matches!(&*proc_status(format!("/proc/{id}").as_ref(), "State"), "" | "Z");
    eventually(|| started.iter().all(has_ended));
    assert_eq!(site.events("stop").len(), 1);
}
