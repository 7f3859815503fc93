//! Each article's link, and the links in its body.

use crate::harness::*;
use serde_json::{Value, json};

const PATTERN: &str = "data.url = 'https://h.example/docs/{path}/'";

fn urls(site: &Site) -> Value {
    column(site.ctl(&["check", "--json"]).json(0)["articles"].as_array().unwrap(), "url")
}

fn body(site: &Site, id: &str) -> String {
    site.serve().get(id)["body"].as_str().unwrap().to_owned()
}

#[test]
fn a_page_links_to_its_own_address_or_to_the_pattern() {
    for (file, head, url) in [
        ("a/b.md", "", "https://h.example/docs/a/b/"),
        ("a/index.md", "", "https://h.example/docs/a/"),
        ("a/_index.md", "", "https://h.example/docs/a/"),
        ("README.md", "", "https://h.example/docs/"),
        ("été #1?.md", "", "https://h.example/docs/%C3%A9t%C3%A9%20%231%3F/"),
        ("a/b.md", "slug: c", "https://h.example/docs/a/c/"),
        ("a/b/index.md", "slug: c", "https://h.example/docs/a/c/"),
        ("a/b.md", "slug: /c/d", "https://h.example/docs/c/d/"),
        ("a/b.md", "slug: /", "https://h.example/docs/"),
        ("a/b.md", "permalink: /fr/c/\nslug: d", "https://h.example/fr/c/"),
        ("a/b.md", "permalink: /:title/", "https://h.example/docs/a/b/"),
        ("a/b.md", "url: c.html", "https://h.example/docs/c.html"),
        ("a/b.md", "url: https://other.example/é#q", "https://other.example/é#q"),
        ("a/b.md", "url: app://localhost/login", "app://localhost/login"),
        ("a/b.md", "url: 'JavaScript:alert(1)'", "https://h.example/docs/a/b/"),
    ] {
        let page = format!("---\ntitle: Title\n{head}\n---\nText.\n");
        assert_eq!(urls(&Site::of(&[(file, &page)]).set(PATTERN)), json!([url]), "{file} {head}");
    }
}

#[test]
fn rows_link_by_id_and_never_by_their_files_path() {
    let site =
        Site::with(json!([article("a/b c", "Title", "[Pay](/pay) or [not](x)")])).set(PATTERN);
    let report = site.ctl(&["check", "--json", "--strict"]).json(0);
    assert_eq!(report["articles_without_link"], 1);
    assert_has(&site.check().1, &["1 article has no link", "{id}"]);
    assert_eq!(body(&site, "a/b c"), "[Pay](https://h.example/pay) or [not](x)");
    let before = site.serve().get("a/b c")["digest"].clone();
    let site = site.set("data.url = 'https://h.example/kb?id={id}'");
    let served = site.serve().get("a/b c");
    assert_eq!(served["url"], "https://h.example/kb?id=a%2Fb%20c");
    assert_ne!(served["digest"], before);
    assert!(!site.check().1.contains("no link"));
}

#[test]
fn the_language_leaves_the_path_when_the_pattern_places_it() {
    let (english, french) =
        ("# Pay\n\nOpen the app.\n", "# Payer\n\nOuvrez la page de paiement.\n");
    let site = Site::of(&[("pay/index.md", english), ("pay/index.fr.md", french)])
        .set("data.url = 'https://h.example/{language}/faq/{path}/'");
    assert_eq!(urls(&site), json!(["https://h.example/faq/pay/", "https://h.example/fr/faq/pay/"]));
    let translated = "i18n/fr/docusaurus-plugin-content-docs/current/pay.md";
    let site = Site::of(&[("docs/pay.md", english), (translated, french)])
        .set("data.url = 'https://h.example/{path}'");
    assert_eq!(urls(&site), json!(["https://h.example/docs/pay", "https://h.example/fr/docs/pay"]));
}

