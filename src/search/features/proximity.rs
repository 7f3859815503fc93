//! Whether words that stand together in a query stand together in an article too.

use super::matches::{Match, Matches};
use crate::search::index::tokens::Text;

/// How far apart two terms may be in the query, and two words in the text, grammar aside.
const APART: u32 = 2;

/// The weight of the terms that stand beside a neighbour of theirs, in the part that has most.
pub fn adjacent(matches: &Matches) -> f64 {
    let in_part = |own: &[Match]| {
        let mut paired = Vec::new();
        for (next, one) in (1..).zip(own) {
            for other in own[next..].iter().take_while(|later| later.word - one.word <= APART) {
                if other.word > one.word
                    && (1..=APART as usize)
                        .contains(&one.spelling.term.abs_diff(other.spelling.term))
                {
                    let quality = one.spelling.quality * other.spelling.quality;
                    paired.extend([*one, *other].map(|mut both| {
                        both.spelling.quality = quality;
                        both
                    }));
                }
            }
        }
        if paired.is_empty() {
            0.0
        } else {
            matches.weight_of(paired.iter()) * f64::from(matches.worth(own[0].text))
        }
    };
    let texts = matches.in_order.chunk_by(|left, right| left.text == right.text);
    texts.filter(|own| matches!(own[0].text, Text::Part(_))).map(in_part).fold(0.0, f64::max)
}
