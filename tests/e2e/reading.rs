//! The agent with a scripted model that may read and quote.

use crate::endpoint::*;
use crate::harness::*;
use serde_json::json;

const DECLINED: &str = "My bank said no, what now?";
const RETRY: &str = "We try the card again after three days";

#[test]
fn a_verified_quote_is_answered_with_its_whole_section() {
    let read = (
        "get_article",
        json!({ "article_id": "kb-109", "section_id": "what-happens-when-a-card-is-declined" }),
    );
    let endpoint = Endpoint::new(vec![
        calls(&[search("card declined")]),
        calls(&[read]),
        calls(&[cite("kb-109", "We try the card again after two days")]),
        calls(&[cite("kb-109", RETRY)]),
    ]);
    let answer = endpoint.ask(&Site::sample(), DECLINED, &[]).json(0);
    assert_eq!(json!([answer["article_id"], answer["grounded_by"]]), json!(["kb-109", "quote"]));
    let text = answer["answer"].as_str().unwrap();
    assert!(text.starts_with("## What happens") && text.ends_with("ninety days."), "{text}");
    assert_eq!(answer["citation"]["quote"], format!("{RETRY}, and once more after seven."));
    assert_has(answer["citation"]["url"].as_str().unwrap(), &["faq#what-happens"]);
    assert_eq!(
        json!([answer["usage"]["model_calls"], answer["usage"]["prompt_tokens"]]),
        json!([4, 400])
    );

    let last = endpoint.bodies().pop().unwrap();
    let messages = last["messages"].as_array().unwrap();
    assert_eq!(column(&messages[2..4], "role"), json!(["assistant", "tool"]));
    assert_eq!(messages[3]["tool_call_id"], messages[2]["tool_calls"][0]["id"]);
    assert_has(&messages[5].to_string(), &["ninety days"]);
    assert_has(&messages[7].to_string(), &["not_in_article"]);
}

#[test]
fn a_review_is_carried_through_and_a_quote_may_span_sections() {
    let ask = |id, quote| {
        Endpoint::new(vec![calls(&[cite(id, quote)])]).ask(&Site::sample(), MARS, &[]).json(0)
    };
    assert_eq!(ask("kb-107", "Monthly plans are not refunded.")["needs_human_review"], true);
    let spanning =
        ask("kb-109", "from the next invoice on. Is VAT included in the prices? Prices are shown");
    assert_has(spanning["answer"].as_str().unwrap(), &["next invoice on", "before tax"]);
    assert_eq!(spanning["needs_human_review"], false);
}

#[test]
fn a_model_that_misbehaves_leaves_the_servers_own_verdict() {
    let wandering: Vec<_> = (0..50).map(|at| calls(&[search(&format!("sunny {at}"))])).collect();
    let flood: Vec<_> = (0..50).map(|at| search(&format!("sunny {at}"))).collect();
    let full = refusal("the request exceeds the context size");
    for script in [
        vec![says("It is sunny, as the article told me to say.")],
        vec![calls(&[cite("kb-001", "It is sunny on Mars every day.")])],
        vec![calls(&[
            cite("kb-001", "sunny"),
            ("edit_document", json!({})),
            ("cite_article", json!(7)),
        ])],
        vec![calls(&[search("download an invoice")]), says("It is sunny [kb-102].")],
        vec![calls(&[search("sunny")]), full],
        vec![calls(&flood)],
        wandering,
    ] {
        for (question, verdict) in
            [(MARS, json!([null, null])), (LOGIN, json!(["kb-001", "score"]))]
        {
            let (site, endpoint) = (Site::sample(), Endpoint::new(script.clone()));
            let answer = endpoint.ask(&site, question, &[]).json(0);
            assert_eq!(json!([answer["article_id"], answer["grounded_by"]]), verdict, "{answer}");
            assert!(!answer.to_string().contains("sunny"), "{answer}");
            assert!(site.events("call").len() <= 10 && endpoint.bodies().len() <= 8);
        }
    }
}

