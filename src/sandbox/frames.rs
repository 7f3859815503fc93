//! How a process and its worker talk over a pipe: a tag, a length, and that many bytes.

use std::io::{self, Read, Write};

/// Of what a worker gives back in one frame.
pub const MAX_DATA_BYTES: usize = 1 << 16;

/// Part of a task's result.
pub const DATA: u8 = 0;
/// These three end a task.
pub const DONE: u8 = 1;
/// With the signal that ended the worker.
pub const FAILED: u8 = 2;
/// With the number of the error for which the supervisor stops.
pub const GAVE_UP: u8 = 3;

pub fn write(output: &mut impl Write, tag: u8, bytes: &[u8]) -> io::Result<()> {
    let [a, b, c, d] = u32::try_from(bytes.len()).map_err(io::Error::other)?.to_le_bytes();
    output.write_all(&[tag, a, b, c, d])?;
    output.write_all(bytes)
}

/// Adds a frame of at most `most` bytes to `bytes`, and returns its tag.
pub fn read(input: &mut impl Read, most: usize, bytes: &mut Vec<u8>) -> io::Result<u8> {
    let mut head = [0; 5];
    input.read_exact(&mut head)?;
    let [tag, length @ ..] = head;
    let length = u32::from_le_bytes(length) as usize;
    if length > most {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    bytes.try_reserve(length)?;
    if input.take(length as u64).read_to_end(bytes)? < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(tag)
}

/// Writes all that it is given as frames of data.
pub struct Framed<W>(pub W);

impl<W: Write> Write for Framed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let part = &bytes[..bytes.len().min(MAX_DATA_BYTES)];
        write(&mut self.0, DATA, part).map(|()| part.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
