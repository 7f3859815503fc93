//! Drawn lines and edges of boxes, which part a table's cells, and drawn bullets.

use hayro_interpret::kurbo::{Affine, BezPath, PathSeg, Rect, Shape};

const MAX_MARKS: usize = 20_000;
/// Bounds each search.
const MAX_NEARBY: usize = 500;

#[derive(Default)]
pub struct Drawing {
    /// Each with whether it is drawn as a line, and is not where a shading ends.
    edges: Vec<(Rect, bool)>,
    dots: Vec<Rect>,
}

impl Drawing {
    pub fn add(&mut self, path: &BezPath, is_line: bool) {
        let lines = path.segments().filter(|segment| matches!(segment, PathSeg::Line(_)));
        let edges = lines.map(|line| line.bounding_box());
        let room = MAX_MARKS.saturating_sub(self.edges.len());
        let is_rule = |edge: &Rect| edge.size().min_side() < 0.5 && edge.size().max_side() > 6.0;
        self.edges.extend(edges.filter(is_rule).map(|edge| (edge, is_line)).take(room));
        let area = path.control_box();
        let is_dot =
            (2.0..6.0).contains(&area.width()) && (area.width() - area.height()).abs() < 0.3;
        if is_dot && self.dots.len() < MAX_MARKS {
            self.dots.push(area);
        }
    }

    pub fn rules(&self, turn: Affine) -> Rules {
        let sorted = |takes_shadings: bool| {
            let edges = self.edges.iter().filter(|(_, is_line)| *is_line || takes_shadings);
            let edges = edges.map(|(edge, _)| turn.transform_rect_bbox(*edge));
            let (mut level, mut plumb): (Vec<_>, Vec<_>) =
                edges.partition(|e| e.width() > e.height());
            level.sort_by(|a, b| a.y0.total_cmp(&b.y0));
            plumb.sort_by(|a, b| a.x0.total_cmp(&b.x0));
            (level, plumb)
        };
        let ((level, plumb), (level_lines, plumb_lines)) = (sorted(true), sorted(false));
        let mut dots: Vec<_> = self.dots.iter().map(|&dot| turn.transform_rect_bbox(dot)).collect();
        dots.sort_by(|a, b| a.y0.total_cmp(&b.y0));
        Rules { level, plumb, level_lines, plumb_lines, dots }
    }
}

#[derive(Default)]
pub struct Rules {
    level: Vec<Rect>,
    plumb: Vec<Rect>,
    /// Without the edges of shadings, of which Word draws several in one cell.
    level_lines: Vec<Rect>,
    plumb_lines: Vec<Rect>,
    dots: Vec<Rect>,
}

/// Those of `sorted` whose key lies between two values.
fn within(
    sorted: &[Rect],
    key: fn(&Rect) -> f64,
    from: f64,
    to: f64,
) -> impl Iterator<Item = &Rect> {
    let rest = sorted.iter().skip(sorted.partition_point(|mark| key(mark) < from));
    rest.take_while(move |mark| key(mark) < to).take(MAX_NEARBY)
}

impl Rules {
    /// Whether a horizontal rule passes `x` between two heights.
    pub fn lies_between(&self, top: f64, bottom: f64, x: f64) -> bool {
        within(&self.level, Rect::min_y, top, bottom).any(|rule| rule.x0 <= x && x <= rule.x1)
    }

    /// A horizontal rule through the middle of a glyph that starts at `x` and stands on `y`.
    pub fn through(&self, x: f64, y: f64, width: f64, size: f64) -> Option<Rect> {
        let mut rules = within(&self.level, Rect::min_y, y - 0.45 * size, y - 0.15 * size);
        rules.find(|rule| (rule.x0..=rule.x1).contains(&(x + width / 2.0))).copied()
    }

    /// Whether a vertical rule passes `y` between two places.
    pub fn stands_between(&self, left: f64, right: f64, y: f64) -> bool {
        within(&self.plumb, Rect::min_x, left, right).any(|rule| rule.y0 <= y && y <= rule.y1)
    }

    /// The heights, between two, of the horizontal lines that reach from `left` to `right`.
    pub fn across(
        &self,
        top: f64,
        bottom: f64,
        left: f64,
        right: f64,
    ) -> impl Iterator<Item = f64> {
        let rules = within(&self.level_lines, Rect::min_y, top, bottom);
        rules.filter(move |rule| rule.x0 <= left && right <= rule.x1).map(Rect::min_y)
    }

    /// The places, between two, of the vertical lines that pass `y`.
    pub fn down(&self, left: f64, right: f64, y: f64) -> impl Iterator<Item = f64> {
        let rules = within(&self.plumb_lines, Rect::min_x, left, right);
        rules.filter(move |rule| rule.y0 <= y && y <= rule.y1).map(Rect::min_x)
    }

    /// Where the bullet before a line starts. Browsers draw it as a shape, not a glyph.
    pub fn bullet(&self, left: f64, y: f64, size: f64) -> Option<f64> {
        let mut dots = within(&self.dots, Rect::min_y, y - 0.7 * size, y - 0.2 * size);
        dots.find(|dot| (0.2 * size..1.6 * size).contains(&(left - dot.x1))).map(|dot| dot.x0)
    }
}
