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
    /// A sign that it may not be meant for its readers, in these words.
    Doubt(Doubt, String),
    /// It says `hidden: true`, which on most sites only leaves it out of a menu.
    Hidden,
    /// It says `public: true`.
    SaysPublic,
    /// It is on a Mintlify site, where the two above say more than elsewhere.
    OnMintlify,
    /// It is served, and an editor should know this.
    Caution(String),
    /// The same, of this line of its file.
    CautionAt(usize, String),
    /// It has text from this file, and goes no further than that file's folders allow.
    Includes(String),
    /// What other records may call it.
    Named(String),
    /// It translates the record of this name, and goes no further than that one.
    Follows(String),
}

/// A sign that may mean nothing. It withholds an article until a person approves that by name.
/// The lock keeps these names, and an approval of one kind lifts no other.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    /// A folder on its path is called "internal", "drafts" or the like.
    FolderName,
    /// Its export cannot say who may read it.
    UnknownReaders,
    /// It translates a page that is withheld, or that has fewer readers.
    Original,
    HiddenRow,
    Title,
    /// A line, a field or a column.
    Status,
    Tag,
    Stamp,
    /// A second block of it, or one that is out of place.
    FrontMatter,
    /// The markers of a merge conflict.
    Conflict,
    /// Its site keeps it from search, or from assistants.
    KeptFromSearch,
    /// Its site's pages are private unless they say otherwise.
    PrivateSite,
    /// It has text from a file whose markings cannot be read, or that waits for approval.
    Partial,
}

impl Marking {
    /// Whether it also holds for what is under, or translates, the thing that carries it.
    pub fn restricts(&self) -> bool {
        use Marking::{Audience, Doubt, From, Unapproved, Unclear, Until};
        matches!(self, Unapproved(_) | Unclear(_) | From(_) | Until(_) | Audience(_) | Doubt(..))
    }

    pub const HIDDEN_TEXT: &str =
        "it has hidden text, invisible to a reader, which is not served; show it or remove it";

    pub fn hidden_text() -> Self {
        Self::Caution(Self::HIDDEN_TEXT.to_owned())
    }

    pub fn left_out() -> Self {
        Self::Unapproved("the site leaves this page out".to_owned())
    }

    pub fn audience(name: &str) -> Self {
        Self::Audience(vec![name.to_owned()])
    }
}
