//! The three lists: what to write, what to fix and what to review.

use super::item::{Item, Kind, Link, Served, counted};
use super::period::day_of;
use super::tally::{Reports, Tally};
use super::topics::{Topic, topics};
use crate::catalog::Approved;
use crate::wire::{Feedback, name_of};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

const EXPIRY_NOTICE: SignedDuration = SignedDuration::from_hours(30 * 24);
/// Of each kind of thing to fix, so that a flood in the log cannot exhaust memory.
const MAX_ITEMS: usize = 200;
/// One tie is chance.
const MIN_TIES: u64 = 2;
/// If articles were asked for evenly, under 1% would go unserved by chance after so many uses each.
const USES_PER_ARTICLE: u64 = 5;

pub fn to_write(tally: &Tally, before: Option<&Tally>, served: Served) -> Vec<Item> {
    let item = |topic: Topic| {
        let finding = counted(topic.count, "unanswered search", "unanswered searches");
        let (subject, next_step) = match (&topic.words[..], topic.nearest.first()) {
            ([], None) => (
                "Other questions".to_owned(),
                "These share no topic, or are far from every article. Ask your team what the help centre never mentions.",
            ),
            ([], Some(id)) => (
                format!("Near {}", served.link(id).name()),
                "Add what the nearest articles lack, or write one beside them. The log has no words for this topic: it keeps more with `log.query = \"catalog_words\"` and `log.dictionary`.",
            ),
            (words, _) => (
                words[..words.len().min(3)].join(", "),
                "Write about this. If a nearest article already answers, put these words in a heading, or add a question under its id to `phrasings.toml` in the data folder.",
            ),
        };
        Item {
            count: topic.count,
            before: before.map(|_| topic.before),
            articles: topic.nearest.iter().map(|id| served.link(id)).collect(),
            words: topic.words,
            ..Item::new(Kind::Unanswered, subject, finding, next_step)
        }
    };
    topics(&tally.unanswered, before.map(|before| &before.unanswered), served.0)
        .into_iter()
        .map(item)
        .collect()
}

pub fn to_fix(tally: &Tally, before: Option<&Tally>, served: Served) -> Vec<Item> {
    let reported = most(&tally.reports, complaints).map(|(id, reports)| Item {
        before: before.map(|before| before.reports.get(id).map_or(0, complaints)),
        ..reported(id, reports, served)
    });
    let overlooked = most(&tally.overlooked, |section| section.count).map(|(key, section)| {
        let link = served.section_link(&key.0, &key.1);
        let finding = format!(
            "cited {} after the server had abstained",
            counted(section.count, "time", "times")
        );
        let next_step =
            "Give the section a heading in the askers' words, or add `\"article-id#section-id\" = [\"a question\"]` to `phrasings.toml` in the data folder, which a pull leaves alone.";
        let item = Item::new(Kind::CitedAfterAbstention, link.name(), finding, next_step);
        Item {
            count: section.count,
            before: before.map(|before| before.overlooked.get(key).map_or(0, |own| own.count)),
            words: section.words.iter().cloned().collect(),
            articles: vec![link],
            ..item
        }
    });
    let ties = most(&tally.ties, |count| *count).filter(|(_, count)| **count >= MIN_TIES).map(
        |(pair, count)| {
            let [left, right] = pair.each_ref().map(|id| served.link(id));
            let (subject, finding) = (
                format!("{} | {}", left.name(), right.name()),
                format!("tied in {count} searches"),
            );
            Item {
                count: *count,
                before: before.map(|before| before.ties.get(pair).copied().unwrap_or(0)),
                articles: vec![left, right],
                ..Item::new(
                    Kind::Tie,
                    subject,
                    finding,
                    "Merge the two, or make each title say what sets it apart.",
                )
            }
        },
    );
    let mut items: Vec<Item> = reported.chain(overlooked).chain(ties).collect();
    // A person's complaint says more than any number of guesses from scores.
    items.sort_by_key(|item| (!matches!(item.kind, Kind::Reported), Reverse(item.count)));
    items
}

fn most<K, V>(all: &BTreeMap<K, V>, count: fn(&V) -> u64) -> impl Iterator<Item = (&K, &V)> {
    let mut counted: Vec<(&K, &V)> = all.iter().filter(|(_, value)| count(value) > 0).collect();
    counted.sort_by_key(|(_, value)| Reverse(count(value)));
    counted.into_iter().take(MAX_ITEMS)
}

