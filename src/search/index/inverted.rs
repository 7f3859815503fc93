//! Reads one of tantivy's indexes: in which articles each key is, and how often.

use anyhow::{Context, Result};
use std::io;
use std::sync::Arc;
use tantivy::directory::Directory;
use tantivy::postings::{BlockSegmentPostings, SegmentPostings, TermInfo};
use tantivy::schema::{Field, IndexRecordOption::WithFreqs};
use tantivy::{InvertedIndexReader, SegmentReader};
use tantivy_fst::Automaton;

/// What an article is counted in.
pub const ARTICLE_FIELDS: usize = 4;
pub const TITLE: usize = 0;
/// With its tags.
pub const PHRASINGS: usize = 1;
pub const SUMMARY: usize = 2;
/// With its extra fields.
pub const BODY: usize = 3;
pub const FIELD_NAMES: [&str; ARTICLE_FIELDS] = ["title", "phrasings", "summary", "body"];

pub struct Inverted {
    fields: Vec<Arc<InvertedIndexReader>>,
    /// Each is one of tantivy's documents.
    pub article_count: usize,
}

impl Inverted {
    /// Reads the keys. A key's articles are read from `directory` each time that they are asked for.
    pub fn open(directory: impl Directory) -> Result<Self> {
        let segments = tantivy::Index::open(directory)?.searchable_segments()?;
        let reader = SegmentReader::open(segments.first().context("the index is empty")?)?;
        let fields = (0..FIELD_NAMES.len() as u32)
            .map(|field| reader.inverted_index(Field::from_field_id(field)));
        Ok(Self {
            fields: fields.collect::<Result<_, _>>()?,
            article_count: reader.max_doc() as usize,
        })
    }

    /// For reading every article that has `key`.
    pub fn blocks(&self, field: usize, key: &str) -> io::Result<Option<BlockSegmentPostings>> {
        let read = |term| self.fields[field].read_block_postings_from_terminfo(&term, WithFreqs);
        self.term(field, key)?.map(read).transpose()
    }

    /// For skipping to a few of them.
    pub fn cursor(&self, field: usize, key: &str) -> io::Result<Option<SegmentPostings>> {
        let read = |term| self.fields[field].read_postings_from_terminfo(&term, WithFreqs);
        self.term(field, key)?.map(read).transpose()
    }

    fn term(&self, field: usize, key: &str) -> io::Result<Option<TermInfo>> {
        let terms = self.fields[field].terms();
        if terms.num_terms() == 0 { Ok(None) } else { terms.get(key) }
    }

    /// Visits the keys that start with `start` and that `filter` accepts, once for each of an
    /// article's fields, with the number of articles that have the key there.
    pub fn keys(
        &self,
        start: &str,
        filter: &impl Automaton<State: Clone>,
        mut visit: impl FnMut(String, u32),
    ) -> io::Result<()> {
        let end = format!("{start}{}", char::MAX);
        let fields = self.fields.iter().map(|reader| reader.terms());
        for terms in fields.filter(|terms| terms.num_terms() > 0) {
            let mut keys = terms.search(filter).ge(start).lt(&end).into_stream()?;
            while keys.advance() {
                visit(String::from_utf8_lossy(keys.key()).into_owned(), keys.value().doc_freq);
            }
        }
        Ok(())
    }
}
