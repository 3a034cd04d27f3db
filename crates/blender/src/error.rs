//! Why a host refuses a request.

use std::{io, path::Path};

use ngram_protocol::value::{OptionConflict, ProjectId};
use serde::{Deserialize, Serialize};

use crate::setup::SetupError;

/// A refusal. Nothing was started and nothing changed.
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
    /// A project already has this id.
    #[error("the project \"{0}\" already exists, and is unchanged. Use it, or pick another id.")]
    ProjectExists(ProjectId),
    /// The file to start from is something else.
    #[error("that file is not a .blend file. For other formats, import them from a script.")]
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
    /// The project has no such revision or render, given here in words.
    #[error("the project has no {0}")]
    UnknownArtifact(String),
    /// The host's files cannot be read or written.
    #[error("{0}")]
    Storage(String),
}

impl Error {
    /// A short name for this kind of refusal, which programs can rely on.
    pub fn code(&self) -> &'static str {
        match self {
            Self::UnknownProject { .. } | Self::UnknownArtifact(_) => "not_found",
            Self::ProjectExists(_) | Self::RequestIdReused(_) => "conflict",
            Self::NotBlend | Self::Options { .. } | Self::Executable(_) => "invalid_argument",
            Self::Busy { .. } => "busy",
            Self::Unavailable(_) => "blender_unavailable",
            Self::Storage(_) => "storage",
        }
    }

    /// The path of the field at fault within the command's payload, such as `options.size`.
    pub fn field(&self) -> Option<String> {
        match self {
            Self::UnknownProject { .. } | Self::ProjectExists(_) => Some("project_id".into()),
            Self::NotBlend => Some("blend_file".into()),
            Self::RequestIdReused(_) => Some("request_id".into()),
            Self::Options { option, .. } => Some(format!("options.{option}")),
            Self::Executable(_) => Some("executable".into()),
            Self::Busy { .. }
            | Self::Unavailable(_)
            | Self::UnknownArtifact(_)
            | Self::Storage(_) => None,
        }
    }
}

impl From<OptionConflict> for Error {
    fn from(OptionConflict { option, reason }: OptionConflict) -> Self {
        Self::Options { option: option.into(), reason: reason.into() }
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
