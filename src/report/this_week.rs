//! What the report leads with: articles to approve, sources to pull and subjects to write.

use super::item::{Item, Kind, Link, counted};
use super::period::day_of;
use crate::store::{Change, Finding};
use crate::wire::name_of;
use jiff::Timestamp;

pub const STALE_DAYS: i64 = 7;
const NAMED_ARTICLES: usize = 5;
const NAMED_SUBJECTS: usize = 3;

/// What the data folder shows now, and the log cannot.
pub struct Upkeep {
    /// Sorted by their kind of change.
    pub waiting: Vec<Finding>,
    /// Each source's name, and its last good pull.
    pub sources: Vec<(String, Option<Timestamp>)>,
}

pub fn is_stale(pulled: Option<Timestamp>, now: Timestamp) -> bool {
    pulled.is_none_or(|time| now.as_second() - time.as_second() > STALE_DAYS * 86_400)
}

/// A report for one client names no waiting article, since that client might never read it.
pub fn list(upkeep: &Upkeep, to_write: &[Item], for_one_client: bool, now: Timestamp) -> Vec<Item> {
    let stale = upkeep.sources.iter().filter(|(_, pulled)| is_stale(*pulled, now));
    approve(&upkeep.waiting, if for_one_client { 0 } else { NAMED_ARTICLES })
        .into_iter()
        .chain(stale.map(|(name, pulled)| pull(name, *pulled)))
        .chain(write(to_write))
        .collect()
}

fn approve(waiting: &[Finding], most_named: usize) -> Option<Item> {
    let kinds = waiting
        .chunk_by(|left, right| left.change == right.change)
        .map(|same| format!("{} {}", same.len(), name_of(same[0].change).replace('_', " ")));
    // The page gets passed around, and a doubted article may be private.
    let named = waiting.iter().filter(|finding| finding.change != Change::Doubted);
    let link = |finding: &Finding| Link {
        title: finding.title.clone(),
        source: Some(finding.file.clone()),
        ..Link::new(&finding.id, None, None)
    };
    let count = waiting.len() as u64;
    (count > 0).then(|| Item {
        count,
        articles: named.take(most_named).map(link).collect(),
        ..Item::new(
            Kind::Waiting,
            format!("{} for approval", counted(count, "article waits", "articles wait")),
            Vec::from_iter(kinds).join(", "),
            "Run `supportkb review`, which lists them all, then `supportkb approve NAME`.",
        )
    })
}

fn pull(source: &str, pulled: Option<Timestamp>) -> Item {
    Item::new(
        Kind::StaleSource,
        format!("The source {source} is stale"),
        pulled.map_or("never pulled".to_owned(), |time| format!("last pulled on {}", day_of(time))),
        "Run `supportkb pull`. If a timer should have done that, find out why it has not.",
    )
}

fn write(topics: &[Item]) -> Option<Item> {
    // One search is chance, and "Other questions" is no subject.
    let is_subject =
        |topic: &&Item| topic.count > 1 && !(topic.words.is_empty() && topic.articles.is_empty());
    let first = Vec::from_iter(topics.iter().filter(is_subject).take(NAMED_SUBJECTS));
    let names = first.iter().map(|topic| format!("{} ({} searches)", topic.subject, topic.count));
    let count = first.len() as u64;
    (count > 0).then(|| Item {
        count,
        ..Item::new(
            Kind::Subjects,
            format!("{} to write first", counted(count, "subject", "subjects")),
            Vec::from_iter(names).join("; "),
            "Their words and their nearest articles are under \"To write\".",
        )
    })
}
