//! What a Mintlify site's `docs.json`, or the older `mint.json`, says of its pages.

use super::json;
use crate::markings::table::YES;
use crate::markings::values::{Stated, kept_from_search};
use crate::raw_entry::RawEntry;
use crate::records::record::Record;
use content::{FolderRule, Marking, Reach, Settings, paths};
use serde_json::Value;

/// None for any other file, such as a list of articles under the same name.
pub fn of_site(file: &str, source: &str, settings: &Settings) -> Option<Vec<FolderRule>> {
    if !may_be_settings(file, source) {
        return None;
    }
    let site: Value = serde_json::from_str(source).ok()?;
    let fields = site.as_object()?;
    let has_a_list =
        fields.iter().any(|(name, value)| json::is_list_name(name) && value.is_array());
    if has_a_list
        || RawEntry::new(fields.clone().into_iter().collect(), settings).names_an_article()
    {
        return None;
    }
    let mut pages = Pages::default();
    pages.gather(&site["navigation"], Group::default());
    if site["seo"]["indexing"] == "all" || site["seo"]["indexHiddenPages"] == true {
        pages.hidden.clear();
    }
    let listed = [(Marking::SaysPublic, pages.public), (kept_from_search("hidden"), pages.hidden)];
    let listed =
        listed.into_iter().filter(|(_, paths)| !paths.is_empty()).map(|(marking, mut paths)| {
            paths.sort();
            paths.dedup();
            (marking, Reach::Pages(paths))
        });
    let rules = [(Marking::OnMintlify, Reach::All)].into_iter().chain(listed);
    Some(rules.map(|(marking, reach)| FolderRule { markings: vec![marking], reach }).collect())
}

/// This much can be told of a file that does not parse.
pub fn may_be_settings(file: &str, source: &str) -> bool {
    matches!(paths::split(file).1, "docs.json" | "mint.json")
        && source.trim_start().starts_with('{')
        && (source.contains("\"navigation\"") || source.contains("mintlify.com/"))
}

/// What a page's front matter says that matters only on such a site.
pub fn of_page(front_matter: &Record) -> impl Iterator<Item = Marking> {
    front_matter.iter().filter_map(|(name, value)| {
        let marking = match &**name {
            "hidden" => Marking::Hidden,
            "public" => Marking::SaysPublic,
            _ => return None,
        };
        Stated::new(name, value).is(YES).then_some(marking)
    })
}

#[derive(Clone, Copy, Default)]
struct Group {
    is_public: bool,
    is_hidden: bool,
}

#[derive(Default)]
struct Pages {
    public: Vec<String>,
    hidden: Vec<String>,
}

impl Pages {
    /// Tabs, anchors, versions and groups nest in any order. The JSON parser bounds their depth.
    fn gather(&mut self, node: &Value, above: Group) {
        match node {
            Value::String(page) => {
                let path = page.trim_start_matches("./").trim_matches('/');
                let path = path.strip_suffix(".mdx").or(path.strip_suffix(".md")).unwrap_or(path);
                self.public.extend(above.is_public.then(|| path.to_owned()));
                self.hidden.extend(above.is_hidden.then(|| path.to_owned()));
            }
            Value::Array(items) => items.iter().for_each(|item| self.gather(item, above)),
            Value::Object(fields) => {
                let group = Group {
                    is_public: node["public"].as_bool().unwrap_or(above.is_public),
                    is_hidden: above.is_hidden
                        || (node["hidden"] == true && node["searchable"] != true),
                };
                let inner =
                    fields.iter().filter(|(name, value)| *name == "root" || !value.is_string());
                inner.for_each(|(_, value)| self.gather(value, group));
            }
            _ => {}
        }
    }
}
