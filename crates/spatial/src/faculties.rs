//! What the agent has besides a world: a memory, a source of motions and a persona.

#[cfg(feature = "gateway")]
use std::sync::Arc;

use ngram_protocol::Action;
use ngram_session::Session;
use ngram_tools::{Failure, ToolResult};

use crate::{Spatial, toolbox::send};

#[cfg(any(feature = "agent", feature = "gateway"))]
pub(crate) struct Faculties {
    #[cfg(feature = "agent")]
    pub(crate) history: ngram_agent::History,
    #[cfg(feature = "gateway")]
    pub(crate) motion: Option<Arc<dyn ngram_gateway::MotionProvider>>,
    #[cfg(feature = "server")]
    pub(crate) persona: crate::Persona,
    #[cfg(feature = "nats")]
    pub(crate) node: Option<crate::far::Node>,
}

impl Spatial {
    /// The conversation that the data folder keeps, for an [`Agent`](ngram_agent::Agent) of yours.
    #[cfg(feature = "agent")]
    pub fn history(&self) -> ngram_agent::History {
        self.0.faculties.history.clone()
    }

    pub(crate) fn makes_motions(&self) -> bool {
        #[cfg(feature = "gateway")]
        return self.0.faculties.motion.is_some();
        #[cfg(not(feature = "gateway"))]
        false
    }

    /// Sends `action`; or, if it asks for a motion, has that made and sends the clip.
    pub(crate) async fn act(
        &self,
        session: &Session,
        action: Action,
    ) -> Result<ToolResult, Failure> {
        #[cfg(feature = "gateway")]
        if matches!(action, Action::GenerateMotion { .. }) {
            let clip = ngram_gateway::resolve_motion(self.0.faculties.motion.as_deref(), action);
            let clip = session.unless_cancelled(clip).await.ok_or_else(|| {
                let why = "The call was cancelled while the motion was being made. Nothing moved.";
                Failure::new(ngram_tools::FailureCode::Cancelled, why)
            })?;
            return Ok(send(session, clip?).await);
        }
        Ok(send(session, action).await)
    }
}
