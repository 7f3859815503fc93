//! Analyses one article: the keys of its fields for the inverted index, and its own entry.

use super::exact_lookup;
use super::inverted::{ARTICLE_FIELDS, BODY, PHRASINGS, SUMMARY, TITLE};
use super::tokens::{Text, Token, Tokens};
use crate::search::{analysis, chunks};
use anyhow::Result;
use compact_str::CompactString;
use content::text::{self, Language, words};
use content::{Article, Digest};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Deserialize, Serialize)]
pub struct SegmentEntry {
    /// The article's [`Article::indexed_digest`].
    pub digest: Digest,
    /// The hash of its title.
    pub title: u64,
    pub language: Option<Language>,
    /// The words in each field, grammar aside.
    pub lengths: [u32; ARTICLE_FIELDS],
    /// Its number in the segment.
    pub number: u32,
    /// Never empty.
    pub parts: Box<[IndexedChunk]>,
    pub tokens: Tokens,
}

#[derive(Deserialize, Serialize)]
pub struct IndexedChunk {
    /// Where it is in the body.
    pub span: Range<u32>,
    /// Its words, grammar aside.
    pub length: u32,
    /// What each of them counts for, up to 1.
    pub worth: f32,
    /// It has text to read, or it heads sections that have.
    pub can_answer: bool,
}

impl SegmentEntry {
    pub fn languages(&self) -> &[Language] {
        read_as(&self.language)
    }
}

/// An article whose language cannot be told is read as both French and English.
fn read_as(language: &Option<Language>) -> &[Language] {
    match language {
        Some(language) => std::slice::from_ref(language),
        None => &[Language::FRENCH, Language::ENGLISH],
    }
}

/// A word's keys, with a space after each, and their tokens. A grammar word has only tokens.
type Keys = (CompactString, Vec<Token>);

#[derive(Default)]
pub struct Analyser {
    /// Stemming a word once is most of the build's speed.
    known: FxHashMap<Option<Language>, FxHashMap<CompactString, Keys>>,
    language: Option<Language>,
    tokens: Tokens,
    lengths: [u32; ARTICLE_FIELDS],
    /// The keys of the last article.
    pub fields: [String; ARTICLE_FIELDS],
}

impl Analyser {
    pub fn entry(
        &mut self,
        article: &Article,
        number: usize,
        default: Option<Language>,
    ) -> Result<SegmentEntry> {
        (self.language, self.lengths) = (language_of(article, default), [0; ARTICLE_FIELDS]);
        self.tokens.clear();
        self.fields.iter_mut().for_each(String::clear);
        self.add(Text::Title, &article.title);
        self.add(Text::Summary, &article.summary);
        self.add(Text::ExtraFields, &article.extra_text());
        for (at, tag) in (0..).zip(&article.tags) {
            self.add(Text::Tag(at), tag);
        }
        for (at, (phrasing, _)) in (0..).zip(article.phrasings()) {
            self.add(Text::Phrasing(at), phrasing);
        }
        for (at, section) in (0..).zip(&article.sections) {
            self.add(Text::Heading(at), &section.heading);
        }
        let (all, mut parts) = (chunks::of(article), Vec::new());
        for (at, part) in all.iter().enumerate() {
            let is_heading = part.text_start > part.span.start;
            let end = if is_heading {
                article.whole_span(article.section_at(part.span.start)).end
            } else {
                0
            };
            let mut below = all[at + 1..].iter().take_while(|later| later.span.end <= end);
            let is_readable = |part: &chunks::Chunk| chunks::is_readable(part.text(article));
            parts.push(IndexedChunk {
                span: part.span.start.try_into()?..part.span.end.try_into()?,
                length: self.add(
                    Text::Part(at.try_into()?),
                    &chunks::words(&article.body[part.span.clone()]),
                ),
                worth: chunks::worth(part.text(article)),
                can_answer: is_readable(part) || below.any(is_readable),
            });
        }
        Ok(SegmentEntry {
            digest: article.indexed_digest(),
            title: exact_lookup::of_title(&article.title),
            language: self.language,
            lengths: self.lengths,
            number: number.try_into()?,
            parts: parts.into(),
            tokens: self.tokens.shrunk(),
        })
    }

    /// Returns the number of its words, grammar aside.
    fn add(&mut self, text: Text, written: &str) -> u32 {
        let field = match text {
            Text::Title => Some(TITLE),
            Text::Summary => Some(SUMMARY),
            Text::Tag(_) | Text::Phrasing(_) => Some(PHRASINGS),
            Text::ExtraFields | Text::Part(_) => Some(BODY),
            // The body has its words too.
            Text::Heading(_) => None,
        };
        let (known, mut length) = (self.known.entry(self.language).or_default(), 0);
        for word in analysis::words(written) {
            let (mut has_begun, spellings) =
                (false, [&word.text].into_iter().chain(&word.compounds).chain(&word.pieces));
            for (at, spelling) in spellings.enumerate() {
                let (keys, tokens) = known
                    .entry(spelling.clone())
                    .or_insert_with(|| keys(spelling, read_as(&self.language)));
                length += u32::from(at == 0 && !keys.is_empty());
                field.into_iter().for_each(|field| self.fields[field].push_str(keys));
                // Only the order of a heading's words is judged with its grammar.
                for token in
                    tokens.iter().filter(|token| !token.is_grammar() || field != Some(BODY))
                {
                    self.tokens.push(if std::mem::replace(&mut has_begun, true) {
                        token.as_same_word()
                    } else {
                        *token
                    });
                }
            }
        }
        self.tokens.end(text);
        field.into_iter().for_each(|field| self.lengths[field] += length);
        length
    }
}

fn keys(word: &str, languages: &[Language]) -> Keys {
    let mut keys = analysis::stems(word, languages);
    if analysis::is_grammar(word, languages) {
        return (
            CompactString::default(),
            keys.iter().map(|key| Token::of(key).as_grammar()).collect(),
        );
    }
    // A query of one character must find it inside a sentence.
    keys.extend(word.chars().filter(|letter| words::is_unspaced(*letter)).map(String::from));
    (
        keys.iter().flat_map(|key| [key, " "]).collect(),
        keys.iter().map(|key| Token::of(key)).collect(),
    )
}

fn language_of(article: &Article, default: Option<Language>) -> Option<Language> {
    let guess = || {
        let phrasings = [&article.tags[..], &article.questions].concat().join("\n");
        let texts = [&article.title, &phrasings, &article.summary, &article.body];
        Language::guess_unless_tied(&texts.map(|field| text::prefix(field, 600)).join("\n"))
    };
    article.language.as_deref().and_then(Language::named).or(default).or_else(guess)
}
