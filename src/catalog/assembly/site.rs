//! Gives each article its address on the site, and makes the links in its body absolute.

use super::anchors;
use super::generators::{Generator, Site, Sites};
use super::page_path::{self, Page};
use super::url_pattern::{UrlPattern, Values, without_index};
use crate::catalog::approval::Admitted;
use crate::catalog::path_language::{self, Layout};
use content::addresses::{in_markdown, is_relative, is_script, web_address};
use content::paths::joined;
use content::{Article, Format, Link, edits};
use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;
use url::Url;

/// A link may start from a folder above the data folder, as "/docs/a.md" does.
const MAX_FOLDERS_ABOVE: usize = 3;

struct Linker<'a> {
    sites: &'a Sites,
    layout: &'a Layout,
    pattern: Option<&'a UrlPattern>,
    /// The files that are one article and have an address, by their path less its ending.
    pages: FxHashMap<&'a str, &'a Article>,
}

pub fn link(
    articles: &mut [Admitted],
    layout: &Layout,
    pattern: Option<&UrlPattern>,
    sites: &Sites,
) {
    let linker = Linker { sites, layout, pattern, pages: FxHashMap::default() };
    for article in articles.iter_mut() {
        if article.url.as_deref().is_some_and(is_script) {
            article.edit().url = None;
        }
        anchors::settle(article, sites);
        if let Some(url) = linker.new_address(article) {
            article.edit().url = Some(url.into());
        }
    }
    let has_links = |article: &Admitted| !article.ties().relative_links.is_empty();
    if !articles.iter().any(has_links) {
        return;
    }
    let pages = articles.iter().filter(|one| one.ties().is_whole_file && one.url.is_some());
    let linker = Linker {
        pages: pages.map(|page| (path_language::stem(&page.source), &**page)).collect(),
        ..linker
    };
    let linking = articles.iter().enumerate().filter(|(_, article)| has_links(article));
    let edits: Vec<_> = linking.map(|(at, article)| (at, linker.edits(article))).collect();
    for (at, edits) in edits.into_iter().filter(|(_, edits)| !edits.is_empty()) {
        edits::rewrite(articles[at].edit(), &edits);
    }
}

impl Linker<'_> {
    /// None where an article keeps what it has.
    fn new_address(&self, article: &Article) -> Option<Url> {
        let ties = article.ties();
        let pattern = self.pattern.filter(|_| !ties.is_pulled)?;
        let site = self.site_of(&article.source);
        let generator = site.map(|site| site.generator);
        // Jekyll's ":title" and Eleventy's "{{ page }}" and "false" are no address yet.
        let is_template = |url: &&str| url.contains("/:") || url.contains("{{") || *url == "false";
        if let Some(own) = article.url.as_deref().filter(|url| !is_template(url)) {
            let is_path = is_relative(own) && !own.starts_with("www.");
            let is_words = own.contains(' ') && !own.contains('/');
            let from_the_top = own.strip_prefix('/').filter(|path| !path.starts_with('/'));
            return match (from_the_top, generator) {
                _ if !is_path || is_words => None,
                // These two put the site's own folder before it.
                (Some(path), Some(Generator::Hugo | Generator::Jekyll)) => {
                    pattern.top("")?.join(&format!("./{path}")).ok()
                }
                _ => self.top(article)?.join(own).ok(),
            };
        }
        if let Some(site) =
            site.filter(|site| site.generator == Generator::Jekyll && !ties.post.is_empty())
        {
            let permalink = article.url.as_ref().or(site.permalink.as_ref())?;
            let path = page_path::of_post(&article.source, &ties.post, permalink, site)?;
            return pattern.top("")?.join(&format!("./{path}")).ok();
        }
        let names_the_file =
            (pattern.has("{path}") || pattern.has("{name}")) && !pattern.has("{id}");
        if names_the_file && !ties.is_whole_file && ties.slug.is_none() {
            return None;
        }
        let mark = self.layout.mark(&article.source);
        let slug = ties.slug.as_ref().map(|slug| percent_decode_str(slug).decode_utf8_lossy());
        let stem = path_language::stem(&article.source);
        let page = Page {
            stem,
            marked: mark.map(|mark| (mark, &*mark.neutral)),
            slug: slug.as_deref(),
            id: Some(article.id.as_str()).filter(|id| *id != stem && !id.contains('/')),
        };
        pattern.fill(&Values {
            path: &page.path(pattern, site)?,
            id: article.id.as_str(),
            id_is_path: ties.is_whole_file,
            language: self.language(article),
        })
    }

    /// A generator's rules are for its Markdown sources alone.
    fn site_of(&self, file: &str) -> Option<&Site> {
        self.sites.holding(file).filter(|_| is_markdown(file))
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
        let ties = article.ties();
        let base = ties.base.as_deref().and_then(|base| match &own {
            Some(own) => own.join(base).ok(),
            None => web_address(base)
                .or_else(|| self.top(article).filter(|_| base.starts_with('/'))?.join(base).ok()),
        });
        let edit = |link: &Link| {
            // Such a page is the published one, so its links name no files.
            let url = match ties.is_pulled || ties.base.is_some() {
                true => base.as_ref().or(own.as_ref())?.join(&link.address).ok()?,
                false => self.destination(article, own.as_ref(), &link.address)?,
            };
            Some((link.span.clone(), in_markdown(web_address(url.as_str())?.as_str())))
        };
        ties.relative_links.iter().filter_map(edit).collect()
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
        let site = self.site_of(&article.source);
        let in_site = site.map(|site| format!("{}{}{written}", site.folder, site.pages));
        let tops = in_site.as_deref().into_iter().chain([written]).filter(|_| names_source);
        let mut stems = [stem].into_iter().chain(tops).chain(above);
        let visible = stems.find_map(|stem| self.pages.get(stem));
        if let Some(url) = visible.and_then(|page| web_address(page.url.as_ref()?)) {
            return Some(url);
        }
        let (pattern, mark) =
            (self.pattern.filter(|_| names_source)?, self.layout.mark(&article.source));
        let neutral = mark.map(|mark| path_language::without_language(stem, &mark.language));
        let marked = mark.zip(neutral.as_deref().filter(|neutral| *neutral != stem));
        pattern.fill(&Values {
            path: &Page { stem, marked, ..Page::default() }.path(pattern, site)?,
            id: stem,
            id_is_path: true,
            language: self.language(article),
        })
    }
}

