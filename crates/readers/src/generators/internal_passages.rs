//! Passages for staff that no tag encloses: between two comments, or in a quotation with a label.

use crate::markings::banners;
use crate::markings::doubts::of_parts;
use crate::markings::wording::{self, Force};
use crate::markup::code;
use content::Marking;
use content::text::pattern;
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:<!--|\{\s*/\*|\{#|\{% *comment *%\}|\[//\]: *# *\(|%%)([^<>{}()%\n]+?)\s*(?:-->|\*/\s*\}|#\}|\{% *endcomment *%\}|\)|%%)",
    )
});
static LABELLED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^[ \t]*>[ \t>]*([^:：\n\[]+)[:：]"));

/// kramdown's and Python-Markdown's, for a block whose bounds are theirs to know.
static CLASS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{:? *\.([A-Za-z_-]+)[^{}\n]*\}"));

enum Edge {
    Start,
    End,
    /// `<!-- internal -->` starts a region only if something ends it.
    Bare,
}

fn edge(comment: &str) -> Option<Edge> {
    static HUMP: LazyLock<Regex> = LazyLock::new(|| pattern("([a-z])([A-Z])"));
    let spaced = HUMP.replace_all(comment, "$1 $2").to_lowercase();
    let mut edge = if comment.trim_start().starts_with('/') { Edge::End } else { Edge::Bare };
    let mut words = String::new();
    // A reason may follow, as in "BEGIN INTERNAL: refund limits".
    for phrase in wording::phrases(&spaced) {
        for word in phrase.split(|letter: char| !letter.is_alphanumeric()) {
            match word {
                "begin" | "begins" | "start" | "starts" | "début" | "debut" => edge = Edge::Start,
                "end" | "ends" | "stop" | "fin" | "endregion" => edge = Edge::End,
                "region" => {}
                _ => words.extend([word, " "]),
            }
        }
        if !matches!(edge, Edge::Bare) && !words.trim().is_empty() {
            break;
        }
    }
    wording::label(&words, Force::Weak).map(|_| edge)
}

pub fn may_be_in(source: &str) -> bool {
    COMMENT.is_match(source) || LABELLED.is_match(source) || CLASS.is_match(source)
}

/// Where they are, outside `code`. A region that lacks its start or its end is a doubt.
pub fn find(source: &str, code: &[Range<usize>], doubts: &mut Vec<Marking>) -> Vec<Range<usize>> {
    let (mut spans, mut open, mut bare, mut signs) = (Vec::new(), Vec::new(), None, Vec::new());
    for comment in COMMENT.captures_iter(source) {
        let span = comment.get_match().range();
        match edge(&comment[1]).filter(|_| !code::holds(code, span.start)) {
            Some(Edge::Start) => open.push(span.start),
            Some(Edge::Bare) if open.is_empty() => bare = bare.or(Some(span.start)),
            Some(Edge::End) => match open.pop().or_else(|| bare.take()) {
                Some(start) => spans.push(start..span.end),
                None => signs.push("end".to_owned()),
            },
            _ => {}
        }
    }
    signs.extend(open.iter().map(|_| "start".to_owned()));
    let classes =
        CLASS.captures_iter(source).filter(|class| !code::holds(code, class.get_match().start()));
    signs.extend(classes.filter_map(|class| wording::identifier(&class[1], Force::Plain)));
    let what = "a part for staff in it lacks its start or its end, and has only the mark";
    doubts.extend(of_parts(what, &signs));
    let quotations = quotations(source, code);
    // At the top of a page, such a label may speak of all of it.
    doubts
        .extend(quotations.first().and_then(|_| banners::within(source, banners::PAGE_LINES + 1)));
    spans.extend(quotations);
    spans
}

/// Each runs to the next blank line.
fn quotations(source: &str, code: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for quotation in LABELLED.captures_iter(source) {
        let start = quotation.get_match().start();
        let is_new = spans.last().is_none_or(|last| last.end <= start) && !code::holds(code, start);
        if is_new && wording::label(&quotation[1].replace('_', " "), Force::Weak).is_some() {
            let lines =
                source[start..].split_inclusive('\n').take_while(|line| !line.trim().is_empty());
            spans.push(start..start + lines.map(str::len).sum::<usize>());
        }
    }
    spans
}
