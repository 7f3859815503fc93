//! Asks a website for one address: by its robots.txt, through its redirects, and only if it has changed.

use super::fetcher::{AGENT, Fetcher, Reply, shown};
use crate::catalog::{Publication, Shown};
use crate::store::Fetched;
use anyhow::{Context, Result, bail};
use content::Format;
use content::text::{self, Encoding, UTF_8, pattern};
use regex::Regex;
use reqwest::StatusCode;
use reqwest::header::{ACCEPT, ACCEPT_ENCODING, IF_MODIFIED_SINCE, IF_NONE_MATCH};
use std::sync::LazyLock;
use std::time::Duration;
use texting_robots::Robot;
use url::Url;

const MAX_REDIRECTS: usize = 5;
const MAX_ROBOTS_BYTES: usize = 500 << 10;
static CHARSET: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?i-u)charset\s*=\s*["']?([\w-]+)"#));

/// The name, the record and the bytes that the last pull had of an address.
pub type Stored<'a> = &'a dyn Fn(&Url) -> Option<(String, Fetched, Vec<u8>)>;

pub struct Site {
    pub fetcher: Fetcher,
    robots: Option<Robot>,
    /// It has been given a second for a page's date to pass.
    has_waited: bool,
}

pub enum Found {
    Document(Box<Document>),
    /// With the cause.
    Nothing(String),
}

pub struct Document {
    pub url: Url,
    /// None for anything but HTML, PDF and Word.
    pub format: Option<Format>,
    pub bytes: Vec<u8>,
    pub fetched: Fetched,
    pub is_unchanged: bool,
}

impl Site {
    pub fn new(fetcher: Fetcher) -> Self {
        Self { fetcher, robots: None, has_waited: false }
    }

    /// As RFC 9309 has it, a site without that file allows everything, and one that fails allows nothing.
    pub fn read_robots(&mut self, stored: Stored) -> Result<Option<Box<Document>>> {
        let url = self.fetcher.home.join("/robots.txt")?;
        let Found::Document(document) = self.get(&url, stored, &|_| None)? else { return Ok(None) };
        let rules = &document.bytes[..document.bytes.len().min(MAX_ROBOTS_BYTES)];
        let robots = Robot::new(AGENT, rules).with_context(|| format!("cannot read {url}"))?;
        let delay = robots
            .delay
            .and_then(|seconds| Duration::try_from_secs_f32(seconds.min(86_400.0)).ok());
        self.fetcher.pause = self.fetcher.pause.max(delay.unwrap_or_default());
        self.robots = Some(robots);
        Ok(Some(document))
    }

    pub fn sitemaps(&self) -> &[String] {
        self.robots.as_ref().map_or(&[], |robots| &robots.sitemaps)
    }

    /// Why an address is not asked for, if it is not.
    pub fn objection(&self, url: &Url) -> Option<&'static str> {
        match &self.robots {
            _ if !self.fetcher.is_at_home(url) => Some("is on another host"),
            Some(robots) if !robots.allowed(url.as_str()) => Some("is forbidden by robots.txt"),
            _ => None,
        }
    }

    /// An error means that nobody can tell whether the page is there. `objects` adds to [`Self::objection`].
    pub fn get(
        &mut self,
        asked: &Url,
        stored: Stored,
        objects: &dyn Fn(&Url) -> Option<&'static str>,
    ) -> Result<Found> {
        let mut url = asked.clone();
        for _ in 0..=MAX_REDIRECTS {
            url.set_fragment(None);
            if let Some(cause) = self.objection(&url).or_else(|| objects(&url)) {
                let way = if url == *asked {
                    String::new()
                } else {
                    format!("leads to {}, which ", shown(&url))
                };
                return Ok(Found::Nothing(format!("it {way}{cause}")));
            }
            let old = stored(&url);
            let reply = self.ask(&url, old.as_ref().map(|(_, fetched, _)| fetched))?;
            // A firewall sends it with 403 or 405, which say nothing of the page.
            let is_a_challenge = ["cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated"]
                .iter()
                .any(|name| reply.header(name).is_some());
            match (reply.redirection(&url), reply.status, old) {
                (Some(next), ..) => url = next,
                (_, StatusCode::NOT_MODIFIED, Some((name, mut fetched, bytes))) => {
                    fetched.publication.is_kept_from_search |= is_kept_from_search(&reply);
                    let format = Format::of(&name).filter(|format| *format != Format::Markdown);
                    return Ok(Found::Document(
                        Document { url, format, bytes, fetched, is_unchanged: true }.into(),
                    ));
                }
                (_, StatusCode::OK, _) => return Ok(Found::Document(document(url, reply).into())),
                _ if is_a_challenge => bail!(
                    "{} asks whether its reader is a robot; let the agent `supportkb` through the site's firewall",
                    shown(&url)
                ),
                (_, status, _)
                    if status.is_client_error() && status != StatusCode::REQUEST_TIMEOUT =>
                {
                    return Ok(Found::Nothing(format!("it answers {status}")));
                }
                (_, status, _) => bail!(
                    "{} answers {status}; pull again later, or name its path in the source's exclude",
                    shown(&url)
                ),
            }
        }
        Ok(Found::Nothing(format!("it redirects over {MAX_REDIRECTS} times")))
    }

    fn ask(&mut self, url: &Url, old: Option<&Fetched>) -> Result<Reply> {
        let mut request = self
            .fetcher
            .client
            .get(url.clone())
            .header(ACCEPT, "text/html, */*;q=0.8")
            .header(ACCEPT_ENCODING, "gzip");
        for (name, value) in old
            .iter()
            .flat_map(|old| [(IF_NONE_MATCH, &old.etag), (IF_MODIFIED_SINCE, &old.last_modified)])
        {
            request = value.iter().fold(request, |request, value| request.header(&name, value));
        }
        let reply = self.fetcher.send(&request)?;
        if reply.header("etag").is_none()
            && is_of_this_second(&reply)
            && !std::mem::replace(&mut self.has_waited, true)
        {
            std::thread::sleep(Duration::from_secs(1));
            return self.fetcher.send(&request);
        }
        Ok(reply)
    }
}

