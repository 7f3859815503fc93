//! A part for staff that a label opens and nothing closes, as in "Internal note: use code 4". Where
//! it ends cannot be told, so its whole page is doubted.

use super::wording::{self, Force};
use crate::markup::admonitions::ADMONITIONS;
use crate::markup::code;
use content::text::prefix;
use content::{Doubt, Marking};

const MAX_LINE_BYTES: usize = 200;

pub fn within(body: &str) -> Option<Marking> {
    let (mut start, mut code) = (0, None);
    let words = body.split_inclusive('\n').find_map(|line| {
        start += line.len();
        let words = label(prefix(line.trim(), MAX_LINE_BYTES))?;
        let code = code.get_or_insert_with(|| code::spans(body, false));
        (!code::holds(code, start - line.trim_start().len())).then_some(words)
    })?;
    Some(Marking::Doubt(Doubt::Status, format!("a heading or a label in it says \"{words}\"")))
}

fn label(line: &str) -> Option<String> {
    if line.starts_with('#') {
        return wording::phrases(line).find_map(|phrase| wording::label(phrase, Force::Firm));
    }
    // An item or a cell may name a feature.
    let is_item = ["- ", "* ", "+ ", "|"].iter().any(|mark| line.starts_with(mark));
    let (name, rest) = line.split_once([':', '：']).filter(|_| !is_item)?;
    let kind = name.trim_matches(|sign: char| !sign.is_alphabetic());
    let is_a_box = ADMONITIONS.split(' ').any(|known| known.eq_ignore_ascii_case(kind));
    let name = if is_a_box { rest } else { name };
    let is_a_note = ["note", "comment"].iter().any(|noun| name.to_lowercase().contains(noun));
    let note = || wording::label(name, Force::Weak).filter(|sign| sign.starts_with("intern"));
    wording::label(name, Force::Firm).or_else(|| is_a_note.then(note)?)
}
