//! What is compared: letters, digits and signs, each of which knows whether it goes on a word.
//! White space is no symbol, yet "now here" is not "nowhere", and "1 5" is not "15".

use crate::text::words::is_unspaced;
use std::ops::Range;
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

#[derive(Clone, Copy, PartialEq)]
pub struct Symbol {
    pub letter: char,
    /// It belongs to the word or the number before it.
    pub is_joined: bool,
    /// Whether white space stands before it. None for the first.
    pub is_spaced: Option<bool>,
}

/// The last two characters that were read, the nearest first.
#[derive(Clone, Copy)]
pub struct Before([char; 2]);

impl Before {
    pub const NOTHING: Self = Self([' '; 2]);

    pub fn ends_in_a_space(self) -> bool {
        self.0[0].is_whitespace()
    }

    /// Reads `letter`, and tells whether it is joined to what came before.
    pub fn join(&mut self, letter: char) -> bool {
        let [last, earlier] = self.0;
        self.0 = [letter, last];
        match last {
            '.' | ',' => letter.is_numeric() && earlier.is_numeric(),
            // A minus sign, as opposed to the dash of a range.
            '-' => letter.is_numeric() && earlier.is_whitespace(),
            _ if last.is_numeric() => letter.is_numeric(),
            _ => is_letter(last) && is_letter(letter),
        }
    }
}

fn is_letter(letter: char) -> bool {
    (letter.is_alphabetic() && !is_unspaced(letter)) || is_combining_mark(letter)
}

/// Gives each character in its one spelling, with the bytes that it came from.
pub fn spell(text: &str, mut take: impl FnMut(char, Range<usize>)) {
    let mut last = ' ';
    for (at, letter) in text.char_indices() {
        let span = at..at + letter.len_utf8();
        let rest = &text[span.end..];
        let mut give = |letter: char| take(letter, span.clone());
        match letter {
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{fe0f}' | '\u{feff}' => continue,
            // Two hyphens are one dash, except where they open an option such as --force.
            '-' if rest.strip_prefix('-').is_some_and(|after| {
                last.is_alphanumeric() || !after.starts_with(char::is_alphanumeric)
            }) =>
            {
                continue;
            }
            '\u{2010}'..='\u{2015}' | '\u{2212}' => give('-'),
            '"' | '\u{2018}'..='\u{201f}' | '«' | '»' | '‹' | '›' | '\u{2bc}' => give('\''),
            // As the readers write them. Decomposed, "10²" would read as "102".
            '²' | '³' | '¹' | '⁰'..='⁹' if let Some(digit) = raised(letter) => {
                raised(last).is_none().then_some('^').into_iter().chain([digit]).for_each(give)
            }
            _ if letter.is_ascii() || letter.is_numeric() => give(letter.to_ascii_lowercase()),
            _ => decompose_compatible(letter, |part| {
                caseless::Caseless::default_case_fold(std::iter::once(part)).for_each(&mut give)
            }),
        }
        last = letter;
    }
}

fn raised(letter: char) -> Option<char> {
    "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().zip('0'..).find(|(own, _)| *own == letter).map(|(_, digit)| digit)
}

pub fn of(text: &str) -> Vec<Symbol> {
    let (mut symbols, mut before) = (Vec::new(), Before::NOTHING);
    spell(text, |letter, _| {
        let is_spaced = (!symbols.is_empty()).then_some(before.ends_in_a_space());
        let is_joined = before.join(letter);
        symbols.extend((!letter.is_whitespace()).then_some(Symbol {
            letter,
            is_joined,
            is_spaced,
        }));
    });
    symbols
}

/// Whether `span` starts and ends outside any word or number.
pub fn is_whole(text: &str, span: &Range<usize>) -> bool {
    !cuts_a_word(text, span.start) && !cuts_a_word(text, span.end)
}

fn cuts_a_word(text: &str, at: usize) -> bool {
    let (before, after) = text.split_at(at);
    let (mut back, mut on) = (before.chars().rev(), after.chars());
    let [last, earlier, next, later] =
        [back.next(), back.next(), on.next(), on.next()].map(|letter| letter.unwrap_or(' '));
    let in_word = |letter: char| is_letter(letter) || letter.is_numeric();
    (in_word(last) && in_word(next))
        || Before([last, earlier]).join(next)
        || (matches!(next, '.' | ',') && Before([next, last]).join(later))
        // "You can" is not the start of "you can't".
        || (matches!(last, 'n' | 'N') && matches!(next, '\'' | '’') && matches!(later, 't' | 'T'))
}
