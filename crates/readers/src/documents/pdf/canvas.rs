//! Records what the interpreter draws on a page. The y axis points down.

use hayro_interpret::font::GlyphRun;

use hayro_interpret::hayro_syntax::object::{Dict, Name};
use hayro_interpret::kurbo::{self, BezPath, Point, Rect, Shape, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, Paint, SoftMask,
};

use super::glyph::{self, Colour, Glyph, MAX_GLYPHS, Weights, upright};
use super::rules::Drawing;
use super::shapes::{Fill, Shapes};
use super::{info, letters, text};

/// In points.
const SMALLEST_LEGIBLE: f64 = 2.0;
const SMALLEST_LEVEL_WATERMARK: f64 = 48.0;

/// What the enclosing clips and transparency groups do to a drawing.
#[derive(Clone, Copy)]
struct Effect {
    clip: Rect,
    alpha: f32,
    /// No mask, blending or shaped clip, so a fill paints all of its area.
    is_plain: bool,
}

struct Mark {
    is_margin: bool,
    first_glyph: usize,
    actual_text: Option<String>,
}

pub struct Canvas {
    pub glyphs: Vec<Glyph>,
    pub shapes: Shapes,
    pub drawing: Drawing,
    page: Effect,
    effects: Vec<Effect>,
    marks: Vec<Mark>,
    weights: Weights,
    after_space: bool,
    after_mark: bool,
}

impl Canvas {
    pub fn new(area: Rect) -> Self {
        Self {
            glyphs: Vec::new(),
            shapes: Shapes::new(area),
            drawing: Drawing::default(),
            page: Effect { clip: area, alpha: 1.0, is_plain: true },
            effects: Vec::new(),
            marks: Vec::new(),
            weights: Weights::default(),
            after_space: false,
            after_mark: false,
        }
    }

    fn effect(&self) -> Effect {
        self.effects.last().copied().unwrap_or(self.page)
    }

    fn paint(&self, props: &DrawProps) -> (Option<Colour>, f32) {
        let Paint::Color(colour) = &props.paint else { return (None, self.effect().alpha) };
        let [red, green, blue, alpha] = colour.to_rgba().components();
        (Some([red, green, blue]), alpha * self.effect().alpha)
    }
}

fn is_rectangle(path: &BezPath) -> bool {
    path.elements().len() <= 6 && path.area().abs() >= 0.99 * path.bounding_box().area()
}

fn pieces(path: &BezPath) -> impl Iterator<Item = &[kurbo::PathEl]> {
    path.elements().chunk_by(|_, next| !matches!(next, kurbo::PathEl::MoveTo(_)))
}

fn is_only_bars(path: &BezPath) -> bool {
    pieces(path).all(|piece| piece.bounding_box().size().min_side() < 3.0)
}

/// A spreadsheet's grid is one path of hundreds of thin bars, too slow to test as a whole.
fn parts(path: BezPath) -> Vec<BezPath> {
    if is_only_bars(&path) {
        return pieces(&path).map(|piece| piece.iter().copied().collect()).collect();
    }
    vec![path]
}

