//! The rows that someone hid by hand.

use super::package::{Package, attribute, row_number};
use anyhow::Result;
use std::collections::BTreeSet;

/// Rows under any further filter count as hidden by hand.
const MAX_FILTERS: usize = 64;

/// By their numbers. A filter only changes the view, so the rows in its range are left out.
pub fn of_sheet(package: &mut Package, at: usize) -> Result<BTreeSet<usize>> {
    let sheet = package.sheet(at)?;
    let tables = package.related(&sheet, "/table")?.into_values().take(MAX_FILTERS);
    let (mut hidden, mut line, mut range, mut filtered) =
        (BTreeSet::new(), 0_usize, None, Vec::new());
    for part in tables.chain([sheet]) {
        package.each_tag(&part, |name, tag| match name {
            "row" => {
                line = row_number(tag, line);
                let is_hidden = matches!(attribute(tag, "hidden"), Some("1" | "true"))
                    || attribute(tag, "ht") == Some("0");
                hidden.extend(is_hidden.then_some(line));
            }
            "autoFilter" => range = attribute(tag, "ref").and_then(lines_of),
            // Without one of these, a filter is only its buttons.
            "filters" | "customFilters" | "dynamicFilter" | "top10" | "colorFilter"
            | "iconFilter" => filtered.extend(range.take()),
            _ => {}
        })?;
    }
    hidden.retain(|line| !filtered.iter().take(MAX_FILTERS).any(|range| range.contains(line)));
    Ok(hidden)
}

/// Of a range such as "A1:C9".
fn lines_of(range: &str) -> Option<std::ops::RangeInclusive<usize>> {
    let line =
        |cell: &str| cell.trim_start_matches(|sign: char| !sign.is_ascii_digit()).parse().ok();
    let (first, last) = range.split_once(':')?;
    Some(line(first)?..=line(last)?)
}
