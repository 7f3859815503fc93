//! The sections that whole pages give, through their tabs, folded panels and boxes.

fn sections_of(file: &str, page: &str) -> Vec<String> {
    use content::{Format, Settings};
    let settings = Settings::new(content::text::UTF_8, &[], &Default::default(), None);
    let parsed = crate::parse(
        Format::of(file).unwrap(),
        file,
        page.as_bytes(),
        &settings,
        &Default::default(),
    );
    let article = parsed.articles[0].article.as_ref().unwrap();
    assert!(!article.body.contains("{#") && article.title == "T", "{}", article.body);
    let line = |(at, one): (usize, &content::Section)| {
        let text = &article.body[one.span.end..article.own_span(Some(at)).end];
        format!("{} | {} | {}", one.id, one.heading, text.trim())
    };
    article.sections.iter().enumerate().map(line).collect()
}

#[test]
fn html_keeps_its_ids_and_splits_at_details() {
    let page = "<h1 id=top>T</h1><h2 id=own>A</h2><p>a</p>\
            <h2><a id=inside href='#inside'>B</a></h2><p>b</p><a name=above></a><h2>C</h2><p>c</p>\
            <section id=around><h2>D</h2><p>d</p></section><a name=far></a>far<h2>E e</h2>e\
            <details id=folded><summary>F?</summary>f</details>\
            <details><summary><h3 id=nested>G</h3></summary><p>g</p></details>";
    assert_eq!(
        sections_of("a.html", page),
        [
            "own | A | a",
            "inside | B | b",
            "above | C | c",
            "around | D | d\n\nfar",
            "e-e | E e | e",
            "folded | F? | f",
            "nested | G | g"
        ]
    );
}

#[test]
fn markdown_takes_ids_and_details_from_its_html() {
    let page = "# T\n\n<a id=\"above\"></a>\n## A\n\na\n\n## B <a name=\"inside\"></a>\n\nb\n\n\
            <details>\n  <summary><b>C?</b></summary>\n\n- c\n\n</details>\n\n<h2 id=\"own\">D</h2>\n\nd\n";
    assert_eq!(
        sections_of("a.md", page),
        ["above | A | a", "inside | B | b", "c | C? | - c", "own | D | d"]
    );
}

#[test]
fn a_heading_keeps_its_tab_and_its_id() {
    for (file, open, close, indent) in [
        ("a.mdx", "<TabItem label=\"N\">", "</TabItem>", ""),
        ("a.mdx", "  <Tab title=\"N\">", "  </Tab>", "    "),
        ("a.md", "{% tab title=\"N\" %}", "{% endtab %}", ""),
        ("a.md", "{{% tab \"N\" %}}", "{{% /tab %}}", ""),
        ("a.md", "=== \"N\"", "", "    "),
        ("a.md", "<tab label=\"N\">", "</tab>", ""),
        ("a.md", "/// tab | N", "///", ""),
    ] {
        let tab = |name| {
            format!(
                "{}\n\n{indent}Lead.\n\n{indent}## Go\n\n{indent}x\n\n{close}\n",
                open.replace('N', name)
            )
        };
        let page = format!("# T\n\n## Top {{#own}}\n\n{}{}\n## End\n\ny", tab("Linux"), tab("Mac"));
        let found = sections_of(file, &page);
        assert_eq!(
            found[1..],
            ["go | Go (Linux) | x", "mac | Mac | Lead.", "go-1 | Go (Mac) | x", "end | End | y"],
            "{open}"
        );
    }
}

#[test]
fn a_section_ends_with_its_panel() {
    let tabs = "# T\n\n=== \"Windows\"\n\n    ## Go\n\n    w\n\n=== \"macOS\"\n\n    ## Go\n\n    m\n\nRestart.\n";
    assert_eq!(
        sections_of("a.md", tabs),
        ["go | Go (Windows) | w", "go-1 | Go (macOS) | m", "t | T | Restart."]
    );
    let fold = |name| format!("<Accordion title=\"{name}?\">\nYes.\n</Accordion>\n\n");
    let page = format!("# T\n\n## Fees\n\n{}{}No refunds.\n\n## End\n\nz", fold("A"), fold("B"));
    assert_eq!(
        sections_of("a.mdx", &page),
        [
            "fees | Fees | ",
            "a | A? | Yes.",
            "b | B? | Yes.",
            "fees-1 | Fees | No refunds.",
            "end | End | z"
        ]
    );
}

