//! Fills a result up to the size that a model should be given.

use std::io;

use serde::Serialize;

use crate::limits;

/// Bytes kept free for what surrounds the lists of a result.
const FRAME_BYTES: usize = 3_000;

/// The bytes of JSON that a page still has room for.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Room(usize);

impl Room {
    pub(crate) const PAGE: Self = Self(limits::RESULT_BYTES - FRAME_BYTES);

    /// Takes up to `bytes` out of it, for a list that must not fill the page.
    pub(crate) fn lend<T>(&mut self, bytes: usize, fill: impl FnOnce(&mut Self) -> T) -> T {
        let mut part = Self(bytes.min(self.0));
        self.0 -= part.0;
        let list = fill(&mut part);
        self.0 += part.0;
        list
    }

    /// Whether `item` fits in a list. Once one does not, nothing does.
    pub(crate) fn take(&mut self, item: &impl Serialize) -> bool {
        let fits = serde_json::to_writer(&mut *self, item).is_ok() && self.0 > 0;
        self.0 = if fits { self.0 - 1 } else { 0 };
        fits
    }
}

/// Fails at the first byte too many, so a huge item is not read to its end.
impl io::Write for Room {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 = self.0.checked_sub(bytes.len()).ok_or(io::ErrorKind::StorageFull)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
