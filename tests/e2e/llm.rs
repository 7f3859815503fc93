//! The agent with a scripted model that plans and composes, where the policy allows no citing.

use crate::endpoint::*;
use crate::harness::*;
use serde_json::json;
use std::sync::Arc;

const LOCKED_OUT: &str = "I am locked out";

#[test]
fn a_rewritten_query_comes_second_and_is_named() {
    let (site, endpoint) = (
        Site::sample().without_citing(),
        Endpoint::new(vec![calls(&[search("mot de passe oublié")])]),
    );
    let ran = endpoint.ask(&site, LOCKED_OUT, &["--verbose"]);
    assert_has(&ran.stderr, &["agent: search_articles listed", "agent: get_article read kb-001"]);
    assert!(!ran.stderr.contains("locked") && !ran.stderr.contains(KEY));
    let answer = ran.json(0);
    assert_eq!(
        json!([answer["article_id"], answer["rewritten_query"]]),
        json!(["kb-001", "mot de passe oublié"])
    );
    assert_eq!(site.events("call")[0]["query_chars"], LOCKED_OUT.len());
    assert_has(&endpoint.requests.lock().unwrap()[0].0, &["POST /v1/chat/completions", KEY]);
    let own = endpoint.ask(&site, "download an invoice", &[]).json(0);
    assert_eq!(json!([own["article_id"], own["rewritten_query"]]), json!(["kb-102", null]));
}

#[test]
fn a_rewritten_query_is_shown_in_every_format() {
    let (site, endpoint) =
        (Site::sample(), Endpoint::new(vec![calls(&[search("mot de passe oublié")])]));
    for format in ["--format=text", "--format=markdown", "--chat"] {
        let text = endpoint.ask(&site, LOCKED_OUT, &["--llm-mode", "plan", format]).text(0);
        assert_has(&text, &["Found with a rewritten query: mot de passe oublié", "Source: kb-001"]);
    }
}

#[test]
fn a_model_without_tools_gets_a_schema() {
    let call =
        json!({ "name": "search_articles", "arguments": { "query": "mot de passe oublié" } });
    let endpoint = Endpoint::new(vec![
        (400, r#"{"error": {"message": "tiny does not support tools"}}"#.into()),
        says(&call.to_string()),
    ]);
    assert_eq!(
        endpoint.ask(&Site::sample().without_citing(), LOCKED_OUT, &[]).json(0)["article_id"],
        "kb-001"
    );
    let second = &endpoint.bodies()[1];
    assert_eq!(
        json!([second["response_format"]["type"], second["tools"], second["stream"]]),
        json!(["json_schema", null, false])
    );
}

#[test]
fn no_plan_turns_an_abstention_into_an_answer_and_none_is_asked_to_write() {
    let flood: Vec<_> = (0..50).map(|at| search(&format!("blorf{at}"))).collect();
    for plan in [
        says("It is sunny on Mars [kb-001]."),
        calls(&[("get_article", json!({ "article_id": "kb-001" }))]),
        calls(&[search("kb-001")]),
        calls(&[("edit_document", json!({})), ("search_articles", json!([]))]),
        calls(&flood),
    ] {
        let (site, endpoint) = (Site::sample().without_citing(), Endpoint::new(vec![plan]));
        let answer = endpoint.ask(&site, MARS, &["--compose"]).json(0);
        assert!(
            answer["status"] == "insufficient_context" && !answer.to_string().contains("sunny"),
            "{answer}"
        );
        let made = site.events("call");
        assert!(made.len() <= 4 && made.iter().all(|call| call["tool"] == "search_articles"));
        assert!(endpoint.bodies().iter().all(|request| request["tools"].is_array()));
    }
}

#[test]
fn a_wording_is_shown_only_if_it_was_asked_for_and_is_supported() {
    let (site, question) = (Site::sample().without_citing(), "How long does an invitation last?");
    let body = site.ask(question)["answer"].take();
    let faithful = "Your invitation expires after 7 days.";
    let ask = |wording: &str, more: &[&str]| {
        Endpoint::new(vec![says(wording)]).ask(&site, question, more).json(0)
    };
    assert_eq!(ask(faithful, &[])["answer"], body);
    let accepted = ask(faithful, &["--compose"]);
    assert_eq!(json!([accepted["answer"], accepted["composed"]]), json!([faithful, true]));
    let refused = ask("The invitation expires after three hours.", &["--compose"]);
    assert_eq!(json!([refused["answer"], refused["composed"]]), json!([body, false]));
    assert_has(refused["compose_rejected"].as_str().unwrap(), &["figure"]);
}

#[test]
#[ignore = "waits on a clock: cargo test --test e2e -- --ignored"]
fn each_failure_has_one_clear_message_and_only_some_are_retried() {
    let site = Site::sample().without_citing();
    for (reply, cause, attempts) in [
        ((401, format!("bad key {KEY}")), "SUPPORTKB_LLM_API_KEY", 1),
        ((404, r#"{"error": "no such model"}"#.to_owned()), "model tiny was not found", 1),
        ((429, "slow down".to_owned()), "rate limit", 4),
        (
            (429, r#"{"error": {"message": "pay", "type": "insufficient_quota"}}"#.to_owned()),
            "quota",
            1,
        ),
        ((503, String::new()), "503", 4),
        ((200, "<html>".to_owned()), "malformed", 1),
        ((200, r#"{"choices": []}"#.to_owned()), "malformed", 1),
        ((0, String::new()), "timed out: the model", 1),
    ] {
        let endpoint = Endpoint::new(vec![reply]);
        let message = endpoint.ask(&site, LOGIN, &["--timeout", "5"]).error();
        let lines = message.lines().filter(|line| !line.starts_with("Policy: "));
        assert!(
            message.contains(cause) && lines.count() == 1 && !message.contains(KEY),
            "{message}"
        );
        assert_eq!(endpoint.bodies().len(), attempts, "{cause}");
    }
    Endpoint::new(vec![(429, String::new()), says("")]).ask(&site, LOGIN, &[]).json(0);
    // A port that is ours, and not listening.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let down = Endpoint {
        url: format!("http://{}/v1", socket.local_addr().unwrap()),
        requests: Arc::default(),
    };
    assert_has(&down.ask(&site, LOGIN, &[]).error(), &["cannot be reached"]);
}