#[test]
fn relative_links_become_absolute() {
    let cases = [
        ("[a](near.md)", "[a](https://h.example/docs/a/near/)"),
        ("[a](near#b)", "[a](https://h.example/docs/a/near/#b)"),
        ("[a](../top.md#b \"Tip\")", "[a](https://h.example/moved/#b \"Tip\")"),
        (
            "[a](/top.md) [b](@/docs/top.md)",
            "[a](https://h.example/moved/) [b](https://h.example/moved/)",
        ),
        ("[a](<gone (1).md>)", "[a](https://h.example/docs/a/gone%20%281%29/)"),
        ("[a](../other/)", "[a](https://h.example/docs/a/other/)"),
        ("[a `]`](#b)", "[a `]`](https://h.example/docs/a/page/#b)"),
        ("[a](/fr/b)", "[a](https://h.example/fr/b)"),
        (
            "[![a](img/b.png)](near.md)",
            "[![a](https://h.example/docs/a/img/b.png)](https://h.example/docs/a/near/)",
        ),
        ("<a href=\"#b\">a</a>", "[a](https://h.example/docs/a/page/#b)"),
        ("!!! note\n\n    [a](/b) `[c](/d)`", "Note:\n\n[a](https://h.example/b) `[c](/d)`"),
    ];
    let same = "`[a](near.md)` [b](mailto:b@h.example)\n\n```\n[a](near.md)\n```";
    let [page, expected] = [cases.map(|case| case.0), cases.map(|case| case.1)]
        .map(|lines| format!("{}\n\n{same}", lines.join("\n\n")));
    let site = Site::of(&[
        ("a/page.md", &format!("# Page\n\n{page}\n")),
        ("a/near.md", "# Near\n\nText.\n"),
        ("top.md", "---\npermalink: /moved/\n---\n# Top\n\nText.\n"),
    ]);
    assert_eq!(body(&site.set(PATTERN), "a/page"), expected);
}

#[test]
fn reference_links_are_written_in_place_without_a_pattern() {
    let page = "# Page\n\n[a][one], [One][], [one], ![b][two], [c][run], `[one]`[^1]\n\n\
                [one]: https://h.example/1 \"Tip\"\n[two]: <b c.png>\n[run]: javascript:run()\n\
                [unused]: https://h.example/3\n\n[^1]: /note\n";
    let one = "(https://h.example/1 \"Tip\")";
    assert_eq!(
        body(&Site::of(&[("page.md", page)]), "page"),
        format!(
            "[a]{one}, [One]{one}, [one]{one}, ![b](b%20c.png), [c], `[one]`[^1]\n\n\n[^1]: /note"
        )
    );
}

#[test]
fn a_link_shows_nothing_of_a_page_that_its_reader_cannot_see() {
    let site = Site::of(&[
        ("open.md", "# Open\n\n[a](draft.md) [b](staff.md)\n"),
        ("inner.md", "---\naudience: staff\n---\n# Inner\n\n[b](staff.md)\n"),
        ("draft.md", "---\ndraft: true\nslug: secret\n---\n# Draft\n\nText.\n"),
        ("staff.md", "---\naudience: staff\nslug: secret\n---\n# Staff\n\nText.\n"),
    ]);
    let site = site.set(PATTERN);
    assert_eq!(
        body(&site, "open"),
        "[a](https://h.example/docs/draft/) [b](https://h.example/docs/staff/)"
    );
    let site = site.set("data.audiences = ['public', 'staff']");
    assert_eq!(body(&site, "inner"), "[b](https://h.example/docs/secret/)");
}

#[test]
fn an_exports_links_join_its_own_address() {
    let site = Site::with(json!({ "articles": [{
        "id": 1, "title": "Title", "html_url": "https://h.example/hc/articles/1", "user_segment_id": null,
        "body": "<p><a href='2'>a</a> <a href='/hc/b c'>b</a> <a href='#c'>c</a> <a href='#'>d</a></p>",
    }] }));
    assert_eq!(
        body(&site, "1"),
        "[a](https://h.example/hc/articles/2) [b](https://h.example/hc/b%20c) \
         [c](https://h.example/hc/articles/1#c) d"
    );
}

#[test]
fn the_pattern_is_checked_explained_and_compared() {
    for (pattern, remedy) in [
        ("/docs/{path}", "https://"),
        ("javascript://h.example/{path}", "https://"),
        ("https://h.example/{slug}", "{path}, {name}, {id} or {language}"),
        ("https://{path}", "the host"),
    ] {
        let site = Site::sample().set(&format!("data.url = '{pattern}'"));
        assert_has(&site.refusal(), &["policy.toml:", remedy]);
    }
    let site = Site::sample().set("data.url = 'https://old.example/{id}'");
    site.write("old.toml", site.read("policy.toml"));
    let site = site.set(PATTERN);
    assert_has(&site.ctl(&["policy", "explain"]).text(0), &["https://h.example/docs/{path}/"]);
    let changes = site.ctl(&["policy", "diff", "old.toml", "policy.toml"]).text(1);
    assert_has(&changes, &["looser", "data.url"]);
}

