//! The stored index's container: a magic line, a format version, then checksummed frames.

use anyhow::{Result, ensure};
use std::io::{Read, Write};

const MAGIC: &[u8; 16] = b"supportkb index\n";
const VERSION: u32 = 1;

pub struct Writer<W>(W);

impl<W: Write> Writer<W> {
    pub fn new(mut output: W) -> Result<Self> {
        output.write_all(&[&MAGIC[..], &VERSION.to_le_bytes()].concat())?;
        Ok(Self(output))
    }

    pub fn frame(&mut self, kind: u8, content: &[u8]) -> Result<()> {
        let head = [
            &[kind][..],
            &(content.len() as u64).to_le_bytes(),
            &checksum(kind, content).to_le_bytes(),
        ];
        self.0.write_all(&head.concat())?;
        self.0.write_all(content)?;
        Ok(self.0.flush()?)
    }
}

pub struct Reader<R> {
    input: R,
    content: Vec<u8>,
}

impl<R: Read> Reader<R> {
    pub fn new(input: R) -> Result<Self> {
        let mut reader = Self { input, content: Vec::new() };
        ensure!(reader.bytes()? == *MAGIC, "it is damaged: it does not start as an index does");
        let version = u32::from_le_bytes(reader.bytes()?);
        ensure!(
            version == VERSION,
            "it is damaged, or its format {version} is newer than this release"
        );
        Ok(reader)
    }

    pub fn frame(&mut self) -> Result<(u8, &[u8])> {
        let ([kind], length, stated) =
            (self.bytes()?, u64::from_le_bytes(self.bytes()?), u32::from_le_bytes(self.bytes()?));
        self.content.clear();
        self.content.shrink_to(1 << 20);
        self.content.reserve(length.min(16 << 20) as usize);
        // The length is not yet trusted, so past that the buffer grows only with what is there.
        self.input.by_ref().take(length).read_to_end(&mut self.content)?;
        ensure!(
            self.content.len() as u64 == length && checksum(kind, &self.content) == stated,
            "it is damaged: a checksum is wrong"
        );
        Ok((kind, &self.content))
    }

    fn bytes<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        ensure!(self.input.read_exact(&mut bytes).is_ok(), "it is damaged: it is cut short");
        Ok(bytes)
    }
}

fn checksum(kind: u8, content: &[u8]) -> u32 {
    let mut sum = crc32fast::Hasher::new_with_initial(kind.into());
    sum.update(content);
    sum.finalize()
}
