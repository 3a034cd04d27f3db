//! The conversation, in memory and on disk.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use tokio::sync::{MappedMutexGuard, Mutex, MutexGuard};

use crate::Exchange;

const VERSION: u64 = 1;
/// Far above what any model's context lets a history grow to.
const FILE_BYTES: u64 = 256 << 20;

/// All that an Entity has been told and has done. The default is kept in memory only.
///
/// Clones share it, and take turns with it.
#[derive(Clone, Default)]
pub struct History {
    file: Option<Arc<Path>>,
    /// `None` until it has been read.
    exchanges: Arc<Mutex<Option<Vec<Exchange>>>>,
    /// Held by a write to its end, which may come after that of the turn that began it.
    writing: Arc<Mutex<()>>,
}

/// A history file that cannot be read. It is left as it is.
#[derive(Debug, thiserror::Error)]
#[error("Move or mend {}, the agent's history, which was left as it is: {reason}", file.display())]
pub struct HistoryError {
    file: PathBuf,
    reason: String,
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: u64,
    exchanges: T,
}

impl History {
    /// Kept in `file`, which is not touched until it is needed. One `History` at a time may use it.
    pub fn at(file: impl AsRef<Path>) -> Self {
        Self { file: Some(file.as_ref().into()), ..Self::default() }
    }

    /// How many turns it has. Waits for one that is running.
    pub async fn turns(&self) -> Result<usize, HistoryError> {
        Ok(self.open().await?.len())
    }

    pub(crate) async fn open(&self) -> Result<MappedMutexGuard<'_, Vec<Exchange>>, HistoryError> {
        let mut exchanges = self.exchanges.lock().await;
        if let (None, Some(file)) = (&*exchanges, &self.file) {
            let path = file.clone();
            let stored = blocking(move || read(&path)).await;
            let unreadable = |error: io::Error| HistoryError {
                file: file.to_path_buf(),
                reason: error.to_string(),
            };
            *exchanges = Some(stored.map_err(unreadable)?);
        }
        Ok(MutexGuard::map(exchanges, Option::get_or_insert_default))
    }

    /// Replaces the file whole. That is no more text than every request to the model carries.
    pub(crate) async fn save(&self, exchanges: &[Exchange]) -> io::Result<()> {
        let Some(file) = self.file.clone() else { return Ok(()) };
        let json = serde_json::to_vec(&Stored { version: VERSION, exchanges })?;
        let writing = self.writing.clone().lock_owned().await;
        blocking(move || {
            let _writing = writing;
            let mut draft = NamedTempFile::new_in(file.parent().unwrap_or(&file))?;
            draft.write_all(&json)?;
            draft.as_file().sync_data()?;
            Ok(draft.persist(&file).map(drop)?)
        })
        .await
    }
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    tokio::task::spawn_blocking(work).await?
}

fn read(file: &Path) -> io::Result<Vec<Exchange>> {
    let json = match fs::metadata(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        Ok(about) if about.len() > FILE_BYTES => return Err(io::ErrorKind::FileTooLarge.into()),
        _ => fs::read(file)?,
    };
    let Stored::<serde::de::IgnoredAny> { version, .. } = serde_json::from_slice(&json)?;
    if version != VERSION {
        return Err(io::Error::other(format!("it has version {version}, not {VERSION}")));
    }
    let Stored::<Vec<Exchange>> { exchanges, .. } = serde_json::from_slice(&json)?;
    let mut rounds = exchanges.iter().flat_map(|exchange| &exchange.rounds);
    if rounds.any(|round| round.receipts.len() != round.reply.calls.len()) {
        return Err(io::Error::other("a call has no receipt"));
    }
    Ok(exchanges)
}
