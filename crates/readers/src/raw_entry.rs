//! One entry's named values, whichever file they came from, and which field each of them is.

use crate::markings::doubts;
use crate::markings::search::Search;
use crate::markings::table::Rule;
use crate::markup::anchors::SourceHeading;
use crate::records::fields::{self, Export};
use crate::records::record::{Record, items_of};
use content::text::{one_line, text_of};
use content::{Doubt, Field, Marking, PostValues, Settings, field};
use serde_json::Value;

/// A reply has fields of its own by these names.
const RESERVED: [&str; 14] = [
    "id",
    "title",
    "summary",
    "body",
    "tags",
    "url",
    "source",
    "digest",
    "next_offset",
    "omitted",
    "draft",
    "sections",
    "languages",
    "needs_human_review",
];

pub struct RawEntry<'a> {
    pub settings: &'a Settings<'a>,
    pub export: Option<&'static Export>,
    values: Vec<Named>,
    /// What its reader found beside its fields.
    pub markings: Vec<Marking>,
    /// Its body has been through a parser already.
    pub body_is_text: bool,
    pub body_line: Option<usize>,
    pub source_headings: Vec<SourceHeading>,
    pub post: PostValues,
    pub is_whole_file: bool,
    /// Where each page of a PDF starts in its body.
    pub page_starts: Vec<usize>,
    pub base: Option<String>,
    pub alternates: Vec<String>,
    pub web_page: Option<content::WebPage>,
}

struct Named {
    name: String,
    key: String,
    value: Value,
    used: bool,
}

impl<'a> RawEntry<'a> {
    pub fn new(record: Record, settings: &'a Settings<'a>) -> Self {
        let named = |(name, mut value): (String, Value)| {
            // ServiceNow can give each field as {"value": …, "display_value": …}.
            if value.get("display_value").is_some()
                && let Some(inner) = value.get_mut("value")
            {
                value = inner.take();
            }
            Named { key: field::key(&name), name, value, used: false }
        };
        Self {
            settings,
            export: None,
            values: record.into_iter().map(named).collect(),
            markings: Vec::new(),
            body_is_text: false,
            body_line: None,
            source_headings: Vec::new(),
            post: Vec::new(),
            is_whole_file: false,
            page_starts: Vec::new(),
            base: None,
            alternates: Vec::new(),
            web_page: None,
        }
    }

