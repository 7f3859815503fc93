//! The fields around a JSON list of articles. They restrict every entry, or those of one folder.

use super::nested_translations;
use crate::markings::search::Search;
use crate::records::record::Record;
use content::text::text_of;
use content::{Marking, Paging};
use rustc_hash::FxHashMap;
use serde_json::Value;

/// An API's reply has a status of its own.
const RECEIPTS: [&str; 6] = ["ok", "success", "200", "complete", "completed", "done"];
const GROUPS: [(&str, &str); 4] = [
    ("sections", "section"),
    ("folders", "folder"),
    ("categories", "category"),
    ("collections", "collection"),
];

#[derive(Default)]
pub struct Wrapper(pub Record);

/// The restrictions of the folders that an export lists beside its articles, by kind and id.
pub struct Folders(FxHashMap<(&'static str, String), Vec<Marking>>);

impl Wrapper {
    pub fn markings(&self, search: Search) -> Vec<Marking> {
        let is_receipt = |name: &str, value: &Value| {
            (name == "status" && *value == true)
                || (!value.is_object() && RECEIPTS.contains(&&*text_of(value).to_lowercase()))
        };
        search.all(
            self.0
                .iter()
                .filter(|(name, value)| !is_receipt(name, value))
                .map(|(name, value)| (name, value)),
        )
    }

    /// None unless it speaks of pages.
    pub fn paging(&self, entries: usize) -> Option<Paging> {
        let field =
            |wanted: &str| self.0.iter().find(|(name, _)| name == wanted).map(|(_, value)| value);
        let inner = |wanted: &str| self.0.iter().find_map(|(_, value)| value.get(wanted));
        let anywhere = |wanted: &str| field(wanted).or_else(|| inner(wanted));
        let number = |wanted: &str| anywhere(wanted)?.as_u64();
        let next = field("next_page").or_else(|| inner("next")).filter(|next| !next.is_null());
        let page_in = |address: &Value| {
            address
                .as_str()?
                .split(['?', '&'])
                .find_map(|part| part.strip_prefix("page=")?.parse::<u64>().ok())
        };
        let page = number("page")
            .or_else(|| page_in(next?)?.checked_sub(1))
            .or_else(|| page_in(field("previous_page")?)?.checked_add(1));
        let is_paged = next.is_some()
            || page.is_some()
            || ["next_page", "links", "_links", "pages", "has_more"]
                .into_iter()
                .any(|name| anywhere(name).is_some());
        is_paged.then(|| Paging {
            page,
            // Zendesk gives a link even after the last page.
            has_next: next.is_some() && anywhere("has_more").is_none_or(|more| *more != false),
            entries: entries as u64,
            total: number("total_count").or_else(|| field("count")?.as_u64()),
        })
    }

    pub fn folders(&self, search: Search) -> Folders {
        let mut folders = FxHashMap::default();
        for (name, list) in &self.0 {
            let Some((_, kind)) = GROUPS.iter().find(|(plural, _)| plural == name) else {
                continue;
            };
            for folder in list.as_array().into_iter().flatten() {
                let found = folders.entry((*kind, text_of(&folder["id"]))).or_default();
                search.field("", kind, folder, found);
            }
        }
        Folders(folders)
    }
}

impl Folders {
    pub fn over(&self, entry: &Record) -> Vec<Marking> {
        let of_kind = |(_, kind): &(&str, &'static str)| {
            self.0.get(&(*kind, nested_translations::value(entry, &format!("{kind}_id"))?))
        };
        GROUPS
            .iter()
            .filter(|_| !self.0.is_empty())
            .filter_map(of_kind)
            .flatten()
            .cloned()
            .collect()
    }
}
