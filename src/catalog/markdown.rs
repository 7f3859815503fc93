//! Markdown is readable as it is. Only what its readers never see is taken out, and never in code.

use super::html::{self, Spacing};
use super::page::Page;
use super::templates;
use crate::text::pattern;
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag};
use regex::Regex;
use rustc_hash::FxHashSet;
use std::ops::Range;
use std::sync::LazyLock;

static TAG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"<!--(?s:.*?)(?:-->|$)|<(/?)([A-Za-z][\w.-]*)((?:\s(?:"[^"]*"|'[^']*'|\{[^<]*?\}|[^<>"'])*?)?)(/?)>"#,
    )
});

pub fn page(source: &str, mdx: bool) -> Result<Page, String> {
    let mut page = Page::default();
    page.text = visible(source, mdx, &mut page.warnings)?;
    let text = page.text.trim_start_matches('\n');
    let headings = headings(text);
    let first_level = headings.iter().find(|heading| heading.level == HeadingLevel::H1);
    page.other_title = first_level.map(|heading| heading.text.clone());
    let opening = headings.first().filter(|first| text[..first.span.start].trim().is_empty());
    page.heading = opening
        .filter(|first| first.level == HeadingLevel::H1 || first_level.is_none())
        .map(|first| (first.text.clone(), text[first.span.end..].to_owned()));
    Ok(page)
}

/// The heading under which the byte at `offset` stands.
pub fn section_at(body: &str, offset: usize) -> Option<String> {
    let line_end = body.get(offset..)?.find('\n').map_or(body.len(), |length| offset + length);
    let above = &body[..line_end];
    if !above.contains('#') && !above.contains("\n--") && !above.contains("\n==") {
        return None;
    }
    headings(above).pop().map(|heading| crate::text::whole_words(&heading.text, 200).to_owned())
}

struct Heading {
    level: HeadingLevel,
    span: Range<usize>,
    text: String,
}

fn headings(source: &str) -> Vec<Heading> {
    let mut found: Vec<Heading> = Vec::new();
    for (event, span) in Parser::new(source).into_offset_iter() {
        let inside = found.last_mut().filter(|heading| span.end <= heading.span.end);
        match (event, inside) {
            (Event::Start(Tag::Heading { level, .. }), _) => {
                found.push(Heading { level, span, text: String::new() })
            }
            (Event::Text(text) | Event::Code(text) | Event::InlineHtml(text), Some(heading)) => {
                heading.text.push_str(&text)
            }
            (Event::SoftBreak, Some(heading)) => heading.text.push(' '),
            _ => {}
        }
    }
    for heading in &mut found {
        // An anchor, as in "Title {#title}".
        let end = heading.text.rfind(" {#").filter(|_| heading.text.ends_with('}'));
        heading.text.truncate(end.unwrap_or(heading.text.len()));
    }
    found.retain(|heading| !heading.text.trim().is_empty());
    found
}

/// Where the code is, to keep as written, and the scripts, to drop.
fn set_apart(source: &str, mdx: bool) -> Vec<(Range<usize>, bool)> {
    let comments = templates::COMMENT.find_iter(source).map(|comment| (comment.range(), false));
    let events = Parser::new_ext(source, Options::ENABLE_TABLES).into_offset_iter();
    let code = events.filter_map(|(event, span)| match event {
        Event::Code(_) | Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
            Some((span, true))
        }
        // Indenting makes no code in MDX.
        Event::Start(Tag::CodeBlock(_)) if !mdx => Some((span, true)),
        Event::Start(Tag::Paragraph) if templates::is_script(&source[span.clone()], mdx) => {
            Some((span, false))
        }
        _ => None,
    });
    let mut spans: Vec<_> = code.chain(comments).collect();
    spans.sort_by_key(|(span, _)| span.start);
    spans
}

/// The page becomes an HTML fragment in which all but its real tags is text, so that one
/// parser decides what is hidden, even across paragraphs.
fn visible(source: &str, mdx: bool, warnings: &mut Vec<String>) -> Result<String, String> {
    if !source.contains(['<', '{', '&']) && !source.contains("port ") && !source.contains("]:") {
        return Ok(source.to_owned());
    }
    let tags =
        TAG.captures_iter(source).filter(|tag| tag.get(1).is_some_and(|slash| !slash.is_empty()));
    let closed: FxHashSet<String> = tags.map(|tag| tag[2].to_lowercase()).collect();
    let (mut markup, mut done) = (String::new(), 0);
    for (span, is_code) in
        set_apart(source, mdx).into_iter().chain([(source.len()..source.len(), true)])
    {
        if let Some(prose) = source.get(done..span.start) {
            push_prose(&mut markup, &templates::strip(prose, warnings), &closed);
            if is_code {
                markup.push_str(&source[span.clone()].replace('&', "&amp;").replace('<', "&lt;"));
            }
            done = span.end;
        }
    }
    html::fragment(&markup, Spacing::Kept, warnings)
}

fn push_prose(markup: &mut String, prose: &str, closed: &FxHashSet<String>) {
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
        let name = tag.get(2).map(|name| name.as_str().to_lowercase());
        markup.push_str(&match name {
            // A comment that code interrupts goes on after it.
            None => whole.as_str().to_owned(),
            Some(name) if matches!(&*name, "br" | "hr" | "img") => whole.as_str().to_owned(),
            Some(name) if !tag[4].is_empty() => format!("<{name}{}></{name}>", &tag[3]),
            Some(name) if closed.contains(&name) => whole.as_str().to_owned(),
            // A placeholder, such as <username>.
            Some(_) => text(whole.as_str()),
        });
    }
    markup.push_str(&text(&prose[done..]));
}
