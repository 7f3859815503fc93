//! Puts a page's rows in reading order, one column after another.

use super::lines::{Row, Span};
use super::rules::Rules;

const MAX_DEPTH: usize = 5;
/// Bounds the search from each row.
const MAX_SPANS: usize = 1500;
const MAX_TRIES: usize = 300;

/// Stretches of the x axis that hold text, from the left.
#[derive(Clone, Default)]
pub struct Cover(pub Vec<(f64, f64)>);

impl Cover {
    pub fn add(&mut self, row: &Row) {
        self.0.extend(row.0.iter().map(|span| (span.left, span.right)));
        self.0.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.0.dedup_by(|next, last| {
            let touches = next.0 < last.1 + 2.0;
            if touches {
                last.1 = last.1.max(next.1);
            }
            touches
        });
    }

    pub fn gutters(&self) -> impl Iterator<Item = f64> {
        self.0.iter().zip(self.0.iter().skip(1)).map(|(left, right)| (left.1 + right.0) / 2.0)
    }
}

/// Splits the rows into regions that are each read from top to bottom.
pub fn regions(rows: &[Row], rules: &Rules, depth: usize) -> Vec<Vec<Row>> {
    let (mut found, mut plain) = (Vec::new(), Vec::new());
    let mut rest = rows;
    while let Some((first, others)) = rest.split_first() {
        let may_split = depth < MAX_DEPTH && plain.len() < MAX_TRIES;
        let Some((band, gutter)) = may_split.then(|| columns(rest, rules)).flatten() else {
            plain.push(first.clone());
            rest = others;
            continue;
        };
        found.push(std::mem::take(&mut plain));
        for is_left in [true, false] {
            let side = |row: &Row| {
                Row(row.0.iter().filter(|span| (span.left < gutter) == is_left).cloned().collect())
            };
            let side: Vec<Row> = band.iter().map(side).filter(|row| !row.0.is_empty()).collect();
            found.extend(regions(&side, rules, depth + 1));
        }
        rest = rest.get(band.len()..).unwrap_or_default();
    }
    found.push(plain);
    found.retain(|region| !region.is_empty());
    found
}

/// The rows from the first that are set in columns, and a gutter between those.
fn columns<'a>(rows: &'a [Row], rules: &Rules) -> Option<(&'a [Row], f64)> {
    let (mut cover, mut length, mut spans) = (Cover::default(), 0, 0);
    // Each gutter, and for how many rows it stays clear.
    let mut gutters: Vec<(usize, f64)> = Vec::new();
    for row in rows {
        spans += row.0.len();
        let mut grown = cover.clone();
        grown.add(row);
        let is_open = |pair: &[(f64, f64)]| match pair {
            [left, right] => grown.gutters().any(|x| left.1 < x && x < right.0),
            _ => false,
        };
        let closed = cover.0.windows(2).zip(cover.gutters()).filter(|(pair, _)| !is_open(pair));
        if spans > MAX_SPANS || grown.0.len() > 40 {
            break;
        }
        gutters.extend(closed.map(|(_, x)| (length, x)));
        if cover.0.len() > 1 && grown.0.len() == 1 {
            cover = grown;
            break;
        }
        (cover, length) = (grown, length + 1);
    }
    gutters.extend(cover.gutters().map(|x| (length, x)));
    gutters.sort_by_key(|&(length, _)| std::cmp::Reverse(length));
    gutters.into_iter().take(6).find_map(|(length, gutter)| {
        let band = without_sequel(rows.get(..length)?, gutter)?;
        is_columns(band, gutter, rules).then_some((band, gutter))
    })
}

/// Leaves out short lines below the columns that were drawn after both.
fn without_sequel(band: &[Row], gutter: f64) -> Option<&[Row]> {
    let spans = band.iter().flat_map(|row| &row.0);
    let end = spans.filter(|span| span.left >= gutter).map(|span| span.order).max()?;
    let last_right = band.iter().rposition(|row| row.0.iter().any(|span| span.left >= gutter))?;
    let is_sequel = |row: &Row| row.0.iter().all(|span| span.order > end);
    let below = band.windows(2).skip(last_right).position(|pair| match pair {
        [above, row] => is_sequel(row) && row.y() - above.y() > 1.6 * above.size(),
        _ => false,
    });
    band.get(..below.map_or(band.len(), |below| last_right + 1 + below))
}

/// Tells columns, read one after the other, from a table, read across.
fn is_columns(band: &[Row], gutter: f64, rules: &Rules) -> bool {
    let mut spans: Vec<&Span> = band.iter().flat_map(|row| &row.0).collect();
    let (left, right): (Vec<&Span>, Vec<&Span>) = spans.iter().partition(|span| span.left < gutter);
    spans.sort_by_key(|span| span.order);
    let turns = spans.chunk_by(|a, b| (a.left < gutter) == (b.left < gutter)).count();
    let pairs = || band.iter().zip(band.iter().skip(1));
    let ruled = pairs().filter(|(a, b)| rules.lies_between(a.y(), b.y(), gutter)).count();
    let is_shared = |row: &&Row| {
        row.0.iter().any(|span| span.left < gutter) && row.0.iter().any(|span| span.left >= gutter)
    };
    let shared = band.iter().filter(is_shared).count();
    let (fewer, more) = (left.len().min(right.len()), left.len().max(right.len()));
    let is_wordy = |side: &[&Span]| {
        side.iter().map(|span| span.text.plain.len()).sum::<usize>() >= 20 * side.len()
    };
    if fewer < 2 || (ruled >= 2 && ruled * 6 >= band.len()) || is_a_ruled_row(band, gutter, rules) {
        return false;
    }
    if turns <= 2 || turns * 6 <= fewer {
        // Short entries that pair up are a table, even if drawn a column at a time.
        return (is_wordy(&left) && is_wordy(&right)) || shared * 10 < 9 * band.len().min(more);
    }
    // Drawn across the page, only sentences that run on down both sides show columns.
    let runs_on = |side: &[&Span]| {
        let lines = side.iter().zip(side.iter().skip(1));
        let wrapped = lines.filter(|(above, below)| {
            !above.text.ends_sentence() && below.text.plain.starts_with(char::is_lowercase)
        });
        is_wordy(side) && wrapped.count() * 5 >= 3 * side.len()
    };
    fewer >= 3 && runs_on(&left) && runs_on(&right)
}

/// A few lines between two rules are a table's row whose cells wrap.
fn is_a_ruled_row(band: &[Row], gutter: f64, rules: &Rules) -> bool {
    const MAX_LINES: usize = 8;
    let (Some(first), Some(last)) = (band.first(), band.last()) else { return false };
    let reach = 4.0 * first.size();
    band.len() <= MAX_LINES
        && rules.lies_between(first.y() - reach, first.y(), gutter)
        && rules.lies_between(first.y(), last.y() + reach, gutter)
}
