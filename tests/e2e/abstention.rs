//! What the agent says when it has no answer: its language, and its suggestions.

use crate::chat::chat;
use crate::harness::*;
use serde_json::{Value, json};

const ENGLISH: &str = "I cannot find an approved article for this request.";
const FRENCH: &str = "Je ne trouve pas d’article approuvé pour cette demande.";

/// An article for each language and audience.
fn site(articles: &[(&str, &str)]) -> Site {
    let entry = |(at, (language, audience)): (usize, &(&str, &str))| {
        json!({ "id": format!("a{at}"), "title": format!("Wifi {at}"), "body": "5 GHz.",
            "language": language, "audience": audience })
    };
    let site = Site::with(articles.iter().enumerate().map(entry).collect::<Value>());
    site.set("data.audiences = ['public', 'staff']")
}

#[test]
fn the_catalogues_usual_language_stands_in_where_the_question_shows_none() {
    let [en, fr, sv] = ["en", "fr", "sv"].map(|language| (language, "public"));
    for (site, usual) in [
        (site(&[fr, en, en]), ENGLISH),
        (site(&[en, fr, fr]), FRENCH),
        (site(&[en, fr]), ENGLISH),
        (site(&[sv, sv, fr]), ENGLISH),
        (site(&[en, en]).set("search.language = 'fr'"), FRENCH),
    ] {
        for question in ["Zoom", "Zoom link missing", "comment on a ticket", "404"] {
            assert_eq!(site.ask(question)["answer"], usual, "{question}");
        }
        assert_eq!(site.ask(MARS)["answer"], FRENCH);
        assert_eq!(site.ask("What is the weather on Mars?")["answer"], ENGLISH);
        site.ctl(&["index"]).text(0);
        assert_eq!(site.ask("Zoom")["answer"], usual);
    }
}

#[test]
fn over_http_the_usual_language_is_that_of_the_clients_own_articles() {
    let site = site(&[("fr", "public"), ("en", "staff"), ("en", "staff")]);
    assert_eq!(site.ask("Zoom")["answer"], ENGLISH);
    let mut session = site.serve_http();
    let reply = session.call("search_articles", json!({ "query": "Zoom" }));
    assert_eq!(reply["structuredContent"], json!({ "result": [] }));
    assert_eq!(reply["_meta"]["supportkb/language"], "fr");
    let mut agent = std::process::Command::new(AGENT);
    agent.args(["Zoom", "--url", &format!("http://{}", session.address)]).current_dir("/");
    let ran = Ran::from(agent.env("SUPPORTKB_TOKEN", TOKEN).output().unwrap());
    assert_eq!(ran.json(0)["answer"], FRENCH);
}

#[test]
fn a_suggestion_names_its_section_and_gives_its_link_in_every_format() {
    let filler = "Our couriers collect parcels on weekday mornings only. ".repeat(30);
    let page = format!(
        "# Parcels\n\n## Hours\n\n{filler}\n\n## Lost *labels*\n\nPrint the barcode again."
    );
    let site = Site::of(&[("big_parcels.md", &page)])
        .set("data.url = 'https://help.example.org/{path}'\nsearch.grounded_score = 1.0");
    let url = "https://help.example.org/big_parcels#lost-labels";
    assert_eq!(
        site.ask("barcode")["suggestions"],
        json!([{ "id": "big_parcels", "title": "Parcels", "section": "Lost labels",
            "section_id": "lost-labels", "url": url }])
    );
    let shown = |format| site.run(AGENT, &["barcode", "--format", format]).text(0);
    let line = format!("Related articles:\n- Parcels › Lost labels (big_parcels) {url}\n");
    assert_has(&shown("text"), &[&line]);
    assert_has(&chat(&site, "barcode\n").text(0), &[&line]);
    assert_has(&shown("markdown"), &[&format!("- Parcels › Lost labels (big\\_parcels) <{url}>")]);
}

#[test]
fn a_link_cannot_bring_markup_into_markdown() {
    let entry = json!({ "id": "a", "title": "Parcels", "body": "Print the barcode again.",
        "url": "https://help.example.org/><img/src=x>" });
    let site = Site::with(json!([entry])).set("search.grounded_score = 1.0");
    let text = site.run(AGENT, &["barcode", "--format", "markdown"]).text(0);
    assert!(text.contains("help.example.org") && !text.contains("><img"), "{text}");
}