#[test]
fn init_proposes_the_pattern_where_it_can_tell() {
    let docusaurus = "const config = {\n  url: 'https://h.example',\n  baseUrl: '/help/',\n};";
    for (file, text, line) in [
        ("docusaurus.config.ts", docusaurus, "\nurl = \"https://h.example/help/docs/{path}\""),
        ("data/docusaurus.config.js", docusaurus, "\nurl = \"https://h.example/help/{path}\""),
        ("mkdocs.yml", "site_url: https://h.example/\r\n", "\nurl = \"https://h.example/{path}/\""),
        ("data/mkdocs.yml", "site_url: https://h.example", "\nurl = \"https://h.example/{path}/\""),
        ("mkdocs.yml", "site_name: Help", "\ngenerator = \"mkdocs\""),
        ("config.toml", "base_url = 'https://h.example'", "\ngenerator = \"other\""),
        (
            "data/hugo.toml",
            "baseURL = 'https://h.example'\ncontentDir = 'docs'",
            "for when dir is \"data/docs\"",
        ),
        (
            "hugo.toml",
            "baseURL = 'https://h.example'\n[permalinks]\ndocs = '/:title'",
            "\n# url = \"https://h.example/{path}/\"",
        ),
        ("hugo.toml", "baseURL = 'https://h.example'", "\nurl = \"https://h.example/{path}/\""),
        (
            "data/_config.yml",
            "baseurl: /b\nurl: https://h.example",
            "\nurl = \"https://h.example/b/{path}.html\"",
        ),
        ("data/CNAME", "h.example\n", "\nurl = \"https://h.example/{path}\""),
        (
            "data/b.md",
            "---\nurl: https://h.example/kb/b/\n---\nText",
            "\nurl = \"https://h.example/kb/{path}/\"",
        ),
        ("hugo.toml", "baseURL = '/'", "\n# url = \"https://help.example.org/{path}\""),
    ] {
        let site = Site::of(&[("docs/a.md", "# Title\n\nText.\n")]);
        site.write(file, text);
        std::fs::remove_file(site.path("policy.toml")).unwrap();
        site.ctl(&["init"]).text(0);
        assert_has(&site.read("policy.toml"), &[line]);
        site.ctl(&["check"]).text(0);
    }
}

/// What follows the "#" in the link of each section, or "-" where it has none.
fn anchors(site: &Site, id: &str) -> String {
    let mut server = site.serve();
    let sections = server.get(id)["sections"].as_array().unwrap().clone();
    let anchor = |section: &Value| {
        let reply =
            server.call("get_article", json!({ "article_id": id, "section_id": section["id"] }));
        let url = percent_encoding::percent_decode_str(
            reply["structuredContent"]["url"].as_str().unwrap(),
        )
        .decode_utf8_lossy();
        url.split_once('#').map_or("-", |(_, anchor)| anchor).to_owned()
    };
    sections.iter().map(anchor).collect::<Vec<_>>().join(" ")
}

