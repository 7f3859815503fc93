//! xlsx workbooks, read cell by cell, since one far cell would make a whole grid huge.

use super::package::Package;
use super::sheet::{self, MAX_COLUMNS};
use super::struck_rows::{self, StruckRows};
use super::{cell_format, hidden_rows};
use crate::articles::reader::Reader;
use crate::markings::doubts;
use anyhow::{Result, ensure};
use calamine::{DataRef, Reader as _, SheetType, SheetVisible, Xlsx};
use content::text::one_line;
use content::text::table::{Row, Table};
use content::{Doubt, Level, MAX_ARTICLES, Marking, Unreadable};
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Cursor, Read};

const MAX_UNPACKED_BYTES: u64 = 512 << 20;
const MAX_SHEETS: usize = 256;

/// By line and column, the cells whose format shows them otherwise than as they are read.
type Displayed = BTreeMap<(usize, usize), String>;
type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub fn read(bytes: &[u8], reader: &mut Reader) -> Result<(), Unreadable> {
    let unreadable = |error: anyhow::Error| {
        Unreadable(
            1,
            format!("{error}; save it again as a plain .xlsx with no password, or as CSV"),
        )
    };
    let mut workbook = open(bytes).map_err(unreadable)?;
    let (settings, mut room, mut found) = (reader.settings, MAX_UNPACKED_BYTES, false);
    let tabs = workbook.sheets_metadata().to_vec();
    // The library's work on each sheet grows with their number.
    if tabs.len() > MAX_SHEETS {
        return Err(Unreadable(
            1,
            format!("it is over the limit of {MAX_SHEETS} sheets; split it"),
        ));
    }
    let mut package = Package::open(bytes).map_err(unreadable)?;
    let struck_rows = StruckRows::open(&mut package).map_err(unreadable)?;
    for (at, tab) in tabs.iter().enumerate().filter(|(_, tab)| tab.typ == SheetType::WorkSheet) {
        let name = one_line(&tab.name, 40);
        if tab.visible != SheetVisible::Visible {
            reader.report(Level::Ignored, 1, format!("the sheet \"{name}\" is hidden"));
            continue;
        }
        let (rows, displayed) = rows(&mut workbook, &tab.name, &mut room).map_err(unreadable)?;
        let (before, is_empty) = (reader.parsed.problems.len(), rows.is_empty());
        let first_draft = reader.parsed.articles.len();
        match Table::find(rows.into_iter(), |cells| sheet::is_header(cells, settings)) {
            Some(mut table) => {
                let is_prose: Vec<bool> =
                    table.header.cells.iter().map(|name| sheet::is_prose(name, settings)).collect();
                for row in &mut table.rows {
                    for (column, cell) in row
                        .cells
                        .iter_mut()
                        .enumerate()
                        .filter(|(column, _)| is_prose.get(*column) == Some(&true))
                    {
                        displayed
                            .get(&(row.line, column))
                            .into_iter()
                            .for_each(|text| cell.clone_from(text));
                    }
                }
                found = true;
                sheet::read(table, false, reader)?;
            }
            None if is_empty => {}
            None => {
                reader.report(Level::Warning, 1, format!("it is not read: {}", sheet::NO_HEADER))
            }
        }
        let hidden = hidden_rows::of_sheet(&mut package, at).map_err(unreadable)?;
        let struck = struck_rows.of_sheet(&mut package, at).map_err(unreadable)?;
        let named = doubts::of_sheet(&name);
        for draft in &mut reader.parsed.articles[first_draft..] {
            draft.markings.extend(named.clone());
            let doubt = || Marking::Doubt(Doubt::HiddenRow, "its row is hidden".to_owned());
            draft.markings.extend(hidden.contains(&draft.line).then(doubt));
            let fault = || Marking::Faulty(struck_rows::FAULT.to_owned());
            draft.markings.extend(struck.contains(&draft.line).then(fault));
            draft.label = Some(format!("sheet \"{name}\": {}", draft.label()).into());
        }
        for problem in &mut reader.parsed.problems[before..] {
            problem.message = format!("sheet \"{name}\": {}", problem.message);
        }
    }
    found.then_some(()).ok_or(Unreadable(1, sheet::NO_HEADER.to_owned()))
}

fn open(bytes: &[u8]) -> Result<Workbook<'_>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let mut room = MAX_UNPACKED_BYTES;
    for at in 0..archive.len() {
        let part = archive.by_index(at)?;
        // The stated size refuses at once, and the real one catches a lie.
        let stated = part.size();
        spend(&mut room, stated)?;
        let real = io::copy(&mut part.take(stated + 1), &mut io::sink())?;
        ensure!(real <= stated, "it unpacks to more than it states");
    }
    Ok(Xlsx::new(Cursor::new(bytes))?)
}

