//! What a reader of the published page sees is served, or `check` says what is missing.

use crate::harness::*;
use serde_json::json;

/// The body of `id`, with its white space evened out.
fn body(site: &Site, id: &str) -> String {
    let reply = site.serve().get(id);
    let text = reply["body"].as_str().unwrap_or_else(|| panic!("{reply}\n{}", site.check().1));
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn each_generator_includes_its_partial_which_is_no_article() {
    for (page, tag, partial) in [
        ("page.mdx", "import Fees from './_fees.mdx';\n\n<Fees />", "_fees.mdx"),
        ("page.mdx", "import Fees from './_fees.mdx';\n\n<Fees>\n<br/></Fees>", "_fees.mdx"),
        ("page.mdx", "<Snippet file=\"fees.mdx\" />", "snippets/fees.mdx"),
        ("page.md", "--8<-- \"shared/fees.txt\"", "shared/fees.txt"),
        ("page.md", "{% include fees.md %}", "_includes/fees.md"),
        ("page.md", "{% include_relative parts/fees.md %}", "parts/fees.md"),
        ("page.md", "{{% include \"parts/fees\" %}}", "parts/fees.md"),
    ] {
        let text = format!("# Fees\n\nWe charge:\n\n{tag}\n\nPay monthly.");
        let site = Site::of(&[(page, &text), (partial, "- Postage\n- Tax\n")]);
        assert_eq!(body(&site, "page"), "We charge: - Postage - Tax Pay monthly.", "{tag}");
        assert_eq!(site.check().0, json!(["page"]), "{tag}");
    }
}

#[test]
fn a_partial_that_cannot_be_served_leaves_a_mark_and_a_warning() {
    for (tag, remedy) in [
        ("_draft.md", "it is not approved"),
        ("_staff.md", "it is not approved"),
        ("absent.md", "put it in the data folder"),
        ("../policy.toml", "put it in the data folder"),
        (".env", "put it in the data folder"),
        ("old/a.md", "outside data.exclude"),
        ("_circle.md", "it includes itself"),
    ] {
        let site = Site::of(&[
            ("page.md", &format!("# Fees\n\nWe charge:\n\n--8<-- \"{tag}\"\n")),
            ("_draft.md", "---\ndraft: true\n---\nSecret"),
            ("_staff.md", "---\naudience: staff\n---\nSecret"),
            (".env", "Secret"),
            ("old/a.md", "Secret"),
            ("_circle.md", "--8<-- \"_circle.md\""),
        ])
        .set("data.exclude = ['old/']");
        assert_eq!(body(&site, "page"), "We charge: [missing text]", "{tag}");
        assert_has(&site.check().1, &["warning: page.md", tag, remedy]);
    }
}

#[test]
fn a_partial_carries_its_folders_restrictions_and_cannot_multiply() {
    let many = |next: usize| format!("{{% include_relative _{next}.md %}}\n").repeat(30);
    let site = Site::of(&[
        ("leak.md", "# Pay\n\n{% include_relative hr/scale.md %}"),
        ("hr/_index.md", "---\naudience: staff\n---\nStaff."),
        ("hr/scale.md", "Secret"),
        ("bomb.md", &format!("# Bomb\n\n{}", many(0))),
        ("_2.md", &"word ".repeat(10_000)),
    ]);
    (0..2).for_each(|at| site.write(&format!("data/_{at}.md"), many(at + 1)));
    let (ids, problems) = site.check();
    assert!(!ids.as_array().unwrap().contains(&json!("leak")));
    assert_has(&problems, &["leak is withheld: by hr/_index.md", "bomb.md:1:"]);
}

#[test]
fn a_change_to_a_partial_reloads_its_pages_and_outdates_the_index() {
    let site = Site::of(&[
        ("page.md", "# Fees\n\nPay: {% include fee.md %}"),
        ("_includes/fee.md", "One euro."),
    ]);
    site.ctl(&["index"]).text(0);
    site.write("data/_includes/fee.md", "Two euros.");
    let mut session = site.serve();
    assert_eq!(session.get("page")["body"], "Pay: Two euros.");
    site.write("data/_includes/fee.md", "---\ndraft: true\n---\nThree euros.");
    eventually(|| session.get("page")["body"] == "Pay: [missing text]");
}

#[test]
fn templates_become_the_words_that_a_reader_sees() {
    let pages = [
        ("mdx", "<Plan name=\"Solo\" price=\"4 euros\" className=\"wide\" />", "Solo, 4 euros"),
        (
            "mdx",
            "<Tabs>\n<TabItem value=\"a\" label=\"Linux\">Run it.</TabItem>\n</Tabs>",
            "Linux: Run it.",
        ),
        ("md", ":::warning[Mind the lid]\nIt is hot.\n:::", "Warning: Mind the lid It is hot."),
        ("md", "!!! danger \"Lid\"\n\n    It is hot.", "Danger: Lid It is hot."),
        ("md", "=== \"Linux\"\n\n    Run it.", "Linux: Run it."),
        ("md", "{% hint style=\"warning\" %}\nIt is hot.\n{% endhint %}", "Warning: It is hot."),
        ("md", "{{ site.product }} has {{< param seats >}} seats.", "Example has 12 seats."),
        (
            "md",
            "See [terms]({{site.baseurl}}/terms){:target=\"_blank\"}.",
            "See [terms](https://help.example.org/terms).",
        ),
        ("md", "Look. ![Panel](data:image/png;base64,AAAA) Press.", "Look. [Panel] Press."),
        (
            "mdx",
            "Each seat gets <Var name=\"quota\" /> GB, for <Var name=\"seats\" />.",
            "Each seat gets [missing text] GB, for 12.",
        ),
        ("md", "Keep it {{< siteparam \"days\" >}} days.", "Keep it [missing text] days."),
        (
            "md",
            "`{{</* clip */>}}` Use {{< product-name >}} today.",
            "`{{</* clip */>}}` Use [missing text] today.",
        ),
        ("md", "{{ seats | times: 2 }} or {{ seats | escape }}.", "[missing text] or 12."),
        ("md", "{% capture n %}Secret{% endcapture %}Go.{>>Secret<<}{% # Secret %}", "Go."),
        ("md", "Go.\n\n{% case a %}{% when \"staff\" %}Secret{% endcase %}", "Go."),
        ("mdx", "| SSO | <Icon icon=\"xmark\" /> | <CheckIcon /> |", "| SSO | ✗ | ✓ |"),
        ("md", ":material-star: Click {{< icon \"gear\" >}} now.", "Click [gear icon] now."),
        (
            "mdx",
            "<ParamField path=\"limit\" default=\"20\">Page size.</ParamField>",
            "limit, default 20: Page size.",
        ),
        (
            "mdx",
            "It is {price * 12}, {limits[\"pro\"]} or {config?.phone}.",
            "It is [missing text], [missing text] or [missing text].",
        ),
        ("mdx", "<Card title={`Pay`} icon={<Icon name=\"a\" />}>Body.</Card>", "Pay: Body."),
        ("md", "/// warning | Lid\nIt is hot.\n///", "Warning: Lid It is hot."),
        ("html", "<p>Call {{dc.phone}}.</p>", "Call [missing text]."),
        ("md", "Type `{{ name }}` here.", "Type `{{ name }}` here."),
        ("md", "Each seat gets {{ site.quota }} GB.", "Each seat gets [missing text] GB."),
        (
            "md",
            "Join.\n\n{% include picture.html\n  alt=\"A\"\n\n  file=\"a.png\" %}\n\nUpdate.",
            "Join. [A] Update.",
        ),
    ];
    let site = Site::empty().set("data.variables = { 'site.product' = 'Example', seats = '12' }\ndata.url = 'https://help.example.org/{path}'");
    for (at, (ending, text, _)) in pages.iter().enumerate() {
        site.write(
            &format!("data/p{at}.{ending}"),
            format!("---\ntitle: Page {at}\n---\n{text}\n"),
        );
    }
    for (at, (_, _, served)) in pages.iter().enumerate() {
        assert_eq!(body(&site, &format!("p{at}")), *served);
    }
    assert_has(
        &site.check().1,
        &["`site.quota` is served as \"[missing text]\"", "[data.variables]"],
    );
}

#[test]
fn html_gives_its_tabs_warnings_icons_and_macros() {
    for (html, served) in [
        (
            "<ul role=tablist><li role=tab>Phone<li role=tab>Desk</ul><div role=tabpanel>Tap.</div><div role=tabpanel hidden>Click.</div>",
            "Phone: Tap. Desk: Click.",
        ),
        (
            "<p>Fill it.</p><aside class=warning>Never overfill.</aside><aside><a href=/x>Menu</a></aside>",
            "Fill it. ⚠ Never overfill.",
        ),
        (
            "<table><tr><th>A<th>B<tr><td><svg aria-label=Included></svg><td><i class='fa fa-times'></i></table>",
            "| A | B | |---|---| | Included | ✗ |",
        ),
        (
            "<ac:structured-macro ac:name=code><ac:plain-text-body><![CDATA[ls > a.txt]]></ac:plain-text-body></ac:structured-macro>",
            "``` ls > a.txt ```",
        ),
        (
            "<a role=tab aria-controls=w>Windows</a><a role=tab aria-controls=m>Mac</a><div role=tabpanel id=m>Drag.</div><div role=tabpanel id=w>Run.</div>",
            "Mac: Drag. Windows: Run.",
        ),
        (
            "<a role=tab>A</a><a role=tab>B</a><div role=tabpanel><a role=tab>C</a><div role=tabpanel>c</div></div><div role=tabpanel>b</div>",
            "A: C: c B: b",
        ),
        (
            "<table><tr><th>A<th>B<tr><td><span class=check></span><td><ac:emoticon ac:name='cross'/></table>",
            "| A | B | |---|---| | ✓ | ✗ |",
        ),
        (
            "<p>Ask.</p><ac:structured-macro ac:name=show-if><ac:rich-text-body>Secret</ac:rich-text-body></ac:structured-macro>\
             <ac:structured-macro ac:name=gate><ac:parameter ac:name=group>hr</ac:parameter><ac:rich-text-body>Secret</ac:rich-text-body></ac:structured-macro>",
            "Ask.",
        ),
        (
            "<p>Ask <ac:link><ri:user ri:account-id='1'/></ac:link> for <ac:link><ri:attachment ri:filename='a.zip'/></ac:link>.</p>",
            "Ask [missing text] for a.zip.",
        ),
        (
            "<ac:adf-node><ac:adf-attribute key=panel-type>note</ac:adf-attribute><p>Mind.</p></ac:adf-node><ac:adf-fallback><p>Mind.</p></ac:adf-fallback>",
            "Mind.",
        ),
        (
            "<ac:structured-macro ac:name=expand><ac:parameter ac:name=title>On Linux</ac:parameter><p>Run.</p></ac:structured-macro>",
            "###### On Linux Run.",
        ),
        ("<p>Pay before <time datetime='2027-01-31' />.</p>", "Pay before 2027-01-31."),
        (
            "<p>See:</p><ac:structured-macro ac:name=include></ac:structured-macro><ac:structured-macro ac:name=excerpt><ac:parameter ac:name=hidden>true</ac:parameter>Secret</ac:structured-macro>",
            "See: [missing text]",
        ),
        ("<p>Le 1<sup>er</sup> mai, 10<sup>2</sup>.</p>", "Le 1er mai, 10^2."),
        ("<p>$60<span style='vertical-align:super'>2</span> in all.</p>", "$60^2 in all."),
        ("<style>.n{vertical-align: super}</style><p>$60<sup><b class=n>2</b></sup></p>", "$60^2"),
    ] {
        assert_eq!(body(&Site::of(&[("a.html", &format!("<h1>T</h1>{html}"))]), "a"), served);
    }
}

#[test]
fn one_id_in_two_folders_and_harmless_front_matter_withhold_nothing() {
    let site = Site::of(&[
        ("api/start.md", "---\nid: start\n---\n# API\n\nGet a key."),
        ("app/start.md", "---\nid: start\n---\n# App\n\nSign in."),
        (
            "app/own.md",
            "---\nid: alone\nstatus: new\ndescription: A\ndescription: B\n---\n# Own\n\nText.",
        ),
    ]);
    assert_eq!(site.check().0, json!(["alone", "api/start", "app/start"]));
}

/// Each page has its ending, its text and the body that is served.
fn assert_served(pages: &[(&str, &str, &str)]) {
    let site = Site::of(&[("_includes/note.html", "Note: {{ include.content | markdownify }}")]);
    for (at, (ending, text, _)) in pages.iter().enumerate() {
        site.write(
            &format!("data/p{at}.{ending}"),
            format!("---\ntitle: Page {at}\n---\n{text}\n"),
        );
    }
    let mut session = site.serve();
    let served = (0..pages.len()).map(|at| {
        let reply = session.get(&format!("p{at}"));
        Vec::from_iter(reply["body"].as_str().unwrap_or("withheld").split_whitespace()).join(" ")
    });
    let wrong = Vec::from_iter(served.zip(pages).filter(|(served, page)| served != page.2));
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_condition_that_opens_a_sentence_leaves_a_hole() {
    assert_served(&[
        ("md", "{% unless site.x %}Never{% endunless %} delete it.", "[missing text] delete it."),
        ("md", "{% if site.x %}Never{% endif %}\ndelete it.", "[missing text] delete it."),
        ("md", "{% if site.x %}Ask first.{% endif %} Delete it.", "Delete it."),
    ]);
}

#[test]
fn a_style_in_jsx_strikes_out_or_raises() {
    assert_served(&[
        (
            "mdx",
            "Pay <span style={{textDecoration:\"line-through\"}}>$40</span> $30.",
            "Pay ~~$40~~ $30.",
        ),
        (
            "mdx",
            "Pay $60<span style={{ color: 'red', verticalAlign: 'super' }}>2</span>.",
            "Pay $60^2.",
        ),
    ]);
}

#[test]
fn a_kept_text_is_served_only_where_it_is_shown() {
    assert_served(&[
        ("md", "{% capture a %}\nOne.\n{% endcapture %}Go.\n\n{{ a | markdownify }}", "Go. One."),
        ("md", "{% assign n = 5 %}{{ n }}, {% assign n = \"six\" %}{{ n }}.", "5, six."),
        ("md", "{% assign n = 5 %}{% assign n = n | plus: 1 %}Pay {{ n }}.", "Pay [missing text]."),
        (
            "md",
            "{% assign n = 5 %}\n{% if a %}{% assign n = 9 %}{% endif %}\nPay {{ n }}.",
            "Pay [missing text].",
        ),
        (
            "md",
            "{% capture a %}Secret{% endcapture %}Go.\n{% if b %}{{ a }}{% endif %}<!-- {{ a }} -->",
            "Go.",
        ),
        (
            "md",
            "{% capture a %}Hot.{% endcapture %}{% include note.html content=a %}",
            "Note: Hot.",
        ),
        ("md", "Go. {% capture a %}Secret", "withheld"),
        ("md", "`{% raw %}` {% capture a %}Secret{% endcapture %}", "`{% raw %}`"),
    ]);
}

#[test]
fn a_picture_alone_is_no_hole_and_no_tag_is_served_raw() {
    assert_served(&[
        ("md", "Go.\n\n{% image a/b.png The menu %}\n\n![[c.png]]", "Go. [The menu]"),
        ("md", "Press {% image a.png %} twice.", "Press [missing text] twice."),
        ("mdx", "Go.\n\n<Screenshot src={a} />", "Go."),
        ("mdx", "<Step title=\"Click `Export`\">\nWait.\n</Step>", "Click `Export`: Wait."),
        ("mdx", "<Card title=\"Pay\" icon={<svg><path d={a} /></svg>}>Now.</Card>", "Pay: Now."),
        ("mdx", "<Step title={<b>Pay</b>}>Now.</Step>", "Pay: Now."),
        ("mdx", "<Step title={<Name />}>Now.</Step>", "[missing text]: Now."),
        ("md", "Pick.\n\n=== \"Private\"\n\n    Now.", "Pick. Private: Now."),
        ("md", "See:\n\n<<< @/a.yaml", "See: [missing text]"),
        ("md", "See:\n\n```\n{{#include a.rs}}\n```", "See: ``` [missing text] ```"),
        (
            "md",
            "See ![[Fees]] {% render 'a/b.md' %}\n\n.. include:: a.rst",
            "See [missing text] [missing text] [missing text]",
        ),
        ("md", "Type `![[Fees]]`.", "Type `![[Fees]]`."),
    ]);
}

#[test]
fn passages_for_staff_are_left_out() {
    assert_served(&[
        ("md", "A.\n\n<!-- BEGIN INTERNAL -->\nSecret\n<!-- END INTERNAL -->\n\nB.", "A. B."),
        ("mdx", "A. {/* internal:start */}Secret{/* internal:end */} B.", "A. B."),
        ("md", "A. <!-- staff-only -->Secret<!-- /staff-only --> B.", "A. B."),
        ("md", "A.\n\n<!-- internal:start -->\nSecret", "withheld"),
        ("md", "A. <!-- BEGIN TOC -->B.<!-- END TOC -->", "A. B."),
        ("md", "A.\n\n> **Internal note:** Secret\n> too\n\nB.", "A. B."),
        ("md", "A.\n\n> **Note interne :** Secret\n\n> **Note:** B.", "A. > **Note:** B."),
        ("md", "> **Internal only:** keep it here.\n\nSecret", "withheld"),
        ("md", "A.\n\n{% hint style=\"internal\" %}\nSecret\n{% endhint %}", "A."),
    ]);
}

#[test]
fn a_hole_is_reported_at_its_line_and_is_no_article() {
    let site = Site::of(&[
        ("a.md", "---\ntitle: A\n---\n`{{ fee }}`\n\nPay {{ fee }}.\n\n{% include b.md %}\n"),
        ("_includes/b.md", "Add {{ tax }}."),
        ("c.mdx", "# C\n\n## Dates\n\n<Banner />\n"),
    ]);
    let (ids, problems) = site.check();
    assert_eq!(ids, json!(["a"]));
    assert_has(
        &problems,
        &[
            "a.md:6: the placeholder `fee`",
            "a.md:8: the placeholder `tax`",
            "no readable text: the component `Banner`",
        ],
    );
}

#[test]
fn a_long_line_of_placeholders_is_read_in_time() {
    let line =
        "Some ordinary words of a help page go right here, and then {x} follows. ".repeat(40_000);
    let started = std::time::Instant::now();
    assert_eq!(Site::of(&[("a.mdx", &format!("# A\n\n{line}"))]).check().0, json!(["a"]));
    assert!(started.elapsed().as_secs() < 60);
}
