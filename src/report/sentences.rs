//! The sentences that the text and the page share.

use super::content::{Report, Totals};
use super::item::{Item, counted};
use super::lists::NeverServed;
use super::tally::INCIDENTS;
use crate::wire::name_of;

/// A person is shown so many entries of each list, and a program all.
pub const SHOWN_ITEMS: usize = 10;
const SHOWN_STRETCHES: usize = 3;

pub struct List<'a> {
    pub title: &'static str,
    pub items: &'a [Item],
    /// What is said after the items, or in place of them.
    pub note: Option<String>,
}

pub fn lists(report: &Report) -> [List<'_>; 4] {
    let list = |title, items, none: &str| List {
        title,
        items,
        note: <[Item]>::is_empty(items).then(|| none.to_owned()),
    };
    let to_review = match report.never_served {
        NeverServed { count: count @ 1.., enough_calls: false } => List {
            title: "To review",
            items: &report.to_review[..report.to_review.len() - count],
            note: Some(format!(
                "{} never served, but the period has too few calls for that to mean much.",
                counted(count as u64, "article was", "articles were")
            )),
        },
        _ => list(
            "To review",
            &report.to_review,
            "No article expires within 30 days, and none is known to be unused.",
        ),
    };
    [
        list(
            "This week",
            &report.this_week,
            "No article waits for approval, no source is stale, and no topic has two unanswered searches.",
        ),
        list("To write", &report.to_write, "The log holds no unanswered search for this period."),
        list(
            "To fix",
            &report.to_fix,
            "The log holds no complaint, overlooked section or repeated tie for this period.",
        ),
        to_review,
    ]
}

/// A time of the log, to the second.
fn shown(time: &str) -> String {
    time.split('.').next().unwrap_or(time).replace('T', " ")
}

fn stretch((from, to): &(String, String)) -> String {
    format!("from {} to {}", shown(from), shown(to))
}

pub fn overview(report: &Report) -> Vec<String> {
    let whose = report.client.as_ref().map(|client| format!(" of {client}")).unwrap_or_default();
    let mut lines = vec![match &report.period {
        Some(period) => format!(
            "{}{whose} in {}, {} UTC.",
            counted(report.totals.calls, "call", "calls"),
            counted(report.assurance.runs as u64, "run", "runs"),
            stretch(period)
        ),
        None => "The log holds no event for this period.".to_owned(),
    }];
    lines.push(searches(&report.totals));
    lines.extend(report.before.iter().map(|before| {
        let rates = report.totals.abstention_rate.zip(before.totals.abstention_rate);
        let change = rates.map(|(now, then)| {
            format!(" The abstention rate has moved by {:+.1} points since.", 100.0 * (now - then))
        });
        format!(
            "The period before, {}{}: {}{}",
            stretch(&(before.since.clone(), before.until.clone())),
            if before.partial { ", which the log does not wholly cover" } else { "" },
            searches(&before.totals),
            change.unwrap_or_default()
        )
    }));
    lines
}

fn searches(totals: &Totals) -> String {
    let each =
        totals.feedback.iter().map(|(outcome, count)| format!("{count} {}", name_of(outcome)));
    let feedback = match each.collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => none,
        some => format!(" Feedback: {some}."),
    };
    let Some(rate) = totals.abstention_rate else {
        return format!("The log shows no search.{feedback}");
    };
    format!(
        "Of {}, the server grounded {} and abstained on {} ({:.1}%). A verified quote then answered {} of those.{feedback}",
        counted(totals.searches.all(), "search", "searches"),
        totals.searches.grounded,
        totals.searches.abstained,
        100.0 * rate,
        totals.searches.cited
    )
}

/// What the log proves and what it does not. It never says that all is well.
pub fn assurance(report: &Report) -> Vec<String> {
    let found = &report.assurance;
    let listed = |stretches: &[(String, String)]| {
        let first: Vec<String> = stretches.iter().take(SHOWN_STRETCHES).map(stretch).collect();
        let more = stretches.len().checked_sub(SHOWN_STRETCHES).filter(|more| *more > 0);
        first.join(", and ")
            + &more.map(|more| format!(", and {more} more in --json")).unwrap_or_default()
    };
    let mut lines = vec![match &found.vouched[..] {
        [] => "It cannot vouch for any part of the period.".to_owned(),
        some => format!(
            "It vouches for the time {}: each run that it shows started confined, and misses no event up to its last. \
             A run that left no event at all cannot be seen.",
            listed(some)
        ),
    }];
    // Times are shown to the second, so a stretch within one would look empty.
    let mut not_vouched = found.not_vouched.clone();
    not_vouched.retain(|(from, to)| shown(from) != shown(to));
    if !found.vouched.is_empty() && !not_vouched.is_empty() {
        lines.push(format!("It cannot vouch for the time {}.", listed(&not_vouched)));
    }
    let doubts = [
        (
            found.runs_without_start.len(),
            "Runs with no start event, whose policy and sandbox are unknown",
        ),
        (found.unconfined_runs.len(), "Runs that were not fully confined"),
        (found.gaps.len(), "Gaps where events are missing"),
        (
            found.runs_without_stop.len(),
            "Runs with no stop event, which are running, were killed, or have lost their end",
        ),
        (report.other_lines as usize, "Lines that are not supportkb events"),
    ];
    let incidents = INCIDENTS
        .map(|(name, what)| (report.incidents.get(name).map_or(0, |count| *count as usize), what));
    lines.extend(
        doubts
            .iter()
            .chain(&incidents)
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{what}: {count}.")),
    );
    lines
}
