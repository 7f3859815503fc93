//! Gives each article its address on the site, and makes the links in its body absolute.

use super::url_pattern::{UrlPattern, Values, without_index};
use crate::catalog::approval::Admitted;
use crate::catalog::path_language::{self, Kind, Layout, Mark};
use content::addresses::{in_markdown, is_relative, is_script, web_address};
use content::paths::joined;
use content::{Article, Format, Link, edits};
use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;
use url::Url;

/// A link may start from a folder above the data folder, as "/docs/a.md" does.
const MAX_FOLDERS_ABOVE: usize = 3;

struct Site<'a> {
    layout: &'a Layout,
    pattern: Option<&'a UrlPattern>,
    /// The files that are one article and have an address, by their path less its ending.
    pages: FxHashMap<&'a str, &'a Article>,
}

pub fn link(articles: &mut [Admitted], layout: &Layout, pattern: Option<&UrlPattern>) {
    let site = Site { layout, pattern, pages: FxHashMap::default() };
    for article in articles.iter_mut() {
        if article.url.as_deref().is_some_and(is_script) {
            article.edit().url = None;
        }
        if let Some(url) = site.new_address(article) {
            article.edit().url = Some(url.into());
        }
    }
    let has_links = |article: &Admitted| !article.ties().relative_links.is_empty();
    if !articles.iter().any(has_links) {
        return;
    }
    let pages = articles.iter().filter(|one| one.ties().is_whole_file && one.url.is_some());
    let site = Site {
        pages: pages.map(|page| (path_language::stem(&page.source), &**page)).collect(),
        ..site
    };
    let linking = articles.iter().enumerate().filter(|(_, article)| has_links(article));
    let edits: Vec<_> = linking.map(|(at, article)| (at, site.edits(article))).collect();
    for (at, edits) in edits.into_iter().filter(|(_, edits)| !edits.is_empty()) {
        edits::rewrite(articles[at].edit(), &edits);
    }
}

