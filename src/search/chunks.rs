//! The parts that an article is searched in: each section, cut into runs of whole sentences.

use content::Article;
use content::text::{self, pattern};
use regex::Regex;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

/// A passage is made of parts.
pub const CHUNK_BYTES: usize = 700;

pub struct Chunk<'a> {
    /// The first part of a section starts with its heading.
    pub span: Range<usize>,
    /// Where its text starts, after any heading.
    pub text_start: usize,
    /// Empty in the lead.
    pub heading: &'a str,
}

/// At least one, in the body's order.
pub fn of(article: &Article) -> Vec<Chunk<'_>> {
    let mut parts = Vec::new();
    for number in [None].into_iter().chain((0..article.sections.len()).map(Some)) {
        let (section, own) = (number.map(|at| &article.sections[at]), article.own_span(number));
        parts.extend(runs(&article.body[own.clone()]).into_iter().map(|run| {
            Chunk {
                span: own.start + run.start..own.start + run.end,
                text_start: section
                    .map_or(0, |section| section.span.end)
                    .clamp(own.start + run.start, own.start + run.end),
                heading: section.map_or("", |own| &own.heading),
            }
        }));
    }
    if parts.is_empty() {
        parts.push(Chunk { span: 0..0, text_start: 0, heading: "" });
    }
    parts
}

impl Chunk<'_> {
    /// Without its heading.
    pub fn text<'a>(&self, article: &'a Article) -> &'a str {
        &article.body[self.text_start..self.span.end]
    }
}

/// Whether it has any word beside holes and pictures. A picture from HTML is its description in brackets.
pub fn is_readable(text: &str) -> bool {
    static PICTURE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"!\[[^\]]*\](\([^)]*\)?)?|(?m)^\[+[^\]]*\]+(\(\))?$"));
    text.split(content::HOLE).any(|piece| match piece.contains('[') {
        true => PICTURE.replace_all(piece, "").contains(char::is_alphanumeric),
        false => piece.contains(char::is_alphanumeric),
    })
}

/// What its words count for, up to 1. A list of links names subjects and explains none.
pub fn worth(text: &str) -> f32 {
    static LINK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[([^\[\]]*)\]\([^)]*\)?"));
    if !text.contains("](") {
        return 1.0;
    }
    let letters = |text: &str| text.chars().filter(|letter| letter.is_alphabetic()).count() as f32;
    let linked: f32 = LINK.captures_iter(text).map(|link| letters(&link[1])).sum();
    let share = linked / (linked + letters(&LINK.replace_all(text, ""))).max(1.0);
    1.0 - 0.9 * share * share
}

/// A paragraph restarts the count once a run is half full, so an edit moves few runs.
fn runs(text: &str) -> Vec<Range<usize>> {
    if text.len() <= CHUNK_BYTES {
        return Vec::from_iter((!text.trim().is_empty()).then_some(0..text.len()));
    }
    let mut runs: Vec<Range<usize>> = Vec::new();
    for sentence in text::sentences(text, CHUNK_BYTES) {
        match runs.last_mut() {
            Some(last)
                if sentence.end - last.start <= CHUNK_BYTES
                    && (last.len() < CHUNK_BYTES / 2
                        || !text[last.end..sentence.start].contains("\n\n")) =>
            {
                last.end = sentence.end
            }
            _ => runs.push(sentence),
        }
    }
    runs
}

/// What a reader sees of a part. Without the addresses of links, `data.url` changes no score.
pub fn words(text: &str) -> Cow<'_, str> {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\]\([^\s)]*\)?"));
    ADDRESS.replace_all(text, "]")
}
