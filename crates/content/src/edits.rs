//! Replaces parts of a body.

use crate::article::Article;
use std::ops::Range;

/// What to put in the place of a part of the body.
pub type Edit = (Range<usize>, String);

/// Applies `edits`, which are in order, and moves the sections with the text.
pub fn rewrite(article: &mut Article, edits: &[Edit]) {
    article.body = edited(&article.body, edits);
    article.body_line = None;
    let (mut rest, mut added, mut removed) = (edits.iter().peekable(), 0, 0);
    for section in &mut article.sections {
        for offset in [&mut section.span.start, &mut section.span.end] {
            while let Some((span, text)) = rest.next_if(|(span, _)| span.end <= *offset) {
                (added, removed) = (added + text.len(), removed + span.len());
            }
            *offset = (*offset + added).saturating_sub(removed);
        }
    }
}

pub fn edited(body: &str, edits: &[Edit]) -> String {
    let (mut text, mut done) = (String::with_capacity(body.len()), 0);
    for (span, new) in edits {
        if let Some(between) =
            body.get(done..span.start).filter(|_| body.is_char_boundary(span.end))
        {
            text.extend([between, new]);
            done = span.end;
        }
    }
    text + &body[done..]
}
