//! HTML, as a whole page or inside a field.

mod accordions;
mod blocks;
mod by_lines;
mod callouts;
pub mod dom;
mod footnotes;
mod furniture;
mod heading_ids;
pub mod html_text;
mod html_widgets;
mod icons;
mod line_numbers;
mod numbering;
mod page;
mod panel_bounds;
mod raised;
mod roles;
mod side_by_side;
mod strikes;
mod styles;
mod tables;
mod tabs;
mod tick_boxes;

pub use by_lines::ByLines;
pub use page::{fragment, hides, is_markup, page, parse};
