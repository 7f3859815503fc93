//! One page, once its glyphs have been put in rows.

use hayro_interpret::kurbo::Rect;

use super::lines::Row;
use super::rules::Rules;

#[derive(Default)]
pub struct Page {
    /// The text that runs in the page's main direction, from the top.
    pub rows: Vec<Row>,
    /// The text that runs in each other direction.
    pub turned: Vec<Vec<Row>>,
    /// The page and its lines, turned so that `rows` is upright.
    pub area: Rect,
    pub rules: Rules,
    pub is_picture: bool,
    pub glyphs: usize,
    pub unmapped: usize,
    /// Glyphs of right-to-left and Indic scripts.
    pub reordered: usize,
}
