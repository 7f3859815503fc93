//! Whatever marks a text as not for the public, at whichever level of whichever format.

use crate::harness::*;
use serde_json::{Map, Value, json};

/// Fields that each withhold an article from the public.
const RESTRICTIONS: [(&str, &str); 27] = [
    ("draft", "true"),
    ("Status", "In review"),
    ("status", "aproved"),
    ("published", "no"),
    ("publish", "false"),
    ("expiryDate", "2001-02-03"),
    ("valid_to", "2001-02-03"),
    ("publish_date", "2999-02-03"),
    ("scheduled_publish_at", "9999999999"),
    ("audience", "staff"),
    ("Visibility", "agents"),
    ("audiense", "staff"),
    ("drfat", "yes"),
    ("access", "partners"),
    ("internal", "yes"),
    ("is_confidential", "true"),
    ("staff_only", "true"),
    ("public", "false"),
    ("user_segment_id", "42"),
    ("folder_visibility", "3"),
    ("help_center_audience", "all_users"),
    ("groups", "admin"),
    ("password", "abc"),
    ("deleted_at", "2001-02-03"),
    ("stage", "draft"),
    ("visible_for", "agents"),
    ("ai_chatbot_availability", "false"),
];
/// None of these lifts a restriction.
const PERMISSIONS: [(&str, &str); 5] = [
    ("state", "published"),
    ("approved", "yes"),
    ("audiences", "public"),
    ("archived", "no"),
    ("expires", "2999-01-31"),
];
const LEVELS: usize = 17;

type Fields<'a> = &'a [(&'a str, &'a str)];

/// The files of a folder that holds `text`. `marked` is at one level, and `own` on the article.
fn folder(level: usize, marked: Fields, own: Fields, text: &str) -> Vec<(&'static str, String)> {
    let object = |fields: Fields| {
        fields.iter().map(|(name, value)| ((*name).to_owned(), json!(value))).collect::<Map<_, _>>()
    };
    let with = |mut base: Value, fields: Fields| {
        base.as_object_mut().unwrap().extend(object(fields));
        base
    };
    let page = |front: Value| format!("---\n{front}\n---\n# Heading\n\n{text}\n");
    let row = |more: Value| with(with(more, &[("title", "Heading"), ("body", text)]), own);
    let both = [own, marked].concat();
    let each = |line: fn(&str, &str) -> String| {
        both.iter().map(|(name, value)| line(name, value)).collect::<String>()
    };
    let below = ("deep/page.md", page(with(json!({}), own)));
    let index = |front: Value| format!("---\n{front}\n---\n# Index\n\nContents.\n");
    match level {
        0 => vec![("a.md", page(with(json!({}), &both)))],
        1 => vec![("a.mdx", page(with(json!({ "params": object(marked) }), own)))],
        2 => vec![(
            "a.md",
            format!(
                "+++\n{}+++\n# Heading\n\n{text}",
                each(|name, value| format!("{name} = '{value}'\n"))
            ),
        )],
        3 => vec![(
            "a.html",
            format!(
                "{}<h1>Heading</h1><p>{text}",
                each(|name, value| format!("<meta name={name} content='{value}'>"))
            ),
        )],
        4 => vec![(
            "A 00112233445566778899aabbccddeeff.md",
            format!("# Heading\n\n{}\n{text}", each(|name, value| format!("{name}: {value}\n"))),
        )],
        5 => vec![(
            "a.csv",
            format!(
                "Title,Body{}\nHeading,{text}{}\n",
                each(|name, _| format!(",{name}")),
                each(|_, value| format!(",{value}"))
            ),
        )],
        6 => vec![("a.jsonl", row(with(json!({}), marked)).to_string())],
        7 => vec![(
            "a.json",
            json!([row(json!({ "metadata": { "fields": object(marked) } }))]).to_string(),
        )],
        8 => vec![("a.json", with(json!({ "articles": [row(json!({}))] }), marked).to_string())],
        9 => {
            let translation = row(json!({ "locale": "fr" }));
            let original = json!({ "title": "Original", "body": "Text.", "locale": "en", "translations": [translation] });
            vec![("a.json", json!([with(original, marked)]).to_string())]
        }
        10 => vec![below, ("index.md", index(with(json!({}), marked)))],
        11 => {
            vec![below, ("_index.md", index(json!({ "cascade": [{ "params": object(marked) }] })))]
        }
        12 => vec![below, (".meta.yml", with(json!({}), marked).to_string())],
        13 => vec![
            below,
            ("_index.md", format!("{}\nContents.", json!({ "cascade": object(marked) }))),
        ],
        14 => {
            let sections = [with(json!({ "id": 4 }), marked)];
            vec![(
                "a.json",
                json!({ "articles": [row(json!({ "section_id": 4 }))], "sections": sections })
                    .to_string(),
            )]
        }
        15 => {
            let lines: String =
                marked.iter().map(|(name, value)| format!("{name}: {value}\n")).collect();
            vec![
                below,
                (
                    "deep 00112233445566778899aabbccddeeff.md",
                    format!("# Parent\n\nNote: one\ntwo\n{lines}\nText."),
                ),
            ]
        }
        _ => vec![
            below,
            (
                "_config.yml",
                format!(
                    "defaults: [{}]",
                    json!({ "scope": { "path": "deep" }, "values": object(marked) })
                ),
            ),
        ],
    }
}

