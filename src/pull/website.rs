//! A website's pages, from a sitemap, from `llms.txt`, or by following the links under one address.

use super::fetcher::{Fetcher, shown};
use super::folder::Folder;
use super::naming;
use super::site::{Document, Found, Site};
use super::surveyor::Surveyor;
use crate::policy::Source;
use crate::store::{Fetched, OWN_PREFIX};
use anyhow::{Result, bail, ensure};
use content::Format;
use content::survey::{Lack, Survey};
use content::text::{self, words};
use rustc_hash::FxHashSet;
use std::collections::{BTreeSet, VecDeque};
use url::Url;

const MAX_LISTS: usize = 1000;
const MAX_URL_BYTES: usize = 2048;
/// Longer Markdown does not merely say that its page is missing.
const MAX_NOTICE_BYTES: usize = 500;
/// A link to one of these is not worth a request.
const ASSETS: &str = "png jpg jpeg gif svg webp avif ico css js mjs map json xml rss atom txt md rst csv yaml yml toml \
    zip gz tgz tar 7z exe msi dmg pkg deb rpm apk jar iso bin mp3 mp4 mov webm woff woff2 ttf xls xlsx ppt pptx doc epub";

/// With a query that says where to come back to.
const SIGN_IN: [&str; 6] = ["login", "signin", "sign-in", "sign_in", "sso", "connexion"];

struct Crawl<'a, 'b> {
    source: &'a Source,
    site: Site,
    surveyor: &'a mut Surveyor,
    folder: &'a mut Folder<'b>,
    reads_documents: bool,
    /// The path of the folder of the source's address.
    top: String,
    /// Links are followed, and only pages under `top` are taken.
    follows_links: bool,
    /// Each address, with those of its translations.
    queue: VecDeque<(Url, Vec<String>)>,
    queued: FxHashSet<String>,
    lists: FxHashSet<Url>,
    /// The addresses and the digests of the pages that were taken.
    taken: FxHashSet<String>,
    /// The words of what the site sends with 200 for an address that it lacks, once that is known.
    stand_in: Option<Option<BTreeSet<String>>>,
}

pub fn pull(
    source: &Source,
    (fetcher, surveyor): (Fetcher, &mut Surveyor),
    folder: &mut Folder,
    reads_documents: bool,
) -> Result<()> {
    let start = source.url.get();
    let mut crawl = Crawl {
        source,
        site: Site::new(fetcher),
        surveyor,
        folder,
        reads_documents,
        top: start.join("./")?.path().to_owned(),
        follows_links: false,
        queue: VecDeque::new(),
        queued: FxHashSet::default(),
        lists: FxHashSet::default(),
        taken: FxHashSet::default(),
        stand_in: None,
    };
    crawl.start(start)?;
    while let Some((url, alternates)) = crawl.queue.pop_front() {
        match crawl.get(&url, true)? {
            Found::Document(document) => crawl.take_page(&url, *document, alternates)?,
            Found::Nothing(cause) => crawl.folder.skip(url.as_str(), &cause),
        }
    }
    ensure!(
        !crawl.folder.has_shrunk_to_a_new_page(),
        "one new text has taken the place of all its pages, as during maintenance; pull again \
         later, or remove the source's folder if that is all that the site has now"
    );
    Ok(())
}

fn stored(folder: &Folder, url: &Url) -> Option<(String, Fetched, Vec<u8>)> {
    folder
        .stored(url.as_str())
        .map(|(name, fetched, bytes)| (name.to_owned(), fetched.clone(), bytes))
}

/// The same for two spellings of one page's address.
fn identity(url: &Url) -> String {
    format!("{}?{}", url.path().trim_end_matches("index.html"), url.query().unwrap_or_default())
}

fn ending(url: &Url) -> String {
    let name = url.path().rsplit('/').next().unwrap_or_default();
    name.rsplit_once('.').map_or("", |(_, ending)| ending).to_lowercase()
}

