//! Remembers that an index which is read in place has failed, whichever call found that out.

use std::io;
use std::sync::{Arc, OnceLock};

#[derive(Clone, Default)]
pub struct Damage(Arc<OnceLock<String>>);

impl Damage {
    pub(super) fn noting<T>(&self, read: anyhow::Result<T>) -> io::Result<T> {
        read.map_err(|error| io::Error::other(&**self.0.get_or_init(|| format!("{error:#}"))))
    }

    /// The first failure, if there has been one.
    pub fn found(&self) -> Option<&str> {
        self.0.get().map(String::as_str)
    }
}