#[test]
fn anchors_follow_the_generator_and_section_ids_do_not() {
    let page = "# Fees\n\n**Is it free?** No.\n\n## Fees\n\na\n\n## Où est `ma_clé` ?\n\nb\n\n\
                <details><summary>More</summary>\n\nc\n\n</details>\n\n## Tax {#vat}\n\nd\n\n\
                ## Pause {/* #on-hold */}\n\ne\n\n## खाता\n\nf\n\n# A -- B\n\ng\n";
    for (settings, expected) in [
        ("notes.bin", "- fees-1 où-est-ma_clé- où-est-ma_clé- vat on-hold खाता a----b"),
        ("docusaurus.config.ts", "- fees-1 où-est-ma_clé- où-est-ma_clé- vat on-hold खाता खाता"),
        ("hugo.toml", "- fees-1 où-est-ma_clé- où-est-ma_clé- vat on-hold खत a--b"),
        ("_config.yml", "- fees-1 où-est-ma_clé- où-est-ma_clé- vat on-hold खाता a--b"),
        ("mkdocs.yml", "- fees_1 ou-est-ma_cle ou-est-ma_cle vat on-hold _1 a-b"),
        ("book.toml", "- - - - vat on-hold on-hold on-hold"),
    ] {
        let site = Site::of(&[("a.md", page), (settings, "title: Help\n")]).set(PATTERN);
        assert_eq!(anchors(&site, "a"), expected, "{settings}");
        assert_eq!(
            column(site.serve().get("a")["sections"].as_array().unwrap(), "id"),
            json!([
                "is-it-free",
                "fees",
                "où-est-ma_clé-",
                "more",
                "vat",
                "pause",
                "खाता",
                "a----b"
            ])
        );
    }
}

#[test]
fn html_and_rows_have_only_the_anchors_that_they_state() {
    let html = "<h2>A</h2><p>a</p><h2 id=own>B</h2><p>b</p><h3>C</h3><p>c</p>";
    let rows = json!([article("row", "Row", "## A\n\na"), article("desk", "Desk", html)]);
    let site = Site::of(&[
        ("page.html", &format!("<h1>Page</h1>{html}")),
        ("rows.json", &rows.to_string()),
    ])
    .set("data.url = 'https://h.example/{id}'");
    assert_eq!(
        ["page", "desk", "row"].map(|id| anchors(&site, id)),
        ["- own own", "- own own", "-"]
    );
}

#[test]
fn addresses_follow_the_generator() {
    let (docusaurus, mkdocs, hugo) = ("docusaurus.config.js", "mkdocs.yml", "hugo.toml");
    for (settings, file, head, path) in [
        (docusaurus, "01-a/02-b.md", "", Some("a/b/")),
        (docusaurus, "a/1.2-b.md", "", Some("a/1.2-b/")),
        (docusaurus, "01-a/b.md", "id: c", Some("a/c/")),
        (docusaurus, "a/A.md", "id: c", Some("a/")),
        (docusaurus, "01-a/index.md", "slug: c", Some("a/c/")),
        (docusaurus, "blog/2020-01-02-a.md", "", None),
        (mkdocs, "docs/A/b.md", "slug: c", Some("A/b/")),
        (hugo, "content/A/My Page.md", "", Some("a/my-page/")),
        (hugo, "content/a/_index.md", "slug: c", Some("a/")),
        (hugo, "content/a.md", "url: /b/", Some("b/")),
        ("_config.yml", "a/b.md", "slug: c", Some("a/b/")),
        (
            "_config.yml",
            "_posts/2020-01-02-My news.md",
            "categories: A b",
            Some("a/b/2020/01/02/My-news/"),
        ),
        (
            "_config.yml",
            "_posts/2020-01-02-a.md",
            "permalink: /:year/:slug.html",
            Some("2020/a.html"),
        ),
        ("_config.yml", "_guides/a.md", "", None),
    ] {
        let page = format!("---\ntitle: Title\n{head}\n---\nText.\n");
        let site = Site::of(&[(file, &page), (settings, "permalink: pretty\n")]).set(PATTERN);
        let url = path.map(|path| format!("https://h.example/docs/{path}"));
        assert_eq!(urls(&site), json!([url]), "{settings} {file} {head}");
    }
}

#[test]
fn the_policy_names_the_generator_where_no_file_does() {
    let page = "# Title\n\n## Été\n\nCall {{ phone }}.\n";
    let site =
        Site::of(&[("a.md", page), ("b/c.md", page), ("b/hugo.toml", "title = 'B'")]).set(PATTERN);
    site.write("old.toml", site.read("policy.toml"));
    let site = site.set("data.generator = 'mkdocs'");
    assert_eq!(["a", "b/c"].map(|id| anchors(&site, id)), ["ete", "été"]);
    assert_has(&site.ctl(&["policy", "explain"]).text(0), &["\"mkdocs\" (data.generator)"]);
    assert_has(
        &site.ctl(&["policy", "diff", "old.toml", "policy.toml"]).text(1),
        &["data.generator"],
    );
    assert_eq!(site.check().1.matches("supportkb pull").count(), 1);
}
