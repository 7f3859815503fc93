//! FAQ sheets: a header, then one article a row.

use super::entry::{Entry, Identity};
use super::format::{MAX_ARTICLES, Reader, too_many};
use super::problem::Unreadable;
use super::{Level, Settings};
use crate::text::table::{self, Table};

pub const NO_HEADER: &str = "no header was found; name two columns Question and Answer (or \
    Réponse), or name yours under [data.columns] in the policy";

pub fn read_delimited(source: &str, reader: &mut Reader) -> Result<(), Unreadable> {
    if table::has_more_rows_than(source, MAX_ARTICLES) {
        return Err(too_many(1));
    }
    let settings = reader.settings;
    let table = Table::delimited(source, |cells| is_header(cells, settings));
    read(table.ok_or(Unreadable(1, NO_HEADER.to_owned()))?, reader)
}

pub fn is_tab_separated(source: &str, settings: &Settings) -> bool {
    let first = source.lines().next().unwrap_or_default();
    is_header(&first.split('\t').map(str::to_owned).collect::<Vec<_>>(), settings)
}

pub fn is_header(cells: &[String], settings: &Settings) -> bool {
    entry(cells, &[], settings).names_an_article()
}

pub fn read(table: Table, reader: &mut Reader) -> Result<(), Unreadable> {
    if table.rows.is_empty() {
        reader.report(Level::Ignored, table.header.line, "it has a header and no row");
    }
    for row in table.rows {
        match row.fault {
            Some(fault) => {
                reader.report(Level::Fault, row.line, format!("this row is withheld: {fault}"))
            }
            None => reader.add(
                entry(&table.header.cells, &row.cells, reader.settings),
                row.line,
                Identity::Title,
            )?,
        }
    }
    Ok(())
}

fn entry<'a>(header: &[String], cells: &[String], settings: &'a Settings) -> Entry<'a> {
    let field = |(column, name): (usize, &String)| {
        let name = if name.trim().is_empty() {
            format!("column {}", column + 1)
        } else {
            name.trim().to_owned()
        };
        (name, cells.get(column).map_or("", |cell| cell.trim()).into())
    };
    let mut entry = Entry::new(header.iter().enumerate().map(field).collect(), settings);
    entry.export = entry.recognise();
    entry
}
