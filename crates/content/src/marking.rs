//! What a file says about an article's approval. Readers collect these, and `approval` alone judges.

use serde::{Deserialize, Serialize};

/// Texts are for `check` and the log, so they name fields and never quote the article.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub enum Marking {
    /// It says that it is approved or published.
    Approved,
    /// It says that it is not, in these words.
    Unapproved(String),
    /// It says something that is not understood. With the remedy.
    Unclear(String),
    /// It cannot be made into an article. With the remedy.
    Faulty(String),
    /// Seconds since 1970.
    From(i64),
    Until(i64),
    /// Only a reader with one of these audiences may read it.
    Audience(Vec<String>),
    /// It is served, and an editor should know this.
    Caution(String),
    /// It has text from this file, and goes no further than that file's folders allow.
    Includes(String),
    /// What other records may call it.
    Named(String),
    /// It translates the record of this name, and goes no further than that one.
    Follows(String),
}

impl Marking {
    /// Whether it also holds for what is under, or translates, the thing that carries it.
    pub fn restricts(&self) -> bool {
        use Marking::{Audience, From, Unapproved, Unclear, Until};
        matches!(self, Unapproved(_) | Unclear(_) | From(_) | Until(_) | Audience(_))
    }

    pub fn hidden_text() -> Self {
        let caution =
            "it has hidden text, invisible to a reader, which is not served; show it or remove it";
        Self::Caution(caution.to_owned())
    }

    pub fn left_out() -> Self {
        Self::Unapproved("the site leaves this page out".to_owned())
    }

    pub fn audience(name: &str) -> Self {
        Self::Audience(vec![name.to_owned()])
    }
}
