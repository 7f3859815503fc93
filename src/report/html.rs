//! The report as one page. `maud` escapes every value, so a title can only ever be text.

use super::content::{Day, Report};
use super::item::{Item, Link};
use super::sentences::{self, List, SHOWN_ITEMS};
use crate::terminal::harmless;
use content::text::one_line;
use maud::{DOCTYPE, Markup, PreEscaped, html};

pub fn page(report: &Report) -> String {
    let [this_week, others @ ..] = sentences::lists(report);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                meta name="referrer" content="no-referrer";
                title { "Help centre report" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { "Help centre report" }
                div.lead { (list(this_week)) }
                div.lists { @for other in others { (list(other)) } }
                section {
                    h2 { "Use" }
                    @for line in sentences::overview(report) { p { (line) } }
                }
                (chart(&report.by_day))
                (most_used(report))
                section {
                    h2 { "What the log can vouch for" }
                    @for line in sentences::assurance(report) { p { (line) } }
                }
            }
        }
    };
    harmless(&page.into_string())
}

fn chart(days: &[Day]) -> Markup {
    let (Some(first), Some(last)) = (days.first(), days.last()) else { return html! {} };
    let column = |day: &Day| first.day.duration_until(day.day).as_hours() / 24;
    let tallest = days.iter().map(|day| day.searches.all()).max().unwrap_or(1);
    let parts = |day: &Day| {
        let counts = day.searches;
        [
            ("grounded", counts.grounded),
            ("cited", counts.cited),
            ("unanswered", counts.abstained.saturating_sub(counts.cited)),
        ]
    };
    html! {
        section {
            h2 { "Answers and abstentions by day" }
            p.legend {
                span.grounded { "Answered" } span.cited { "Abstained, then cited" } span.unanswered { "Unanswered" }
            }
            div.scale { (tallest) " searches" }
            svg role="img" aria-label="Searches by day. The table below has the figures." preserveAspectRatio="none"
                viewBox={ "0 0 " (column(last) + 1) " " (tallest) } {
                @for day in days {
                    @let parts = parts(day);
                    @for (at, (class, count)) in parts.iter().enumerate() {
                        @let stacked: u64 = parts[..=at].iter().map(|(_, count)| count).sum();
                        rect class=(class) x={ (column(day)) ".1" } width="0.8"
                            y=(tallest.saturating_sub(stacked)) height=(count) {
                            title { (day.day) ": " (count) " " (class) }
                        }
                    }
                }
            }
            div.axis { span { (first.day) } @if days.len() > 1 { span { (last.day) } } }
            details {
                summary { "The figures" }
                table {
                    tr { th { "Day" } th { "Answered" } th { "Abstained" } th { "Then cited" } }
                    @for Day { day, searches } in days {
                        tr { td { (day) } td { (searches.grounded) } td { (searches.abstained) } td { (searches.cited) } }
                    }
                }
            }
        }
    }
}

fn list(List { title, items, note }: List) -> Markup {
    let (first, rest) = items.split_at(items.len().min(SHOWN_ITEMS));
    html! {
        section {
            h2 { (title) " " small { (items.len()) } }
            ol { (entries(first)) }
            @if !rest.is_empty() {
                details { summary { (rest.len()) " more" } ol start=(SHOWN_ITEMS + 1) { (entries(rest)) } }
            }
            @if let Some(note) = note { p { (note) } }
        }
    }
}

/// Entries in a row that share their next step state it once, in the first.
fn entries(items: &[Item]) -> Markup {
    html! {
        @for run in items.chunk_by(|left, right| left.next_step == right.next_step) {
            @for (at, item) in run.iter().enumerate() {
                li {
                    @match &item.articles[..] {
                        [only] if only.name() == item.subject => { b { (link(only)) } div { (item.summary()) } }
                        articles => {
                            b { (one_line(&item.subject, 200)) }
                            div { (item.summary()) }
                            @for article in articles {
                                div.note {
                                    (item.articles_label()) ": " (link(article))
                                    @if article.url.is_some() { " " code { (article.id) } }
                                }
                            }
                        }
                    }
                    @for section in item.articles.iter().filter(|link| link.section_id.is_some()) {
                        div.note { "Section: " code { (section.key()) } }
                    }
                    @if !item.words.is_empty() { div.note { "Words: " (item.words.join(", ")) } }
                    @if at == 0 {
                        div.step { @if run.len() > 1 { "For this and those below: " } (with_code(item.next_step)) }
                    }
                }
            }
        }
    }
}

fn with_code(text: &str) -> Markup {
    html! {
        @for (at, part) in text.split('`').enumerate() {
            @if at % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

fn most_used(report: &Report) -> Markup {
    html! {
        section {
            h2 { "Most used articles" }
            @if report.top_articles.is_empty() {
                p { "No article was served in this period." }
            } @else {
                table {
                    tr { th { "Article" } th { "Answered" } th { "Read" } th { "Cited" } }
                    @for used in &report.top_articles {
                        tr { td { (link(&used.article)) } td { (used.counts.grounded) } td { (used.counts.read) } td { (used.counts.cited) } }
                    }
                }
            }
        }
    }
}

fn link(article: &Link) -> Markup {
    let name = one_line(&article.name(), 200);
    html! {
        @match (&article.url, &article.source) {
            (Some(url), _) => a href=(url) { (name) },
            (None, Some(source)) => { (name) " " code { (source) } },
            _ => (name),
        }
    }
}
