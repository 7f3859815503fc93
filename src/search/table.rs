//! A list whose rows are in memory, or are read from the stored index one at a time.

use std::borrow::Cow;
use std::io;

/// A stored row is not kept once it is read, so memory does not grow with what has been asked.
pub enum Table<T> {
    Held(Vec<T>),
    Stored { count: usize, read: Box<dyn Fn(usize) -> io::Result<T> + Send + Sync> },
}

impl<T: Clone> Table<T> {
    pub fn len(&self) -> usize {
        match self {
            Self::Held(rows) => rows.len(),
            Self::Stored { count, .. } => *count,
        }
    }

    pub fn get(&self, at: usize) -> io::Result<Cow<'_, T>> {
        let row = match self {
            Self::Held(rows) => rows.get(at).map(Cow::Borrowed),
            Self::Stored { count, read } => {
                (at < *count).then(|| read(at)).transpose()?.map(Cow::Owned)
            }
        };
        row.ok_or_else(|| io::Error::other("the index names a row that it does not have"))
    }

    pub fn iter(&self) -> impl Iterator<Item = io::Result<Cow<'_, T>>> {
        (0..self.len()).map(|at| self.get(at))
    }

    /// How many rows come before the first that fails `is_before`.
    pub fn partition_point(&self, is_before: impl Fn(&T) -> bool) -> io::Result<usize> {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low.midpoint(high);
            (low, high) =
                if is_before(&*self.get(middle)?) { (middle + 1, high) } else { (low, middle) };
        }
        Ok(low)
    }
}