#[test]
fn a_section_ends_with_its_panel_in_html_too() {
    let tab = |name| format!("<button role=tab>{name}</button>");
    let panel = |text| format!("<div role=tabpanel><h3>Go</h3><pre>{text}</pre></div>");
    let tabs = [tab("Windows"), tab("macOS"), panel("w"), panel("m")].concat();
    assert_eq!(
        sections_of("a.html", &format!("<h1>T</h1>{tabs}<p>Restart.</p>")),
        [
            "go-windows | Go (Windows) | ```\nw\n```",
            "go-macos | Go (macOS) | ```\nm\n```",
            "t | T | Restart."
        ]
    );
    for (file, fold) in [
        ("a.html", "<details><summary>N?</summary>Yes.</details>"),
        ("a.html", "<button aria-expanded=false>N?</button><div hidden><p>Yes.</p></div>"),
        ("a.html", "<h3><button aria-expanded=false>N?</button></h3><div>Yes.</div>"),
        ("a.md", "<details>\n<summary>N?</summary>\n\nYes.\n\n</details>\n\n"),
    ] {
        let [a, b, c] = ["A", "B", "C"].map(|name| fold.replace('N', name));
        let page = format!("<h1>T</h1><h2>Fees</h2>{a}{b}No refunds.<h2>End</h2>{c}");
        let expected = [
            "fees | Fees | ",
            "a | A? | Yes.",
            "b | B? | Yes.",
            "fees-1 | Fees | No refunds.",
            "end | End | ",
            "c | C? | Yes.",
        ];
        assert_eq!(sections_of(file, &page), expected, "{fold}");
    }
}

#[test]
fn a_tab_may_be_named_by_its_row() {
    let go = |text| format!("\n\n## Go\n\n{text}\n\n");
    let (a, b) = (go("a"), go("b"));
    for tabs in [
        format!(
            "<Tabs items={{['Linux', \"Mac\"]}}>\n<Tabs.Tab>{a}</Tabs.Tab>\n<Tabs.Tab>{b}</Tabs.Tab>\n</Tabs>"
        ),
        format!(
            "<Tabs values={{[{{label: 'Mac', value: 'm'}}, {{value: 'l', label: 'Linux'}}]}}>\n<TabItem value=\"l\">{a}</TabItem>\n<TabItem value=\"m\">{b}</TabItem>\n</Tabs>"
        ),
        format!(
            "<b role=\"tab\">Linux</b><b role=\"tab\">Mac</b>\n<div role=\"tabpanel\">{a}</div>\n<div role=\"tabpanel\">{b}</div>"
        ),
        format!(":::tabs\n== Linux{a}== Mac{b}:::"),
    ] {
        let found = sections_of("a.mdx", &format!("# T\n\n{tabs}"));
        assert_eq!(found, ["go | Go (Linux) | a", "go-1 | Go (Mac) | b"], "{tabs}");
    }
}

#[test]
fn a_row_with_a_computed_name_names_no_tab() {
    let page = "# T\n\n<Tabs items={[linux, 'Mac']}>\n<Tab>\n\n## Go\n\napt\n\n</Tab>\n</Tabs>";
    assert_eq!(sections_of("a.mdx", page), ["go | Go | apt"]);
}

