//! The pieces of Markdown that every reader of pages needs.

pub mod admonitions;
pub mod anchors;
pub mod code;
pub mod delimited_spans;
pub mod hole;
pub mod icons;
pub mod links;
pub mod outline;
pub mod page_text;
