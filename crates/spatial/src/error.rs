//! Why the tools cannot be started.

use std::{io, path::PathBuf};

/// A failure to open a data folder or to serve it. A tool's own failures are results, not errors.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No data folder was named, and there is no default.
    #[error("this user has no home folder, so name a data folder")]
    NoHome,
    /// Another process, or another [`Spatial`](crate::Spatial), has the data folder open.
    #[error("{} is open in another process. End that one, or use another data folder.", .0.display())]
    InUse(PathBuf),
    /// The process that has the data folder open was started with other settings.
    #[error(
        "{} is open in a process that was started without {setting}. \
         End that one, or start both alike.", folder.display()
    )]
    Mismatch {
        /// The data folder.
        folder: PathBuf,
        /// The setting, in words.
        setting: String,
    },
    /// A file or folder cannot be used.
    #[error("cannot use {}: {error}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        error: io::Error,
    },
    /// A `shell.yaml` cannot be used.
    #[error("cannot use the shell {}: {reason}", path.display())]
    Shell {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// The model cannot be asked.
    #[cfg(feature = "agent")]
    #[error(transparent)]
    Model(#[from] ngram_agent::SettingsError),
    /// The stored world cannot be opened. It has been left as it is.
    #[cfg(feature = "stage")]
    #[error(transparent)]
    Stage(#[from] ngram_stage::OpenError),
    /// A host that was allowed is neither a name nor an IP address.
    #[cfg(feature = "web")]
    #[error(transparent)]
    Host(ngram_stage::FetchError),
    /// The NATS broker cannot be used.
    #[cfg(feature = "nats")]
    #[error(transparent)]
    Nats(#[from] ngram_nats::Error),
    /// The server cannot start.
    #[cfg(feature = "gateway")]
    #[error(transparent)]
    Gateway(#[from] ngram_gateway::Error),
}

impl Error {
    pub(crate) fn at(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |error| Self::Io { path: path.into(), error }
    }
}
