//! The data folder, which one process at a time owns.

use std::{
    fs, io,
    path::{self, Path, PathBuf},
};

use etcetera::BaseStrategy;
use ngram_workspace::FileLock;

use crate::Error;

/// Says where the owner listens, while it does.
pub(crate) const INSTANCE_FILE: &str = "instance.json";

/// A data folder that this process owns until the value is dropped, or the process ends.
pub(crate) struct Folder {
    path: PathBuf,
    _lock: FileLock,
}

impl Folder {
    /// The absolute path of `named`, or of this user's default.
    pub(crate) fn locate(named: Option<&Path>) -> Result<PathBuf, Error> {
        match named {
            Some(path) => path::absolute(path).map_err(Error::at(path)),
            None => etcetera::base_strategy::choose_native_strategy()
                .map(|folders| folders.data_dir().join("ngram-spatial"))
                .or(Err(Error::NoHome)),
        }
    }

    pub(crate) fn own(path: PathBuf) -> Result<Self, Error> {
        fs::create_dir_all(&path).map_err(Error::at(&path))?;
        let lock = FileLock::try_acquire(&path.join("owner.lock")).map_err(Error::at(&path))?;
        let Some(lock) = lock else { return Err(Error::InUse(path)) };
        // An owner that was killed left its address behind, and anyone may listen there now.
        match fs::remove_file(path.join(INSTANCE_FILE)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::Io { path, error }),
            _ => Ok(Self { path, _lock: lock }),
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }
}
