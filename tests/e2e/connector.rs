//! The `connector` profile: `search` and `fetch` as hosted assistants take them.

use crate::first_release::{as_json, text};
use crate::harness::*;
use serde_json::{Value, json};

const LIMIT: usize = 4096;
const QUOTE: &str = "The zebra crossing closes at nine every evening.";

fn connector(site: Site) -> Site {
    site.set(&format!(
        "tools.profile = 'connector'\ntools.allow = ['search', 'fetch', 'cite', 'report_answer']\n\
         limits.max_reply_bytes = {LIMIT}\nlimits.calls_per_minute = 100000"
    ))
}

/// A result that is within the limit, and the same in its one text item.
#[track_caller]
fn call(server: &mut Session, tool: &str, arguments: Value) -> Value {
    let mut result = server.call(tool, arguments);
    assert!(server.last_bytes <= LIMIT && result["isError"] == false, "{result}");
    assert_eq!(result["content"].as_array().unwrap().len(), 1);
    assert_eq!(as_json(text(&result["content"][0]["text"])), result["structuredContent"]);
    result["structuredContent"].take()
}

#[track_caller]
fn search(server: &mut Session, query: &str) -> Vec<Value> {
    call(server, "search", json!({ "query": query }))["results"].as_array().unwrap().clone()
}

#[track_caller]
fn fetch(server: &mut Session, id: &Value) -> Value {
    call(server, "fetch", json!({ "id": id }))
}

/// The text from `id` on, without its notes.
fn read_on(server: &mut Session, id: &Value) -> String {
    let part = fetch(server, id);
    let (own, next) = (text(&part["text"]), &part["metadata"]["next_id"]);
    let Some(next_id) = next.as_str() else {
        return own.split("\n\n[This is a part").next().unwrap().to_owned();
    };
    let (own, _) = own.split_once(&format!("\n\n[The text goes on: fetch `{next_id}`")).unwrap();
    own.to_owned() + &read_on(server, next)
}

fn filler(name: &str) -> String {
    (0..120).map(|at| format!("Règle \"{name}\" n° {at} \\ 重置 tient ici.\n\n")).collect()
}

fn keys(object: &Value) -> String {
    Vec::from_iter(object.as_object().unwrap().keys().cloned()).join(" ")
}

fn a_short_article_is_found_fetched_cited_and_logged(serve: Serve) {
    let site = connector(Site::sample()).set("data.url = 'https://help.example.org/{id}'");
    let mut server = serve(&site);
    let tools = server.request("tools/list", json!({}))["result"]["tools"].take();
    let tools = tools.as_array().unwrap().iter().map(|tool| {
        let inputs = keys(&tool["inputSchema"]["properties"]);
        format!("{}({inputs}) {}", text(&tool["name"]), tool["annotations"]["readOnlyHint"])
    });
    assert_eq!(
        Vec::from_iter(tools),
        [
            "cite(id quote) true",
            "fetch(id) true",
            "report_answer(id outcome) false",
            "search(query) true"
        ]
    );
    let hit = search(&mut server, LOGIN).remove(0);
    assert_eq!(keys(&hit), "id title url text");
    assert_eq!([&hit["id"], &hit["url"]], ["kb-001", "https://help.example.org/kb-001"]);
    let fetched = fetch(&mut server, &hit["id"]);
    assert_eq!(keys(&fetched), "id title text url metadata");
    assert_eq!(fetched["text"], Site::sample().serve().get("kb-001")["body"]);
    assert!(fetched["metadata"].as_object().unwrap().values().all(Value::is_string));
    assert_eq!(search(&mut server, MARS), [""; 0]);
    assert_has(&server.tool_error("cite", json!({ "quote": QUOTE })), &["`id`"]);
    let calls = site.events("call");
    assert_eq!(column(&calls, "tool"), json!(["search", "fetch", "search", "cite"]));
    assert_eq!(column(&calls[..3], "outcome"), json!(["grounded", "found", "abstained"]));
    let report = site.ctl(&["report", "--json", "logs/calls.log"]).json(0);
    assert_eq!([&report["searches"]["grounded"], &report["searches"]["abstained"]], [1, 1]);
}