impl Crawl<'_, '_> {
    fn start(&mut self, start: &Url) -> Result<()> {
        if let Some(robots) = self.site.read_robots(&|url| stored(self.folder, url))? {
            self.keep_list(*robots)?;
        }
        let document = match self.get(start, false)? {
            Found::Document(document) => *document,
            Found::Nothing(cause) => {
                bail!("cannot read {}: {cause}; correct the source's url", shown(start))
            }
        };
        if document.format != Some(Format::Html) {
            return self.take_list(document);
        }
        ensure!(
            !["xml", "gz", "txt"].contains(&&*ending(start)),
            "{} gives a web page, and no list of pages; correct the source's url",
            shown(start)
        );
        if document.url.path() == format!("{}/", start.path()) {
            self.top = document.url.path().to_owned();
        }
        self.follows_links = true;
        self.queued.extend([identity(start), identity(&document.url)]);
        // A sitemap adds the pages that only a script links to.
        let named = self.site.sitemaps().iter().filter_map(|address| start.join(address).ok());
        for url in
            Vec::from_iter(named.chain([
                start.join(&format!("{}sitemap.xml", self.top))?,
                start.join("/sitemap.xml")?,
            ]))
        {
            if self.lists.insert(url.clone())
                && let Found::Document(list) = self.get(&url, false)?
                && list.format.is_none()
            {
                self.take_list(*list)?;
            }
        }
        match self.why_not(&document.url) {
            None => self.take_page(start, document, Vec::new()),
            Some(_) => self
                .surveyor
                .survey(&document.bytes, true)
                .and_then(|survey| self.follow(&document.url, &survey)),
        }
    }

