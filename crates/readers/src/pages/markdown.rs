//! Markdown is readable as it is. Only what its readers never see is taken out, and never in code.

use crate::generators::rendering::Rendering;
use crate::generators::{components, includes, indents, tab_names, templates};
use crate::html;
use crate::html::html_text::Spacing;
use crate::markup::page_text::{PageText, titled};
use crate::markup::panels::{self, Kind};
use crate::markup::{admonitions, anchors, code, footnotes};
use content::text::pattern;
use regex::Regex;
use rustc_hash::FxHashSet;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

static TAG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"<!--(?s:.*?)(?:-->|$)|<(/?)([A-Za-z][\w.-]*)((?:\s(?:"[^"]*"|'[^']*'|\{[^<]*?\}|[^<>"'])*?)?)(/?)>"#,
    )
});

static IMPORT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^import +((\w+,? *)?(\{[^{}]*\}|\* as \w+)? +from +)?['"]"#));

pub fn page(source: &str, file: &str, rendering: &mut Rendering) -> Result<PageText, String> {
    let text = includes::expand(source, file, rendering);
    let text = admonitions::plain(if rendering.is_mdx {
        indents::without_those_of_panels(tab_names::given(text))
    } else {
        text
    });
    let text = templates::filled(text, rendering);
    let source_headings = anchors::source_headings(&text);
    let text = panels::with_ends_apart(visible(text, rendering)?);
    Ok(PageText { source_headings, ..titled(footnotes::placed(text)) })
}

/// MDX's imports and exports: whole paragraphs, until their braces close.
fn scripts(source: &str, mdx: bool) -> Vec<Range<usize>> {
    static START: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?:\A\s*|\n\s*\n *)((?:import|export) )"));
    let script = |start: usize| {
        let text = Some(&source[start..])
            .filter(|text| IMPORT.is_match(text) || (mdx && text.starts_with("export ")))?;
        let (mut end, mut open) = (start, 0_isize);
        text.split_inclusive("\n\n").take(100).find_map(|paragraph| {
            end += paragraph.len();
            open += paragraph.matches(['{', '(']).count() as isize
                - paragraph.matches(['}', ')']).count() as isize;
            (open <= 0).then_some(start..end)
        })
    };
    START.captures_iter(source).filter_map(|found| script(found.get(1)?.start())).collect()
}

/// The page becomes an HTML fragment in which all but its real tags is text, so that one
/// parser decides what is hidden, even across paragraphs.
fn visible(source: Cow<str>, page: &mut Rendering) -> Result<String, String> {
    let scripts = scripts(&source, page.is_mdx);
    if scripts.is_empty() && !source.contains(['<', '&']) {
        return Ok(source.into_owned());
    }
    let code = code::spans(&source, page.is_mdx).into_iter().map(|span| (span, true));
    let mut apart: Vec<_> = code.chain(scripts.into_iter().map(|span| (span, false))).collect();
    apart.sort_by_key(|(span, _)| span.start);
    let (mut pieces, mut done) = (Vec::new(), 0);
    for (span, is_code) in apart.into_iter().chain([(source.len()..source.len(), true)]) {
        if let Some(prose) = source.get(done..span.start) {
            done = span.end;
            pieces.push((prose, if is_code { &source[span] } else { "" }));
        }
    }
    if !pieces.iter().any(|(prose, _)| prose.contains(['<', '&'])) {
        return Ok(pieces.iter().flat_map(|(prose, code)| [*prose, *code]).collect());
    }
    // A tag that the prose never closes is a word, such as <username>.
    let tags = pieces.iter().flat_map(|(prose, _)| TAG.captures_iter(prose));
    let closed: FxHashSet<String> =
        tags.filter(|tag| tag[0].starts_with("</")).map(|tag| tag[2].to_lowercase()).collect();
    let last_comment_end = pieces.iter().rposition(|(prose, _)| prose.contains("-->"));
    let mut markup = String::new();
    for (at, (prose, code)) in pieces.iter().enumerate() {
        push_prose(&mut markup, prose, &closed, Some(at) < last_comment_end, page);
        markup.push_str(&code.replace('&', "&amp;").replace('<', "&lt;"));
    }
    drop(source);
    html::fragment(&markup, Spacing::Kept, &mut page.markings)
}

