//! The agent with scripted endpoints that behave as each vendor's is described.

use crate::endpoint::*;
use crate::harness::*;
use serde_json::{Value, json};

const DECLINED: &str = "my card was declined by the bank abroad";
const RETRY: &str = "We try the card again after three days";
const NO_REASONING: &str = "Function tools with reasoning_effort are not supported for tiny";
const PICK: [&str; 2] = ["--llm-mode", "pick"];

fn finishing(reason: &str, message: Value) -> (u16, String) {
    (200, json!({ "choices": [{ "message": message, "finish_reason": reason }] }).to_string())
}

#[test]
fn reasoning_is_turned_off_once_the_endpoint_asks_and_only_beside_tools() {
    let endpoint = Endpoint::new(vec![
        refusal(NO_REASONING),
        calls(&[search("card declined")]),
        calls(&[cite("kb-109", RETRY)]),
        says("Try again."),
    ]);
    let answer = endpoint.ask(&Site::sample(), DECLINED, &["--compose"]).json(0);
    assert_eq!(json!([answer["grounded_by"], answer["plan_rejected"]]), json!(["quote", null]));
    assert_eq!(column(&endpoint.bodies(), "reasoning_effort"), json!([null, "none", "none", null]));
}

#[test]
fn a_model_that_must_reason_leaves_the_servers_verdict() {
    let endpoint = Endpoint::new(vec![
        refusal(NO_REASONING),
        refusal("Unsupported value: 'reasoning_effort' does not support 'none'"),
    ]);
    let answer = endpoint.ask(&Site::sample(), LOGIN, &[]).json(0);
    assert_eq!(json!([answer["grounded_by"], endpoint.bodies().len()]), json!(["score", 2]));
    assert_has(answer["plan_rejected"].as_str().unwrap(), &["takes no tools"]);
}

#[test]
fn a_first_request_that_is_refused_for_another_reason_is_an_error() {
    let endpoint = Endpoint::new(vec![refusal("Invalid model: tiny")]);
    for mode in ["read", "plan"] {
        let message = endpoint.ask(&Site::sample(), LOGIN, &["--llm-mode", mode]).error();
        assert_has(&message, &["Invalid model: tiny", "--llm-model"]);
    }
}

#[test]
fn a_context_that_keeps_only_the_end_of_a_request_keeps_the_question() {
    let endpoint = Endpoint::new(vec![
        calls(&[search("card"), ("get_article", json!({ "article_id": "kb-109" }))]),
        calls(&[("get_article", json!({ "article_id": "kb-109", "section_id": "none" }))]),
        calls(&[("edit_document", json!({}))]),
        calls(&[cite("kb-109", "We never try the card again")]),
        calls(&[cite("kb-109", RETRY)]),
    ]);
    assert_eq!(endpoint.ask(&Site::sample(), DECLINED, &[]).json(0)["grounded_by"], "quote");
    assert_eq!(endpoint.bodies().len(), 5);
    for body in endpoint.bodies() {
        let last =
            body["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap();
        assert!(last.trim_end_matches(['"', '}']).ends_with(DECLINED), "{last}");
    }
}

#[test]
fn a_reply_in_chunks_is_read_without_its_thinking() {
    let text = |text: &str| json!({ "type": "text", "text": text });
    let thinking = json!({ "type": "thinking", "thinking": [text("{\"section\": 0}")] });
    let content = json!([thinking, text("{\"section\""), text(": 1}")]);
    let endpoint = Endpoint::new(vec![finishing("stop", json!({ "content": content }))]);
    let answer = endpoint.ask(&Site::sample(), DECLINED, &PICK).json(0);
    assert_eq!(json!([answer["article_id"], answer["grounded_by"]]), json!(["kb-109", "quote"]));
}

#[test]
fn a_reply_that_was_cut_short_is_not_used() {
    let site = Site::sample();
    let message = json!({ "content": "Your invitation expires after 7 days.",
        "tool_calls": [{ "id": "1", "function": { "name": "no_answer", "arguments": "{}" } }] });
    let ask = |reason, more: &[&str]| {
        let endpoint = Endpoint::new(vec![finishing(reason, message.clone())]);
        endpoint.ask(&site, "How long does an invitation last?", more).json(0)
    };
    assert_eq!(ask("stop", &["--compose", "--llm-mode", "plan"])["composed"], true);
    for reason in ["length", "model_length"] {
        let answer = ask(reason, &["--compose"]);
        assert_eq!(
            json!([answer["article_id"], answer["composed"], answer["plan_rejected"]]),
            json!(["kb-105", false, "the model's reply was cut short"])
        );
    }
}

/// As strict endpoints want it: each object requires all its properties, and allows no other.
fn assert_closed(schema: &Value) {
    let properties = schema["properties"].as_object().unwrap();
    assert_eq!(schema["required"], json!(Vec::from_iter(properties.keys())));
    assert_eq!(schema["additionalProperties"], false);
    properties.values().filter(|inner| inner["type"] == "object").for_each(assert_closed);
}

#[test]
fn every_schema_is_strict() {
    for (script, more) in [
        (vec![says("{}")], PICK),
        (vec![refusal("tiny does not support tools"), says("{}")], ["--llm-mode", "plan"]),
    ] {
        let endpoint = Endpoint::new(script);
        endpoint.ask(&Site::sample(), DECLINED, &more).json(0);
        let format = &endpoint.bodies().pop().unwrap()["response_format"]["json_schema"];
        assert_eq!(format["strict"], true);
        assert_closed(&format["schema"]);
    }
}
