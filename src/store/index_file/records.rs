//! A list of records, as two parts: the records one after another, and the offsets between them.
//! So any record can be found by its number, and read and checked alone.

use super::container::{Part, Reader, Writer};
use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::io::Write;
use std::ops::Range;

/// When all are wanted. Each read takes the pages at its edges a second time.
const RECORDS_A_READ: usize = 256;
const FEW_RECORDS: usize = 30_000;
const OFFSET_BYTES: usize = size_of::<u64>();

pub fn write<T: Serialize>(
    output: &mut Writer<impl Write>,
    kind: &str,
    records: impl Iterator<Item = Result<T>>,
) -> Result<()> {
    let (mut offsets, mut end) = (vec![[0; OFFSET_BYTES]], 0);
    let encoded = records.map(|record| {
        let bytes = postcard::to_allocvec(&record?)?;
        end += bytes.len() as u64;
        offsets.push(end.to_le_bytes());
        Ok(bytes)
    });
    output.part_in_pieces(&format!("{kind}/records"), encoded)?;
    output.part(&format!("{kind}/offsets"), offsets.as_flattened())
}

pub struct Records {
    records: Part,
    offsets: Part,
    /// A copy of `offsets`, which saves one read in two.
    held_offsets: Option<Vec<u8>>,
}

impl Records {
    pub fn open(index: &Reader, kind: &str) -> Result<Self> {
        Ok(Self {
            records: index.part(&format!("{kind}/records"))?,
            offsets: index.part(&format!("{kind}/offsets"))?,
            held_offsets: None,
        })
    }

    pub fn holding_offsets(self) -> Result<Self> {
        Ok(Self { held_offsets: Some(self.offsets.whole()?), ..self })
    }

    /// For a list that every search reads. Holding the offsets of a long one would delay the start.
    pub fn for_searching(self) -> Result<Self> {
        if self.count() <= FEW_RECORDS { self.holding_offsets() } else { Ok(self) }
    }

    pub fn count(&self) -> usize {
        (self.offsets.length() / OFFSET_BYTES).saturating_sub(1)
    }

    pub fn get<T: DeserializeOwned>(&self, number: usize) -> Result<T> {
        let mut buffer = Vec::new();
        let bytes = self.bytes(number..number.saturating_add(1), &mut buffer)?;
        postcard::from_bytes(bytes).with_context(|| self.records.damage())
    }

    /// Visits every record in order, with few of them in memory at a time.
    pub fn for_each<T: DeserializeOwned>(
        &self,
        mut visit: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let mut buffer = Vec::new();
        for first in (0..self.count()).step_by(RECORDS_A_READ) {
            let numbers = first..self.count().min(first + RECORDS_A_READ);
            let mut rest = self.bytes(numbers.clone(), &mut buffer)?;
            for _ in numbers {
                let record;
                (record, rest) =
                    postcard::take_from_bytes(rest).with_context(|| self.records.damage())?;
                visit(record)?;
            }
        }
        Ok(())
    }

    fn bytes<'a>(&self, numbers: Range<usize>, buffer: &'a mut Vec<u8>) -> Result<&'a [u8]> {
        ensure!(numbers.end <= self.count(), self.records.damage());
        let rows = numbers.start * OFFSET_BYTES..(numbers.end + 1) * OFFSET_BYTES;
        let offsets = match &self.held_offsets {
            Some(held) => held[rows].as_chunks().0,
            None => self.offsets.read(rows, buffer)?.as_chunks().0,
        };
        let [start, end] = [0, numbers.len()].map(|at| u64::from_le_bytes(offsets[at]) as usize);
        self.records.read(start..end, buffer)
    }
}
