//! Files that are one article: Markdown, HTML and text.

pub mod markdown;
pub mod page;
