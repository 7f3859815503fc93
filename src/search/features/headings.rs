//! How closely a query resembles an article's headings: its title, tags and summary, its nearest
//! phrasing, and the heading of its best section.

use super::matches::Matches;
use crate::search::index::tokens::Text;
use crate::search::keyboard;
use content::text::{self, words};
use rustc_hash::FxHashSet;

/// Bounds on the work for one candidate.
const MAX_HEADINGS: usize = 200;
const MAX_HEADING_BYTES: usize = 1000;

/// Each from 0 to 1.
#[derive(Default)]
pub struct Resemblance {
    /// The best [`Trigrams::likeness`] with one heading.
    pub likeness: f64,
    /// The best share of one heading that the query covers.
    pub coverage: f64,
    /// The share of the query's pairs of adjacent words that a heading has too.
    pub pairs: f64,
}

/// The runs of three letters in a query's words.
pub struct Trigrams(FxHashSet<u64>);

impl Trigrams {
    pub fn of(query: &str) -> Self {
        Self(trigrams(query).into_iter().collect())
    }

    /// Dice's similarity.
    pub fn likeness(&self, heading: &str) -> f64 {
        let own = trigrams(text::prefix(heading, MAX_HEADING_BYTES));
        let shared = own.iter().filter(|one| self.0.contains(one)).count();
        2.0 * shared as f64 / (own.len() + self.0.len()).max(1) as f64
    }
}

pub fn resemblance(matches: &Matches, asked: &Trigrams, section: Option<usize>) -> Resemblance {
    let (variant, article) = (matches.variant, matches.article);
    let tags = (0..).map(Text::Tag).zip(article.tags.iter().map(String::as_str)).take(MAX_HEADINGS);
    let headings = [(Text::Summary, &*article.summary), (Text::Title, &article.title)]
        .into_iter()
        .chain(section.map(|at| (Text::Heading(at as u32), &*article.sections[at].heading)))
        .chain(
            matches
                .phrasing
                .and_then(|at| Some((Text::Phrasing(at), article.phrasings().nth(at as usize)?.0))),
        )
        .chain(tags);
    let (mut best, mut is_paired) = (Resemblance::default(), vec![false; variant.words.len()]);
    for (text, written) in headings {
        best.likeness = best.likeness.max(asked.likeness(written));
        // A summary is a sentence, which no query is expected to cover.
        if text != Text::Summary {
            best.coverage = best.coverage.max(matches.coverage(text));
        }
        // The positions in the query of the heading's last word, and of the one before.
        let (mut last, mut before) = (Vec::new(), Vec::new());
        for token in article.entry.tokens.of(text).take(MAX_HEADING_BYTES) {
            if token.starts_a_word() {
                std::mem::swap(&mut last, &mut before);
                last.clear();
            }
            for (_, at) in variant.word_tokens.iter().filter(|(own, _)| own.is_key_of(token)) {
                is_paired[*at] |= before.iter().any(|earlier| earlier + 1 == *at);
                last.push(*at);
            }
        }
    }
    for (phrasing, _) in article.phrasings().take(MAX_HEADINGS) {
        best.likeness = best.likeness.max(asked.likeness(phrasing));
    }
    let pairs = is_paired.iter().filter(|found| **found).count();
    Resemblance { pairs: pairs as f64 / (is_paired.len().max(2) - 1) as f64, ..best }
}

/// Sorted, and each once. A letter takes 21 bits.
fn trigrams(text: &str) -> Vec<u64> {
    let mut trigrams = Vec::with_capacity(text.len());
    for word in words::split(text).map(words::lowercase) {
        let mut window = u64::from(' ');
        for (at, letter) in keyboard::plain(&word).chars().chain([' ']).enumerate() {
            window = (window << 21 | u64::from(letter)) & (u64::MAX >> 1);
            if at > 0 {
                trigrams.push(window);
            }
        }
    }
    trigrams.sort_unstable();
    trigrams.dedup();
    trigrams
}
