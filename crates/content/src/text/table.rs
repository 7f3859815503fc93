//! Rows under a header, as spreadsheets save them.

use regex::Regex;

/// A title or a note may stand above the header, but not more rows than this.
const MAX_ROWS_ABOVE_HEADER: usize = 20;

pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
    /// Why its cells cannot be trusted, with the remedy.
    pub fault: Option<&'static str>,
}

pub struct Table {
    /// The cells of the rows above the header.
    pub above: Vec<String>,
    pub header: Row,
    /// Without empty rows and repeats of the header.
    pub rows: Vec<Row>,
}

impl Table {
    pub fn find(
        mut rows: impl Iterator<Item = Row>,
        is_header: impl Fn(&[String]) -> bool,
    ) -> Option<Self> {
        let mut above = Vec::new();
        let header = rows.by_ref().take(MAX_ROWS_ABOVE_HEADER).find_map(|row| {
            if is_header(&row.cells) {
                return Some(row);
            }
            above.extend(row.cells);
            None
        })?;
        let filled = |cells: &[String]| cells.iter().any(|cell| !cell.trim().is_empty());
        let checked = |mut row: Row| {
            if filled(row.cells.get(header.cells.len()..).unwrap_or_default()) {
                let remedy =
                    "it has more cells than the header; quote the cell that holds a separator";
                row.fault.get_or_insert(remedy);
            }
            row
        };
        let rows = rows.filter(|row| filled(&row.cells) && row.cells != header.cells);
        Some(Self { above, rows: rows.map(checked).collect(), header })
    }

    /// Reads CSV or TSV. The separator is the one under which a header shows.
    pub fn delimited(source: &str, is_header: impl Fn(&[String]) -> bool) -> Option<Self> {
        b",;\t|".iter().find_map(|separator| Self::find(rows(source, *separator)?, &is_header))
    }
}

fn rows(source: &str, separator: u8) -> Option<impl Iterator<Item = Row>> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(source.as_bytes());
    // The csv crate forgives a stray quote, by swallowing the rows that follow it.
    let mark = format!(r"\x{separator:02x}");
    let cell = format!(r#"("([^"]|"")*" *|[^"{mark} ][^{mark}]*| +([^"{mark} ][^{mark}]*)?)?"#);
    let well_quoted = Regex::new(&format!("^{cell}({mark}{cell})*$")).ok()?;
    let (mut record, mut next_line) = (csv::StringRecord::new(), 1);
    Some(std::iter::from_fn(move || {
        let start = reader.position().byte() as usize;
        reader.read_record(&mut record).ok().filter(|more| *more)?;
        let raw = source.get(start..reader.position().byte() as usize)?;
        let text = raw.trim_start_matches(['\r', '\n']);
        let line = next_line + super::line_at(raw, raw.len() - text.len()) - 1;
        next_line += super::line_at(raw, raw.len()) - 1;
        let fault = (!well_quoted.is_match(text.trim_end_matches(['\r', '\n']))).then_some(
            "a quote is not closed or not next to its separator, and may have swallowed the rows \
             after it; put the whole cell in quotes, and double those inside",
        );
        Some(Row { line, cells: record.iter().map(str::to_owned).collect(), fault })
    }))
}

/// Counts without keeping, so that a huge sheet is refused before it fills the memory.
pub fn has_more_rows_than(source: &str, most: usize) -> bool {
    let mut reader = csv::ReaderBuilder::new().flexible(true).from_reader(source.as_bytes());
    source.lines().nth(most).is_some() && reader.byte_records().nth(most).is_some()
}
