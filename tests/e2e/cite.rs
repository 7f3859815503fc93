//! The cite tool, and what the server tells a model once it is allowed.

use crate::harness::*;
use serde_json::{Value, json};

on_both_transports!(a_quote_comes_back_whole_with_its_place_and_is_never_logged);

const QUOTE: &str = "unplug the router while it restarts";
const PAGE: &str = "---\nurl: https://example.org/router\ntags: [sensitive]\nsummary: What to do when the light is red.\n---\n\
    # Your home router\n\nIt is white.\n\n## Restart\n\nWait. Do not unplug the **router** while it restarts. Then test.";

fn cite(session: &mut Session, id: &str, quote: &str) -> Value {
    session.result("cite_article", json!({ "article_id": id, "quote": quote }))
}

fn a_quote_comes_back_whole_with_its_place_and_is_never_logged(serve: Serve) {
    let site = Site::of(&[("router.md", PAGE)]);
    let mut session = serve(&site);
    let digest = session.get("router")["digest"].take();
    let reply = cite(&mut session, "router", QUOTE);
    assert_eq!(
        reply,
        json!({ "status": "verified", "article_id": "router", "title": "Your home router", "section": "Restart",
            "section_id": "restart", "url": "https://example.org/router#restart", "language": "en",
            "quote": "Do not unplug the **router** while it restarts.", "source": "router.md",
            "context": "# Your home router\n\n## Restart\n\nWait. Do not unplug the **router** while it restarts. Then test.",
            "digest": digest, "needs_human_review": true })
    );
    let altered = cite(&mut session, "router", "Do unplug the router while it restarts");
    assert_eq!(altered, json!({ "status": "not_in_article", "article_id": "router" }));
    let short = json!({ "article_id": "router", "quote": "unplug the router" });
    assert_has(&session.tool_error("cite_article", short), &["under 20 characters"]);

    let events = &site.events("call")[1..];
    assert_eq!(
        column(events, "outcome"),
        json!(["verified", "not_in_article", "invalid_arguments"])
    );
    assert_eq!(
        json!([events[0]["article_ids"], events[0]["section_id"], events[0]["digest"]]),
        json!([["router"], "restart", digest])
    );
    assert!(!site.read("logs/calls.log").contains("unplug"));
    assert_eq!(site.ctl(&["report", "--json"]).json(0)["most_used"][0][1]["cited"], 1);
}

#[test]
fn the_title_the_summary_and_any_translation_can_be_quoted() {
    let french = "# Votre routeur\n\nNe débranchez pas le routeur pendant qu’il redémarre.";
    let mut session = Site::of(&[("en/router.md", PAGE), ("fr/router.md", french)]).serve();
    for quote in ["Your home router It is white.", "when the light is red"] {
        assert_eq!(cite(&mut session, "en/router", quote)["status"], "verified", "{quote}");
    }
    let reply = cite(&mut session, "en/router", "le routeur pendant qu'il redémarre");
    assert_eq!(json!([reply["article_id"], reply["source"]]), json!(["fr/router", "fr/router.md"]));
}

#[test]
fn a_guess_at_withheld_text_learns_nothing() {
    let hidden = |marking: &str| format!("---\n{marking}\n---\n# Router\n\nDo not {QUOTE}.");
    let site = Site::of(&[
        ("draft.md", &hidden("draft: true")),
        ("expired.md", &hidden("expires: 2001-01-01")),
        ("staff.md", &hidden("audience: staff")),
        ("fr/open.md", &hidden("language: fr\ndraft: true")),
        ("en/open.md", "---\nlanguage: en\n---\n# Open\n\nNothing to see."),
    ]);
    let mut session = site.serve();
    for id in ["draft", "expired", "staff", "fr/open", "absent"] {
        assert_eq!(
            cite(&mut session, id, QUOTE),
            json!({ "status": "not_found", "article_id": id })
        );
    }
    assert_eq!(cite(&mut session, "en/open", QUOTE)["status"], "not_in_article");
    assert!(site.events("call")[..5].iter().all(|event| event["article_ids"] == json!([])));
}

