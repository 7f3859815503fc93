//! `supportkb check --links`: whether the published site has every page and anchor that an answer can give.

use super::common::{Common, verdict};
use super::{open, publishing};
use crate::policy::Policy;
use crate::pull::{Fetcher, Found, Site, Surveyor};
use crate::terminal;
use anyhow::{Result, ensure};
use content::addresses::web_address;
use content::text::{one_line, pattern};
use content::{Format, paths};
use percent_encoding::percent_decode_str;
use serde::Serialize;
use serde_json::json;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::{ExitCode, Stdio};
use url::Url;

/// The bounds on checking one live host.
const MINUTES: usize = 120;
const MEBIBYTES: usize = 4096;

/// Each link, with the first file that gives it.
type Links = BTreeMap<String, String>;

#[derive(Serialize)]
struct Broken {
    url: String,
    file: String,
    cause: String,
}

/// The confined child's part: the links of articles and of their sections, and those in their text
/// that lead to the same hosts.
pub fn print_links(policy: Policy) -> Result<()> {
    let catalog = open::files(policy)?.catalog(jiff::Timestamp::now())?;
    let homes = catalog.articles().iter().filter_map(|article| web_address(article.url.as_ref()?));
    let hosts = rustc_hash::FxHashSet::from_iter(homes.map(|url| url.origin()));
    let (written, mut links) = (pattern(r"\]\((https?://[^\s()]+)"), Links::new());
    for article in catalog.articles() {
        let own = article
            .sections
            .iter()
            .map(Some)
            .chain([None])
            .filter_map(|section| article.link(section));
        let inner = written.captures_iter(&article.body).map(|found| found[1].to_owned());
        for link in own
            .chain(inner)
            .filter(|link| web_address(link).is_some_and(|url| hosts.contains(&url.origin())))
        {
            links.entry(link).or_insert_with(|| article.source.clone());
        }
    }
    terminal::print_json(&links)
}

/// With no `built` site, it asks the live one.
pub fn run(policy: &Policy, built: Option<&Path>, common: &Common) -> Result<ExitCode> {
    ensure!(
        built.is_none_or(Path::is_dir),
        "--links takes the folder of a built site, or nothing for the live one"
    );
    let links: Links =
        publishing::ask_a_child(policy.file(), &["check", "--print-links"], Stdio::null())?;
    ensure!(
        !links.is_empty(),
        "no article that is served has a link; set data.url, or use `supportkb pull`"
    );
    let mut pages: BTreeMap<Url, Vec<(Url, &String)>> = BTreeMap::new();
    for (link, file) in links.iter().filter_map(|(link, file)| Some((Url::parse(link).ok()?, file)))
    {
        let mut page = link.clone();
        page.set_fragment(None);
        pages.entry(page).or_default().push((link, file));
    }
    let top = policy
        .data
        .url
        .as_ref()
        .and_then(|pattern| pattern.top(""))
        .or(policy.sources.first().map(|source| source.url.get().clone()));
    let (mut surveyor, mut sites, mut broken) =
        (Surveyor::start(policy.sandbox.mode)?, BTreeMap::new(), Vec::new());
    let mut forbidden = 0;
    for (page, links) in pages {
        let html = match built {
            Some(folder) => from_folder(folder, &page, top.as_ref()),
            None => match from_the_web(&mut sites, &page)? {
                Some(html) => html,
                None => {
                    forbidden += links.len();
                    continue;
                }
            },
        };
        let anchors = match html {
            Ok(html) => Ok(html
                .map(|html| surveyor.survey(&html, true))
                .transpose()?
                .map(|survey| survey.anchors)),
            Err(cause) => Err(cause),
        };
        for (link, file) in links {
            let cause = anchors.as_ref().map_or_else(
                |cause| Some(cause.clone()),
                |anchors| lacks(anchors.as_ref()?, &link),
            );
            broken.extend(cause.map(|cause| Broken {
                url: link.into(),
                file: file.clone(),
                cause,
            }));
        }
    }
    let checked = links.len().saturating_sub(forbidden);
    let report = json!({ "links": checked, "forbidden": forbidden, "broken": broken });
    common.print(&report, |_| for_people(&broken, checked, forbidden, policy))?;
    Ok(verdict(broken.is_empty() && checked > 0))
}

fn for_people(broken: &[Broken], checked: usize, forbidden: usize, policy: &Policy) -> String {
    let line = |Broken { url, file, cause }: &Broken| {
        one_line(&format!("broken: {file}: {url}: {cause}"), usize::MAX)
    };
    let mut lines = Vec::from_iter(broken.iter().map(line));
    lines.extend(
        (forbidden > 0).then(|| format!("Not checked, since robots.txt forbids it: {forbidden}.")),
    );
    let is_pulled = |one: &Broken| {
        let top = one.file.split('/').next();
        policy.sources.iter().any(|source| top == Some(source.name.as_str()))
    };
    let remedy = match broken {
        [] => "",
        _ if broken.iter().all(is_pulled) => " Correct them on the site, then pull again.",
        _ => {
            " Correct data.url or data.generator, or serve the site as it is published, with `supportkb pull`."
        }
    };
    lines.push(format!("{} of {checked} links are broken.{remedy}", broken.len()));
    lines.join("\n")
}

fn lacks(anchors: &BTreeSet<String>, link: &Url) -> Option<String> {
    // A browser knows "top", and a script may route by a fragment that is a path.
    let anchor = link
        .fragment()
        .filter(|anchor| !["", "top"].contains(anchor) && !anchor.starts_with(['/', '!']))?;
    let is_there = anchors.contains(anchor)
        || anchors.contains(&*percent_decode_str(anchor).decode_utf8_lossy());
    (!is_there).then(|| "the page has no such anchor".to_owned())
}

/// A page's HTML, or none for another kind of file, or else why there is nothing.
type Page = Result<Option<Vec<u8>>, String>;

/// The folder may stand for the host, or for any folder on the way to `top`.
fn from_folder(folder: &Path, page: &Url, top: Option<&Url>) -> Page {
    let top = top.map_or("/", Url::path);
    let paths =
        top.match_indices('/').filter_map(|(slash, _)| page.path().strip_prefix(&top[..=slash]));
    let paths =
        paths.filter_map(|path| paths::joined("", &percent_decode_str(path).decode_utf8_lossy()));
    let mut files = paths.flat_map(|path| {
        [folder.join(&path), folder.join(&path).join("index.html"), folder.join(path + ".html")]
    });
    let file = files.find(|file| file.is_file()).ok_or("the built site has no such page")?;
    let is_html = Format::of(&file.to_string_lossy()) == Some(Format::Html);
    is_html
        .then(|| crate::files::read_bounded(&file, 50).map_err(|error| error.to_string()))
        .transpose()
}

/// None where robots.txt forbids asking.
fn from_the_web(sites: &mut BTreeMap<String, Site>, page: &Url) -> Result<Option<Page>> {
    let site = match sites.entry(page.origin().ascii_serialization()) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(place) => {
            let mut site = Site::new(Fetcher::new(page, MINUTES, MEBIBYTES)?);
            site.read_robots(&|_| None)?;
            place.insert(site)
        }
    };
    if site.fetcher.is_at_home(page) && site.objection(page).is_some() {
        return Ok(None);
    }
    Ok(Some(match site.get(page, &|_| None, &|_| None)? {
        Found::Document(document) => {
            Ok((document.format == Some(Format::Html)).then_some(document.bytes))
        }
        Found::Nothing(cause) => Err(cause),
    }))
}
