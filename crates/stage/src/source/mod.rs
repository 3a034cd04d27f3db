//! Where the files of assets come from.

mod beside;
#[cfg(feature = "web")]
mod guard;
#[cfg(feature = "web")]
mod web;

use std::{fmt::Display, sync::Arc};

use async_trait::async_trait;
use bytes::Bytes;
use ngram_workspace::{URL_PREFIX, Workspace};

pub(crate) use beside::beside;
#[cfg(feature = "web")]
pub use web::Web;

/// Turns an asset's address into its bytes.
#[async_trait]
pub trait AssetSource: Send + Sync {
    /// The whole file, unless it has more than `limit` bytes. The future is dropped when no asset
    /// wants the file any more.
    async fn fetch(&self, address: &str, limit: u64) -> Result<Bytes, FetchError>;

    /// Where the model at `address` can also be had as a glTF document whose files are named by
    /// their content. The stage then fetches and decodes only the files that it lacks.
    fn in_parts(&self, _address: &str) -> Option<String> {
        None
    }
}

/// Why a file cannot be had, in words that a model can act on. It becomes the asset's `error`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct FetchError(String);

impl FetchError {
    /// Fails for `reason`.
    pub fn new(reason: impl Display) -> Self {
        Self(reason.to_string())
    }
}

/// Several sources as one. An address goes to the first whose prefix it starts with.
#[derive(Clone, Default)]
pub struct Sources(Vec<(String, Arc<dyn AssetSource>)>);

impl Sources {
    /// Gives `source` the addresses that start with `prefix`. It sees them whole.
    #[must_use]
    pub fn route(mut self, prefix: impl Into<String>, source: Arc<dyn AssetSource>) -> Self {
        self.0.push((prefix.into(), source));
        self
    }

    /// Serves `/workspace/<path>`.
    #[must_use]
    pub fn workspace(self, workspace: Workspace) -> Self {
        self.route(URL_PREFIX, Arc::new(workspace))
    }

    /// Serves http and https addresses.
    #[cfg(feature = "web")]
    #[must_use]
    pub fn web(self, web: Web) -> Self {
        let web = Arc::new(web);
        self.route("https://", web.clone()).route("http://", web)
    }

    fn source_of(&self, address: &str) -> Option<&dyn AssetSource> {
        self.0.iter().find(|(prefix, _)| address.starts_with(prefix)).map(|(_, source)| &**source)
    }
}

#[async_trait]
impl AssetSource for Sources {
    async fn fetch(&self, address: &str, limit: u64) -> Result<Bytes, FetchError> {
        match self.source_of(address) {
            Some(source) => source.fetch(address, limit).await,
            None => {
                let prefixes: Vec<_> = self.0.iter().map(|(prefix, _)| prefix).collect();
                Err(FetchError(format!("an address must start with one of {prefixes:?}")))
            }
        }
    }

    fn in_parts(&self, address: &str) -> Option<String> {
        self.source_of(address)?.in_parts(address)
    }
}

#[async_trait]
impl AssetSource for Workspace {
    async fn fetch(&self, address: &str, limit: u64) -> Result<Bytes, FetchError> {
        let (workspace, address) = (self.clone(), address.to_owned());
        let read = tokio::task::spawn_blocking(move || workspace.find_url(&address)?.read(limit));
        read.await.map_err(FetchError::new)?.map(Bytes::from).map_err(FetchError::new)
    }
}
