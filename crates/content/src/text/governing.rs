//! The lines without which a part of a section may mean something else. Most are told by the
//! structure around it, and not by their words.

use super::{WARNINGS, pattern, prefix, whole_words};
use pulldown_cmark::{Event, Options, Parser, Tag};
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

const MAX_LINE_BYTES: usize = 300;
const MAX_WARNING_BYTES: usize = 1000;
/// The readers write a box or a tab as its label and then its text, as in "Warning: Mind the gap".
static LABEL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\A[*_]*(?:[^\s:]+ ?){1,3}:[^\n.]{0,100}\s*\z"));

/// In order: the section's heading, the nearest label, the lines that introduce the block at `at`,
/// and the first line of each item or quotation that holds it.
pub fn governing(section: &str, at: usize) -> Vec<Range<usize>> {
    let (mut heading, mut label, mut lead_in, mut paragraph, mut holders) =
        (None, None, None, None, Vec::new());
    for (event, span) in Parser::new_ext(section, Options::ENABLE_TABLES).into_offset_iter() {
        let Event::Start(tag) = event else { continue };
        let text = section[span.clone()].trim_end();
        let first_line = span.start
            ..span.start + prefix(text.lines().next().unwrap_or_default(), MAX_LINE_BYTES).len();
        let end = span.start + text.len();
        let last_words =
            section.ceil_char_boundary(end.saturating_sub(MAX_LINE_BYTES).max(span.start))..end;
        match tag {
            _ if span.start > at => break,
            Tag::Item | Tag::BlockQuote(_) if span.contains(&at) => holders.push(first_line),
            // A paragraph is no block that another introduces.
            Tag::Paragraph if span.contains(&at) && holders.is_empty() => paragraph = None,
            _ if span.contains(&at) => {}
            Tag::Heading { .. } => {
                (heading, label, lead_in, paragraph) = (Some(first_line), None, None, None)
            }
            Tag::Paragraph => {
                label =
                    (LABEL.is_match(text) || text.starts_with('⚠')).then_some(first_line).or(label);
                lead_in = text
                    .trim_end_matches(['*', '_'])
                    .ends_with([':', '：'])
                    .then(|| last_words.clone())
                    .or(lead_in);
                paragraph = Some(last_words);
            }
            _ => {}
        }
    }
    let mut lines =
        Vec::from_iter([heading, label, lead_in, paragraph].into_iter().flatten().chain(holders));
    lines.sort_by_key(|line| line.start);
    lines.dedup_by(|later, earlier| later.start < earlier.end);
    lines
}

/// The warnings that govern a heading of this `level` after `before`: those of the page's opening, and
/// those just under each heading above it. Where a box ends is not written, so each runs to the next heading.
pub fn warnings_above(before: &str, level: usize) -> Vec<String> {
    static WARNING: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r"(?i)\A[>*_\s]*(⚠|({WARNINGS})[*_\s]*(:|\z))")));
    // For each heading above, its level and the span of its warning.
    let (mut open, mut done) = (vec![(0, None::<Range<usize>>)], 0);
    for (event, span) in Parser::new_ext(before, Options::ENABLE_TABLES).into_offset_iter() {
        let Event::Start(tag) = event else { continue };
        if span.start < done {
            continue;
        }
        done = span.end;
        match (tag, open.last_mut()) {
            (Tag::Heading { level, .. }, _) => {
                open.retain(|(above, _)| *above < level as usize);
                open.push((level as usize, None));
            }
            (_, Some((_, Some(warning)))) => warning.end = span.end,
            (_, Some((_, none))) if WARNING.is_match(&before[span.clone()]) => *none = Some(span),
            _ => {}
        }
    }
    let warnings =
        open.into_iter().filter(|(above, _)| *above < level).filter_map(|(_, span)| span);
    warnings
        .map(|span| whole_words(before[span].trim_end(), MAX_WARNING_BYTES).to_owned())
        .collect()
}
