//! Resources, the completion of ids, and what a subscriber has seen.

use super::{Caller, Library, Refusal, fit};
use crate::audit::{Call, Known, Method};
use crate::catalog::Article;
use crate::wire::{Names, Prompt, Reason, Resource, named, uri_encoded};
use percent_encoding::percent_decode_str;
use rustc_hash::FxBuildHasher;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;

/// MCP's own bound on one completion.
const MAX_COMPLETIONS: usize = 100;
const MAX_SUBSCRIPTIONS: usize = 100;
const MAX_URI_BYTES: usize = 2048;
pub const DRAFT_NOTICE: &str = "This is your own unapproved draft. Do not cite it as approved.";

/// A URI, read: the resource, an article's id or the catalog's last id, and an offset.
struct Address(Resource, String, i64);

fn address(names: &Names, uri: &str) -> Option<Address> {
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    if uri.len() > MAX_URI_BYTES {
        return None;
    }
    match uri.split_once("?after=") {
        _ if uri == names.stats => Some(Address(Resource::Stats, String::new(), 0)),
        _ if uri == names.catalog => Some(Address(Resource::Catalog, String::new(), 0)),
        Some((start, id)) if start == names.catalog => {
            Some(Address(Resource::Catalog, decoded(id), 0))
        }
        _ => {
            let rest = uri.strip_prefix(names.article.0)?;
            let (id, offset) = rest.split_once("?offset=").unwrap_or((rest, "0"));
            Some(Address(Resource::Article, decoded(id), offset.parse().ok()?))
        }
    }
}

fn after<'a>(library: &'a Library, id: &str) -> &'a [Arc<Article>] {
    let articles = &library.index.articles;
    &articles[articles.partition_point(|article| article.id.as_str() <= id)..]
}

fn json_content(uri: &str, value: &Value) -> Value {
    json!({ "uri": uri, "mimeType": "application/json", "text": value.to_string() })
}

impl Caller {
    fn allows(&self, resource: Resource) -> bool {
        self.policy().resources.allow.contains(&resource)
    }

