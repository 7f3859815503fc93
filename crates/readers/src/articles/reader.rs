//! One file being read, whatever its format.

use super::building::{self, Identity};
use crate::generators::rendering::ReadPartial;
use crate::raw_entry::RawEntry;
use content::{
    Level, MAX_ARTICLES, Marking, ParsedArticle, ParsedFile, Partials, Problem, Settings,
    Unreadable,
};

pub struct Reader<'a> {
    pub file: &'a str,
    pub settings: &'a Settings<'a>,
    pub partials: &'a Partials,
    /// What the file as a whole says, by its name or around its list of articles.
    pub markings: Vec<Marking>,
    /// It is read for its markings alone, because a page includes it.
    pub is_partial: bool,
    pub read_partial: ReadPartial,
    pub parsed: ParsedFile,
}

impl Reader<'_> {
    pub fn report(&mut self, level: Level, line: usize, message: impl Into<String>) {
        self.parsed.problems.push(Problem::new(level, self.file, line, message));
    }

    pub fn add(
        &mut self,
        entry: RawEntry,
        line: usize,
        identity: Identity,
    ) -> Result<(), Unreadable> {
        let draft = self.draft(entry, line, identity);
        self.keep(draft)
    }

    pub fn draft(&mut self, mut entry: RawEntry, line: usize, identity: Identity) -> ParsedArticle {
        let mut draft = building::draft(&mut entry, (self.file, line), identity);
        draft.markings.extend_from_slice(&self.markings);
        draft.markings.shrink_to_fit();
        self.parsed.mapped.extend(entry.mapped());
        if draft.article.is_some() {
            self.parsed.left_out.extend(entry.left_out().map(str::to_owned));
        }
        draft
    }

    pub fn keep(&mut self, draft: ParsedArticle) -> Result<(), Unreadable> {
        if self.parsed.articles.len() + self.parsed.problems.len() >= MAX_ARTICLES {
            return Err(too_many(draft.line));
        }
        self.parsed.articles.push(draft);
        Ok(())
    }
}

pub fn too_many(line: usize) -> Unreadable {
    Unreadable(line, format!("it is over the limit of {MAX_ARTICLES} entries; remove some"))
}
