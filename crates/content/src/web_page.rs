//! What an HTML page records of itself, so that it can be compared with the rest of its site.

use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
pub struct WebPage {
    /// Its `<title>`, which often holds the site's name too.
    pub title: String,
    /// A hash of its first style sheet's name, which tells one theme from another.
    pub theme: u64,
    pub blocks: Vec<Block>,
    /// A hash of each hidden text that was left out of its content.
    pub hidden: Vec<u64>,
}

/// A paragraph, a heading, a list or the like.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct Block {
    /// In the body as it was parsed. It is empty for a heading that became the title.
    pub span: Range<usize>,
    pub kind: BlockKind,
    /// A hash of the elements around it.
    pub place: u64,
    /// A hash of its words, without dates, and without numbers unless it is a sentence.
    pub words: u64,
    /// How many elements hold it, and how many of those hold the block before it too.
    pub depth: u16,
    pub shared_depth: u16,
    /// It follows a horizontal rule, opens a footer, or is a copyright line.
    pub is_set_off: bool,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
pub enum BlockKind {
    Heading,
    Prose,
    /// Code, or text in a box that is marked as a warning or a note.
    Remark,
    /// Links, with at most a label.
    Links,
    /// It holds a button or a field.
    Controls,
}
