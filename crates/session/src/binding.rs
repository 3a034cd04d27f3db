//! The seam between a conversation and whatever thinks.

use std::fmt;

use async_trait::async_trait;
use ngram_protocol::{
    Action, SessionId,
    wire::{AgentError, ContextStatus},
};

use crate::{Conversation, Turn};

/// The mind of an Entity: a model loop, a script, or a relay to one elsewhere.
///
/// Only [`turn`](Self::turn) must be written. The queue, the deadline, Stop, pausing and the
/// body's state come with the default [`converse`](Self::converse).
///
/// ```
/// use ngram_session::{Binding, Turn, TurnError};
///
/// struct Parrot;
///
/// #[async_trait::async_trait]
/// impl Binding for Parrot {
///     async fn turn(&self, turn: Turn) -> Result<String, TurnError> {
///         Ok(format!("You said: {}", turn.input))
///     }
/// }
/// ```
#[async_trait]
pub trait Binding: Send + Sync {
    /// Answers one input. The text that it returns is spoken; it may be empty.
    ///
    /// An Entity takes one turn at a time. The future is dropped on Stop, at the deadline, and
    /// when its conversation ends.
    async fn turn(&self, turn: Turn) -> Result<String, TurnError>;

    /// How full the model's context is, if that is known. Must not block.
    fn context_status(&self, _conversation: &SessionId) -> Option<ContextStatus> {
        None
    }

    /// Shortens the history, and reports on that unless nothing changed. Queued like a turn.
    async fn compact(&self, _conversation: &SessionId) -> Result<Option<ContextStatus>, TurnError> {
        Ok(None)
    }

    /// Holds one conversation. The future is dropped when it ends; returning ends it.
    ///
    /// Override this to see every event, as a relay must, or to keep state for each conversation.
    async fn converse(&self, mut conversation: Conversation) {
        conversation.take_turns(self).await;
    }
}

/// Why a turn has no answer. `?` makes one from any error. The person sees the message.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TurnError {
    /// The kind of fault.
    pub code: AgentError,
    /// In words.
    pub message: String,
}

impl TurnError {
    /// A fault of a known kind.
    pub fn new(code: AgentError, message: impl ToString) -> Self {
        Self { code, message: message.to_string() }
    }
}

impl<E: std::error::Error> From<E> for TurnError {
    fn from(error: E) -> Self {
        Self::new(AgentError::InternalError, error)
    }
}

impl fmt::Display for TurnError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message.fmt(f)
    }
}

impl From<TurnError> for Action {
    fn from(TurnError { code, message }: TurnError) -> Self {
        let message = format!("{message:.300}");
        Self::Error { code: Some(code.into()), message, retry_after_ms: None }
    }
}

/// Stands in for the binding of an Entity that has none.
pub(crate) struct Unbound;

#[async_trait]
impl Binding for Unbound {
    async fn turn(&self, _: Turn) -> Result<String, TurnError> {
        let message = "No agent listens here, so nobody heard that. Tools still act on this \
                       surface: talk to the agent that calls them.";
        Err(TurnError::new(AgentError::AgentOffline, message))
    }
}
