//! What a hit shows of its article: a passage that can be read alone, and other sections to read.

use super::chunks::CHUNK_BYTES;
use super::features::candidates::Candidate;
use super::features::sections::PartScore;
use content::Article;
use content::text;
use std::ops::Range;

/// For each hit: the bytes that its passage may take, and how many other sections it may name. The last
/// row holds for all later hits. A passage has at least one part, whatever its room.
const ALLOWANCES: [(usize, usize); 4] = [(2400, 3), (1200, 3), (700, 2), (500, 1)];
/// Such a section is shown whole by any hit.
const SHORT_SECTION_BYTES: usize = 1300;
/// How far a section's appeal may be under that of the best, for it to match well.
const APPEAL_MARGIN: f64 = 3.0;

pub fn allowance(position: usize) -> (usize, usize) {
    ALLOWANCES[position.min(ALLOWANCES.len() - 1)]
}

/// The best part of each section that matches well, best first. The candidate's own comes first.
pub fn best_of_each_section(candidate: &Candidate) -> Vec<usize> {
    let parts = &candidate.parts;
    let least = parts[candidate.part].appeal - APPEAL_MARGIN;
    let matches_well = |part: &PartScore| part.can_answer && part.matches && part.appeal >= least;
    let mut good = Vec::from_iter(
        (0..parts.len()).filter(|at| *at == candidate.part || matches_well(&parts[*at])),
    );
    good.sort_by(|left, right| parts[*right].appeal.total_cmp(&parts[*left].appeal));
    let mut seen = rustc_hash::FxHashSet::default();
    good.retain(|at| seen.insert(parts[*at].section));
    good
}

/// The whole section of `part` if that fits in `room` bytes, and else the text around the part.
pub fn passage(candidate: &Candidate, part: usize, room: usize) -> Range<usize> {
    let (article, parts) = (&candidate.article, &candidate.parts);
    let section = article.whole_span(parts[part].section);
    if section.len() <= room.max(SHORT_SECTION_BYTES) {
        return section;
    }
    let span = |first: usize, last: usize| article.span(first).start..article.span(last).end;
    let fits = |span: Range<usize>| {
        span.len() <= room && section.start <= span.start && span.end <= section.end
    };
    let (mut first, mut last) = (part, part);
    loop {
        let before = first.checked_sub(1).filter(|at| fits(span(*at, last)));
        let after = Some(last + 1).filter(|at| *at < parts.len() && fits(span(first, *at)));
        match (before, after) {
            (Some(before), Some(after)) if parts[before].appeal > parts[after].appeal => {
                first = before
            }
            (_, Some(after)) => last = after,
            (Some(before), None) => first = before,
            (None, None) => break,
        }
    }
    let Range { start, end } = span(first, last);
    let rest = article.body.get(end..section.end).unwrap_or_default();
    let sentences = text::sentences(
        text::whole_words(rest, (start + room).saturating_sub(end) + CHUNK_BYTES),
        CHUNK_BYTES,
    );
    let ends = [end].into_iter().chain(sentences.iter().map(|sentence| end + sentence.end));
    let (fitting, beyond): (Vec<_>, Vec<_>) = ends.partition(|end| end - start <= room);
    let is_good = |end: &usize| *end >= section.end || !introduces_more(article, start..*end);
    start..fitting.into_iter().rev().chain(beyond).find(is_good).unwrap_or(end)
}

/// Whether a passage ends with a heading, or with a line that only leads to a list, a table or code.
fn introduces_more(article: &Article, passage: Range<usize>) -> bool {
    let (Some(shown), Some(rest)) =
        (article.body.get(passage.clone()), article.body.get(passage.end..))
    else {
        return false;
    };
    let last = shown.lines().next_back().unwrap_or_default().trim();
    let next = rest.trim_start_matches(' ').strip_prefix('\n').unwrap_or_default().trim_start();
    let is_heading = article
        .section_at(passage.end.saturating_sub(1))
        .is_some_and(|at| passage.end <= article.sections[at].span.end);
    is_heading
        || last.trim_end_matches(['*', '_']).ends_with([':', '：'])
        || is_rule(last)
        || is_rule(next)
        || (last.starts_with("```") && shown.matches("```").count() % 2 == 1)
        || (opens_a_block(next) && !opens_a_block(last))
}

/// A list's item, a table's row or a code fence.
fn opens_a_block(line: &str) -> bool {
    let unnumbered = line.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let marks: &[&str] =
        if unnumbered.len() < line.len() { &[". ", ") "] } else { &["- ", "* ", "+ ", "|", "```"] };
    marks.iter().any(|mark| unnumbered.starts_with(mark))
}

/// Where `passage` starts inside a list or a table: the line that introduces that, and a table's header.
/// Inside struck-out text: the start of that, with its mark.
pub fn lead_in(before: &str, passage: &str) -> Option<String> {
    let paragraph = before.rsplit("\n\n").next().unwrap_or(before);
    if paragraph.matches("~~").count() % 2 == 1 && !passage.is_empty() {
        let struck = &paragraph[paragraph.rfind("~~")?..];
        return Some(format!("{}…", text::whole_words(struck, CHUNK_BYTES / 2)));
    }
    let is_inside =
        |line: &&str| line.is_empty() || line.starts_with([' ', '\t']) || opens_a_block(line);
    let (above, started) = before.rsplit_once('\n')?;
    if passage.is_empty() || !is_inside(&if started.is_empty() { passage } else { started }) {
        return None;
    }
    let block = Vec::from_iter(above.lines().rev().take_while(is_inside));
    let lead =
        above.lines().rev().nth(block.len()).map(|line| {
            &line[line.ceil_char_boundary(line.len().saturating_sub(CHUNK_BYTES / 2))..]
        });
    let rule = block
        .iter()
        .position(|line| is_rule(line))
        .filter(|_| passage.starts_with('|') || started.starts_with('|'));
    let header =
        rule.and_then(|at| block.get(at + 1)).map(|line| text::prefix(line, CHUNK_BYTES / 2));
    Some(Vec::from_iter(lead.into_iter().chain(header)).join("\n"))
        .filter(|lines| !lines.is_empty())
}

/// The line under a table's header.
fn is_rule(line: &str) -> bool {
    line.starts_with('|') && line.trim_start_matches(['|', ' ', ':']).starts_with("--")
}
