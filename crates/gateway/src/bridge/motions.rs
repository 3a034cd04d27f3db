//! The motions that a far Entity asks for. They stop at the gateway, which sends on their clips.

use std::sync::Arc;

use ngram_protocol::{
    Action, Envelope, Event, Receipt,
    wire::{AgentError, AgentState, Failure, FailureCode},
};
use ngram_session::{Outbox, TurnError};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::value::{RawValue, to_raw_value};
use tokio::{sync::mpsc, task::JoinSet};

use crate::{MotionProvider, resolve_motion};

/// Motions of one conversation that may be in the making.
const AT_ONCE: usize = 4;

/// Those of one socket. Dropping it cancels them.
pub(super) struct Motions {
    provider: Option<Arc<dyn MotionProvider>>,
    outbox: Outbox,
    jobs: Mutex<JoinSet<()>>,
    receipts: mpsc::Sender<Event>,
}

impl Motions {
    /// Also gives the receipts of motions that failed, which no surface will send.
    pub(super) fn new(
        provider: Option<Arc<dyn MotionProvider>>,
        outbox: Outbox,
    ) -> (Self, mpsc::Receiver<Event>) {
        let (receipts, failed) = mpsc::channel(2 * AT_ONCE);
        (Self { provider, outbox, jobs: Mutex::default(), receipts }, failed)
    }

    /// Whether `action` is for the surface. If it asks for a motion, that is begun instead.
    pub(super) fn passes(&self, action: &RawValue) -> bool {
        #[derive(Deserialize)]
        struct Kind<'a> {
            r#type: &'a str,
        }

        match serde_json::from_str(action.get()).map(|Kind { r#type }| r#type) {
            Ok("action:generate_motion") => {
                return serde_json::from_str(action.get()).map(|it| self.begin(it)).is_err();
            }
            Ok("action:turn_cancelled") => self.cancel(),
            _ => {}
        }
        true
    }

    pub(super) fn cancel(&self) {
        self.jobs.lock().abort_all();
    }

    fn begin(&self, asked: Envelope<Action>) {
        let (receipts, id) = (self.receipts.clone(), asked.action_id.clone());
        let report = move |failure: Failure| {
            let receipt = Receipt { completed_action_id: id, ..failure.into() };
            // An Entity that does not read learns of it by its own deadline.
            let _ = receipts.try_send(Event::ActionCompleted(receipt));
        };
        let mut jobs = self.jobs.lock();
        while jobs.try_join_next().is_some() {}
        if jobs.len() >= AT_ONCE {
            let why = format!("{AT_ONCE} motions are being made already. Wait for them.");
            return report(Failure::new(FailureCode::LimitExceeded, why));
        }
        let (provider, outbox) = (self.provider.clone(), self.outbox.clone());
        jobs.spawn(async move {
            let state = |state: AgentState| {
                [Action::SetAgentState { state: state.into(), message: None, tool: None }]
            };
            outbox.tell(state(AgentState::ToolRunning)).await;
            match resolve_motion(provider.as_deref(), asked.message).await {
                Ok(message) => {
                    let clip = to_raw_value(&Envelope { message, ..asked });
                    outbox.relay(None, clip.into_iter().collect()).await;
                }
                Err(failure) => {
                    outbox.tell([TurnError::new(AgentError::ApiError, &failure).into()]).await;
                    report(failure);
                }
            }
            outbox.tell(state(AgentState::Idle)).await;
        });
    }
}
