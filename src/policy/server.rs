//! `[server]`: whose articles these are, in words for a host and its model.

use content::text::pattern;
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::sync::LazyLock;

/// What ends a line, or what a model reads and a person does not. Some scripts need the joiners.
static UNSEEN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}--\u{200c}\u{200d}]"));

#[derive(Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Server {
    /// Whose articles these are, as in "Example Cloud help". Every client is told.
    pub name: Option<Line<100>>,
    /// What they cover, in a sentence or two. Every client is told.
    pub description: Option<Line<500>>,
}

/// One line of text.
#[derive(Deserialize, JsonSchema, Serialize)]
#[serde(try_from = "String")]
#[schemars(inline, extend("minLength" = 1, "maxLength" = MAX_BYTES))]
pub struct Line<const MAX_BYTES: usize>(String);

impl<const MAX_BYTES: usize> Line<MAX_BYTES> {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl<const MAX_BYTES: usize> TryFrom<String> for Line<MAX_BYTES> {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let text = text.trim();
        if (1..=MAX_BYTES).contains(&text.len()) && !UNSEEN.is_match(text) {
            return Ok(Self(text.to_owned()));
        }
        Err(format!("expected one line of 1 to {MAX_BYTES} bytes, with no invisible character"))
    }
}
