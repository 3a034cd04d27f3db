//! Fetches files and decodes them, a few loads at a time.

use std::{fmt::Display, sync::Arc};

use bytes::Bytes;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{AssetSource, shared::blocking, store::Vault};

/// Loads in memory at once, from this machine and from others. They are counted apart so that a
/// slow server cannot hold up a Blender preview.
const LOCAL_LOADS: usize = 2;
const REMOTE_LOADS: usize = 4;

/// Whether the stage's own copy of a remote file will do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Age {
    Any,
    Fresh,
}

#[derive(Clone)]
pub(crate) struct Fetcher {
    pub(crate) source: Arc<dyn AssetSource>,
    vault: Arc<Vault>,
    local: Arc<Semaphore>,
    remote: Arc<Semaphore>,
}

/// The files that make up one thing, which share a limit on their size.
pub(crate) struct Errand<'a> {
    fetcher: &'a Fetcher,
    age: Age,
    bytes_left: usize,
    slot: Arc<OwnedSemaphorePermit>,
    /// Remote files, by address, that the stage has no copy of yet.
    downloads: Vec<(String, Bytes)>,
}

impl Fetcher {
    pub(crate) fn new(source: Arc<dyn AssetSource>, vault: Vault) -> Self {
        let [local, remote] = [LOCAL_LOADS, REMOTE_LOADS].map(|count| Semaphore::new(count).into());
        Self { source, vault: vault.into(), local, remote }
    }

    /// What `decode` makes of one file.
    pub(crate) async fn load<T: Send + 'static, E: Display>(
        &self,
        address: &str,
        limit: usize,
        age: Age,
        decode: impl FnOnce(&[u8]) -> Result<T, E> + Send + 'static,
    ) -> Result<T, String> {
        let mut errand = self.errand(address, limit, age).await?;
        let bytes = errand.fetch(address).await?;
        errand.finish(move || decode(&bytes)).await
    }

    /// Waits for a turn to fetch `address` and the files beside it.
    pub(crate) async fn errand(
        &self,
        address: &str,
        limit: usize,
        age: Age,
    ) -> Result<Errand<'_>, String> {
        let slots = if is_local(address) { &self.local } else { &self.remote };
        let slot = slots.clone().acquire_owned().await.map_err(|error| error.to_string())?;
        Ok(Errand { fetcher: self, age, bytes_left: limit, slot: slot.into(), downloads: vec![] })
    }
}

impl Errand<'_> {
    pub(crate) async fn fetch(&mut self, address: &str) -> Result<Bytes, String> {
        let Fetcher { source, vault, .. } = self.fetcher;
        let copy = if self.age == Age::Any && !is_local(address) {
            let entry = vault.entry(address);
            blocking(move || entry.read()).await.filter(|copy| copy.len() <= self.bytes_left)
        } else {
            None
        };
        let is_download = copy.is_none() && !is_local(address);
        let bytes = match copy {
            Some(copy) => Bytes::from(copy),
            None => {
                let fetched = source.fetch(address, self.bytes_left as u64).await;
                fetched.map_err(|error| error.to_string())?
            }
        };
        self.bytes_left = self.bytes_left.saturating_sub(bytes.len());
        self.downloads.extend(is_download.then(|| (address.into(), bytes.clone())));
        Ok(bytes)
    }

    /// Works off the async threads. That cannot be stopped, so it keeps the turn even if the load
    /// is abandoned.
    pub(crate) async fn decode<T: Send + 'static, E: Display>(
        &self,
        work: impl FnOnce() -> Result<T, E> + Send + 'static,
    ) -> Result<T, String> {
        let slot = self.slot.clone();
        let decoded = tokio::task::spawn_blocking(move || {
            let _slot = slot;
            work().map_err(|error| error.to_string())
        });
        decoded.await.map_err(|error| error.to_string())?
    }

    /// The last step of decoding. If it succeeds, the remote files are kept for the next time.
    pub(crate) async fn finish<T: Send + 'static, E: Display>(
        mut self,
        work: impl FnOnce() -> Result<T, E> + Send + 'static,
    ) -> Result<T, String> {
        let (vault, downloads) = (self.fetcher.vault.clone(), std::mem::take(&mut self.downloads));
        // Without a copy, a file is only fetched again.
        let keep = move |_: &T| downloads.iter().for_each(|(at, it)| _ = vault.entry(at).write(it));
        self.decode(move || work().inspect(keep)).await
    }
}

fn is_local(address: &str) -> bool {
    address.starts_with('/') || address.starts_with("figment:")
}
