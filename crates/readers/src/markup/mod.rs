//! The pieces of Markdown that every reader of pages needs.

pub mod admonitions;
pub mod anchors;
pub mod code;
pub mod delimited_spans;
pub mod footnotes;
pub mod hole;
pub mod icons;
pub mod links;
pub mod outline;
pub mod page_text;
pub mod panels;
pub mod pictures;
#[cfg(test)]
mod tests;
