//! Moves a footnote from the foot of its page to just after the block that calls it.

use super::blocks::Block;
use crate::documents::symbols;

/// No page has more above its notes.
const MAX_BLOCKS: usize = 100;

pub fn place(blocks: &mut [Block]) {
    for at in 0..blocks.len() {
        let Some((mark, page)) = note(&blocks[at]) else { continue };
        let above = at.saturating_sub(MAX_BLOCKS)..at;
        let mut callers = above
            .filter(|other| note(&blocks[*other]).is_none() && calls(&blocks[*other], &mark, page));
        // With two, one may be a power, as in "m²".
        if let (Some(caller), None) = (callers.next(), callers.next()) {
            let earlier =
                blocks[caller + 1..at].iter().take_while(|next| note(next).is_some()).count();
            blocks[caller + 1 + earlier..=at].rotate_right(1);
        }
    }
}

/// Its number, as it is raised in the text, and its page.
fn note(block: &Block) -> Option<(String, usize)> {
    let Block::Paragraph(paragraph) = block else { return None };
    let digits = paragraph.text.plain.chars().take_while(|digit| digit.is_numeric());
    let mark = String::from_iter(digits.map(symbols::raise));
    (paragraph.is_small && !mark.is_empty()).then_some((mark, paragraph.pages.first()?.0))
}

fn calls(block: &Block, mark: &str, page: usize) -> bool {
    let has_mark = |text: &str| {
        text.split(|sign: char| sign.is_ascii() || !sign.is_numeric()).any(|run| run == mark)
    };
    match block {
        Block::Paragraph(own) => {
            own.pages.last().is_some_and(|last| last.0 == page) && has_mark(&own.text.plain)
        }
        Block::Table(rows, pages) => {
            pages.last() == Some(&page) && rows.iter().flatten().any(|cell| has_mark(&cell.plain))
        }
        Block::Missing(_) => false,
    }
}
