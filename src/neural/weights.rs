//! Reads model.safetensors piece by piece, so that the vocabulary table stays on disk.

use super::files::hash;
use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const LARGEST_HEADER: u64 = 1 << 20;
const SAMPLED_ROWS: usize = 1024;

/// The defaults let the header's `__metadata__` entry pass as an empty tensor.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: (u64, u64),
}

pub struct Weights {
    file: File,
    start: u64,
    entries: FxHashMap<String, Entry>,
    /// A sum, so that the order in which threads load the tensors does not matter.
    hash: AtomicU64,
}

/// A matrix left on disk.
pub struct Table {
    name: &'static str,
    offset: u64,
    rows: usize,
    width: usize,
}

impl Weights {
    pub fn new(file: File) -> Result<Self> {
        let damaged = "the header of model.safetensors is damaged";
        let mut length = [0; 8];
        file.read_exact_at(&mut length, 0).context(damaged)?;
        let length = u64::from_le_bytes(length);
        ensure!(length <= LARGEST_HEADER, "{damaged}, or the file is only a Git LFS pointer");
        let mut header = vec![0; length as usize];
        file.read_exact_at(&mut header, 8).context(damaged)?;
        let entries: FxHashMap<String, Entry> = serde_json::from_slice(&header).context(damaged)?;

        let (start, size) = (8 + length, file.metadata()?.len());
        let end = entries.values().map(|entry| entry.data_offsets.1).max().unwrap_or(0);
        let expected = start.saturating_add(end);
        ensure!(size == expected, "model.safetensors has {size} bytes instead of {expected}");
        // The header fixes the file's size, so its hash covers that too.
        Ok(Self { file, start, entries, hash: hash("header", &header).into() })
    }

    /// A hash of the header, of each tensor loaded so far, and of a sample of each table.
    pub fn hash(&self) -> u64 {
        self.hash.load(Relaxed)
    }

    pub fn has(&self, name: &str) -> bool {
        self.entries.contains_key(name)
    }

    pub fn tensor(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let bytes = self.bytes(name, self.locate(name, shape)?, shape.iter().product())?;
        self.hash.fetch_add(hash(name, &bytes), Relaxed);
        floats(name, &bytes)
    }

    pub fn table(&self, name: &'static str, rows: usize, width: usize) -> Result<Table> {
        let table = Table { name, offset: self.locate(name, &[rows, width])?, rows, width };
        let mut sample = Vec::new();
        for row in (0..rows).step_by(rows.div_ceil(SAMPLED_ROWS).max(1)) {
            sample.extend(self.row_bytes(&table, row)?);
        }
        self.hash.fetch_add(hash(name, &sample), Relaxed);
        Ok(table)
    }

    pub fn row(&self, table: &Table, row: usize) -> Result<Vec<f32>> {
        floats(table.name, &self.row_bytes(table, row)?)
    }

    fn row_bytes(&self, table: &Table, row: usize) -> Result<Vec<u8>> {
        ensure!(row < table.rows, "{} in model.safetensors has no row {row}", table.name);
        self.bytes(table.name, table.offset + (row * table.width * 4) as u64, table.width)
    }

    fn locate(&self, name: &str, shape: &[usize]) -> Result<u64> {
        let Entry { dtype, shape: found, data_offsets: (from, to) } =
            self.entries.get(name).with_context(|| format!("model.safetensors has no {name}"))?;
        ensure!(
            dtype == "F32" && found == shape,
            "{name} in model.safetensors is {dtype} {found:?} instead of F32 {shape:?}"
        );
        let size = shape.iter().try_fold(4, |size: u64, side| size.checked_mul(*side as u64));
        let fits = size.and_then(|size| from.checked_add(size)) == Some(*to);
        ensure!(fits, "the offsets of {name} in model.safetensors are damaged");
        Ok(self.start + from)
    }

    fn bytes(&self, name: &str, offset: u64, count: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; count * 4];
        let read = self.file.read_exact_at(&mut bytes, offset);
        read.with_context(|| format!("cannot read {name} from model.safetensors"))?;
        Ok(bytes)
    }
}

fn floats(name: &str, bytes: &[u8]) -> Result<Vec<f32>> {
    let values: Vec<f32> = bytes.as_chunks().0.iter().map(|b| f32::from_le_bytes(*b)).collect();
    // Unlike `all`, a fold has no early exit, so it is vectorised.
    let finite = values.iter().fold(true, |finite, value| finite & value.is_finite());
    ensure!(finite, "{name} in model.safetensors is damaged: it holds NaN or infinity");
    Ok(values)
}
