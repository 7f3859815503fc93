//! The sections of a Markdown body: one at each heading, and one at each bold question.

use super::hole::HOLE;
use content::Section;
use content::text::{self, pattern};
use pulldown_cmark::{Event, Options, Parser, Tag};
use regex::Regex;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::LazyLock;

const MAX_HEADING_BYTES: usize = 200;
/// A bold question stands under any heading.
const QUESTION_LEVEL: u8 = 7;

/// An author's own id, as in "## Title {#title}", with the variants of MkDocs, kramdown and MDX.
static OWN_ID: LazyLock<Regex> = LazyLock::new(|| {
    const ID: &str = r"\\?\{:? *#([^\s{}\\]{1,200})[^{}\n]*?\\?\}";
    pattern(&format!(r"\A *#+( +{ID})|(?m)([ \t]*{ID})[ \t#]*$"))
});

pub struct Heading {
    pub level: u8,
    pub span: Range<usize>,
    pub text: String,
    /// The author's id, and where it is written.
    own_id: Option<(String, Range<usize>)>,
}

impl Heading {
    pub fn is_question(&self) -> bool {
        self.level == QUESTION_LEVEL
    }
}

/// The body without the ids that its headings carry, and its sections. `offsets` move with the text.
pub fn outlined(body: String, offsets: Vec<&mut usize>) -> (String, Vec<Section>) {
    let headings = headings(&body);
    if headings.is_empty() {
        return (body, Vec::new());
    }
    let mut uses: FxHashMap<String, usize> = FxHashMap::default();
    let (mut kept, mut done, mut sections) = (String::new(), 0, Vec::new());
    // Where each id was, and how many bytes are gone by its end.
    let mut cuts = vec![(0, 0)];
    for Heading { level, span, text, own_id } in headings {
        kept.push_str(&body[done..span.start]);
        let start = kept.len();
        let anchor = own_id.as_ref().map(|(id, _)| id.clone());
        let (id, written) =
            own_id.unwrap_or_else(|| (slug(&text.replace(HOLE, "")), span.end..span.end));
        kept.push_str(&body[span.start..written.start]);
        kept.push_str(&body[written.end..span.end]);
        done = span.end;
        cuts.push((written.end, done - kept.len()));
        let heading = text::whole_words(&text, MAX_HEADING_BYTES).to_owned();
        let end = kept.trim_end().len().max(start);
        let id = unused(id, '-', &mut uses);
        sections.push(Section { id, anchor, heading, level, span: start..end });
    }
    kept.push_str(&body[done..]);
    for offset in offsets {
        *offset -= cuts[cuts.partition_point(|(end, _)| *end <= *offset) - 1].1;
        *offset = kept.floor_char_boundary(*offset);
    }
    (kept, sections)
}