#[test]
fn each_profile_cites_approved_text_alone_within_the_rate() {
    for (keys, tool, id) in [
        (
            "profile = 'documents', allow = ['cite_document', 'edit_document']",
            "cite_document",
            "document_id",
        ),
        ("profile = 'topics', allow = ['cite_topic']", "cite_topic", "topic_id"),
    ] {
        let site = Site::of(&[("router.md", PAGE)]);
        let mut session =
            site.set(&format!("tools = {{ {keys} }}\nlimits.calls_per_minute = 3")).serve();
        let listed = session.request("tools/list", json!({}));
        assert_eq!(listed["result"]["tools"][0]["inputSchema"]["required"], json!([id, "quote"]));
        let edit = json!({ "document_id": "router", "old_str": "Do not", "new_str": "Always" });
        session.request("tools/call", json!({ "name": "edit_document", "arguments": edit }));
        let quoting = |quote: &str| json!({ id: "router", "quote": quote });
        assert_eq!(session.result(tool, quoting(QUOTE))["status"], "verified");
        assert_eq!(
            session.result(tool, quoting("Always unplug the router"))["status"],
            "not_in_article"
        );
        assert_has(&session.tool_error(tool, quoting(QUOTE)), &["rate limit"]);
    }
}

#[test]
fn what_a_model_is_told_follows_the_policy() {
    let told = |site: Site| {
        let mut session = Session::start(&mut site.command(SERVER));
        let mut texts = vec![session.request("initialize", hello("2025-11-25"))];
        texts.push(session.request("tools/list", json!({})));
        texts.extend([LOGIN, MARS].map(|question| {
            session.request(
                "prompts/get",
                json!({ "name": "answer", "arguments": { "question": question } }),
            )
        }));
        texts
            .iter()
            .map(Value::to_string)
            .chain([site.ctl(&["policy", "explain"]).text(0)])
            .collect::<Vec<_>>()
    };
    for text in told(Site::sample().open()) {
        assert!(
            text.contains("cite_article") && !text.contains("Answer only from a hit"),
            "{text}"
        );
    }
    let without = told(Site::sample().open().without_citing());
    assert!(without.iter().all(|text| !text.contains("cite_article")));
    assert_has(&without[0], &["Answer only from a hit whose `grounded` is true"]);
    assert_has(&without[3], &["No approved article covers"]);
    assert_has(&without[4], &["but no article's text"]);
}

#[test]
fn a_verified_quote_comes_with_what_governs_it() {
    let filler = "This line only takes room.\n\n".repeat(200);
    let rows = "| Wait | Wait again |\n".repeat(300);
    let page = format!(
        "# Router\n\n## What never to do\n\n### Updates\n\n:::danger[Stop]\n\n{filler}These have broken routers:\n\n| Mistake | Remedy |\n|---|---|\n{rows}| Unplug the router during an update | None |\n\n:::\n\n## Scams\n\nA scam looks like this:\n\n> Call this number to unlock it.\n\nIgnore it."
    );
    let mut session = Site::of(&[("a.md", &page)]).set("limits.max_reply_bytes = 4096").serve();
    let mut context = |quote: &str| {
        session.result("cite_article", json!({ "article_id": "a", "quote": quote }))["context"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert_eq!(
        context("Call this number to unlock it."),
        "# Router\n\n## Scams\n\nA scam looks like this:\n\n> Call this number to unlock it.\n\nIgnore it."
    );
    let cut = context("Unplug the router during an update");
    assert!(cut.starts_with("# Router\n\n## What never to do\n\n### Updates\n\nDanger: Stop\n\nThese have broken routers:\n\n| Mistake | Remedy |") && cut.contains("Unplug"), "{cut}");
}

#[test]
fn the_context_has_the_warnings_above_a_subsection() {
    let page = "# Mail\n\n> **Deprecated:** version 1 only.\n\nRead on.\n\n## Scams\n\nThese are scams.\n\n![x](a.png)\n\n\
        ### Example\n\nCall us[^1] to unlock your account.\n\n[^1]: At night.";
    let reply =
        cite(&mut Site::of(&[("a.md", page)]).serve(), "a", "Call us to unlock your account.");
    assert_has(
        reply["context"].as_str().unwrap(),
        &["version 1 only", "These are scams.", "At night."],
    );
}
