//! Finds articles by their id or by their whole title, with one read of a hash table.

use crate::search::analysis;
use crate::search::table::Table;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;

const NAMES_A_BUCKET: usize = 16;

/// Hashes, each with the place of an article that has it.
pub type Bucket = Vec<(u64, u32)>;

pub fn of_id(id: &str) -> u64 {
    hash(("id", id))
}

pub fn of_title(title: &str) -> u64 {
    hash(("title", &analysis::plain_title(title)))
}

fn hash(name: (&str, &str)) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(name)
}

/// `names` has those of each place, in order.
pub fn table(names: impl ExactSizeIterator<Item = [u64; 2]>) -> Table<Bucket> {
    let count = 2 * names.len() / NAMES_A_BUCKET + 1;
    let mut buckets = vec![Bucket::new(); count];
    for (place, own) in (0..).zip(names) {
        own.into_iter().for_each(|name| buckets[name as usize % count].push((name, place)));
    }
    Table::Held(buckets)
}

/// In order.
pub fn places(table: &Table<Bucket>, name: u64) -> io::Result<Vec<usize>> {
    let bucket = table.get(name as usize % table.len().max(1))?;
    Ok(bucket.iter().filter(|(own, _)| *own == name).map(|(_, place)| *place as usize).collect())
}
