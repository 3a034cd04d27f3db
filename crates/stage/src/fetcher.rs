//! Fetches a file and decodes it, a few at a time.

use std::{fmt::Display, sync::Arc};

use bytes::Bytes;
use tokio::sync::Semaphore;

use crate::{AssetSource, shared::blocking, store::Vault};

/// Files in memory at once, from this machine and from others. They are counted apart so that a
/// slow server cannot hold up a Blender preview.
const LOCAL_LOADS: usize = 2;
const REMOTE_LOADS: usize = 4;

/// Whether the stage's own copy of a remote file will do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Age {
    Any,
    Fresh,
}

pub(crate) struct Fetcher {
    pub(crate) source: Arc<dyn AssetSource>,
    vault: Vault,
    local: Arc<Semaphore>,
    remote: Arc<Semaphore>,
}

impl Fetcher {
    pub(crate) fn new(source: Arc<dyn AssetSource>, vault: Vault) -> Self {
        let [local, remote] = [LOCAL_LOADS, REMOTE_LOADS].map(|count| Semaphore::new(count).into());
        Self { source, vault, local, remote }
    }

    /// What `decode` makes of the file. A remote file that it accepts is kept for the next time.
    pub(crate) async fn load<T: Send + 'static, E: Display>(
        &self,
        address: &str,
        limit: usize,
        age: Age,
        decode: impl FnOnce(&[u8]) -> Result<T, E> + Send + 'static,
    ) -> Result<T, String> {
        let is_local = address.starts_with('/');
        let slots = if is_local { &self.local } else { &self.remote };
        let slot = slots.clone().acquire_owned().await.map_err(|error| error.to_string())?;
        let entry = (!is_local).then(|| self.vault.entry(address));
        let copy = match entry.clone().filter(|_| age == Age::Any) {
            Some(entry) => blocking(move || entry.read()).await,
            None => None,
        };
        let entry = entry.filter(|_| copy.is_none());
        let bytes = match copy {
            Some(copy) => Bytes::from(copy),
            None => self.source.fetch(address, limit as u64).await.map_err(|it| it.to_string())?,
        };
        let decoded = tokio::task::spawn_blocking(move || {
            // A decoder cannot be stopped, so it keeps the slot even if the load is abandoned.
            let _slot = slot;
            let decoded = decode(&bytes).map_err(|error| error.to_string())?;
            // Without a copy, the file is only fetched again.
            entry.iter().for_each(|entry| _ = entry.write(&bytes));
            Ok(decoded)
        });
        decoded.await.map_err(|error| error.to_string())?
    }
}
