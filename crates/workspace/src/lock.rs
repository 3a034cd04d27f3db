//! Mutual exclusion between processes.

use std::{
    fs::{File, TryLockError},
    io,
    path::Path,
};

/// A lock on a file. The system releases it when this process dies, however it dies.
#[derive(Debug)]
pub struct FileLock(File);

impl FileLock {
    /// Creates the file if need be. Returns `None` if someone else holds it.
    pub fn try_acquire(path: &Path) -> io::Result<Option<Self>> {
        let file = File::options().create(true).truncate(false).write(true).open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}

impl Drop for FileLock {
    fn drop(&mut self) {
        // Closing is not enough: a child between `fork` and `exec` shares the file, and the lock.
        let _ = self.0.unlock();
    }
}
