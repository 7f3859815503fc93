//! Finds a quote in Markdown, whether it was copied from the source or from the rendered page.

mod matching;
mod pieces;
mod symbols;
#[cfg(test)]
mod tests;
mod widening;

use std::ops::Range;
use symbols::Symbol;

pub const MIN_QUOTE_CHARS: usize = 20;
/// Of those, so many must be more than markup and white space.
const MIN_SYMBOLS: usize = 10;

/// A quote that is long enough to check. It has no `Debug`, since it holds a client's words.
pub struct Quote<'a> {
    text: &'a str,
    /// As it is written, and without its own markup where it has any.
    readings: Vec<Vec<Symbol>>,
}

impl<'a> Quote<'a> {
    pub fn new(text: &'a str) -> Option<Self> {
        let text = text.trim();
        let spaced = text.split_whitespace().map(|word| word.chars().count() + 1).sum::<usize>();
        let bare = symbols::of(&pieces::without_markup(text));
        if spaced <= MIN_QUOTE_CHARS || symbols::of(&pieces::words(text)).len() < MIN_SYMBOLS {
            return None;
        }
        let mut readings = vec![symbols::of(text), bare];
        readings.dedup();
        Some(Self { text, readings })
    }

    /// The bytes of `markdown` that hold the quote, widened to whole sentences.
    pub fn find_in(&self, markdown: &str) -> Option<Range<usize>> {
        let copied = markdown.find(self.text).map(|start| start..start + self.text.len());
        let found = copied
            .filter(|span| {
                symbols::is_whole(markdown, span) && !pieces::cuts_a_strike(markdown, span)
            })
            .or_else(|| {
                self.readings.iter().find_map(|reading| matching::find(reading, markdown))
            })?;
        Some(widening::to_sentences(markdown, found))
    }
}
