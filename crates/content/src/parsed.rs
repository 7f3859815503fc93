//! What comes of reading one file: drafts with their markings, on which nothing is decided yet.

use crate::article::Article;
use crate::field::Field;
use crate::folder_rule::FolderRule;
use crate::marking::Marking;
use crate::partial::Wanted;
use crate::paths::speaks_for_others;
use crate::problem::{Level, Problem};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::sync::Arc;

/// In one file, and in the whole catalogue.
pub const MAX_ARTICLES: usize = 2_000_000;

#[derive(Deserialize, Serialize)]
pub struct ParsedArticle {
    pub line: usize,
    pub markings: Vec<Marking>,
    /// None where a marking says why it could not be made.
    pub article: Option<Arc<Article>>,
    /// What `check` calls it, if it has no article.
    pub label: Option<Box<str>>,
}

impl ParsedArticle {
    /// For `check` alone: it may be made of a title.
    pub fn label(&self) -> &str {
        let id = self.article.as_ref().map(|article| article.id.as_str());
        self.label.as_deref().or(id).unwrap_or("this entry")
    }

    /// Its article and its restrictions as bytes, less its audiences' names, to compare two drafts.
    pub fn content(&self) -> Option<Vec<u8>> {
        let unnamed = |marking: &Marking| match marking {
            Marking::Audience(_) => Marking::Audience(Vec::new()),
            other => other.clone(),
        };
        postcard::to_allocvec(&(
            self.article.as_ref()?,
            Vec::from_iter(self.markings.iter().map(unnamed)),
        ))
        .ok()
    }

    /// Each with its line.
    pub fn cautions(&self) -> impl Iterator<Item = (usize, &str)> {
        self.markings.iter().filter_map(|marking| match marking {
            Marking::Caution(caution) => Some((self.line, &**caution)),
            Marking::CautionAt(line, caution) => Some((*line, &**caution)),
            _ => None,
        })
    }
}

#[derive(Default, Deserialize, Serialize)]
pub struct ParsedFile {
    /// They are stored and sent apart, so that one huge file is read back in small pieces.
    #[serde(skip)]
    pub articles: Vec<ParsedArticle>,
    pub problems: Vec<Problem>,
    /// Fields that are neither searched nor served.
    pub left_out: BTreeSet<String>,
    /// The fields of `data.columns` that it has.
    pub mapped: BTreeSet<Field>,
    pub folder_rules: Vec<FolderRule>,
    /// The partials that it needs and was not given.
    pub wanted: BTreeSet<Wanted>,
    /// Every partial that its text names, even in a comment, under a condition, or in a broken file.
    pub mentions: BTreeSet<Wanted>,
    pub standing: Standing,
    /// The file does not parse to its end, as when it is being saved.
    pub broken: bool,
    /// Where a Jekyll site's settings put its posts.
    pub permalink: Option<String>,
    pub paging: Option<Paging>,
    pub phrasings: Vec<PhrasingList>,
}

/// One key of the file of phrasings.
#[derive(Deserialize, Serialize)]
pub struct PhrasingList {
    pub line: usize,
    /// An article's id, and maybe `#` and a section's.
    pub key: String,
    pub texts: Vec<String>,
}

/// What one page of an export says of the whole.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Paging {
    /// Its number, which paging by cursor does not give.
    pub page: Option<u64>,
    pub has_next: bool,
    /// How many it holds, and how many all the pages do.
    pub entries: u64,
    pub total: Option<u64>,
}

/// How far a file looks like a page of its own, and not like a part of others.
#[derive(Clone, Copy, Default, Deserialize, PartialEq, Serialize)]
pub enum Standing {
    /// It has a title field or a top heading, or it is no page at all, as a sheet is not.
    #[default]
    Titled,
    /// It opens with a lower heading.
    Headed,
    Bare,
}

impl ParsedFile {
    pub fn broken(file: &str, line: usize, reason: &str) -> Self {
        let problem =
            Problem::new(Level::Fault, file, line, format!("the file is withheld: {reason}"));
        let folder_rules = Vec::from_iter(speaks_for_others(file).then(FolderRule::of_unreadable));
        Self { problems: vec![problem], folder_rules, broken: true, ..Self::default() }
    }

    /// Whether each article says that it comes from `file`.
    pub fn is_of(&self, file: &str) -> bool {
        self.articles.iter().flat_map(|draft| &draft.article).all(|article| article.source == file)
    }

    /// What is left of a file that is no article: its word on its folder and on its partials.
    pub fn into_folder_rules(self) -> Self {
        let Self { folder_rules, mentions, broken, .. } = self;
        Self { folder_rules, mentions, broken, ..Self::default() }
    }
}