fn spend(room: &mut u64, bytes: u64) -> Result<()> {
    ensure!(bytes <= *room, "it unpacks to over the limit of {} MiB", MAX_UNPACKED_BYTES >> 20);
    *room -= bytes;
    Ok(())
}

fn rows(workbook: &mut Workbook, tab: &str, room: &mut u64) -> Result<(Vec<Row>, Displayed)> {
    let (mut displayed, counts_from_1904) = (Displayed::new(), workbook.has_1904_epoch());
    let links = workbook.hyperlinks_by_sheet_name(tab)?;
    let links: BTreeMap<_, _> =
        links.into_iter().filter_map(|link| Some((link.range.start, link.target?))).collect();
    let merged = workbook.merge_cells_by_sheet_name(tab)?;
    let formulas = formulas(workbook, tab)?;
    let mut cells = workbook.worksheet_cells_reader(tab)?;
    let styles = cells.styles().iter();
    let formats: Vec<String> = styles
        .map(|style| {
            style
                .number_format
                .as_ref()
                .map(|format| cell_format::code(format).to_owned())
                .unwrap_or_default()
        })
        .collect();
    let mut rows: BTreeMap<u32, Row> = BTreeMap::new();
    while let Some((cell, style)) = cells.next_cell_with_style_id()? {
        let (line, column) = cell.get_position();
        let format = formats.get(style).map_or("", String::as_str);
        let mut text = cell_format::unambiguous(cell.get_value(), format);
        let shown = cell_format::displayed(cell.get_value(), format, counts_from_1904)
            .filter(|shown| *shown != text);
        displayed.extend(shown.map(|shown| ((line as usize + 1, column as usize), shown)));
        let unknown = match cell.get_value() {
            DataRef::Empty => formulas.contains(&(line, column)),
            value => matches!(value, DataRef::Error(_)),
        };
        if text.is_empty() && !unknown {
            continue;
        }
        if let Some(link) =
            links.get(&(line, column)).filter(|link| !link.contains(&text) && !text.contains(*link))
        {
            text = format!("{text} ({link})");
        }
        ensure!(
            (column as usize) < MAX_COLUMNS && rows.len() <= MAX_ARTICLES,
            "it is over the limit of {MAX_COLUMNS} columns or {MAX_ARTICLES} rows"
        );
        let row = rows.entry(line).or_insert(Row {
            line: line as usize + 1,
            cells: Vec::new(),
            fault: None,
        });
        put(row, column, text, room)?;
        if unknown {
            row.fault = Some(
                "a formula in it has an error or no saved value; correct it, and save it \
                 from a spreadsheet",
            );
        }
    }
    // A merged cell, such as an audience, holds for each of its rows.
    for region in merged {
        let ((top, column), bottom) = (region.start, region.end.0.max(region.start.0));
        let Some(text) = rows.get(&top).and_then(|row| row.cells.get(column as usize)).cloned()
        else {
            continue;
        };
        let shown = displayed.get(&(top as usize + 1, column as usize)).cloned();
        for (_, row) in rows.range_mut(top..=bottom).skip(1) {
            displayed.extend(shown.clone().map(|shown| ((row.line, column as usize), shown)));
            put(row, column, text.clone(), room)?;
        }
    }
    // A column without a header is reported as left out, not as a stray separator.
    let width = rows.values().map(|row| row.cells.len()).max().unwrap_or(0);
    rows.values_mut().take(20).for_each(|row| row.cells.resize(width, String::new()));
    Ok((rows.into_values().collect(), displayed))
}

fn formulas(workbook: &mut Workbook, tab: &str) -> Result<BTreeSet<(u32, u32)>> {
    let (mut cells, mut places) = (workbook.worksheet_cells_reader(tab)?, BTreeSet::new());
    while let Some(cell) = cells.next_formula()? {
        places.extend((!cell.get_value().is_empty()).then(|| cell.get_position()));
    }
    Ok(places)
}

fn put(row: &mut Row, column: u32, text: String, room: &mut u64) -> Result<()> {
    let added = (column as usize + 1).saturating_sub(row.cells.len());
    spend(room, (text.len() + (added + 1) * size_of::<String>()) as u64)?;
    row.cells.resize(row.cells.len() + added, String::new());
    row.cells[column as usize] = text;
    Ok(())
}
