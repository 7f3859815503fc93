use crate::harness::*;
use serde_json::json;

fn page(fields: &str) -> String {
    format!("---\n{fields}\n---\n# Zebra\n\nStripes.")
}

#[test]
fn every_approval_field_has_a_veto() {
    let served = [
        "status: Published",
        "draft: false",
        "published: 2020-01-31",
        "hidden: true",
        "expires: 9999-12-31",
        "audience: [Public, staff]",
        "statut: publié",
    ];
    let withheld = [
        "draft: true",
        "Draft: YES",
        "published: false",
        "status: draft",
        "expiryDate: 2020-01-31",
        "expires: 31 janvier 2020",
        "publishDate: 2999-01-01T00:00:00+01:00",
        "date: 2999-01-01",
        "date: 01/02/2999",
        "publishDate:\ndate: 2999-01-02 10:00 CET",
        "Validé (oui/non): non",
        "audience: staff",
        "status: approved\ndraft: true",
        "draft: true\ndraft: false",
        "params: { status: draft }",
    ];
    let faulty = [
        "status: aproved",
        "status:",
        "Validation juridique: non",
        "draft: maybe",
        "published:",
        "expires: soon",
        "expires: 01/02/2999",
        "title: a: b\ndraft: true",
    ];
    let site = Site::empty();
    for (level, cases) in [("served", &served[..]), ("withheld", &withheld), ("fault", &faulty)] {
        for (at, fields) in cases.iter().enumerate() {
            site.write(&format!("data/{level}{at}.md"), page(fields));
        }
    }
    site.write("data/_drafts/post.md", page("title: Post"));
    site.write("data/_posts/2999-01-01-launch.md", page("title: Launch"));
    site.write("data/hugo.md", "{\"title\": \"T\", \"draft\": true}\nText.");
    site.write(
        "data/all.json",
        json!({ "status": "draft", "articles": [article("a", "T", "Text.")] }).to_string(),
    );
    let (ids, problems) = site.check();
    assert_eq!(ids, json!((0..served.len()).map(|at| format!("served{at}")).collect::<Vec<_>>()));
    for (level, count) in [("withheld", withheld.len()), ("fault", faulty.len())] {
        (0..count).for_each(|at| assert_has(&problems, &[&format!("{level}: {level}{at}.md:")]));
    }
    for file in ["_posts/2999-01-01-launch.md", "hugo.md", "all.json"] {
        assert_has(&problems, &[&format!("withheld: {file}:")]);
    }
    let ids = site.set("data.audiences = ['staff']").check().0;
    assert_eq!(ids, json!(["served5", "withheld11"]));
}

#[test]
fn a_cascade_holds_for_its_whole_folder() {
    let limiting = [
        ("{ draft: true }", "`draft` is"),
        ("[{ type: doc }, { params: { audience: staff } }]", "its audience (staff)"),
        ("{ build: { render: never } }", "`render` is"),
        ("{ expiryDate: 2001-01-01 }", "it expired"),
    ];
    let site = Site::empty();
    site.write("data/open/_index.md", page("cascade: { type: doc, draft: false }"));
    site.write("data/open/deep/page.md", page("title: Child"));
    site.write("data/shut0-not/page.md", page("title: Neighbour"));
    for (at, (cascade, _)) in limiting.iter().enumerate() {
        site.write(&format!("data/shut{at}/_index.fr.md"), page(&format!("cascade: {cascade}")));
        site.write(&format!("data/shut{at}/deep/page.md"), page("title: Child"));
    }
    site.ctl(&["index"]).text(0);
    let (ids, problems) = site.check();
    assert_eq!(ids, json!(["open/_index", "open/deep/page", "shut0-not/page"]));
    // An index that cannot be read would withhold its folder too.
    for (at, (_, reason)) in limiting.iter().enumerate() {
        let cause = format!("shut{at}/deep/page is withheld: by shut{at}/_index.fr.md, {reason}");
        assert_has(&problems, &[&cause]);
    }
    assert_eq!(column(&site.serve().search("Child"), "id"), json!(["open/deep/page"]));
}

#[test]
fn the_policy_settles_an_ambiguous_date() {
    for (order, day) in [("day-first", "2999-02-01"), ("month-first", "2999-01-02")] {
        let site = Site::of(&[
            ("a.md", &page("expires: 01/02/2999")),
            ("b.md", &page("publishDate: 01/02/2999")),
        ]);
        let (ids, problems) = site.set(&format!("data.date_order = '{order}'")).check();
        assert_eq!(ids, json!(["a"]));
        assert_has(&problems, &[&format!("not published until {day}")]);
    }
}

fn a_withheld_article_leaves_no_trace_in_any_reply(serve: Serve) {
    let (plain, with_more) = (Site::sample(), Site::sample());
    for (name, fields) in
        [("a", "draft: true"), ("b", "audience: staff"), ("c", "id: kb-102\nexpires: 2020-01-01")]
    {
        with_more.write(
            &format!("data/{name}.md"),
            format!("---\n{fields}\n---\n# Zebra invoice\n\nDownload the zebra invoice."),
        );
    }
    assert_has(&with_more.check().1, &["withheld: a.md:", "withheld: b.md:", "withheld: c.md:"]);
    let (mut plain, mut with_more) = (serve(&plain), serve(&with_more));
    // Two refusals, or two empty lists, would be equal too.
    assert_eq!(plain.search("download invoice")[0]["id"], "kb-102");
    assert_eq!(plain.get("kb-102")["title"], "Download an invoice");
    for query in ["zebra", "zebrra", "download invoice", "b"] {
        assert_eq!(with_more.search(query), plain.search(query));
    }
    for id in ["a", "b", "kb-102"] {
        assert_eq!(with_more.get(id), plain.get(id));
    }
}

#[test]
#[ignore = "waits on a clock: cargo test --test e2e -- --ignored"]
fn expiry_and_publication_take_effect_in_a_running_server() {
    // Each has a server of its own, or the reload for one would bring the other about.
    for (field, was_served, articles) in [("expires", true, 13), ("publishDate", false, 14)] {
        let site = Site::sample().set("limits.calls_per_minute = 100000");
        let is_served = |session: &mut Session| session.get("timed")["title"] == "Zebra";
        // It must be seen running before the moment, so a slow start is tried again with more time.
        let started = [2, 10, 50].into_iter().find_map(|seconds| {
            let soon = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(seconds);
            site.write("data/timed.md", page(&format!("{field}: {soon}")));
            let mut session = site.serve();
            (is_served(&mut session) == was_served).then_some((session, soon))
        });
        let (mut session, soon) = started.expect(field);
        eventually(|| is_served(&mut session) != was_served);
        assert!(jiff::Timestamp::now().as_second() >= soon.as_second());
        assert_eq!(session.get("timed")["status"] == "not_found", was_served);
        eventually(|| {
            site.events("catalog").last().is_some_and(|last| last["articles"] == articles)
        });
    }
}

#[test]
fn a_misspelt_approval_column_serves_nothing() {
    let site = Site::of(&[("faq.csv", "Question,Answer,Feu\nA,Text,oui\nB,Text,non")])
        .set("data.columns.published = 'feu'");
    assert_eq!(site.check().0, json!(["faq/a"]));
    assert_has(
        &site.set("data.columns.published = 'fue'").refusal(),
        &["no file has the approval column"],
    );
}

on_both_transports!(a_withheld_article_leaves_no_trace_in_any_reply);
