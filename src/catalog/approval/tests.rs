use super::Approved;
use super::audiences::as_known_to;
use super::decision::{Admitted, Inherited, Rules, Veto, decide};
use super::lock::{Lock, LockMode};
use content::Marking::{self, Faulty, From, Unapproved, Unclear, Until};
use content::{Format, Level, ParsedArticle, Settings};
use std::sync::Arc;

const NOW: i64 = 60;

fn names(list: &str) -> Vec<String> {
    list.split_whitespace().map(str::to_owned).collect()
}

fn audience(list: &str) -> Marking {
    Marking::Audience(names(list))
}

fn draft(markings: &[Marking]) -> ParsedArticle {
    let settings = Settings::new(content::text::UTF_8, &[], &Default::default(), None);
    let row = br#"{"id": "a", "title": "Title", "body": "Text."}"#;
    let mut parsed =
        readers::parse(Format::JsonLines, "a.jsonl", row, &settings, &Default::default());
    ParsedArticle { markings: markings.to_vec(), ..parsed.articles.remove(0) }
}

fn rules(audiences: &[String]) -> Rules<'_> {
    Rules {
        audiences,
        require_approval: false,
        mode: LockMode::Off,
        lock: Lock::EMPTY,
        shown: Default::default(),
        now: NOW,
    }
}

fn judge(draft: &ParsedArticle, inherited: &[Inherited], reader: &str) -> Result<Admitted, Veto> {
    decide(draft, inherited, &rules(&names(reader)))
}

fn approved(markings: &[Marking], reader: &str) -> Admitted {
    judge(&draft(markings), &[], reader).unwrap_or_else(|veto| panic!("{}", veto.reason))
}

fn told(decision: Result<Admitted, Veto>) -> String {
    let Err(Veto { level, reason, lifts, .. }) = decision else { return "served".to_owned() };
    let level = match level {
        Level::Withheld => "withheld",
        Level::Fault => "fault",
        _ => panic!("a veto must not sound as if the article were served"),
    };
    format!("{level}: {reason}{}", lifts.map(|at| format!(" (again at {at})")).unwrap_or_default())
}

#[test]
fn the_strictest_marking_wins_in_either_order() {
    let no = || Unapproved("no".to_owned());
    let odd = || Unclear("odd".to_owned());
    let refused = "withheld: no; change that to serve it";
    let expired = "withheld: it expired at 1970-01-01T00:01:00Z; give it a later date to serve it";
    let scheduled = "withheld: it is not published until 1970-01-01T00:01:01Z (again at 61)";
    let closed =
        "withheld: its audience (a, b) is not in data.audiences; name it there to serve it";
    for (mut markings, expected) in [
        (vec![], "served"),
        (vec![Marking::hidden_text(), Marking::Named("x".to_owned())], "served"),
        (vec![From(NOW), Until(NOW + 1)], "served"),
        (vec![no(), Marking::Approved], refused),
        (vec![Until(NOW), Until(NOW + 1)], expired),
        (vec![From(NOW + 1), From(NOW)], scheduled),
        (
            vec![From(61), From(62)],
            "withheld: it is not published until 1970-01-01T00:01:02Z (again at 62)",
        ),
        (vec![audience("a b"), audience("public")], closed),
        (vec![odd(), Marking::Approved], "fault: odd"),
        (vec![Faulty("cut".to_owned())], "fault: cut"),
        // A fault in what is withheld anyway must not stop a server that refuses faults.
        (vec![odd(), no()], refused),
        (vec![odd(), Until(NOW)], expired),
        (vec![odd(), audience("a b")], closed),
        // No date releases these.
        (vec![From(NOW + 1), odd()], "fault: odd"),
        (vec![From(NOW + 1), no()], refused),
    ] {
        for _ in 0..2 {
            assert_eq!(told(judge(&draft(&markings), &[], "public")), expected);
            markings.reverse();
        }
    }
}

#[test]
fn an_inherited_veto_names_its_file() {
    for (marking, start) in [
        (Unapproved("no".to_owned()), "withheld: by index.md, no;"),
        (Until(NOW), "withheld: by index.md, it expired"),
        (From(NOW + 1), "withheld: by index.md, it is not published"),
        (audience("staff"), "withheld: by index.md, its audience (staff)"),
        (Unclear("odd".to_owned()), "fault: by index.md, odd"),
    ] {
        let said = told(judge(&draft(&[Marking::Approved]), &[(&marking, "index.md")], "public"));
        assert!(said.starts_with(start), "{said}");
    }
}

#[test]
fn a_draft_without_an_article_is_a_fault() {
    let empty = ParsedArticle { article: None, ..draft(&[]) };
    assert_eq!(told(judge(&empty, &[], "public")), "fault: it has no text");
}

#[test]
fn a_required_approval_must_be_the_articles_own() {
    let public = names("public");
    let rules = Rules { require_approval: true, ..rules(&public) };
    assert_eq!(told(decide(&draft(&[Marking::Approved]), &[], &rules)), "served");
    assert_eq!(
        told(decide(&draft(&[]), &[(&Marking::Approved, "index.md")], &rules)),
        "withheld: data.require_approval is set; give it `status: approved` to serve it"
    );
}

#[test]
fn a_reader_needs_one_audience_of_each_list() {
    let readers = ["", "public", "staff", "équipe", "staff équipe"];
    for (lists, admitted) in [
        (&[][..], &["public"][..]),
        (&["Public"], &["public"]),
        (&["public staff"], &["public", "staff", "staff équipe"]),
        (&["STAFF"], &["staff", "staff équipe"]),
        (&["staff Équipe"], &["staff", "équipe", "staff équipe"]),
        (&["staff", "équipe"], &["staff équipe"]),
        (&["public", "staff"], &["staff", "staff équipe"]),
    ] {
        let markings = Vec::from_iter(lists.iter().map(|list| audience(list)));
        let article = approved(&markings, "public staff équipe");
        assert_eq!(article.is_public(), admitted.contains(&"public"), "{lists:?}");
        for reader in readers {
            let both =
                [article.admits(&names(reader)), judge(&draft(&markings), &[], reader).is_ok()];
            assert_eq!(both, [admitted.contains(&reader); 2], "{reader:?} and {lists:?}");
        }
    }
}

#[test]
fn the_earliest_expiry_holds() {
    assert_eq!(approved(&[Until(90), Until(70), Until(80)], "public").until(), Some(70));
    assert_eq!(approved(&[audience("staff")], "staff").until(), None);
}

#[test]
fn a_reader_learns_no_name_of_another_audience() {
    let article = approved(&[audience("Staff board"), audience("Staff")], "staff board");
    assert_eq!(article.audiences_of(&names("staff partners")), ["Staff"]);
    let known = |marking| as_known_to(&names("staff"), &marking);
    assert!(known(audience("board Staff Public")) == audience("Staff Public"));
    assert!(known(Until(70)) == Until(70));
}

#[test]
fn only_an_edited_article_is_copied_and_gets_a_new_digest() {
    let draft = draft(&[]);
    let parsed: &Arc<_> = draft.article.as_ref().unwrap();
    let mut article = judge(&draft, &[], "public").ok().unwrap();
    assert!(std::ptr::eq(&*Approved::new(article.clone(), &rules(&[])).ok().unwrap(), &**parsed));
    article.edit().body = "Other.".to_owned();
    let article = Approved::new(article, &rules(&[])).ok().unwrap();
    assert_eq!([&parsed.body, &article.body], ["Text.", "Other."]);
    assert!(article.digest != parsed.digest);
}
