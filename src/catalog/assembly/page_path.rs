//! `{path}`: where a page's file is published, by the rules of its site's generator.

use super::generators::{Generator, Site};
use super::url_pattern::{UrlPattern, without_index};
use crate::catalog::path_language::{Kind, Mark};
use content::text::pattern;
use content::{PostValues, paths};
use regex::{Captures, Regex};
use std::sync::LazyLock;

/// Docusaurus publishes these folders by rules that only its script knows.
const NOT_DOCS: [&str; 3] = ["blog/", "src/", "versioned_docs/"];

#[derive(Clone, Copy, Default)]
pub struct Page<'a> {
    /// Its file, less the ending.
    pub stem: &'a str,
    /// The language in that path, and the path without it.
    pub marked: Option<(&'a Mark, &'a str)>,
    pub slug: Option<&'a str>,
    /// The one that it states.
    pub id: Option<&'a str>,
}

impl Page<'_> {
    /// None where `site` does not publish it, or not at a known address.
    pub fn path(&self, pattern: &UrlPattern, site: Option<&Site>) -> Option<String> {
        let Some(site) = site else {
            return Some(self.with_slug(self.plain_path(pattern)));
        };
        let inside = self.stem.strip_prefix(&site.folder)?.strip_prefix(site.pages)?;
        let stem = format!("{}{inside}", site.folder);
        let neutral = self.marked.map(|(mark, neutral)| (mark, without_pages(neutral, site)));
        let marked = neutral.as_ref().map(|(mark, neutral)| (*mark, neutral.as_str()));
        let page = Page { stem: &stem, marked, ..*self };
        let path = page.plain_path(pattern);
        let shared = marked.map_or(&*stem, |(_, neutral)| neutral);
        let is_index = without_index(shared) != shared;
        match site.generator {
            Generator::Docusaurus if NOT_DOCS.iter().any(|top| inside.starts_with(top)) => None,
            Generator::Docusaurus => Some(page.of_docusaurus(&path, is_index)),
            Generator::Hugo => {
                let path = match paths::split(shared).1 {
                    // A section's own page takes no slug.
                    "_index" => path,
                    name if is_index && name != "index" => {
                        page.with_slug(paths::joined(&path, name)?)
                    }
                    _ => page.with_slug(path),
                };
                Some(of_hugo(&path))
            }
            // Posts and collections follow the site's settings.
            Generator::Jekyll if inside.split('/').any(|name| name.starts_with('_')) => None,
            Generator::Jekyll | Generator::Mkdocs if is_index && pattern.has("{path}.") => {
                paths::joined(&path, "index")
            }
            Generator::Jekyll | Generator::Mkdocs => Some(path),
            Generator::Other => Some(page.with_slug(path)),
        }
    }

    fn plain_path(&self, pattern: &UrlPattern) -> String {
        match self.marked {
            Some((_, neutral)) if pattern.has("{language}") => without_index(neutral).to_owned(),
            Some((mark, neutral)) if mark.kind == Kind::Docusaurus => {
                without_index(&format!("{}/{neutral}", mark.written)).to_owned()
            }
            // "index.fr" is an index too.
            Some((mark, neutral))
                if mark.kind != Kind::WholeName && without_index(neutral) != neutral =>
            {
                self.stem.rsplit_once('/').map_or("", |(folder, _)| folder).to_owned()
            }
            _ => without_index(self.stem).to_owned(),
        }
    }

    /// A slug replaces the last part. One that starts with a slash starts from the top of the docs.
    fn with_slug(&self, path: String) -> String {
        let Some(slug) = self.slug else { return path };
        let mut folders: Vec<&str> = path.split('/').collect();
        folders.pop();
        let is_top = |name: &&str| {
            *name == "docs" || self.marked.is_some_and(|(mark, _)| mark.written == *name)
        };
        let kept = folders.into_iter().take_while(|name| !slug.starts_with('/') || is_top(name));
        kept.chain(slug.split('/').filter(|name| !name.is_empty())).collect::<Vec<_>>().join("/")
    }

    fn of_docusaurus(&self, path: &str, is_index: bool) -> String {
        let mut folders: Vec<&str> = path.split('/').filter(|name| !name.is_empty()).collect();
        let name = if is_index { None } else { folders.pop() };
        // "a/a.md" stands for its folder, as an index does.
        let folder = folders.last().map(|folder| folder.to_lowercase());
        let name = name.filter(|name| Some(name.to_lowercase()) != folder);
        let mut names: Vec<&str> = folders.into_iter().map(without_number).collect();
        match self.slug {
            Some(_) => names.push(""),
            None => names.extend(name.map(|name| self.id.unwrap_or(without_number(name)))),
        }
        self.with_slug(names.join("/"))
    }
}

fn without_pages(path: &str, site: &Site) -> String {
    let inside = path.strip_prefix(&site.folder).and_then(|rest| rest.strip_prefix(site.pages));
    inside.map_or(path.to_owned(), |inside| format!("{}{inside}", site.folder))
}

/// "02-refunds" only has a place in the menu, but "2024-05-notes" and "1.2-upgrade" mean it.
fn without_number(name: &str) -> &str {
    static MEANT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\A[0-9]+[-_.][0-9]"));
    static NUMBERED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\A[0-9]+\s*[-_.]+\s*([^-_.\s].*)"));
    let rest = NUMBERED.captures(name).filter(|_| !MEANT.is_match(name));
    rest.and_then(|found| found.get(1)).map_or(name, |rest| rest.as_str())
}

fn of_hugo(path: &str) -> String {
    static DROPPED: LazyLock<Regex> = LazyLock::new(|| pattern(r"[^\p{L}\p{M}\p{Nd}./_#+~@-]"));
    DROPPED.replace_all(&path.to_lowercase().replace(' ', "-"), "").into_owned()
}

/// A Jekyll post's address from the top of its site. None if `permalink` needs an unknown value.
pub fn of_post(file: &str, values: &PostValues, permalink: &str, site: &Site) -> Option<String> {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| pattern(":([a-z]+(?:_[a-z]+)?)"));
    let template = match permalink {
        "date" => "/:categories/:year/:month/:day/:title:output_ext",
        "pretty" => "/:categories/:year/:month/:day/:title/",
        "none" => "/:categories/:title:output_ext",
        own => Some(own).filter(|own| own.contains(':'))?,
    };
    // The folders above "_posts" are categories too.
    let (above, _) = file.strip_prefix(&site.folder)?.split_once("_posts/")?;
    let mut is_known = true;
    let filled = PLACEHOLDER.replace_all(template, |found: &Captures| {
        let value = values.iter().find(|(name, _)| *name == found[1]);
        is_known &= value.is_some();
        let above = if &found[1] == "categories" { above } else { "" };
        above.to_lowercase() + value.map_or("", |(_, value)| value)
    });
    let end = if template.ends_with('/') { "/" } else { "" };
    Some(paths::joined(&site.folder, &filled)? + end).filter(|_| is_known)
}
