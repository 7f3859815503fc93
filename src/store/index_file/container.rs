//! The file's outer layout: a header, named parts with a checksum for each page, a table of
//! contents and a trailer. The table comes last, so that a build writes in one pass.
//!
//! The table vouches for a part's page checksums, and those for its pages. So a file that is cut or
//! overwritten while it is open gives errors, and never the bytes of another index.

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{BufWriter, ErrorKind, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

const MAGIC: &[u8; 16] = b"supportkb index\n";
const FORMAT: u32 = 2;
const HEADER_BYTES: usize = 20;
const TRAILER_BYTES: usize = 8;
pub const PAGE_BYTES: usize = 4096;
/// Enough for a thousand segments.
const MAX_TABLE_BYTES: usize = 1 << 20;

/// One line of the table of contents.
#[derive(Clone, Deserialize, Serialize)]
struct Extent {
    /// It starts with the part's kind, as in `articles/offsets`.
    name: String,
    offset: u64,
    length: usize,
    /// Of the pages' checksums, which follow the content.
    checksum: u32,
}

/// An index that may be sound, but that another release laid out.
#[derive(Debug)]
pub struct OtherFormat(u32);

impl std::error::Error for OtherFormat {}

impl std::fmt::Display for OtherFormat {
    fn fmt(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let age = if self.0 < FORMAT { "outdated" } else { "newer than this release" };
        write!(output, "its format {} is {age}, and only format {FORMAT} is read", self.0)
    }
}

pub struct Writer<W: Write> {
    output: BufWriter<W>,
    written: usize,
    table: Vec<Extent>,
}

impl<W: Write> Writer<W> {
    pub fn new(output: W) -> Result<Self> {
        let output = BufWriter::with_capacity(64 * PAGE_BYTES, output);
        let mut writer = Self { output, written: 0, table: Vec::new() };
        writer.put(MAGIC)?;
        writer.put(&FORMAT.to_le_bytes())?;
        Ok(writer)
    }

    pub fn part(&mut self, name: &str, content: &[u8]) -> Result<()> {
        self.part_in_pieces(name, [Ok(content)])
    }

    /// One value as a whole part, for [`Part::decode`].
    pub fn encode(&mut self, name: &str, value: &impl Serialize) -> Result<()> {
        self.part(name, &postcard::to_allocvec(value)?)
    }

    /// For a part that is too large to hold whole.
    pub fn part_in_pieces(
        &mut self,
        name: &str,
        pieces: impl IntoIterator<Item = Result<impl AsRef<[u8]>>>,
    ) -> Result<()> {
        let offset = self.written.next_multiple_of(PAGE_BYTES);
        self.put(&[0; PAGE_BYTES][..offset - self.written])?;
        let (mut page, mut checksums) = (crc32fast::Hasher::new(), Vec::new());
        for piece in pieces {
            let piece = piece?;
            let mut rest = piece.as_ref();
            while !rest.is_empty() {
                let room = PAGE_BYTES - self.written % PAGE_BYTES;
                let (now, later) = rest.split_at(room.min(rest.len()));
                self.put(now)?;
                page.update(now);
                if now.len() == room {
                    checksums.extend(std::mem::take(&mut page).finalize().to_le_bytes());
                }
                rest = later;
            }
        }
        let length = self.written - offset;
        if !length.is_multiple_of(PAGE_BYTES) {
            checksums.extend(page.finalize().to_le_bytes());
        }
        let checksum = crc32fast::hash(&checksums);
        self.table.push(Extent { name: name.to_owned(), offset: offset as u64, length, checksum });
        self.put(&checksums)
    }

    pub fn finish(self) -> Result<()> {
        let table = serde_json::to_vec(&self.table)?;
        self.finish_with(&table)
    }

    pub fn finish_with(mut self, table: &[u8]) -> Result<()> {
        self.put(table)?;
        self.put(&u32::try_from(table.len())?.to_le_bytes())?;
        self.put(&crc32fast::hash(table).to_le_bytes())?;
        Ok(self.output.flush()?)
    }

    fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.written += bytes.len();
        Ok(self.output.write_all(bytes)?)
    }
}

pub struct Reader {
    file: Arc<File>,
    /// Each lies inside the file, so its length is safe to allocate.
    table: Vec<Extent>,
}

