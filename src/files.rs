//! Files that an operator names.

use anyhow::{Result, ensure};
use std::io::Read;
use std::path::Path;

/// Reads a file that an operator names, and refuses one over `mebibytes`.
pub fn read_bounded(file: &Path, mebibytes: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(file)?.take((mebibytes << 20) + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= mebibytes << 20, "it is over the limit of {mebibytes} MiB");
    Ok(bytes)
}
