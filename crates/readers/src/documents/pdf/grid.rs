//! Reads a table by its rules where a missing one merges cells. Each cell that such a text covers
//! repeats it, so that a row reads alone.

use super::lines::Row;
use super::rules::Rules;
use super::text::{Text, Vocabulary};

/// In points. Both edges of a thick rule are one.
const SAME_RULE: f64 = 3.0;
const MAX_CELLS: usize = 2000;

/// None where no cell is merged, or the rules do not part all the cells.
pub fn with_merged_cells(
    lines: &[Row],
    rules: &Rules,
    words: &Vocabulary,
) -> Option<Vec<Vec<Text>>> {
    let spans = || lines.iter().flat_map(|line| &line.0);
    let left = spans().map(|span| span.left).reduce(f64::min)?;
    let right = spans().map(|span| span.right).reduce(f64::max)?;
    let middle = |line: &Row| line.y() - 0.3 * line.size();
    let (top, bottom) = (middle(lines.first()?), middle(lines.last()?));
    let xs =
        bounds(left, lines.iter().flat_map(|line| rules.down(left, right, middle(line))), right);
    let over = |column: usize, top, bottom| {
        rules.across(top, bottom, xs[column] + SAME_RULE, xs[column + 1] - SAME_RULE)
    };
    let width = xs.len() - 1;
    let ys = bounds(top, (0..width).flat_map(|column| over(column, top, bottom)), bottom);
    let height = ys.len() - 1;
    if width < 2 || height < 2 || width * height > MAX_CELLS {
        return None;
    }
    // For each cell, row by row, the first of those that it is merged with.
    let mut owners: Vec<usize> = Vec::new();
    for cell in 0..width * height {
        let (row, column) = (cell / width, cell % width);
        let (x, y) = (xs[column], ys[row]);
        let is_open_above = row > 0 && over(column, y - SAME_RULE, y + SAME_RULE).next().is_none();
        let is_open_left = column > 0
            && rules.down(x - SAME_RULE, x + SAME_RULE, y.midpoint(ys[row + 1])).next().is_none();
        owners.push(match (is_open_above, is_open_left) {
            (true, _) => owners[cell - width],
            (_, true) => owners[cell - 1],
            _ => cell,
        });
    }
    if owners.iter().enumerate().all(|(cell, owner)| cell == *owner) {
        return None;
    }
    let place =
        |bounds: &[f64], at: f64| bounds[1..bounds.len() - 1].partition_point(|bound| *bound < at);
    // With each text, the line and the row of its last span.
    let (mut texts, mut ends) = (vec![Text::default(); owners.len()], vec![None; owners.len()]);
    for (number, line) in lines.iter().enumerate() {
        let row = place(&ys, middle(line));
        for span in &line.0 {
            let owner = owners[row * width + place(&xs, span.left.midpoint(span.right))];
            let is_another_cell =
                ends[owner].replace((number, row)).is_some_and(|(last_line, last_row)| {
                    last_line == number
                        || (last_row != row && !span.text.plain.starts_with(char::is_lowercase))
                        || (span.text.is_figure() && texts[owner].is_figure())
                });
            if is_another_cell {
                return None;
            }
            texts[owner].wrap(&span.text, words);
        }
    }
    let is_filled = |row: &&[usize]| row.iter().any(|owner| ends[*owner].is_some());
    let rows = owners.chunks(width).filter(is_filled);
    Some(rows.map(|row| row.iter().map(|owner| texts[*owner].clone()).collect()).collect())
}

/// In order, with the `rules` between the two ends.
fn bounds(start: f64, rules: impl Iterator<Item = f64>, end: f64) -> Vec<f64> {
    let mut inner = Vec::from_iter(rules);
    inner.sort_by(f64::total_cmp);
    inner.dedup_by(|next, kept| *next - *kept < SAME_RULE);
    [vec![start], inner, vec![end]].concat()
}