fn is_markdown(path: &str) -> bool {
    matches!(Format::of(path), Some(Format::Markdown | Format::Mdx))
}

fn ending(path: &str) -> Option<&str> {
    let (_, ending) = path.rsplit('/').next()?.rsplit_once('.')?;
    ending.contains(char::is_alphabetic).then_some(ending)
}

#[cfg(test)]
mod tests {
    use crate::catalog::approval::{Lock, LockMode, Rules, decide};
    use crate::catalog::path_language::Layout;
    use content::{Format, Settings, Ties};

    /// The first link in a page's body, and the link of its section.
    fn linked(change: fn(&mut Ties)) -> String {
        let page = "---\nurl: https://h.example/a/b\n---\n# T\n\n[c](c.md)\n\n## Fees\n\nText.\n";
        let settings = Settings::new(content::text::UTF_8, &[], &Default::default(), None);
        let parsed = readers::parse(
            Format::Markdown,
            "b.md",
            page.as_bytes(),
            &settings,
            &Default::default(),
        );
        let audiences = &["public".to_owned()];
        let rules = Rules {
            shown: Default::default(),
            audiences,
            require_approval: false,
            mode: LockMode::Off,
            lock: Lock::EMPTY,
            now: 0,
        };
        let mut articles = [decide(&parsed.articles[0], &[], &rules).ok().unwrap()];
        change(articles[0].edit().ties.as_mut().unwrap());
        let layout = Layout::of([("b.md", &articles[..])].into_iter());
        let pattern = "https://h.example/docs/{path}/".to_owned().try_into().ok();
        super::link(&mut articles, &layout, pattern.as_ref(), &Default::default());
        let [article] = articles;
        let link = article.link(article.sections.first()).unwrap();
        format!("{} {link}", article.body.lines().next().unwrap()).replace("https://h.example", "")
    }

    #[test]
    fn a_published_page_is_followed_as_a_browser_would() {
        assert_eq!(linked(|_| {}), "[c](/docs/c/) /a/b#fees");
        assert_eq!(linked(|ties| ties.is_pulled = true), "[c](/a/c.md) /a/b");
        assert_eq!(linked(|ties| ties.base = Some("../v2/".into())), "[c](/v2/c.md) /a/b#fees");
        assert_eq!(
            linked(|ties| ties.base = Some("https://h.example/v3/".into())),
            "[c](/v3/c.md) /a/b#fees"
        );
    }
}
