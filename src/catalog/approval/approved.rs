//! An article in its final form. Nothing can edit one.

use super::decision::Admitted;
use content::{Article, ParsedArticle};

/// An article that may be served, word for word. The search index takes nothing else.
#[derive(Clone)]
pub struct Approved(Admitted);

impl Approved {
    pub fn new(mut article: Admitted) -> Self {
        article.reseal();
        Self(article)
    }

    /// When it expires, in seconds since 1970.
    pub fn until(&self) -> Option<i64> {
        self.0.until()
    }

    pub fn audiences_of(&self, reader: &[String]) -> Vec<&String> {
        self.0.audiences_of(reader)
    }

    pub fn to_parsed(&self, reader: &[String]) -> ParsedArticle {
        self.0.to_parsed(reader)
    }
}

impl std::ops::Deref for Approved {
    type Target = Article;

    fn deref(&self) -> &Article {
        &self.0
    }
}
