//! What a report holds. The text, the page and the JSON all show this.

use super::assurance::{Assurance, Runs};
use super::events::{self, Event, LogFile};
use super::item::{Item, Link, Served};
use super::lists::{self, NeverServed};
use super::period::Period;
use super::tally::{ArticleCounts, ClientCounts, Searches, Tally};
use super::this_week::{self, Upkeep};
use crate::audit::logged;
use crate::catalog::Approved;
use crate::policy::ClientName;
use crate::wire::Feedback;
use anyhow::{Result, bail, ensure};
use content::text::one_line;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Serialize, Serializer};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

const MAX_TOP_ARTICLES: usize = 10;

#[derive(Serialize)]
pub struct Report {
    pub this_week: Vec<Item>,
    pub to_write: Vec<Item>,
    pub to_fix: Vec<Item>,
    pub to_review: Vec<Item>,
    pub never_served: NeverServed,
    /// What was asked for.
    pub since: Option<String>,
    pub until: Option<String>,
    pub client: Option<String>,
    /// The first and the last event in that time.
    pub period: Option<(String, String)>,
    #[serde(flatten)]
    pub totals: Totals,
    pub before: Option<Before>,
    pub by_day: Vec<Day>,
    pub top_articles: Vec<Used>,
    pub clients: BTreeMap<String, ClientCounts>,
    pub most_used: Vec<(String, ArticleCounts)>,
    pub never_used: Vec<String>,
    pub repeated_unanswered: Vec<(String, u64)>,
    #[serde(flatten)]
    pub assurance: Assurance,
    /// How often each event that tells of a failure was logged.
    pub incidents: BTreeMap<&'static str, u64>,
    pub other_lines: u64,
}

#[derive(Serialize)]
pub struct Totals {
    pub calls: u64,
    pub searches: Searches,
    pub abstention_rate: Option<f64>,
    pub feedback: BTreeMap<Feedback, u64>,
}

#[derive(Serialize)]
pub struct Before {
    pub since: String,
    pub until: String,
    /// The log starts or ends within that period, so its counts may be too low.
    pub partial: bool,
    #[serde(flatten)]
    pub totals: Totals,
}

#[derive(Serialize)]
pub struct Day {
    #[serde(serialize_with = "as_text")]
    pub day: Date,
    #[serde(flatten)]
    pub searches: Searches,
}

fn as_text<S: Serializer>(day: &Date, output: S) -> Result<S::Ok, S::Error> {
    output.collect_str(day)
}

#[derive(Serialize)]
pub struct Used {
    #[serde(flatten)]
    pub article: Link,
    #[serde(flatten)]
    pub counts: ArticleCounts,
}

/// A report while its logs are being read.
pub struct Reading {
    now: Timestamp,
    client: Option<String>,
    known_clients: BTreeSet<String>,
    runs: Runs,
    asked: (Period, Tally),
    before: Option<(Period, Tally)>,
    other_lines: u64,
}

impl Reading {
    /// `known_clients` are those of the policy.
    pub fn new(period: Period, client: Option<String>, known_clients: BTreeSet<String>) -> Self {
        let now = Timestamp::now();
        let before = period.before(now).map(|before| (before, Tally::default()));
        let (runs, asked) = (Runs::default(), (period, Tally::default()));
        Self { now, client, known_clients, runs, asked, before, other_lines: 0 }
    }

    pub fn read(&mut self, logs: Vec<LogFile>) -> Result<()> {
        self.other_lines += events::read(logs, |event| self.add(event))?;
        Ok(())
    }

    fn add(&mut self, event: Event) {
        if !self.runs.add(&event) {
            return;
        }
        let is_call = event.event == "call";
        if is_call && !self.known_clients.contains(&event.client) {
            self.known_clients.insert(event.client.clone());
        }
        let mut periods = [&mut self.asked].into_iter().chain(&mut self.before);
        if let Some((_, tally)) = periods.find(|(period, _)| period.holds(event.time)) {
            tally.note(&event);
            // Someone with several roles is logged under them all, as in "customers+staff".
            let is_by = |name: &String| {
                *name == event.client
                    || (event.subject.is_some() && ClientName::has_role(&event.client, name))
            };
            if is_call && self.client.as_ref().is_none_or(is_by) {
                tally.add(event);
            }
        }
    }