    fn why_not(&self, url: &Url) -> Option<&'static str> {
        why_not(url, self.source, self.follows_links.then_some(&self.top))
    }

    fn get(&mut self, url: &Url, is_a_page: bool) -> Result<Found> {
        let (source, top) = (self.source, self.follows_links.then_some(&self.top));
        self.site.get(url, &|url| stored(self.folder, url), &|url| {
            why_not(url, source, top).filter(|_| is_a_page)
        })
    }

    /// It is kept only so that the next pull can ask whether it has changed.
    fn keep_list(&mut self, list: Document) -> Result<()> {
        let is_datable = list.fetched.etag.is_some() || list.fetched.last_modified.is_some();
        let name = format!("{OWN_PREFIX}list-{}", naming::mark(&list.url));
        if is_datable { self.folder.put(&name, list.bytes, list.fetched) } else { Ok(()) }
    }

    /// A list that cannot be read whole fails the pull, or its pages would pass for deleted.
    fn take_list(&mut self, first: Document) -> Result<()> {
        let (mut next, mut waiting) = (Some(first), VecDeque::new());
        while let Some(list) = next.take() {
            let survey = self.surveyor.survey(&list.bytes, false)?;
            if let Some(lack) = &survey.lack {
                bail!(
                    "cannot read {}: {}; pull again later, or correct the source's url",
                    shown(&list.url),
                    lack.cause()
                );
            }
            let mut inner = Vec::from_iter(
                survey.sitemaps.iter().filter_map(|address| list.url.join(address).ok()),
            );
            for (url, alternates) in survey
                .links
                .into_iter()
                .filter_map(|one| Some((list.url.join(&one.address).ok()?, one.alternates)))
            {
                match url.path().rsplit('/').next() {
                    Some("llms.txt") => {
                        inner.extend(self.site.fetcher.is_at_home(&url).then_some(url))
                    }
                    // It repeats every page.
                    Some("llms-full.txt") => {}
                    _ => self.add(url, alternates)?,
                }
            }
            waiting.extend(inner.into_iter().filter(|url| self.lists.insert(url.clone())));
            ensure!(
                self.lists.len() <= MAX_LISTS,
                "it has over {MAX_LISTS} sitemaps; give the address of one of them"
            );
            self.keep_list(list)?;
            while next.is_none()
                && let Some(url) = waiting.pop_front()
            {
                match self.get(&url, false)? {
                    Found::Document(list) if list.format.is_none() => next = Some(*list),
                    Found::Nothing(cause) if self.site.objection(&url).is_some() => {
                        self.folder.skip(url.as_str(), &cause)
                    }
                    Found::Nothing(cause) => {
                        bail!("cannot read {}: {cause}; pull again later", shown(&url))
                    }
                    Found::Document(_) => bail!(
                        "{} gives a web page, and no list of pages; pull again later",
                        shown(&url)
                    ),
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, mut url: Url, alternates: Vec<String>) -> Result<()> {
        url.set_fragment(None);
        // These only tell a site where its reader came from.
        let is_tracking =
            |pair: &&str| ["utm_", "gclid=", "fbclid="].iter().any(|start| pair.starts_with(start));
        let query = Vec::from_iter(
            url.query().unwrap_or_default().split('&').filter(|pair| !is_tracking(pair)),
        )
        .join("&");
        url.set_query(Some(&*query).filter(|query| !query.is_empty()));
        let is_at_home = self.site.fetcher.is_at_home(&url);
        let is_meant = url.as_str().len() <= MAX_URL_BYTES
            && (is_at_home || !self.follows_links)
            && self.why_not(&url).is_none();
        if is_meant && self.queued.insert(if is_at_home { identity(&url) } else { url.to_string() })
        {
            self.queue.push_back((url, alternates));
        }
        self.folder.check_count(self.queued.len())
    }

    fn follow(&mut self, page: &Url, survey: &Survey) -> Result<()> {
        let base =
            survey.base.as_ref().and_then(|base| page.join(base).ok()).unwrap_or(page.clone());
        let reads_documents = self.reads_documents;
        let is_a_page = |url: &Url| match &*ending(url) {
            "pdf" | "docx" => reads_documents,
            ending => !ASSETS.split_whitespace().any(|asset| asset == ending),
        };
        let mut links = survey
            .links
            .iter()
            .filter_map(|link| base.join(link.address.trim()).ok())
            .filter(is_a_page);
        links.try_for_each(|url| self.add(url, Vec::new()))
    }

    fn take_page(
        &mut self,
        asked: &Url,
        mut page: Document,
        alternates: Vec<String>,
    ) -> Result<()> {
        let is_markdown =
            !self.follows_links && matches!(&*ending(&page.url), "md" | "mdx" | "markdown" | "txt");
        let (ending, lack) = match page.format {
            Some(Format::Html) if page.is_unchanged && !self.follows_links => ("html", None),
            Some(Format::Html) => {
                let survey = self.surveyor.survey(&page.bytes, true)?;
                // As with "?sort=date": the page itself says that its query changes nothing.
                let plain = survey.canonical.as_ref().and_then(|own| page.url.join(own).ok());
                if let Some(plain) = plain.filter(|own| {
                    self.follows_links
                        && own.path() == page.url.path()
                        && own.query() != page.url.query()
                }) {
                    page.url.set_query(plain.query());
                    return self.add(page.url, alternates);
                }
                if self.follows_links {
                    self.follow(&page.url, &survey)?;
                }
                let is_a_stand_in = !page.is_unchanged && self.is_a_stand_in(&page.url, &survey)?;
                ("html", survey.lack.or(is_a_stand_in.then_some(Lack::Error)))
            }
            Some(format) if self.reads_documents => {
                (if format == Format::Pdf { "pdf" } else { "docx" }, None)
            }
            None if is_markdown && page.bytes.trim_ascii().is_empty() => ("md", Some(Lack::NoText)),
            None if is_markdown && page.bytes.len() < MAX_NOTICE_BYTES => {
                let lack = self.surveyor.survey(&page.bytes, true)?.lack;
                ("md", lack.filter(|lack| matches!(lack, Lack::Error | Lack::SignIn)))
            }
            None if is_markdown => ("md", None),
            Some(_) => (
                "",
                Some(Lack::Unreadable(
                    "it is a PDF or a Word file, and data.documents is not set".to_owned(),
                )),
            ),
            None => ("", Some(Lack::Unreadable("it is no web page".to_owned()))),
        };
        if let Some(lack) = lack {
            self.folder.skip(asked.as_str(), lack.cause());
            return Ok(());
        }
        if !self.taken.insert(identity(&page.url)) || !self.taken.insert(text::sha256(&page.bytes))
        {
            return Ok(());
        }
        if ending == "md" && !page.is_unchanged {
            page.fetched.publication.link = Some(self.page_for_people(&page.url).to_string());
        }
        page.fetched.publication.alternates = alternates;
        let stem = naming::stem(&page.url, &self.top);
        let is_free = |stem: &str| {
            ["html", "md", "pdf", "docx"]
                .iter()
                .all(|any| self.folder.is_free(&format!("{stem}.{any}"), page.url.as_str()))
        };
        let known = self
            .folder
            .name_of(page.url.as_str())
            .filter(|name| name.ends_with(ending))
            .map(str::to_owned);
        let name = known.unwrap_or_else(|| {
            if is_free(&stem) {
                format!("{stem}.{ending}")
            } else {
                format!("{stem}-{}.{ending}", naming::mark(&page.url))
            }
        });
        self.folder.put(&name, page.bytes, page.fetched)
    }

    /// One try, for what is only nice to know.
    fn peek(&mut self, url: &Url) -> Option<Vec<u8>> {
        let request = self
            .site
            .objection(url)
            .is_none()
            .then(|| self.site.fetcher.client.get(url.clone()))?;
        let reply = self.site.fetcher.send_once(&request).ok()?.1.ok()?;
        reply.status.is_success().then_some(reply.body)
    }

    /// A page's Markdown is at its address plus ".md", or plus "index.html.md" for a folder.
    fn page_for_people(&mut self, markdown: &Url) -> Url {
        let mut page = markdown.clone();
        page.set_path(
            markdown
                .path()
                .trim_end_matches("index.html.md")
                .trim_end_matches("index.md")
                .trim_end_matches(".md"),
        );
        if page != *markdown && self.peek(&page).is_some() { page } else { markdown.clone() }
    }

    /// Whether it reads as the page that the site sends for any address, apart from that address.
    fn is_a_stand_in(&mut self, url: &Url, survey: &Survey) -> Result<bool> {
        // That may be the home page.
        let Some(own) =
            survey.words.as_ref().filter(|_| url.path().trim_end_matches("index.html") != self.top)
        else {
            return Ok(false);
        };
        let nowhere = url.join(&format!("{}supportkb-asks-for-no-page", self.top))?;
        if self.stand_in.is_none() {
            let sent =
                self.peek(&nowhere).map(|bytes| self.surveyor.survey(&bytes, true)).transpose()?;
            self.stand_in = Some(sent.and_then(|survey| survey.words));
        }
        let addresses = format!("{url} {nowhere}").to_lowercase();
        let is_of_an_address = |word: &String| words::split(&addresses).any(|own| own == word);
        Ok(self
            .stand_in
            .iter()
            .flatten()
            .any(|other| own.symmetric_difference(other).all(is_of_an_address)))
    }
}

/// `top` is the path under which pages must lie, if there is one.
fn why_not(url: &Url, source: &Source, top: Option<&String>) -> Option<&'static str> {
    let is_outside = top.is_some_and(|top| !format!("{}/", url.path()).starts_with(top));
    let is_sign_in = url.query_pairs().any(|(_, value)| value.contains('/'))
        && url
            .path()
            .trim_end_matches('/')
            .rsplit('/')
            .next()
            .is_some_and(|name| SIGN_IN.contains(&name));
    is_outside
        .then_some("is not under the source's address")
        .or(is_sign_in.then_some("is a sign-in page"))
        .or(source.excludes(url).then_some("the source excludes"))
}
