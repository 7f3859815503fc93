//! FAQ sheets: a header, then one article a row.

use crate::articles::building::Identity;
use crate::articles::reader::{Reader, too_many};
use crate::markings::table::Rule;
use crate::markings::wording::{self, Force};
use crate::raw_entry::RawEntry;
use content::text::table::{self, Table};
use content::text::{one_line, prefix};
use content::{Doubt, Field, Level, MAX_ARTICLES, Marking, Settings, Unreadable, field};

pub const MAX_COLUMNS: usize = 256;
pub const NO_HEADER: &str = "no header was found; name two columns Question and Answer (or \
    Réponse), or name yours under [data.columns] in the policy";

pub fn read_delimited(source: &str, reader: &mut Reader) -> Result<(), Unreadable> {
    if table::has_more_rows_than(source, MAX_ARTICLES) {
        return Err(too_many(1));
    }
    let settings = reader.settings;
    let table = Table::delimited(source, |cells| is_header(cells, settings));
    read(table.ok_or(Unreadable(1, NO_HEADER.to_owned()))?, true, reader)
}

pub fn is_tab_separated(source: &str, settings: &Settings) -> bool {
    let first = source.lines().next().unwrap_or_default();
    is_header(&first.split('\t').map(str::to_owned).collect::<Vec<_>>(), settings)
}

pub fn is_header(cells: &[String], settings: &Settings) -> bool {
    entry(&cells[..cells.len().min(MAX_COLUMNS)], &[], settings).names_an_article()
}

/// Whether a column is for people to read. Ids are made from the others, and approval is read there.
pub fn is_prose(name: &str, settings: &Settings) -> bool {
    let column = entry(&[name.to_owned()], &[], settings);
    column.search().rule(&field::key(name)).is_none()
        && !column.has(Field::Id)
        && !column.has(Field::Title)
}

/// A row of text `may_be_cut`, whereas a workbook leaves its empty cells out.
pub fn read(table: Table, may_be_cut: bool, reader: &mut Reader) -> Result<(), Unreadable> {
    let (header, settings) = (&table.header.cells, reader.settings);
    let named = header.iter().rposition(|name| !name.trim().is_empty()).map_or(0, |last| last + 1);
    if named > MAX_COLUMNS {
        let reason = format!("it is over the limit of {MAX_COLUMNS} columns; remove some");
        return Err(Unreadable(table.header.line, reason));
    }
    if table.rows.is_empty() {
        reader.report(Level::Ignored, table.header.line, "it has a header and no row");
    }
    let header = &header[..header.len().min(MAX_COLUMNS)];
    let search = entry(header, &[], settings).search();
    let last_marking = header.iter().rposition(|name| {
        search.rule(&field::key(name)).is_some_and(|rule| rule != Rule::Harmless)
    });
    // A list of values is a legend.
    let banner = table
        .above
        .iter()
        .filter(|cell| !cell.contains(['|', '/']))
        .find_map(|cell| wording::in_title(prefix(cell, 1000)));
    let mut divider = None;
    for row in table.rows {
        if let Some(cell) = heading(&row.cells) {
            divider = wording::label(cell, Force::Plain);
        }
        if let Some(fault) = row.fault {
            reader.report(Level::Fault, row.line, format!("this row is withheld: {fault}"));
            continue;
        }
        let mut entry = entry(header, &row.cells, settings);
        entry.markings.extend(banner.iter().chain(&divider).map(|words| {
            Marking::Doubt(Doubt::Stamp, format!("a line above its row says \"{words}\""))
        }));
        if let Some(column) = last_marking.filter(|column| may_be_cut && *column >= row.cells.len())
        {
            let name = one_line(&header[column], 40);
            entry.markings.push(Marking::Unclear(format!(
                "its row ends before the column `{name}`; give it every cell, even an empty one"
            )));
        }
        reader.add(entry, row.line, Identity::Title)?;
    }
    Ok(())
}

/// A row with only its first cell heads those under it, unless it is a question with no answer yet.
fn heading(cells: &[String]) -> Option<&str> {
    let (first, others) = cells.split_first()?;
    let is_alone = others.iter().all(|cell| cell.trim().is_empty());
    Some(first.trim()).filter(|words| is_alone && !words.ends_with('?'))
}

fn entry<'a>(header: &[String], cells: &[String], settings: &'a Settings) -> RawEntry<'a> {
    let field = |(column, name): (usize, &String)| {
        let name = if name.trim().is_empty() {
            format!("column {}", column + 1)
        } else {
            name.trim().to_owned()
        };
        (name, cells.get(column).map_or("", |cell| cell.trim()).into())
    };
    let mut entry = RawEntry::new(header.iter().enumerate().map(field).collect(), settings);
    entry.export = entry.recognise();
    entry
}
