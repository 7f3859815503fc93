//! What the help desks' APIs have in common.

use super::fetcher::{Fetcher, shown};
use super::folder::Folder;
use crate::catalog::{Publication, Shown};
use crate::policy::Source;
use crate::store::Fetched;
use crate::web;
use anyhow::{Context, Result, bail, ensure};
use content::survey::Lack;
use reqwest::header::ACCEPT;
use reqwest::{RequestBuilder, StatusCode};
use rustc_hash::FxHashSet;
use serde_json::Value;
use url::Url;

pub enum Credential {
    None,
    Bearer(String),
    Basic(String, String),
}

pub struct Api<'a> {
    pub source: &'a Source,
    pub fetcher: Fetcher,
    pub credential: Credential,
    /// Sent with every request.
    pub header: Option<(&'static str, &'static str)>,
    /// The credentials that it takes, for an error.
    pub takes: &'static [&'static str],
}

/// A refusal, which some callers expect.
#[derive(Debug)]
pub struct Refused(pub StatusCode);

impl std::fmt::Display for Refused {
    fn fmt(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(output, "it answers {}", self.0)
    }
}

impl std::error::Error for Refused {}

impl Api<'_> {
    pub fn secret(&self, credential: &str) -> Result<Option<String>> {
        web::secret(&self.source.variable(credential))
    }

    /// `address` may be relative to the source's. The fetcher refuses one on another host.
    pub fn get(&mut self, address: &str) -> Result<Value> {
        let url = self.fetcher.home.join(address).context("a reply names no valid address")?;
        let request = self.fetcher.client.get(url.clone());
        let request = match &self.credential {
            Credential::None => request,
            Credential::Bearer(token) => request.bearer_auth(token),
            Credential::Basic(user, token) => request.basic_auth(user, Some(token)),
        };
        self.send(&url, request)
    }

    /// No error quotes a reply, which might repeat a credential.
    pub fn send(&mut self, url: &Url, request: RequestBuilder) -> Result<Value> {
        let request = self
            .header
            .into_iter()
            .fold(request, |request, (name, value)| request.header(name, value));
        let reply = self.fetcher.send(&request.header(ACCEPT, "application/json"))?;
        if reply.status != StatusCode::OK && reply.status != StatusCode::CREATED {
            let variables =
                Vec::from_iter(self.takes.iter().map(|name| self.source.variable(name))).join(", ");
            let advice =
                format!("cannot fetch {}; check the source's url, and {variables}", shown(url));
            return Err(anyhow::Error::from(Refused(reply.status)).context(advice));
        }
        serde_json::from_slice(&reply.body).ok().with_context(|| {
            format!("{} gives no whole JSON; check the source's url and kind", shown(url))
        })
    }

    /// Gives each page of a list to `take`, which returns the address of the next.
    pub fn each_page(
        &mut self,
        first: String,
        mut take: impl FnMut(&mut Self, Value) -> Result<Option<String>>,
    ) -> Result<()> {
        let (mut next, mut seen) = (Some(first), FxHashSet::default());
        while let Some(address) = next {
            ensure!(
                seen.insert(address.clone()),
                "its list of pages goes round in a circle; pull again later"
            );
            ensure!(
                seen.len() <= self.source.max_pages.get(),
                "its list is longer than the source's max_pages; raise that"
            );
            let page = self.get(&address)?;
            next = take(self, page)?;
        }
        Ok(())
    }
}

/// A reply without its list must not pass for an empty one.
pub fn list(reply: &mut Value, name: &str) -> Result<Vec<Value>> {
    match reply.get_mut(name).map(Value::take) {
        Some(Value::Array(items)) => Ok(items),
        _ => bail!("a reply has no list of `{name}`; check the source's url and kind"),
    }
}

/// An id or a locale, which becomes a part of an address and of a file's name.
pub fn plain(value: &Value) -> Result<String> {
    let text = content::text::text_of(value);
    let is_plain = text.len() <= 64
        && text.starts_with(char::is_alphanumeric)
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    ensure!(
        is_plain,
        "a reply has an id or a locale that is no plain word; check the source's url and kind"
    );
    Ok(text)
}

/// `link` is where the source publishes it, if it does.
pub fn save(
    folder: &mut Folder,
    source: &Source,
    (name, link): (&str, &Value),
    article: &Value,
    shown: Shown,
) -> Result<()> {
    let is_excluded = |link: &Value| {
        link.as_str()
            .and_then(|link| Url::parse(link).ok())
            .is_some_and(|link| source.excludes(&link))
    };
    if is_excluded(link) {
        return Ok(());
    }
    // Any other is kept for its markings, which its translations may need.
    let is_blank =
        |body: &Value| body.is_null() || body.as_str().is_some_and(|text| text.trim().is_empty());
    if shown == Shown::ToAnyone
        && article.get("body").is_some_and(is_blank)
        && article.get("translated_content").is_none()
    {
        folder.skip(link.as_str().unwrap_or(name), Lack::NoText.cause());
        return Ok(());
    }
    let mut article = article.clone();
    // These change each day, and would make the article seem changed.
    if let Some(fields) = article.as_object_mut() {
        fields.retain(|name, _| !["vote_sum", "vote_count", "statistics"].contains(&&**name));
    }
    if let Some(Value::Object(translations)) = article.get_mut("translated_content") {
        translations.retain(|_, one| !is_excluded(&one["url"]));
    }
    let fetched = Fetched {
        address: name.to_owned(),
        publication: Publication { shown, ..Publication::default() },
        ..Fetched::default()
    };
    folder.put(&format!("{name}.json"), serde_json::to_vec_pretty(&article)?, fetched)
}
