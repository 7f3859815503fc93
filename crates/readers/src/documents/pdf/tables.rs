//! Finds tables in rows whose spans line up.

use super::columns::Cover;
use super::grid;
use super::lines::{Row, Span};
use super::rules::Rules;
use super::text::{Text, Vocabulary};

const MAX_COLUMNS: usize = 40;
const MAX_LINES: usize = 400;

pub type Cells = Vec<Vec<Text>>;

/// The table that starts at the first row, and how many rows it takes.
pub fn find(rows: &[Row], rules: &Rules, words: &Vocabulary) -> Option<(Cells, usize)> {
    let (lines, cover) = extent(rows, rules)?;
    if let Some(cells) = grid::with_merged_cells(lines, rules, words) {
        return Some((cells, lines.len()));
    }
    let gutters = gutters(lines, &cover);
    let column = |span: &Span| gutters.partition_point(|&gutter| gutter < span.left);
    let mut cells: Cells = Vec::new();
    let mut above: Option<&Row> = None;
    for group in groups(lines, rules) {
        let first = group.first()?;
        let spans = || group.iter().flat_map(|line| &line.0);
        let wraps = above.is_some_and(|above| {
            let lead = spans().find(|span| column(span) == 0);
            let is_partial = first.0.len() <= gutters.len();
            let runs_on = |span: &Span| span.text.plain.starts_with(char::is_lowercase);
            let starts_upper = |row: &Vec<Text>| {
                row.first().is_some_and(|cell| cell.plain.starts_with(char::is_uppercase))
            };
            let follows_capital = cells.last().is_some_and(starts_upper);
            is_tight(above, first, rules)
                && lead.is_none_or(|lead| {
                    runs_on(lead) && follows_capital && (is_partial || spans().all(runs_on))
                })
                && !stacks_figures(above, first)
        });
        if !wraps {
            cells.push(vec![Text::default(); gutters.len() + 1]);
        }
        for span in spans() {
            cells.last_mut()?.get_mut(column(span))?.wrap(&span.text, words);
        }
        above = group.last();
    }
    let is_full = |row: &&Vec<Text>| row.iter().filter(|cell| !cell.plain.is_empty()).count() > 1;
    (cells.iter().filter(is_full).count() > 1).then_some((cells, lines.len()))
}

fn is_ruled(above: &Row, below: &Row, rules: &Rules) -> bool {
    // From a little below the baseline, to pass over underlines.
    let (top, bottom) = (above.y() + 0.19 * above.size(), below.y() - 0.5 * below.size());
    below.0.iter().all(|span| rules.lies_between(top, bottom, span.left.midpoint(span.right)))
}

/// Figures do not wrap, so one under another starts a row.
fn stacks_figures(above: &Row, below: &Row) -> bool {
    let is_figure = |span: &&Span| span.text.is_figure();
    let mut figures = below.0.iter().filter(is_figure);
    figures.any(|b| above.0.iter().filter(is_figure).any(|a| a.left < b.right && b.left < a.right))
}

fn is_tight(above: &Row, below: &Row, rules: &Rules) -> bool {
    below.y() - above.y() < 1.6 * below.size() && !is_ruled(above, below, rules)
}

/// The lines from the first that keep to the same columns.
fn extent<'a>(rows: &'a [Row], rules: &Rules) -> Option<(&'a [Row], Cover)> {
    let (first, second) = (rows.first()?, rows.get(1)?);
    // A tall cell's first line stands alone when its neighbours are centred beside it.
    if first.0.len() < 2 && second.y() - first.y() > 0.9 * first.size() {
        return None;
    }
    let (mut cover, mut kept) = (Cover::default(), None);
    let (mut above, mut is_attached) = (first, true);
    for (index, row) in rows.iter().enumerate().take(MAX_LINES) {
        let bridges = |span: &Span| {
            cover.0.iter().filter(|part| span.left < part.1 && part.0 < span.right).count() > 1
        };
        let is_boxed = |span: &Span| rules.stands_between(span.left - 40.0, span.left, span.y);
        let reach = if row.0.iter().all(is_boxed) { 6.0 } else { 3.2 };
        let is_far = row.y() - above.y() > reach * row.size().min(above.size());
        let is_heading = row.0.len() == 1 && row.size() > 1.15 * first.size();
        if is_far
            || is_heading
            || heads_another(rows, index)
            || row.0.len() > MAX_COLUMNS
            || row.0.iter().any(bridges)
        {
            break;
        }
        cover.add(row);
        if cover.0.len() > MAX_COLUMNS || (index > 1 && cover.0.len() < 2) {
            break;
        }
        // A lone line in the first column may be the text after the table.
        let edge = cover.gutters().next().unwrap_or(f64::MAX);
        is_attached = row.0.iter().any(|span| span.left > edge)
            || (is_attached && is_tight(above, row, rules));
        if is_attached && cover.0.len() > 1 {
            kept = Some((rows.get(..=index)?, cover.clone()));
        }
        above = row;
    }
    kept
}