on_both_transports!(a_short_article_is_found_fetched_cited_and_logged);

#[test]
fn a_hit_in_a_long_article_leads_to_its_passage_and_then_to_everything() {
    let (before, after) = (filler("a"), filler("b"));
    for (body, id) in [
        (format!("## One\n\n{before}## Hours\n\n{QUOTE}\n\n## Two\n\n{after}"), "c#1#hours"),
        (format!("## One\n\n{before}{QUOTE}\n\n{after}## Two\n\nEnd."), "c#1#one;from="),
        (format!("{QUOTE}\n\n## One\n\n{before}"), "c#1"),
        (format!("{before}{QUOTE}\n\n## One\n\n{after}"), "c#1#;from="),
        (format!("{before}{QUOTE}\n\n{after}"), "c#1#;from="),
        (format!("{before}{QUOTE} {after}").replace("\n\n", " "), "c#1#;from="),
    ] {
        let site = connector(Site::with(json!([article("c#1", "Rules", &body)])));
        let mut server = site.serve();
        let hit = search(&mut server, "zebra crossing").remove(0);
        assert_eq!(text(&hit["id"]).split_inclusive('=').next(), Some(id));
        let mut part = fetch(&mut server, &hit["id"]);
        assert_eq!(part["id"], hit["id"]);
        assert_has(text(&part["text"]), &[QUOTE]);
        while let Some(start) = part["metadata"].get("start_id").cloned() {
            assert_has(text(&part["text"]), &[&format!("`{}`", text(&start))]);
            part = fetch(&mut server, &start);
        }
        assert_eq!(read_on(&mut server, &part["id"]), body);
        let cited = call(&mut server, "cite", json!({ "id": hit["id"], "quote": QUOTE }));
        assert_eq!([&cited["status"], &cited["article_id"]], ["verified", "c#1"]);
        let report = json!({ "id": hit["id"], "outcome": "helped" });
        assert_eq!(call(&mut server, "report_answer", report)["status"], "recorded");
        assert!(site.events("call").iter().all(|call| call["article_ids"] == json!(["c#1"])));
    }
}

#[test]
fn other_sections_are_given_as_ids_and_no_id_is_another_articles() {
    let body = format!(
        "## Hours\n\n{QUOTE}\n\n## One\n\n{}## Paint\n\nA zebra crossing is white.",
        filler("a")
    );
    let others = ["a#hours", "a#paint"].map(|id| article(id, "Other", "Nothing of note."));
    let site = Site::with(json!([article("a", "Rules", &body), others[0], others[1]]));
    let mut server = connector(site).serve();
    let hit = search(&mut server, "the zebra crossing at nine").remove(0);
    assert_eq!(hit["id"], "a#hours;");
    assert_has(text(&hit["text"]), &[QUOTE, "[also: `a#paint;`]"]);
    for (id, words) in [("a#hours;", QUOTE), ("a#paint;", "white"), ("a#hours", "Nothing")] {
        assert_has(text(&fetch(&mut server, &json!(id))["text"]), &[words]);
    }
}

#[test]
fn an_id_leads_to_the_translation_that_was_found() {
    let shared = "Run `reset --all --keep-files` now.";
    let entry = |language: &str, title: &str, body: &str| {
        let url = format!("https://help.example.org/{language}");
        json!({ "id": "a", "language": language, "title": title, "url": url, "body": format!("{body}\n\n{shared}") })
    };
    let site = Site::with(json!([
        entry("en", "Opening hours", QUOTE),
        entry("fr", "Horaires", "Le passage pour piétons ferme tous les soirs."),
    ]));
    let mut server = connector(site).serve();
    for (query, language) in [("zebra crossing", "en"), ("le passage pour piétons", "fr")] {
        let hit = search(&mut server, query).remove(0);
        assert_eq!(fetch(&mut server, &hit["id"])["metadata"]["language"], language);
        let cited = call(&mut server, "cite", json!({ "id": hit["id"], "quote": shared }));
        assert_eq!(cited["url"], hit["url"]);
    }
}

