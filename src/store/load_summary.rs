//! What the log is told of a catalogue: its counts, its faults and its warnings.

use super::listing::{File, Listing};
use content::{Level, Problem};
use serde::{Deserialize, Serialize};

/// A problem as the log may have it, with no id or title. Only a summary makes one.
#[derive(Clone, Eq, Hash, PartialEq, Serialize)]
pub struct Notice {
    level: Level,
    file: String,
    line: usize,
    message: String,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Counts {
    pub articles: usize,
    pub faults: usize,
    pub withheld: usize,
    pub ignored: usize,
}

pub struct LoadSummary {
    pub counts: Counts,
    pub notices: Vec<Notice>,
}

/// A stored index may not name a file that it does not hold. So each notice has its file's
/// position in the listing, and what the listing itself tells is left for the next listing to give.
#[derive(Deserialize, Serialize)]
pub struct StoredSummary {
    counts: Counts,
    notices: Vec<(Level, usize, usize, String)>,
}

impl LoadSummary {
    pub fn of(articles: usize, problems: &[Problem]) -> Self {
        let [faults, withheld, ignored] =
            [Level::Fault, Level::Withheld, Level::Ignored].map(|level| level.count_in(problems));
        let counts = Counts { articles, faults, withheld, ignored };
        Self { counts, notices: notices(problems).collect() }
    }

    /// A warning is kept only for a file that `is_served`, since it may quote a name from it.
    pub fn to_stored(&self, listing: &Listing, is_served: impl Fn(&str) -> bool) -> StoredSummary {
        let of_listing = rustc_hash::FxHashSet::from_iter(notices(&listing.problems));
        let kept = self.notices.iter().filter(|notice| {
            !of_listing.contains(notice)
                && (notice.level == Level::Fault || is_served(&notice.file))
        });
        let stored = kept.filter_map(|Notice { level, file, line, message }| {
            Some((*level, listing.position(file)?, *line, message.clone()))
        });
        let ignored = self.counts.ignored - Level::Ignored.count_in(&listing.problems);
        StoredSummary { counts: Counts { ignored, ..self.counts }, notices: stored.collect() }
    }
}

impl StoredSummary {
    pub fn restore(self, listing: &Listing) -> Option<LoadSummary> {
        let named = self.notices.into_iter().map(|(level, position, line, message)| {
            let file: &File = listing.files.get(position)?;
            Some(Notice { level, file: file.name.clone(), line, message })
        });
        let notices = notices(&listing.problems).map(Some).chain(named).collect::<Option<_>>()?;
        let ignored = self.counts.ignored + Level::Ignored.count_in(&listing.problems);
        Some(LoadSummary { counts: Counts { ignored, ..self.counts }, notices })
    }
}

/// The faults and the warnings.
fn notices(problems: &[Problem]) -> impl Iterator<Item = Notice> {
    problems.iter().filter(|one| one.level <= Level::Warning).map(|one| Notice {
        level: one.level,
        file: one.file.clone(),
        line: one.line,
        message: one.told(false),
    })
}
