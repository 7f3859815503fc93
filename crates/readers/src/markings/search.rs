//! Finds the markings among named values, at any depth. Every reader's values come through here.

use super::doubts;
use super::table::{self, CONTAINERS, FOREIGN, MARKINGS, Rule};
use super::values::{Stated, kept_from_search};
use crate::records::fields::{self, Export, Source};
use content::text::one_line;
use content::{Doubt, Field, Marking, Settings, field};
use rustc_hash::FxHashMap;
use serde_json::Value;
use std::sync::LazyLock;

/// Fields that describe the group that an article is in.
const GROUPS: &str = "folder section category collection";

type Rows = Vec<(Option<Source>, Rule)>;

static RULES: LazyLock<FxHashMap<&str, Rows>> = LazyLock::new(|| {
    let mut rules: FxHashMap<&str, Rows> = FxHashMap::default();
    for (source, names, rule) in MARKINGS {
        names
            .split_whitespace()
            .for_each(|name| rules.entry(name).or_default().push((*source, *rule)));
    }
    rules
});

#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub settings: &'a Settings<'a>,
    pub export: Option<&'static Export>,
}

impl Search<'_> {
    /// The policy's own name for a column comes first, and then means nothing else.
    pub fn rule(self, key: &str) -> Option<Rule> {
        if let Some((field, _)) = self.settings.columns.iter().find(|(_, own)| own == key) {
            return table::rule_of(*field);
        }
        let source = self.export.map(|export| export.source);
        let mut rows = RULES.get(key)?.iter();
        rows.find(|(own, _)| own.is_none() || *own == source).map(|(_, rule)| *rule)
    }

    pub fn all<'v>(
        self,
        fields: impl IntoIterator<Item = (&'v String, &'v Value)>,
    ) -> Vec<Marking> {
        let mut found = Vec::new();
        fields.into_iter().for_each(|(name, value)| self.field("", name, value, &mut found));
        found
    }

    /// Adds what the field `name` says. `above` is the key of the field that holds it, if any.
    pub fn field(self, above: &str, name: &str, value: &Value, found: &mut Vec<Marking>) {
        let key = field::key(name);
        let nested = (!above.is_empty()).then(|| self.rule(&format!("{above}.{key}"))).flatten();
        let published = self.export.and_then(|export| export.published);
        let read = |rule| Stated::new(name, value).under(rule, published, self.settings.date_order);
        // Strapi, Ghost and Zammad have no other word for a draft.
        if key == "publishedat" && value.is_null() && matches!(above, "" | "attributes") {
            let words = format!("`{}` is \"null\"", one_line(name, 40));
            return found.push(Marking::Doubt(Doubt::Status, words));
        }
        if let Some(rule) = nested.or_else(|| self.rule(&key)) {
            return found.extend(read(rule));
        }
        if key == "type" && value == "internal_article" {
            return found.push(Marking::audience("internal"));
        }
        // Eleventy writes no page for it.
        if key == "permalink" && (value == "false" || value == false) {
            return found.push(Marking::Unapproved("`permalink` is \"false\"".to_owned()));
        }
        // VitePress's spellings.
        if (key == "search" && value == "false")
            || (key == "head" && value.to_string().contains("noindex"))
        {
            return found.push(kept_from_search(name));
        }
        if self.holds_tags(&key) {
            found.extend(doubts::of_tags(value));
        }
        // The policy vouches for the fields that it names.
        if above.is_empty() && self.settings.extra_name(&key).is_some() {
            return;
        }
        if value.is_object() || value.get(0).is_some_and(Value::is_object) {
            return self.inside(&key, value, found);
        }
        if fields::is_content(&key, self.export)
            || self.settings.columns.iter().any(|(_, own)| *own == key)
        {
            return;
        }
        let name = one_line(name, 40);
        let remedy = "name that field in data.columns, or rename it";
        let restricts =
            |marking: Marking| marking.restricts() && marking != Marking::audience("public");
        if let Some((meant, _)) = near_miss(&key)
            .filter(|(_, rule)| !value.is_null() && read(*rule).is_some_and(restricts))
        {
            found.push(Marking::Unclear(format!(
                "`{name}` seems to be a slip for `{meant}`; {remedy}"
            )));
        } else if Stated::new(&name, value).seems_a_veto(&key) {
            found.push(Marking::Unclear(format!(
                "`{name}` seems to say that it is not approved; {remedy}"
            )));
        } else if !self.holds_tags(&key) {
            found.extend(doubts::of_field(&name, &key, value));
        }
    }

    /// Keywords are left out: they say what a page is about.
    fn holds_tags(self, key: &str) -> bool {
        matches!(key, "tags" | "tag" | "labels" | "labelnames" | "etiquettes" | "categories")
            || self.settings.columns.iter().any(|(field, own)| *field == Field::Tags && own == key)
    }

    /// A field that may be about something else can restrict the article, but neither approve
    /// it nor puzzle.
    fn inside(self, key: &str, value: &Value, found: &mut Vec<Marking>) {
        let is_among = |keys: &str| keys.split_whitespace().any(|known| known == key);
        let is_own = is_among(CONTAINERS);
        let blocks = match value.as_array() {
            _ if is_among(FOREIGN) && key != "user" => return,
            Some(blocks) if is_own || key == "hierarchy" => &blocks[..],
            Some(_) => return,
            None => std::slice::from_ref(value),
        };
        let mut inner = Vec::new();
        for block in blocks.iter().filter_map(Value::as_object) {
            let name = block.get("name").filter(|_| is_among(GROUPS));
            inner.extend(name.and_then(|name| doubts::of_field(key, key, name)));
            match block
                .get("name")
                .or(block.get("key"))
                .and_then(Value::as_str)
                .zip(block.get("value"))
            {
                Some((name, value)) => self.field(key, name, value, &mut inner),
                None => {
                    block.iter().for_each(|(name, value)| self.field(key, name, value, &mut inner))
                }
            }
        }
        // The status of an article's folder does not approve the article.
        let approves = is_own && !is_among(GROUPS) && !is_among("ancestors cascade");
        found.extend(inner.into_iter().filter(|marking| match marking {
            Marking::Approved => approves,
            Marking::Unclear(_) => is_own,
            _ => true,
        }));
    }
}

/// The marking whose name is one slip from `key`, or two for a long one.
fn near_miss(key: &str) -> Option<(&'static str, Rule)> {
    const COMMON: [&str; 17] = [
        "audience",
        "visibility",
        "visibilite",
        "status",
        "statut",
        "draft",
        "brouillon",
        "published",
        "approved",
        "publishdate",
        "expires",
        "expirydate",
        "expiration",
        "unlisted",
        "internal",
        "private",
        "confidential",
    ];
    let is_near = |name: &&str| {
        let slips = if name.len() >= 10 { 2 } else { 1 };
        name.len().abs_diff(key.len()) <= slips && strsim::osa_distance(name, key) <= slips
    };
    let name = COMMON.into_iter().find(is_near)?;
    Some((name, RULES.get(name)?.last()?.1))
}
