//! Tool results.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Deserialize, JsonSchema, Serialize)]
pub struct SearchReply {
    /// Best first. Empty when no approved article is related.
    pub result: Vec<Hit>,
}

#[derive(Clone, Deserialize, JsonSchema, Serialize)]
pub struct Hit {
    pub id: String,
    pub title: String,
    pub summary: String,
    /// From 0 to 1. It orders the hits, and is not the probability that an answer is true.
    pub score: f64,
    /// True only on a first hit that is good enough to answer from.
    pub grounded: bool,
    /// The part of the article that matched, word for word. It is empty if a hit above shows the same.
    pub passage: String,
    /// Where the passage starts inside a list or a table: the line that introduces it, and its header.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    pub lead_in: Option<String>,
    /// The heading that the passage stands under, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    pub section: Option<String>,
    /// Pass it on to read the whole section. It is empty where the section is the whole article.
    #[serde(default)]
    pub section_id: String,
    /// Other sections of the article that match well, best first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<OtherSection>,
    /// The link to give the user, with the section's anchor.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    pub url: Option<String>,
    /// In a PDF, the page where the passage starts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "usize")]
    pub page: Option<usize>,
    /// The language of this translation. Pass it on to read the same one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    pub language: Option<String>,
    /// True when the section has more than the passage.
    #[serde(default)]
    pub continues: bool,
    /// The words of the query that the article does not hold.
    #[serde(default)]
    pub missing: Vec<String>,
    /// A person must approve an answer that rests on this article.
    pub needs_human_review: bool,
}

#[derive(Clone, Deserialize, JsonSchema, Serialize)]
pub struct OtherSection {
    pub section: String,
    pub section_id: String,
}

#[derive(Deserialize, JsonSchema, Serialize)]
#[serde(untagged)]
pub enum ReadReply {
    Found(Box<Page>),
    /// The id is unknown or its article is withheld: a client cannot tell which.
    NotFound {
        status: NotFound,
        article_id: String,
        /// The same id, in the topics profile.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(with = "String")]
        topic_id: Option<String>,
    },
}

#[derive(Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum NotFound {
    NotFound,
}

#[derive(Deserialize, JsonSchema, Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum CiteReply {
    /// The words are approved. That does not say that they answer the question.
    Verified(Box<Verified>),
    NotInArticle {
        article_id: String,
    },
    /// The id is unknown or its article is withheld: a client cannot tell which.
    NotFound {
        article_id: String,
    },
}

#[derive(Deserialize, JsonSchema, Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum FeedbackReply {
    Recorded,
    /// The id is unknown or its article is withheld: a client cannot tell which.
    NotFound {
        article_id: String,
    },
}

#[derive(Clone, Deserialize, JsonSchema, Serialize)]
pub struct Verified {
    /// Of the translation that holds the quote.
    pub article_id: String,
    pub title: String,
    /// The heading that the quote starts under, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    pub section: Option<String>,
    /// It is empty where the section is the whole article.
    pub section_id: String,
    /// The link to give the user, with the section's anchor.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    pub url: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    pub language: Option<String>,
    /// In a PDF, the page where the quote starts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "usize")]
    pub page: Option<usize>,
    /// The article's own text, widened to whole sentences. Answer from this, not from your copy.
    pub quote: String,
    /// The headings above the quote, and its section. Read it: it can reverse or limit the quote.
    #[serde(default)]
    pub context: String,
    /// The file that holds the article, relative to the data folder.
    pub source: String,
    /// Changes whenever the article's content does.
    pub digest: String,
    /// A person must approve an answer that rests on this article.
    pub needs_human_review: bool,
}

/// An article, with as much of its body as fits in one reply.
#[derive(Clone, Deserialize, JsonSchema, Serialize)]
pub struct Page {
    pub id: String,
    pub title: String,
    #[serde(default)]
    pub summary: String,
    pub body: String,
    #[serde(default)]
    pub tags: Vec<String>,
    /// The file that holds the article, relative to the data folder.
    pub source: String,
    /// Changes whenever the article's content does.
    pub digest: String,
    /// A person must approve an answer that rests on this article.
    #[serde(default)]
    pub needs_human_review: bool,
    /// Present when the body goes on: pass it back as `offset`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "usize")]
    pub next_offset: Option<usize>,
    /// Fields that were left out or shortened to keep the reply within its size limit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub omitted: Vec<String>,
    #[serde(flatten)]
    pub outline: Outline,
    /// Optional fields such as `url`, and the policy's extra fields.
    #[serde(flatten)]
    pub more: Map<String, Value>,
}

/// What else can be read of an article.
#[derive(Clone, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default)]
pub struct Outline {
    /// In order. Pass an `id` as `section_id` to read that section alone.
    pub sections: Vec<SectionName>,
    /// Pass one as `language` to read that translation.
    pub languages: Vec<String>,
}

#[derive(Clone, Deserialize, JsonSchema, Serialize)]
pub struct SectionName {
    pub id: String,
    pub heading: String,
}

/// An article or a draft as plain text, as much as fits in one reply.
#[derive(Deserialize, JsonSchema, Serialize)]
pub struct TextPage {
    pub result: String,
    #[serde(flatten)]
    pub origin: Origin,
    #[serde(flatten)]
    pub outline: Option<Outline>,
    /// Present when the text goes on: pass it back as `offset`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "usize")]
    pub next_offset: Option<usize>,
}

#[derive(Clone, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default)]
pub struct Origin {
    /// This is the connection's own unapproved draft, which has no source and no digest.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub draft: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub title: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub source: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub digest: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    pub url: Option<String>,
    /// A person must approve an answer that rests on this article.
    pub needs_human_review: bool,
}

#[derive(JsonSchema, Serialize)]
pub struct DraftReply {
    pub document_id: String,
    /// Always true: nothing was saved, and nothing is approved.
    pub draft: bool,
    /// A unified diff from the approved text to the draft, for a person to apply.
    pub diff: String,
}
