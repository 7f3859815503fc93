//! Takes out a table of contents, which has the words of every question and answers none.

use std::collections::HashMap;

use super::lines::Row;
use super::page::Page;

/// In the form that `letters` gives.
const TITLES: &str = "contents tableofcontents sommaire tabledesmatières inhalt inhaltsverzeichnis índice indice contenido inhoud";
/// A line on more pages than this is no chapter's heading.
const MAX_PLACES: usize = 8;

/// A line that ends in a number.
struct Entry {
    row: usize,
    title: String,
    number: i64,
    has_leader: bool,
}

/// A price list has leaders and numbers too, so the numbers must lead to the lines that they name.
pub fn remove(pages: &mut [Page]) {
    let lines: Vec<Vec<String>> =
        pages.iter().map(|page| page.rows.iter().map(text).collect()).collect();
    let mut places = HashMap::<String, Vec<i64>>::new();
    for (page, lines) in (0..).zip(&lines) {
        for line in lines.iter().filter(|line| !line.contains("....")) {
            let found = places.entry(letters(line)).or_default();
            if found.last() != Some(&page) && found.len() < MAX_PLACES {
                found.push(page);
            }
        }
    }
    for ((index, page), lines) in (0..).zip(pages).zip(&lines) {
        let entries: Vec<Entry> = lines.iter().enumerate().filter_map(entry).collect();
        let is_title = |line: &String| TITLES.split(' ').any(|title| title == letters(line));
        let title = lines.iter().position(is_title);
        // Printed page numbers differ from the file's by the same amount throughout.
        let mut by_offset = std::collections::BTreeMap::<i64, Vec<&Entry>>::new();
        for entry in &entries {
            for place in
                places.get(&entry.title).into_iter().flatten().filter(|&&place| place != index)
            {
                by_offset.entry(entry.number - place).or_default().push(entry);
            }
        }
        let Some(proven) = by_offset.into_values().max_by_key(Vec::len) else { continue };
        let is_announced = title.is_some() || proven.iter().all(|entry| entry.has_leader);
        if proven.len() < if is_announced { 2 } else { 5 } {
            continue;
        }
        // Entries whose headings wrap are not proven, but stand in one run with those that are.
        for run in entries
            .chunk_by(|above, below| below.row - above.row <= 2 && above.number <= below.number)
        {
            let (Some(first), Some(last)) = (run.first(), run.last()) else { continue };
            let count = proven.partition_point(|it| it.row <= last.row)
                - proven.partition_point(|it| it.row < first.row);
            if count * 3 >= run.len() {
                let start = title.filter(|title| title + 1 == first.row).unwrap_or(first.row);
                page.rows
                    .get_mut(start..=last.row)
                    .into_iter()
                    .flatten()
                    .for_each(|row| row.0.clear());
            }
        }
        page.rows.retain(|row| !row.0.is_empty());
    }
}

fn text(row: &Row) -> String {
    row.joined().map(|line| line.text.plain).unwrap_or_default()
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect()
}

fn entry((row, line): (usize, &String)) -> Option<Entry> {
    let rest = line.trim_end_matches(|c: char| c.is_ascii_digit());
    let number = line.strip_prefix(rest)?.parse::<u16>().ok()?.into();
    let leader = rest.chars().rev().take_while(|c| !c.is_alphanumeric());
    let has_leader = leader.filter(|&c| c != ' ').count() > 2;
    Some(Entry { row, title: letters(rest), number, has_leader })
        .filter(|entry| !entry.title.is_empty())
}