/// Whether a row is the bold head of a second table. A bold total has figures, and is not set off.
fn heads_another(rows: &[Row], index: usize) -> bool {
    let Some((before, [row, below, ..])) = rows.split_at_checked(index) else { return false };
    let mut full = before.iter().rev().filter(|row| row.0.len() > 1);
    let (Some(last), Some(earlier)) = (full.next(), full.next()) else { return false };
    let is_set_off = row.y() - last.y() > 1.4 * (last.y() - earlier.y());
    let has_figures = row.0.iter().any(|span| span.text.plain.contains(char::is_numeric));
    row.0.len() > 1
        && row.is_bolder_than(last)
        && row.is_bolder_than(below)
        && (is_set_off || !has_figures)
}

/// Whether the first row names the columns: it is bold, or it is words above a column of figures.
pub fn has_head(lines: &[Row], cells: &Cells) -> bool {
    let Some((head, body)) = cells.split_first() else { return false };
    let has_figure = |cell: &Text| cell.plain.contains(char::is_numeric);
    let is_figures = |column: usize| body.iter().all(|row| row.get(column).is_some_and(has_figure));
    let is_bold = lines.first().is_some_and(|first| {
        lines.iter().take(4).any(|line| line.0.len() > 1 && first.is_bolder_than(line))
    });
    is_bold
        || (head.iter().all(|cell| !cell.plain.is_empty() && !has_figure(cell))
            && (0..head.len()).any(is_figures))
}

/// A centred heading may not overlap its column's cells: neighbours that share no line are one.
fn gutters(lines: &[Row], cover: &Cover) -> Vec<f64> {
    let mut kept: Vec<f64> = Vec::new();
    for (gutter, part) in cover.gutters().zip(cover.0.iter().skip(1)) {
        let start = kept.last().copied().unwrap_or(f64::MIN);
        let holds = |line: &Row, from, to| line.0.iter().any(|s| (from..=to).contains(&s.left));
        let count = |from, to| lines.iter().filter(|line| holds(line, from, to)).count();
        let is_shared = lines.iter().any(|l| holds(l, start, gutter) && holds(l, gutter, part.1));
        if is_shared || count(start, gutter).min(count(gutter, part.1)) > 1 {
            kept.push(gutter);
        }
    }
    kept
}

/// Cells are usually drawn one at a time, so lines whose drawing interleaves are one table row.
fn groups<'a>(lines: &'a [Row], rules: &Rules) -> Vec<&'a [Row]> {
    let orders = |line: &'a Row| line.0.iter().map(|span| span.order);
    let mut earliest_below: Vec<usize> = Vec::new();
    for line in lines.iter().rev() {
        let earliest = orders(line).chain(earliest_below.last().copied()).min();
        earliest_below.push(earliest.unwrap_or(0));
    }
    earliest_below.pop();
    let (mut latest, mut is_by_row) = (0, false);
    let mut cuts = Vec::new();
    for (above, below) in lines.iter().zip(lines.iter().skip(1)) {
        latest = orders(above).fold(latest, usize::max);
        let is_clean = earliest_below.pop().is_some_and(|earliest| earliest > latest);
        is_by_row |= is_clean && !cuts.is_empty();
        let overlaps = below.y() - above.y() < 0.8 * below.size();
        cuts.push((
            overlaps,
            is_clean || is_ruled(above, below, rules) || stacks_figures(above, below),
        ));
    }
    // Drawn a column at a time, the order says nothing about rows.
    let trusts_order = is_by_row || cuts.iter().any(|&(_, is_cut)| is_cut) && lines.len() < 6;
    let mut cuts = cuts.into_iter();
    let is_joined = |(overlaps, is_cut): (bool, bool)| overlaps || (trusts_order && !is_cut);
    lines.chunk_by(|_, _| cuts.next().is_some_and(is_joined)).collect()
}
