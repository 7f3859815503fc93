//! What the agent answers with on long pages, and what it refuses.

use crate::harness::*;
use serde_json::{Value, json};

const SITE: &str = "data.url = 'https://help.example.org/{path}/'";

/// Sections that make a page too long to be its own answer.
fn filler(headings: &[&str]) -> String {
    let text = "Our couriers collect parcels on weekday mornings only. ".repeat(12);
    headings.iter().map(|heading| format!("## {heading}\n\n{text}\n\n")).collect()
}

fn long_page(title: &str, section: &str) -> String {
    format!("# {title}\n\n{}{section}\n\n{}", filler(&["Overview"]), filler(&["Hours", "Depots"]))
}

#[track_caller]
fn answer(site: &Site, question: &str) -> String {
    let reply = site.ask(question);
    assert_eq!(reply["status"], "grounded", "{question}: {reply}");
    reply["answer"].as_str().unwrap().to_owned()
}

#[track_caller]
fn assert_abstains(site: &Site, question: &str) {
    assert_eq!(site.ask(question)["status"], "insufficient_context", "{question}");
}

#[test]
fn every_kind_of_heading_opens_a_section_with_a_link() {
    for (section, anchor) in [
        ("## Can I rename a project?\n\nUse the pencil icon.", "can-i-rename-a-project"),
        ("## Can I rename a project? {#rename}\n\nUse the pencil icon.", "rename"),
        // The published page has no anchor for these two, so the one above stands in.
        ("**Can I rename a project?**\n\nUse the pencil icon.", "overview"),
        (
            "<details>\n<summary>Can I rename a project?</summary>\n\nUse the pencil icon.\n\n</details>",
            "overview",
        ),
    ] {
        let site = Site::of(&[("team/faq.md", &long_page("Questions", section))]).set(SITE);
        let reply = site.ask("can I rename a project?");
        let text = reply["answer"].as_str().unwrap();
        assert!(text.contains("pencil") && !text.contains("couriers"), "{section}: {reply}");
        assert_eq!(
            reply["citation"]["url"],
            format!("https://help.example.org/team/faq/#{anchor}")
        );
        assert_eq!(reply["citation"]["section"], "Can I rename a project?");
    }
}

#[test]
fn a_procedure_is_whole_though_its_passage_is_not() {
    let wait = "Let the display settle before you touch anything else on the panel.";
    let steps: String = (1..=30).map(|at| format!("{at}. Hold button {at}. {wait}\n")).collect();
    let page = long_page("Thermostat", &format!("## Calibrate the sensor\n\n{steps}"));
    let site = Site::of(&[("a.md", &page)]);
    assert_has(
        &answer(&site, "calibrate the sensor"),
        &["1. Hold button 1.", "30. Hold button 30."],
    );
    let hit = site.serve().search("calibrate the thermostat sensor outdoors").remove(0);
    assert!(hit["passage"].as_str().unwrap().len() <= 2400);
    assert_eq!(
        json!([hit["section_id"], hit["continues"], hit["missing"]]),
        json!(["calibrate-the-sensor", true, ["outdoors"]])
    );
}

#[test]
fn a_row_of_a_long_table_keeps_its_header_and_the_answer_says_that_it_is_cut() {
    let row = |name: &str| format!("| {name} | 40 kg | Two people must carry it up any stairs |\n");
    let rows =
        |from: usize| (from..from + 60).map(|at| row(&format!("Model {at}"))).collect::<String>();
    let table = format!(
        "| Item | Weight | Note |\n|---|---|---|\n{}{}{}",
        rows(0),
        row("Wardrobe"),
        rows(60)
    );
    let site = Site::of(&[("a.md", &format!("# Weight of furniture\n\n{table}"))]);
    let reply = site.ask("what is the weight of the wardrobe?");
    let text = reply["answer"].as_str().unwrap();
    assert!(text.starts_with("| Item | Weight | Note |") && text.ends_with("stairs |"), "{text}");
    assert!(text.contains("| Wardrobe | 40 kg |") && text.chars().count() <= 3000);
    assert_eq!(reply["continues"], true);
}

#[test]
fn the_links_of_an_answer_work_outside_its_page() {
    let section = "## Appeal a fine\n\nRead [the rules](../legal/rules.md), then [write][desk].";
    let page = long_page("Parking", section) + "[desk]: https://example.org/desk\n";
    let files = [("town/parking.md", &*page), ("legal/rules.md", "# Bylaws\n\nBe kind.")];
    assert_has(
        &answer(&Site::of(&files).set(SITE), "appeal a parking fine"),
        &["(https://help.example.org/legal/rules/)", "(https://example.org/desk)"],
    );
}

#[test]
fn a_section_comes_with_the_warnings_above_it() {
    let sections = "## Rinse\n\nWarning: Not this one.\n\n## Descale\n\nSteps follow.\n\n:::danger\n\nNever on model K2.\n\n:::\n\n\
        ### With lemon\n\nCaution: Nor this one.\n\n### With vinegar\n\nBoil the vinegar.";
    let page = long_page("Kettle\n\n> **Warning:** Unplug it.", sections);
    let reply = Site::of(&[("a.md", &page)]).ask("boil vinegar");
    assert_eq!(reply["answer"], "### With vinegar\n\nBoil the vinegar.");
    assert_eq!(
        reply["warnings"],
        json!(["> **Warning:** Unplug it.", "Danger:\n\nNever on model K2."])
    );
}

