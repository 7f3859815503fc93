//! The parts that an article is searched in: each section, cut into runs of whole sentences.

use content::Article;
use content::text::{self, pattern};
use regex::Regex;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

/// A part is what a hit shows as its passage.
pub const CHUNK_BYTES: usize = 700;
const MAX_PATH_BYTES: usize = 300;

pub struct Chunk<'a> {
    /// The first part of a section starts with its heading.
    pub span: Range<usize>,
    /// Where its section's heading ends.
    pub text_start: usize,
    /// Empty in the lead.
    pub heading: &'a str,
    /// The headings above that one, the nearest first.
    pub path: String,
}

/// At least one, in the body's order.
pub fn of(article: &Article) -> Vec<Chunk<'_>> {
    let mut parts = Vec::new();
    let mut above: Vec<(u8, &str)> = Vec::new();
    for number in [None].into_iter().chain((0..article.sections.len()).map(Some)) {
        let section = number.map(|at| &article.sections[at]);
        let (level, heading) = section.map_or((0, ""), |own| (own.level, &own.heading));
        above.retain(|(higher, _)| *higher < level);
        let path = above.iter().rev().map(|(_, words)| *words).collect::<Vec<_>>().join("\n");
        let own = article.own_span(number);
        parts.extend(runs(&article.body[own.clone()]).into_iter().map(|run| Chunk {
            span: own.start + run.start..own.start + run.end,
            text_start: section.map_or(0, |section| section.span.end).min(own.start + run.end),
            heading,
            path: text::whole_words(&path, MAX_PATH_BYTES).to_owned(),
        }));
        above.extend(section.map(|_| (level, heading)));
    }
    if parts.is_empty() {
        parts.push(Chunk { span: 0..0, text_start: 0, heading: "", path: String::new() });
    }
    parts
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