fn bodies(site: &Site) -> String {
    let mut session = site.serve();
    let ids = site.check().0;
    let texts = ids.as_array().unwrap().iter().flat_map(|id| {
        [json!({ "article_id": id }), json!({ "article_id": id, "language": "fr" })]
    });
    texts.map(|which| session.result("get_article", which)["body"].to_string()).collect()
}

#[test]
fn any_restriction_at_any_level_withholds_whatever_else_is_said() {
    let site = Site::empty().set("limits.calls_per_minute = 100000");
    let mut random = fastrand::Rng::with_seed(13);
    for level in 0..LEVELS {
        let mut some = || Vec::from_iter(PERMISSIONS.into_iter().filter(|_| random.bool()));
        let restricted = RESTRICTIONS.iter().map(|restriction| (Some(restriction), some()));
        // These two are served, so it is neither the level nor a permission that withholds.
        let open = [(None, Vec::new()), (None, PERMISSIONS.to_vec())];
        for (at, (restriction, own)) in restricted.chain(open).enumerate() {
            let text =
                format!("{}-{level}-{at}.", if restriction.is_some() { "Secret" } else { "Open" });
            let marked = Vec::from_iter(restriction.copied());
            for (name, content) in folder(level, &marked, &own, &text) {
                site.write(&format!("data/level{level}/case{at}/{name}"), content);
            }
        }
    }
    site.ctl(&["index"]).text(0);
    let served = bodies(&site);
    let leaks: Vec<&str> =
        served.match_indices("Secret").map(|(at, _)| &served[at..at + 12]).collect();
    assert!(leaks.is_empty(), "{leaks:?}");
    let index = std::fs::read(site.path("data/.supportkb.index")).unwrap();
    let index = String::from_utf8_lossy(&index);
    assert!(index.contains("Open-") && !index.to_lowercase().contains("secret"));
    for level in 0..LEVELS {
        for at in [RESTRICTIONS.len(), RESTRICTIONS.len() + 1] {
            assert_has(&served, &[&format!("Open-{level}-{at}.")]);
        }
    }
}

fn page(fields: &str) -> String {
    format!("---\n{fields}\n---\n# Zebra\n\nStripes.")
}

