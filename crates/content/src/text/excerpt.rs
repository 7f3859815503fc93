//! How much of a section is an answer. The agent, the `answer` prompt and `eval` all cut here.

use super::governing::governing;
use super::sentences;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};
use std::ops::Range;

const GAP: &str = "\n\n";
const SHORT_BODY_CHARS: usize = 1500;
const MAX_ANSWER_CHARS: usize = 3000;

pub struct Excerpt {
    pub text: String,
    /// The section has more than this.
    pub is_cut: bool,
}

/// A short article is its own answer, whichever section matched.
pub fn is_short(body: &str) -> bool {
    body.chars().nth(SHORT_BODY_CHARS).is_none()
}

fn is_too_long(text: &str, most: usize) -> bool {
    text.chars().nth(most).is_some()
}

/// What is kept or left whole: a block, or a row, item or line of a block that is too long.
#[derive(Clone, Default)]
struct Unit<'a> {
    span: Range<usize>,
    is_heading: bool,
    /// What must come before it or after it at a cut: a table's header, or a code fence.
    opening: &'a str,
    closing: &'a str,
}

/// An answer: the whole of `section` if it fits, and else the blocks around the bytes at `focus`.
pub fn excerpt(section: &str, focus: Range<usize>) -> Excerpt {
    excerpt_within(section, focus, MAX_ANSWER_CHARS)
}

/// In `most` characters. The lines that govern the focus come first, however far above it they stand.
pub fn excerpt_within(section: &str, focus: Range<usize>, most: usize) -> Excerpt {
    if !is_too_long(section, most) {
        return Excerpt { text: section.to_owned(), is_cut: false };
    }
    let mut lines =
        Vec::from_iter(governing(section, focus.start).into_iter().map(|line| &section[line]));
    let length = |line: &&str| line.chars().count() + GAP.len();
    // Past half of the room, the outermost give way.
    while lines.iter().map(length).sum::<usize>() > most / 2 {
        lines.remove(0);
    }
    let room = most - lines.iter().map(length).sum::<usize>();
    let near = around(section, focus, room);
    let far = lines.into_iter().filter(|line| !near.contains(line));
    Excerpt { text: Vec::from_iter(far.chain([&*near])).join(GAP), is_cut: true }
}

fn around(section: &str, focus: Range<usize>, most: usize) -> String {
    let units = units(section, &focus, most);
    let overlap = |at: &usize| {
        let span = &units[*at].span;
        span.end.min(focus.end).saturating_sub(span.start.max(focus.start))
    };
    let small = (0..units.len()).filter(|at| !is_too_long(&section[units[*at].span.clone()], most));
    let Some(centre) = small.rev().max_by_key(overlap).filter(|at| overlap(at) > 0) else {
        let rest = section.get(focus.start..).unwrap_or(section).trim_start();
        return super::prefix(rest, most).to_owned();
    };
    let pieces = |first: usize, last: usize| {
        let (first, last) = (&units[first], &units[last]);
        [first.opening, &section[first.span.start..last.span.end], last.closing]
    };
    let length = |first, last| pieces(first, last).iter().flat_map(|piece| piece.chars()).count();
    let (mut first, mut last) = (centre, centre);
    let fits = |first, last| length(first, last) <= most;
    while first > 0 && overlap(&(first - 1)) > 0 && fits(first - 1, last) {
        first -= 1;
    }
    while last + 1 < units.len() && overlap(&(last + 1)) > 0 && fits(first, last + 1) {
        last += 1;
    }
    // What follows a match matters more, so what leads to it first gets a third of the room.
    let lead_in = (2 * length(first, last) + most) / 3;
    while first > 0 && length(first - 1, last) <= lead_in.min(most) {
        first -= 1;
    }
    while last + 1 < units.len() && fits(first, last + 1) {
        last += 1;
    }
    while last > centre && units[last].is_heading {
        last -= 1;
    }
    while first > 0 && fits(first - 1, last) {
        first -= 1;
    }
    let [opening, text, closing] = pieces(first, last);
    if fits(first, last) { [opening, text, closing].concat() } else { text.to_owned() }
}

