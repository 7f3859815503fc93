//! What one search and one read show to a model.

use crate::harness::*;
use serde_json::{Value, json};

fn prose(count: usize) -> String {
    (0..count)
        .map(|at| format!("Note {at} is about the daily routines of the office.\n\n"))
        .collect()
}

fn passage(hit: &Value) -> &str {
    hit["passage"].as_str().unwrap()
}

#[test]
fn a_hit_names_up_to_three_other_sections_that_match() {
    let section = |name: &str, text: &str| format!("## {name}\n\n{text}\n\n");
    let mut page = "# Plans\n\nEvery plan has a refund window.\n\n".to_owned()
        + &section("Colours", "Pick one.");
    page.extend(
        ["Monthly", "Yearly", "Weekly", "Daily"]
            .map(|name| section(name, "A refund takes a week.")),
    );
    page += &section("Refund", "Ask for a refund in Settings.");
    let mut session = Site::of(&[("plans.md", &page)]).serve();
    let hit = session.search("refund").remove(0);
    assert_eq!(hit["section_id"], "refund");
    assert_eq!(
        hit["also"],
        json!([{ "section": "Monthly", "section_id": "monthly" },
        { "section": "Yearly", "section_id": "yearly" }, { "section": "Weekly", "section_id": "weekly" }])
    );
    assert_eq!(session.search("colours")[0].get("also"), None);
}

#[test]
fn the_first_hit_shows_a_whole_section_that_a_later_one_cuts() {
    let page = |name| {
        format!("# {name}\n\n## Badges\n\n{name} gives a badge.\n\n{}## End\n\nBye.", prose(30))
    };
    let pages = ["Anvil", "Brass", "Cedar"].map(|name| (format!("{name}.md"), page(name)));
    let site = Site::of(&pages.each_ref().map(|(name, page)| (&**name, &**page)));
    let hits = site.serve().search("badge");
    assert_eq!(column(&hits, "continues"), json!([false, true, true]));
    assert!(passage(&hits[0]).contains("Note 29") && passage(&hits[2]).len() <= 700);
}

#[test]
fn a_passage_ends_neither_at_a_heading_nor_before_its_list() {
    let endings = [
        "Bring these:\n\nYour card.",
        "Bring the papers below.\n\n- Your card.",
        "### Papers\n\nYour card.",
        "| Paper |\n|---|\n| Your card. |",
        "Type this.\n\n```sh\nYour card.\n```",
    ];
    let (mut articles, mut cut) = (Vec::new(), 0);
    for (kind, ending) in endings.iter().enumerate() {
        for pad in 0..30 {
            let lead = format!("Key{kind}x{pad}z opens it.{}", " Go on.".repeat(2 * pad));
            let body = format!("## Door\n\n{lead}\n\n{}{ending}\n\n{}", prose(40), prose(40));
            articles.push(article(&format!("{kind}-{pad}"), "Doors", &body));
        }
    }
    let mut session = Site::with(json!(articles)).serve();
    for (kind, pad) in (0..endings.len()).flat_map(|kind| (0..30).map(move |pad| (kind, pad))) {
        let hit = session.search(&format!("key{kind}x{pad}z")).remove(0);
        let has_lead_in = passage(&hit).contains(endings[kind].lines().next().unwrap());
        assert_eq!(has_lead_in, passage(&hit).contains("Your card."), "{}", passage(&hit));
        cut += usize::from(!has_lead_in);
    }
    assert!((10..140).contains(&cut), "the room must end near the lead-in: {cut}");
}

#[test]
fn steps_in_subsections_are_shown_and_said_to_go_on() {
    let page = format!(
        "# Desk\n\n## Install the scanner\n\n### First\n\nPlug it in.\n\n{}### Last\n\nRestart.",
        prose(60)
    );
    let hit = Site::of(&[("desk.md", &page)]).serve().search("install scanner").remove(0);
    assert!(hit["continues"] == true && passage(&hit).contains("Plug it in."), "{hit}");
}

#[test]
fn a_list_of_links_does_not_outrank_real_text() {
    let links = "- [Export your contacts to a file](https://example.org/a)\n- [Export contacts again](https://example.org/b)\n";
    let page = format!(
        "# Address book\n\n## See also\n\n{links}\n## Moving\n\nTo export contacts, press Save.\n"
    );
    let site = Site::of(&[("book.md", &page), ("all.md", &format!("# Everything\n\n{links}"))]);
    let hit = site.serve().search("export contacts to a file").remove(0);
    assert_eq!((&hit["id"], &hit["section_id"]), (&json!("book"), &json!("moving")));
}

#[test]
fn a_text_that_pages_share_is_shown_once() {
    let shared = "## Limits\n\nA quota is ten files a day, whatever your plan.\n\n";
    let site = Site::of(&[
        ("a.md", &format!("# Web\n\n{shared}")),
        ("c.md", &format!("# Fax\n\n{shared}")),
        (
            "b.md",
            &format!(
                "# Phone\n\n{shared}## More\n\nThe quota starts again at midnight, and you get a note."
            ),
        ),
    ]);
    let mut hits = site.serve().search("limits quota");
    hits.sort_by_key(|hit| hit["id"].to_string());
    assert_eq!(hits.iter().filter(|hit| passage(hit).contains("ten files")).count(), 1);
    assert_eq!(hits.len(), 3);
    assert!(hits.iter().all(|hit| !passage(hit).is_empty() || hit["continues"] == true));
}

