//! An article in its final form. Nothing can edit one.

use super::audiences::Readers;
use super::decision::{Admitted, Rules, Veto};
use super::lock::{Key, LockMode, Wait};
use content::{Article, ParsedArticle};

/// An article that may be served, word for word. The search index takes nothing else.
#[derive(Clone)]
pub struct Approved(Admitted);

impl Approved {
    /// Only now is its text final, and so only now can a lock be asked about its words.
    pub fn new(mut article: Admitted, rules: &Rules) -> Result<Self, Veto> {
        article.reseal();
        let approved = Self(article);
        match rules.mode < LockMode::Text || approved.is_pinned(rules) {
            true => Ok(approved),
            false => Err(Veto::waiting(Wait::Changed, "its text is not the one that was approved")),
        }
    }

    /// Whether the lock holds the digest of this very text.
    pub fn is_pinned(&self, rules: &Rules) -> bool {
        let (readers, digest) = (self.readers(rules.audiences), self.digest.to_string());
        rules
            .lock
            .covering(self.key(), &readers, rules.audiences)
            .any(|entry| entry.digests.contains(&digest))
    }

    pub fn key(&self) -> Key<'_> {
        self.0.key()
    }

    pub fn readers(&self, known: &[String]) -> Readers {
        self.0.readers(known)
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
