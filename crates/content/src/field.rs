//! An article's fields, and how their names are compared.

use crate::text::words;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Deserialize, Eq, JsonSchema, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Field {
    Id,
    Title,
    Body,
    Summary,
    Tags,
    Questions,
    Url,
    Language,
    /// The last part of its address.
    Slug,
    /// The same in all the translations of one article.
    TranslationKey,
    /// This field and those after it decide approval.
    Audience,
    /// Must say approved or published.
    Status,
    /// Must not be true.
    Draft,
    /// Must be true, or a date that has come.
    Published,
    PublishDate,
    /// The moment when serving stops.
    Expires,
    /// The last day of serving.
    ValidUntil,
}

impl Field {
    pub fn is_approval(self) -> bool {
        self >= Self::Audience
    }
}

/// A name without its case, accents and punctuation: "Mots-clés" and "mots_cles (x)" are one.
pub fn key(name: &str) -> String {
    if name.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return name.to_owned();
    }
    words::plain(name.split(" (").next().unwrap_or(name)).replace(' ', "")
}
