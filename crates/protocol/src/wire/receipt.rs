//! A surface's answer to an action.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;

use super::{ActionId, Millis};

/// How an action went.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Receipt {
    /// The action that this answers. Only a link needs it, to pair the two.
    pub completed_action_id: Option<ActionId>,
    /// How far the action got.
    pub status: ReceiptStatus,
    /// What it produced. Its shape depends on the action.
    pub result: Option<Value>,
    /// Why it failed.
    pub error: Option<String>,
    /// The kind of failure. An addition of ours, which other surfaces omit.
    pub error_code: Option<FailureCode>,
    /// The argument at fault. An addition of ours, which other surfaces omit.
    pub error_path: Option<String>,
    /// The action's type.
    pub action: Option<String>,
    /// The action's timestamp.
    pub action_timestamp: Option<Millis>,
}

impl Receipt {
    /// The action is done, and produced `result`.
    pub fn completed(result: Value) -> Self {
        Self { result: Some(result), ..Self::default() }
    }

    /// The action has started.
    pub fn accepted() -> Self {
        Self { status: ReceiptStatus::Accepted, ..Self::default() }
    }
}

impl From<Failure> for Receipt {
    fn from(Failure { code, path, message }: Failure) -> Self {
        Self {
            status: ReceiptStatus::Failed,
            error: Some(message),
            error_code: Some(code),
            error_path: path,
            ..Self::default()
        }
    }
}

/// How far an action got.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReceiptStatus {
    /// It has started.
    Accepted,
    /// It is done.
    #[default]
    Completed,
    /// It did not happen.
    Failed,
    /// A status from a newer peer. It settles nothing.
    #[serde(other)]
    Unknown,
}

/// Why something did not happen, for a model to read and act on.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[error("{}{message}", path.as_ref().map(|path| format!("{path}: ")).unwrap_or_default())]
pub struct Failure {
    /// The kind of failure.
    pub code: FailureCode,
    /// The tool argument at fault, such as `payload.operations[2].id`.
    pub path: Option<String>,
    /// What was wrong, what state things are in, and what to try.
    pub message: String,
}

impl Failure {
    /// A failure that no one argument caused.
    pub fn new(code: FailureCode, message: impl ToString) -> Self {
        Self { code, path: None, message: message.to_string() }
    }

    /// Blames the argument at `path`.
    #[must_use]
    pub fn at(self, path: impl Into<String>) -> Self {
        Self { path: Some(path.into()), ..self }
    }
}

/// The kinds of failure that a program can tell apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FailureCode {
    /// No tool has that name.
    UnknownTool,
    /// An argument is missing, misspelt, of the wrong type or out of range.
    InvalidArgument,
    /// An argument names something that does not exist.
    NotFound,
    /// The call clashes with the present state: a taken id, a stale revision, a running job.
    Conflict,
    /// The call would go past a limit.
    LimitExceeded,
    /// The surface cannot do that.
    Unsupported,
    /// No surface is connected.
    NoSurface,
    /// Something that the call needs is not installed, not loaded or cannot be reached.
    Unavailable,
    /// A Blender job raised an error, ran out of time or crashed.
    JobFailed,
    /// A file or the store could not be read or written.
    Storage,
    /// The call was cancelled.
    Cancelled,
    /// No receipt came in time.
    Timeout,
    /// The surface went away before it answered.
    LinkLost,
    /// The surface gave no reason that we know.
    #[serde(other)]
    SurfaceError,
}