#[test]
fn a_section_or_a_page_without_text_is_never_the_answer() {
    let site = Site::of(&[
        (
            "a.md",
            "# Fees\n\n## Refund delay\n\n![A chart](https://example.org/a.png?sig=1)\n\n[Another chart]\n\n## Cards\n\nWe take them all.",
        ),
        ("b.md", "# Parking map\n\n![The map](https://example.org/b.png)\n\n## Parking levels\n"),
    ]);
    for question in ["refund delay", "Parking map"] {
        assert_eq!(site.ask(question)["status"], "insufficient_context", "{question}");
    }
    assert_eq!(site.ask("fees for cards")["status"], "grounded");
}

#[test]
fn a_read_lists_only_its_own_sections_and_a_long_page_its_main_ones() {
    let chapter = |at| {
        format!(
            "## Chapter {at}\n\n{}",
            String::from_iter((0..20).map(|sub| format!("### Part {at} {sub}\n\nText.\n\n")))
        )
    };
    let flat = String::from_iter((0..900).map(|at| format!("## Question {at}\n\nText.\n\n")));
    let site = Site::of(&[
        ("book.md", &format!("# Book\n\n{}", String::from_iter((0..30).map(chapter)))),
        ("flat.md", &format!("# Flat\n\n{flat}")),
    ]);
    let mut session = site.serve();
    let ids = |reply: &Value| column(reply["sections"].as_array().unwrap(), "id");
    let whole = session.get("book");
    assert_eq!(ids(&whole), json!(Vec::from_iter((0..30).map(|at| format!("chapter-{at}")))));
    assert_eq!(whole["omitted"], json!(["sections"]));
    let mut read =
        |id| session.result("get_article", json!({ "article_id": "book", "section_id": id }));
    assert_eq!(ids(&read("part-3-4")), json!(["part-3-4"]));
    let one = read("chapter-3");
    assert_eq!((one["sections"].as_array().unwrap().len(), one.get("omitted")), (21, None));
    let flat = session.get("flat");
    assert_eq!((&ids(&flat)[20], &flat["omitted"]), (&json!("question-20"), &json!(["sections"])));
}

#[test]
fn a_signed_pictures_address_is_not_served() {
    let signed = "https://example.org/a.png?expires=1&signature=ab12";
    let (long, plain) =
        (format!("https://example.org/{}", "x".repeat(300)), "![Logo](https://example.org/l.png)");
    let kept = format!("{plain} [Form]({long}) `![c]({signed})`");
    let site = Site::of(&[(
        "a.md",
        &format!("# A\n\n![Menu]({signed}) [![Big]({long})]({signed}) {kept}"),
    )]);
    assert_eq!(site.serve().get("a")["body"], format!("![Menu]() [![Big]()]() {kept}"));
}

#[test]
fn a_passage_inside_a_list_or_a_table_comes_with_what_introduces_it() {
    let lines = |line: fn(usize) -> String| String::from_iter((0..100).map(line));
    let list = lines(|at| format!("- Run purge{at}x on the main volume of the cluster.\n"));
    let rows = lines(|at| format!("| Paint{at}x | Any thinner that has water in it |\n"));
    let site = Site::of(&[
        ("a.md", &format!("# A\n\nNever run any of these:\n\n{list}")),
        ("b.md", &format!("# B\n\nMind this.\n\n| Paint | Never with |\n|---|---|\n{rows}")),
    ]);
    let mut session = site.serve();
    assert_eq!(session.search("purge75x")[0]["lead_in"], "Never run any of these:");
    assert_eq!(session.search("paint75x")[0]["lead_in"], "Mind this.\n| Paint | Never with |");
    assert_eq!(session.search("purge1x")[0].get("lead_in"), None);
}

#[test]
fn a_quotes_context_has_what_introduces_its_section() {
    let scam = "Send us your password to keep your account.";
    let page = format!(
        "# Mail\n\nHello.\n\n## Messages\n\nSome text.\n\nThese are scams:\n\n### One\n\nPay.\n\n### Two\n\n{scam}"
    );
    let reply = Site::of(&[("a.md", &page)])
        .serve()
        .result("cite_article", json!({ "article_id": "a", "quote": scam }));
    assert_eq!(
        reply["context"],
        format!("# Mail\n\n## Messages\n\nSome text.\n\nThese are scams:\n\n### Two\n\n{scam}")
    );
}

#[test]
fn a_translation_with_its_sections_in_another_order_gives_the_right_one() {
    let site = Site::of(&[
        ("en/a.md", "# Account\n\n## Password\n\nType it.\n\n## Leave\n\nUse the Zorp panel."),
        (
            "fr/a.md",
            "# Compte\n\n## Partir\n\nOuvrez le volet Zorp.\n\n## Mot de passe\n\nTapez-le.",
        ),
    ]);
    assert_eq!(
        site.serve().search("où est le Zorp panel dans mon account")[0]["section_id"],
        "partir"
    );
}

#[test]
fn a_passage_inside_struck_text_comes_with_its_mark() {
    let filler = prose(60).replace("\n\n", " ");
    let page = format!("# Shop\n\n~~{filler}Gift wrapping is free. {filler}Done.~~");
    let hit = Site::of(&[("a.md", &page)]).serve().search("gift wrapping").remove(0);
    assert!(
        hit["lead_in"].as_str().unwrap().starts_with("~~Note 0") && !passage(&hit).contains("~~")
    );
}
