//! What the policy says about reading files.

use crate::field::{self, Field};
use crate::text::{self, Encoding};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::BTreeMap;

pub struct Settings<'a> {
    encoding: &'static Encoding,
    /// Each extra field's key, and its name in the policy.
    extra_fields: Vec<(String, &'a str)>,
    pub columns: Vec<(Field, String)>,
    pub date_order: Option<DateOrder>,
    /// The values of placeholders, by name.
    pub variables: BTreeMap<String, String>,
    /// The top folders that hold pages as a site has published them.
    pub pulled_folders: Vec<&'a str>,
}

impl<'a> Settings<'a> {
    pub fn new(
        encoding: &'static Encoding,
        extra_fields: &'a [String],
        columns: &BTreeMap<Field, String>,
        date_order: Option<DateOrder>,
    ) -> Self {
        let extra_fields = extra_fields.iter().map(|name| (field::key(name), &name[..])).collect();
        let columns = columns.iter().map(|(field, name)| (*field, field::key(name))).collect();
        let (variables, pulled_folders) = Default::default();
        Self { encoding, extra_fields, columns, date_order, variables, pulled_folders }
    }

    pub fn is_pulled(&self, file: &str) -> bool {
        file.split_once('/').is_some_and(|(top, _)| self.pulled_folders.contains(&top))
    }

    pub fn has_no_extra_fields(&self) -> bool {
        self.extra_fields.is_empty()
    }

    pub fn extra_name(&self, key: &str) -> Option<&'a str> {
        self.extra_fields.iter().find(|(own, _)| own == key).map(|(_, name)| *name)
    }

    /// A file's text, with one kind of line end.
    pub fn text<'b>(&self, bytes: &'b [u8]) -> anyhow::Result<Cow<'b, str>> {
        let source = text::decode(bytes, self.encoding)?;
        Ok(if source.contains('\r') { text::unix_lines(&source).into() } else { source })
    }
}

/// How to read 01/02/2027.
#[derive(Clone, Copy, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}