    /// The export that it comes from.
    pub fn recognise(&self) -> Option<&'static Export> {
        Export::recognise(|key| self.values.iter().any(|named| named.key == key))
    }

    /// Where `field` is, the surest name first. A name that the policy maps means nothing else.
    fn places(&self, field: Field) -> Vec<usize> {
        let columns = &self.settings.columns;
        let mapped = columns.iter().filter(|(own, _)| *own == field).map(|(_, key)| key.as_str());
        let known = fields::names(field, self.export)
            .filter(|name| columns.iter().all(|(_, key)| key != name));
        let mut places = Vec::new();
        for key in mapped.chain(known.map(|name| -> &str { name })) {
            places.extend(
                (0..self.values.len())
                    .filter(|at| self.values[*at].key == key && !self.values[*at].used),
            );
        }
        places
    }

    pub fn has(&self, field: Field) -> bool {
        !self.places(field).is_empty()
    }

    /// Whether these are the names of an article's fields, as in a sheet's header.
    pub fn names_an_article(&self) -> bool {
        let is_extra = |named: &Named| self.settings.extra_name(&named.key).is_some();
        (self.has(Field::Title) || self.has(Field::Questions))
            && (self.has(Field::Body) || self.values.iter().any(is_extra))
    }

    pub fn search(&self) -> Search<'a> {
        Search { settings: self.settings, export: self.export }
    }

    /// What its fields say of approval, and what they fail to say.
    pub fn take_markings(&mut self) -> Vec<Marking> {
        let (search, mut found, mut has_status) = (self.search(), Vec::new(), false);
        for named in &mut self.values {
            let rule = search.rule(&named.key);
            named.used |= rule.is_some_and(|rule| rule != Rule::Harmless);
            has_status |= rule == Some(Rule::Status);
            search.field("", &named.name, &named.value, &mut found);
        }
        if let Some(export) =
            self.export.filter(|_| !found.contains(&Marking::audience("internal")))
        {
            if export.published.is_some() && !has_status {
                found.push(Marking::Unclear(
                    "it has no status, unlike an export of its kind; add one".to_owned(),
                ));
            }
            let has = |name: &str| self.values.iter().any(|named| named.key == field::key(name));
            let says = found.iter().any(|marking| matches!(marking, Marking::Audience(_)));
            // A sheet of one's own may have an export's plain names by chance.
            let is_sure = self
                .values
                .iter()
                .any(|named| named.name.contains('_') || named.key.ends_with("nid"));
            if is_sure && !says && !export.access.split(' ').any(has) {
                let name = export.access.split(' ').next().unwrap_or_default();
                found.push(Marking::Doubt(
                    Doubt::UnknownReaders,
                    format!("its export has no `{name}`, so it does not say who may read it"),
                ));
            }
        }
        found.extend(self.is_from_confluence().then(doubts::of_confluence));
        found.append(&mut self.markings);
        found
    }

    fn is_from_confluence(&self) -> bool {
        let value =
            |key: &str| self.values.iter().find(|named| named.key == key).map(|named| &named.value);
        let is_a_page = || {
            value("status").is_some_and(|status| status == "current")
                || value("type").is_some_and(|kind| kind == "page" || kind == "blogpost")
        };
        value("links").is_some_and(|links| links["webui"].is_string())
            || (["spaceid", "spacekey", "space", "expandable"]
                .into_iter()
                .any(|key| value(key).is_some())
                && is_a_page())
    }

    /// The first value of `field` that is not blank. It is moved out, since a body may be huge.
    pub fn text(&mut self, field: Field) -> Result<Option<String>, String> {
        let is_filled = |at: &usize| match &self.values[*at].value {
            Value::String(text) => !text.trim().is_empty(),
            other => !text_of(other).trim().is_empty(),
        };
        let places: Vec<usize> = self.places(field).into_iter().filter(is_filled).collect();
        let Some((at, others)) = places.split_first() else { return Ok(None) };
        let Named { name, key, value, .. } = &self.values[*at];
        let mut rivals = others.iter().map(|other| &self.values[*other]);
        // Of two descriptions or the like, either will do.
        let is_vital = matches!(field, Field::Id | Field::Title | Field::Body);
        if is_vital
            && rivals.any(|rival| rival.key == *key && text_of(&rival.value) != text_of(value))
        {
            return Err(format!("it has two values for `{}`; keep one", one_line(name, 40)));
        }
        if value.is_object() {
            return Err(format!("its `{}` is not text; make it a string", one_line(name, 40)));
        }
        let named = &mut self.values[*at];
        named.used = true;
        Ok(Some(match &mut named.value {
            Value::String(text) if field == Field::Body => std::mem::take(text),
            other => text_of(other),
        }))
    }

    /// A phrasing may hold a comma.
    pub fn list(&mut self, field: Field) -> Vec<String> {
        let separators: &[char] = if field == Field::Questions { &['|'] } else { &['|', ',', ';'] };
        let places = self.places(field);
        let items = |at: usize| {
            self.values[at].used = true;
            items_of(&self.values[at].value, separators)
        };
        places.into_iter().flat_map(items).collect()
    }

    /// The fields that it has under the policy's own names.
    pub fn mapped(&self) -> impl Iterator<Item = Field> {
        let columns = self.settings.columns.iter();
        columns
            .filter(|(_, key)| self.values.iter().any(|named| named.key == *key))
            .map(|(field, _)| *field)
    }

    /// The names that were neither understood nor asked for.
    pub fn left_out(&self) -> impl Iterator<Item = &str> {
        let unused = self.values.iter().filter(|named| {
            !named.used
                && self.settings.extra_name(&named.key).is_none()
                && !text_of(&named.value).trim().is_empty()
        });
        unused.map(|named| named.name.as_str())
    }

    fn exported(&self, key: &str) -> Option<&Value> {
        self.export?;
        self.values.iter().find(|named| named.key == key).map(|named| &named.value)
    }

    /// Freshdesk states the language of an article's folder only.
    pub fn folder_language(&self) -> Option<String> {
        self.exported("hierarchy")?[0]["data"]["language"].as_str().map(str::to_owned)
    }

    /// ServiceNow names a record by its sys_id or its number, bare or in an object.
    pub fn reference(&self, key: &str) -> Option<String> {
        self.export.filter(|export| export.source == fields::Source::ServiceNow)?;
        let value = self.exported(key)?;
        let name = text_of(value.get("value").or(value.get("display_value")).unwrap_or(value));
        Some(name.split_whitespace().next()?.to_owned())
    }

    pub fn record_names(&self) -> Vec<String> {
        ["sysid", "number"].iter().filter_map(|key| self.reference(key)).collect()
    }

    /// As Zendesk says it.
    pub fn is_in_its_source_locale(&self) -> bool {
        self.exported("sourcelocale").is_some_and(|source| Some(source) == self.exported("locale"))
    }

    pub fn extra(&self) -> Record {
        let asked = self.values.iter().filter_map(|named| {
            let name = self.settings.extra_name(&named.key)?;
            let name =
                if RESERVED.contains(&name) { format!("extra_{name}") } else { name.to_owned() };
            Some((name, named.value.clone()))
        });
        asked.collect()
    }
}