#[test]
fn a_box_names_its_headings_and_its_own_title_starts_no_section() {
    for (file, open, close, indent) in [
        ("a.md", ":::danger", ":::", ""),
        ("a.md", "!!! danger", "", "    "),
        ("a.md", "{% hint style=\"danger\" %}", "{% endhint %}", ""),
        ("a.md", "{{% danger %}}", "{{% /danger %}}", ""),
        ("a.mdx", "<Danger>", "</Danger>", ""),
        ("a.mdx", "<Callout type=\"error\">", "</Callout>", ""),
    ] {
        let part = |name| format!("{indent}### {name}\n\n{indent}x\n\n");
        let page = |inside| format!("# T\n\n## A\n\n{open}\n{inside}{close}\n\nSafe.");
        let [titled, parted] = [part("Go {#go}"), part("Go") + &part("On")]
            .map(|inside| sections_of(file, &page(inside)));
        assert_eq!(titled, ["a | A | Danger: Go\n\nx\n\nSafe."], "{open}");
        assert_eq!(
            parted[1..],
            ["go | Go (Danger) | x", "on | On (Danger) | x", "a-1 | A | Safe."],
            "{open}"
        );
    }
}

#[test]
fn so_does_a_box_in_html() {
    let sections =
        |callout: &str| sections_of("a.html", &format!("<h1>T</h1><h2>A</h2>a{callout}Safe."));
    for callout in [
        "<div class='alert alert-danger'><h4>Never</h4>x</div>",
        "<div class='alert alert-warning'><div class=alert-heading role=heading>Never</div>x</div>",
        "<div class=callout-red><h3>Never</h3>x</div>",
        "<details class=warning><summary>Never</summary>x</details>",
    ] {
        assert_eq!(sections(callout), ["a | A | a\n\n⚠ Never:\n\nx\n\nSafe."], "{callout}");
    }
    assert_eq!(
        sections(
            "<div class='admonition info'><p class=admonition-title>Pro</p><h3 id=go>Go</h3>x</div>"
        ),
        ["a | A | a\n\nPro", "go | Go (Pro) | x", "a-1 | A | Safe."]
    );
    for part in
        ["<div class=tag-warning><h3 id=go>", "<div class=note><h3 id=go>", "<div class=note><h2>"]
    {
        assert!(sections(&format!("{part}Go</h3>x</div>"))[1].starts_with("go | Go | x"), "{part}");
    }
    assert_eq!(
        sections("<div class=warning-box><h3 id=go>Go</h3>x<h3 id=on>On</h3>y</div>")[1..],
        ["go | ⚠ Go | x", "on | On (⚠) | y", "a-1 | A | Safe."]
    );
}

#[test]
fn a_definition_just_after_a_panel_still_counts() {
    for panel in
        ["!!! note\n\n    [Pay].\n", "=== \"Mac\"\n\n    [Pay].\n", "<Note>\n[Pay].\n</Note>"]
    {
        let page = format!("# T\n\n## A\n\n{panel}\n[Pay]: https://a.example/\n");
        let found = sections_of("a.md", &page).concat();
        assert!(found.ends_with("[Pay](https://a.example/)."), "{found}");
    }
}

#[test]
fn a_component_keeps_what_changes_its_meaning() {
    let page = "# T\n\n## A\n\n<input type=\"checkbox\" checked={false} />Phone\n\n\
            <input type=\"checkbox\" defaultChecked />Mail\n\n<Dont>Share it</Dont>\n\n\
            <ParamField path=\"old\" required deprecated>Gone</ParamField>";
    assert_eq!(
        sections_of("a.mdx", page),
        ["a | A | [ ] Phone\n\n[x] Mail\n\nDon't: Share it\n\nold, required, deprecated: Gone"]
    );
}

#[test]
fn a_folded_question_is_a_section_with_its_footnote() {
    for (file, fold) in [
        ("a.mdx", "<Accordion title=\"Why?\">\n    So.[^1]\n</Accordion>"),
        ("a.md", "{% details Why? %}\nSo.[^1]\n{% enddetails %}"),
        ("a.md", "??? question \"Why?\"\n\n    So.[^1]"),
        ("a.md", "::: details Why?\nSo.[^1]\n:::"),
    ] {
        assert_eq!(
            sections_of(
                file,
                &format!("# T\n\n{fold}\n\n## Why\n\ny[^1]\n\n## End\n\nz\n\n[^1]: If paid.\n")
            ),
            [
                "why-1 | Why? | So.[^1]\n\n[^1]: If paid.",
                "why | Why | y[^1]\n\n[^1]: If paid.",
                "end | End | z"
            ],
            "{fold}"
        );
    }
}