#[test]
fn what_a_hit_has_no_field_for_is_said_in_its_text() {
    let site = Site::with(json!([
        { "id": "a", "title": "Zebra crossing", "body": QUOTE, "tags": ["sensitive"], "owner": "Roads" },
        { "id": "b", "title": "Evenings", "body": QUOTE, "url": "see the desk", "owner": "x".repeat(LIMIT) },
    ]));
    let site = connector(site).set(
        "search.grounded_score = 0.1\nsearch.listed_score = 0.0\ndata.extra_fields = ['owner']",
    );
    let mut server = site.serve();
    let (hits, review) = (search(&mut server, "zebra crossing"), "a person must approve");
    assert_has(text(&hits[0]["text"]), &[QUOTE, review]);
    assert!(!text(&hits[0]["text"]).contains("grounded"));
    assert_eq!(hits[1]["text"], "[Fetch this id for more.]\n\n[`grounded` is false.]");
    assert_eq!(column(&hits, "url"), json!(["", ""]));
    let [flagged, plain] = ["a", "b"].map(|id| fetch(&mut server, &json!(id)));
    assert_has(text(&flagged["text"]), &[QUOTE, review]);
    let said = |part: &Value, key: &str| {
        json!([part["metadata"]["needs_human_review"], part["metadata"][key]])
    };
    assert_eq!(said(&flagged, "fields"), json!(["true", "owner: Roads"]));
    assert_eq!(said(&plain, "omitted"), json!(["false", "fields"]));
}

#[test]
fn a_withheld_article_and_a_wrong_id_are_not_found_and_not_logged() {
    let body = format!("## Hours\n\nÉté. {QUOTE}");
    let staff = json!({ "id": "okapi", "title": "Staff", "body": body, "audience": "staff" });
    let site = connector(Site::with(json!([article("a", "Rules", &body), staff])));
    let mut server = site.serve();
    let unknown = server.tool_error("fetch", json!({ "id": "none" }));
    let wrong = "okapi okapi#hours a#okapi a#;lang=okapi a#;okapi a#;from=-1 a#;from=999 # a#%ff \
                 a#hours;from=18446744073709551615";
    for id in wrong.split(' ') {
        assert_eq!(server.tool_error("fetch", json!({ "id": id })), unknown);
        let cited = call(&mut server, "cite", json!({ "id": id, "quote": QUOTE }));
        let reported = call(&mut server, "report_answer", json!({ "id": id, "outcome": "wrong" }));
        assert_eq!([&cited["status"], &reported["status"]], ["not_found"; 2]);
    }
    assert!(!site.read("logs/calls.log").contains("okapi"));
    // Inside the É.
    assert_has(text(&fetch(&mut server, &json!("a#hours;from=11"))["text"]), &["Été."]);
}

#[test]
fn check_warns_once_of_articles_without_a_link() {
    let site = Site::with(json!([article("a", "One", QUOTE), article("b", "Two", "Other words.")]));
    site.ctl(&["check", "--strict"]).text(0);
    let site = connector(site);
    let said = site.ctl(&["check", "--strict"]).text(1);
    assert_has(
        &said,
        &["warning: kb.json:", "2 articles have no link", "set data.url", "1 warning."],
    );
    assert_eq!(said.matches("no link").count(), 1);
    site.set("data.url = 'https://help.example.org/{id}'").ctl(&["check", "--strict"]).text(0);
}

#[test]
fn the_agent_refuses_the_profile_and_host_config_names_it() {
    let site = connector(Site::sample());
    assert_has(
        &site.run(AGENT, &[LOGIN]).error(),
        &["\"connector\" profile", "\"support\" profile"],
    );
    assert_has(
        &site.ctl(&["host-config", "chatgpt", "--url", "https://kb.example.org"]).stderr,
        &[r#"tools.profile = "connector""#, r#"["search","fetch","cite"]"#],
    );
}