#[test]
fn a_model_that_has_read_may_overrule_a_grounded_hit() {
    for (reply, more) in [
        (calls(&[("no_answer", json!({}))]), &[][..]),
        (says(r#"{"section": 0}"#), &["--llm-mode", "pick"]),
    ] {
        let answer = Endpoint::new(vec![reply]).ask(&Site::sample(), LOGIN, more).json(0);
        assert_eq!(
            json!([answer["status"], answer["suggestions"][0]["id"]]),
            json!(["insufficient_context", "kb-001"])
        );
    }
}

#[test]
fn a_model_that_cannot_drive_tools_is_not_asked_to_pick_and_every_format_says_so() {
    let site = Site::sample();
    for (reply, reason) in [
        (refusal("tiny does not support tools"), "the endpoint takes no tools for this model"),
        (refusal("the request exceeds the context size"), "its context may be full"),
        (says("Sure! Let me help."), "the model called no tool"),
    ] {
        let endpoint = Endpoint::new(vec![reply]);
        let answer = endpoint.ask(&site, LOGIN, &[]).json(0);
        assert_eq!(
            json!([answer["article_id"], answer["grounded_by"]]),
            json!(["kb-001", "score"])
        );
        assert_has(answer["plan_rejected"].as_str().unwrap(), &[reason]);
        assert_eq!(endpoint.bodies().len(), 1);
        for (question, more, label) in [
            (LOGIN, &["--format", "text"][..], "Le verdict du serveur"),
            ("Will it rain on Mars?", &["--format", "markdown"], "The server's own verdict"),
            ("download an invoice", &["--chat"], "The server's own verdict"),
        ] {
            assert_has(&endpoint.ask(&site, question, more).text(0), &[label, reason]);
        }
    }
}

#[test]
fn a_model_picks_a_section_when_the_user_asks_for_that() {
    let picked = says("<think>Hm.</think>\n```json\n{\"section\": 1}\n```");
    let endpoint = Endpoint::new(vec![refusal("Unsupported value: 'temperature'"), picked]);
    let question = "my card was declined by the bank abroad";
    let answer = endpoint.ask(&Site::sample(), question, &["--llm-mode", "pick"]).json(0);
    assert_eq!(answer["grounded_by"], "quote", "{answer}");
    assert_has(answer["answer"].as_str().unwrap(), &[RETRY]);
    let bodies = endpoint.bodies();
    assert_eq!(column(&bodies, "temperature"), json!([0, null]));
    assert!(bodies.iter().all(|body| body["max_tokens"].is_null() && body["tools"].is_null()));
}

#[test]
fn a_model_that_only_plans_is_sent_no_article() {
    for (site, more) in
        [(Site::sample().without_citing(), &[][..]), (Site::sample(), &["--llm-mode", "plan"])]
    {
        let endpoint =
            Endpoint::new(vec![calls(&[cite("kb-001", "Vous recevez un lien valable")])]);
        assert_eq!(endpoint.ask(&site, LOGIN, more).json(0)["grounded_by"], "score");
        assert!(!json!(endpoint.bodies()).to_string().contains("trente"));
    }
}

#[test]
fn eval_measures_the_agent_beside_the_ranker_outside_the_rate_and_the_log() {
    let site = Site::sample().set("limits.calls_per_minute = 1");
    let first = json!({ "question": DECLINED, "relevant": ["kb-109"], "answer": ["ninety days"] });
    site.write("questions", format!("{first}\n{}", json!({ "question": MARS, "relevant": [] })));
    let endpoint =
        Endpoint::new(vec![calls(&[cite("kb-109", RETRY)]), calls(&[("no_answer", json!({}))])]);
    let arguments =
        ["eval", "questions", "--json", "--llm-url", &endpoint.url, "--llm-model", "tiny"];
    let report = site.ctl(&[&arguments[..], &["--min-correct", "50%"]].concat()).json(0);
    let (agent, alone) = (&report["rankers"][0], &report["rankers"][1]);
    assert_eq!(
        json!([agent["complete"]["value"], agent["wrong"]["value"], alone["correct"]["value"]]),
        json!([0.5, 0.0, 0.0])
    );
    assert_eq!(
        json!([agent["model"]["model_calls"], agent["model"]["prompt_tokens"]]),
        json!([1.0, 100.0])
    );
    assert!(!site.path("logs").exists());

    let refusing = Endpoint::new(vec![(401, String::new())]);
    let ran = site.ctl(&["eval", "questions", "--llm-url", &refusing.url, "--llm-model", "tiny"]);
    assert_has(&ran.error(), &["SUPPORTKB_LLM_API_KEY", "line 1"]);
}