/// Its date would then not tell it from an edit in the same second.
fn is_of_this_second(reply: &Reply) -> bool {
    reply.header("last-modified").is_some_and(|date| Some(date) == reply.header("date"))
}

fn is_kept_from_search(reply: &Reply) -> bool {
    reply.header("x-robots-tag").is_some_and(|rules| {
        rules.to_lowercase().split([',', ' ', ':']).any(|rule| matches!(rule, "noindex" | "none"))
    })
}

fn document(url: Url, reply: Reply) -> Document {
    let owned = |name| reply.header(name).map(str::to_owned);

    let fetched = Fetched {
        address: url.to_string(),
        etag: owned("etag"),
        last_modified: owned("last-modified").filter(|_| !is_of_this_second(&reply)),
        publication: Publication {
            shown: Shown::ToAnyone,
            link: Some(url.to_string()),
            is_kept_from_search: is_kept_from_search(&reply),
            ..Publication::default()
        },
        ..Fetched::default()
    };
    let kind = owned("content-type").unwrap_or_default().to_lowercase();
    let start = String::from_utf8_lossy(&reply.body[..reply.body.len().min(1024)]).to_lowercase();
    let format = match kind.split(';').next().unwrap_or_default().trim() {
        _ if start.contains("<urlset") || start.contains("<sitemapindex") => None,
        "text/html" | "application/xhtml+xml" => Some(Format::Html),
        "" if start.contains("<html") => Some(Format::Html),
        "application/pdf" => Some(Format::Pdf),
        kind if kind.ends_with("wordprocessingml.document") => Some(Format::Word),
        _ => None,
    };
    // The header is gone once the page is saved, so its text is saved in UTF-8.
    let declared = [&*kind, if format == Some(Format::Html) { &start } else { "" }]
        .into_iter()
        .find_map(|place| Encoding::for_label(CHARSET.captures(place)?[1].as_bytes()));
    let recoded =
        declared.filter(|encoding| *encoding != UTF_8 && !format.is_some_and(Format::is_document));
    let recoded = recoded
        .and_then(|encoding| text::decode(&reply.body, encoding).ok())
        .map(|text| text.as_bytes().to_vec());
    Document { url, format, bytes: recoded.unwrap_or(reply.body), fetched, is_unchanged: false }
}