impl Reader {
    /// Reads the header and the table of contents, and no part.
    pub fn open(file: File) -> Result<Self> {
        let mut header = [0; HEADER_BYTES];
        fill(&file, 0, &mut header)?;
        let [magic @ .., a, b, c, d] = header;
        ensure!(magic == *MAGIC, "it is damaged: it does not start as an index does");
        match u32::from_le_bytes([a, b, c, d]) {
            FORMAT => {}
            0 => bail!("it is damaged: it names no format"),
            other => bail!(OtherFormat(other)),
        }
        let (table, start) = read_table(&file)?;
        for extent in &table {
            let end =
                extent.offset as u128 + extent.length as u128 + extent.checksum_bytes() as u128;
            ensure!(end <= start.into(), "it is damaged: a part lies outside it");
        }
        Ok(Self { file: Arc::new(file), table })
    }

    /// In the order of their writing.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.table.iter().map(|extent| extent.name.as_str())
    }

    /// Reads the part's page checksums, and none of its pages.
    pub fn part(&self, name: &str) -> Result<Part> {
        let extent = self.table.iter().find(|extent| extent.name == name);
        let extent = extent.with_context(|| format!("it is damaged: it has no part {name:?}"))?;
        let mut checksums = vec![0; extent.checksum_bytes()];
        fill(&self.file, extent.offset + extent.length as u64, &mut checksums)?;
        ensure!(crc32fast::hash(&checksums) == extent.checksum, extent.damage());
        Ok(Part { file: self.file.clone(), extent: extent.clone(), checksums })
    }

    /// Checks every page of every part.
    pub fn verify(&self) -> Result<()> {
        let (step, mut buffer) = (64 * PAGE_BYTES, Vec::new());
        for name in self.names() {
            let part = self.part(name)?;
            for start in (0..part.length()).step_by(step) {
                part.read(start..part.length().min(start + step), &mut buffer)?;
            }
        }
        Ok(())
    }
}

pub struct Part {
    file: Arc<File>,
    extent: Extent,
    checksums: Vec<u8>,
}

impl Part {
    pub fn length(&self) -> usize {
        self.extent.length
    }

    /// Reads and checks only the pages that `span` touches.
    pub fn read<'b>(&self, span: Range<usize>, buffer: &'b mut Vec<u8>) -> Result<&'b [u8]> {
        ensure!(span.start <= span.end && span.end <= self.length(), self.damage());
        let first_page = span.start / PAGE_BYTES;
        let start = first_page * PAGE_BYTES;
        let length = span.end.next_multiple_of(PAGE_BYTES).min(self.length()) - start;
        // It never shrinks, so that it is not zeroed again for each read.
        if buffer.len() < length {
            *buffer = vec![0; length];
        }
        let buffer = &mut buffer[..length];
        fill(&self.file, self.extent.offset + start as u64, buffer)?;
        let stated = &self.checksums.as_chunks().0[first_page..];
        for (page, stated) in buffer.chunks(PAGE_BYTES).zip(stated) {
            ensure!(crc32fast::hash(page) == u32::from_le_bytes(*stated), self.damage());
        }
        Ok(&buffer[span.start - start..span.end - start])
    }

    pub fn whole(&self) -> Result<Vec<u8>> {
        let mut content = Vec::new();
        self.read(0..self.length(), &mut content)?;
        Ok(content)
    }

    /// The whole part as one value.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T> {
        postcard::from_bytes(&self.whole()?).with_context(|| self.damage())
    }

    /// What to say when the content is not as it was written.
    pub fn damage(&self) -> String {
        self.extent.damage()
    }
}

impl Extent {
    fn checksum_bytes(&self) -> usize {
        size_of::<u32>() * self.length.div_ceil(PAGE_BYTES)
    }

    fn damage(&self) -> String {
        format!("it is damaged in its part {:?}", self.name)
    }
}

/// The table of contents, and the offset at which it starts.
fn read_table(file: &File) -> Result<(Vec<Extent>, u64)> {
    const DAMAGE: &str = "it is damaged: it is cut short, or its table of contents has changed";
    let end = file.metadata()?.len().checked_sub(TRAILER_BYTES as u64).context(DAMAGE)?;
    let mut trailer = [[0; 4]; 2];
    fill(file, end, trailer.as_flattened_mut())?;
    let [length, checksum] = trailer.map(u32::from_le_bytes);
    let start = end.checked_sub(length.into()).context(DAMAGE)?;
    ensure!(length as usize <= MAX_TABLE_BYTES, DAMAGE);
    let mut table = vec![0; length as usize];
    fill(file, start, &mut table)?;
    ensure!(crc32fast::hash(&table) == checksum, DAMAGE);
    Ok((serde_json::from_slice(&table).ok().context(DAMAGE)?, start))
}

fn fill(file: &File, offset: u64, buffer: &mut [u8]) -> Result<()> {
    match file.read_exact_at(buffer, offset) {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
            bail!("it is damaged: it is cut short")
        }
        result => result.context("it cannot be read"),
    }
}
