//! A part for staff that a label opens and nothing closes, as in "Internal note: use code 4". Where
//! it ends cannot be told, so its whole page is doubted.

use super::wording::{self, Force};
use crate::markup::code;
use crate::markup::panels::ADMONITIONS;
use content::text::prefix;
use content::{Doubt, Marking};

const MAX_LINE_BYTES: usize = 200;

pub fn within(body: &str) -> Option<Marking> {
    let (mut end, mut code) = (0, None);
    let words = body.split_inclusive('\n').find_map(|line| {
        let start = end;
        end += line.len();
        let words = label(prefix(line.trim(), MAX_LINE_BYTES))?;
        let beside =
            [body[..start].trim_end().lines().next_back(), body[end..].trim_start().lines().next()];
        let code = code.get_or_insert_with(|| code::spans(body, false));
        let is_an_example = code::holds(code, end - line.trim_start().len())
            || (is_a_term(line) && beside.into_iter().flatten().any(is_a_term));
        (!is_an_example).then_some(words)
    })?;
    Some(Marking::Doubt(Doubt::Status, format!("a heading or a label in it says \"{words}\"")))
}

fn label(line: &str) -> Option<String> {
    if line.starts_with('#') {
        let forbids = || line.contains('(').then(|| wording::label(line, Force::Firm))?;
        return for_staff(line).or_else(|| {
            forbids().filter(|_| note(line.split('(').next().unwrap_or(line)).is_some())
        });
    }
    // An item or a cell may name a feature.
    let is_item = ["- ", "* ", "+ ", "|"].iter().any(|mark| line.starts_with(mark));
    let (name, rest) = line.split_once([':', '：']).filter(|_| !is_item)?;
    if is_a_box(name) { note(rest) } else { for_staff(name).or_else(|| note(name)) }
}

/// "Staff only". A help desk's own manual says "Agents only" of its features.
fn for_staff(name: &str) -> Option<String> {
    let says = |sign: &str, words: &[&str]| words.iter().any(|word| sign.contains(word));
    wording::label(name, Force::Firm)
        .filter(|sign| says(sign, &["only", "uniquement", "reserve"]) && !says(sign, &["agent"]))
}

fn note(name: &str) -> Option<String> {
    let sign = wording::label(name, Force::Weak).filter(|sign| sign.starts_with("intern"))?;
    ["note", "comment"].iter().any(|noun| name.to_lowercase().contains(noun)).then_some(sign)
}

fn is_a_box(name: &str) -> bool {
    let kind = name.trim_matches(|sign: char| !sign.is_alphabetic());
    ADMONITIONS.split(' ').any(|known| known.eq_ignore_ascii_case(kind))
}

/// Two of these in a row explain features, as "Public reply: …" and "Internal note: …" do.
fn is_a_term(line: &str) -> bool {
    let term = prefix(line, MAX_LINE_BYTES)
        .split_once(':')
        .filter(|(name, rest)| !is_a_box(name) && rest.contains(' ') && !rest.starts_with('/'));
    term.is_some_and(|(name, _)| !name.starts_with('#') && name.split_whitespace().count() <= 3)
}
