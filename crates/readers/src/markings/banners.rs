//! The first lines of a text, where a writer warns that it is a draft or is for staff.

use super::doubts;
use super::wording::{self, Force};
use content::text::prefix;
use content::{Doubt, Marking, field};

/// Of a page or a document. A table of its properties may come before the banner.
pub const PAGE_LINES: usize = 8;
const MAX_LINE_BYTES: usize = 400;

pub fn within(text: &str, lines: usize) -> Option<Marking> {
    let filled = text
        .lines()
        .map(|line| prefix(line.trim(), MAX_LINE_BYTES))
        .filter(|line| !line.is_empty());
    // Under a later heading or in code, the same words are an example.
    let mut opening =
        filled.take(lines).take_while(|line| !line.contains("```") && !line.starts_with("~~~"));
    let (mut is_first, mut is_introduced) = (true, false);
    let words = opening.find_map(|line| {
        let words = if is_introduced { None } else { status_line(line) }
            .or_else(|| banner(line, is_first, is_introduced));
        is_introduced |=
            line.starts_with("##") || (line.ends_with(':') && line.split(' ').nth(3).is_some());
        is_first = false;
        words
    })?;
    Some(Marking::Doubt(Doubt::Status, format!("one of its first lines says \"{words}\"")))
}

/// "Review status: awaiting review", or the same in a table's row.
fn status_line(line: &str) -> Option<String> {
    let cells: Vec<&str> = line.split([':', '|']).filter(|cell| !cell.trim().is_empty()).collect();
    let is_short = |cell: &str, words: usize| cell.split_whitespace().nth(words).is_none();
    cells.windows(2).filter(|_| !line.starts_with('#')).find_map(|pair| {
        let is_status = is_short(pair[0], 3)
            && is_short(pair[1], doubts::MAX_STATUS_WORDS)
            && doubts::is_status_name(&field::key(pair[0]));
        let readers = || field::key(pair[0]).eq("audience").then(|| wording::readers(pair[1]))?;
        is_status.then(|| wording::status(pair[1]).or_else(readers))?
    })
}

fn banner(line: &str, is_first: bool, is_introduced: bool) -> Option<String> {
    let is_item =
        line.starts_with('|') || ["- ", "* ", "+ "].iter().any(|mark| line.starts_with(mark));
    let is_prose = !is_item && !is_introduced && !line.starts_with(['#', '[', '!']);
    let is_boxed = line.starts_with(['>', '⚠'])
        || ["Note", "Warning", "Caution", "Important", "Attention"]
            .iter()
            .any(|word| line.starts_with(word));
    let is_alone = wording::phrases(line).nth(1).is_none() && !line.ends_with(':');
    wording::phrases(line).enumerate().find_map(|(at, phrase)| {
        let is_capitals =
            !is_item && !is_introduced && at == 0 && !phrase.contains(char::is_lowercase);
        let speaks_of_itself = ["This ", "Ce ", "Cet ", "Cette "]
            .iter()
            .any(|word| phrase.trim_start_matches(['>', '⚠', '*', '_', ' ']).starts_with(word));
        let stands_out = is_capitals
            || (is_prose && (is_boxed || is_alone || speaks_of_itself || (is_first && at == 0)));
        // A cell or an item may say who can use a feature.
        wording::label(phrase, if stands_out { Force::Plain } else { Force::Firm })
            .or_else(|| first_clause(phrase).filter(|_| is_prose))
            .filter(|_| !is_item || (is_first && is_alone))
    })
}

/// "For internal use only, and not for partners". After "Do not share", a sentence may go on to say what.
fn first_clause(phrase: &str) -> Option<String> {
    let end = [", ", " and ", " et "].iter().filter_map(|joint| phrase.find(joint)).min()?;
    wording::label(&phrase[..end], Force::Firm).filter(|sign| {
        wording::is_of_a_page(sign) && !matches!(&**sign, "internal use" | "usage interne")
    })
}
