use crate::harness::*;
use serde_json::{Value, json};

fn only(name: &str, content: impl AsRef<[u8]>) -> Value {
    let site = Site::empty();
    site.write(&format!("data/{name}"), content);
    let (ids, problems) = site.check();
    assert_eq!(ids.as_array().unwrap().len(), 1, "{problems}");
    site.serve().get(ids[0].as_str().unwrap())
}

#[test]
fn one_article_reads_the_same_in_every_format() {
    let yaml = "---\ntitle: Été\ntags: a, b\n---\nUn.\nDeux.\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{yaml}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = format!("\u{feff}{}", yaml.replace('\n', "\r\n"));
    let clean = only("x/p.md", yaml);
    assert_eq!(
        json!([clean["id"], clean["title"], clean["body"], clean["tags"]]),
        json!(["x/p", "Été", "Un.\nDeux.", ["a", "b"]])
    );
    for (name, content) in [
        ("x/p.md", &utf16[..]),
        ("x/p.MD", windows.as_bytes()),
        ("x/p.md", "\n+++\nTitle = 'Été'\nkeywords = ['a', 'b']\n+++\n\n# Été\n\nUn.\nDeux.".as_bytes()),
        ("x/p.mdx", "--- \ntags:\n  - a\n  - b\n---\nimport A from 'a';\n\nÉté\n===\nUn.\nDeux.".as_bytes()),
        ("x/p.txt", "---\ntags: [a, b]\n---\n\nÉté\n---\n\nUn.\nDeux.\n\n".as_bytes()),
        ("x/p.html", b"<title>Site</title><meta name=Keywords content='a, b'><h1>&Eacute;t&eacute;</h1>Un.<br>Deux."),
        ("x/p.json", r#"{"Titre": "Été", "body": "Un.\nDeux.", "tags": "a;b"}"#.as_bytes()),
        ("q.jsonl", r#"{"id": "x/p", "title": "Été", "body": "Un.\nDeux.", "tags": ["a", "b"]}"#.as_bytes()),
        ("q.csv", "ID;Question;Réponse;Mots-clés\r\nx/p;Été;\"Un.\r\nDeux.\";a, b".as_bytes()),
    ] {
        assert_eq!(only(name, content)["digest"], clean["digest"], "{name}: {}", only(name, content));
    }
}

#[test]
fn titles_and_ids_stay_as_they_are_written() {
    for title in ["1.10", "2024-01-05", "007", "No", "1e3"] {
        let page = only("p.md", format!("---\nid: {title}\ntitle: {title}\n---\nText."));
        assert_eq!((&page["id"], &page["title"]), (&json!(title), &json!(title)));
    }
    assert_eq!(
        only("p.md", "```sh\n# comment\n```\n\n# Real *title* {#a}\n\nText.")["title"],
        "Real title"
    );
    assert_eq!(only("reset-password/index.md", "```sh\n# comment\n```")["title"], "reset password");
    assert_eq!(
        only("p.json", r#"[{"id": 360001234567, "title": 404, "body": "x"}]"#)["id"],
        "360001234567"
    );
}

#[test]
fn markdown_keeps_its_text_and_loses_what_no_reader_sees() {
    let kept = "Type <username>, a < b, [a](https://x.test/?a=1&copy=2) or `<b>{% raw %}</b>`.\n\n```html\n<!-- kept -->\n<script>a && b</script>\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |";
    assert_eq!(only("p.md", format!("# T\n\n{kept}"))["body"], kept);
    let page = only(
        "p.mdx",
        "# T\n\n{% hint style=\"info\" %}\nOne <u>two</u>.\n{% endhint %}\n<!-- SECRET `a` SECRET -->\n{/* SECRET */}\n\n\
        <div hidden>\n\nSECRET\n\n</div>\n\n{% comment %}SECRET `b`{% endcomment %}\n<script>SECRET</script>\n\n\
        <Tab label=\"iOS\" values={[{a: 1}]}>\nThree <span style=\"display: none\">SECRET</span><Icon />four.\n</Tab>\n{{< note >}}",
    );
    let words: Vec<&str> = page["body"].as_str().unwrap().split_whitespace().collect();
    assert_eq!(words.join(" "), "Info: One two. iOS: Three four. Note:");
}

#[test]
fn html_keeps_its_structure_and_loses_its_furniture() {
    let page = only(
        "p.html",
        r#"<html lang="en"><head><title>Acme</title><link rel="canonical" href="https://x.test/p">
        <style>@media print { p { display: none } } .note { display: none }</style></head><body>
        <header><h1>Acme help</h1></header><nav>MENU</nav><script>SCRIPT</script>
        <h1>Reset</h1><p>Open <a href="/s">the
           settings</a>.<span hidden>A</span><i style="font-size:0">B</i><b class="note">C</b><!-- D --></p>
        <h2>Steps</h2><ol start="2"><li>Type <code>a_b*</code><ul><li>twice</li></ul></li><li><p>Wait</p></li></ol>
        <table><tr><th>Plan<th>Days<tr><td rowspan="2">Pro<td>30<tr><td>60</table><pre>a
  b</pre><footer>LEGAL</footer>"#,
    );
    assert_eq!(
        json!([page["title"], page["url"], page["language"]]),
        json!(["Reset", "https://x.test/p", "en"])
    );
    assert_eq!(
        page["body"],
        "Open [the settings](https://x.test/s).\n\n## Steps\n\n2. Type `a_b*`\n   - twice\n3. Wait\n\n\
        | Plan | Days |\n|---|---|\n| Pro | 30 |\n| Pro | 60 |\n\n```\na\n  b\n```"
    );
}

#[test]
fn exports_give_their_published_articles_alone() {
    let entry = |more: Value| {
        let mut entry = json!({ "title": "Title", "body": "<p>A &amp; B</p>" });
        entry.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        entry
    };
    let snow = |number, state, end| json!({ "number": number, "short_description": "Title", "text": "A &amp; B", "workflow_state": state, "valid_to": end, "roles": "" });
    let fresh = |id, status| json!({ "id": id, "title": "Title", "description": "<b>A</b> &amp; B", "status": status });
    for export in [
        json!({ "count": 3, "articles": [
            entry(json!({ "id": 1, "html_url": "u", "draft": false, "user_segment_id": null })),
            entry(json!({ "id": 2, "html_url": "u", "draft": true })),
            entry(json!({ "id": 3, "html_url": "u", "user_segment_id": 77 })),
        ] }),
        json!({ "data": [
            entry(json!({ "id": "1", "url": "u", "state": "published" })),
            entry(json!({ "id": "2", "url": null, "state": "draft" })),
            entry(json!({ "id": "3" })),
        ] }),
        json!([fresh(1, 2), fresh(2, 1), fresh(3, 7)]),
        json!({ "result": [snow("1", "published", "2100-01-01"), snow("2", "retired", ""), snow("3", "published", "2020-01-01")] }),
    ] {
        let page = only("export.json", export.to_string());
        assert_eq!(
            json!([page["id"], page["title"], page["body"]]),
            json!(["1", "Title", "A & B"]),
            "{export}"
        );
    }
}

#[test]
fn a_citation_gives_the_file_the_section_and_the_url() {
    let page = "---\nurl: https://x.test/wifi\n---\n# Office network\n\n## Staff\n\nUse your badge.\n\n## Visitors\n\nAsk reception for a voucher.";
    let answer = Site::of(&[("a/wifi.md", page), ("b/wifi.md", "# Other\n\nText.")])
        .ask("office network voucher for visitors");
    let citation = &answer["citation"];
    assert_eq!(
        json!([answer["article_id"], citation["source"], citation["section"], citation["url"]]),
        json!(["a/wifi", "a/wifi.md", "Visitors", "https://x.test/wifi#visitors"])
    );
}

#[test]
fn only_the_extra_fields_that_the_policy_names_are_served_and_they_can_be_the_body() {
    let entry = json!({ "id": "a", "title": "T", "steps": ["Unplug", "Wait"], "source": "wiki", "owner": "zorglub" });
    let site = Site::with(json!([entry])).set("data.extra_fields = ['steps', 'source']");
    let mut session = site.serve();
    let page = session.get("a");
    assert_eq!(
        json!([page["steps"], page["source"], page["extra_source"]]),
        json!([["Unplug", "Wait"], "kb.json", "wiki"])
    );
    assert_has(page["body"].as_str().unwrap(), &["steps:\n- Unplug\n- Wait"]);
    assert!(session.search("zorglub").is_empty() && !page.to_string().contains("zorglub"));
    assert_has(&site.check().1, &["names them: owner\n"]);
}

#[test]
fn prose_about_markup_is_prose() {
    for kept in [
        "Add a <script> tag.\n\n```html\n<script src=\"x\"></script>\n```\n\nThen save.",
        "A comment opens with <!-- in HTML.\n\nThen save.",
        "import your contacts from Gmail if you don't have a file.",
    ] {
        assert_eq!(only("p.md", format!("# T\n\n{kept}"))["body"], kept);
    }
    assert_eq!(
        only("p.csv", "Title,Description,Status\nT,Use <your name> & a<b,published")["body"],
        "Use <your name> & a<b"
    );
    assert_eq!(
        only("p.md", "---\nkeywords: \"a,\nb\"\n---\n# T\n\n{% raw %}{% x %}{% endraw %}")["body"],
        "{% x %}"
    );
}

#[test]
fn each_generators_way_of_hiding_is_known() {
    for (name, page) in [
        ("p.md", "!!! note\n\n    Shown <!-- SECRET --><span hidden>SECRET</span>"),
        ("p.md", "Shown {# SECRET #}{{< comment >}}SECRET{{< /comment >}}\n\n[note]: # (SECRET)"),
        (
            "p.mdx",
            "export const A = () => {\n\n  return 'SECRET';\n};\n\n<Dialog>Shown</Dialog><i style={{display: \"none\"}}>SECRET</i>",
        ),
        ("p.html", "<p class='hidden md:block'>Shown<p class=hidden>SECRET"),
    ] {
        let body = only(name, page)["body"].to_string();
        assert!(body.contains("Shown") && !body.contains("SECRET"), "{body}");
    }
}
