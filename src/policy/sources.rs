//! The help centres that `supportkb pull` copies into the data folder.

use super::values::{Exclusions, Within};
use crate::wire::is_secure;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

#[derive(Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    /// Its files are kept in the folder of this name, inside data.dir.
    pub name: SourceName,
    pub kind: SourceKind,
    /// A website's sitemap, llms.txt or first page; a help desk's address; a Confluence space's address.
    pub url: SourceUrl,
    /// Who may read its articles, beside their own restrictions. "confluence" requires it.
    pub audience: Option<String>,
    /// The paths of addresses to leave out, as the lines of a .gitignore file.
    #[serde(default)]
    pub exclude: Exclusions,
    /// A pull that finds more pages fails.
    #[serde(default = "usual::<1_000_000, 10_000>")]
    pub max_pages: Within<1, 1_000_000>,
    /// A pull that downloads more fails.
    #[serde(default = "usual::<1_000_000, 2048>")]
    pub max_mebibytes: Within<1, 1_000_000>,
    /// A pull that takes longer fails.
    #[serde(default = "usual::<1440, 120>")]
    pub max_minutes: Within<1, 1440>,
}

fn usual<const MAX: usize, const VALUE: usize>() -> Within<1, MAX> {
    Within(VALUE)
}

impl Source {
    /// The environment variable that holds one of its credentials, such as `TOKEN`.
    pub fn variable(&self, credential: &str) -> String {
        format!("SUPPORTKB_{}_{credential}", self.name.0.to_ascii_uppercase().replace('-', "_"))
    }

    pub fn excludes(&self, address: &Url) -> bool {
        let path = percent_encoding::percent_decode_str(address.path()).decode_utf8_lossy();
        let page = if path.ends_with('/') { "index.html" } else { "" };
        self.exclude.matches(&format!("{}{page}", path.trim_start_matches(['/', '.'])))
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SourceKind {
    Website,
    Zendesk,
    Intercom,
    Confluence,
}

/// It is safe as a folder's name, and in a log.
#[derive(Deserialize, JsonSchema, Serialize)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub struct SourceName(String);

impl SourceName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for SourceName {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let is_plain = name.starts_with(|first: char| first.is_ascii_alphanumeric())
            && name.len() <= 64
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        is_plain
            .then_some(Self(name))
            .ok_or("expected a name of up to 64 letters, digits, - and _, such as \"help\"")
    }
}

#[derive(Clone, Deserialize, JsonSchema, Serialize)]
#[serde(try_from = "String", into = "String")]
#[schemars(inline, with = "String")]
pub struct SourceUrl(Url);

impl SourceUrl {
    pub fn get(&self) -> &Url {
        &self.0
    }
}

impl TryFrom<String> for SourceUrl {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match Url::parse(&text).ok().filter(is_secure) {
            None => Err("expected an https:// address, or http:// on loopback"),
            Some(url) if url.username().is_empty() && url.password().is_none() => Ok(Self(url)),
            Some(_) => Err("credentials come from the environment, never from an address"),
        }
    }
}

impl From<SourceUrl> for String {
    fn from(url: SourceUrl) -> Self {
        url.0.into()
    }
}
