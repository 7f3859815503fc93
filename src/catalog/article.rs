//! An article that is fit to serve.

use serde::Serialize;
use serde_json::{Map, Value};
use sha2::{Digest as _, Sha256};

pub const MAX_ID_BYTES: usize = 256;

/// An id that came from the catalogue. Only these, and never a client's, reach the log.
#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
pub struct ArticleId(pub(super) String);

impl ArticleId {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// The SHA-256 of an article's content, wherever its file is.
#[derive(Clone, Copy, Default, Eq, Hash, PartialEq)]
pub struct Digest([u8; 32]);

impl std::fmt::Display for Digest {
    fn fmt(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(output, "sha256:{}", hex::encode(self.0))
    }
}

pub struct Article {
    pub id: ArticleId,
    pub title: String,
    pub summary: String,
    pub body: String,
    pub tags: Vec<String>,
    /// Example phrasings.
    pub questions: Vec<String>,
    pub url: Option<String>,
    pub language: Option<String>,
    /// The fields that `data.extra_fields` names.
    pub extra: Map<String, Value>,
    /// The file, relative to the data folder, and the line in it.
    pub source: String,
    pub line: usize,
    pub digest: Digest,
}

impl Article {
    pub(super) fn sealed(mut self) -> Self {
        let Self { id, title, summary, body, tags, questions, url, language, extra, .. } = &self;
        let fields = serde_json::json!([id, title, summary, tags, questions, url, language, extra]);
        self.digest = Digest(
            Sha256::new_with_prefix(fields.to_string()).chain_update(body).finalize().into(),
        );
        self
    }

    /// The text of the extra fields, one value a line.
    pub fn extra_text(&self) -> String {
        self.extra.values().map(text_of).collect::<Vec<_>>().join("\n")
    }
}

pub(super) fn text_of(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(text_of).collect::<Vec<_>>().join("\n"),
        Value::Object(fields) => fields.values().map(text_of).collect::<Vec<_>>().join("\n"),
        other => other.to_string(),
    }
}
