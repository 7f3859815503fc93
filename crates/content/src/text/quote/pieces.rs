//! Tells apart what every reader of some Markdown sees from what a quote may have or leave out.

use crate::text::pattern;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, TextMergeWithOffset};
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    /// Text in which a space, or the lack of one, has a meaning.
    Code,
    /// Struck-out text with its marks: all of it, or none, and no quote starts or ends inside it.
    Struck,
    /// Signs, any of which may be left out.
    Markup,
    /// A link's address, an item's number or box, or a tag: all of it, or none.
    Aside,
    /// An image's description: all of it, or none.
    Caption,
}

/// Takes a piece, and the bytes of the source that it stands for.
pub type Take<'a> = &'a mut dyn FnMut(Kind, &str, Range<usize>);

pub fn parser(markdown: &str) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    TextMergeWithOffset::new(Parser::new_ext(markdown, options).into_offset_iter())
}

pub fn split(markdown: &str, take: Take) {
    let (mut done, mut images, mut is_in_code, mut struck) = (0, 0_usize, false, 0..0);
    // For each open list, the number that a reader sees on its next item.
    let mut numbers: Vec<Option<u64>> = Vec::new();
    for (event, span) in parser(markdown) {
        if struck.contains(&span.start) && span.end <= struck.end {
            continue;
        }
        let reached = if matches!(event, Event::End(_)) { span.end } else { span.start }.max(done);
        between(markdown, done..reached, take);
        done = reached;
        let here = done..done;
        match event {
            Event::Start(Tag::Strikethrough) if markdown[span.clone()].starts_with("~~") => {
                struck = span.clone();
                take(Kind::Struck, &markdown[span.clone()], span.clone());
            }
            Event::TaskListMarker(is_ticked) => {
                take(Kind::Aside, if is_ticked { "[x]" } else { "[ ]" }, span.clone())
            }
            Event::Text(text) if is_in_code => take(Kind::Code, &text, span.clone()),
            Event::Text(text) if images > 0 => take(Kind::Caption, &text, span.clone()),
            Event::Text(text) => prose(&text, span.clone(), take),
            Event::Code(code) => {
                let ticks = markdown[span.clone()].bytes().take_while(|byte| *byte == b'`').count();
                take(Kind::Markup, &"`".repeat(ticks), here);
                take(Kind::Code, &code, span.start + ticks..span.end - ticks);
                take(Kind::Markup, &"`".repeat(ticks), span.end..span.end);
            }
            Event::Html(html) | Event::InlineHtml(html) => tags(&html, span.clone(), take),
            other => {
                match other {
                    Event::Start(Tag::Image { .. }) => images += 1,
                    Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
                    Event::End(TagEnd::CodeBlock) => is_in_code = false,
                    Event::End(TagEnd::Image) => images -= 1,
                    Event::Start(Tag::List(first)) => numbers.push(first),
                    Event::End(TagEnd::List(_)) => drop(numbers.pop()),
                    Event::Start(Tag::TableCell) => take(Kind::Markup, " ", here),
                    Event::Start(Tag::Item) => {
                        let rest = markdown[done..].trim_start();
                        item(rest, numbers.last_mut().and_then(Option::as_mut), here, take);
                    }
                    _ => {}
                }
                continue;
            }
        }
        done = done.max(span.end);
    }
    between(markdown, done..markdown.len(), take);
}

/// Whether `span` starts or ends inside struck-out text, and so would make a part of it stand.
pub fn cuts_a_strike(markdown: &str, span: &Range<usize>) -> bool {
    let mut is_cut = false;
    if markdown.contains("~~") {
        split(markdown, &mut |kind, _, struck| {
            is_cut |= kind == Kind::Struck
                && [span.start, span.end].iter().any(|at| struck.start < *at && *at < struck.end)
        });
    }
    is_cut
}

