//! Reads model.safetensors piece by piece, so that the vocabulary table stays on disk.

use super::folder::hash;
use anyhow::{Context, Result, bail, ensure};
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
struct Tensor {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: (u64, u64),
}

pub struct Weights {
    file: File,
    start: u64,
    entries: FxHashMap<String, Tensor>,
    /// A sum, so that the order in which threads load the tensors does not matter.
    hash: AtomicU64,
}

#[derive(Clone, Copy)]
enum Format {
    F32,
    /// The upper half of an F32.
    Bf16,
}

impl Format {
    fn bytes(self) -> usize {
        match self {
            Self::F32 => 4,
            Self::Bf16 => 2,
        }
    }
}

/// A matrix left on disk.
pub struct Table {
    name: &'static str,
    offset: u64,
    format: Format,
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
        let entries: FxHashMap<String, Tensor> =
            serde_json::from_slice(&header).context(damaged)?;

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
        let (offset, format) = self.locate(name, shape)?;
        let bytes = self.bytes(name, offset, shape.iter().product::<usize>() * format.bytes())?;
        self.hash.fetch_add(hash(name, &bytes), Relaxed);
        floats(name, format, &bytes)
    }

    pub fn table(&self, name: &'static str, rows: usize, width: usize) -> Result<Table> {
        let (offset, format) = self.locate(name, &[rows, width])?;
        let table = Table { name, offset, format, rows, width };
        let mut sample = Vec::new();
        for row in (0..rows).step_by(rows.div_ceil(SAMPLED_ROWS).max(1)) {
            sample.extend(self.row_bytes(&table, row)?);
        }
        self.hash.fetch_add(hash(name, &sample), Relaxed);
        Ok(table)
    }

    pub fn row(&self, table: &Table, row: usize) -> Result<Vec<f32>> {
        floats(table.name, table.format, &self.row_bytes(table, row)?)
    }

    fn row_bytes(&self, table: &Table, row: usize) -> Result<Vec<u8>> {
        ensure!(row < table.rows, "{} in model.safetensors has no row {row}", table.name);
        let length = table.width * table.format.bytes();
        self.bytes(table.name, table.offset + (row * length) as u64, length)
    }

    fn locate(&self, name: &str, shape: &[usize]) -> Result<(u64, Format)> {
        let Tensor { dtype, shape: found, data_offsets: (from, to) } =
            self.entries.get(name).with_context(|| format!("model.safetensors has no {name}"))?;
        let format = match dtype.as_str() {
            "F32" => Format::F32,
            "BF16" => Format::Bf16,
            _ => bail!("{name} in model.safetensors is {dtype} instead of F32 or BF16"),
        };
        ensure!(found == shape, "{name} in model.safetensors is {found:?} instead of {shape:?}");
        let size = shape
            .iter()
            .try_fold(format.bytes() as u64, |size, side| size.checked_mul(*side as u64));
        let fits = size.and_then(|size| from.checked_add(size)) == Some(*to);
        ensure!(fits, "the offsets of {name} in model.safetensors are damaged");
        Ok((self.start + from, format))
    }

    fn bytes(&self, name: &str, offset: u64, length: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        let read = self.file.read_exact_at(&mut bytes, offset);
        read.with_context(|| format!("cannot read {name} from model.safetensors"))?;
        Ok(bytes)
    }
}

fn floats(name: &str, format: Format, bytes: &[u8]) -> Result<Vec<f32>> {
    let widen = |half: &[u8; 2]| f32::from_bits(u32::from(u16::from_le_bytes(*half)) << 16);
    let values: Vec<f32> = match format {
        Format::F32 => bytes.as_chunks().0.iter().map(|b| f32::from_le_bytes(*b)).collect(),
        Format::Bf16 => bytes.as_chunks().0.iter().map(widen).collect(),
    };
    // Unlike `all`, a fold has no early exit, so it is vectorised.
    let finite = values.iter().fold(true, |finite, value| finite & value.is_finite());
    ensure!(finite, "{name} in model.safetensors is damaged: it holds NaN or infinity");
    Ok(values)
}
