//! Each vector as one bit a number: whether the number is above the catalogue's mean. A query is
//! compared with these sketches many times faster than with the vectors, and nearly as well.

use super::vector::Vector;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The articles of so many sketches are then compared exactly.
const SHORTLIST: usize = 300;
/// Sums are kept as whole numbers of this many to one, which halves their tables.
const UNIT: f32 = 4096.0;

#[derive(Deserialize, Serialize)]
pub struct Sketches {
    mean: Vec<f32>,
    /// One sketch after another.
    bits: Vec<u8>,
    notes: Vec<Note>,
}

/// What the bits of one sketch leave out.
#[derive(Deserialize, Serialize)]
struct Note {
    /// The place of its article.
    place: u32,
    /// What one bit counts for. It makes the estimate exact for a query that is the vector itself.
    step: f32,
    /// The part of the cosine that comes from the query's likeness to the mean.
    offset: f32,
}

impl Sketches {
    /// `articles` has the vectors of each place.
    pub fn of(articles: &[&[Arc<Vector>]]) -> Self {
        let (mut vectors, mut seen) = (Vec::new(), FxHashSet::default());
        for (place, own) in (0..).zip(articles) {
            seen.clear();
            let distinct = own.iter().filter(|vector| seen.insert(vector.to_bytes()));
            vectors.extend(distinct.map(|vector| (place, vector)));
        }
        let mut mean = vec![0.0; vectors.first().map_or(0, |(_, first)| first.numbers().len())];
        for (_, vector) in &vectors {
            mean.iter_mut().zip(vector.numbers()).for_each(|(sum, number)| *sum += number);
        }
        mean.iter_mut().for_each(|sum| *sum /= vectors.len() as f32);
        let (mut bits, mut notes) = (Vec::new(), Vec::new());
        for (place, vector) in vectors {
            let apart = from_the_mean(vector, &mean);
            let byte =
                |eight: &[f32]| eight.iter().rfold(0, |byte, own| byte << 1 | u8::from(*own > 0.0));
            bits.extend(apart.chunks(8).map(byte));
            let [squares, sizes, offset] =
                apart.iter().zip(&mean).fold([0.0; 3], |sums, (own, mean)| {
                    [sums[0] + own * own, sums[1] + own.abs(), sums[2] + own * mean]
                });
            notes.push(Note { place, step: squares / f32::max(sizes, f32::MIN_POSITIVE), offset });
        }
        Self { mean, bits, notes }
    }

    pub fn len(&self) -> usize {
        self.notes.len()
    }

    /// The places of the articles whose sketches are nearest to the query, sorted.
    pub fn shortlist(&self, query: &Vector) -> Vec<usize> {
        let tables = Vec::from_iter(from_the_mean(query, &self.mean).chunks(8).map(sums_by_byte));
        let (mut best, mut floor) = (Vec::new(), f32::NEG_INFINITY);
        let narrow = |best: &mut Vec<(f32, u32)>| {
            let by_estimate = |left: &(f32, u32), right: &(f32, u32)| right.0.total_cmp(&left.0);
            let floor = best.select_nth_unstable_by(SHORTLIST, by_estimate).1.0;
            best.truncate(SHORTLIST);
            floor
        };
        for (bits, note) in self.bits.chunks(tables.len().max(1)).zip(&self.notes) {
            let sum = sum_of(bits, &tables);
            let estimate = sum as f32 / UNIT * note.step + note.offset;
            if estimate > floor {
                best.push((estimate, note.place));
                floor = if best.len() == 2 * SHORTLIST { narrow(&mut best) } else { floor };
            }
        }
        if best.len() > SHORTLIST {
            narrow(&mut best);
        }
        let mut places = Vec::from_iter(best.into_iter().map(|(_, place)| place as usize));
        places.sort_unstable();
        places.dedup();
        places
    }
}

fn from_the_mean(vector: &Vector, mean: &[f32]) -> Vec<f32> {
    vector.numbers().zip(mean).map(|(number, mean)| number - mean).collect()
}

/// Eight bytes at a time, which the compiler unrolls. Most of a search is spent here.
fn sum_of(bits: &[u8], tables: &[[i16; 256]]) -> i32 {
    let add =
        |sum: i32, (byte, table): (&u8, &[i16; 256])| sum + i32::from(table[usize::from(*byte)]);
    let ((eights, rest), (their_tables, other_tables)) =
        (bits.as_chunks::<8>(), tables.as_chunks::<8>());
    let each = eights
        .iter()
        .zip(their_tables)
        .map(|(bytes, tables)| bytes.iter().zip(tables).fold(0, add));
    rest.iter().zip(other_tables).fold(each.sum(), add)
}

/// For each byte of bits, the sum of eight numbers of the query, each with the sign of its bit.
fn sums_by_byte(numbers: &[f32]) -> [i16; 256] {
    std::array::from_fn(|byte| {
        let signed = numbers
            .iter()
            .enumerate()
            .map(|(at, own)| if byte >> at & 1 == 1 { *own } else { -own });
        (signed.sum::<f32>() * UNIT) as i16
    })
}
