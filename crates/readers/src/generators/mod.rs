//! What a site generator would do to a page's source: includes, tags and placeholders.

pub mod components;
pub mod hidden_blocks;
pub mod hole_lines;
pub mod includes;
pub mod indents;
pub mod internal_blocks;
pub mod internal_passages;
pub mod jekyll;
pub mod partial_markings;
pub mod properties;
pub mod rendering;
pub mod tab_names;
pub mod templates;
pub mod unknown_includes;
pub mod variables;
