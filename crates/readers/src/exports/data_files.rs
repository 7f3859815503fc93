//! Tells JSON that was meant to hold articles, however faulty, from a site's other data.

use crate::raw_entry::RawEntry;
use crate::records::record::from_json;
use content::{Field, Settings};

/// A label or a name has fewer.
const MIN_PROSE_WORDS: usize = 6;

/// `is_listed` says that the entry is one of a list.
pub fn may_be_an_article(text: &str, is_listed: bool, settings: &Settings) -> bool {
    let record = match from_json(text) {
        Ok(record) => record,
        Err(error) => return !error.is_data(),
    };
    let has_prose = record
        .iter()
        .filter_map(|(_, value)| value.as_str())
        .any(|text| text.split_whitespace().nth(MIN_PROSE_WORDS - 1).is_some());
    let has = |name: &str| record.iter().any(|(own, _)| own.eq_ignore_ascii_case(name));
    let is_titled = has("title") || has("question");
    let is_a_link = ["url", "href", "link", "path", "version"].into_iter().any(has);
    // As under a name for the list that is not known, or under each article's id.
    let mut inner =
        record.iter().filter_map(|(_, value)| value.get(0).unwrap_or(value).as_object());
    let holds_one = inner.any(|fields| {
        RawEntry::new(fields.clone().into_iter().collect(), settings).names_an_article()
    });
    let entry = RawEntry::new(record.clone(), settings);
    holds_one
        || entry.names_an_article()
        || has("body")
        || (is_listed && has_prose)
        || (is_titled && (entry.has(Field::Id) || has_prose || is_listed && !is_a_link))
        || (entry.has(Field::Body) && entry.has(Field::Id))
}
