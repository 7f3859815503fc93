//! Indexes a fixed list of articles with tantivy. It stores counts, and no scores.

use super::entry::{Analyser, SegmentEntry};
use super::inverted::{FIELD_NAMES, Inverted};
use anyhow::{Result, ensure};
use content::Article;
use content::text::Language;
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
        let (mut analyser, mut entries) = (Analyser::default(), Vec::with_capacity(articles.len()));
        for (number, article) in articles.iter().enumerate() {
            entries.push(Arc::new(analyser.entry(article, number, default_language)?));
            let mut document = TantivyDocument::new();
            fields
                .iter()
                .zip(&analyser.fields)
                .for_each(|(field, keys)| document.add_text(*field, keys));
            writer.add_document(document)?;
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
        let follows = |(at, entry): (usize, &Arc<SegmentEntry>)| {
            entry.number as usize == at && !entry.parts.is_empty()
        };
        let is_whole =
            entries.len() == inverted.article_count && entries.iter().enumerate().all(follows);
        ensure!(is_whole, "its parts are out of order");
        Ok(Self { entries, inverted, directory })
    }
}
