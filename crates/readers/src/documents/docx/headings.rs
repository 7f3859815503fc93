//! Headings that have no heading style, and are only set larger than the text.

use super::blocks::{Block, Kind, Look};
use super::inline::{self, Span};
use crate::markings::wording;
use std::collections::{BTreeMap, BTreeSet};

/// In half points, where no style states one.
pub const DEFAULT_SIZE: usize = 20;

/// How much text that is not bold has each size.
#[derive(Default)]
pub struct Sizes(BTreeMap<usize, usize>);

impl Sizes {
    pub fn add(&mut self, look: Look, length: usize) {
        if !look.is_bold {
            // Word's largest size, which bounds the map.
            *self.0.entry(look.size.min(3276)).or_default() += length;
        }
    }

    pub fn usual(&self) -> Option<usize> {
        self.0.iter().max_by_key(|(_, length)| **length).map(|(size, _)| *size)
    }
}

/// A stamp is large too, and must stay a line for the checks of approval to find.
pub fn is_phrase(spans: &[Span]) -> bool {
    let text = inline::plain(spans);
    let text = text.trim();
    text.chars().count() <= 120
        && text.contains(char::is_alphabetic)
        && !text.ends_with(['.', ',', ';'])
        && !wording::phrases(text).chain([text]).any(|phrase| wording::stamp(phrase).is_some())
}

/// The size of a phrase that stands out from text of the usual size.
fn prominence(block: &Block, usual: Option<usize>) -> Option<usize> {
    let Block::Paragraph { kind: Kind::Phrase(look), .. } = block else { return None };
    let percent = if look.is_bold { 112 } else { 125 };
    (look.size > usual? * percent / 100).then_some(look.size)
}

pub fn is_heading(block: &Block, usual: Option<usize>) -> bool {
    matches!(block, Block::Paragraph { kind: Kind::Heading(_), .. })
        || prominence(block, usual).is_some()
}

/// They rank by size, below the styled heading before them. The largest is the title if it opens the file.
pub fn promote(blocks: &mut [Block], usual: Option<usize>) {
    let mut found: Vec<_> = blocks.iter().map(|block| prominence(block, usual)).collect();
    let is_title = |block: &Block| matches!(block, Block::Paragraph { kind: Kind::Heading(0), .. });
    if let [first @ Some(_), others @ ..] = found.as_mut_slice()
        && others.iter().all(|other| *other < *first)
        && !blocks.iter().any(is_title)
        && let Some(Block::Paragraph { kind, .. }) = blocks.first_mut()
    {
        (*kind, *first) = (Kind::Heading(0), None);
    }
    let sizes: BTreeSet<usize> = found.iter().flatten().copied().collect();
    let mut above = usize::from(!blocks.iter().any(is_title));
    for (block, size) in blocks.iter_mut().zip(found) {
        let Block::Paragraph { kind, .. } = block else { continue };
        if let Some(size) = size {
            *kind = Kind::Heading(above + sizes.range(size..).take(6).count());
        } else if let Kind::Heading(level) = kind {
            above = *level;
        }
    }
}
