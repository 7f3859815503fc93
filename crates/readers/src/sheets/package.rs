//! The parts of a workbook's archive, for what the workbook library does not report.

use anyhow::{Context, Result};
use content::paths;
use content::text::pattern;
use regex::Regex;
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Cursor};
use std::sync::LazyLock;

pub struct Package<'a> {
    archive: zip::ZipArchive<Cursor<&'a [u8]>>,
    /// By name in lower case.
    parts: BTreeMap<String, usize>,
    /// The part of each sheet, in the workbook's order.
    sheets: Vec<Option<String>>,
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
        let mut parts = BTreeMap::new();
        for at in 0..archive.len() {
            let name =
                String::from_utf8_lossy(archive.by_index_raw(at)?.name_raw()).replace('\\', "/");
            parts.insert(name.to_lowercase(), at);
        }
        let mut book = Self { archive, parts, sheets: Vec::new() };
        let main = book
            .related("", "/officeDocument")?
            .into_values()
            .next()
            .unwrap_or("xl/workbook.xml".to_owned());
        let (related, mut sheets) = (book.related(&main, "/worksheet")?, Vec::new());
        book.each_tag(&main, |name, tag| {
            sheets.extend((name == "sheet").then(|| related.get(attribute(tag, "id")?).cloned()));
        })?;
        Ok(Self { sheets, ..book })
    }

    /// The name of its part.
    pub fn sheet(&self, at: usize) -> Result<String> {
        self.sheets.get(at).cloned().flatten().context("one of its sheets is missing")
    }

    /// The parts of one kind that `part` refers to, by id.
    pub fn related(&mut self, part: &str, kind: &str) -> Result<BTreeMap<String, String>> {
        let ((folder, name), mut found) = (paths::split(part), BTreeMap::new());
        self.each_tag(&format!("{folder}_rels/{name}.rels"), |_, tag| {
            if let [Some(id), Some(own), Some(target)] =
                ["Id", "Type", "Target"].map(|name| attribute(tag, name))
                && own.ends_with(kind)
            {
                let from =
                    if target.starts_with('/') || target.starts_with("xl/") { "" } else { folder };
                found.extend(paths::joined(from, target).map(|path| (id.to_owned(), path)));
            }
        })?;
        Ok(found)
    }

    /// A sheet is too large to hold as a tree.
    pub fn each_tag(&mut self, part: &str, mut visit: impl FnMut(&str, &str)) -> Result<()> {
        let Some(at) = self.parts.get(&part.to_lowercase()) else { return Ok(()) };
        for tag in BufReader::new(self.archive.by_index(*at)?).split(b'<') {
            let tag = tag?;
            let tag = String::from_utf8_lossy(&tag);
            let name = tag.split([' ', '\t', '\r', '\n', '/', '>']).next().unwrap_or_default();
            visit(name.rsplit(':').next().unwrap_or(name), &tag);
        }
        Ok(())
    }
}

pub fn attribute<'a>(tag: &'a str, name: &str) -> Option<&'a str> {
    static VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^\s*=\s*(?:"[^"]*"|'[^']*')"#));
    let starts =
        tag.match_indices(name).filter(|(at, _)| tag[..*at].ends_with([' ', '\t', '\n', ':']));
    let value = starts.take(8).find_map(|(at, _)| VALUE.find(&tag[at + name.len()..]))?;
    Some(value.as_str().trim_start().trim_start_matches('=').trim().trim_matches(['"', '\'']))
}

/// A row that states no number follows the one before it.
pub fn row_number(tag: &str, before: usize) -> usize {
    attribute(tag, "r").and_then(|own| own.trim().parse().ok()).unwrap_or(before.saturating_add(1))
}
