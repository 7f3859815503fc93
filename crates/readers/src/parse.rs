//! From a file's bytes to its drafts, by the parser of its format.

use crate::articles::reader::Reader;
use crate::documents::document::Document;
use crate::documents::{docx, pdf};
use crate::exports::json;
use crate::markings::folder;
use crate::markings::search::Search;
use crate::pages::page;
use crate::sheets::{sheet, workbook};
use content::text::words;
use content::{Format, Level, Marking, ParsedFile, Partials, Problem, Settings, Unreadable, paths};

pub fn parse(
    format: Format,
    file: &str,
    bytes: &[u8],
    settings: &Settings,
    partials: &Partials,
) -> ParsedFile {
    // An empty file says nothing of its folder.
    if bytes.trim_ascii().is_empty() {
        let problem = Problem::new(
            Level::Fault,
            file,
            1,
            "the file is withheld: it is empty; write it or remove it",
        );
        let problems = Vec::from_iter((format != Format::Settings).then_some(problem));
        return ParsedFile { problems, broken: true, ..ParsedFile::default() };
    }
    let mut reader =
        Reader { file, settings, partials, markings: by_name(file), parsed: ParsedFile::default() };
    match read(format, bytes, &mut reader) {
        Ok(()) => reader.parsed,
        Err(Unreadable(line, reason)) => ParsedFile::broken(file, line, &reason),
    }
}

fn read(format: Format, bytes: &[u8], reader: &mut Reader) -> Result<(), Unreadable> {
    match format {
        Format::Workbook => return workbook::read(bytes, reader),
        Format::Pdf => return document(pdf::read(bytes), reader),
        Format::Word => return document(docx::read(bytes), reader),
        _ => {}
    }
    let source = reader.settings.text(bytes).map_err(|error| {
        Unreadable(
            1,
            format!("{error}; save it as UTF-8, or set data.encoding, as in \"windows-1252\""),
        )
    })?;
    match format {
        Format::Json => json::read(&source, reader),
        Format::JsonLines => json::read_lines(&source, reader),
        Format::Delimited => sheet::read_delimited(&source, reader),
        // Excel saves "Unicode text" with tabs, under this ending.
        Format::Text if sheet::is_tab_separated(&source, reader.settings) => {
            sheet::read_delimited(&source, reader)
        }
        Format::Settings => {
            let search = Search { settings: reader.settings, export: None };
            reader.parsed.folder_rules = folder::of_settings(reader.file, &source, search)?;
            reader.report(
                Level::Ignored,
                1,
                "it holds a site's settings, of which only the restrictions are read",
            );
            Ok(())
        }
        _ => page::read(format, &source, source.as_bytes() == bytes, reader),
    }
}

fn document(read: Result<Document, String>, reader: &mut Reader) -> Result<(), Unreadable> {
    let page = read.map_err(|reason| Unreadable(1, reason))?.into_page();
    page::add(Vec::new(), page, None, reader)
}

/// A folder called "drafts" may be about drafts, so it only earns a warning.
fn by_name(file: &str) -> Vec<Marking> {
    const TELLING: [&str; 7] =
        ["drafts", "brouillons", "internal", "interne", "private", "prive", "confidential"];
    let (folders, name) = paths::split(file);
    let telling = folders.split('/').find(|folder| TELLING.contains(&&*words::plain(folder)));
    let caution = telling.map(|folder| {
        Marking::Caution(format!("it is served, though its folder is called \"{folder}\"; to withhold it, name that in data.exclude"))
    });
    let draft = name
        .to_lowercase()
        .contains(".draft.")
        .then(|| Marking::Unapproved("its name says \".draft\"".to_owned()));
    caution.into_iter().chain(draft).collect()
}
