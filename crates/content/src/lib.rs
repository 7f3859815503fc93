//! What crosses the worker's pipe: parsed articles, their markings and their problems, and the text
//! helpers that both sides use. It decides nothing, and does no input or output.

#![forbid(unsafe_code)]

pub mod addresses;
mod article;
pub mod edits;
pub mod field;
mod folder_rule;
mod format;
pub mod language_tags;
mod marking;
mod parsed;
mod partial;
pub mod paths;
mod problem;
mod publishing;
mod settings;
pub mod survey;
pub mod text;
mod web_page;

pub use article::{Article, ArticleId, Digest, Link, MAX_ID_BYTES, Phrasing, Section, Ties};
pub use field::Field;
pub use folder_rule::{FolderRule, Reach};
pub use format::{Format, PHRASINGS_FILE};
pub use marking::{Doubt, Marking};
pub use parsed::{MAX_ARTICLES, Paging, ParsedArticle, ParsedFile, PhrasingList, Standing};
pub use partial::{MAX_PARTIAL_BYTES, MAX_PARTIAL_DEPTH, Partials, Wanted};
pub use problem::{Level, Problem, Unreadable};
pub use publishing::{AnchorRule, GuessedAnchor, HOLE, PostValues};
pub use settings::{DateOrder, Settings};
pub use web_page::{Block, BlockKind, WebPage};