#[test]
fn a_restriction_is_an_audience_and_a_reader_needs_each() {
    let site = Site::of(&[
        ("open.md", &page("title: Open")),
        ("unlisted.md", &page("unlisted: true")),
        ("staff.md", &page("audience: staff\nvisibility: public")),
        ("both.md", &page("audience: [staff, partners]\nunlisted: true")),
    ]);
    assert_has(&site.check().1, &["(unlisted) is not in data.audiences; name it there"]);
    let site = site.set("data.audiences = ['public', 'unlisted']");
    assert_eq!(site.check().0, json!(["open", "unlisted"]));
    let site = site.set("data.audiences = ['staff']");
    assert_eq!(site.check().0, json!(["staff"]));
    assert_eq!(
        site.set("data.audiences = ['staff', 'unlisted']").check().0,
        json!(["both", "staff", "unlisted"])
    );
}

#[test]
fn what_only_resembles_a_marking_withholds_nothing() {
    let harmless = [
        "publisher: Us\nstats: none\noutdated: true\ncomments_disabled: true",
        "author: { name: A, status: retired, private: true }",
        "sidebar: { hidden: true }\nlayout: { title: { visible: false } }",
        "api: { status: 404 }\ninternational: true\ninternal_links: true\nrender_with_liquid: false",
        "access: everyone\ngroups: []\npassword: ''",
    ];
    let site = Site::of(&[
        ("index.md", &page("unlisted: true")),
        ("guide/_index.md", &page("build: { render: never }")),
        ("guide/prose.md", "# Setup\n\nAudience: administrators\nStatus: beta\n\nText."),
        (
            "reply.json",
            &json!({ "status": "ok", "articles": [article("wrapped", "T", "Text.")] }).to_string(),
        ),
    ]);
    harmless
        .iter()
        .enumerate()
        .for_each(|(at, fields)| site.write(&format!("data/{at}.md"), page(fields)));
    assert_eq!(site.check().0, json!(["0", "1", "2", "3", "4", "guide/prose", "wrapped"]));
}

#[test]
fn what_cannot_be_read_withholds_and_says_how_to_release_it() {
    let site = Site::of(&[
        ("faq.csv", "Question,Answer,Tags,Audience,Note\nWhole,Text,,\nCut,Text,a"),
        ("hr/_index.md", "---\ntitle: a: b\n---\nText."),
        ("hr/plan.md", "# Plan\n\nText."),
        ("empty/_index.md", ""),
        ("empty/page.md", "# Page\n\nText."),
        ("comment.md", "# Page\n\nText. {% comment %} More."),
    ])
    .set("data.exclude = ['_index.md']");
    let (ids, problems) = site.check();
    assert_eq!(ids, json!(["empty/page", "faq/whole"]));
    assert_has(
        &problems,
        &[
            "ends before the column `Audience`",
            "by hr/_index.md, which cannot be read",
            "never closed",
        ],
    );
}

#[test]
fn a_file_that_cannot_say_who_may_read_it_is_doubted() {
    let freshdesk = |id| json!({ "id": id, "folder_id": 4, "title": format!("T{id}"), "description": format!("Text {id}"), "status": 2 });
    let confluence = "<title>Wiki</title><div class=page-metadata>Author</div>\
        <div id=main-content class='wiki-content group'>Approved.</div><div class=pageSection>Remark</div>";
    let site = Site::of(&[
        ("desk.json", &json!([freshdesk(1), freshdesk(2)]).to_string()),
        ("wiki.html", confluence),
        ("quiet.md", &page("noindex: true")),
        ("drafts/about.md", "# About\n\nUnsent mail."),
    ]);
    let (ids, problems) = site.check();
    assert_eq!(ids, json!([]));
    assert_has(
        &problems,
        &[
            "has no `folder_visibility`",
            "a Confluence export",
            "`noindex` keeps it from search",
            "its folder is called \"drafts\"",
        ],
    );
}

#[test]
fn comments_and_conditional_blocks_are_not_served_and_code_is() {
    let text = "# T\n\nOne `%%` two. %% a %% Three.\n\n{% if visitor.x %}b{% if y %}c{% endif %}d{% else %}e{% endif %}Four \
        `{% if z %}`.\n\n%%\nf\n\n`g`\n";
    assert_eq!(
        Site::of(&[("a.md", text)]).serve().get("a")["body"],
        "One `%%` two.  Three.\n\n[missing text]Four `{% if z %}`."
    );
}

