//! Which articles are translations of one another, and which of them are served.

use crate::harness::*;
use serde_json::{Value, json};
use std::collections::BTreeMap;

const EN: &str = "# Pay\n\nOpen the app and choose the card that you want to use.\n";
const FR: &str = "# Payer\n\nOuvrez la page et choisissez la carte que vous voulez.\n";
const IT: &str = "# Pagare\n\nApri la pagina e scegli la carta che vuoi usare per il pagamento.\n";
const HR: &str = "# Plaćanje\n\nOtvorite aplikaciju pa odaberite karticu kojom želite platiti.\n";
const JA: &str = "# 支払い\n\nアプリを開いてカードを選びます。\n";

/// Each family as "id:language id:language", with " | " between families.
fn families(site: &Site) -> String {
    let report: Value = serde_json::from_str(&site.ctl(&["check", "--json"]).stdout).unwrap();
    let mut families: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for article in report["articles"].as_array().unwrap() {
        let [family, id, language] =
            ["family", "id", "language"].map(|key| article[key].as_str().unwrap_or_default());
        families.entry(family).or_default().push(format!("{id}:{language}"));
    }
    families.values().map(|members| members.join(" ")).collect::<Vec<_>>().join(" | ")
}

#[test]
fn the_usual_layouts_make_families() {
    let docusaurus = "i18n/fr/docusaurus-plugin-content-docs/current/a.md";
    let [with_id_en, with_id_fr] = [EN, FR].map(|page| format!("---\nid: pay\n---\n{page}"));
    let [keyed_en, keyed_fr] = [EN, FR].map(|page| format!("---\ntranslationKey: k\n---\n{page}"));
    for (files, expected) in [
        (&[("en/a.md", EN), ("fr/a.md", FR), ("fr/b.md", FR)][..], "en/a:en fr/a:fr | fr/b:fr"),
        (&[("x/hr/a.md", HR), ("x/it/a.md", IT), ("x/a.md", EN)], "x/a:en x/hr/a:hr x/it/a:it"),
        (&[("a.md", EN), ("a.ja.md", JA), ("a.fr-CA.md", FR)], "a:en a.fr-CA:fr-CA a.ja:ja"),
        (&[("a.md", EN), ("a-it.md", IT), ("a_fr.md", FR)], "a:en a-it:it a_fr:fr"),
        (&[("content/a.md", EN), ("content.fr/a.md", FR)], "content.fr/a:fr content/a:en"),
        (&[("a/en.md", EN), ("a/fr.md", FR)], "a/en:en a/fr:fr"),
        (&[("docs/a.md", &with_id_en), (docusaurus, &with_id_fr)], "pay:en pay:fr"),
        (&[("pay.md", &keyed_en), ("payer.md", &keyed_fr)], "pay:en payer:fr"),
        (
            &[
                ("faq.en.csv", "id,question,answer\n1,Pay?,Open the app.\n2,Leave?,Close it.\n"),
                ("faq.fr.csv", "id,question,answer\n1,Payer ?,Ouvrez la page.\n"),
            ],
            "1:en 1:fr | 2:en",
        ),
    ] {
        assert_eq!(families(&Site::of(files)), expected);
    }
}

#[test]
fn a_false_friend_is_no_language() {
    let terse = "# VPN\n\nRestart.\n";
    for files in [
        [("it/a.md", EN), ("hr/a.md", EN), ("a.md", EN)],
        [("it/a.md", FR), ("hr/a.md", FR), ("id/a.md", FR)],
        [("it/a.md", terse), ("hr/a.md", terse), ("no/a.md", terse)],
        [("fix.md", EN), ("fix-it.md", EN), ("fix-id.md", EN)],
        [("ship/uk.md", EN), ("ship/de.md", EN), ("ship/fr.md", EN)],
    ] {
        let found = families(&Site::of(&files));
        assert_eq!(found.matches(": | ").count(), 2, "{found}");
        assert!(found.ends_with(':'), "{found}");
    }
}

#[test]
fn a_family_has_one_article_in_each_language() {
    let keyed = |language| format!("---\ntranslationKey: k\nlang: {language}\n---\n{EN}");
    let site = Site::of(&[("a.md", &keyed("en")), ("b.md", &keyed("EN")), ("c.md", &keyed("fr"))]);
    assert_eq!(families(&site), "a:en c:fr | b:EN");
    let problems = site.check().1;
    assert_has(&problems, &["b has the translation key of a", "b is a near-duplicate of a"]);
    assert!(!problems.contains("c is a near-duplicate"), "{problems}");
}

fn entry(id: &str, more: Value) -> Value {
    let mut entry = article(id, "Title", &format!("Text {more}"));
    entry.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    entry
}

#[test]
fn an_id_is_shared_only_between_stated_languages() {
    let site = Site::with(json!([
        entry("a", json!({ "locale": "fr" })),
        entry("a", json!({ "locale": "en-us" })),
        entry("b", json!({ "locale": "fr" })),
        entry("b", json!({})),
        entry("c", json!({ "locale": "fr" })),
        entry("c", json!({ "locale": "Français" })),
        entry("c", json!({ "locale": "de" })),
    ]));
    assert_eq!(families(&site), "a:en-us a:fr | c:de");
    assert_eq!(site.check().1.matches("duplicate id").count(), 4);
}

