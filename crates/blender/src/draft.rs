//! Files that appear complete and synced, or not at all.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use bytes::Bytes;
use serde::Serialize;

use crate::{Error, error::At, process::sync_folder};

/// A folder that is being filled. What is not committed is removed.
#[derive(Debug)]
pub(crate) struct Draft(PathBuf);

impl Draft {
    pub(crate) async fn new(folder: PathBuf) -> Result<Self, Error> {
        tokio::fs::create_dir_all(&folder).await.at(&folder)?;
        Ok(Self(folder))
    }

    pub(crate) fn file(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub(crate) async fn write(&self, name: &str, content: Bytes) -> Result<(), Error> {
        in_background(self.file(name), move |path| fs::write(path, content)).await
    }

    pub(crate) async fn write_json(&self, name: &str, value: &impl Serialize) -> Result<(), Error> {
        let json = serde_json::to_vec(value).map_err(io::Error::from).at(&self.file(name))?;
        self.write(name, json.into()).await
    }

    /// Moves the whole folder. Fails if `target` has anything in it.
    pub(crate) async fn commit(self, target: &Path) -> Result<(), Error> {
        in_background(self.0.clone(), |folder| {
            fs::read_dir(folder)?.try_for_each(|file| sync_file(&file?.path()))?;
            sync_folder(folder)
        })
        .await?;
        rename(&self.0, target).await
    }

    /// Moves one file, replacing `target`.
    pub(crate) async fn commit_file(self, name: &str, target: &Path) -> Result<(), Error> {
        in_background(self.file(name), sync_file).await?;
        rename(&self.file(name), target).await
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

async fn rename(from: &Path, to: &Path) -> Result<(), Error> {
    let parent = to.parent().unwrap_or(to);
    in_background(parent.into(), create_synced).await?;
    // Not in the background, where it could happen after the job had been cancelled.
    fs::rename(from, to).at(to)?;
    in_background(parent.into(), sync_folder).await
}

fn create_synced(folder: &Path) -> io::Result<()> {
    let Some(parent) = folder.parent().filter(|_| !folder.exists()) else { return Ok(()) };
    create_synced(parent)?;
    fs::create_dir_all(folder)?;
    sync_folder(parent)
}

fn sync_file(path: &Path) -> io::Result<()> {
    File::options().write(true).open(path)?.sync_all()
}

/// Does blocking work on a file, and names the file if that fails.
pub(crate) async fn in_background(
    path: PathBuf,
    work: impl FnOnce(&Path) -> io::Result<()> + Send + 'static,
) -> Result<(), Error> {
    let task = tokio::task::spawn_blocking(move || work(&path).at(&path));
    task.await.map_err(|error| Error::Storage(error.to_string()))?
}
