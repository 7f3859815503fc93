//! The search segments: each one's entries, and tantivy's files as they are.

use super::container::{Part, Reader, Writer};
use super::damage::Damage;
use super::records::{self, Records};
use crate::search::{Inverted, Segment};
use anyhow::Result;
use rustc_hash::FxHashMap;
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tantivy::HasLen;
use tantivy::directory::error::{DeleteError, OpenReadError, OpenWriteError};
use tantivy::directory::{Directory, FileHandle, OwnedBytes, WatchCallback, WatchHandle, WritePtr};

pub fn write(output: &mut Writer<impl Write>, segments: &[Arc<Segment>]) -> Result<()> {
    for (number, segment) in segments.iter().enumerate() {
        records::write(output, &entries_list(number), segment.entries.iter().map(Ok))?;
        for (name, content) in segment.files()? {
            output.part(&format!("segments/{number}/files/{name}"), &content)?;
        }
    }
    Ok(())
}

/// Into memory, where they no longer depend on the file.
pub fn load(index: &Reader) -> Result<Vec<Arc<Segment>>> {
    let load = |number| {
        let files = files(index, number).map(|(name, part)| Ok((name, part?.whole()?)));
        let mut entries = Vec::new();
        Records::open(index, &entries_list(number))?.for_each(|entry| {
            entries.push(entry);
            Ok(())
        })?;
        Segment::from_files(files, entries).map(Arc::new)
    };
    numbers(index).map(load).collect()
}

/// For searching in place.
pub fn open(index: &Reader, damage: &Damage) -> Result<Vec<Arc<Inverted>>> {
    let open = |number| {
        let file = |(name, part): (&str, Result<Part>)| {
            Ok((name.into(), Arc::new(InPlace(part?, damage.clone()))))
        };
        Inverted::open(Folder(files(index, number).map(file).collect::<Result<_>>()?)).map(Arc::new)
    };
    numbers(index).map(open).collect()
}

fn entries_list(number: usize) -> String {
    format!("segments/{number}/entries")
}

fn numbers(index: &Reader) -> impl Iterator<Item = usize> {
    (0..).take_while(|number| index.names().any(|name| name.starts_with(&entries_list(*number))))
}

fn files(index: &Reader, number: usize) -> impl Iterator<Item = (&str, Result<Part>)> {
    let folder = format!("segments/{number}/files/");
    index.names().filter_map(move |name| Some((name.strip_prefix(&folder)?, index.part(name))))
}

/// One of tantivy's files. It is not mapped into memory, since a mapped file that is cut short
/// kills the process, and one that is overwritten changes under a checksum that has passed.
struct InPlace(Part, Damage);

impl std::fmt::Debug for InPlace {
    fn fmt(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        output.write_str("a part of the stored index")
    }
}

impl HasLen for InPlace {
    fn len(&self) -> usize {
        self.0.length()
    }
}

impl FileHandle for InPlace {
    fn read_bytes(&self, span: Range<usize>) -> io::Result<OwnedBytes> {
        let (start, mut pages) = (span.start % super::container::PAGE_BYTES, Vec::new());
        let length = self.1.noting(self.0.read(span, &mut pages))?.len();
        Ok(OwnedBytes::new(pages).slice(start..start + length))
    }
}

/// A segment's files, as the read-only folder that tantivy asks for.
#[derive(Clone, Debug)]
struct Folder(FxHashMap<PathBuf, Arc<InPlace>>);

impl Directory for Folder {
    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        let file = self.0.get(path).ok_or_else(|| OpenReadError::FileDoesNotExist(path.into()))?;
        Ok(file.clone())
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        Ok(self.0.contains_key(path))
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        let bytes = self.open_read(path)?.read_bytes();
        Ok(bytes.map_err(|error| OpenReadError::wrap_io_error(error, path.into()))?.to_vec())
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        Err(DeleteError::IoError { io_error: Arc::new(read_only()), filepath: path.into() })
    }

    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        Err(OpenWriteError::wrap_io_error(read_only(), path.into()))
    }

    fn atomic_write(&self, _: &Path, _: &[u8]) -> io::Result<()> {
        Err(read_only())
    }

    fn sync_directory(&self) -> io::Result<()> {
        Ok(())
    }

    fn watch(&self, _: WatchCallback) -> tantivy::Result<WatchHandle> {
        Ok(WatchHandle::empty())
    }
}

fn read_only() -> io::Error {
    io::ErrorKind::ReadOnlyFilesystem.into()
}
