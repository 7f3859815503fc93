//! Gives each HTML page of a site its own title, without the site's name.

use crate::catalog::approval::Admitted;
use content::text::pattern;
use content::{Article, Block};
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::LazyLock;

const MAX_TITLE_BYTES: usize = 300;
const SIGNS: [char; 14] = [' ', '-', '–', '—', '|', '·', '•', '»', '›', '/', ':', '｜', '(', ')'];

static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| pattern(r" [-–—|·•»›/:]+ |: |｜| \("));

/// `members` are the places of one site's pages in `articles`.
pub fn settle(articles: &mut [Admitted], members: &[usize]) {
    let pages = || members.iter().map(|at| &*articles[*at]);
    let stated: FxHashSet<&str> = pages().map(stated_title).collect();
    let ends = stated.iter().flat_map(|title| starts(title).chain(endings(title)));
    let ends = shared(ends, stated.len(), 2);
    let mut names = shared(pages().map(|page| &*page.title), members.len(), 3);
    names.extend(ends.iter().map(|end| end.trim_matches(SIGNS)));
    let headings = pages().flat_map(|page| FxHashSet::from_iter(headings(page)));
    let repeated = shared(headings, members.len(), 3);
    let titles: Vec<_> =
        pages().map(|page| own_title(page, &ends, &names, &repeated).map(str::to_owned)).collect();
    for (at, title) in members.iter().zip(titles) {
        if let Some(title) = title.filter(|new| *new != articles[*at].title) {
            let article = articles[*at].edit();
            article.title = title;
            // The heading that gave the old title stands for it no more.
            let page = article.ties.as_mut().and_then(|ties| ties.web_page.as_mut());
            page.into_iter().for_each(|page| page.blocks.retain(|block| !block.span.is_empty()));
        }
    }
}

/// The number of the block that is the title's heading.
pub fn block_of(article: &Article) -> Option<usize> {
    let is_title = |block: &Block| {
        let section = article.section_at(block.span.start).map(|at| &article.sections[at]);
        section.is_some_and(|one| {
            one.span.start == block.span.start
                && !one.span.is_empty()
                && one.heading == article.title
        })
    };
    let blocks = &article.ties().web_page.as_ref()?.blocks;
    let in_body = blocks.iter().position(|block| !block.span.is_empty() && is_title(block));
    blocks.iter().position(|block| block.span.is_empty()).or(in_body)
}

fn headings(article: &Article) -> impl Iterator<Item = &str> {
    article.sections.iter().map(|section| &*section.heading)
}

fn stated_title(article: &Article) -> &str {
    let title = article.ties().web_page.as_ref().map(|page| &*page.title);
    title.filter(|title| title.len() <= MAX_TITLE_BYTES).unwrap_or_default()
}

/// Each start that ends with a separator, the shortest first.
fn starts(title: &str) -> impl Iterator<Item = &str> {
    SEPARATOR.find_iter(title).filter(|at| at.as_str() != " (").map(|at| &title[..at.end()])
}

/// Each ending that starts with a separator, the longest first.
fn endings(title: &str) -> impl Iterator<Item = &str> {
    SEPARATOR.find_iter(title).map(|at| &title[at.start()..])
}

/// The texts that come at least `least` times, and in more than half of `total`.
fn shared<'a>(
    texts: impl Iterator<Item = &'a str>,
    total: usize,
    least: usize,
) -> FxHashSet<&'a str> {
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    texts.for_each(|text| *counts.entry(text).or_default() += 1);
    counts.retain(|_, count| *count >= least && 2 * *count > total);
    counts.into_keys().collect()
}

/// None where it keeps the title that it has. `ends` are what the site adds to its titles,
/// `names` what it calls itself, and `repeated` the headings that most pages have.
fn own_title<'a>(
    page: &'a Article,
    ends: &FxHashSet<&str>,
    names: &FxHashSet<&str>,
    repeated: &FxHashSet<&str>,
) -> Option<&'a str> {
    let stated = stated_title(page);
    if (page.title != stated || block_of(page).is_some()) && !names.contains(&*page.title) {
        return None;
    }
    let ending = endings(stated).find(|ending| ends.contains(ending)).unwrap_or_default();
    let own = &stated[..stated.len() - ending.len()];
    let own = &own[starts(own).filter(|start| ends.contains(start)).last().map_or(0, str::len)..];
    let heading =
        headings(page).find(|heading| !names.contains(heading) && !repeated.contains(heading));
    if own.is_empty() || (own == stated && names.contains(own)) {
        return heading;
    }
    // A page alone still shows by its heading which part of its title is its own.
    let opens_it =
        |heading: &&str| starts(own).any(|start| start.trim_end_matches(SIGNS) == *heading);
    heading.filter(opens_it).or(Some(own))
}
