//! HTML, as a whole page or inside a field.

mod blocks;
mod by_lines;
pub mod dom;
mod furniture;
pub mod html_text;
mod html_widgets;
mod page;

pub use by_lines::ByLines;
pub use page::{fragment, hides, is_markup, page, parse};
