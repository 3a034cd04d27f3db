//! What an agent tells a surface about its own work.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Millis, Open};

/// What the agent is doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AgentState {
    /// Nothing.
    Idle,
    /// Waiting for its model.
    Thinking,
    /// Using a tool.
    ToolRunning,
    /// Deciding what to do.
    Planning,
    /// Hearing the user out.
    Listening,
    /// Talking somewhere else.
    Messaging,
    /// Stuck.
    Error,
}

/// A tool in use.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ToolActivity {
    /// The tool.
    pub name: String,
    /// What it is doing.
    pub description: Option<String>,
    /// How far it has got.
    pub progress: Option<f64>,
    /// What it has printed.
    pub output: Option<String>,
}

/// Why a turn ended early.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CancelReason {
    /// Someone pressed Stop.
    Stopped,
    /// It ran out of time.
    Timeout,
    /// The user spoke over it.
    User,
}

/// What is happening to the agent's history.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ContextPhase {
    /// Nothing: this is a reading.
    Usage,
    /// It is being shortened.
    Compacting,
    /// It was shortened.
    Compacted,
    /// Shortening it failed.
    Failed,
    /// It needed no shortening.
    Unchanged,
}

/// How full the model's context is.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ContextStatus {
    /// What is happening.
    pub phase: Open<ContextPhase>,
    /// What prompted the report.
    pub source: Option<String>,
    /// The model.
    pub model: Option<String>,
    /// Who serves it.
    pub provider: Option<String>,
    /// Whether nobody asked for it.
    pub automatic: Option<bool>,
    /// The size of the history.
    pub estimated_tokens: Option<u64>,
    /// How large it may grow.
    pub input_budget_tokens: Option<u64>,
    /// Messages before shortening.
    pub messages_before: Option<u64>,
    /// Messages after shortening.
    pub messages_after: Option<u64>,
    /// When it was measured.
    pub observed_at: Option<Millis>,
}

impl From<ContextPhase> for ContextStatus {
    fn from(phase: ContextPhase) -> Self {
        Self {
            phase: phase.into(),
            source: None,
            model: None,
            provider: None,
            automatic: None,
            estimated_tokens: None,
            input_budget_tokens: None,
            messages_before: None,
            messages_after: None,
            observed_at: None,
        }
    }
}

/// What a piece of work is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WorkScope {
    /// One turn of conversation.
    Turn,
    /// A long coding task.
    CodeTask,
}

/// How a piece of work stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WorkState {
    /// Under way.
    Running,
    /// Done.
    Complete,
    /// Ended by an error.
    Failed,
    /// Ended by a person.
    Cancelled,
    /// Waiting to be resumed.
    Paused,
    /// Waiting for something else.
    Blocked,
}

/// What a piece of work is waiting on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WorkStage {
    /// Its inputs.
    Preparing,
    /// Its own code.
    Processing,
    /// The model.
    ModelWait,
    /// The pause before a retry.
    RetryWait,
    /// A tool.
    ToolRunning,
    /// A render.
    Rendering,
}

/// Progress of a long piece of work. It never holds prompts or tool arguments.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkStatus {
    /// The piece of work.
    #[serde(default)]
    pub run_id: String,
    /// The process that runs it.
    #[serde(default)]
    pub instance_id: String,
    /// What it is.
    pub scope: Option<Open<WorkScope>>,
    /// How it stands.
    pub status: Open<WorkState>,
    /// What it is waiting on.
    pub stage: Option<Open<WorkStage>>,
    /// Rises with each report.
    #[serde(default)]
    pub sequence: u64,
    /// Since it began.
    #[serde(default)]
    pub elapsed_ms: Millis,
    /// Since this stage began.
    #[serde(default)]
    pub stage_elapsed_ms: Millis,
    /// Since it last made progress.
    #[serde(default)]
    pub idle_ms: Millis,
    /// Whether nothing changed since the last report.
    pub heartbeat: Option<bool>,
    /// The request under way.
    pub request_id: Option<String>,
    /// The kind of its last error.
    pub error_type: Option<String>,
    /// The tool in use.
    pub tool: Option<String>,
    /// That tool's command.
    pub operation: Option<String>,
    /// The Blender project.
    pub project: Option<String>,
    /// The coding task.
    pub task_id: Option<String>,
    /// How the task runs.
    pub mode: Option<String>,
    /// Which try this is.
    pub attempt: Option<u64>,
    /// How many tries it gets.
    pub max_attempts: Option<u64>,
    /// How long this stage may take.
    pub timeout_ms: Option<Millis>,
    /// The pause before the next try.
    pub retry_delay_ms: Option<Millis>,
    /// The project's revision.
    pub revision: Option<u64>,
    /// The task's phase.
    pub phase: Option<u64>,
}

/// What went wrong on the way to the model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AgentError {
    /// The agent cannot be reached.
    AgentOffline,
    /// The model did not answer in time.
    ApiTimeout,
    /// The model refused.
    ApiError,
    /// Its answer made no sense.
    InvalidResponse,
    /// The link to the agent failed.
    BindingError,
    /// Anything else.
    InternalError,
}
