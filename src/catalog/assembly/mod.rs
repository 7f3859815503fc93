//! Settles what no file can tell alone: languages, duplicates, frames, links, families and phrasings.

mod anchors;
mod frames;
mod generators;
mod page_path;
mod phrasings;
mod site;
mod titles;
mod translations;
mod url_pattern;

pub use generators::{Generator, Sites};
pub use url_pattern::UrlPattern;

use super::approval::Admitted;
use super::path_language::Layout;
use content::text::Language;
use content::{PhrasingList, Problem};

/// What the policy and the files say of the catalogue as a whole.
pub struct Assembly<'a> {
    pub url: Option<&'a UrlPattern>,
    /// For articles that name none.
    pub language: Option<Language>,
    pub sites: &'a Sites,
    pub phrasings: &'a [PhrasingList],
}

impl Assembly<'_> {
    /// Takes one reader's articles file by file, so that no other has any effect on them,
    /// and returns those to serve, by id and language.
    /// An article is copied only if it changes.
    pub fn run(&self, mut articles: Vec<Admitted>, problems: &mut Vec<Problem>) -> Vec<Admitted> {
        let files = articles.chunk_by(|left, right| left.source == right.source);
        let layout = Layout::of(files.map(|file| (file[0].source.as_str(), file)));
        for article in articles.iter_mut().filter(|article| article.language.is_none()) {
            if let Some(mark) = layout.mark(&article.source) {
                article.edit().language = Some(mark.language.clone());
            }
        }
        let mut articles = translations::without_duplicates(articles, &layout, problems);
        frames::remove(&mut articles, problems);
        // Before any language is guessed, since no site has a guess in its addresses.
        site::link(&mut articles, &layout, self.url, self.sites);
        translations::unite(&mut articles, &layout, self.language, problems);
        phrasings::attach(&mut articles, self.phrasings, problems);
        articles
    }
}
