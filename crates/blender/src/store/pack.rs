//! A project's blobs, in one file that only grows, so that one sync makes any number durable.
//!
//! Each entry is a digest in hex, a length and that many bytes. A revision records how long the
//! file was when it was made. Whatever lies beyond the latest such length belongs to no revision,
//! and is written over.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
    path::PathBuf,
};

use ngram_model::Digest;
use parking_lot::Mutex;

use crate::preview::Fresh;

const DIGEST_BYTES: usize = 64;
const HEADER_BYTES: usize = DIGEST_BYTES + 8;

#[derive(Debug)]
pub(super) struct Pack {
    pub(super) path: PathBuf,
    index: Mutex<Index>,
}

#[derive(Debug, Default)]
struct Index {
    /// The start and length of each blob.
    entries: HashMap<Digest, (u64, u64)>,
    /// How much of the file they cover.
    length: u64,
}

impl Pack {
    pub(super) fn new(path: PathBuf) -> Self {
        Self { path, index: Mutex::default() }
    }

    /// A blob within the first `length` bytes.
    pub(super) fn read(&self, digest: Digest, length: u64) -> io::Result<Option<Vec<u8>>> {
        let mut file = File::open(&self.path)?;
        let entry = self.index.lock().covering(&mut file, length)?.get(&digest).copied();
        let Some((start, length)) = entry else { return Ok(None) };
        let mut bytes = vec![0; length as usize];
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut bytes)?;
        if Digest::of(&bytes) == digest { Ok(Some(bytes)) } else { Err(damaged()) }
    }

    /// Writes the blobs that the first `length` bytes lack after those, and returns the new length.
    pub(super) fn append(&self, fresh: &Fresh, length: u64) -> io::Result<u64> {
        let mut file = File::options().read(true).write(true).open(&self.path)?;
        let mut index = self.index.lock();
        let stored = index.covering(&mut file, length)?;
        file.seek(SeekFrom::Start(length))?;
        let mut file = BufWriter::new(file);
        for (digest, bytes) in fresh.0.iter().filter(|(it, _)| !stored.contains_key(it)) {
            write!(file, "{digest}")?;
            file.write_all(&(bytes.len() as u64).to_le_bytes())?;
            file.write_all(bytes)?;
        }
        file.stream_position()
    }
}

impl Index {
    fn covering(
        &mut self,
        file: &mut File,
        length: u64,
    ) -> io::Result<&HashMap<Digest, (u64, u64)>> {
        while self.length < length {
            let (mut digest, mut size) = ([0; DIGEST_BYTES], [0; 8]);
            file.seek(SeekFrom::Start(self.length))?;
            file.read_exact(&mut digest)?;
            file.read_exact(&mut size)?;
            let (start, size) = (self.length + HEADER_BYTES as u64, u64::from_le_bytes(size));
            let digest = str::from_utf8(&digest).ok().and_then(|hex| hex.parse().ok());
            let end = start.checked_add(size).filter(|&end| end <= length);
            let (digest, end) = digest.zip(end).ok_or_else(damaged)?;
            self.entries.insert(digest, (start, size));
            self.length = end;
        }
        Ok(&self.entries)
    }
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "it is damaged")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blob_is_stored_once_and_what_no_revision_claimed_is_written_over() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let append = |text: &'static str, length| {
            let mut fresh = Fresh::default();
            fresh.add(text);
            Pack::new(file.path().into()).append(&fresh, length).unwrap()
        };
        let first = append("kept", 0);
        assert_eq!(append("kept", first), first);
        append("cut off by a crash", first);
        let second = append("next", first);

        let read =
            |text: &str| Pack::new(file.path().into()).read(Digest::of(text.as_bytes()), second);
        assert_eq!(read("kept").unwrap().unwrap(), b"kept");
        assert_eq!(read("next").unwrap().unwrap(), b"next");
        assert_eq!(read("cut off by a crash").unwrap(), None);
    }
}
