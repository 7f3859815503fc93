//! Text that is struck out, which must not be served as if it still held.

use super::glyph::Glyph;
use super::rules::Rules;

/// Stands for "~~" until the text has been escaped. No glyph has it, and it is just as long.
pub const STRIKE: &str = "\u{80}";

/// A rule strikes out the glyphs that it crosses if it starts and ends with them. Any other is part of a drawing.
pub fn mark(glyphs: &mut [Glyph], rules: &Rules) {
    let rule = |glyph: &Glyph| rules.through(glyph.x, glyph.y, glyph.width, glyph.size);
    for crossed in
        glyphs.chunk_by_mut(|left, right| rule(left).is_some() && rule(left) == rule(right))
    {
        let (Some(first), Some(last)) = (crossed.first(), crossed.last()) else { continue };
        let is_near = |end: f64, edge: f64| (end - edge).abs() < 0.5 * first.size;
        if rule(first)
            .is_some_and(|rule| is_near(rule.x0, first.x) && is_near(rule.x1, last.x + last.width))
        {
            crossed.iter_mut().take(1).for_each(|first| first.text.insert_str(0, STRIKE));
            crossed.iter_mut().rev().take(1).for_each(|last| last.text.push_str(STRIKE));
        }
    }
}
