//! Indexes the parts of a fixed list of articles with tantivy. It stores counts, and no scores.

use super::exact_lookup;
use super::inverted::{ARTICLE_FIELDS, BODY, FIELD_NAMES, HEADING, Inverted, PATH};
use crate::search::analysis::{self, Word};
use crate::search::chunks;
use anyhow::{Result, ensure};
use compact_str::CompactString;
use content::text::{self, Language, words};
use content::{Article, Digest};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use tantivy::TantivyDocument;
use tantivy::directory::{Directory, OwnedBytes, RamDirectory};
use tantivy::schema::{IndexRecordOption, Schema, TextFieldIndexing, TextOptions};

pub struct Segment {
    /// One for each article.
    pub entries: Vec<Arc<SegmentEntry>>,
    pub inverted: Arc<Inverted>,
    /// tantivy's files, for the stored index.
    directory: RamDirectory,
}

#[derive(Deserialize, Serialize)]
pub struct SegmentEntry {
    pub digest: Digest,
    /// The hash of its title.
    pub title: u64,
    pub language: Option<Language>,
    /// The words in each field, grammar aside.
    pub lengths: [u32; ARTICLE_FIELDS],
    /// The number of its first part in the segment. The others follow.
    pub first_part: u32,
    /// Never empty.
    pub parts: Box<[IndexedChunk]>,
}

#[derive(Deserialize, Serialize)]
pub struct IndexedChunk {
    /// Where it is in the body.
    pub span: Range<u32>,
    /// Its words, grammar aside.
    pub length: u32,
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

impl Segment {
    pub fn build(articles: &[&Article], default_language: Option<Language>) -> Result<Self> {
        let mut schema = Schema::builder();
        let counted = TextFieldIndexing::default()
            .set_tokenizer("whitespace")
            .set_index_option(IndexRecordOption::WithFreqs)
            .set_fieldnorms(false);
        let fields = FIELD_NAMES.map(|name| {
            schema
                .add_text_field(name, TextOptions::default().set_indexing_options(counted.clone()))
        });
        // This writer starts no thread. Its budget only sizes a hash table, which grows.
        let directory = RamDirectory::create();
        let mut writer = tantivy::Index::builder()
            .schema(schema.build())
            .single_segment_index_writer(directory.clone(), 1 << 22)?;
        let mut known_keys: FxHashMap<Option<Language>, KnownKeys> = FxHashMap::default();
        let (mut entries, mut part_count) = (Vec::with_capacity(articles.len()), 0);
        for article in articles {
            let phrasings = [&article.tags[..], &article.questions].concat().join("\n");
            let language = language_of(article, &phrasings, default_language);
            let (mut lengths, mut parts) = ([0; ARTICLE_FIELDS], Vec::new());
            let known = known_keys.entry(language).or_default();
            let mut document = TantivyDocument::new();
            let mut add = |document: &mut TantivyDocument, field: usize, text: &str| {
                let (keys, length) = known.keys(&analysis::words(text), read_as(&language));
                document.add_text(fields[field], keys);
                lengths.get_mut(field).into_iter().for_each(|sum| *sum += length);
                length
            };
            let texts = [&article.title, &phrasings, &article.summary, &article.extra_text()];
            for (field, text) in texts.into_iter().enumerate() {
                add(&mut document, field, text);
            }
            for part in chunks::of(article) {
                let length =
                    add(&mut document, BODY, &chunks::words(&article.body[part.span.clone()]));
                add(&mut document, HEADING, part.heading);
                add(&mut document, PATH, &part.path);
                writer.add_document(std::mem::take(&mut document))?;
                parts.push(IndexedChunk {
                    span: part.span.start.try_into()?..part.span.end.try_into()?,
                    length,
                });
            }
            let first_part = u32::try_from(part_count)?;
            part_count += parts.len();
            entries.push(Arc::new(SegmentEntry {
                digest: article.digest,
                title: exact_lookup::of_title(&article.title),
                language,
                lengths,
                first_part,
                parts: parts.into(),
            }));
        }
        writer.finalize()?;
        Self::open(directory, entries)
    }

    /// tantivy's files as they are, by name.
    pub fn files(&self) -> Result<Vec<(String, OwnedBytes)>> {
        let index = tantivy::Index::open(self.directory.clone())?;
        let mut names = Vec::from_iter(index.directory().list_managed_files());
        names.sort();
        let file = |name: &Path| {
            Ok((name.display().to_string(), self.directory.open_read(name)?.read_bytes()?))
        };
        names.iter().map(|name| file(name)).collect()
    }

    /// Takes the files one at a time, so that only one is ever held twice.
    pub fn from_files<'a>(
        files: impl Iterator<Item = Result<(&'a str, Vec<u8>)>>,
        entries: Vec<Arc<SegmentEntry>>,
    ) -> Result<Self> {
        let directory = RamDirectory::create();
        for file in files {
            let (name, bytes) = file?;
            directory.atomic_write(Path::new(name), &bytes)?;
        }
        Self::open(directory, entries)
    }

    fn open(directory: RamDirectory, entries: Vec<Arc<SegmentEntry>>) -> Result<Self> {
        let inverted = Arc::new(Inverted::open(directory.clone())?);
        let end = entries.iter().try_fold(0, |next, entry| {
            let follows = entry.first_part as usize == next && !entry.parts.is_empty();
            follows.then_some(next + entry.parts.len())
        });
        ensure!(end == Some(inverted.part_count), "its parts are out of order");
        Ok(Self { entries, inverted, directory })
    }
}

fn language_of(article: &Article, phrasings: &str, default: Option<Language>) -> Option<Language> {
    let texts = [&article.title, phrasings, &article.summary, &article.body];
    let guess = || Language::guess(&texts.map(|field| text::prefix(field, 600)).join("\n"));
    article.language.as_deref().and_then(Language::named).or(default).or_else(guess)
}

/// Each word's keys, with a space after each. Stemming a word once is most of the build's speed.
#[derive(Default)]
struct KnownKeys(FxHashMap<CompactString, CompactString>);

impl KnownKeys {
    fn keys(&mut self, words: &[Word], languages: &[Language]) -> (String, u32) {
        let (mut keys, mut length) = (String::new(), 0_u32);
        for word in words {
            let before = keys.len();
            self.append(&word.text, languages, &mut keys);
            length += u32::from(keys.len() > before);
            for other in word.compounds.iter().chain(&word.pieces) {
                self.append(other, languages, &mut keys);
            }
        }
        (keys, length)
    }

    fn append(&mut self, word: &str, languages: &[Language], output: &mut String) {
        if let Some(keys) = self.0.get(word) {
            return output.push_str(keys);
        }
        let mut keys = Vec::new();
        if !analysis::is_grammar(word, languages) {
            keys = analysis::stems(word, languages);
        }
        // A query of one character must find it inside a sentence.
        keys.extend(word.chars().filter(|letter| words::is_unspaced(*letter)).map(String::from));
        let keys: CompactString = keys.iter().flat_map(|key| [key, " "]).collect();
        output.push_str(&keys);
        self.0.insert(word.into(), keys);
    }
}
