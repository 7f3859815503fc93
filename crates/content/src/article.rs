//! An article's content. Whether it may be served is for `approval` to say.

use crate::addresses::web_address;
use crate::publishing::{GuessedAnchor, PostValues};
use crate::text::text_of;
use crate::web_page::WebPage;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest as _, Sha256};
use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

pub const MAX_ID_BYTES: usize = 256;

/// An id that came from the catalogue. Only these, and never a client's, reach the log.
#[derive(Clone, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
pub struct ArticleId(pub String);

impl ArticleId {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// The SHA-256 of an article's content, wherever its file is.
#[derive(Clone, Copy, Default, Deserialize, Eq, Hash, PartialEq, Serialize)]
pub struct Digest([u8; 32]);

impl std::fmt::Display for Digest {
    fn fmt(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(output, "sha256:{}", hex::encode(self.0))
    }
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Section {
    /// Unique in the article, and never empty.
    pub id: String,
    /// What leads to it on the published page, if that is known.
    pub anchor: Option<String>,
    pub heading: String,
    pub level: u8,
    /// Where its heading stands in the body.
    pub span: Range<usize>,
}

/// A link's destination, and where it is written.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct Link {
    pub span: Range<usize>,
    pub address: String,
}

/// What ties an article to others and to its site, as its file states it.
#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
pub struct Ties {
    /// It is no row of a sheet or of a list, so its file's path is its own.
    pub is_whole_file: bool,
    /// `pull` fetched it, so its address and its text are the published ones, whatever its file is called.
    pub is_pulled: bool,
    pub slug: Option<String>,
    /// What its page's `<base>` says that relative links start from.
    pub base: Option<String>,
    /// The addresses that its page or its sitemap gives for it in each language, as they are written.
    pub alternates: Vec<String>,
    /// Their spans are in the body as it was parsed.
    pub relative_links: Vec<Link>,
    pub guessed_anchors: Vec<GuessedAnchor>,
    /// Empty unless it is a post of Jekyll's.
    pub post: PostValues,
    pub translation_key: Option<String>,
    /// The other files that it has text from.
    pub partials: Vec<String>,
    /// Where each page of a PDF starts in the body.
    pub page_starts: Vec<usize>,
    /// Its translations came inside it, or its export says that it is their source.
    pub is_original: bool,
    /// What the other records of its export may call it.
    pub record_names: Vec<String>,
    /// The name of the record that it translates.
    pub original: Option<String>,
    /// It is a whole HTML page.
    pub web_page: Option<WebPage>,
    /// From the file of phrasings. They are searched, and never served.
    pub phrasings: Vec<Phrasing>,
}

/// A way to ask for an article.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct Phrasing {
    pub text: String,
    /// The number of the section that answers it.
    pub section: Option<usize>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Article {
    pub id: ArticleId,
    pub title: String,
    pub summary: String,
    pub body: String,
    /// In the body's order. The text above the first is the lead, which has no entry here.
    pub sections: Vec<Section>,
    pub tags: Vec<String>,
    /// Example phrasings.
    pub questions: Vec<String>,
    pub url: Option<String>,
    pub language: Option<String>,
    /// What an article shares with its translations and with no other, where that is not its id.
    pub family: Option<String>,
    /// Most rows have none, and there may be millions.
    pub ties: Option<Box<Ties>>,
    /// The fields that `data.extra_fields` names, each with its value as JSON.
    pub extra: Vec<(String, String)>,
    /// It has no body of its own, so its extra fields are written out as one.
    pub body_is_extra: bool,
    /// The file, relative to the data folder, and the line in it.
    pub source: String,
    pub line: usize,
    /// The line of the file at which the body stands word for word, if it does.
    pub body_line: Option<usize>,
    pub digest: Digest,
}

impl Article {
    pub fn seal(&mut self) {
        let Self { id, title, summary, body, tags, questions, url, language, extra, .. } = &*self;
        let fields =
            serde_json::to_vec(&(id, title, summary, tags, questions, url, language, extra));
        let hash = Sha256::new_with_prefix(fields.unwrap_or_default()).chain_update(body);
        self.digest = Digest(hash.finalize().into());
    }

    /// Its own example phrasings, then those from the file of phrasings.
    pub fn phrasings(&self) -> impl Iterator<Item = (&str, Option<usize>)> {
        let filed = self.ties().phrasings.iter().map(|one| (&*one.text, one.section));
        self.questions.iter().map(|text| (&**text, None)).chain(filed)
    }