impl<'a> Device<'a> for Canvas {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let (colour, alpha) = self.paint(&props);
        let is_inkless = matches!(mode, DrawMode::Invisible);
        let is_stretched = glyph::is_stretched(run);
        let is_pale = alpha < 0.6
            || colour.is_some_and(|parts| parts.iter().all(|part| (0.7..0.96).contains(part)));
        for glyph in run.glyphs() {
            let text = letters::of(glyph);
            if text.trim().is_empty() || self.glyphs.len() > MAX_GLYPHS {
                self.after_space |= !text.is_empty();
                continue;
            }
            let (advance, weight) = self.weights.measure(glyph);
            let place = props.transform * glyph.transform();
            let [across_x, across_y, ..] = place.as_coeffs();
            let across = Vec2::new(across_x, across_y);
            let size = 1000.0 * place.determinant().abs() / across.length();
            let degrees = across.atan2().to_degrees();
            let square = (degrees / 90.0).round() * 90.0;
            let is_diagonal = (degrees - square).abs() > 12.0;
            let angle = (if is_diagonal { degrees.round() } else { square } as i32).rem_euclid(360);
            let origin = upright(angle) * (place * Point::ZERO);
            let width = advance * if is_stretched { size / 1000.0 } else { across.length() };
            let body = [(0.35, 0.15), (0.65, 0.45)].map(|(along, up)| {
                upright(-angle) * (origin + Vec2::new(along * width, -up * size))
            });
            let is_legible = size >= SMALLEST_LEGIBLE && across.length() * 1000.0 >= 0.5;
            let is_inside = body.iter().any(|&point| self.effect().clip.contains(point));
            self.glyphs.push(Glyph {
                text,
                angle,
                x: origin.x,
                y: origin.y,
                width,
                size,
                weight,
                follows_space: std::mem::take(&mut self.after_space),
                starts_element: std::mem::take(&mut self.after_mark),
                starts_cell: false,
                // Small slanted text is a label, such as a column's heading.
                is_margin: (is_diagonal && size >= 16.0)
                    || (is_pale && size >= SMALLEST_LEVEL_WATERMARK)
                    || self.marks.last().is_some_and(|mark| mark.is_margin),
                link: None,
                body,
                colour,
                depth: self.shapes.count(),
                is_inkless,
                is_unseen: !is_legible || !is_inside || (alpha < 0.04 && !is_inkless),
            });
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let (colour, alpha) = self.paint(&props);
        let effect = self.effect();
        let mut path = props.transform * path;
        self.drawing.add(&path, !matches!(mode, DrawMode::Fill(_)) || is_only_bars(&path));
        if let DrawMode::Stroke(stroke) = mode {
            // Only a marker pen's stroke is wide enough to hide text or be its background.
            let width = f64::from(stroke.line_width) * props.transform.determinant().abs().sqrt();
            let is_modest = width < 1e3 && path.control_box().size().max_side() < 1e5;
            if width < 4.0 || !is_modest || path.elements().len() > 64 {
                return;
            }
            let pen = kurbo::Stroke::new(width).with_caps(stroke.line_cap);
            path = kurbo::stroke(&path, &pen, &kurbo::StrokeOpts::default(), 0.5);
        }
        let is_plain = props.soft_mask.is_none() && props.blend_mode == BlendMode::Normal;
        let fill = match colour {
            _ if alpha < 0.04 => return,
            Some(_) if alpha > 0.95 && is_plain && effect.is_plain => Fill::Opaque(colour),
            _ => Fill::Sheer(colour),
        };
        let is_even_odd = matches!(mode, DrawMode::Fill(hayro_interpret::FillRule::EvenOdd));
        for part in parts(path) {
            let area = part.bounding_box().intersect(effect.clip);
            self.shapes.add(
                area,
                (!is_rectangle(&part)).then_some((part, is_even_odd)),
                fill.clone(),
            );
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let effect = self.effect();
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        let outline = props.transform * pixels.to_path(0.1);
        let masks = ["SMask", "Mask", "SMaskInData"];
        let is_solid = matches!(&image, Image::Raster(raster)
            if !masks.iter().any(|key| raster.stream().dict().contains_key(key)));
        let covers = is_solid && effect.is_plain && effect.alpha > 0.95 && is_rectangle(&outline);
        self.shapes.add_image(outline.bounding_box().intersect(effect.clip), covers);
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        let mut effect = self.effect();
        effect.clip = effect.clip.intersect(clip.path.bounding_box());
        effect.is_plain &= is_rectangle(&clip.path);
        self.effects.push(effect);
    }

    fn push_transparency_group(&mut self, alpha: f32, mask: Option<SoftMask>, blend: BlendMode) {
        let mut effect = self.effect();
        effect.alpha *= alpha;
        effect.is_plain &= mask.is_none() && blend == BlendMode::Normal;
        self.effects.push(effect);
    }

    fn pop_clip(&mut self) {
        self.effects.pop();
    }

    fn pop_transparency_group(&mut self) {
        self.effects.pop();
    }

    fn begin_marked_content(&mut self, tag: &[u8], properties: Option<&Dict<'_>>) {
        // Some writers call all untagged content an artifact, so the tag alone is not enough.
        let is = |key, value: &[u8]| {
            properties.and_then(|dict| dict.get::<Name>(key)).is_some_and(|name| &*name == value)
        };
        let is_margin =
            tag == b"Artifact" && (is("Type", b"Pagination") || is("Subtype", b"Watermark"));
        self.after_mark |= properties.is_some_and(|dict| dict.contains_key("MCID"));
        self.marks.push(Mark {
            is_margin: is_margin || self.marks.last().is_some_and(|mark| mark.is_margin),
            first_glyph: self.glyphs.len(),
            actual_text: properties.and_then(|dict| info::string(dict, "ActualText")),
        });
    }

    /// ActualText is unseen, so it may name one unmapped ligature but never replace real text.
    fn end_marked_content(&mut self) {
        if let Some(Mark { first_glyph, actual_text: Some(actual), .. }) = self.marks.pop()
            && let Some([glyph]) = self.glyphs.get_mut(first_glyph..)
            && glyph.text.contains(text::UNMAPPED)
            && actual.chars().count() <= 4
        {
            glyph.text = text::clean(&actual);
        }
    }
}