    fn names(&self) -> &'static Names {
        self.policy().tools.profile.names()
    }

    fn allowed_address(&self, uri: &str, call: &mut Call) -> Result<Address, Refusal> {
        let address = address(self.names(), uri);
        call.resource = Some(Known(address.as_ref().map(|address| address.0)));
        address
            .filter(|address| self.allows(address.0))
            .ok_or_else(|| Refusal::not_allowed("resource"))
    }

    /// The result of `resources/read`. Where there is more, a last item gives the next URI.
    pub fn read_resource(&self, uri: &str) -> Result<Value, Refusal> {
        let more = |next: String| json_content(uri, &json!({ "next": next }));
        self.serve(Call::new(Method::named("resources/read")), |library, call| {
            let Address(resource, id, offset) = self.allowed_address(uri, call)?;
            let (names, limit) = (self.names(), self.reply_bytes());
            let contents = match resource {
                Resource::Stats => vec![json_content(uri, library.stats.get_or_init(|| stats(library)))],
                Resource::Catalog => {
                    let rest = after(library, &id);
                    let entry = |article: &Arc<Article>| match names.catalog_has_titles {
                        true => json!({ "id": article.id, "title": article.title }),
                        false => json!(article.id),
                    };
                    fit::longest(rest.len().min(limit / 8), limit, |count| {
                        let page = &rest[..count.max(1).min(rest.len())];
                        let last = page.last().filter(|_| page.len() < rest.len());
                        let next = last.map(|last| more(format!("{}?after={}", names.catalog, uri_encoded(last.id.as_str()))));
                        [json_content(uri, &page.iter().map(entry).collect())].into_iter().chain(next).collect::<Vec<_>>()
                    })?
                }
                Resource::Article => {
                    let page = self.text(library, &(*id).into(), offset, call)?;
                    let text = |text: &str| json!({ "uri": uri, "mimeType": "text/plain", "text": text, "_meta": page.origin });
                    let next = page.next_offset.map(|offset| more(format!("{}{}?offset={offset}", names.article.0, uri_encoded(&id))));
                    [text(&page.result)].into_iter().chain(page.origin.draft.then(|| text(DRAFT_NOTICE))).chain(next).collect()
                }
            };
            fit::once(json!({ "contents": contents }), limit)
        })
    }

    /// The result of `resources/list`. Articles are listed only where the catalog is allowed too.
    pub fn list_resources(&self, cursor: Option<&str>) -> Result<Value, Refusal> {
        self.serve(Call::new(Method::named("resources/list")), |library, _| {
            let names = self.names();
            let fixed = [
                (Resource::Catalog, names.catalog, "The approved articles. If a last item has `next`, read that URI for more."),
                (Resource::Stats, names.stats, "The number of documents and of words, and the longest document."),
            ];
            let fixed = fixed.iter().filter(|(resource, ..)| cursor.is_none() && self.allows(*resource));
            let fixed = fixed.map(|(name, uri, about)| json!({ "uri": uri, "name": name, "description": about, "mimeType": "application/json" }));
            let lists_articles = self.allows(Resource::Catalog) && self.allows(Resource::Article);
            let rest = if lists_articles { after(library, cursor.unwrap_or_default()) } else { &[] };
            let entry = |article: &Arc<Article>| {
                json!({ "uri": names.article_uri(article.id.as_str()), "name": article.id, "title": article.title, "mimeType": "text/plain" })
            };
            fit::longest(rest.len().min(1000), self.reply_bytes(), |count| {
                let page = &rest[..count.max(usize::from(cursor.is_some())).min(rest.len())];
                let next = (page.len() < rest.len()).then(|| page.last().map_or(" ", |last| last.id.as_str()));
                json!({ "resources": fixed.clone().chain(page.iter().map(entry)).collect::<Value>(), "nextCursor": next })
            })
        })
    }

    /// The result of `completion/complete`, for a prompt's name or a resource's template.
    pub fn complete(&self, reference: &str, start: &str) -> Result<Value, Refusal> {
        self.serve(Call::new(Method::named("completion/complete")), |library, _| {
            let takes_id = match named::<Prompt>(reference) {
                Some(prompt) if self.policy().prompts.allow.contains(&prompt) => prompt == Prompt::Format,
                None if self.allows(Resource::Article) && reference == self.names().article_template() => true,
                _ => return Err(Refusal::not_allowed("prompt or resource")),
            };
            let articles = if takes_id { &library.index.articles[..] } else { &[] };
            let rest = &articles[articles.partition_point(|article| article.id.as_str() < start)..];
            let found = &rest[..rest.partition_point(|article| article.id.as_str().starts_with(start))];
            fit::longest(found.len().min(MAX_COMPLETIONS), self.reply_bytes(), |count| {
                let values: Vec<_> = found[..count].iter().map(|article| &article.id).collect();
                json!({ "completion": { "values": values, "total": found.len(), "hasMore": count < found.len() } })
            })
        })
    }

    /// An id that is not served can be watched too, so a withheld one looks like any other.
    pub fn subscribe(
        &self,
        method: &str,
        uris: &[String],
        has_room: bool,
        watched: &mut Watched,
    ) -> Result<(), Refusal> {
        self.serve(Call::new(Method::named(method)), |library, call| {
            if method == "resources/subscribe" && !self.has_connection() {
                return Err(Refusal::new(
                    Reason::NotAllowed,
                    "Over HTTP, use subscriptions/listen, of revision 2026-07-28.",
                ));
            }
            if !has_room || watched.versions.len() + uris.len() > MAX_SUBSCRIPTIONS {
                let message = format!(
                    "Too many streams, or over {MAX_SUBSCRIPTIONS} subscriptions on one; end some."
                );
                return Err(Refusal::new(Reason::LimitReached, message));
            }
            for uri in uris {
                let version = version(library, &self.allowed_address(uri, call)?);
                watched.versions.insert(uri.clone(), version);
            }
            Ok(())
        })
    }

    /// Whether the list of resources has changed for this caller, and which watched ones have.
    pub fn changes(&self, watched: &mut Watched) -> (bool, Vec<String>) {
        let library = self.library().ok();
        let version = |uri: &str| Some(version(library.as_ref()?, &address(self.names(), uri)?));
        let mut updated = Vec::new();
        for (uri, seen) in &mut watched.versions {
            let now = version(uri).unwrap_or_default();
            updated.extend((std::mem::replace(seen, now) != now).then(|| uri.clone()));
        }
        let list = version(self.names().catalog).unwrap_or_default();
        let changed = watched.list.replace(list).is_some_and(|seen| seen != list);
        (changed && self.allows(Resource::Catalog), updated)
    }
}

/// What a subscriber last saw, so that it hears of nothing that it cannot see.
#[derive(Default)]
pub struct Watched {
    list: Option<u64>,
    pub versions: BTreeMap<String, u64>,
}

fn version(library: &Library, Address(resource, id, _): &Address) -> u64 {
    let own = |article: &Arc<Article>| FxBuildHasher.hash_one(article.digest);
    match resource {
        Resource::Article => library.article(id).map_or(0, own),
        _ => library.index.articles.iter().map(own).fold(0, u64::wrapping_add),
    }
}

fn stats(library: &Library) -> Value {
    let articles = &library.index.articles;
    let words: Vec<usize> =
        articles.iter().map(|article| article.body.split_whitespace().count()).collect();
    let longest = articles.iter().zip(&words).rev().max_by_key(|(_, words)| **words);
    let longest = longest.map(
        |(article, words)| json!({ "id": article.id, "title": article.title, "words": words }),
    );
    json!({ "documents": articles.len(), "words": words.iter().sum::<usize>(), "longest": longest })
}
