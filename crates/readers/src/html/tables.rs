//! Tells a table of data from one that lays the page out, and writes the first as Markdown.

use super::dom::{holds, is_named, words_of};
use scraper::ElementRef;

/// Further to the right a merged cell is not repeated, or a small table could fill the memory.
const MAX_MERGED_COLUMNS: usize = 50;

/// `text_of` writes what a cell or a caption holds.
pub fn written(table: ElementRef, text_of: impl Fn(ElementRef) -> String) -> String {
    let mut lines = Vec::new();
    // For each column, a cell from above that reaches down, and how far.
    let mut spans: Vec<(String, usize)> = Vec::new();
    for row in parts(table, &["tr"]) {
        let is_first = !lines.last().is_some_and(|last: &String| last.starts_with('|'));
        if !is_named(row, &["tr"]) {
            let text = one_line(&text_of(row));
            lines.extend(
                (!text.is_empty()).then(|| if is_first { text } else { format!("| {text} |") }),
            );
            continue;
        }
        let mut cells: Vec<String> = Vec::new();
        let mut own = parts(row, &["td", "th"]).into_iter();
        loop {
            if let Some((text, left @ 1..)) = spans.get_mut(cells.len()) {
                *left -= 1;
                cells.push(text.clone());
                continue;
            }
            let Some(cell) = own.next() else { break };
            let has_room = cells.len() < MAX_MERGED_COLUMNS;
            let reach = |name: &str| {
                cell.attr(name)
                    .or_else(|| cell.attr(&format!("aria-{name}")))
                    .filter(|_| has_room)
                    .and_then(|count| count.parse().ok())
                    .unwrap_or(1_usize)
                    .clamp(1, 50)
            };
            let text = one_line(&text_of(cell)).replace('|', "\\|");
            // A merged cell is repeated, briefly, so that each row reads alone.
            let repeat = content::text::whole_words(&text, 80).to_owned();
            for text in std::iter::once(text)
                .chain(std::iter::repeat(repeat.clone()))
                .take(reach("colspan"))
            {
                spans.resize(spans.len().max(cells.len() + 1), Default::default());
                spans[cells.len()] = (repeat.clone(), reach("rowspan") - 1);
                cells.push(text);
            }
        }
        lines.push(format!("| {} |", cells.join(" | ")));
        lines.extend(is_first.then(|| format!("|{}", "---|".repeat(cells.len()))));
    }
    lines.join("\n")
}

/// A space alone would make one amount of "5" and "100", and one command of two.
fn one_line(text: &str) -> String {
    let (mut joined, mut is_in_code) = (String::new(), false);
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let is_fence = line == "```";
        let would_merge = (is_in_code && !is_fence && !joined.ends_with("```"))
            || (joined.ends_with(char::is_numeric) && line.starts_with(char::is_numeric));
        is_in_code ^= is_fence;
        joined.extend([if would_merge { " <br> " } else { " " }, line]);
    }
    content::text::one_line(&joined, usize::MAX)
}

/// A table that lays the page out, and holds no data.
pub fn is_layout(table: ElementRef) -> bool {
    if !is_named(table, &["table"]) {
        return false;
    }
    let rows = table.child_elements().flat_map(|part| part.child_elements());
    let cells = Vec::from_iter(rows.flat_map(|row| row.child_elements()));
    // A heading alone in its cell may head a column.
    let holds_a_section = |cell: &ElementRef| {
        let heading = cell.descendent_elements().find(|inner| is_named(*inner, &["h2", "h3"]));
        heading.is_some_and(|heading| words_of(&[heading]) != words_of(&[*cell]) || is_alone(*cell))
    };
    matches!(table.attr("role"), Some("presentation" | "none"))
        || holds(table, &["h1"])
        || (cells.iter().all(|cell| !is_named(*cell, &["th"]))
            && cells.iter().any(|cell| holds(*cell, &["table"]) || holds_a_section(cell)))
}

fn is_alone(cell: ElementRef) -> bool {
    cell.parent()
        .and_then(ElementRef::wrap)
        .is_some_and(|row| row.child_elements().nth(1).is_none())
}

/// Its children, with any wrapper of an element that has one of these `names` opened.
fn parts<'a>(element: ElementRef<'a>, names: &[&str]) -> Vec<ElementRef<'a>> {
    let (mut found, mut waiting) =
        (Vec::new(), Vec::from_iter(element.children().rev().filter_map(ElementRef::wrap)));
    while let Some(part) = waiting.pop() {
        if is_named(part, names) || !holds(part, names) {
            found.push(part);
        } else {
            waiting.extend(part.children().rev().filter_map(ElementRef::wrap));
        }
    }
    found
}
