//! What a site generator would do to a page's source: includes, tags and placeholders.

pub mod components;
pub mod hidden_blocks;
pub mod includes;
pub mod internal_blocks;
pub mod jekyll;
pub mod partial_markings;
pub mod rendering;
pub mod templates;
