//! Markings that open a page's text with no fences around them: Notion's properties, and lines
//! such as "Status: Draft". They stay in the text.

use super::folder;
use super::search::Search;
use crate::records::record::Record;
use content::Marking;
use content::text::{self, pattern};
use regex::Regex;
use std::sync::LazyLock;

const MAX_OPENING_BYTES: usize = 1 << 16;
const CLOSED: [&str; 7] =
    ["internal", "interne", "private", "prive", "confidential", "restricted", "staff"];

static PROPERTY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:> )?[*_]*([^:*\n]{1,40}?)[*_ ]*:[*_]*(?: (.*))?$"));

/// `starts` are the page's text, and its text after the heading that opens it.
pub fn opening(file: &str, starts: [&str; 2], search: Search) -> Vec<Marking> {
    let [whole, after_heading] =
        starts.map(|text| text::prefix(text.trim_start(), MAX_OPENING_BYTES));
    let property = |line: &str| {
        let found = PROPERTY.captures(line.trim_end())?;
        Some((found[1].to_owned(), found.get(2).map_or("", |value| value.as_str()).into()))
    };
    let is_notion = folder::notion_title(file).is_some();
    // One of Notion's values may run over several lines.
    let lines = |text: &str| -> Record {
        let paragraph = text.lines().take_while(|line| !line.trim().is_empty());
        paragraph.map(property).take_while(|line| is_notion || line.is_some()).flatten().collect()
    };
    let record = [lines(whole), lines(after_heading)].concat();
    let mut found = search.all(record.iter().map(|(name, value)| (name, value)));
    // Elsewhere, "Audience: administrators" or "Status: beta" is a sentence for the reader.
    let is_plain = |marking: &Marking| match marking {
        Marking::Audience(names) => {
            names.iter().all(|name| CLOSED.contains(&&*text::words::plain(name)))
        }
        other => {
            matches!(other, Marking::Unapproved(words) if !words.to_lowercase().contains("deprecated"))
        }
    };
    found.retain(|marking| is_notion || is_plain(marking));
    found
}
