use crate::harness::*;
use serde_json::json;

const PLANS: &str =
    "# Plans\n\n## Prices\n\nTen euros a month.\n\n## Leaving\n\nPress Stop in Settings.";
const ASKED: &str = "how do I get my money back";

fn site() -> Site {
    Site::of(&[("plans.md", PLANS), ("desk.md", "# Desks\n\nBook one at reception.")])
}

#[test]
fn words_of_different_phrasings_do_not_add_up() {
    let mut own = article("a", "Accounts", "Write to the office.");
    own["questions"] = json!([
        "where is my parcel today",
        "cancel my subscription now",
        "the courier was rude",
        "refund a damaged lamp"
    ]);
    let site = Site::with(json!([own, article("b", "Desks", "Book one.")]));
    assert_eq!(site.ask("cancel subscription")["article_id"], "a");
    let hit = site.serve().search("cancel parcel courier refund").remove(0);
    assert_eq!((&hit["grounded"], hit["missing"].as_array().unwrap().len()), (&json!(false), 3));
}

#[test]
fn the_file_of_phrasings_leads_to_a_section_and_is_never_served() {
    let site = site().set("data.lock = 'text'");
    site.ctl(&["approve", "--all"]).text(0);
    site.ctl(&["index"]).text(0);
    let mut session = site.serve();
    let before = session.get("plans");
    assert!(session.search(ASKED).is_empty());
    site.write(
        "data/phrasings.toml",
        format!("\u{feff}\"plans#leaving\" = [\"{ASKED}\"]\r\ndesk = [\"hot seat\"]\r\n"),
    );
    eventually(|| !session.search(ASKED).is_empty());
    site.ctl(&["index"]).text(0);
    for mut session in [session, site.serve()] {
        let hit = session.search(ASKED).remove(0);
        assert_eq!((&hit["section_id"], &hit["grounded"]), (&json!("leaving"), &json!(true)));
        assert_eq!(session.search("hot seat")[0]["id"], "desk");
        assert_eq!(session.get("plans"), before);
    }
}

#[test]
fn a_fault_in_the_file_of_phrasings_is_named_and_withholds_no_article() {
    let site = site();
    site.write(
        "data/phrasings.toml",
        format!("desk = []\nplan = ['a']\n'plans#gone' = ['{ASKED}']\n"),
    );
    assert_has(
        &site.check().1,
        &[
            "phrasings.toml:2: correct the key \"plan\": no served",
            "phrasings.toml:3",
            "no such section",
        ],
    );
    let hit = site.serve().search(ASKED).remove(0);
    assert_eq!((&hit["id"], &hit["section_id"]), (&json!("plans"), &json!("")));
    site.write("data/phrasings.toml", "desk = []\nplans = 'one'\n");
    assert_has(&site.check().1, &["phrasings.toml:2", "write each line as"]);
    assert_eq!(site.serve().get("plans")["title"], "Plans");
}

#[test]
fn eval_sets_apart_the_questions_that_are_phrasings() {
    let site = site();
    site.write("data/phrasings.toml", format!("plans = ['{ASKED}']"));
    let copied = "question,relevant\nHow do I get my MONEY back?,plans\n";
    site.write("q.csv", format!("{copied}xqzt,desk\n"));
    let report = site.ctl(&["eval", "q.csv", "--json"]).json(0);
    assert_eq!((&report["copied"], &report["questions"]), (&json!([2]), &json!(1)));
    assert_eq!(report["rankers"][0]["correct"]["value"], 0.0);
    site.write("q.csv", copied);
    assert_has(&site.ctl(&["eval", "q.csv"]).error(), &["none proves anything"]);
}

#[test]
fn a_question_file_may_stand_in_a_code_fence() {
    let site = site();
    for questions in
        ["question,relevant\ndesks,desk\n", "{\"question\": \"desks\", \"relevant\": [\"desk\"]}\n"]
    {
        site.write("q", format!("\n```text\n{questions}```\n\n"));
        let report = site.ctl(&["eval", "q", "--json"]).json(0);
        assert_eq!(
            (&report["questions"], &report["rankers"][0]["correct"]["value"]),
            (&json!(1), &json!(1.0))
        );
    }
}

#[test]
fn explain_gives_the_phrasing_that_leads_to_the_right_article() {
    let (site, question) = (site(), "stop my \"desks\" contract");
    let text = site.ctl(&["search", "--explain", "--article", "plans", question]).text(0);
    // One word of three does not single out a section.
    assert_has(&text, &["lacks these words: desks, contract", "\"plans\" = "]);
    let text = site.ctl(&["search", "--explain", "--article", "plans#leaving", question]).text(0);
    site.write(
        "data/phrasings.toml",
        text.split_once("data folder: ").unwrap().1.lines().next().unwrap(),
    );
    assert_eq!(site.ask(question)["citation"]["section"], "Leaving");
    let text = site
        .ctl(&[
            "search",
            "--explain",
            "--article",
            "plans#leaving",
            "leaving for a cheaper rival firm",
        ])
        .text(0);
    assert_has(&text, &["in place of its line", "contract", "cheaper rival firm\"]"]);
    assert_has(
        &site.ctl(&["search", "--explain", "--article", "nope", "x"]).error(),
        &["no served article"],
    );
    assert_has(
        &site.ctl(&["search", "--explain", "--article", "plans#nope", "x"]).error(),
        &["no section nope", "leaving"],
    );
}
