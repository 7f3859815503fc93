//! Tells `data.url` and `data.generator` from a site generator's settings, or from the articles' own addresses.

use crate::catalog::{Generator, UrlPattern};
use content::{Article, text};
use serde_json::json;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Zola's settings have the first of these names too.
const OLDER_HUGO: [&str; 2] = ["config.toml", "config.yaml"];

pub struct Proposal {
    pub pattern: UrlPattern,
    pub source: &'static str,
    /// Why it would give false links as things are.
    pub caveat: Option<String>,
}

/// The data folder, the folder beside it, and that above where it leads if it is a link.
pub fn folders(dir: &Path, data: &Path) -> impl Iterator<Item = PathBuf> {
    let above = data.canonicalize().ok().and_then(|real| Some(real.parent()?.to_owned()));
    [data.to_owned(), dir.to_owned()].into_iter().chain(above)
}

pub fn from_settings(dir: &Path, data: &Path) -> Option<Proposal> {
    folders(dir, data).find_map(|folder| in_folder(&folder, folder == data))
}

/// The server sees only the data folder, and no more than the names of most settings in it.
pub fn generator(dir: &Path, data: &Path) -> Option<Generator> {
    folders(dir, data).find_map(|folder| {
        let has = |name: &str| folder.join(name).exists();
        let is_mintlify = || {
            read(&folder, ["docs.json"]).is_some_and(|(_, text)| text.contains("\"navigation\""))
        };
        let named = || Generator::Other.settings().any(has) || is_mintlify();
        settings(&folder)
            .map(|(generator, ..)| generator)
            .or_else(|| named().then_some(Generator::Other))
    })
}

fn read(
    folder: &Path,
    names: impl IntoIterator<Item = &'static str>,
) -> Option<(&'static str, String)> {
    names.into_iter().map(|name| (name, folder.join(name))).find_map(|(name, file)| {
        let bytes = file.is_file().then(|| crate::files::read_bounded(&file, 1).ok())??;
        Some((name, text::unix_lines(&text::decode(&bytes, content::text::UTF_8).ok()?)))
    })
}

/// Whose settings `folder` holds, with their file's name and text.
pub fn settings(folder: &Path) -> Option<(Generator, &'static str, String)> {
    let named = |generator: Generator| {
        read(folder, generator.settings()).map(|(name, text)| (generator, name, text))
    };
    let shared = || {
        let (name, text) = read(folder, OLDER_HUGO.into_iter().chain(["zola.toml"]))?;
        let generator = setting(&text, "baseurl").map(|_| Generator::Hugo);
        Some((generator.or(setting(&text, "base_url").map(|_| Generator::Other))?, name, text))
    };
    let first =
        [Generator::Docusaurus, Generator::Mkdocs, Generator::Hugo].into_iter().find_map(named);
    first.or_else(shared).or_else(|| named(Generator::Jekyll))
}

fn in_folder(folder: &Path, is_data: bool) -> Option<Proposal> {
    let domain = read(folder, ["CNAME"])
        .and_then(|(_, text)| Some(format!("https://{}", text.split_whitespace().next()?)));
    let of_domain = || {
        let pattern = format!("{}/{{path}}", domain.as_ref()?).try_into().ok()?;
        Some(Proposal { pattern, source: "CNAME", caveat: None })
    };
    let Some((generator, source, text)) = settings(folder) else { return of_domain() };
    let get = |key| setting(&text, key);
    let has = |pages: &str| is_data && folder.join(pages).is_dir();
    let (site, below, end, pages) = match generator {
        Generator::Docusaurus => {
            let end = if get(".*trailingSlash") == Some("true") { "/" } else { "" };
            let (route, pages) = match get(".*routeBasePath").unwrap_or("docs") {
                "docs" if has("docs") => ("", None),
                route => (route, Some("docs")),
            };
            (get(r"(?:.*[{,])?\s*url"), [get(".*baseUrl").unwrap_or(""), route], end, pages)
        }
        Generator::Mkdocs => {
            let end = if get("use_directory_urls") == Some("false") { ".html" } else { "/" };
            (get("site_url"), ["", ""], end, get("docs_dir"))
        }
        Generator::Hugo | Generator::Other => {
            (get(r#"[{ ]*"?base_?url"#), ["", ""], "/", get("contentDir"))
        }
        Generator::Jekyll => {
            let is_pretty = |style: &str| style == "pretty" || style.ends_with('/');
            let end = if get("permalink").is_some_and(is_pretty) { "/" } else { ".html" };
            (get("url"), [get("baseurl").unwrap_or(""), ""], end, get("source"))
        }
    };
    let site = site.filter(|site| site.contains("://")).or(domain.as_deref())?;
    let parts = [site, below[0], below[1]].map(|part| part.trim_matches('/'));
    let parts: Vec<&str> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    let pattern = format!("{}/{{path}}{end}", parts.join("/")).try_into().ok()?;
    let is_usual = |pages: &str| {
        pages.is_empty() || pages == "." || generator.pages_folder() == Some(&format!("{pages}/"))
    };
    let pages = pages.map(|pages| pages.trim_start_matches("./").trim_end_matches('/'));
    let needs_dir = pages.filter(|pages| !is_usual(pages) && has(pages));
    let caveat = match moving_setting(generator, folder, &text) {
        Some(name) => {
            Some(format!("`{name}` moves the pages, so correct it or use `supportkb pull`"))
        }
        None => {
            needs_dir.map(|pages| format!("for when dir is {}", json!(format!("data/{pages}"))))
        }
    };
    Some(Proposal { pattern, source, caveat })
}

/// What gives pages other addresses than their files' names do.
fn moving_setting(generator: Generator, folder: &Path, settings: &str) -> Option<String> {
    let names = match generator {
        Generator::Docusaurus if folder.join("versions.json").exists() => {
            return Some("versions.json".to_owned());
        }
        Generator::Docusaurus => "(numberPrefixParser)",
        Generator::Mkdocs => r"(?:- *|provider: *)(mike|i18n|monorepo)\b",
        Generator::Hugo => {
            r#"(permalinks|languages)\b|(uglyURLs|disablePathToLower|removePathAccents)"? *[:=] *true"#
        }
        Generator::Jekyll | Generator::Other => return None,
    };
    let found = text::pattern(&format!(r#"(?im)^[ \t\["]*(?:{names})"#)).captures(settings)?;
    Some(found.iter().skip(1).flatten().next()?.as_str().to_owned())
}

/// The first plain value after `key`, which is a pattern for the start of its line, in
/// YAML, TOML, JSON or JavaScript. A script is never run.
fn setting<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let line = text::pattern(&format!(r#"(?im)^(?:{key})"?[ \t]*[:=][ \t]*["'`]?([^\s"'`,#]*)"#));
    Some(line.captures(text)?.get(1)?.as_str())
}

/// The pattern that most of the articles with an address of their own follow.
pub fn from_articles<'a>(articles: impl Iterator<Item = &'a Article>) -> Option<UrlPattern> {
    let linked: Vec<_> = articles.filter(|article| article.has_link()).take(1000).collect();
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for pattern in linked.iter().filter_map(|article| UrlPattern::behind(article)) {
        *counts.entry(pattern.into()).or_default() += 1;
    }
    let (pattern, _) = counts.into_iter().find(|(_, count)| 2 * count > linked.len())?;
    pattern.try_into().ok()
}
