//! Articles, and the parsers that make them from a file's text. Nothing here touches the disk.

mod article;
mod json;
mod problem;

pub use article::{Article, ArticleId, Digest};
pub use json::parse;
pub use problem::Problem;
