//! The report for a terminal.

use super::content::Report;
use super::item::Link;
use super::sentences::{self, List, SHOWN_ITEMS};
use super::tally::ClientCounts;
use crate::terminal::columns;
use content::text::one_line;

const LINE_BYTES: usize = 600;

pub fn for_people(report: &Report) -> String {
    let lines = |lines: Vec<String>| lines.into_iter().map(|line| vec![line]);
    let (found, runs) = (&report.assurance, |ids: &[String]| lines(ids.to_vec()));
    let used = report.top_articles.iter().map(|used| {
        let counts = [
            (used.counts.grounded, "grounded"),
            (used.counts.read, "read"),
            (used.counts.cited, "cited"),
        ];
        counts
            .map(|(count, how)| format!("{count} {how}"))
            .into_iter()
            .chain([link(&used.article)])
            .collect()
    });
    let gaps = found.gaps.iter().map(|(run, first, last)| {
        vec![format!("run {run}"), format!("events {first} to {last} are missing")]
    });
    let repeats = report
        .repeated_unanswered
        .iter()
        .map(|(trace, times)| vec![format!("{times} times"), trace.clone()]);
    let tables = [
        table("Use", lines(sentences::overview(report))),
        table("Most used articles", used),
        table("Clients", report.clients.iter().map(client)),
        table("Repeated unanswered questions", repeats),
        table("What the log can vouch for", lines(sentences::assurance(report))),
        table(
            "Policies, at each change",
            found.policies.iter().map(|(time, digest)| vec![time.clone(), digest.clone()]),
        ),
        table("Gaps in the sequence", gaps),
        table("Runs with no start event", runs(&found.runs_without_start)),
        table("Runs that were not fully confined", runs(&found.unconfined_runs)),
        table("Runs with no stop event", runs(&found.runs_without_stop)),
    ];
    let lists = sentences::lists(report).map(list);
    lists.into_iter().chain(tables.into_iter().flatten()).collect::<Vec<_>>().join("\n\n")
}

fn list(List { title, items, note }: List) -> String {
    let mut lines = vec![format!("{title}:")];
    for (at, item) in items.iter().enumerate().take(SHOWN_ITEMS) {
        lines.push(format!("{:3}. {}: {}", at + 1, one_line(&item.subject, 200), item.summary()));
        let words = (!item.words.is_empty()).then(|| format!("Words: {}", item.words.join(", ")));
        let articles = item
            .articles
            .iter()
            .map(|article| format!("{}: {}", item.articles_label(), link(article)));
        // Entries in a row that share their next step state it once, after the last.
        let next = items.get(at + 1).filter(|_| at + 1 < SHOWN_ITEMS);
        let step = next
            .is_none_or(|next| next.next_step != item.next_step)
            .then(|| format!("Next: {}", item.next_step));
        lines.extend(
            words
                .into_iter()
                .chain(articles)
                .map(|line| format!("     {}", one_line(&line, LINE_BYTES))),
        );
        lines.extend(step.map(|step| format!("  {step}")));
    }
    lines.join("\n")
        + &more(items.len())
        + &note.map(|note| format!("\n  {note}")).unwrap_or_default()
}

fn link(article: &Link) -> String {
    let place = article.url.as_ref().or(article.source.as_ref());
    let place = place.map(|place| format!(" ({}, {place})", article.key()));
    one_line(&article.name(), 200) + &place.unwrap_or_default()
}

fn client((name, counts): (&String, &ClientCounts)) -> Vec<String> {
    let causes: String =
        counts.refusals.iter().map(|(cause, count)| format!(", {count} {cause}")).collect();
    let refused: u64 = counts.refusals.values().sum();
    vec![
        name.clone(),
        format!("{} calls", counts.calls),
        format!("{} abstained", counts.abstained),
        format!("{refused} refused{causes}"),
    ]
}

/// A table with no row is left out, since "none" would read as an all-clear.
fn table(title: &str, rows: impl ExactSizeIterator<Item = Vec<String>>) -> Option<String> {
    let more = more(rows.len());
    let indented = |row: Vec<String>| {
        [String::new()]
            .into_iter()
            .chain(row.iter().map(|cell| one_line(cell, LINE_BYTES)))
            .collect()
    };
    let rows: Vec<Vec<String>> = rows.take(SHOWN_ITEMS).map(indented).collect();
    (!rows.is_empty()).then(|| format!("{title}:\n{}{more}", columns(&rows)))
}

fn more(count: usize) -> String {
    let more = count.checked_sub(SHOWN_ITEMS).filter(|more| *more > 0);
    more.map(|more| format!("\n  {more} more are in --json.")).unwrap_or_default()
}