#[test]
fn a_section_is_read_with_those_under_it() {
    let page = "# Plans\n\nIntro.\n\n## Team\n\nTen seats.\n\n### Extras\n\nAudit.\n\n## Solo\n\nOne seat.";
    let mut session = Site::of(&[("plans.md", page)]).serve();
    let read = |section| json!({ "article_id": "plans", "section_id": section });
    let reply = session.result("get_article", read("team"));
    assert_eq!(reply["body"], "## Team\n\nTen seats.\n\n### Extras\n\nAudit.");
    assert_eq!(column(reply["sections"].as_array().unwrap(), "id"), json!(["team", "extras"]));
    assert_eq!(session.result("get_article", read(""))["body"], session.get("plans")["body"]);
    assert_has(&session.tool_error("get_article", read("duo")), &["team, extras, solo"]);
}

#[test]
fn a_pasted_email_is_answered_on_its_question() {
    let site = Site::of(&[
        ("a.md", "# Book a meeting room\n\nUse the calendar."),
        (
            "b.md",
            "# Confidential messages\n\nTell the sender if you are not the intended recipient.",
        ),
        ("c.md", "# Réserver une place de parking\n\nDemandez à l’accueil."),
    ]);
    let english = "Dear team,\n\nI hope you are well. How do I book a meeting room?\n\nBest regards,\n\
        The sales desk\n\nThis message is confidential. If you are not the intended recipient, tell the sender.";
    assert_has(&answer(&site, english), &["calendar"]);
    let french = "Bonjour,\n\nComment réserver une place de parking ?\n\nCordialement,\nLe service des ventes";
    assert_has(&answer(&site, french), &["accueil"]);
}

#[test]
fn translations_are_one_hit_in_the_questions_language() {
    let export = |locale: &str, body: &str| {
        let url = format!("https://example.org/{locale}/7");
        let entry = json!({ "id": 7, "title": "Google Wallet", "body": body, "locale": locale,
            "draft": false, "user_segment_id": null, "html_url": url });
        json!({ "articles": [entry] }).to_string()
    };
    let (english, french) = ("You can use it at the till.", "Vous pouvez l’utiliser en caisse.");
    let page = |body| format!("# Google Wallet\n\n{body}");
    for files in [
        [("en/wallet.md", page(english)), ("fr/wallet.md", page(french))],
        [("wallet.en.md", page(english)), ("wallet.fr.md", page(french))],
        [("a.json", export("en-us", english)), ("b.json", export("fr", french))],
    ] {
        let site = Site::of(&files.each_ref().map(|(name, text)| (*name, text.as_str())));
        assert_eq!(answer(&site, "Can I use Google Wallet?"), english);
        assert_eq!(answer(&site, "Est-ce que je peux utiliser Google Wallet ?"), french);
        let mut session = site.serve();
        let hits = session.search("Can I use Google Wallet?");
        assert_eq!(hits.len(), 1);
        let read = |language| json!({ "article_id": hits[0]["id"], "language": language });
        let reply = session.result("get_article", read("fr"));
        assert_eq!(json!([reply["body"], reply["languages"][1]]), json!([french, "fr"]));
        assert_has(&session.tool_error("get_article", read("de")), &["no such `language`", "fr"]);
    }
}

/// An article for each title, whose body is its number.
fn titled(titles: &[&str]) -> Site {
    let entry =
        |(at, title): (usize, &&str)| article(&format!("a{at}"), title, &format!("Text {at}."));
    Site::with(titles.iter().enumerate().map(entry).collect::<Value>())
}

#[test]
fn the_opposite_is_no_answer() {
    let site = titled(&[
        "Turn on email alerts",
        "Exchange a gift with a voucher",
        "Activer la sauvegarde automatique",
    ]);
    assert_eq!(answer(&site, "how do I turn email alerts on?"), "Text 0.");
    assert_abstains(&site, "how do I turn email alerts off?");
    assert_abstains(&site, "disable email alerts");
    assert_abstains(&site, "stop email alerts");
    assert_abstains(&site, "exchange a gift with no voucher");
    assert_abstains(&site, "enlever la sauvegarde automatique");
    assert_abstains(&site, "can I exchange a gift without a voucher?");
    assert_abstains(&site, "désactiver la sauvegarde automatique");
}

#[test]
fn another_name_or_version_is_no_answer() {
    let site = titled(&[
        "Delivery to Spain",
        "Install on Ubuntu 22.04",
        "The C++ library",
        "Import from Slack",
        "Print from Windows 10",
    ]);
    assert_eq!(answer(&site, "where is the C++ library"), "Text 2.");
    assert_eq!(answer(&site, "import from slack"), "Text 3.");
    for question in [
        "delivery to Norway",
        "install on Ubuntu 24.04",
        "where is the C# library",
        "import from trello",
        "print from Windows XP",
    ] {
        assert_abstains(&site, question);
    }
}

#[test]
fn one_shared_word_is_no_answer() {
    let site = titled(&["Reset your password", "Order a badge"]);
    assert_eq!(answer(&site, "password reset"), "Text 0.");
    assert_abstains(&site, "reset my router");
    assert_abstains(&site, "how do I order pizza for the canteen?");
}

#[test]
fn words_of_programmers_match_whole_and_in_pieces() {
    let site = titled(&[
        "Migrate to version 3.4",
        "Migrate to version 4.3",
        "idleTimeoutSeconds",
        "page_size_limit",
    ]);
    for (question, text) in [
        ("migrate to v3.4", "Text 0."),
        ("idle timeout seconds", "Text 2."),
        ("idle_timeout_seconds", "Text 2."),
        ("pageSizeLimit", "Text 3."),
    ] {
        assert_eq!(answer(&site, question), text);
    }
}
