//! What a Markdown page says of its address and anchors, before its site's generator is known.

use serde::{Deserialize, Serialize};

/// Stands for text that a reader of the site sees and that cannot be known here.
pub const HOLE: &str = "[missing text]";

/// A way to make an anchor from a heading.
#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
pub enum AnchorRule {
    GitHub,
    Docusaurus,
    Hugo,
    Jekyll,
    Mkdocs,
}

/// A section whose anchor is not its author's. It has GitHub's until the generator is known.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct GuessedAnchor {
    pub section: usize,
    /// Only the rules that differ from GitHub's on this heading.
    pub others: Vec<(AnchorRule, Option<String>)>,
}

/// What fills a Jekyll post's `permalink`, by the name of each placeholder.
pub type PostValues = Vec<(String, String)>;