fn push_prose(
    markup: &mut String,
    prose: &str,
    closed: &FxHashSet<String>,
    comment_ends_later: bool,
    page: &mut Rendering,
) {
    static ENTITY: LazyLock<Regex> = LazyLock::new(|| pattern(r"&(#?\w+;)?"));
    // In a link's address, "&copy=1" is no entity.
    let text = |text: &str| {
        let kept = |found: &regex::Captures| {
            if found.get(1).is_some() { found[0].to_owned() } else { "&amp;".to_owned() }
        };
        ENTITY.replace_all(text, kept).replace('<', "&lt;")
    };
    let mut done = 0;
    for tag in TAG.captures_iter(prose) {
        let whole = tag.get_match();
        markup.push_str(&text(&prose[done..whole.start()]));
        done = whole.end();
        let (written, name) = (whole.as_str(), tag.get(2).map(|name| name.as_str().to_lowercase()));
        markup.push_str(&match name {
            // A comment that code interrupts goes on after it.
            None if written.ends_with("-->") || comment_ends_later => written.to_owned(),
            Some(name) if matches!(&*name, "br" | "hr" | "img") => written.to_owned(),
            Some(name) if !tag[4].is_empty() || closed.contains(&name) => {
                as_html(&tag, (&prose[..whole.start()], &prose[done..]), page)
            }
            _ => text(written),
        });
    }
    markup.push_str(&text(&prose[done..]));
}

/// JSX has its own names for the styles that change what a text means.
fn style_attribute(style: &str) -> String {
    let css = style
        .split("}}")
        .next()
        .unwrap_or_default()
        .replace("textDecorationLine", "text-decoration")
        .replace("textDecoration", "text-decoration")
        .replace("verticalAlign", "vertical-align");
    format!(" style=\"{css}\"")
}

/// JSX as HTML. The component <Dialog> is not the element <dialog>.
fn as_html(tag: &regex::Captures, around: (&str, &str), page: &mut Rendering) -> String {
    let is_component = (tag[2].starts_with(char::is_uppercase)
        && tag[2].contains(char::is_lowercase))
        || Kind::of(&tag[2]) == Some(Kind::Tab);
    let name = format!("{}{}", if is_component { "x-" } else { "" }, &tag[2]);
    static UNSET: LazyLock<Regex> = LazyLock::new(|| pattern(r"\s[A-Za-z]+=\{\s*false\s*\}"));
    let attributes = UNSET.replace_all(&tag[3], "");
    let attributes =
        attributes.replace("className=", "class=").replace("defaultChecked", "checked");
    let style = attributes
        .split_once("style={{")
        .map(|(_, style)| style.replace(['"', '\''], "").replace(',', ";"));
    let hidden =
        if style.as_ref().is_some_and(|style| html::hides(style)) { " hidden" } else { "" };
    let style = style.as_deref().map(style_attribute).unwrap_or_default();
    let end = if tag[4].is_empty() { String::new() } else { format!("</{name}>") };
    if is_component && !tag[1].is_empty() && Kind::of(&tag[2]).is_some() {
        return format!("{}</{name}>", panels::END);
    }
    page.reading(&tag[0]);
    let words = (is_component && tag[1].is_empty())
        .then(|| components::text(&tag[2], &tag[3], !end.is_empty(), around, page));
    let words = words.unwrap_or_default().replace('<', "&lt;");
    // A property may hold a ">", which would end the tag.
    format!("<{}{name}{hidden}{style}{}>{words}{end}", &tag[1], attributes.replace('>', "&gt;"))
}
