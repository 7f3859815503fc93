//! A drawn glyph and its measurements.

use std::collections::HashMap;
use std::rc::Rc;

use hayro_interpret::font::{self, GlyphIdentifier, GlyphRun, PositionedGlyph};
use hayro_interpret::kurbo::{Affine, Point, Shape};

pub const MAX_GLYPHS: usize = 200_000;

pub type Colour = [f32; 3];

pub struct Glyph {
    pub text: String,
    /// In degrees. `x` and `y`, the start of the baseline, are as if the page were turned by it.
    pub angle: i32,
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub size: f64,
    /// Mean thickness of the strokes. It tells bold in every font; names are often unavailable.
    pub weight: f64,
    pub follows_space: bool,
    /// The first of an element of a tagged file.
    pub starts_element: bool,
    /// The first of a cell that stands no further from its neighbour than a word would.
    pub starts_cell: bool,
    pub is_margin: bool,
    pub link: Option<Rc<str>>,
    /// Two points of its body, far enough apart that no underline or strike holds both.
    pub body: [Point; 2],
    pub colour: Option<Colour>,
    /// How many shapes were drawn before it.
    pub depth: usize,
    /// Drawn without ink, as an OCR layer is.
    pub is_inkless: bool,
    /// Clipped away, transparent or microscopic.
    pub is_unseen: bool,
}

pub fn upright(angle: i32) -> Affine {
    Affine::rotate(-f64::from(angle).to_radians())
}

#[derive(Default)]
pub struct Weights(HashMap<GlyphIdentifier, f64>);

impl Weights {
    /// The advance and weight, in thousandths of the font size.
    pub fn measure(&mut self, glyph: &font::Glyph) -> (f64, f64) {
        let (advance, weight) = match glyph {
            font::Glyph::Type3(glyph) => (glyph.advance_width(), 0.0),
            font::Glyph::Outline(glyph) => {
                let weight = self.0.entry(glyph.identifier()).or_insert_with(|| {
                    let outline = glyph.outline();
                    2.0 * outline.area().abs() / outline.perimeter(10.0).max(1.0)
                });
                (glyph.advance_width(), *weight)
            }
        };
        (advance.unwrap_or(500.0).into(), weight)
    }
}

/// The stand-in for a font that is not embedded has each glyph stretched to the stated width, so
/// its horizontal scale says nothing about the advance.
pub fn is_stretched(run: &GlyphRun) -> bool {
    let scale = |glyph: &PositionedGlyph| glyph.transform().determinant().abs();
    let [first, others @ ..] = run.glyphs() else { return false };
    if others.iter().all(|other| other.char_code() == first.char_code()) {
        return matches!(&**first, font::Glyph::Outline(glyph) if glyph.font_data().is_none());
    }
    others.iter().any(|other| (scale(other) / scale(first) - 1.0).abs() > 0.001)
}

/// As a share of the font size.
pub fn gap(last: &Glyph, next: &Glyph) -> f64 {
    (next.x - last.x - last.width) / last.size.max(next.size)
}
