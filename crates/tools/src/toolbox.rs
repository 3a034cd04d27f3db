//! The seam between whoever calls tools and whatever carries them out.

use std::sync::Arc;

use async_trait::async_trait;
use ngram_protocol::SessionId;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Tool, ToolResult};

/// A set of tools that can be called by name. To cancel a call, drop its future.
#[async_trait]
pub trait Toolbox: Send + Sync {
    /// The tools to offer a model, always in the same order.
    fn tools(&self) -> Vec<&'static Tool>;

    /// Calls a tool on behalf of `caller`. Every failure is a result for the model to read.
    async fn call_as(&self, caller: &Caller, name: &str, arguments: Value) -> ToolResult;

    /// Calls a tool from no session in particular, without progress reports.
    async fn call(&self, name: &str, arguments: Value) -> ToolResult {
        self.call_as(&Caller::default(), name, arguments).await
    }
}

/// Where a call comes from, and who hears how it is going.
#[derive(Clone, Default)]
pub struct Caller {
    origin: Option<SessionId>,
    listener: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

impl Caller {
    /// Prefers the surface of `session`, while it is connected.
    #[must_use]
    pub fn in_session(self, session: SessionId) -> Self {
        Self { origin: Some(session), ..self }
    }

    /// Tells `listener` how long calls are going. It must not block.
    #[must_use]
    pub fn on_progress(self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), ..self }
    }

    /// The session where the call began.
    pub fn origin(&self) -> Option<&SessionId> {
        self.origin.as_ref()
    }

    /// Reports progress, if anyone is listening.
    pub fn report(&self, progress: Progress) {
        if let Some(listener) = &self.listener {
            listener(progress);
        }
    }
}

/// News from a call that is still running.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// What is happening, for a person to read.
    pub message: String,
    /// During a download: bytes so far, and bytes in all.
    pub bytes: Option<(u64, u64)>,
}
