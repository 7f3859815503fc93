//! HTML, as a whole page or inside a field.

pub mod dom;
pub mod html_text;
mod html_widgets;
mod page;

pub use page::{fragment, hides, is_markup, page, parse};
