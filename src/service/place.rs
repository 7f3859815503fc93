//! The connector's ids. `fetch` takes nothing else, so an id also holds the section, the
//! translation and where to start: `ID#SECTION;lang=CODE;from=BYTE`.

use super::AudienceView;
use crate::search::Indexed;
use percent_encoding::percent_decode_str;
use std::io;
use std::ops::Range;

#[derive(Clone)]
pub struct Place {
    pub article: Indexed,
    /// None for the whole article.
    pub section: Option<usize>,
    /// In bytes, from the start of the section.
    pub from: usize,
    /// Translations share its id.
    names_language: bool,
}

impl Place {
    pub fn at(&self, section: Option<usize>, from: usize) -> Self {
        Self { section, from, ..self.clone() }
    }

    /// What is left of its section, in the body.
    pub fn span(&self) -> Range<usize> {
        let section = self.article.whole_span(self.section);
        let start = section.start.saturating_add(self.from).min(section.end);
        self.article.body.floor_char_boundary(start)..section.end
    }

    fn spelt(&self) -> String {
        let section = self.section.and_then(|at| self.article.sections.get(at));
        let language = self.article.language_code().filter(|_| self.names_language);
        let parts = [
            section.map(|section| escaped(&section.id)),
            language.map(|code| format!(";lang={}", escaped(code))),
            (self.from > 0).then(|| format!(";from={}", self.from)),
        ];
        match String::from_iter(parts.into_iter().flatten()) {
            suffix if suffix.is_empty() => self.article.id.as_str().to_owned(),
            suffix => format!("{}#{suffix}", self.article.id.as_str()),
        }
    }
}

impl AudienceView {
    pub(super) fn start_of(&self, article: &Indexed) -> io::Result<Place> {
        let names_language = self.searcher().with_id(article.id.as_str())?.len() > 1;
        Ok(Place { article: article.clone(), section: None, from: 0, names_language })
    }

    pub(super) fn id_of(&self, place: &Place) -> io::Result<String> {
        let mut id = place.spelt();
        // An article's own id may hold a `#`, and it wins. A last `;` means nothing.
        while id != place.article.id.as_str() && self.article(&id)?.is_some() {
            id.push(';');
        }
        Ok(id)
    }

    /// None where the article is unknown or withheld, or has no such part.
    pub(super) fn place(&self, id: &str) -> io::Result<Option<Place>> {
        if let Some(article) = self.article(id)? {
            return self.start_of(&article).map(Some);
        }
        let Some((id, suffix)) = id.trim().rsplit_once('#') else { return Ok(None) };
        let mut parts = suffix.split(';').map(|part| percent_decode_str(part).decode_utf8_lossy());
        let section = parts.next().filter(|section| !section.is_empty());
        let (mut article, mut from) = (self.article(id)?, Some(0));
        for part in parts.filter(|part| !part.is_empty()) {
            match part.split_once('=') {
                Some(("lang", code)) => {
                    let mut namesakes = self.searcher().with_id(id)?.into_iter();
                    article = namesakes.find(|one| one.language_code() == Some(code));
                }
                Some(("from", bytes)) => from = bytes.parse().ok(),
                _ => return Ok(None),
            }
        }
        let (Some(article), Some(from)) = (article, from) else { return Ok(None) };
        let at = section.as_deref().and_then(|id| article.section_with_id(id));
        let place = self.start_of(&article)?.at(at, from);
        let exists = at.is_some() == section.is_some() && (from == 0 || !place.span().is_empty());
        Ok(exists.then_some(place))
    }
}

/// Letters stay as they are, so that a model can read a section's name.
fn escaped(text: &str) -> String {
    text.replace('%', "%25").replace('#', "%23").replace(';', "%3B").replace(' ', "%20")
}
