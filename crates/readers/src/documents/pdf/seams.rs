//! Finds where cells meet that are only a word's gap apart.

use std::collections::HashMap;

use super::glyph::{Glyph, gap};

/// As a share of the font size.
const SMALLEST_GAP: f64 = 0.18;

/// Where a writer draws its spaces, a gap without one is no gap between words. It parts two cells
/// if a tagged element starts there, or if another such gap lines up with it.
pub fn mark(glyphs: &mut [Glyph]) {
    let is_gap = |pair: &[Glyph]| {
        matches!(pair, [last, next]
        if is_level(last, next) && !next.follows_space && gap(last, next) > SMALLEST_GAP)
    };
    let gaps = glyphs.windows(2).filter(|pair| is_gap(pair));
    let mut edges = HashMap::<_, usize>::new();
    for edge in gaps.clone().flat_map(edges_of) {
        *edges.entry(edge).or_default() += 1;
    }
    if glyphs.iter().filter(|glyph| glyph.follows_space).count() * 2 < gaps.count() {
        return;
    }
    for line in glyphs.chunk_by_mut(is_level) {
        // A clause's number is set off from its text in the same way.
        let first_letter =
            line.iter().position(|glyph| glyph.text.starts_with(char::is_alphabetic));
        for at in 1..line.len() {
            let pair = |end: usize| line.get(end.checked_sub(1)?..=end).filter(|pair| is_gap(pair));
            let Some(seam @ [last, next]) = pair(at) else { continue };
            let is_spaced_out =
                [last, next].iter().all(|glyph| glyph.text.starts_with(char::is_alphabetic))
                    && pair(at - 1).or(pair(at + 1)).is_some();
            let lines_up = edges_of(seam).iter().any(|edge| edges.get(edge) > Some(&1));
            let is_seam =
                (next.starts_element || lines_up) && !is_spaced_out && first_letter != Some(at);
            if let Some(next) = line.get_mut(at) {
                next.starts_cell = is_seam;
            }
        }
    }
}

fn is_level(last: &Glyph, next: &Glyph) -> bool {
    (last.y - next.y).abs() < 0.1 * next.size
}

/// Where the text before a gap ends and where the text after it starts, in half points.
fn edges_of(pair: &[Glyph]) -> Vec<(bool, i32)> {
    let [last, next] = pair else { return Vec::new() };
    vec![
        (false, (2.0 * (last.x + last.width)).round() as i32),
        (true, (2.0 * next.x).round() as i32),
    ]
}
