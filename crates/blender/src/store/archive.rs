//! Compresses the files of old revisions in place. Blender opens a `.blend` file either way.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

pub(super) const ZSTD_MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";
/// The quickest. Higher levels gain little on a `.blend` file.
pub(super) const LEVEL: i32 = 1;

pub(super) fn is_compressed(path: &Path) -> io::Result<bool> {
    Ok(BufReader::new(File::open(path)?).fill_buf()?.starts_with(ZSTD_MAGIC))
}

/// Does nothing to a file that is compressed already.
pub(super) fn compress(path: &Path, draft: &Path) -> io::Result<()> {
    if is_compressed(path)? {
        return Ok(());
    }
    let compressed = File::create(draft)?;
    zstd::stream::copy_encode(File::open(path)?, &compressed, LEVEL)?;
    compressed.sync_all()?;
    fs::rename(draft, path)
}

/// The content that a file had when it was written, unless that is longer than `limit`.
pub(super) fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut file = BufReader::new(File::open(path)?);
    let mut bytes = Vec::with_capacity(file.get_ref().metadata()?.len().min(limit) as usize);
    if file.fill_buf()?.starts_with(ZSTD_MAGIC) {
        zstd::Decoder::with_buffer(file)?.take(limit + 1).read_to_end(&mut bytes)?;
    } else {
        file.take(limit + 1).read_to_end(&mut bytes)?;
    }
    if bytes.len() as u64 > limit {
        return Err(io::Error::other(format!(
            "it is over {} MiB; copy it from there",
            limit >> 20
        )));
    }
    Ok(bytes)
}
