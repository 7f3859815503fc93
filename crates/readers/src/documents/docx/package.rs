//! The zip archive, and the relations that lead from one part to another.

use super::xml::{Element, Result, elements, parse};
use std::collections::{BTreeMap, BTreeSet};
use std::io::{Cursor, Read};
use zip::ZipArchive;

/// Of the parts that are read. Pictures are never unpacked.
const MAX_UNPACKED_MIB: u64 = 32;
/// A folder's name is copied into the path of every part that is related from it.
const MAX_NAME_BYTES: usize = 255;
const OLE_HEADER: &[u8] = b"\xD0\xCF\x11\xE0";
pub const NOT_WORD: &str =
    "it is not a Word document, whatever its name; save it from Word as .docx";
const DAMAGED: &str = "it is cut short or damaged; copy it again, or save it again from Word";
const ENCRYPTED: &str = "it is encrypted; save a copy without the password or protecting label";

pub struct Relation {
    kind: String,
    pub target: String,
}

#[derive(Default)]
pub struct Relations {
    folder: String,
    pub by_id: BTreeMap<String, Relation>,
}

pub struct Part {
    pub xml: String,
    pub relations: Relations,
}

pub struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// In lower case, since Word ignores the case of part names.
    names: BTreeMap<String, usize>,
    room: u64,
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        if bytes.starts_with(OLE_HEADER) {
            let stream: Vec<u8> =
                "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes).collect();
            let is_encrypted = bytes.windows(stream.len()).any(|window| window == stream);
            let old = "it is an old .doc file under a new name; save it from Word as .docx";
            return Err(if is_encrypted { ENCRYPTED } else { old }.to_owned());
        }
        if !bytes.starts_with(b"PK") {
            return Err(
                "it is not a zip archive, as every .docx is; save it from Word as .docx".to_owned()
            );
        }
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|_| DAMAGED)?;
        let mut names = BTreeMap::new();
        for at in 0..archive.len() {
            let entry = archive.by_index_raw(at).map_err(|_| DAMAGED)?;
            if entry.encrypted() {
                return Err(ENCRYPTED.to_owned());
            }
            if entry.name_raw().len() > MAX_NAME_BYTES {
                continue;
            }
            // With two parts of one name, Word might show the other.
            if names.insert(resolve("", &String::from_utf8_lossy(entry.name_raw())), at).is_some() {
                return Err(DAMAGED.to_owned());
            }
        }
        Ok(Self { archive, names, room: MAX_UNPACKED_MIB << 20 })
    }

    /// Of the part at `path`, or of the package if that is empty.
    pub fn relations(&mut self, path: &str) -> Result<Relations> {
        let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
        let mut relations = Relations { folder: folder.to_owned(), ..Relations::default() };
        let Some(xml) = self.text(&resolve(folder, &format!("_rels/{file}.rels")))? else {
            return Ok(relations);
        };
        for node in elements(parse(&xml)?.root_element()) {
            let attr = |name| node.attr(name).unwrap_or_default();
            let kind = attr("Type").rsplit('/').next().unwrap_or_default().to_owned();
            relations.by_id.insert(
                attr("Id").to_owned(),
                Relation { kind, target: attr("Target").to_owned() },
            );
        }
        Ok(relations)
    }

    /// A part that is named but absent is an error: it may have hidden text, or said "Draft".
    pub fn parts(&mut self, from: &Relations, kinds: &[&str]) -> Result<Vec<Part>> {
        let wanted = from.by_id.values().filter(|relation| kinds.contains(&relation.kind.as_str()));
        let paths: BTreeSet<_> =
            wanted.map(|relation| resolve(&from.folder, &relation.target)).collect();
        let read = |path: &String| {
            Ok(Part { xml: self.text(path)?.ok_or(DAMAGED)?, relations: self.relations(path)? })
        };
        paths.iter().map(read).collect()
    }

    fn text(&mut self, path: &str) -> Result<Option<String>> {
        let Some(&at) = self.names.get(path) else { return Ok(None) };
        let entry = self.archive.by_index(at).map_err(|_| DAMAGED)?;
        let mut bytes = Vec::new();
        entry.take(self.room + 1).read_to_end(&mut bytes).map_err(|_| DAMAGED)?;
        self.room = self.room.checked_sub(bytes.len() as u64).ok_or_else(|| {
            format!("it unpacks to over {MAX_UNPACKED_MIB} MiB, not counting pictures; split it up")
        })?;
        let wide = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
            char::decode_utf16(bytes.as_chunks().0.iter().copied().map(unit))
                .map(|c| c.ok())
                .collect()
        };
        let text = match bytes.as_slice() {
            [0xFF, 0xFE, rest @ ..] => wide(rest, u16::from_le_bytes),
            [0xFE, 0xFF, rest @ ..] => wide(rest, u16::from_be_bytes),
            _ => String::from_utf8(bytes).ok(),
        };
        Ok(Some(text.ok_or(DAMAGED)?))
    }
}

fn resolve(folder: &str, target: &str) -> String {
    let folder = if target.starts_with('/') { "" } else { folder };
    let mut steps = Vec::new();
    for step in folder.split('/').chain(target.split(['/', '\\'])) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    steps.join("/").to_ascii_lowercase()
}
