//! The fuzz target. Checksums would refuse nearly all random input before it is decoded, so the
//! input is also wrapped in right ones.

use super::container::{Reader, Writer};
use super::records::Records;
use super::{ARTICLES, Damage, FILES, guarded, load_files, records, segments, vectors};
use crate::store::file_cache::CachedFile;
use anyhow::{Result, ensure};
use rustix::fs::{MemfdFlags, memfd_create};
use std::fs::File;
use std::io::Write;

pub fn fuzz_index(input: &[u8]) -> Result<()> {
    if let Ok(index) = Reader::open(in_memory(input)?) {
        drop((index.verify(), vectors::read(&index), load_files(&index)));
        drop(guarded(|| segments::load(&index).and(segments::open(&index, &Damage::default()))));
    }
    as_table_of_contents(input)?;
    as_parts(input)?;
    as_damage(input)
}

pub(super) fn in_memory(content: &[u8]) -> Result<File> {
    let mut file = File::from(memfd_create("index", MemfdFlags::CLOEXEC)?);
    file.write_all(content)?;
    Ok(file)
}

pub(super) fn written(
    write: impl FnOnce(&mut Writer<&mut Vec<u8>>) -> Result<()>,
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut output = Writer::new(&mut bytes)?;
    write(&mut output)?;
    output.finish()?;
    Ok(bytes)
}

fn as_table_of_contents(input: &[u8]) -> Result<()> {
    let mut bytes = Vec::new();
    let mut output = Writer::new(&mut bytes)?;
    output.part("a", input)?;
    output.finish_with(input)?;
    drop(Reader::open(in_memory(&bytes)?).and_then(|index| index.verify()));
    Ok(())
}

/// As vectors, as one record, and as the offsets of records.
fn as_parts(input: &[u8]) -> Result<()> {
    let one_record = [0, input.len() as u64].map(u64::to_le_bytes);
    for offsets in [one_record.as_flattened(), input] {
        let bytes = written(|output| {
            output.part(vectors::PART, input)?;
            [ARTICLES, FILES].iter().try_for_each(|kind| {
                output.part(&format!("{kind}/records"), input)?;
                output.part(&format!("{kind}/offsets"), offsets)
            })
        })?;
        let index = Reader::open(in_memory(&bytes)?)?;
        ensure!(index.part(vectors::PART)?.whole()? == input, "a part came back changed");
        drop((vectors::read(&index), load_files(&index)));
        drop(Records::open(&index, FILES)?.for_each(|_: (String, CachedFile, usize)| Ok(())));
    }
    Ok(())
}

/// The input names a byte of a sound index to change. What is then read is right, or refused.
fn as_damage(input: &[u8]) -> Result<()> {
    let Some([low, high, change]) = input.last_chunk().copied() else { return Ok(()) };
    let sound = Vec::from_iter((0..40).map(|number| format!("{number:0200}")));
    let mut bytes = written(|output| records::write(output, ARTICLES, sound.iter().map(Ok)))?;
    let at = usize::from(u16::from_le_bytes([low, high])) % bytes.len();
    bytes[at] ^= change;
    let mut found = Vec::<String>::new();
    let read = Reader::open(in_memory(&bytes)?).and_then(|index| {
        Records::open(&index, ARTICLES)?.for_each(|record| {
            found.push(record);
            Ok(())
        })
    });
    ensure!(sound.starts_with(&found) && (read.is_err() || found == sound), "damage was served");
    Ok(())
}