    /// `articles` are those that are served now, sorted by id.
    pub fn report(self, articles: &[Approved], upkeep: &Upkeep) -> Result<Report> {
        let Self {
            now,
            client,
            known_clients,
            runs,
            asked: (period, mut tally),
            mut before,
            other_lines,
        } = self;
        let Some((log_start, log_end)) = runs.span() else {
            bail!(
                "no supportkb event was found; give a log file, plain or gzipped, or pipe `journalctl -t supportkb -o json --all`; \
                 on a host without journald, set log.sink = \"file\" and log.path in the policy"
            )
        };
        ensure!(
            client.as_ref().is_none_or(|client| known_clients.contains(client)),
            "neither the log nor the policy has that client; give --client one of: {}",
            one_line(&Vec::from_iter(known_clients).join(", "), 400)
        );
        tally.close();
        before.iter_mut().for_each(|(_, tally)| tally.close());
        let (served, earlier) = (Served(articles), before.as_ref().map(|(_, tally)| tally));
        let mut most_used =
            Vec::from_iter(tally.articles.iter().map(|(id, counts)| (id.clone(), *counts)));
        most_used.sort_by_key(|(_, counts)| Reverse((counts.grounded + counts.cited, counts.read)));
        let repeated =
            std::mem::take(&mut tally.repeats).into_iter().filter(|(_, times)| *times > 1);
        let mut repeated_unanswered =
            Vec::from_iter(repeated.map(|(trace, times)| (trace.into(), times)));
        repeated_unanswered.sort_by_key(|(_, times)| Reverse(*times));
        let ids = articles.iter().map(|article| article.id.as_str());
        let used = |(id, counts): &(String, ArticleCounts)| Used {
            article: served.link(id),
            counts: *counts,
        };
        let to_write = lists::to_write(&tally, earlier, served);
        let to_review = lists::to_review(&tally, served, now);
        Ok(Report {
            this_week: this_week::list(upkeep, &to_write, client.is_some(), now),
            to_write,
            to_fix: lists::to_fix(&tally, earlier, served),
            never_served: NeverServed::among(&to_review, &tally, served),
            to_review,
            since: period.since.map(logged),
            until: period.until.map(logged),
            client,
            period: tally.span.map(|(first, last)| (logged(first), logged(last))),
            totals: Totals::of(&tally),
            before: before.as_ref().and_then(|(period, tally)| {
                let (since, until) = period.since.zip(period.until)?;
                Some(Before {
                    since: logged(since),
                    until: logged(until),
                    partial: log_start > since || log_end < until,
                    totals: Totals::of(tally),
                })
            }),
            by_day: tally
                .days
                .iter()
                .map(|(day, searches)| Day { day: *day, searches: *searches })
                .collect(),
            top_articles: most_used.iter().take(MAX_TOP_ARTICLES).map(used).collect(),
            most_used,
            never_used: ids
                .filter(|id| !tally.articles.contains_key(*id))
                .map(str::to_owned)
                .collect(),
            clients: tally.clients,
            repeated_unanswered,
            assurance: runs.assurance(period, now),
            incidents: tally.incidents,
            other_lines,
        })
    }
}

impl Totals {
    fn of(tally: &Tally) -> Self {
        let sum = |count: fn(&Searches) -> u64| tally.days.values().map(count).sum();
        let searches = Searches {
            grounded: sum(|day| day.grounded),
            abstained: sum(|day| day.abstained),
            cited: sum(|day| day.cited),
        };
        let mut feedback = BTreeMap::new();
        for (outcome, count) in tally.reports.values().flat_map(|reports| &reports.outcomes) {
            *feedback.entry(*outcome).or_default() += count;
        }
        Self {
            calls: tally.clients.values().map(|client| client.calls).sum(),
            abstention_rate: (searches.all() > 0)
                .then(|| searches.abstained as f64 / searches.all() as f64),
            searches,
            feedback,
        }
    }
}
