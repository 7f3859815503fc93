//! Values that check themselves while they are parsed, so that an error has the right line.

use crate::catalog::Patterns;
use content::text::words;
use jiff::Timestamp;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use std::borrow::Cow;
use std::collections::BTreeMap;

pub(super) fn public() -> Vec<String> {
    vec!["public".to_owned()]
}

/// A whole number from `MIN` to `MAX`.
#[derive(Clone, Copy, Serialize)]
pub struct Within<const MIN: usize, const MAX: usize>(pub(super) usize);

impl<const MIN: usize, const MAX: usize> Within<MIN, MAX> {
    pub fn get(self) -> usize {
        self.0
    }
}

impl<const MIN: usize, const MAX: usize> std::fmt::Display for Within<MIN, MAX> {
    fn fmt(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(output)
    }
}

impl<'de, const MIN: usize, const MAX: usize> Deserialize<'de> for Within<MIN, MAX> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        match toml::Value::deserialize(input)?.as_integer().map(usize::try_from) {
            Some(Ok(number)) if (MIN..=MAX).contains(&number) => Ok(Self(number)),
            _ if MIN == MAX => Err(D::Error::custom(format!("this release knows only {MIN} here"))),
            _ => Err(D::Error::custom(format!("expected a whole number from {MIN} to {MAX}"))),
        }
    }
}

impl<const MIN: usize, const MAX: usize> JsonSchema for Within<MIN, MAX> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("Within{MIN}And{MAX}").into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "integer", "minimum": MIN, "maximum": MAX })
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema, Serialize)]
#[serde(try_from = "f64")]
#[schemars(inline, extend("minimum" = 0, "maximum" = 1))]
pub struct Score(f64);

impl Score {
    pub fn get(self) -> f64 {
        self.0
    }
}

impl TryFrom<f64> for Score {
    type Error = &'static str;

    fn try_from(score: f64) -> Result<Self, Self::Error> {
        (0.0..=1.0).contains(&score).then_some(Self(score)).ok_or("expected a score from 0 to 1")
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema, Serialize)]
#[serde(try_from = "String", into = "String")]
#[schemars(inline, with = "String")]
pub struct Encoding(pub &'static content::text::Encoding);

impl Default for Encoding {
    fn default() -> Self {
        Self(content::text::UTF_8)
    }
}

impl TryFrom<String> for Encoding {
    type Error = &'static str;

    fn try_from(label: String) -> Result<Self, Self::Error> {
        content::text::Encoding::for_label_no_replacement(label.as_bytes())
            .map(Self)
            .ok_or("unknown encoding, expected one such as \"utf-8\" or \"windows-1252\"")
    }
}

impl From<Encoding> for String {
    fn from(encoding: Encoding) -> Self {
        encoding.0.name().to_lowercase()
    }
}

#[derive(Clone, Deserialize, JsonSchema, Serialize)]
#[serde(try_from = "String", into = "String")]
#[schemars(inline, with = "String")]
pub struct Pattern(pub regex::Regex);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(pattern: String) -> Result<Self, Self::Error> {
        match regex::Regex::new(&pattern) {
            Ok(regex) if regex.is_match("") => Err("this pattern matches an empty text".to_owned()),
            Ok(regex) => Ok(Self(regex)),
            Err(error) => Err(error.to_string()),
        }
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.0.as_str().to_owned()
    }
}

#[derive(Deserialize, JsonSchema, Serialize)]
#[serde(try_from = "Vec<String>")]
#[schemars(inline, extend("minItems" = 2))]
pub struct Synonyms(Vec<String>);

impl AsRef<[String]> for Synonyms {
    fn as_ref(&self) -> &[String] {
        &self.0
    }
}

impl TryFrom<Vec<String>> for Synonyms {
    type Error = &'static str;

    fn try_from(phrases: Vec<String>) -> Result<Self, Self::Error> {
        let worded = phrases.iter().all(|phrase| words::split(phrase).next().is_some());
        (phrases.len() >= 2 && worded)
            .then_some(Self(phrases))
            .ok_or("expected two or more words or phrases, as in [\"mdp\", \"mot de passe\"]")
    }
}

/// A table stands for names with a dot, as TOML reads `site.name = "Acme"`.
#[derive(Deserialize, JsonSchema, Serialize)]
#[serde(untagged, expecting = "expected a text in quotes, or a whole number")]
pub enum Variable {
    Text(String),
    Number(i64),
    Table(BTreeMap<String, Variable>),
}

impl Variable {
    pub(super) fn flatten(&self, name: &str, all: &mut BTreeMap<String, String>) {
        match self {
            Self::Text(text) => drop(all.insert(name.to_owned(), text.clone())),
            Self::Number(number) => drop(all.insert(name.to_owned(), number.to_string())),
            Self::Table(inner) => {
                inner.iter().for_each(|(part, value)| value.flatten(&format!("{name}.{part}"), all))
            }
        }
    }
}

/// Patterns as in a .gitignore file.
#[derive(Clone, Default, Deserialize, JsonSchema, Serialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
#[schemars(inline)]
pub struct Exclusions {
    pub lines: Vec<String>,
    patterns: Option<Patterns>,
}

impl Exclusions {
    pub fn matches(&self, file: &str) -> bool {
        self.patterns.as_ref().is_some_and(|patterns| patterns.matches(file))
    }
}

impl TryFrom<Vec<String>> for Exclusions {
    type Error = String;

    fn try_from(lines: Vec<String>) -> Result<Self, String> {
        let patterns = Patterns::new(&lines)
            .map_err(|error| format!("{error}; write it as in a .gitignore file"))?;
        Ok(Self { lines, patterns: Some(patterns) })
    }
}

impl From<Exclusions> for Vec<String> {
    fn from(exclusions: Exclusions) -> Self {
        exclusions.lines
    }
}

/// The last day on which something holds, in UTC.
#[derive(Clone, Copy, Deserialize, JsonSchema, Serialize)]
#[serde(try_from = "toml::Value", into = "String")]
#[schemars(inline, with = "String")]
pub struct LastDay(jiff::civil::Date);

impl LastDay {
    pub fn end(self) -> Timestamp {
        let next = self.0.tomorrow().ok().and_then(|day| format!("{day}T00:00Z").parse().ok());
        next.unwrap_or(Timestamp::MAX)
    }
}

impl TryFrom<toml::Value> for LastDay {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let text = match value {
            toml::Value::Datetime(day) => day.to_string(),
            other => other.as_str().unwrap_or_default().to_owned(),
        };
        jiff::civil::Date::strptime("%Y-%m-%d", text)
            .map(Self)
            .or(Err("expected a day such as 2027-06-30"))
    }
}

impl From<LastDay> for String {
    fn from(day: LastDay) -> Self {
        day.0.to_string()
    }
}

#[cfg(test)]
mod tests;
