//! Tool arguments. The doc comments become the descriptions that a model reads.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::Value;

#[derive(Deserialize, JsonSchema)]
pub struct SearchArguments {
    /// The user's question in their own words. There is no query syntax.
    #[schemars(with = "String")]
    pub query: ClientText,
    /// How many articles to list at most.
    #[serde(default, deserialize_with = "whole_number")]
    #[schemars(with = "i64")]
    pub limit: Option<i64>,
}

#[derive(Deserialize, JsonSchema)]
pub struct ReadArguments {
    /// An id from a search result.
    #[schemars(with = "String")]
    #[serde(alias = "document_id", alias = "topic_id")]
    pub article_id: ClientText,
    /// To read one section and those under it: the `section_id` of a hit, or an id in `sections`.
    #[serde(default)]
    #[schemars(with = "String")]
    pub section_id: Option<ClientText>,
    /// To read one translation: the `language` of a hit, or one of `languages`.
    #[serde(default)]
    #[schemars(with = "String")]
    pub language: Option<ClientText>,
    /// To read on in a long text: the `next_offset` of the last reply.
    #[serde(default, deserialize_with = "whole_number")]
    #[schemars(with = "i64")]
    pub offset: Option<i64>,
}

impl ReadArguments {
    pub fn whole(article_id: ClientText, offset: i64) -> Self {
        Self { article_id, section_id: None, language: None, offset: Some(offset) }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct CiteArguments {
    /// An id from a search result.
    #[schemars(with = "String")]
    #[serde(alias = "document_id", alias = "topic_id", alias = "id")]
    pub article_id: ClientText,
    /// One unbroken passage of the article, word for word, with or without its Markdown.
    #[schemars(with = "String")]
    pub quote: ClientText,
}

#[derive(Deserialize, JsonSchema)]
pub struct FeedbackArguments {
    /// The id of the article that the answer came from.
    #[schemars(with = "String")]
    #[serde(alias = "document_id", alias = "topic_id", alias = "id")]
    pub article_id: ClientText,
    /// What the user said of the answer.
    #[serde(deserialize_with = "feedback")]
    pub outcome: Feedback,
}

#[derive(Clone, Copy, Deserialize, Eq, JsonSchema, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Feedback {
    Helped,
    Wrong,
    Incomplete,
    Outdated,
}

#[derive(Deserialize, JsonSchema)]
pub struct EditArguments {
    /// The id of the document to edit.
    #[schemars(with = "String")]
    pub document_id: ClientText,
    /// The text to replace. It must occur exactly once, with the same spaces.
    #[schemars(with = "String")]
    pub old_str: ClientText,
    /// The text to put in its place.
    #[schemars(with = "String")]
    pub new_str: ClientText,
}

#[derive(Deserialize, JsonSchema)]
pub struct CreateArguments {
    /// An id that no document has.
    #[schemars(with = "String")]
    pub document_id: ClientText,
    /// The whole text.
    #[schemars(with = "String")]
    pub content: ClientText,
}

/// What a client typed. It has no `Display`, `Debug` or `Serialize`, so it cannot be logged.
pub struct ClientText(String);

impl ClientText {
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl From<&str> for ClientText {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl<'de> Deserialize<'de> for ClientText {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        match Value::deserialize(input)? {
            Value::String(text) => Ok(Self(text)),
            // Some hosts turn an id or an error code that looks like a number into one.
            Value::Number(number) => Ok(Self(number.to_string())),
            _ => Err(D::Error::custom("a text argument must be a JSON string")),
        }
    }
}

/// Hosts send 2, 2.0, "2" and null for the same parameter.
fn whole_number<'de, D: Deserializer<'de>>(input: D) -> Result<Option<i64>, D::Error> {
    let number = match Value::deserialize(input)? {
        Value::Null => return Ok(None),
        Value::Number(number) => number.as_f64(),
        Value::String(text) => text.trim().parse().ok(),
        _ => None,
    };
    match number {
        Some(number) if number.fract() == 0.0 => Ok(Some(number as i64)),
        _ => Err(D::Error::custom("`limit` and `offset` must be whole numbers")),
    }
}

/// serde's own error would quote the client.
fn feedback<'de, D: Deserializer<'de>>(input: D) -> Result<Feedback, D::Error> {
    Feedback::deserialize(Value::deserialize(input)?)
        .map_err(|_| D::Error::custom("`outcome` must be helped, wrong, incomplete or outdated"))
}