/// A page may show another bullet or another number than its source has.
fn item(source: &str, number: Option<&mut u64>, here: Range<usize>, take: Take) {
    take(Kind::Markup, " - * • ◦ ", here.clone());
    if let Some(number) = number {
        let shown = format!("{number}.");
        if !source.starts_with(&shown) {
            take(Kind::Aside, &shown, here.clone());
            take(Kind::Markup, " ", here);
        }
        *number += 1;
    }
}

/// What lies between two runs of text. Any words in it are an aside.
fn between(markdown: &str, span: Range<usize>, take: Take) {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\pL\pN](.*[\pL\pN])?"));
    around(&WORDS, &markdown[span.clone()], span, Kind::Markup, take);
}

/// An admonition's fence and a footnote's mark are text to Markdown, and no words to a reader.
fn prose(text: &str, span: Range<usize>, take: Take) {
    static FENCE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(:::+[a-z]*|\[![A-Z]+\])|\[\^[0-9]{1,3}\]"));
    around(&FENCE, text, span, Kind::Text, take);
}

/// Any other name between angle brackets, such as <STOP>, is a word.
fn tags(html: &str, span: Range<usize>, take: Take) {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"</?(a|b|i|u|p|em|strong|code|kbd|mark|span|div|br|hr|img|[ou]l|li|h[1-6]|table|t[rdh])(\s[^<>]*|/)?>",
        )
    });
    around(&TAG, html, span, Kind::Text, take);
}

/// Gives what `asides` matches as asides, and the rest as `kind`.
fn around(asides: &Regex, text: &str, span: Range<usize>, kind: Kind, take: Take) {
    let mut give = |kind, part: Range<usize>| {
        let is_verbatim = text.len() == span.len();
        let source =
            if is_verbatim { span.start + part.start..span.start + part.end } else { span.clone() };
        take(kind, &text[part], source);
    };
    let mut done = 0;
    for found in asides.find_iter(text) {
        give(kind, done..found.start());
        give(Kind::Aside, found.range());
        done = found.end();
    }
    give(kind, done..text.len());
}

/// A quote without the markup that its author may have added. Whatever could be a fact stays: a
/// number, an address, a box, a strike, and a sign such as ">" before a number.
pub fn without_markup(quote: &str) -> String {
    static HREF: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?i)\shref\s*=\s*["']?([^\s"'>]+)"#));
    let (mut bare, mut sign, mut address) = (String::new(), None, String::new());
    let mut is_in_address = false;
    split(quote, &mut |kind, piece, source| match kind {
        Kind::Markup => {
            is_in_address = piece.contains("](");
            // The bullets that a page might show stand for no source.
            let written = piece.chars().filter(|_| !source.is_empty());
            sign = written.rev().find(|letter| "+->".contains(*letter)).or(sign);
            bare.extend(piece.chars().filter(|letter| letter.is_whitespace()));
        }
        // Markdown has a link's address after its text.
        Kind::Aside if piece == "</a>" => bare += &std::mem::take(&mut address),
        Kind::Aside if piece.starts_with('<') => {
            address.extend(HREF.captures(piece).map(|found| format!(" {} ", &found[1])))
        }
        Kind::Aside
            if is_in_address
                || piece.starts_with('[')
                || piece.contains(':')
                || piece.chars().all(char::is_numeric) =>
        {
            bare.extend([" ", piece, " "]);
            sign = None;
        }
        Kind::Aside => {}
        Kind::Caption => bare.extend([" ", piece, " "]),
        _ if piece.is_empty() => {}
        Kind::Text | Kind::Code | Kind::Struck => {
            let is_amount = piece.trim_start_matches(['$', '€', '£']).starts_with(char::is_numeric);
            bare.extend(sign.take().filter(|_| is_amount).into_iter().flat_map(|sign| [sign, ' ']));
            bare.push_str(piece);
        }
    });
    bare + &address
}

/// What every reader sees.
pub fn words(markdown: &str) -> String {
    let mut words = String::new();
    split(markdown, &mut |kind, piece, _| {
        words.extend((!matches!(kind, Kind::Markup | Kind::Aside)).then_some(piece))
    });
    words
}
