//! What lies under and over the text, and so which of it a person would see.

use std::collections::HashMap;
use std::rc::Rc;

use hayro_interpret::kurbo::{BezPath, Point, Rect, Shape as _};

use super::glyph::{Colour, Glyph, MAX_GLYPHS};

/// Shapes are indexed in a grid with this many cells a side.
const GRID: f64 = 24.0;
/// Steps spent on one page's shapes before it is given up.
const MAX_WORK: usize = 30_000_000;
const MAX_SHAPES: usize = 500_000;
const PAPER: Colour = [1.0; 3];

/// The colour is unknown for images and patterns.
#[derive(Clone)]
pub enum Fill {
    Opaque(Option<Colour>),
    Sheer(Option<Colour>),
    /// An image of most of the page; whether it is opaque.
    Scan(bool),
    Link(Rc<str>),
}

/// A path, and whether it is filled by the even-odd rule.
type Outline = (BezPath, bool);

struct Shape {
    area: Rect,
    outline: Option<Outline>,
    fill: Fill,
}

#[derive(Default)]
pub struct Shapes {
    page: Rect,
    shapes: Vec<Shape>,
    grid: HashMap<(u8, u8), Vec<usize>>,
    image_area: f64,
    work: usize,
}

#[derive(PartialEq)]
enum Sight {
    Seen,
    /// Unseen, but where an OCR layer would be.
    Ocr,
    Hidden,
}

impl Shapes {
    pub fn new(page: Rect) -> Self {
        Self { page, ..Self::default() }
    }

    pub fn count(&self) -> usize {
        self.shapes.len()
    }

    pub fn is_picture(&self) -> bool {
        self.image_area > 0.5 * self.page.area()
    }

    fn is_crowded(&self) -> bool {
        self.work > MAX_WORK || self.shapes.len() > MAX_SHAPES
    }

    fn cell(&self, x: f64, y: f64) -> (u8, u8) {
        let index = |share: f64| (share * GRID).clamp(0.0, GRID) as u8;
        (index(x / self.page.width()), index(y / self.page.height()))
    }

    pub fn add(&mut self, area: Rect, outline: Option<Outline>, fill: Fill) {
        if area.is_zero_area() || self.is_crowded() {
            return;
        }
        let (first, last) = (self.cell(area.x0, area.y0), self.cell(area.x1, area.y1));
        for cell in (first.0..=last.0).flat_map(|x| (first.1..=last.1).map(move |y| (x, y))) {
            self.grid.entry(cell).or_default().push(self.shapes.len());
            self.work += 8;
        }
        self.shapes.push(Shape { area, outline, fill });
    }

    pub fn add_image(&mut self, area: Rect, is_opaque: bool) {
        self.image_area += area.area();
        let fill = match is_opaque {
            _ if area.area() > 0.5 * self.page.area() => Fill::Scan(is_opaque),
            true => Fill::Opaque(None),
            false => Fill::Sheer(None),
        };
        self.add(area, None, fill);
    }

    /// The glyphs that can be seen and whether any cannot; `None` if the page is too crowded.
    pub fn visible(&mut self, mut glyphs: Vec<Glyph>) -> Option<(Vec<Glyph>, bool)> {
        let mut sights = Vec::new();
        for glyph in &mut glyphs {
            sights.push(self.sight(glyph));
            if self.is_crowded() || sights.len() > MAX_GLYPHS {
                return None;
            }
        }
        // A page with real text on a background picture is no scan, though a scan may be stamped.
        let count = |kind| sights.iter().filter(|&sight| *sight == kind).count();
        let is_scan = count(Sight::Ocr) > 2 * count(Sight::Seen);
        let is_served = |sight: &Sight| *sight == Sight::Seen || (is_scan && *sight == Sight::Ocr);
        let served = glyphs.into_iter().zip(&sights).filter(|(_, sight)| is_served(sight));
        Some((served.map(|(glyph, _)| glyph).collect(), !sights.iter().all(is_served)))
    }

    /// Also gives the glyph its link.
    fn sight(&mut self, glyph: &mut Glyph) -> Sight {
        let middle = glyph.body[0].midpoint(glyph.body[1]);
        let (mut ground, mut at_scan, mut under_scan) = (Some(PAPER), false, false);
        for &index in self.grid.get(&self.cell(middle.x, middle.y)).into_iter().flatten() {
            self.work += 1;
            let Some(shape) = self.shapes.get(index) else { continue };
            if !shape.area.contains(middle) {
                continue;
            }
            self.work += shape.outline.as_ref().map_or(0, |(path, _)| path.elements().len());
            match (&shape.fill, index >= glyph.depth) {
                (Fill::Link(uri), _) => glyph.link = Some(Rc::clone(uri)),
                _ if !glyph.body.iter().all(|&point| shape.holds(point)) => {}
                (Fill::Scan(is_opaque), is_over) => {
                    at_scan = true;
                    under_scan |= is_over && *is_opaque;
                    ground = ground.filter(|_| is_over);
                }
                (Fill::Opaque(_), true) => return Sight::Hidden,
                // A box between a scan and its OCR layer blacks out the words.
                (Fill::Opaque(Some(_)), false) if at_scan && glyph.is_inkless => {
                    return Sight::Hidden;
                }
                (Fill::Opaque(colour), false) => ground = *colour,
                (Fill::Sheer(colour), false) if !is_alike(*colour, ground) => ground = None,
                (Fill::Sheer(_), _) => {}
            }
        }
        let needs_scan = glyph.is_inkless || under_scan;
        match needs_scan {
            _ if glyph.is_unseen => Sight::Hidden,
            true if at_scan => Sight::Ocr,
            false if !is_alike(glyph.colour, ground) => Sight::Seen,
            _ => Sight::Hidden,
        }
    }
}

fn is_alike(a: Option<Colour>, b: Option<Colour>) -> bool {
    a.zip(b).is_some_and(|(a, b)| a.iter().zip(b).all(|(a, b)| (a - b).abs() < 0.05))
}

impl Shape {
    fn holds(&self, point: Point) -> bool {
        self.area.contains(point)
            && self.outline.as_ref().is_none_or(|(path, is_even_odd)| {
                let winding = path.winding(point);
                if *is_even_odd { winding % 2 != 0 } else { winding != 0 }
            })
    }
}