/// A heading inside a list or a quotation belongs to that block, and starts no section.
pub fn headings(body: &str) -> Vec<Heading> {
    if !["#", "**", "__", "\n--", "\n=="].iter().any(|mark| body.contains(mark)) {
        return Vec::new();
    }
    let (mut found, mut depth, mut paragraph) = (Vec::new(), 0_usize, None);
    for (event, span) in Parser::new_ext(body, Options::ENABLE_TABLES).into_offset_iter() {
        match &event {
            Event::Start(Tag::Heading { level, .. }) if depth == 0 => {
                found.push(heading(body, *level as u8, span))
            }
            Event::Start(Tag::Paragraph) if depth == 0 => paragraph = Some(span.start),
            Event::Start(Tag::Strong) if paragraph == Some(span.start) => {
                let words = body[span.clone()].trim_end_matches(['*', '_']).trim_end();
                let rest = body[span.end..].trim_start_matches([' ', '\u{a0}', '\u{202f}']);
                // The question mark may stand just outside the bold text.
                let end = match rest.strip_prefix('?') {
                    Some(after) => Some(body.len() - after.len()),
                    None => words.ends_with(['?', '？']).then_some(span.end),
                };
                found.extend(end.map(|end| heading(body, QUESTION_LEVEL, span.start..end)));
            }
            _ => {}
        }
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    found.retain(|heading| !heading.text.is_empty());
    found
}

fn heading(body: &str, level: u8, span: Range<usize>) -> Heading {
    let own_id = own_id(&body[span.clone()])
        .map(|(id, place)| (id, span.start + place.start..span.start + place.end));
    let cut = own_id.as_ref().map_or(span.end..span.end, |(_, place)| place.clone());
    let source = [&body[span.start..cut.start], &body[cut.end..span.end]].concat();
    let words = Parser::new(&source).map(|event| match event {
        Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => text,
        Event::SoftBreak | Event::HardBreak => " ".into(),
        _ => "".into(),
    });
    let text = words.fold(String::new(), |text, more| text + &more).trim().to_owned();
    Heading { level, span, text, own_id }
}

/// The id that a `written` heading carries, and where.
pub fn own_id(written: &str) -> Option<(String, Range<usize>)> {
    let found = OWN_ID.captures(written)?;
    let (whole, id) = (found.get(1).or(found.get(3))?, found.get(2).or(found.get(4))?);
    Some((id.as_str().to_owned(), whole.range()))
}

/// A section's id. Clients and logs hold these, so the rule never changes.
pub fn slug(heading: &str) -> String {
    let is_kept = |letter: &char| letter.is_alphanumeric() || matches!(letter, ' ' | '-' | '_');
    let kept: String = heading.to_lowercase().chars().filter(is_kept).collect();
    let slug = text::prefix(&kept, 2 * MAX_HEADING_BYTES).replace(' ', "-");
    if slug.is_empty() { "section".to_owned() } else { slug }
}

/// A repeated id takes `joint` and then 1, 2 and so on.
pub fn unused(id: String, joint: char, uses: &mut FxHashMap<String, usize>) -> String {
    let mut free = id.clone();
    while uses.contains_key(&free) {
        let count = uses.entry(id.clone()).or_default();
        *count += 1;
        free = format!("{id}{joint}{count}");
    }
    uses.insert(free.clone(), 0);
    free
}

#[cfg(test)]
mod tests {
    fn outline(body: &str) -> (String, Vec<String>) {
        let (body, sections) = super::outlined(body.to_owned(), Vec::new());
        let line = |one: &super::Section| {
            format!("{} {} | {} | {}", one.level, one.id, one.heading, &body[one.span.clone()])
        };
        let lines = sections.iter().map(line).collect();
        (body, lines)
    }

    #[test]
    fn takes_the_authors_id_or_makes_the_usual_one() {
        let (body, sections) = outline(
            "## Où est `ma` clé ?\na\n\n## Fees {#cost}\nb\n\nFees\n---\nc\n\n### Fees\n\n\
             ## {#vat} VAT\n\n## Tax {: #tax .wide }\n\n## MDX \\{#mdx\\}\n",
        );
        assert!(!body.contains('{'), "{body}");
        assert_eq!(
            sections,
            [
                "2 où-est-ma-clé- | Où est ma clé ? | ## Où est `ma` clé ?",
                "2 cost | Fees | ## Fees",
                "2 fees | Fees | Fees\n---",
                "3 fees-1 | Fees | ### Fees",
                "2 vat | VAT | ## VAT",
                "2 tax | Tax | ## Tax",
                "2 mdx | MDX | ## MDX",
            ]
        );
    }

    #[test]
    fn a_bold_question_is_a_section_and_other_bold_text_is_not() {
        let (_, sections) = outline(
            "**Can I pay later?**\nYes.\n\n**Note:** no.\n\n__Et la TVA__ ?\n\nOui.\n\n\
             Ask **why?** first.\n\n- **In a list?**\n\n```\n# code\n```\n\n> ## Quoted\n",
        );
        assert_eq!(
            sections,
            [
                "7 can-i-pay-later | Can I pay later? | **Can I pay later?**",
                "7 et-la-tva- | Et la TVA ? | __Et la TVA__ ?",
            ]
        );
    }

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
        let line = |(at, one): (usize, &super::Section)| {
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
            let page =
                format!("# T\n\n## Top {{#own}}\n\n{}{}\n## End\n\ny", tab("Linux"), tab("Mac"));
            let found = sections_of(file, &page);
            assert_eq!(
                found[1..],
                [
                    "go | Go (Linux) | x",
                    "mac | Mac | Lead.",
                    "go-1 | Go (Mac) | x",
                    "end | End | y"
                ],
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
        let page =
            format!("# T\n\n## Fees\n\n{}{}No refunds.\n\n## End\n\nz", fold("A"), fold("B"));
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
        for part in [
            "<div class=tag-warning><h3 id=go>",
            "<div class=note><h3 id=go>",
            "<div class=note><h2>",
        ] {
            assert!(
                sections(&format!("{part}Go</h3>x</div>"))[1].starts_with("go | Go | x"),
                "{part}"
            );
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
}
