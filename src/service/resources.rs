//! Resources, and the completion of ids.

use super::{AudienceView, Caller, Refusal, reply_size};
use crate::audit::{Call, Known, Method};
use crate::search::Indexed;
use crate::wire::{Names, Prompt, ReadArguments, Resource, TextPage, named, uri_encoded};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use std::io;
use std::ops::Range;

/// MCP's own bound on one completion.
const MAX_COMPLETIONS: usize = 100;
const MAX_LISTED: usize = 1000;
const MAX_URI_BYTES: usize = 2048;
const JSON: &str = "application/json";
const PLAIN: &str = "text/plain";
const CATALOG: &str = "The approved articles. If a last item has `next`, read that URI for more.";
const STATS: &str = "The number of documents and of words, and the longest document.";
pub const DRAFT_NOTICE: &str = "This is your own unapproved draft. Do not cite it as approved.";
pub const REVIEW_NOTICE: &str = "Say that a person must approve the answer (needs_human_review).";

/// A URI, read: the resource, an article's id or the catalog's last id, and an offset.
pub(super) struct Address(pub Resource, pub String, pub i64);

pub(super) fn address(names: &Names, uri: &str) -> Option<Address> {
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

/// Up to `count` articles whose ids come after `id`.
fn after(view: &AudienceView, id: &str, count: usize) -> io::Result<Vec<Indexed>> {
    let articles = &view.searcher().articles;
    let start = articles.partition_point(|article| article.id.as_str() <= id)?;
    first_of(view, start..articles.len(), count)
}

fn first_of(view: &AudienceView, places: Range<usize>, count: usize) -> io::Result<Vec<Indexed>> {
    distinct(view, places).take(count).map(|place| view.searcher().article(place)).collect()
}

/// One place for each id: translations may share theirs.
fn distinct(view: &AudienceView, places: Range<usize>) -> impl Iterator<Item = usize> {
    places.filter(|place| !view.searcher().statistics.repeats_an_id(*place))
}

fn json_content(uri: &str, value: &Value) -> Value {
    json!({ "uri": uri, "mimeType": JSON, "text": value.to_string() })
}

impl Caller {
    pub(super) fn allows(&self, resource: Resource) -> bool {
        self.access.resources().contains(&resource)
    }

    pub(super) fn names(&self) -> &'static Names {
        self.policy().tools.profile.names()
    }

    pub(super) fn allowed_address(&self, uri: &str, call: &mut Call) -> Result<Address, Refusal> {
        let address = address(self.names(), uri);
        call.resource = Some(Known(address.as_ref().map(|address| address.0)));
        address
            .filter(|address| self.allows(address.0))
            .ok_or_else(|| Refusal::not_allowed("resource"))
    }

    /// The result of `resources/read`. Where there is more, a last item gives the next URI.
    pub fn read_resource(&self, uri: &str) -> Result<Value, Refusal> {
        self.serve(Call::new(Method::named("resources/read")), |view, call| {
            let Address(resource, id, offset) = self.allowed_address(uri, call)?;
            let contents = match resource {
                Resource::Stats => vec![json_content(uri, stats(view)?)],
                Resource::Catalog => self.catalog(view, uri, &id)?,
                Resource::Article => self.article(
                    uri,
                    &id,
                    &self.text(view, &ReadArguments::whole((*id).into(), offset), call)?,
                ),
            };
            reply_size::once(json!({ "contents": contents }), self.reply_bytes())
        })
    }

    fn catalog(
        &self,
        view: &AudienceView,
        uri: &str,
        last_id: &str,
    ) -> Result<Vec<Value>, Refusal> {
        let (names, limit) = (self.names(), self.reply_bytes());
        let entry = |article: &Indexed| match names.catalog_has_titles {
            true => json!({ "id": article.id, "title": article.title }),
            false => json!(article.id),
        };
        let rest = after(view, last_id, limit / 8 + 1)?;
        reply_size::longest(rest.len().min(limit / 8), limit, |count| {
            let page = &rest[..count.max(1).min(rest.len())];
            let mut contents = vec![json_content(uri, &page.iter().map(entry).collect())];
            if let Some(last) = page.last().filter(|_| page.len() < rest.len()) {
                let next = format!("{}?after={}", names.catalog, uri_encoded(last.id.as_str()));
                contents.push(json_content(uri, &json!({ "next": next })));
            }
            contents
        })
    }

    fn article(&self, uri: &str, id: &str, page: &TextPage) -> Vec<Value> {
        let origin = &page.origin;
        let item = |text| json!({ "uri": uri, "mimeType": PLAIN, "text": text, "_meta": origin });
        let mut contents = vec![item(page.result.as_str())];
        contents.extend(origin.draft.then(|| item(DRAFT_NOTICE)));
        contents.extend(origin.needs_human_review.then(|| item(REVIEW_NOTICE)));
        if let Some(offset) = page.next_offset {
            let next = format!("{}{}?offset={offset}", self.names().article.0, uri_encoded(id));
            contents.push(json_content(uri, &json!({ "next": next })));
        }
        contents
    }

    /// Whether `resources/list` has the articles, which needs the catalog to be allowed too.
    pub fn lists_articles(&self) -> bool {
        self.allows(Resource::Catalog) && self.allows(Resource::Article)
    }

    /// The result of `resources/list`.
    pub fn list_resources(&self, cursor: Option<&str>) -> Result<Value, Refusal> {
        let names = self.names();
        let fixed =
            [(Resource::Catalog, names.catalog, CATALOG), (Resource::Stats, names.stats, STATS)];
        let fixed =
            fixed.iter().filter(|(resource, ..)| cursor.is_none() && self.allows(*resource));
        let fixed = fixed.map(|(name, uri, about)| {
            json!({ "uri": uri, "name": name, "description": about, "mimeType": JSON })
        });
        let entry = |article: &Indexed| {
            let uri = names.article_uri(article.id.as_str());
            json!({ "uri": uri, "name": article.id, "title": article.title, "mimeType": PLAIN })
        };
        self.serve(Call::new(Method::named("resources/list")), |view, _| {
            let rest = match self.lists_articles() {
                true => after(view, cursor.unwrap_or_default(), MAX_LISTED + 1)?,
                false => Vec::new(),
            };
            reply_size::longest(rest.len().min(MAX_LISTED), self.reply_bytes(), |count| {
                let page = &rest[..count.max(usize::from(cursor.is_some())).min(rest.len())];
                // A space sorts before every id.
                let last = page.last().map_or(" ", |last| last.id.as_str());
                let next = (page.len() < rest.len()).then_some(last);
                let listed: Value = fixed.clone().chain(page.iter().map(entry)).collect();
                json!({ "resources": listed, "nextCursor": next })
            })
        })
    }

    /// The result of `completion/complete`, for a prompt's name or a resource's template.
    pub fn complete(&self, reference: &str, start: &str) -> Result<Value, Refusal> {
        self.serve(Call::new(Method::named("completion/complete")), |view, _| {
            let takes_id = match named::<Prompt>(reference) {
                Some(prompt) if self.access.prompts().contains(&prompt) => prompt == Prompt::Format,
                None if self.allows(Resource::Article) && reference == self.names().article_template() => true,
                _ => return Err(Refusal::not_allowed("prompt or resource")),
            };
            let places = if takes_id { starting_with(view, start)? } else { 0..0 };
            let total = distinct(view, places.clone()).count();
            let found = first_of(view, places, MAX_COMPLETIONS)?;
            reply_size::longest(found.len(), self.reply_bytes(), |count| {
                let values: Vec<_> = found.iter().take(count).map(|article| &article.id).collect();
                json!({ "completion": { "values": values, "total": total, "hasMore": count < total } })
            })
        })
    }
}

fn starting_with(view: &AudienceView, start: &str) -> io::Result<Range<usize>> {
    let articles = &view.searcher().articles;
    let is_before = |one: &Indexed| one.id.as_str() < start;
    let end =
        articles.partition_point(|one| is_before(one) || one.id.as_str().starts_with(start))?;
    Ok(articles.partition_point(is_before)?..end)
}

fn stats(view: &AudienceView) -> io::Result<&Value> {
    if let Some(known) = view.stats.get() {
        return Ok(known);
    }
    let (articles, mut all, mut most, mut longest) =
        (&view.searcher().articles, 0, None, Value::Null);
    for article in articles.iter() {
        let article = article?;
        let words = article.body.split_whitespace().count();
        all += words;
        if Some(words) > most {
            (most, longest) =
                (Some(words), json!({ "id": article.id, "title": article.title, "words": words }));
        }
    }
    let documents = distinct(view, 0..articles.len()).count();
    Ok(view
        .stats
        .get_or_init(|| json!({ "documents": documents, "words": all, "longest": longest })))
}