#[test]
fn zendesk_translations_need_their_own_approval_and_their_articles() {
    let text = |id: &str, locale: &str, draft: bool| {
        entry("9", json!({ "source_id": id, "locale": locale, "draft": draft }))
    };
    let parent = |id: &str, draft: bool, segment: Value| {
        let inside = [text(id, "en", false), text(id, "fr", false), text(id, "de", true)];
        entry(
            id,
            json!({ "locale": "en", "draft": draft, "user_segment_id": segment, "translations": inside }),
        )
    };
    let site = Site::with(json!({
        "articles": [parent("1", false, json!(null)), parent("2", true, json!(null)), parent("3", false, json!(7))],
        "translations": [text("1", "es", false), text("2", "es", false), text("3", "es", false), text("4", "es", false)],
    }));
    assert_eq!(families(&site), "1:en 1:es 1:fr");
    assert_has(&site.check().1, &["in de, 1 is withheld", "1 translations are withheld"]);
}

#[test]
fn intercom_translations_need_a_published_state() {
    let text = |state: &str| json!({ "title": "Titre", "body": "<p>Texte</p>", "state": state });
    let content = json!({
        "type": "article_translated_content", "ar": null, "en": text("published"),
        "fr": text("published"), "de": text("draft"), "es": { "title": "T", "body": "B" },
    });
    let parent = |id: &str, state: &str| {
        entry(
            id,
            json!({ "state": state, "default_locale": "en", "help_center_audience": "everyone", "translated_content": content }),
        )
    };
    let site = Site::with(json!({ "data": [parent("1", "published"), parent("2", "draft")] }));
    assert_eq!(families(&site), "1:en 1:fr");
}

#[test]
fn freshdesk_and_servicenow_have_a_record_for_each_language() {
    let freshdesk = |language: &str, status: u8| {
        let hierarchy = json!([{ "data": { "language": language } }]);
        json!({ "id": 1, "title": "T", "description": "B", "status": status, "folder_visibility": 1, "hierarchy": hierarchy })
    };
    let site = Site::with(json!([freshdesk("en", 2), freshdesk("fr", 2), freshdesk("de", 1)]));
    assert_eq!(families(&site), "1:en 1:fr");

    let record = |number: &str, language: &str, state: &str, parent: &str| {
        json!({
            "number": number, "sys_id": format!("s{number}"), "short_description": "T", "text": "B",
            "language": language, "workflow_state": state, "roles": "", "parent": { "link": "l", "value": parent },
        })
    };
    let site = Site::with(json!({ "result": [
        record("1", "en", "published", ""), record("2", "fr", "published", "s1"),
        record("3", "en", "retired", ""), record("4", "fr", "published", "s3"),
    ] }));
    assert_eq!(families(&site), "1:en 2:fr");
}

#[test]
fn the_catalogue_lists_a_shared_id_once_across_pages() {
    let ids: Vec<String> = (10..70).map(|number| format!("kb-{number}")).collect();
    let both = |id: &String| ["en", "fr"].map(|locale| entry(id, json!({ "locale": locale })));
    let site = Site::with(ids.iter().flat_map(both).collect()).open();
    let mut server = site.set("limits.max_reply_bytes = 1024").serve();
    let (mut listed, mut next) = (Vec::new(), json!("kb://catalog"));
    while !next.is_null() {
        let contents =
            server.request("resources/read", json!({ "uri": next }))["result"]["contents"].take();
        let item = |at: usize| {
            serde_json::from_str::<Value>(contents[at]["text"].as_str().unwrap_or("null")).unwrap()
        };
        listed.extend(item(0).as_array().unwrap().iter().map(|entry| entry["id"].clone()));
        next = item(1)["next"].take();
    }
    assert_eq!(json!(listed), json!(ids));
}

#[test]
fn a_shared_word_or_script_does_not_choose_the_language() {
    let mut session = Site::of(&[
        ("en/pay.md", "# Apple Pay\n\nYou can use it in the app."),
        ("ja/pay.md", "# Apple Pay\n\nアプリでご利用いただけます。"),
        ("zh/pay.md", "# Apple Pay\n\n您可以在应用中使用。"),
        ("alerts.md", "# Turn on alerts\n\nClick on Settings."),
    ])
    .serve();
    for (query, language) in [("Apple Pay 怎么办", "zh"), ("Apple Pay できますか", "ja")] {
        assert_eq!(session.search(query)[0]["language"], language);
    }
    assert_ne!(session.search("alerts")[0]["language"], "fr");
}

#[test]
fn zendesks_source_locale_names_the_original() {
    let record = |locale, draft| {
        let more = json!({ "locale": locale, "source_locale": "fr", "draft": draft, "user_segment_id": null });
        json!({ "articles": [entry("1", more)] }).to_string()
    };
    let served = |french, english| {
        let site = Site::of(&[
            ("fr.json", &record("fr", french)),
            ("en.json", &record("en-us", english)),
            ("a.md", "# A\n\nText."),
        ]);
        site.check().0
    };
    assert_eq!([served(false, true), served(true, false)], [json!(["1", "a"]), json!(["a"])]);
}
