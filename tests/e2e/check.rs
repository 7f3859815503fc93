use crate::harness::*;
use serde_json::json;
use std::os::unix::fs::symlink;

#[test]
fn the_sample_is_clean() {
    assert_has(&Site::sample().ctl(&["check", "--strict"]).text(0), &["13 articles are served"]);
}

#[test]
fn every_problem_is_reported_at_once_with_its_place() {
    let long =
        "Open the settings page, choose the printer that you want, and press the add button once.";
    let soon = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(72);
    let key = format!("AKIA{}", "Q7".repeat(8));
    let site = Site::of(&[
        ("a.md", "---\nid: same\n---\n# A\n\nOne."),
        ("b.md", "---\nid: same\n---\n# B\n\nTwo."),
        ("empty.md", "# Empty\n"),
        ("first.md", &format!("# Printers\n\n{long}")),
        ("second.md", &format!("# Printers\n\n{long} Done.")),
        ("soon.md", &format!("---\nexpires: {soon}\n---\n# Soon\n\nThree.")),
        ("secret.md", &format!("# Keys\n\nFour.\n\nUse {key}.")),
        ("unseen.md", "# Unseen\n\nFive.\nSix\u{e0041}."),
        ("hidden.html", "<h1>Hidden</h1>Seven<p hidden>eight"),
        ("broken.json", "[\n{\"id\": 1,}\n]"),
        ("manual.pdf", "%PDF"),
        (".a.md.swp", "swap"),
        ("~$faq.xlsx", "lock"),
    ]);
    let report = site.ctl(&["check"]).text(1);
    assert_has(
        &report,
        &[
            "fault: a.md:1: same is withheld: duplicate id, also at b.md:1",
            "fault: empty.md:1: Empty is withheld: it has no body",
            "fault: broken.json:2:",
            "risk: secret.md:5:",
            "risk: unseen.md:4: unseen has invisible characters (U+E0041)",
            "warning: second.md:1: second is a near-duplicate of first",
            "warning: soon.md:1: soon expires",
            "warning: hidden.html:1: it has hidden text",
            "ignored: manual.pdf:1: PDF and Word files are left out; to serve them, set data.documents",
            "6 articles are served; 0 withheld as unapproved, 4 faulty, 3 ignored",
        ],
    );
    assert!(!report.contains(&key));
}

#[test]
fn pipes_and_links_are_never_served_and_never_hang() {
    let site = Site::of(&[("..2027/page.md", "# Page\n\nText."), ("own.md", "# Own\n\nWords.")]);
    site.write("outside/page.md", "# Outside\n\nText.");
    for (link, target) in [
        ("loop", "loop"),
        ("up", "."),
        ("out", "../outside"),
        ("out.md", "../outside/page.md"),
        ("alias.md", "own.md"),
        ("..data", "..2027"),
        ("page.md", "..data/page.md"),
    ] {
        symlink(target, site.path("data").join(link)).unwrap();
    }
    rustix::fs::mkfifoat(rustix::fs::CWD, site.path("data/pipe.md"), 0o600.into()).unwrap();
    let (ids, problems) = site.check();
    assert_eq!(ids, json!(["own", "page"]));
    assert_has(
        &problems,
        &[
            "fault: loop:",
            "fault: out:1: it is a link out",
            "fault: out.md:",
            "fault: pipe.md:",
            "ignored: up:",
        ],
    );
}

#[test]
fn each_limit_refuses_one_file_and_the_rest_is_served() {
    let deep = |open: &str| open.repeat(100_000);
    let site = Site::of(&[
        ("good.md", "# Good\n\nText."),
        ("deep.html", &deep("<div>")),
        ("deep.json", &format!("[{{\"id\": 1, \"title\": {}", deep("["))),
        ("deep.md", &format!("---\na: {}\n---\nText", deep("["))),
        ("alias.md", "---\na: &a [x, x]\nb: [*a, *a]\n---\nText"),
        ("many.json", &format!("[{}0]", "0,".repeat(2_000_000))),
        (&format!("{}low.md", "d/".repeat(70)), "# Low\n\nText."),
    ]);
    std::fs::File::create(site.path("data/huge.csv")).unwrap().set_len(513 << 20).unwrap();
    let report = site.ctl(&["check"]).text(1);
    assert_has(
        &report,
        &[
            "256 levels",
            "2000000 entries",
            "64 folders",
            "512 MiB",
            "1 article is served; 0 withheld as unapproved, 7 faulty",
        ],
    );
}

#[test]
fn an_example_is_no_secret_and_repeats_are_told_once() {
    let examples = "# Connect\n\nUse `postgres://user:password@host`, `api_key=YOUR_KEY_123456` or AKIAIOSFODNN7EXAMPLE.";
    let real = format!("# Keys\n\nUse AKIA{} or AKIA{}.", "Q7".repeat(8), "R8".repeat(8));
    let report = Site::of(&[("examples.md", examples), ("real.md", &real)]).check().1;
    assert_has(&report, &["risk: real.md:3:", "(1 more like it)", "1 risk,"]);
}

#[test]
fn a_good_built_site_is_quiet() {
    let site = Site::of(&[
        ("search/search_index.json", r#"{"docs": [{"title": "A", "text": "B"}]}"#),
        ("package.json", r#"{"name": "help", "description": "Our help"}"#),
        ("versions.json", r#"["1.0"]"#),
        ("menu.json", r#"[{"title": "Home", "url": "/"}]"#),
        ("robots.txt", "User-agent: *\nAllow: /"),
        ("_sources/a.rst.txt", "A\n===\nText."),
        ("keys.md", "# Keys\n\nUse sk_live_51HqLyjWDarjtT1zdp7… or token=Zq81kfLw0p..."),
    ]);
    for name in ["a", "b", "c", "d"] {
        site.write(
            &format!("data/{name}.html"),
            format!("<div hidden>Menu</div><h1>Page {name}</h1>On {name}."),
        );
        site.write(&format!("data/{name}.png"), "picture");
    }
    let report = site.ctl(&["check", "--strict"]).text(0);
    assert_has(
        &report,
        &["5 articles are served", "10 ignored", "ignored: a.png:1:", "(3 more like it"],
    );
    assert!(!report.contains("b.png"));
    assert_has(&site.ctl(&["check", "--json"]).text(0), &["b.png"]);
}

#[test]
fn a_list_of_articles_with_a_mistake_is_a_fault() {
    let site = Site::of(&[
        ("a.json", r#"[{"id": "a", "title": "Refunds", "bdoy": "Ask."}]"#),
        (
            "b.json",
            r#"[{"frage": "Wie?", "antwort": "Schreiben Sie uns bitte eine kurze Nachricht."}]"#,
        ),
        ("c.json", r#"{"entries": [{"title": "Refunds", "body": "Ask."}]}"#),
    ]);
    assert_has(&site.check().1, &["fault: a.json", "fault: b.json", "fault: c.json"]);
}

#[test]
fn a_paged_export_has_a_warning_until_it_is_whole() {
    let site = Site::empty();
    for (page, next, is_whole) in [(1, Some(2), false), (3, None, false), (2, Some(3), true)] {
        let next = next.map(|next: u8| format!("https://x.test/articles?page={next}"));
        let entry =
            article(&format!("a{page}"), &format!("Title {page}"), &format!("Text {page}."));
        site.write(
            &format!("data/{page}.json"),
            json!({"articles": [entry], "page": page, "next_page": next}).to_string(),
        );
        assert_eq!(site.check().1.contains("longer export"), !is_whole);
    }
}