    /// Changes whenever anything that is indexed of it does.
    pub fn indexed_digest(&self) -> Digest {
        let add = |known: Digest, phrasing: &Phrasing| {
            Digest(Sha256::new_with_prefix(known.0).chain_update(&phrasing.text).finalize().into())
        };
        self.ties().phrasings.iter().fold(self.digest, add)
    }

    pub fn ties(&self) -> &Ties {
        static NONE: LazyLock<Ties> = LazyLock::new(Ties::default);
        self.ties.as_deref().unwrap_or(&NONE)
    }

    /// Its own file, and the partials that it includes.
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        [&self.source].into_iter().chain(&self.ties().partials).map(String::as_str)
    }

    /// The page of a PDF that holds the byte at `offset`, counted from 1.
    pub fn page_at(&self, offset: usize) -> Option<usize> {
        Some(self.ties().page_starts.partition_point(|start| *start <= offset))
            .filter(|page| *page > 0)
    }

    /// Whether `url` is a web address. An article's own may be any text.
    pub fn has_link(&self) -> bool {
        self.url.as_deref().and_then(web_address).is_some()
    }

    /// Its `url`, with the anchor of `section` or the nearest above it, where that is a web address.
    pub fn link(&self, section: Option<&Section>) -> Option<String> {
        let anchored = section.and_then(|section| {
            let mut address = web_address(self.url.as_deref()?)?;
            // A site that routes by its fragment, as in "#/billing", has no room for an anchor.
            if address.fragment().is_some_and(|own| own.starts_with(['/', '!'])) {
                return None;
            }
            let page = self.page_at(section.span.start).map(|page| format!("page={page}"));
            let mut above =
                self.sections.get(..=self.section_at(section.span.start)?)?.iter().rev();
            let anchor = page.as_ref().or_else(|| above.find_map(|one| one.anchor.as_ref()))?;
            address.set_fragment(Some(anchor));
            Some(address.to_string())
        });
        anchored.or_else(|| self.url.clone())
    }

    /// The same for all the translations of one article.
    pub fn family(&self) -> &str {
        self.family.as_deref().unwrap_or(self.id.as_str())
    }

    /// The number of the section that has this id.
    pub fn section_with_id(&self, id: &str) -> Option<usize> {
        self.sections.iter().position(|section| section.id == id)
    }

    /// The number of the section that holds the byte at `offset`, or none in the lead.
    pub fn section_at(&self, offset: usize) -> Option<usize> {
        self.sections.partition_point(|section| section.span.start <= offset).checked_sub(1)
    }

    /// A section from its heading to the next one of its level. The lead has all the rest under it.
    pub fn whole_span(&self, section: Option<usize>) -> Range<usize> {
        let Some((own, later)) = section.and_then(|at| self.sections.get(at..)?.split_first())
        else {
            return 0..self.body.len();
        };
        self.span_until(own.span.start, later.iter().find(|next| next.level <= own.level))
    }

    /// The sections that `section` stands under, from the top down.
    pub fn sections_above(&self, section: usize) -> Vec<&Section> {
        let mut level = self.sections.get(section).map_or(0, |own| own.level);
        let is_higher = |above: &&Section| {
            above.level < level && {
                level = above.level;
                true
            }
        };
        let mut above = Vec::from_iter(self.sections.iter().take(section).rev().filter(is_higher));
        above.reverse();
        above
    }

    /// A section without those under it, or the lead.
    pub fn own_span(&self, section: Option<usize>) -> Range<usize> {
        let start = section.and_then(|at| self.sections.get(at)).map_or(0, |own| own.span.start);
        self.span_until(start, self.sections.get(section.map_or(0, |at| at + 1)))
    }

    fn span_until(&self, start: usize, next: Option<&Section>) -> Range<usize> {
        let end = next.map_or(self.body.len(), |next| next.span.start);
        start..start + self.body.get(start..end).map_or(0, |text| text.trim_end().len())
    }

    /// All the text that is searched.
    pub fn texts(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let own = [&self.title, &self.summary, &self.body].into_iter();
        own.chain(&self.tags)
            .chain(&self.questions)
            .map(Cow::from)
            .chain([self.extra_text().into()])
    }

    pub fn extra(&self) -> impl Iterator<Item = (String, Value)> {
        self.extra
            .iter()
            .map(|(name, json)| (name.clone(), serde_json::from_str(json).unwrap_or_default()))
    }

    /// The text of the extra fields that the body does not hold, one value a line.
    pub fn extra_text(&self) -> String {
        let apart = self.extra().filter(|_| !self.body_is_extra);
        apart.map(|(_, value)| text_of(&value)).collect::<Vec<_>>().join("\n")
    }
}
