//! The seam between an agent and whatever shows its world.

use async_trait::async_trait;
use ngram_protocol::{Action, Envelope, Receipt, wire::SpatialContext};

/// Something that carries out actions: the built-in stage, a browser, or your own engine.
#[async_trait]
pub trait Surface: Send + Sync {
    /// Carries out an action and returns its first receipt.
    ///
    /// An action that the surface does not support gets a failed receipt. The future is dropped
    /// when the caller stops waiting: give up work that can be given up, such as a capture, and
    /// leave no edit half done.
    async fn perform(&self, action: Envelope<Action>) -> Result<Receipt, LinkLost>;

    /// What the surface is and how things stand on it. Must not block.
    fn describe(&self) -> Description;
}

/// The surface went away with the action unanswered, so it may or may not have happened.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the link to the surface was lost")]
pub struct LinkLost;

/// What a surface says about itself.
#[derive(Debug, Clone, PartialEq)]
pub struct Description {
    /// The slug of its shell: lower-case letters, digits and `-`. Blender previews are named by it.
    pub shell: String,
    /// The names of the tools that work on it, or `None` if it has not said.
    pub tools: Option<Vec<String>>,
    /// The latest snapshot of its user, body and scene.
    pub context: SpatialContext,
}

impl Description {
    /// A surface of which only the shell is known.
    pub fn new(shell: impl Into<String>) -> Self {
        Self { shell: shell.into(), tools: None, context: SpatialContext::default() }
    }
}
