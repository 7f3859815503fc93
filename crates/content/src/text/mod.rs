//! Text helpers that the readers and the server share.

mod excerpt;
mod governing;
mod inert;
mod language;
mod quote;
mod sentences;
mod small_words;
pub mod table;
pub mod words;

pub use encoding_rs::{Encoding, UTF_8};
pub use excerpt::{Excerpt, excerpt, excerpt_within, is_short};
pub use governing::warnings_above;
pub use inert::{escaped, quoted};
pub use language::{Language, Role};
pub use quote::{MIN_QUOTE_CHARS, Quote};
pub use sentences::sentences;

use anyhow::{Result, bail};
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::borrow::Cow;

/// The labels of a box that warns, as the alternatives of a pattern.
pub const WARNINGS: &str = "warning|caution|danger|important|attention|avertissement";

/// Decodes a file by its byte order mark, or else as `encoding`.
pub fn decode<'a>(bytes: &'a [u8], encoding: &'static Encoding) -> Result<Cow<'a, str>> {
    let (text, used, malformed) = encoding.decode(bytes);
    if malformed || text.contains('\0') {
        let line = line_at(&text, text.find(['\u{fffd}', '\0']).unwrap_or(0));
        bail!("line {line} is not {} text", used.name());
    }
    Ok(text)
}

/// The line, counted from 1, that holds the byte at `offset`.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(bytes)))
}

/// The longest start of `text` that has at most `bytes` bytes.
pub fn prefix(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// Like [`prefix`], but ends at a space where there is one.
pub fn whole_words(text: &str, bytes: usize) -> &str {
    let start = prefix(text, bytes);
    match start.rfind(char::is_whitespace) {
        Some(space) if start.len() < text.len() && space > bytes / 2 => start[..space].trim_end(),
        _ => start,
    }
}

pub fn unix_lines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Compiles a pattern that is written in this source.
#[allow(clippy::expect_used, reason = "no input reaches it, and the tests use every pattern")]
pub fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("a valid pattern")
}

/// All the text in a value, one piece a line.
pub fn text_of(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(text_of).collect::<Vec<_>>().join("\n"),
        Value::Object(fields) => fields.values().map(text_of).collect::<Vec<_>>().join("\n"),
        other => other.to_string(),
    }
}

/// A user's text on one line of at most about `bytes` bytes, so that it cannot forge a row.
pub fn one_line(text: &str, bytes: usize) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let start = whole_words(&line, bytes);
    format!("{start}{}", if start.len() < line.len() { "…" } else { "" })
}
