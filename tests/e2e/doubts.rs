//! What other files say of an article: its original, its site, and the pages that include it.

use crate::harness::*;
use serde_json::json;
use std::fs;

const FILLER: (&str, &str) = ("z.md", "# Hours\n\nNine to six.");
const ENGLISH: &str = "# Refunds\n\nWe pay you back within five days of the return.";
const FRENCH: &str =
    "# Remboursement\n\nNous vous remboursons dans les cinq jours qui suivent le retour.";

fn with(fields: &str, text: &str) -> String {
    format!("---\n{fields}\n---\n{text}")
}

#[track_caller]
fn assert_serves(files: &[(&str, &str)], expected: &str) {
    let site = Site::of(&[files, &[FILLER]].concat());
    let (ids, problems) = site.check();
    assert_eq!(
        ids,
        json!(Vec::from_iter(expected.split_whitespace().chain(["z"]))),
        "{files:?}\n{problems}"
    );
    site.ctl(&["index"]).text(0);
    // Another file makes the server mix the stored articles with those that it reads.
    site.write("data/zz.md", "# Other\n\nText.");
    site.serve().get("z");
    assert_eq!(
        site.events("catalog")[0]["articles"],
        ids.as_array().unwrap().len() + 1,
        "{files:?}"
    );
}

#[test]
fn a_translation_goes_no_further_than_its_original() {
    assert_serves(
        &[
            ("en/a.md", &with("draft: true", ENGLISH)),
            ("en/b.md", ENGLISH),
            ("fr/a.md", FRENCH),
            ("fr/b.md", FRENCH),
            ("fr/c.md", FRENCH),
        ],
        "en/b fr/b fr/c",
    );
    for fields in ["audience: staff", "draft: true", "expires: 2001-01-01", "title: a: b"] {
        assert_serves(&[("en/a.md", &with(fields, ENGLISH)), ("fr/a.md", FRENCH)], "");
        assert_serves(&[("a.md", &with(fields, ENGLISH)), ("a.fr.md", FRENCH)], "");
        assert_serves(&[("a.md", ENGLISH), ("a.fr.md", &with(fields, FRENCH))], "a");
    }
    assert_serves(&[("en/a.md", ENGLISH), ("fr/a.md", &with("draft: true", FRENCH))], "en/a");
    assert_serves(&[("en/a.md", ENGLISH), ("fr/a.md", &with("audience: staff", FRENCH))], "");
    assert_serves(
        &[("en/a.md", ENGLISH), ("fr/a.md", &with("draft: true", FRENCH)), ("fr/b.md", FRENCH)],
        "fr/b",
    );
    assert_serves(
        &[
            ("en/hr/index.md", &with("audience: staff", ENGLISH)),
            ("en/hr/a.md", ENGLISH),
            ("fr/hr/a.md", FRENCH),
        ],
        "",
    );
    assert_serves(
        &[
            ("a.md", &with("lang: en\ntranslationKey: k\ndraft: true", ENGLISH)),
            ("b.md", &with("lang: fr\ntranslationKey: k", FRENCH)),
        ],
        "",
    );
    assert_serves(
        &[(
            "a.csv",
            "id,language,title,body,status\nx,en,Fees,Five,draft\nx,fr,Frais,Cinq,published\n",
        )],
        "",
    );
}

