//! One article as a search meets it: its approved text, and how that was cut into parts.

use super::entry::SegmentEntry;
use crate::catalog::Approved;
use content::text::Language;
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone)]
pub struct Indexed {
    /// Its position in the searcher's list.
    pub place: usize,
    pub approved: Approved,
    /// The number of the segment that has its words.
    pub segment: usize,
    pub entry: Arc<SegmentEntry>,
}

impl Indexed {
    /// As the article states it, or else the code of the language that it is read in.
    pub fn language_code(&self) -> Option<&str> {
        self.language.as_deref().or_else(|| self.entry.language?.code())
    }

    /// Those whose stems and small words apply to it.
    pub fn read_as(&self) -> &[Language] {
        self.entry.languages()
    }

    /// Where a part is in the body.
    pub fn span(&self, part: usize) -> Range<usize> {
        let span = &self.entry.parts[part].span;
        span.start as usize..span.end as usize
    }
}

impl std::ops::Deref for Indexed {
    type Target = Approved;

    fn deref(&self) -> &Approved {
        &self.approved
    }
}
