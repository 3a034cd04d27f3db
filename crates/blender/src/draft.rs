//! Files that appear complete and synced, or not at all.

use std::{
    fs::{self, File},
    io, iter, mem,
    path::{Path, PathBuf},
};

use futures::future::{BoxFuture, try_join_all};
use serde::Serialize;

use crate::{Error, error::At, process::sync_folder};

type Syncing = BoxFuture<'static, Result<(), Error>>;

/// A folder that is being filled. What is not committed is removed.
pub(crate) struct Draft {
    folder: PathBuf,
    /// What is being synced, and must be before the commit. A disk takes many as quickly as one.
    syncs: parking_lot::Mutex<Vec<(PathBuf, Syncing)>>,
}

impl Draft {
    pub(crate) fn new(folder: PathBuf) -> Result<Self, Error> {
        fs::create_dir_all(&folder).at(&folder)?;
        Ok(Self { folder, syncs: Default::default() })
    }

    pub(crate) fn file(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub(crate) fn write(&self, name: &str, content: &[u8]) -> Result<(), Error> {
        let path = self.file(name);
        fs::write(&path, content).at(&path)
    }

    pub(crate) fn write_json(&self, name: &str, value: &impl Serialize) -> Result<(), Error> {
        self.write(name, &serde_json::to_vec(value)?)
    }

    /// Begins to sync a file that is complete, or a folder.
    pub(crate) fn sync(&self, path: PathBuf) {
        let mut syncs = self.syncs.lock();
        if syncs.iter().all(|(begun, _)| *begun != path) {
            syncs.push((path.clone(), Box::pin(in_background(path, sync))));
        }
    }

    /// Has other files be durable before this is.
    pub(crate) fn relying_on(self, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        paths.into_iter().for_each(|path| self.sync(path));
        self
    }

    /// Moves the whole folder. Fails if `target` has anything in it.
    pub(crate) async fn commit(self, target: &Path) -> Result<(), Error> {
        self.settle().await?;
        rename([(self.folder.clone(), target.into())], target.parent().unwrap_or(target)).await
    }

    /// Moves some files into `folder`, in order, replacing any of the same name.
    pub(crate) async fn commit_files(self, names: &[&str], folder: &Path) -> Result<(), Error> {
        self.settle().await?;
        let moves: Vec<_> = names.iter().map(|it| (self.file(it), folder.join(it))).collect();
        rename(moves, folder).await
    }

    async fn settle(&self) -> Result<(), Error> {
        let files = fs::read_dir(&self.folder).at(&self.folder)?.map(|it| Ok(it?.path()));
        for path in files.chain(iter::once(Ok(self.folder.clone()))) {
            self.sync(io::Result::at(path, &self.folder)?);
        }
        let syncs = mem::take(&mut *self.syncs.lock());
        try_join_all(syncs.into_iter().map(|(_, sync)| sync)).await.map(drop)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}

async fn rename(
    moves: impl IntoIterator<Item = (PathBuf, PathBuf)>,
    into: &Path,
) -> Result<(), Error> {
    if !into.exists() {
        in_background(into.into(), create_synced).await?;
    }
    // Not in the background, where it could happen after the job had been cancelled.
    moves.into_iter().try_for_each(|(from, to)| fs::rename(from, &to).at(&to))?;
    in_background(into.into(), sync_folder).await
}

fn create_synced(folder: &Path) -> io::Result<()> {
    let Some(parent) = folder.parent().filter(|_| !folder.exists()) else { return Ok(()) };
    create_synced(parent)?;
    fs::create_dir_all(folder)?;
    sync_folder(parent)
}

fn sync(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        sync_folder(path)
    } else {
        File::options().write(true).open(path)?.sync_all()
    }
}

/// Begins blocking work on a file at once, and names the file if that fails.
pub(crate) fn in_background<T: Send + 'static, W>(
    path: PathBuf,
    work: W,
) -> impl Future<Output = Result<T, Error>> + use<T, W>
where
    W: FnOnce(&Path) -> io::Result<T> + Send + 'static,
{
    blocking(move || work(&path).at(&path))
}

/// Begins blocking work at once.
pub(crate) fn blocking<T: Send + 'static, W>(
    work: W,
) -> impl Future<Output = Result<T, Error>> + use<T, W>
where
    W: FnOnce() -> Result<T, Error> + Send + 'static,
{
    let task = tokio::task::spawn_blocking(work);
    async { task.await.map_err(|error| Error::Storage(error.to_string()))? }
}
