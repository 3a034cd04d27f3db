//! One connected surface, and the wait for its receipts.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use ngram_protocol::{
    Action, Envelope, Receipt, SessionId,
    wire::{Failure, FailureCode},
};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use crate::{Description, Surface};

/// A surface that a [`Router`](crate::Router) chose. Cheap to clone.
#[derive(Clone)]
pub struct Session(Arc<Shared>);

struct Shared {
    id: SessionId,
    surface: Arc<dyn Surface>,
    closed: CancellationToken,
    cancelled: Notify,
}

/// Why no receipt came. In each case the action may have happened, and is not sent again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Unanswered {
    /// The deadline passed.
    #[error("The surface did not answer within {} s", .0.as_secs_f64())]
    Timeout(Duration),
    /// The surface disconnected, or another took its session id.
    #[error("The surface disconnected before it answered")]
    LinkLost,
    /// The wait was cancelled.
    #[error("The call was cancelled before the surface answered")]
    Cancelled,
}

impl From<Unanswered> for Failure {
    fn from(reason: Unanswered) -> Self {
        let code = match reason {
            Unanswered::Timeout(_) => FailureCode::Timeout,
            Unanswered::LinkLost => FailureCode::LinkLost,
            Unanswered::Cancelled => FailureCode::Cancelled,
        };
        let advice = "the action may or may not have happened. Check before you repeat it.";
        Self::new(code, format!("{reason}, so {advice}"))
    }
}

impl Session {
    pub(crate) fn new(id: SessionId, surface: Arc<dyn Surface>) -> Self {
        Self(Arc::new(Shared {
            id,
            surface,
            closed: CancellationToken::new(),
            cancelled: Notify::new(),
        }))
    }

    /// Names this connection.
    pub fn id(&self) -> &SessionId {
        &self.0.id
    }

    /// What the surface says about itself.
    pub fn describe(&self) -> Description {
        self.0.surface.describe()
    }

    /// Addresses `action`, sends it once, and waits at most `deadline` for its first receipt.
    pub async fn send(&self, action: Action, deadline: Duration) -> Result<Receipt, Unanswered> {
        let envelope = Envelope {
            message: action,
            timestamp: Some(SystemTime::now().into()),
            session_id: Some(self.id().clone()),
            action_id: Some(fresh_id().into()),
        };
        let receipt = tokio::time::timeout(deadline, self.forward(envelope)).await;
        receipt.unwrap_or(Err(Unanswered::Timeout(deadline)))
    }

    /// Sends an action that another has addressed, and who keeps its deadline.
    pub async fn forward(&self, envelope: Envelope<Action>) -> Result<Receipt, Unanswered> {
        let Shared { surface, closed, cancelled, .. } = &*self.0;
        if closed.is_cancelled() {
            return Err(Unanswered::LinkLost);
        }
        let cancelled = cancelled.notified();
        tokio::select! {
            // A receipt that has arrived outranks whatever happened after it.
            biased;
            receipt = surface.perform(envelope) => receipt.map_err(|_| Unanswered::LinkLost),
            () = closed.cancelled() => Err(Unanswered::LinkLost),
            () = cancelled => Err(Unanswered::Cancelled),
        }
    }

    /// Awaits `work` that prepares an action. `None` if a wait for a receipt would have been ended.
    pub async fn unless_cancelled<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            () = self.0.cancelled.notified() => None,
            outcome = self.0.closed.run_until_cancelled(work) => outcome,
        }
    }

    /// Ends every wait on this surface that has begun. Later actions go through as usual.
    pub fn cancel_pending(&self) {
        self.0.cancelled.notify_waiters();
    }

    pub(crate) fn close(&self) {
        self.0.closed.cancel();
    }
}

/// The same connection, and not only the same id.
impl PartialEq for Session {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// 32 hex digits that nobody can guess.
pub fn fresh_id() -> String {
    Uuid::new_v4().simple().to_string()
}