#[test]
fn tags_are_their_names_and_nothing_of_who_applied_them() {
    let tag = json!({ "type": "tag", "id": "1", "name": "billing", "applied_by": { "type": "admin", "id": "77" } });
    let entry = json!({ "id": "a", "title": "T", "body": "Text.", "tags": { "type": "tag.list", "tags": [tag] } });
    assert_eq!(Site::with(json!([entry])).serve().get("a")["tags"], json!(["billing"]));
}

#[test]
fn the_policy_can_require_approval_which_no_folder_gives() {
    let zendesk = json!([{ "id": 7, "title": "T", "body": "Text.", "draft": false, "user_segment_id": null }]);
    let site = Site::of(&[
        ("a/index.md", &page("status: approved")),
        ("a/silent.md", "# Silent\n\nText."),
        ("not-a-draft.md", &page("draft: false")),
        ("desk.json", &zendesk.to_string()),
    ]);
    let (ids, problems) = site.set("data.require_approval = true").check();
    assert_eq!(ids, json!(["7", "a/index"]));
    for id in ["a/silent", "not-a-draft"] {
        assert_has(
            &problems,
            &[&format!("{id} is withheld: data.require_approval is set; give it")],
        );
    }
}

#[test]
fn excluded_files_and_leftovers_are_no_articles() {
    let site = Site::of(&[
        ("mkdocs.yml", "x: &a !!python/name:b\ny: *a\ndraft_docs: |\n  wip/  # later\n"),
        (".mintignore", "*.old.mdx\n"),
    ]);
    for name in [
        "hours.md",
        "hours (A's conflicted copy 2026-01-02).md",
        "hours (Copie en conflit de A 2026-01-02).md",
        "hours.sync-conflict-20260102-101500-ABCDEFG.md",
        "hours_BACKUP_123.md",
        "hours - Copy.md",
        "hours (1).md",
        "hard copy.md",
        "v1/a.md",
        "v1/keep.md",
        "docs/guide/wip/a.md",
        "b.old.mdx",
    ] {
        site.write(&format!("data/{name}"), "# T\n\nText.");
    }
    let site = site.set("data.exclude = ['/v1/*', '!keep.md']");
    assert_eq!(site.check().0, json!(["hard copy", "hours", "v1/keep"]));
    assert_has(&site.set("data.exclude = ['a{']").refusal(), &["policy.toml:", ".gitignore"]);
}

#[test]
fn a_restriction_holds_in_an_object_a_script_or_an_index_that_is_no_article() {
    let site = Site::of(&[
        ("typed.md", &page("visibility: { type: private }")),
        (
            "plans.mdx",
            "# Plans\n\nOpen.\n\n{user.groups?.includes('staff') && (\n<p>Secret {name}</p>\n)}\n\nEnd.",
        ),
        ("staff.md", &page("audience: staff")),
        ("linked/a.md", &page("title: A")),
        ("other/_index.adoc", "---\ndraft: true\n---"),
        ("other/a.md", &page("title: A")),
        ("book/README.md", "---\naudience: staff: x\n---"),
        ("book/a.md", &page("title: A")),
    ]);
    std::os::unix::fs::symlink("../staff.md", site.path("data/linked/_index.md")).unwrap();
    let (ids, problems) = site.check();
    assert_eq!(ids, json!(["plans"]));
    assert_has(
        &problems,
        &[
            "typed is withheld: its audience (private)",
            "linked/a is withheld: by linked/_index.md",
            "other/a is withheld: by other/_index.adoc",
            "book/a is withheld: by book/README.md",
        ],
    );
    let served = bodies(&site);
    assert!(served.contains("End.") && !served.contains("Secret"), "{served}");
}
