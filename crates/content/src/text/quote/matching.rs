//! One pass over an article, which follows every start of the quote that is still possible.

use super::pieces::{self, Kind};
use super::symbols::{self, Before, Symbol};
use std::ops::Range;

/// Bounds the work for each character, so the time is linear. Only a quote that opens with more
/// repeats than this can be missed, and then only if it is not an exact copy.
const MAX_ATTEMPTS: usize = 64;

#[derive(Clone, Copy)]
struct Attempt {
    /// How many of the quote's symbols have matched.
    matched: usize,
    start: usize,
}

struct Matcher<'a> {
    quote: &'a [Symbol],
    markdown: &'a str,
    attempts: Vec<Attempt>,
    /// What came before, in the source and on the rendered page.
    written: Before,
    shown: Before,
    found: Option<Range<usize>>,
}

pub fn find(quote: &[Symbol], markdown: &str) -> Option<Range<usize>> {
    let (written, shown) = (Before::NOTHING, Before::NOTHING);
    let mut matcher =
        Matcher { quote, markdown, attempts: Vec::new(), written, shown, found: None };
    pieces::split(markdown, &mut |kind, piece, source| {
        if matcher.found.is_none() && !piece.is_empty() {
            matcher.read(kind, piece, source);
        }
    });
    matcher.found
}

impl Matcher<'_> {
    fn read(&mut self, kind: Kind, piece: &str, source: Range<usize>) {
        let skipping = if matches!(kind, Kind::Aside | Kind::Caption | Kind::Struck) {
            self.attempts.clone()
        } else {
            Vec::new()
        };
        // An escape or an entity has another length in the source, so its whole piece stands for it.
        let is_verbatim = self.markdown.get(source.clone()) == Some(piece);
        let mut has_begun = false;
        symbols::spell(piece, |letter, span| {
            let is_inside_code = std::mem::replace(&mut has_begun, true) && kind == Kind::Code;
            let spacing = is_inside_code.then_some(self.written.ends_in_a_space());
            let as_written = self.written.join(letter);
            let is_shown = matches!(kind, Kind::Text | Kind::Code)
                || (kind == Kind::Markup && letter.is_whitespace());
            let as_shown = if is_shown { self.shown.join(letter) } else { as_written };
            if !letter.is_whitespace() && self.found.is_none() {
                let edges = [span.start, span.end].map(|at| match kind {
                    Kind::Struck => at == 0 || at == piece.len(),
                    _ => symbols::is_whole(piece, &(at..at)),
                });
                let own = source.start + span.start..source.start + span.end;
                let fits = |symbol: &Symbol| {
                    symbol.letter == letter
                        && [as_written, as_shown].contains(&symbol.is_joined)
                        && spacing.zip(symbol.is_spaced).is_none_or(|(page, quote)| page == quote)
                };
                self.step(kind, fits, if is_verbatim { own } else { source.clone() }, edges);
            }
        });
        self.keep(skipping);
    }

    /// Takes one symbol of the article, where a quote may start, or end, or neither.
    fn step(
        &mut self,
        kind: Kind,
        fits: impl Fn(&Symbol) -> bool,
        source: Range<usize>,
        [may_start, may_end]: [bool; 2],
    ) {
        let skipping = if kind == Kind::Markup { self.attempts.clone() } else { Vec::new() };
        self.attempts.extend(may_start.then_some(Attempt { matched: 0, start: source.start }));
        self.attempts.retain(|attempt| self.quote.get(attempt.matched).is_some_and(&fits));
        self.attempts.iter_mut().for_each(|attempt| attempt.matched += 1);
        let whole = self.attempts.first().filter(|first| first.matched == self.quote.len());
        self.found = whole.filter(|_| may_end).map(|whole| whole.start..source.end);
        self.keep(skipping);
    }

    /// Adds the attempts that passed over a piece, and keeps the longest ones first.
    fn keep(&mut self, skipping: Vec<Attempt>) {
        if !skipping.is_empty() {
            self.attempts.extend(skipping);
            self.attempts.sort_by_key(|attempt| std::cmp::Reverse(attempt.matched));
            self.attempts.dedup_by_key(|attempt| attempt.matched);
        }
        self.attempts.truncate(MAX_ATTEMPTS);
    }
}
