//! Tells `data.url` from a site generator's settings, or from the articles' own addresses.

use crate::catalog::UrlPattern;
use content::{Article, text};
use std::collections::BTreeMap;
use std::path::Path;

const DOCUSAURUS: &str =
    "docusaurus.config.js docusaurus.config.ts docusaurus.config.mjs docusaurus.config.cjs";
const HUGO: &str = "hugo.toml hugo.yaml hugo.json config.toml config.yaml \
    config/_default/hugo.toml config/_default/hugo.yaml config/_default/config.toml";

pub struct Proposal {
    pub pattern: UrlPattern,
    pub source: &'static str,
    /// The folder of the pages, where it is under the data folder and no part of an address.
    pub needs_dir: Option<String>,
}

/// Looks in the data folder, beside it, and above where it leads if it is a link.
pub fn from_settings(dir: &Path, data: &Path) -> Option<Proposal> {
    let real = data.canonicalize().ok();
    let above = real.as_deref().and_then(Path::parent);
    let folders = [(Some(data), true), (Some(dir), false), (above, false)];
    folders.into_iter().find_map(|(folder, is_data)| in_folder(folder?, is_data))
}

fn in_folder(folder: &Path, is_data: bool) -> Option<Proposal> {
    let read = |names: &'static str| {
        names.split(' ').map(|name| (name, folder.join(name))).find_map(|(name, file)| {
            let bytes = file.is_file().then(|| crate::files::read_bounded(&file, 1).ok())??;
            Some((name, text::unix_lines(&text::decode(&bytes, content::text::UTF_8).ok()?)))
        })
    };
    let propose = |source, parts: &[&str], end: &str, pages: &str| {
        let parts = parts.iter().map(|part| part.trim_matches('/')).filter(|part| !part.is_empty());
        let pattern = format!("{}/{{path}}{end}", parts.collect::<Vec<_>>().join("/"));
        let is_below = is_data && !pages.is_empty() && folder.join(pages).is_dir();
        let needs_dir = is_below.then(|| pages.to_owned());
        Some(Proposal { pattern: pattern.try_into().ok()?, source, needs_dir })
    };
    let docusaurus = || {
        let (source, text) = read(DOCUSAURUS)?;
        let (url, base) =
            (setting(&text, r"(?:.*[{,])?\s*url")?, setting(&text, ".*baseUrl").unwrap_or("/"));
        let end = if setting(&text, ".*trailingSlash") == Some("true") { "/" } else { "" };
        match setting(&text, ".*routeBasePath").unwrap_or("docs") {
            "docs" if is_data && folder.join("docs").is_dir() => {
                propose(source, &[url, base], end, "")
            }
            route => propose(source, &[url, base, route], end, "docs"),
        }
    };
    let mkdocs = || {
        let (source, text) = read("mkdocs.yml mkdocs.yaml")?;
        let end = if setting(&text, "use_directory_urls") == Some("false") { ".html" } else { "/" };
        let pages = setting(&text, "docs_dir").unwrap_or("docs");
        propose(source, &[setting(&text, "site_url")?], end, pages)
    };
    let hugo = || {
        let (source, text) = read(HUGO)?;
        propose(source, &[setting(&text, r#"[{ ]*"?base_?url"#)?], "/", "content")
    };
    let jekyll = || {
        let (source, text) = read("_config.yml _config.yaml")?;
        let is_pretty = |style: &str| style == "pretty" || style.ends_with('/');
        let end = if setting(&text, "permalink").is_some_and(is_pretty) { "/" } else { "" };
        let parts = [setting(&text, "url")?, setting(&text, "baseurl").unwrap_or_default()];
        propose(source, &parts, end, "")
    };
    let domain = || {
        let (source, text) = read("CNAME")?;
        propose(source, &[&format!("https://{}", text.split_whitespace().next()?)], "", "")
    };
    docusaurus().or_else(mkdocs).or_else(hugo).or_else(jekyll).or_else(domain)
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
