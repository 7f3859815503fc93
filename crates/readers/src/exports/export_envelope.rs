//! The fields around a JSON list of articles. They restrict every entry, or those of one folder.

use super::nested_translations;
use crate::markings::search::Search;
use crate::records::record::Record;
use content::Marking;
use content::text::text_of;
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

    pub fn is_one_page_of_several(&self) -> bool {
        self.0.iter().any(|(name, value)| {
            (name == "next_page" && !value.is_null()) || !value["next"].is_null()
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
