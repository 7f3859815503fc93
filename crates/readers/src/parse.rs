//! From a file's bytes to its drafts, by the parser of its format.

use crate::articles::reader::Reader;
use crate::documents::document::Document;
use crate::documents::{docx, pdf};
use crate::exports::{json, mintlify};
use crate::generators::includes;
use crate::generators::jekyll;
use crate::markings::search::Search;
use crate::markings::{doubts, folder, strays};
use crate::pages::page;
use crate::records::phrasings;
use crate::sheets::{sheet, workbook};

use content::{
    FolderRule, Format, Level, Marking, ParsedFile, Partials, Problem, Settings, Unreadable, paths,
};

pub fn parse(
    format: Format,
    file: &str,
    bytes: &[u8],
    settings: &Settings,
    partials: &Partials,
) -> ParsedFile {
    parse_as(false, format, (file, bytes), settings, partials)
}

/// A file that a page includes is judged as any other. Its own partials are judged in their turn.
fn partial(format: Format, file: &str, bytes: &[u8], settings: &Settings) -> ParsedFile {
    parse_as(true, format, (file, bytes), settings, &Partials::new())
}

fn parse_as(
    is_partial: bool,
    format: Format,
    (file, bytes): (&str, &[u8]),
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
        let problems = Vec::from_iter(
            (!matches!(format, Format::Settings | Format::Phrasings)).then_some(problem),
        );
        return ParsedFile { problems, broken: true, ..ParsedFile::default() };
    }
    let mut reader = Reader {
        file,
        settings,
        partials,
        markings: by_name(file),
        is_partial,
        read_partial: partial,
        parsed: ParsedFile::default(),
    };
    let mut parsed = match read(format, bytes, &mut reader) {
        Ok(()) => reader.parsed,
        Err(Unreadable(line, reason)) => ParsedFile::broken(file, line, &reason),
    };
    let legible = || {
        settings
            .text(bytes)
            .unwrap_or_else(|_| String::from_utf8_lossy(bytes).replace('\r', "").into())
    };
    match format {
        Format::Markdown | Format::Mdx | Format::Html => {
            parsed.mentions.extend(includes::mentions(&legible(), file))
        }
        Format::Json if parsed.broken && mintlify::may_be_settings(file, &legible()) => {
            parsed.folder_rules.push(FolderRule::of_unreadable())
        }
        _ => {}
    }
    parsed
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
    reader.markings.extend(strays::conflict(&source, format));
    match format {
        Format::Json
            if let Some(rules) = mintlify::of_site(reader.file, &source, reader.settings) =>
        {
            site_settings(rules, reader);
            Ok(())
        }
        Format::Json => json::read(&source, reader),
        Format::Phrasings => phrasings::read(&source).map(|lists| reader.parsed.phrasings = lists),
        Format::JsonLines => json::read_lines(&source, reader),
        Format::Delimited => sheet::read_delimited(&source, reader),
        // Excel saves "Unicode text" with tabs, under this ending.
        Format::Text if sheet::is_tab_separated(&source, reader.settings) => {
            sheet::read_delimited(&source, reader)
        }
        Format::Settings => {
            let search = Search { settings: reader.settings, export: None };
            reader.parsed.permalink = jekyll::permalink(reader.file, &source);
            site_settings(folder::of_settings(reader.file, &source, search)?, reader);
            Ok(())
        }
        _ => page::read(format, &source, source.as_bytes() == bytes, reader),
    }
}

fn site_settings(rules: Vec<FolderRule>, reader: &mut Reader) {
    reader.parsed.folder_rules = rules;
    reader.report(
        Level::Ignored,
        1,
        "it holds a site's settings, of which only the restrictions are read",
    );
}

fn document(read: Result<Document, String>, reader: &mut Reader) -> Result<(), Unreadable> {
    let page = read.map_err(|reason| Unreadable(1, reason))?.into_page();
    page::add(Vec::new(), page, None, reader)
}

/// A restriction comes first, since no approval lifts it.
fn by_name(file: &str) -> Vec<Marking> {
    let is_draft = paths::split(file).1.to_lowercase().contains(".draft.");
    let draft = is_draft.then(|| Marking::Unapproved("its name says \".draft\"".to_owned()));
    draft.into_iter().chain(doubts::of_path(file)).collect()
}