fn complaints(reports: &Reports) -> u64 {
    reports
        .outcomes
        .iter()
        .filter(|(outcome, _)| **outcome != Feedback::Helped)
        .map(|(_, count)| count)
        .sum()
}

fn reported(id: &str, reports: &Reports, served: Served) -> Item {
    let each: Vec<String> = reports
        .outcomes
        .iter()
        .map(|(outcome, count)| format!("{count} {}", name_of(outcome)))
        .collect();
    let worst = reports
        .outcomes
        .iter()
        .filter(|(outcome, _)| **outcome != Feedback::Helped)
        .max_by_key(|(_, count)| **count);
    let version = reports.last_complaint.as_ref().and_then(|(_, digest)| digest.as_ref());
    let is_edited = version
        .is_some_and(|digest| served.named(id).iter().all(|own| own.digest.to_string() != *digest));
    let next_step = match worst {
        _ if served.named(id).is_empty() => {
            "It is no longer served. Check that another article covers its subject."
        }
        _ if is_edited => {
            "It has changed since the last report. Check that the change deals with it."
        }
        Some((Feedback::Outdated, _)) => {
            "Check it against the product as it is now, and update or withdraw it."
        }
        Some((Feedback::Incomplete, _)) => "Follow its steps yourself, and add what is missing.",
        _ => {
            "Check its facts. If they hold, it answered the wrong question: make its title more exact."
        }
    };
    let link = served.link(id);
    let item =
        Item::new(Kind::Reported, link.name(), format!("reported: {}", each.join(", ")), next_step);
    // Feedback names an id, which translations can share, so any of them may be at fault.
    let translations =
        served.named(id).iter().skip(1).map(|other| Link::new(id, Some(other), None));
    Item {
        count: complaints(reports),
        articles: [link].into_iter().chain(translations).collect(),
        ..item
    }
}

pub fn to_review(tally: &Tally, served: Served, now: Timestamp) -> Vec<Item> {
    let item = |article: &Approved, kind, finding, next_step| {
        let used = tally.articles.get(article.id.as_str());
        Item {
            count: used.map_or(0, |used| used.grounded + used.cited),
            articles: vec![Link::new(article.id.as_str(), Some(article), None)],
            ..Item::new(kind, article.title.clone(), finding, next_step)
        }
    };
    let dated = served
        .0
        .iter()
        .filter_map(|article| Some((Timestamp::from_second(article.until()?).ok()?, article)));
    let mut expiring: Vec<_> =
        dated.filter(|(until, _)| now.duration_until(*until) <= EXPIRY_NOTICE).collect();
    expiring.sort_by_key(|(until, _)| *until);
    let expiring = expiring.into_iter().map(|(until, article)| {
        let finding = format!("is withdrawn on {}", day_of(until));
        item(article, Kind::Expiring, finding, "If it still holds, give it a later date.")
    });
    // One use of any translation counts for them all, and one entry stands for them all.
    let used = tally.articles.keys().flat_map(|id| served.named(id));
    let mut families: BTreeSet<&str> = used.map(|article| article.family()).collect();
    let unused = served.0.iter().filter(|article| families.insert(article.family())).map(|article| {
        let next_step = "Search for it as a customer would. Reword its title if it is not found, or retire it.";
        item(article, Kind::NeverServed, "was never served in the period".to_owned(), next_step)
    });
    // A period without a call says nothing of any article.
    expiring.chain(unused.filter(|_| !tally.clients.is_empty())).collect()
}

#[derive(Serialize)]
pub struct NeverServed {
    /// Of the entries that end the list to review.
    pub count: usize,
    /// Whether articles were used often enough for an unused one to mean something.
    pub enough_calls: bool,
}

impl NeverServed {
    pub fn among(to_review: &[Item], tally: &Tally, served: Served) -> Self {
        // One question may be answered, read and cited.
        let uses = tally.articles.values().map(|used| used.grounded.max(used.read).max(used.cited));
        let families = BTreeSet::from_iter(served.0.iter().map(|article| article.family()));
        Self {
            count: to_review.iter().filter(|item| matches!(item.kind, Kind::NeverServed)).count(),
            enough_calls: uses.sum::<u64>() >= USES_PER_ARTICLE * families.len() as u64,
        }
    }
}
