//! `supportkb report`: its lists, periods, and what the log can vouch for.

use crate::feedback::ALL_TOOLS;
use crate::harness::*;
use serde_json::{Value, json};
use std::io::Write;

fn report(site: &Site, arguments: &[&str]) -> Value {
    site.ctl(&[&["report", "--json"], arguments].concat()).json(0)
}

fn of(report: &Value, list: &str, key: &str) -> Value {
    column(report[list].as_array().unwrap(), key)
}

/// A run with a start, a search on each of these days of January, and a stop.
fn run(id: &str, client: &str, searches: &[(u8, &str)]) -> Vec<String> {
    let start = json!({ "event": "start", "policy_digest": "sha256:1", "sandbox": { "landlock": true, "seccomp": true } });
    let calls = searches.iter().map(|(day, outcome)| {
        (*day, json!({ "event": "call", "client": client, "outcome": outcome, "article_ids": ["kb-001"] }))
    });
    let stop = (searches.last().unwrap().0, json!({ "event": "stop" }));
    let events = [(searches[0].0, start)].into_iter().chain(calls).chain([stop]);
    let line = |((day, own), seq): ((u8, Value), u8)| {
        let mut event = json!({ "time": format!("2020-01-{day:02}T12:00:{seq:02}.000Z"), "run_id": id, "seq": seq });
        event.as_object_mut().unwrap().extend(own.as_object().unwrap().clone());
        format!("{event}\n")
    };
    events.zip(1..).map(line).collect()
}

