//! What a page's own text gives, whatever its format.

use super::anchors::SourceHeading;
use super::outline;
use crate::records::record::Record;
use content::{Marking, WebPage};

#[derive(Default)]
pub struct PageText {
    pub text: String,
    /// The heading that opens it, and where that ends in `text`.
    pub heading: Option<(String, usize)>,
    /// A title from further down, or from outside the text.
    pub other_title: Option<String>,
    /// Only Markdown has any.
    pub source_headings: Vec<SourceHeading>,
    pub fields: Record,
    /// Named values that count only if they are markings, such as HTML's meta elements.
    pub properties: Record,
    pub markings: Vec<Marking>,
    /// Where each page of a PDF starts in `text`.
    pub page_starts: Vec<usize>,
    pub html: Option<Html>,
}

/// What only a whole HTML page has.
#[derive(Default)]
pub struct Html {
    /// Its spans are in `text`.
    pub page: WebPage,
    pub base: Option<String>,
    pub alternates: Vec<String>,
    pub redirects: bool,
    pub has_scripts: bool,
    pub has_search_field: bool,
}

/// With the title that its headings give.
pub fn titled(text: String) -> PageText {
    let mut page = PageText { text, ..PageText::default() };
    let text = page.text.trim_start_matches('\n');
    let mut headings = outline::headings(text);
    headings.retain(|heading| !heading.is_question());
    let first_level = headings.iter().find(|heading| heading.level == 1);
    page.other_title = first_level.map(|heading| heading.text.clone());
    let opening = headings.first().filter(|first| text[..first.span.start].trim().is_empty());
    page.heading = opening
        .filter(|first| first.level == 1 || first_level.is_none())
        .map(|first| (first.text.clone(), page.text.len() - text.len() + first.span.end));
    page
}
