//! Why a host refuses a request.

use std::{io, path::Path};

use ngram_protocol::{
    value::{OptionConflict, ProjectId},
    wire::{Failure, FailureCode},
};
use serde::{Deserialize, Serialize};

use crate::setup::SetupError;

/// A refusal. Nothing was started and nothing changed, unless it is [`Lost`](Self::Lost).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Error {
    /// No project has this id.
    #[error("there is no Blender project \"{id}\". {}", match nearest {
        Some(nearest) => format!("Did you mean \"{nearest}\"?"),
        None => "Make it with `create`, or list the projects with `status`.".into(),
    })]
    UnknownProject {
        /// The id that was asked for.
        id: ProjectId,
        /// The id that was probably meant.
        nearest: Option<String>,
    },
    /// The project has run no job with this request id.
    #[error("the project has run no job \"{0}\", so it is safe to send.")]
    UnknownJob(String),
    /// A project already has this id, or one that differs only in case.
    #[error("the project \"{0}\" already exists, and is unchanged. Use it, or pick another id.")]
    ProjectExists(ProjectId),
    /// The file to start from is something else.
    #[error(
        "that file is not a .blend file. For other formats, import them in a script, from `workspace / name`."
    )]
    NotBlend,
    /// The project is running another job.
    #[error("the project \"{id}\" is busy with {job}. Wait for that to end, or `stop` it.")]
    Busy {
        /// The project.
        id: ProjectId,
        /// The job, in words.
        job: String,
    },
    /// The request id belongs to a different job.
    #[error("the request id \"{0}\" was already used for a different job. Send a new id.")]
    RequestIdReused(String),
    /// Render options contradict each other.
    #[error("{reason}")]
    Options {
        /// The option at fault.
        option: String,
        /// The rule that it breaks.
        reason: String,
    },
    /// The executable that the request names cannot be used.
    #[error(transparent)]
    Executable(SetupError),
    /// There is no Blender, and one cannot be installed.
    #[error(transparent)]
    Unavailable(SetupError),
    /// The project has no revision with this number.
    #[error("the project has no revision {revision}, and is unchanged. {}", match first <= last {
        true => format!("It has {first} to {last}; `history` lists them."),
        false => "It has none yet.".into(),
    })]
    UnknownRevision {
        /// The number that was asked for.
        revision: u64,
        /// The project's first.
        first: u64,
        /// Its latest, or 0.
        last: u64,
    },
    /// The project has no such file, given here in words.
    #[error("the project has no {0}")]
    UnknownArtifact(String),
    /// The host's files cannot be read or written.
    #[error("{0}")]
    Storage(String),
    /// The host is on another machine, and cannot be reached.
    #[error("{0}")]
    Unreachable(String),
    /// The host is on another machine, and was lost after it had the request.
    #[error("{0}")]
    Lost(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        use FailureCode::*;
        let (code, field) = match &error {
            Error::UnknownProject { .. } => (NotFound, Some("project_id".into())),
            Error::UnknownJob(_) => (NotFound, Some("request_id".into())),
            Error::UnknownRevision { .. } => (NotFound, Some("revision".into())),
            Error::UnknownArtifact(_) => (NotFound, None),
            Error::ProjectExists(_) => (Conflict, Some("project_id".into())),
            Error::RequestIdReused(_) => (Conflict, Some("request_id".into())),
            Error::Busy { .. } => (Conflict, None),
            Error::NotBlend => (InvalidArgument, Some("blend_file".into())),
            Error::Options { option, .. } => (InvalidArgument, Some(format!("options.{option}"))),
            Error::Executable(_) => (InvalidArgument, Some("executable".into())),
            Error::Unavailable(_) => (Unavailable, None),
            Error::Storage(_) => (Storage, None),
            Error::Unreachable(_) => (Unavailable, None),
            Error::Lost(_) => (LinkLost, None),
        };
        Self { path: field.map(|field| format!("payload.{field}")), ..Self::new(code, error) }
    }
}

impl From<OptionConflict> for Error {
    fn from(OptionConflict { option, reason }: OptionConflict) -> Self {
        Self::Options { option: option.into(), reason: reason.into() }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Storage(format!("a stored record is not valid JSON: {error}"))
    }
}

/// Names the file in an I/O error.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T, Error>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T, Error> {
        self.map_err(|error| Error::Storage(format!("cannot use {}: {error}", path.display())))
    }
}
