//! Takes running headers, footers and page numbers out of the pages.

use std::collections::HashMap;

use super::lines::Row;
use super::page::Page;
use super::quantile::quantile;

/// A row near a page's top or bottom, set off from the text.
struct Candidate {
    page: usize,
    row: usize,
    /// Distance from the top, or negative from the bottom, in steps of 4 points.
    place: i32,
    text: String,
}

pub fn take(pages: &mut [Page]) -> Vec<String> {
    let body = quantile(pages.iter().flat_map(|page| &page.rows).map(Row::size), 0.5);
    let found: Vec<Candidate> =
        pages.iter().enumerate().flat_map(|(index, page)| candidates(index, page, body)).collect();
    let mut repeats = HashMap::<_, usize>::new();
    for key in found.iter().flat_map(keys) {
        *repeats.entry(key).or_default() += 1;
    }
    let is_repeated = |it: &Candidate| keys(it).iter().any(|key| repeats.get(key) > Some(&1));

    // Where the body of other pages reaches, a repeated line is content that happens to repeat.
    let mut rows_at = HashMap::<i32, usize>::new();
    for page in pages.iter() {
        for row in &page.rows {
            *rows_at.entry(place(page, row)).or_default() += 1;
        }
    }
    let mut repeats_at = HashMap::<i32, usize>::new();
    for candidate in found.iter().filter(|it| is_repeated(it)) {
        *repeats_at.entry(candidate.place).or_default() += 1;
    }
    let is_running = |it: &Candidate| {
        let count = |map: &HashMap<i32, usize>| map.get(&it.place).copied().unwrap_or(0);
        let repeats = count(&repeats_at);
        is_repeated(it) && repeats * 3 >= count(&rows_at) * 2 && repeats * 3 >= pages.len()
    };
    let is_own_number = |it: &Candidate| page_number(&it.text) == Some(it.page + 1);
    let mut taken: Vec<_> = found.iter().filter(|it| is_running(it) || is_own_number(it)).collect();
    // Pages that say nothing else have no header, only the same content.
    if taken.len() == pages.iter().map(|page| page.rows.len()).sum::<usize>() {
        taken.retain(|it| is_own_number(it));
    }
    taken.sort_by_key(|it| (it.page, it.row));
    let mut margins = Vec::new();
    for candidate in &taken {
        let row = pages.get_mut(candidate.page).and_then(|page| page.rows.get_mut(candidate.row));
        margins.extend(row.into_iter().flat_map(|row| row.0.drain(..)).map(|span| span.text.plain));
    }
    pages.iter_mut().for_each(|page| page.rows.retain(|row| !row.0.is_empty()));
    margins
}

fn place(page: &Page, row: &Row) -> i32 {
    let edge = if row.y() < page.area.center().y { page.area.y0 } else { page.area.y1 };
    ((row.y() - edge) / 4.0).round() as i32
}

fn candidates(index: usize, page: &Page, body: f64) -> Vec<Candidate> {
    let rows = || page.rows.iter().enumerate();
    let mut found = Vec::new();
    for from_edge in [rows().take(5).collect::<Vec<_>>(), rows().rev().take(5).collect()] {
        let mut pending = Vec::new();
        for (step, &(at, row)) in from_edge.iter().enumerate().take(4) {
            let Some(line) = row.joined() else { break };
            let text = line.text.plain;
            let depth = (row.y() - page.area.y0).min(page.area.y1 - row.y()) / page.area.height();
            let reach = if page_number(&text).is_some() { 0.2 } else { 0.1 };
            let next = from_edge.get(step + 1).map(|&(_, next)| next);
            // A large line is a heading, and one aligned with its neighbour is a table's row.
            let is_in_table = next.is_some_and(|next| {
                row.0.len() > 1
                    && row.0.len() == next.0.len()
                    && (next.y() - row.y()).abs() < 2.5 * body
            });
            if depth > reach || line.size > 1.25 * body || is_in_table {
                break;
            }
            pending.push(Candidate { page: index, row: at, place: place(page, row), text });
            if next.is_none_or(|next| (next.y() - row.y()).abs() > 1.8 * line.size) {
                found.append(&mut pending);
            }
        }
    }
    found.sort_by_key(|it| it.row);
    found.dedup_by_key(|it| it.row);
    found
}

/// What stays the same from page to page: the text, or the text with a number that counts pages.
fn keys(it: &Candidate) -> Vec<(i32, String, Option<i64>)> {
    let numbers = it.text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty());
    let mut keys = vec![(it.place, it.text.clone(), None)];
    for (nth, digits) in numbers.enumerate().take(12) {
        let Ok(number) = digits.parse::<u16>() else { continue };
        let rest = it.text.replace(|c: char| c.is_ascii_digit(), "");
        keys.push((it.place, format!("{nth} {rest}"), Some(i64::from(number) - it.page as i64)));
    }
    keys
}

/// The number in "3", "- 3 -", "3/9" or "Page 3 of 9".
fn page_number(text: &str) -> Option<usize> {
    let text = text.to_lowercase();
    let words: Vec<&str> =
        text.split([' ', '-', '–', '/', '|']).filter(|w| !w.is_empty()).collect();
    match words.strip_prefix(&["page"]).unwrap_or(&words) {
        [number] => number.parse().ok(),
        [number, total] | [number, "of", total] => total.parse::<usize>().and(number.parse()).ok(),
        _ => None,
    }
}
