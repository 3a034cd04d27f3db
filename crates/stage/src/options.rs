//! The choices for a stage.

use std::{path::Path, sync::Arc};

use ngram_protocol::wire::{Failure, FailureCode};
use ngram_script::Host;
use ngram_workspace::Workspace;

use crate::{
    AssetSource, OpenError, Stage,
    audience::{Audience, Consent},
    fetcher::Fetcher,
    shared::Shared,
    store::{Store, Vault},
};

/// The choices for a [`Stage`]. By default it keeps real time, and runs programs in copies of this
/// executable, which must have called [`ngram_script::init`] if it is to run any.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Options {
    host: Option<Host>,
    pub(crate) manual_clock: bool,
    pub(crate) workspace: Option<Workspace>,
}

impl Options {
    /// Runs programs on `host`.
    pub fn programs(self, host: Host) -> Self {
        Self { host: Some(host), ..self }
    }

    /// Lets time pass only in [`Stage::advance`], so that a run can be repeated exactly.
    pub fn manual_clock(self) -> Self {
        Self { manual_clock: true, ..self }
    }

    /// Where exported Figments are written.
    pub fn workspace(self, workspace: Workspace) -> Self {
        Self { workspace: Some(workspace), ..self }
    }

    /// Opens the world in `folder`, or an empty one if there is none. Blocks while it reads.
    pub fn open(self, folder: &Path, assets: Arc<dyn AssetSource>) -> Result<Stage, OpenError> {
        let (store, world) = Store::open(folder)?;
        let fetcher = Fetcher::new(store.figments().over(assets), Vault::within(folder));
        let audience = Audience::new(Consent::stored_in(folder));
        Ok(Stage::new(Shared::new(store, world, audience, fetcher, self)))
    }

    pub(crate) fn host(&self) -> Result<Host, Failure> {
        let host = self.host.clone().map_or_else(Host::new, Ok);
        host.map_err(|error| Failure::new(FailureCode::Unavailable, error))
    }
}
