//! Markings that open a page's text with no fences around them: Notion's properties, and lines
//! such as "Status: Draft". Only those of Notion leave the text.

use super::folder;
use super::search::Search;
use super::table::Rule;
use super::wording;
use crate::markup::panels::ADMONITIONS;
use crate::records::fields;
use crate::records::record::Record;
use content::text::{self, pattern};
use content::{Field, Marking, Settings, field};
use regex::Regex;
use std::collections::BTreeSet;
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
    // A page may be titled "Status: Expired".
    let is_no_subject = |(name, value): &(String, serde_json::Value)| {
        !name.starts_with('#')
            && (search.rule(&field::key(name)) != Some(Rule::Status)
                || wording::status(&text::text_of(value)).is_some())
    };
    let mut record = lines(whole);
    record.retain(is_no_subject);
    record.extend(lines(after_heading));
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

/// The text under a Notion page's title, less its properties. Those that hold its answer stay, as
/// do those that the policy asks for.
pub fn without_notions(
    text: &str,
    settings: &Settings,
    left_out: &mut BTreeSet<String>,
) -> Option<String> {
    let (block, rest) = text.split_once("\n\n").unwrap_or((text, ""));
    let first = block.lines().next().filter(|line| line.starts_with(char::is_alphanumeric))?;
    let first = field::key(&PROPERTY.captures(first)?[1]);
    // A page that is in no database has none, and may open with "Note: mind the lid."
    let is_remark =
        ADMONITIONS.split(' ').any(|kind| kind == first) || block.ends_with(['.', '!', '?', ':']);
    if is_remark && !block.contains('\n') {
        return None;
    }
    let mut is_kept = false;
    let kept = block.lines().filter(|line| {
        if let Some(found) = PROPERTY.captures(line) {
            let key = field::key(&found[1]);
            is_kept = settings.extra_name(&key).is_some()
                || fields::names(Field::Body, None).any(|name| name == key);
            left_out.extend((!is_kept).then(|| found[1].to_owned()));
        }
        is_kept
    });
    Some(format!("{}\n\n{rest}", kept.collect::<Vec<_>>().join("\n")).trim_matches('\n').to_owned())
}