impl Site<'_> {
    /// None where an article keeps what it has.
    fn new_address(&self, article: &Article) -> Option<Url> {
        let (pattern, ties) = (self.pattern?, article.ties());
        // Jekyll's ":title" and Eleventy's "{{ page }}" and "false" are no address yet.
        let is_template = |url: &&str| url.contains("/:") || url.contains("{{") || *url == "false";
        if let Some(own) = article.url.as_deref().filter(|url| !is_template(url)) {
            let is_path = is_relative(own) && !own.starts_with("www.");
            let is_words = own.contains(' ') && !own.contains('/');
            return (is_path && !is_words).then(|| self.top(article)?.join(own).ok())?;
        }
        let names_the_file =
            (pattern.has("{path}") || pattern.has("{name}")) && !pattern.has("{id}");
        if names_the_file && !ties.is_whole_file && ties.slug.is_none() {
            return None;
        }
        let mark = self.layout.mark(&article.source);
        let neutral = mark.map(|mark| &*mark.neutral);
        let mut path =
            published_path(pattern, path_language::stem(&article.source), mark.zip(neutral));
        if let Some(slug) = &ties.slug {
            path = with_slug(&path, &percent_decode_str(slug).decode_utf8_lossy(), mark);
        }
        pattern.fill(&Values {
            path: &path,
            id: article.id.as_str(),
            id_is_path: ties.is_whole_file,
            language: self.language(article),
        })
    }

    fn language<'a>(&'a self, article: &'a Article) -> &'a str {
        let in_path = self.layout.mark(&article.source).map(|mark| &*mark.written);
        in_path.or(article.language.as_deref()).unwrap_or_default()
    }

    fn top(&self, article: &Article) -> Option<Url> {
        self.pattern?.top(self.language(article))
    }

    fn edits(&self, article: &Article) -> Vec<edits::Edit> {
        let own = article.url.as_deref().and_then(web_address);
        let edit = |link: &Link| {
            let url = self.destination(article, own.as_ref(), &link.address)?;
            Some((link.span.clone(), in_markdown(web_address(url.as_str())?.as_str())))
        };
        article.ties().relative_links.iter().filter_map(edit).collect()
    }

    fn destination(&self, article: &Article, own: Option<&Url>, address: &str) -> Option<Url> {
        let (path, rest) = address.split_at(address.find(['?', '#']).unwrap_or(address.len()));
        let is_page = article.ties().is_whole_file;
        if is_page && let Some(url) = self.file_address(article, path) {
            return if rest.is_empty() { Some(url) } else { url.join(rest).ok() };
        }
        let Some(own) = own else {
            return self.top(article).filter(|_| path.starts_with('/'))?.join(address).ok();
        };
        let mut base = own.clone();
        // In Markdown an image lies beside the file, wherever the page's address ends.
        if is_markdown(&article.source) && ending(path).is_some_and(|ending| ending != "html") {
            let stem = self
                .layout
                .shared_path(&article.source)
                .unwrap_or(path_language::stem(&article.source));
            let is_folder = without_index(stem) != stem && ending(own.path()).is_none();
            let end = if is_folder { "/" } else { "" };
            base.set_path(&format!("{}{end}", own.path().trim_end_matches('/')));
        }
        base.join(address).ok()
    }

    /// The address of the page whose file `path` names, from `article`.
    fn file_address(&self, article: &Article, path: &str) -> Option<Url> {
        let path = percent_decode_str(path).decode_utf8().ok()?;
        let from_top = ["@/", "@site/", "/"].iter().find_map(|start| path.strip_prefix(start));
        let names_source = is_markdown(&path);
        // Without such an ending, a slash at either end makes it an address on the site.
        if path.starts_with("//") || (!names_source && (from_top.is_some() || path.ends_with('/')))
        {
            return None;
        }
        let is_page = names_source || Format::of(&path) == Some(Format::Html);
        let folder = article.source.rsplit_once('/').map_or("", |(folder, _)| folder);
        let file = match from_top {
            _ if path.is_empty() => return None,
            Some(path) => joined("", path)?,
            None => joined(folder, &path)?,
        };
        let stem = if is_page { path_language::stem(&file) } else { &file };
        // Liquid's `link` and Hugo's `ref` start from the top without saying so.
        let written = path_language::stem(from_top.unwrap_or(&path));
        let below = written.match_indices('/').map(|(slash, _)| &written[slash + 1..]);
        let above = below.take(if from_top.is_some() { MAX_FOLDERS_ABOVE } else { 0 });
        let mut stems = [stem].into_iter().chain(names_source.then_some(written)).chain(above);
        let visible = stems.find_map(|stem| self.pages.get(stem));
        if let Some(url) = visible.and_then(|page| web_address(page.url.as_ref()?)) {
            return Some(url);
        }
        let (pattern, mark) =
            (self.pattern.filter(|_| names_source)?, self.layout.mark(&article.source));
        let neutral = mark.map(|mark| path_language::without_language(stem, &mark.language));
        let marked = mark.zip(neutral.as_deref().filter(|neutral| *neutral != stem));
        pattern.fill(&Values {
            path: &published_path(pattern, stem, marked),
            id: stem,
            id_is_path: true,
            language: self.language(article),
        })
    }
}

/// `{path}`, for a file that may have a language in its path, and so a path without it.
fn published_path(pattern: &UrlPattern, stem: &str, marked: Option<(&Mark, &str)>) -> String {
    match marked {
        Some((_, neutral)) if pattern.has("{language}") => without_index(neutral).to_owned(),
        Some((mark, neutral)) if mark.kind == Kind::Docusaurus => {
            without_index(&format!("{}/{neutral}", mark.written)).to_owned()
        }
        // "index.fr" is an index too.
        Some((mark, neutral))
            if mark.kind != Kind::WholeName && without_index(neutral) != neutral =>
        {
            stem.rsplit_once('/').map_or("", |(folder, _)| folder).to_owned()
        }
        _ => without_index(stem).to_owned(),
    }
}

/// A slug replaces the last part. One that starts with a slash starts from the top of the docs.
fn with_slug(path: &str, slug: &str, mark: Option<&Mark>) -> String {
    let mut folders: Vec<&str> = path.split('/').collect();
    folders.pop();
    let is_top = |name: &&str| *name == "docs" || mark.is_some_and(|mark| mark.written == *name);
    let kept = folders.into_iter().take_while(|name| !slug.starts_with('/') || is_top(name));
    kept.chain(slug.split('/').filter(|name| !name.is_empty())).collect::<Vec<_>>().join("/")
}

fn is_markdown(path: &str) -> bool {
    matches!(Format::of(path), Some(Format::Markdown | Format::Mdx))
}

fn ending(path: &str) -> Option<&str> {
    let (_, ending) = path.rsplit('/').next()?.rsplit_once('.')?;
    ending.contains(char::is_alphabetic).then_some(ending)
}