/// A block that is too long is taken apart only where the focus is in it, or else left out whole.
fn units<'a>(section: &'a str, focus: &Range<usize>, most: usize) -> Vec<Unit<'a>> {
    let mut blocks: Vec<(Tag, Range<usize>, Vec<Range<usize>>)> = Vec::new();
    let mut depth = 0_usize;
    for (event, span) in Parser::new_ext(section, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::Start(tag) if depth == 0 => blocks.push((tag, span, Vec::new())),
            Event::Start(Tag::Item | Tag::TableRow) if depth == 1 => {
                blocks.last_mut().into_iter().for_each(|block| block.2.push(span.clone()))
            }
            Event::Start(_) => {}
            Event::End(_) => {
                depth -= 1;
                continue;
            }
            _ => continue,
        }
        depth += 1;
    }
    let is_long = |span: &Range<usize>| is_too_long(&section[span.clone()], most);
    let mut units = Vec::new();
    for (tag, span, mut inner) in blocks {
        // The indent is part of a block.
        let line_start = section[..span.start].trim_end_matches([' ', '\t']).len();
        let span = line_start..span.start + section[span].trim_end().len();
        if !is_long(&span) || span.end <= focus.start || focus.end <= span.start {
            let is_heading = matches!(tag, Tag::Heading { .. });
            units.push(Unit { span, is_heading, ..Unit::default() });
            continue;
        }
        let block = &section[span.clone()];
        let (opening, closing) = match (tag, inner.first()) {
            (Tag::Table(_), Some(row)) => (&section[span.start..row.start], ""),
            (Tag::CodeBlock(CodeBlockKind::Fenced(_)), _) => {
                let (start, end) = (block.find('\n'), block.rfind('\n'));
                inner.push(span.start + start.unwrap_or(0)..span.start + end.unwrap_or(0));
                (&block[..start.map_or(0, |at| at + 1)], &block[end.unwrap_or(block.len())..])
            }
            _ => ("", ""),
        };
        inner.extend(inner.is_empty().then(|| span.clone()));
        let start = units.len();
        for piece in inner {
            let piece = piece.start..piece.start + section[piece].trim_end().len();
            let spans = if is_long(&piece) || !closing.is_empty() {
                lines(section, piece, most)
            } else {
                vec![piece]
            };
            units.extend(spans.into_iter().map(|span| Unit {
                span,
                is_heading: false,
                opening,
                closing,
            }));
        }
        // The block's own start and end need nothing added.
        if let Some(unit) =
            units.get_mut(start).filter(|unit| !is_long(&(span.start..unit.span.end)))
        {
            (unit.span.start, unit.opening) = (span.start, "");
        }
        if let Some(unit) =
            units[start..].last_mut().filter(|unit| !is_long(&(unit.span.start..span.end)))
        {
            (unit.span.end, unit.closing) = (span.end, "");
        }
    }
    units
}

/// The lines of `span`, and the sentences of a long one.
fn lines(section: &str, span: Range<usize>, most: usize) -> Vec<Range<usize>> {
    let (mut found, mut start) = (Vec::new(), span.start);
    for line in section[span].split_inclusive('\n') {
        if line.len() > most / 2 {
            let cut = sentences(line, (most / 2).max(char::MAX_LEN_UTF8));
            found.extend(cut.into_iter().map(|one| start + one.start..start + one.end));
        } else if !line.trim().is_empty() {
            found.push(start..start + line.trim_end().len());
        }
        start += line.len();
    }
    found
}

#[cfg(test)]
mod tests {
    use super::MAX_ANSWER_CHARS;

    fn around(section: &str, words: &str) -> String {
        let start = section.find(words).unwrap();
        let cut = super::excerpt(section, start..start + words.len());
        assert!(
            cut.is_cut && cut.text.chars().count() <= MAX_ANSWER_CHARS && cut.text.contains(words)
        );
        cut.text
    }

    fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
        (0..count).map(line).collect()
    }

    #[test]
    fn a_row_keeps_its_header_and_code_its_fences() {
        let rows = numbered(400, |at| format!("| row {at} | {at} euros |\n"));
        let text = around(&format!("Fees:\n\n| Name | Fee |\n|---|---|\n{rows}"), "row 300 |");
        assert!(
            text.starts_with("Fees:\n\n| Name | Fee |\n|---|---|\n| row ")
                && text.ends_with("euros |")
        );
        let code = numbered(400, |at| format!("  echo step {at};\n"));
        let text = around(&format!("```sh\n{code}```\n"), "step 200;");
        assert!(text.starts_with("```sh\n  echo") && text.ends_with(";\n```"), "{text}");
    }

    #[test]
    fn a_far_part_keeps_its_heading_its_label_and_what_introduces_it() {
        let items = numbered(400, |at| format!("  - Mistake {at}\n"));
        let prose =
            numbered(100, |at| format!("Paragraph {at} says the same thing at some length.\n\n"));
        let text = around(
            &format!(
                "## Router\n\nDanger: Do not try this\n\n{prose}Each of these voids the warranty.\n\n- Never\n{items}"
            ),
            "Mistake 300",
        );
        assert!(text.starts_with("## Router\n\nDanger: Do not try this\n\nEach of these voids the warranty.\n\n- Never\n\n  - Mistake"), "{text}");
    }

    #[test]
    fn a_list_that_fits_is_whole_or_absent() {
        let prose =
            numbered(30, |at| format!("Paragraph {at} says the same thing at some length.\n\n"));
        let list = numbered(50, |at| format!("- Do step {at}.\n\n  Then wait a little while.\n"));
        let section = format!("{prose}{list}\n## Next\n\n{prose}");
        assert!(around(&section, "step 49.").contains(list.trim_end()));
        assert!(!around(&section, "Paragraph 2 ").contains("step"));
    }

    #[test]
    fn any_text_gives_a_bounded_answer() {
        let marks = [
            "é", "word ", "\n", "\n\n", "- ", "| a ", "|---|\n", "```\n", "    ", "> ", "# ", "\t",
        ];
        let mut random = fastrand::Rng::with_seed(11);
        for _ in 0..200 {
            let piece =
                |_| marks[random.usize(..marks.len())].repeat([1, 1, 1, 900][random.usize(..4)]);
            let section: String = (0..12).map(piece).collect();
            let start = section.floor_char_boundary(random.usize(..section.len()));
            let focus = start..section.floor_char_boundary(start + 300);
            assert!(super::excerpt(&section, focus).text.chars().count() <= MAX_ANSWER_CHARS);
        }
    }
}
