//! Keeps a world in a folder: one redb file, and a lock beside it.
//!
//! The file is opened for writing only when there is an edit to write, so a world that is just
//! looked at, or that cannot be read, keeps every byte.

mod figments;
mod library;
mod records;
mod vault;

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use ngram_protocol::wire::{Failure, FailureCode};
use ngram_workspace::FileLock;
use ngram_world::{Draft, Edit, EditReceipt, Saved, World};
use redb::{
    Builder, Database, DatabaseError, ReadableDatabase, StorageBackend, backends::InMemoryBackend,
};

pub(crate) use self::{figments::Figments, library::WORLDS, vault::Vault};
use crate::shared::now;
use records::Fault;

const FILE: &str = "world.redb";
const LOCK: &str = "world.lock";
/// The world itself is in memory, so only the paths to recent writes are worth keeping.
const CACHE_BYTES: usize = 4 << 20;

/// Why a stage cannot open its folder. Nothing that was stored there has changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// Another stage, in this process or another, has the folder open.
    #[error("{} is in use by another process; close that one, or use another folder", .0.display())]
    InUse(PathBuf),
    /// The store has a format that this release does not know.
    #[error(
        "{} has format {found} and this release reads format {}; it was left as it is, for the \
        release that wrote it", path.display(), records::FORMAT
    )]
    Version {
        /// The store.
        path: PathBuf,
        /// Its format.
        found: u64,
    },
    /// The store is damaged, or is not a store.
    #[error(
        "{} cannot be read: {reason}; it was left as it is. Restore it from a backup, or move it \
        away to start an empty world", path.display()
    )]
    Unreadable {
        /// The store.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// The folder cannot be created or locked.
    #[error("cannot use {}: {error}", path.display())]
    Folder {
        /// The folder.
        path: PathBuf,
        /// The system's reason.
        error: io::Error,
    },
}

pub(crate) struct Store {
    path: PathBuf,
    database: Option<Database>,
    access: Access,
    figments: Arc<Figments>,
    /// The ids of the saved worlds.
    library: BTreeSet<String>,
    /// Why the last write failed, if it did.
    error: Option<String>,
}

enum Access {
    Owner {
        _lock: FileLock,
    },
    /// Edits succeed, and are not kept.
    Scratch,
    Closed,
}

impl Store {
    /// Takes the folder, and reads the world in it.
    pub(crate) fn open(folder: &Path) -> Result<(Self, World), OpenError> {
        let unusable = |error| OpenError::Folder { path: folder.into(), error };
        fs::create_dir_all(folder).map_err(unusable)?;
        let path = std::path::absolute(folder.join(FILE)).map_err(unusable)?;
        let lock = FileLock::try_acquire(&folder.join(LOCK)).map_err(unusable)?;
        let mut store = Self {
            path: path.clone(),
            database: None,
            access: Access::Owner { _lock: lock.ok_or_else(|| OpenError::InUse(folder.into()))? },
            figments: Figments::within(folder),
            library: BTreeSet::new(),
            error: None,
        };
        let restored = read(&path).and_then(|(saved, library)| {
            store.library = library;
            Ok(World::restore(saved, now())?)
        });
        match restored {
            Ok(world) => Ok((store, world)),
            Err(Fault::Version(found)) => Err(OpenError::Version { path, found }),
            Err(fault) => Err(OpenError::Unreadable { path, reason: fault.to_string() }),
        }
    }

    /// A store that keeps nothing, for a copy of the world.
    pub(crate) fn scratch(&self) -> Self {
        Self {
            path: self.path.clone(),
            database: None,
            access: Access::Scratch,
            figments: self.figments(),
            library: BTreeSet::new(),
            error: None,
        }
    }

    pub(crate) fn figments(&self) -> Arc<Figments> {
        self.figments.clone()
    }

    /// Stores a draft and commits it, or takes it back.
    pub(crate) fn commit(&mut self, draft: Draft) -> Result<EditReceipt, Failure> {
        draft.commit_with(now(), |edit| self.write(edit))
    }

    /// Returns once the edit is on disk.
    pub(crate) fn write(&mut self, edit: &Edit) -> Result<(), Failure> {
        if edit.is_empty() || matches!(self.access, Access::Scratch) {
            return Ok(());
        }
        let outcome = self.with_database(|database| records::write(database, edit));
        self.error = outcome.as_ref().err().map(|failure| failure.message.clone());
        outcome
    }

    pub(crate) fn error(&self) -> Option<&str> {
        self.error.as_deref()
    }

    pub(crate) fn is_closed(&self) -> bool {
        matches!(self.access, Access::Closed)
    }

    fn with_database<T>(
        &mut self,
        work: impl FnOnce(&Database) -> Result<T, Fault>,
    ) -> Result<T, Failure> {
        self.try_with_database(work).map_err(|fault| {
            let message = format!("The store {} cannot be used: {fault}.", self.path.display());
            Failure::new(FailureCode::Storage, message)
        })
    }

    /// After a failure the database is dropped, because redb must be reopened to recover.
    fn try_with_database<T>(
        &mut self,
        work: impl FnOnce(&Database) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let database = match self.database.take() {
            Some(database) => database,
            None if !matches!(self.access, Access::Owner { .. }) => return Err(Fault::Closed),
            None if self.path.try_exists()? => builder().open(&self.path)?,
            None => create(&self.path)?,
        };
        let outcome = work(&database)?;
        self.database = Some(database);
        Ok(outcome)
    }

    /// Frees the folder. Later writes fail.
    pub(crate) fn close(&mut self) {
        self.database = None;
        self.access = Access::Closed;
    }
}

fn builder() -> Builder {
    let mut builder = Builder::new();
    builder.set_cache_size(CACHE_BYTES);
    builder
}

/// The store appears whole or not at all, wherever the process dies.
fn create(path: &Path) -> Result<Database, Fault> {
    let unfinished = path.with_extension("new");
    File::create(&unfinished)?;
    let database = builder().create(&unfinished)?;
    records::create(&database)?;
    put_in_place(&unfinished, path)?;
    Ok(database)
}

/// Renames a file that is on disk, and returns once its new name is too.
fn put_in_place(unfinished: &Path, path: &Path) -> io::Result<()> {
    fs::rename(unfinished, path)?;
    #[cfg(unix)]
    path.parent().map_or(Ok(()), |folder| File::open(folder)?.sync_all())?;
    Ok(())
}

/// The open world, and the ids of the others.
fn read(path: &Path) -> Result<(Saved, BTreeSet<String>), Fault> {
    if !path.try_exists()? {
        return Ok(Default::default());
    }
    let mut builder = builder();
    match builder.set_check_integrity_on_open(true).open_read_only(path) {
        // Its writer died. Recovery writes, and may fail, so it is done on a copy.
        Err(DatabaseError::RepairAborted) => {
            let (bytes, copy) = (fs::read(path)?, InMemoryBackend::new());
            copy.set_len(bytes.len() as u64)?;
            copy.write(0, &bytes)?;
            read_all(&builder.create_with_backend(copy)?)
        }
        opened => read_all(&opened?),
    }
}

fn read_all(database: &impl ReadableDatabase) -> Result<(Saved, BTreeSet<String>), Fault> {
    Ok((records::read(database)?, library::read_ids(database)?))
}
