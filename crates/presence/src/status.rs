//! What the agent reports about its own work.

use ngram_protocol::{
    Action,
    wire::{AgentError, AgentState, ContextStatus, Millis, Open, ToolActivity, WorkStatus},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    check::stated,
    limits,
    outcome::{DONE, Outcome},
};

/// How the agent is getting on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// What it is doing.
    pub state: Open<AgentState>,
    /// The same, in words.
    pub message: Option<String>,
    /// The tool that it is using.
    pub tool: Option<ToolActivity>,
    /// Whether it has been told to take no turns.
    pub inference_paused: bool,
    /// Whether it can be reached, if anything has said.
    pub connected: Option<bool>,
    /// How full its context is.
    pub context: Option<ContextStatus>,
    /// The latest report of each piece of work, newest last.
    pub work: Vec<WorkStatus>,
    /// Why it last failed to answer, until it is at work again.
    pub fault: Option<Fault>,
}

/// Why the agent could not answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Fault {
    /// The kind of fault.
    pub code: Option<Open<AgentError>>,
    /// In words.
    pub message: String,
    /// When to try again.
    pub retry_after_ms: Option<Millis>,
}

impl Default for Status {
    fn default() -> Self {
        Self {
            state: AgentState::Idle.into(),
            message: None,
            tool: None,
            inference_paused: false,
            connected: None,
            context: None,
            work: Vec::new(),
            fault: None,
        }
    }
}

impl Status {
    pub(crate) fn act(&mut self, action: &Action) -> Option<Outcome> {
        match action {
            Action::SetAgentState { state, message, tool } => {
                if !matches!(state, Open::Known(AgentState::Idle | AgentState::Error)) {
                    self.fault = None;
                }
                (self.state, self.message, self.tool) =
                    (state.clone(), stated(message), tool.clone());
            }
            Action::InferenceStatus { paused } => self.inference_paused = *paused,
            Action::ContextStatus(context) => self.context = Some(context.clone()),
            Action::WorkStatus(report) => self.record(report),
            Action::WorkStatusReset => self.work.clear(),
            Action::WorkConnection { connected } => self.connected = Some(*connected),
            Action::Error { code, message, retry_after_ms } => {
                let (code, message) = (code.clone(), message.clone());
                self.fault = Some(Fault { code, message, retry_after_ms: *retry_after_ms });
                self.become_only(AgentState::Error);
            }
            _ => return None,
        }
        Some(DONE)
    }

    pub(crate) fn become_only(&mut self, state: AgentState) {
        (self.state, self.message, self.tool) = (state.into(), None, None);
    }

    /// Reports can overtake each other, so one that is older than what is kept is dropped.
    fn record(&mut self, report: &WorkStatus) {
        let same =
            |it: &WorkStatus| it.run_id == report.run_id && it.instance_id == report.instance_id;
        if self.work.iter().any(|kept| same(kept) && kept.sequence > report.sequence) {
            return;
        }
        self.work.retain(|kept| !same(kept));
        if self.work.len() >= limits::WORK_REPORTS {
            self.work.remove(0);
        }
        self.work.push(report.clone());
    }
}