#[test]
fn a_mintlify_site_says_what_is_hidden_and_what_is_public() {
    let site = ("docs.json", r#"{"name": "Acme", "navigation": {"pages": ["a", "b"]}}"#);
    let (plain, hidden, public) = (
        with("title: A", "Text."),
        with("title: B\nhidden: true", "Text."),
        with("title: C\npublic: true", "Text."),
    );
    assert_serves(&[("a.mdx", &plain), ("b.mdx", &hidden)], "a b");
    assert_serves(&[site, ("a.mdx", &plain), ("b.mdx", &hidden)], "a");
    assert_serves(&[("m/docs.json", site.1), ("m/a.mdx", &plain), ("m/c.mdx", &public)], "m/c");
    let groups = r#"{"name": "Acme", "navigation": {"groups": [{"group": "Open", "public": true, "pages": ["g/a"]}, {"group": "Rest", "pages": ["b"]}]}}"#;
    assert_serves(&[("m/docs.json", groups), ("m/g/a.mdx", &plain), ("m/b.mdx", &plain)], "m/g/a");
}

#[test]
fn a_fragment_is_no_article_whatever_becomes_of_its_page() {
    let tag = "--8<-- \"codes.md\"\n";
    for page in [with("audience: staff", tag), with("title: a: b", tag), with("draft: true", tag)] {
        assert_serves(&[("a.md", &page), ("codes.md", "Secret.")], "");
    }
    assert_serves(&[("snippets/codes.md", "## Codes\n\nSecret.")], "");
    assert_serves(
        &[("a.md", &with("draft: true", tag)), ("codes.md", "## Codes\n\nPublic.")],
        "codes",
    );
    for is_indexed in [false, true] {
        let site =
            Site::of(&[FILLER, ("a.md", &with("audience: staff", tag)), ("codes.md", "Secret.")]);
        if is_indexed {
            site.ctl(&["index"]).text(0);
        }
        let mut session = site.serve();
        fs::remove_file(site.path("data/a.md")).unwrap();
        site.write("data/z.md", "# Hours\n\nLater.");
        assert_eq!(session.get("z")["body"], "Later.");
        assert_eq!(session.get("codes")["status"], "not_found");
    }
}

#[test]
fn emptying_a_folders_index_lifts_no_restriction() {
    for is_indexed in [false, true] {
        let files = [
            FILLER,
            ("hr/index.md", &with("audience: staff", ENGLISH)),
            ("hr/pay.md", ENGLISH),
            ("open/_index.md", ""),
            ("open/a.md", ENGLISH),
        ];
        let site = Site::of(&files);
        if is_indexed {
            site.ctl(&["index"]).text(0);
        }
        let mut session = site.serve();
        for (index, version, is_served) in
            [("", "One.", false), ("\n", "Two.", false), (ENGLISH, "Three.", true)]
        {
            site.write("data/hr/index.md", index);
            site.write("data/open/_index.md", "");
            site.write("data/z.md", format!("# Hours\n\n{version}"));
            assert_eq!(session.get("z")["body"], version);
            assert_eq!(session.get("hr/pay")["id"] == "hr/pay", is_served);
            assert_eq!(session.get("open/a")["id"], "open/a");
        }
    }
}

#[test]
fn an_untitled_file_in_a_folder_of_shared_text_is_no_article() {
    assert_serves(
        &[
            ("common/codes.md", "Use code 4."),
            ("common/fees.md", ENGLISH),
            ("loose.md", "Call us."),
        ],
        "common/fees loose",
    );
}

#[test]
fn a_translation_waits_with_an_original_that_is_to_come_or_doubted() {
    for (fields, served) in [
        ("publish_date: 2999-01-01", ""),
        ("publish_date: 2001-01-01", "a a.fr"),
        ("tags: [wip]", ""),
        ("noindex: true", "a.fr"),
    ] {
        assert_serves(&[("a.md", &with(fields, ENGLISH)), ("a.fr.md", FRENCH)], served);
    }
}

#[test]
fn a_page_takes_the_restriction_of_its_partials_folder_but_not_its_exclusion() {
    let page = ("a.md", "# A\n\n{% include_relative parts/b.md %}");
    let part = ("parts/b.md", "## Part\n\nText.");
    assert_serves(&[page, part, ("parts/.meta.yml", "audience: staff")], "");
    assert_serves(&[page, part, ("parts/.meta.yml", "noindex: true")], "a");
    assert_serves(&[page, part, (".mintignore", "parts/")], "a");
}

#[test]
fn a_doubt_is_given_with_its_cause_and_its_remedy() {
    let site = Site::of(&[("a.md", &with("tags: [wip]", ENGLISH)), FILLER]);
    assert_has(&site.check().1, &["name it to `supportkb approve`"]);
    assert_has(&site.ctl(&["approve", "a"]).text(0), &["one of its tags says \"wip\""]);
}
