//! Widens a quote to whole sentences, so that a "do not" that was cut off comes back.

use super::pieces;
use crate::text::pattern;
use pulldown_cmark::{Event, Tag};
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// No sentence is followed further than this in either direction.
const REACH_BYTES: usize = 1500;

/// A stop after a short word that has a capital, as in "Mr. Smith", or after a single letter, as
/// in "e.g. Paris", ends nothing. In doubt, the quote gets wider.
static SENTENCE_END: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"((?:(?:\b\p{Ll}{2}|\w{4}|\b\p{Ll}\w\w|\b\p{Lu}{3}|\d|[)\]`*_%€»"”’])\.|[!?])[*_"”’»)]*)\s+([*_"“«\[`]*\s?\p{Lu})|([。！？])()"#,
    )
});
const ABBREVIATIONS: [&str; 10] =
    ["Corp.", "Prof.", "Dept.", "approx.", "incl.", "excl.", " vs.", " cf.", " ex.", " env."];
/// A list is the end of the sentence that a colon leaves open, or of a heading that forbids.
static LEAD_IN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i):[*_\s]*$|^[#*_].*(\b(not|cannot|never|avoid|pas|jamais|éviter|interdite?s?)\b|n['’]t\b).*\s*$",
    )
});

pub fn to_sentences(markdown: &str, found: Range<usize>) -> Range<usize> {
    let (mut start, mut end, mut lead_in) = (0, markdown.len(), None);
    let (mut paragraph, mut is_in_code) = (0..0, false);
    for (event, span) in pieces::parser(markdown) {
        let Event::Start(tag) = event else { continue };
        let holds_start = span.contains(&found.start);
        match tag {
            Tag::Paragraph | Tag::Heading { .. } => paragraph = span.clone(),
            Tag::List(_) => {
                let above = markdown.get(paragraph.start..span.start).filter(|_| holds_start);
                if above.is_some_and(|text| text.len() < REACH_BYTES && LEAD_IN.is_match(text)) {
                    lead_in = lead_in.or(Some(paragraph.start));
                }
            }
            Tag::Item | Tag::TableHead | Tag::TableRow | Tag::CodeBlock(_) | Tag::HtmlBlock => {}
            _ => continue,
        }
        if holds_start {
            (start, is_in_code) = (span.start, matches!(tag, Tag::CodeBlock(_)));
        }
        // A list inside an item ends that item's own sentence.
        if span.start >= found.end {
            end = end.min(span.start);
            break;
        } else if span.end >= found.end {
            end = span.end;
        }
    }
    let reach = markdown.ceil_char_boundary(found.start.saturating_sub(REACH_BYTES));
    let (mut start, mut end) =
        (start.max(reach), end.min(markdown.floor_char_boundary(found.end + REACH_BYTES)));
    let block = start;
    for stop in SENTENCE_END.captures_iter(&markdown[block..end]).filter(|_| !is_in_code) {
        let Some((last, next)) = stop.get(1).or(stop.get(3)).zip(stop.get(2).or(stop.get(4)))
        else {
            continue;
        };
        let said = &markdown[block..block + last.end()];
        if said.len() <= "10.".len() || ABBREVIATIONS.iter().any(|short| said.ends_with(short)) {
            // An item's number, or an abbreviation.
        } else if block + next.start() <= found.start {
            start = block + next.start();
        } else if block + last.end() >= found.end {
            end = block + last.end();
            break;
        }
    }
    let start = lead_in.filter(|lead_in| *lead_in >= reach).unwrap_or(start);
    let text = &markdown[start..end];
    end - text.trim_start().len()..start + text.trim_end().len()
}
