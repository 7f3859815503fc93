//! The arguments and results of `search` and `fetch`, in the shapes that hosted assistants require.

use super::requests::ClientText;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Deserialize, JsonSchema)]
pub struct QueryArguments {
    /// The user's question in their own words. There is no query syntax.
    #[schemars(with = "String")]
    pub query: ClientText,
}

#[derive(Deserialize, JsonSchema)]
pub struct FetchArguments {
    /// An id from a search result or from a note, exactly as it was given.
    #[schemars(with = "String")]
    pub id: ClientText,
}

#[derive(JsonSchema, Serialize)]
pub struct Results {
    /// Best first. Empty when no approved article is related.
    pub results: Vec<TextHit>,
}

#[derive(JsonSchema, Serialize)]
pub struct TextHit {
    /// It leads to the article, or to the part of a long one that matched.
    pub id: String,
    pub title: String,
    /// The link to give the user. It is empty where the article has none.
    pub url: String,
    /// The passage that matched, word for word, then any notes in brackets.
    pub text: String,
}

#[derive(JsonSchema, Serialize)]
pub struct Fetched {
    pub id: String,
    pub title: String,
    /// The article, or a part of a long one, with any notes in brackets before and after it.
    pub text: String,
    /// The link to give the user. It is empty where the article has none.
    pub url: String,
    /// Its `needs_human_review` is "true" if a person must approve an answer from this article.
    pub metadata: BTreeMap<&'static str, String>,
}
