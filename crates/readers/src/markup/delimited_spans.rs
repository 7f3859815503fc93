//! Finds what lies between an opening and a closing mark, in linear time. One regular expression
//! for both would read to the end again at each opening that is never closed.

use regex::Regex;
use std::ops::Range;

pub struct Marks {
    /// Its group N opens what `closings[N - 1]` closes.
    pub openings: Regex,
    pub closings: Vec<Regex>,
}

pub struct Enclosed {
    /// Which pair of marks it has.
    pub kind: usize,
    /// With its marks. It is only the opening one where that is never closed.
    pub span: Range<usize>,
    pub is_closed: bool,
}

impl Marks {
    /// An opening inside one of `skipped`, which are in order, opens nothing.
    pub fn find(&self, text: &str, skipped: &[Range<usize>]) -> Vec<Enclosed> {
        let (mut found, mut at) = (Vec::new(), 0);
        let mut can_close = vec![true; self.closings.len()];
        while let Some(opening) = self.openings.captures_at(text, at) {
            let (span, kind) = (
                opening.get_match().range(),
                opening.iter().skip(1).position(|group| group.is_some()),
            );
            let around = skipped.get(skipped.partition_point(|skip| skip.end <= span.start));
            at = span.end;
            let Some(kind) = kind.filter(|_| around.is_none_or(|skip| skip.start > span.start))
            else {
                continue;
            };
            let closing = can_close[kind].then(|| self.closings[kind].find_at(text, at)).flatten();
            can_close[kind] = closing.is_some();
            at = closing.map_or(at, |closing| closing.end());
            found.push(Enclosed { kind, span: span.start..at, is_closed: closing.is_some() });
        }
        found
    }
}