fn gzipped(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn the_lists_say_what_to_write_to_fix_and_to_review() {
    let soon = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(100);
    let site = Site::of(&[
        ("plans.md", "# Plans\n\nEach plan has storage. A refund or a coupon is for the sales team.\n\n## Ending it\n\nOpen Settings and choose Stop."),
        ("a.md", "# Printer setup at home\n\nPlug the cable in."),
        ("b.md", "# Printer setup at work\n\nAsk for a badge."),
        ("offer.md", &format!("---\nexpires: {soon}\ntitle: <script>alert(1)</script> & offer\n---\nHalf price.")),
    ])
    .set(&format!("{ALL_TOOLS}\nlog.query = 'catalog_words'\ndata.url = 'https://help.example.org/{{path}}'"));
    let mut session = site.serve();
    session.search("terminate membership");
    session.result(
        "cite_article",
        json!({ "article_id": "plans", "quote": "Open Settings and choose Stop." }),
    );
    for question in [
        "Zoe wants a refund quickly",
        "refund my purchase today",
        "is a partial refund allowed",
        MARS,
    ] {
        session.search(question);
    }
    (0..2).for_each(|_| drop(session.search("printer setup")));
    for outcome in ["outdated", "helped"] {
        session.result("report_answer", json!({ "article_id": "a", "outcome": outcome }));
    }
    session.finish();
    let found = report(&site, &["--html", "report.html"]);
    let first = &found["to_write"][0];
    assert_eq!(json!([first["count"], first["words"]]), json!([3, ["refund"]]), "{found:#}");
    assert_eq!(of(&found, "to_fix", "kind"), json!(["reported", "tie", "cited_after_abstention"]));
    assert_eq!(of(&found, "to_fix", "count"), json!([1, 2, 1]));
    assert_eq!(
        found["to_fix"][2]["articles"][0]["url"],
        "https://help.example.org/plans#ending-it"
    );
    assert_eq!(found["searches"]["cited"], 1);
    let unanswered: u64 =
        of(&found, "to_write", "count").as_array().unwrap().iter().flat_map(Value::as_u64).sum();
    assert_eq!(found["searches"]["abstained"], unanswered + 1);
    assert_eq!(
        of(&found, "to_review", "kind"),
        json!(["expiring", "never_served", "never_served", "never_served"])
    );
    assert_eq!(found["clients"]["local"]["refusals"], json!({}));

    let page = site.read("report.html");
    assert_has(
        &page,
        &[
            "To write",
            "&lt;script&gt;",
            "href=\"https://help.example.org/plans#ending-it\"",
            "<svg",
        ],
    );
    assert!(!["<script", "src=", "url(", "Zoe", "zoe"].iter().any(|part| page.contains(part)));
    assert_has(
        &site.ctl(&["report"]).text(0),
        &[
            "To write:\n  1. refund: 3 unanswered searches",
            "(plans#ending-it, ",
            "phrasings.toml",
            "is withdrawn on",
        ],
    );
    site.write("data/a.md", "# Printer setup at home\n\nUse Wi-Fi.");
    assert_has(&site.ctl(&["report"]).text(0), &["has changed since the last report"]);
}

#[test]
fn a_dictionary_names_a_subject_that_no_article_mentions() {
    let site = Site::of(&[
        ("a.md", "# Request an invoice\n\nSend a request."),
        ("b.md", "# Track an order\n\nOpen the order."),
        ("c.md", "# Change your plan\n\nPick a plan."),
    ])
    .set("log.query = 'catalog_words'\nlog.dictionary = 'words'");
    site.write("words", "refund\nrefunds\nshoes\nunused\ndamaged\nweather\nparcel\n");
    let mut session = site.serve();
    for question in [
        "the weather for my parcel",
        "How do I request a refund for shoes?",
        "refund of a damaged order",
        "Refunds for an unused plan",
        "can I get a refund",
    ] {
        session.search(question);
    }
    let first = &report(&site, &[])["to_write"][0];
    assert_eq!(json!([first["count"], first["words"][0]]), json!([4, "refund"]), "{first:#}");
}

#[test]
fn it_leads_with_what_waits_what_is_stale_and_what_to_write() {
    let source =
        |name| format!("{{ name = '{name}', kind = 'website', url = 'http://127.0.0.1/' }}");
    let sources = ["fresh", "old", "unpulled"].map(source).join(", ");
    let site = Site::sample().set(&format!("data.lock = 'text'\nsources = [{sources}]"));
    site.write("data/hours.md", "# Hours\n\nNine to six.");
    site.ctl(&["approve", "--all"]).text(0);
    site.write("data/hours.md", "# Hours\n\nNine to five.");
    site.write("data/new.md", "---\ntitle: <b>Kayaks</b>\n---\nPaddle.");
    site.write("data/internal/plan.md", "# Layoffs\n\nSoon.");
    site.write("data/fresh/.supportkb.pulled", jiff::Timestamp::now().to_string());
    site.write("data/old/.supportkb.pulled", "2020-01-02T00:00:00Z");
    site.write("logs/calls.log", run("a", "local", &[(1, "abstained"), (1, "abstained")]).concat());

    let found = report(&site, &["--html", "report.html"]);
    assert_eq!(
        of(&found, "this_week", "kind"),
        json!(["waiting", "stale_source", "stale_source", "subjects"])
    );
    assert_eq!(of(&found["this_week"][0], "articles", "id"), json!(["new", "hours"]));
    let (text, page) = (site.ctl(&["report"]).text(0), site.read("report.html"));
    assert!(
        text.starts_with(
            "This week:\n  1. 3 articles wait for approval: 1 new, 1 changed, 1 doubted"
        ),
        "{text}"
    );
    for shown in [&text, &page] {
        let lead = shown.split("To write").next().unwrap();
        assert_has(lead, &["Kayaks", "last pulled on 2020-01-02", "never pulled", "(2 searches)"]);
        assert!(!shown.contains("Layoffs") && !shown.contains("source fresh"), "{shown}");
    }
    assert_has(&page, &["&lt;b&gt;Kayaks"]);
    assert!(!report(&site, &["--client", "local"]).to_string().contains("Kayaks"));
}

#[test]
fn unserved_articles_are_only_counted_until_there_are_enough_calls() {
    let site =
        Site::with(json!([article("kb-001", "Hours", "Nine."), article("b", "Kayaks", "Paddle.")]));
    for (calls, is_enough) in [(9, false), (10, true)] {
        site.write("logs/calls.log", run("a", "local", &vec![(1, "grounded"); calls]).concat());
        let found = report(&site, &["--html", "report.html"]);
        assert_eq!(found["never_served"], json!({ "count": 1, "enough_calls": is_enough }));
        assert_eq!(of(&found, "to_review", "subject"), json!(["Kayaks"]));
        for shown in [site.ctl(&["report"]).text(0), site.read("report.html")] {
            assert_eq!(shown.contains("Kayaks"), is_enough, "{shown}");
            assert_eq!(shown.contains("1 article was never served"), !is_enough, "{shown}");
        }
    }
}

#[test]
fn on_http_a_quote_answers_only_a_search_that_listed_its_article() {
    let site = Site::sample();
    let mut session = site.serve_http();
    session.search(MARS);
    session.result(
        "cite_article",
        json!({ "article_id": "kb-109", "quote": "Edit the address, and choose Save." }),
    );
    let found = report(&site, &[]);
    assert_eq!(json!([found["to_fix"], of(&found, "to_write", "count")]), json!([[], [1]]));
}

#[test]
fn a_period_and_a_client_are_compared_with_the_period_before() {
    let site = Site::sample();
    let desk = run(
        "a",
        "desk",
        &[
            (1, "abstained"),
            (3, "abstained"),
            (4, "grounded"),
            (5, "abstained"),
            (6, "abstained"),
            (7, "grounded"),
        ],
    );
    site.write("logs/calls.log", desk.concat() + &run("b", "web", &[(6, "abstained")]).concat());
    let found =
        report(&site, &["--since", "2020-01-05", "--until", "2020-01-06", "--client", "desk"]);
    assert_eq!(of(&found, "by_day", "day"), json!(["2020-01-05", "2020-01-06"]));
    assert_eq!(
        json!([found["abstention_rate"], found["before"]["abstention_rate"]]),
        json!([1.0, 0.5])
    );
    assert_eq!(
        json!([of(&found, "to_write", "count"), of(&found, "to_write", "before")]),
        json!([[2], [1]])
    );
    assert_eq!(found["vouched"], json!([["2020-01-05T00:00:00.000Z", "2020-01-07T00:00:00.000Z"]]));
    assert_eq!(report(&site, &["--since", "2020-01-06T13:00:00+01:00"])["calls"], 3);
    assert_has(
        &site.ctl(&["report", "--since", "-7d"]).text(0),
        &["no event for this period", "cannot vouch for any"],
    );
    for (arguments, cause) in [
        (&["--client", "dsek"][..], "desk, web"),
        (&["--since", "01/05/2020"], "2027-01-31"),
        (&["--since", "é"], "2027-01-31"),
        (&["--since", "1d", "--until", "2d"], "swap"),
        (&["--html", "policy.toml"], ".html"),
    ] {
        assert_has(&site.ctl(&[&["report"], arguments].concat()).error(), &[cause]);
    }
}

#[test]
fn every_form_of_the_log_gives_the_same_report() {
    let (site, lines) =
        (Site::sample(), run("a", "local", &[(1, "abstained"), (2, "grounded"), (3, "grounded")]));
    site.write("plain", lines.concat());
    let clean = report(&site, &["plain"]);
    let each = |form: fn(&str) -> String| {
        lines.iter().map(|line| form(line.trim_end())).collect::<String>().into_bytes()
    };
    for form in [
        gzipped(&lines.concat()),
        [gzipped(&lines[..2].concat()), gzipped(&lines[2..].concat())].concat(),
        lines.iter().rev().cloned().collect::<String>().into_bytes(),
        each(|line| format!("\u{feff}{line}\r\n")),
        format!("\u{feff}{}", lines.concat()).encode_utf16().flat_map(u16::to_le_bytes).collect(),
        each(|line| format!("{}\n", json!({ "MESSAGE": line, "_PID": "1" }))),
        each(|line| format!("__CURSOR=s=1\n_PID=1\nMESSAGE={line}\n\n")),
        each(|line| format!("Jan 01 12:00:00 host supportkb[1]: {line}\n")),
    ] {
        site.write("form", form);
        assert_eq!(report(&site, &["form"]), clean);
    }
    site.write("logs/calls.log-20200101.gz", gzipped(&lines[..2].concat()));
    site.write("logs/calls.log.1", lines[1..4].concat());
    site.write("logs/calls.log", &lines[4]);
    site.write("logs/calls.log.notes", "not a log");
    assert_eq!(report(&site, &[]), clean);
    site.write("cut.gz", &gzipped(&lines.concat())[..60]);
    assert_has(&site.ctl(&["report", "cut.gz"]).error(), &["cut.gz", "damaged"]);
    site.write("logs/calls.log.2.xz", b"\xfd7zXZ\0");
    assert_has(&site.ctl(&["report"]).error(), &["calls.log.2.xz", "unpack"]);
}

#[test]
fn a_stretch_within_one_second_is_not_shown() {
    let site = Site::sample();
    site.write("log", run("a", "local", &[(1, "grounded"), (3, "grounded")]).concat());
    let last = report(&site, &["log"])["vouched"][0][1].as_str().unwrap()[..19].to_owned();
    let until = format!("{last}.900Z");
    assert_eq!(
        report(&site, &["log", "--until", &until])["not_vouched"].as_array().unwrap().len(),
        1
    );
    let text = site.ctl(&["report", "log", "--until", &until]).text(0);
    assert!(text.contains("It vouches") && !text.contains("cannot vouch"), "{text}");
}

#[test]
fn it_vouches_only_for_what_the_log_shows() {
    let (site, lines) =
        (Site::sample(), run("a", "local", &[(1, "grounded"), (2, "grounded"), (3, "grounded")]));
    let days = |log: String| {
        site.write("log", log);
        let vouched: Vec<(String, String)> =
            serde_json::from_value(report(&site, &["log"])["vouched"].take()).unwrap();
        vouched
            .iter()
            .map(|(from, to)| format!("{}-{}", &from[8..10], &to[8..10]))
            .collect::<Vec<_>>()
    };
    assert_eq!(days(lines.concat()), ["01-03"]);
    assert_eq!(days(lines.concat().replace(&lines[2], "")), ["01-01", "03-03"]);
    assert!(days(lines.concat().replace("\"landlock\":true", "\"landlock\":false")).is_empty());
    assert!(days(lines[1..].concat()).is_empty());
    let text = site.ctl(&["report", "log"]).text(0);
    assert_has(&text, &["cannot vouch for any part", "Runs with no start event"]);
    assert!(!text.contains("none"), "{text}");
}

#[test]
fn a_quote_answers_a_search_across_a_rotation_in_any_order_of_files() {
    let (site, lines) = (Site::sample(), run("a", "local", &[(1, "abstained"), (1, "verified")]));
    site.write("old", lines[..2].concat());
    site.write("new", lines[2..].concat());
    assert_eq!(report(&site, &["new", "old"])["searches"]["cited"], 1);
}

#[test]
fn silence_proves_neither_a_sandbox_nor_an_unused_article() {
    let (site, first) = (Site::sample(), run("a", "local", &[(1, "grounded")]));
    let unconfined = first[..2].concat().replace("\"landlock\":true", "\"landlock\":false");
    site.write("log", unconfined + &run("b", "local", &[(20, "grounded")]).concat());
    let week = report(&site, &["log", "--since", "2020-01-05", "--until", "2020-01-12"]);
    assert_eq!((&week["vouched"], &week["to_review"]), (&json!([]), &json!([])));
    assert_eq!(
        (&week["unconfined_runs"], &week["runs_without_stop"]),
        (&json!(["a"]), &json!(["a"]))
    );
    assert_eq!(
        report(&site, &["log", "--since", "2020-02-01", "--until", "2020-02-14"])["before"]["partial"],
        true
    );
    assert_has(&site.ctl(&["report", "log", "--since", "2999-01-01"]).error(), &["future"]);
}

#[test]
fn failures_of_the_server_are_counted() {
    let site = Site::sample();
    site.write(
        "log",
        run("a", "local", &[(1, "grounded")]).concat().replace("\"call\"", "\"panic\""),
    );
    assert_eq!(report(&site, &["log"])["incidents"], json!({ "panic": 1 }));
    assert_has(&site.ctl(&["report", "log"]).text(0), &["Internal errors of the server: 1"]);
}
