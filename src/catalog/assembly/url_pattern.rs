//! `data.url`: where a site publishes each file.

use crate::catalog::path_language;
use content::Article;
use content::addresses::web_address;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

const PLACEHOLDERS: [&str; 4] = ["{path}", "{name}", "{id}", "{language}"];
const IN_VALUE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const IN_PATH: &AsciiSet = &IN_VALUE.remove(b'/');

#[derive(Clone, Deserialize, JsonSchema, Serialize)]
#[serde(try_from = "String", into = "String")]
#[schemars(inline, with = "String")]
pub struct UrlPattern(String);

/// What fills a pattern.
#[derive(Default)]
pub struct Values<'a> {
    pub path: &'a str,
    pub id: &'a str,
    /// An id that is a path keeps its slashes.
    pub id_is_path: bool,
    pub language: &'a str,
}

impl TryFrom<String> for UrlPattern {
    type Error = &'static str;

    fn try_from(pattern: String) -> Result<Self, Self::Error> {
        let sample =
            PLACEHOLDERS.iter().fold(pattern.clone(), |text, name| text.replace(name, "x"));
        let host =
            pattern.split_once("://").and_then(|(_, rest)| rest.split(['/', '?', '#']).next());
        let url = web_address(&sample).filter(|_| !sample.contains(char::is_whitespace));
        match url.zip(host.filter(|host| !host.is_empty())) {
            _ if sample.contains(['{', '}']) => {
                Err("unknown placeholder, expected {path}, {name}, {id} or {language}")
            }
            None => Err("expected an address that starts with https:// or http:// and has no \
                         space, as in \"https://help.example.org/{path}\""),
            Some((_, host)) if host.replace("{language}", "").contains(['{', '@']) => {
                Err("the host can hold {language}, but no other placeholder, user or password")
            }
            Some(_) => Ok(Self(pattern)),
        }
    }
}

impl From<UrlPattern> for String {
    fn from(pattern: UrlPattern) -> Self {
        pattern.0
    }
}

impl UrlPattern {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn has(&self, placeholder: &str) -> bool {
        self.0.contains(placeholder)
    }

    pub fn fill(&self, values: &Values) -> Option<Url> {
        // The top page of "{path}.html" has a name all the same.
        let is_named = self.has("{path}.") || self.has("{name}.");
        let path = if values.path.is_empty() && is_named { "index" } else { values.path };
        let name = path.rsplit('/').next().unwrap_or(path);
        let id = (values.id, if values.id_is_path { IN_PATH } else { IN_VALUE });
        let values = [(path, IN_PATH), (name, IN_VALUE), id, (values.language, IN_VALUE)];
        let mut filled = self.0.clone();
        for (placeholder, (value, set)) in PLACEHOLDERS.into_iter().zip(values) {
            if value.is_empty() {
                filled = filled.replace(&format!("/{placeholder}/"), "/");
                filled = filled.replace(&format!("//{placeholder}."), "//");
            }
            if filled.contains(placeholder) {
                filled = filled.replace(placeholder, &utf8_percent_encode(value, set).to_string());
            }
        }
        web_address(&filled)
    }

    /// The folder that all its addresses in one language are under.
    pub fn top(&self, language: &str) -> Option<Url> {
        let end = PLACEHOLDERS[..3].iter().filter_map(|name| self.0.find(name)).min();
        let fixed = Self(self.0[..end.unwrap_or(self.0.len())].to_owned());
        fixed.fill(&Values { language, ..Values::default() })?.join("./").ok()
    }

    /// The pattern that would give an article its own address, if there is one.
    pub fn behind(article: &Article) -> Option<Self> {
        let url = percent_decode_str(article.url.as_ref()?).decode_utf8().ok()?;
        let path = without_index(path_language::stem(&article.source));
        let name = path.rsplit('/').next().unwrap_or(path);
        let values = [path, name, article.id.as_str()];
        let usable = PLACEHOLDERS.into_iter().zip(values);
        usable.skip(if article.ties().is_whole_file { 0 } else { 2 }).find_map(|(name, value)| {
            let (before, after) = url.rsplit_once(value).filter(|_| !value.is_empty())?;
            let is_whole = before.ends_with(['/', '=']) && matches!(after, "" | "/" | ".html");
            is_whole.then(|| Self::try_from(format!("{before}{name}{after}")).ok())?
        })
    }
}

/// An index page stands for its folder.
pub fn without_index(stem: &str) -> &str {
    let (folder, name) = stem.rsplit_once('/').unwrap_or(("", stem));
    let is_index =
        ["index", "_index", "readme"].iter().any(|index| name.eq_ignore_ascii_case(index));
    if is_index || name.is_empty() { folder } else { stem }
}
