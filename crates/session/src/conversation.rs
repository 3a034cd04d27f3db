//! A binding's side of one peer: events in, actions out.

use std::sync::Arc;

use futures::{StreamExt, channel::mpsc};
use ngram_protocol::{
    Action, Envelope, Event, SessionId,
    wire::{CancelReason, Gaze, GazeTarget, SpatialContext},
};
use tokio_util::sync::CancellationToken;

use crate::{Outbox, Switchboard, stop::is_stop};

/// Who has joined.
#[derive(Debug, Clone)]
pub struct Peer {
    /// Names the conversation and, once the peer is ready for actions, its session.
    pub id: SessionId,
    /// The slug of the shell that the peer shows.
    pub shell: String,
    /// What people call that shell.
    pub shell_name: String,
    /// What a far gateway wants the model to know about the shell.
    pub briefing: Option<Arc<str>>,
    /// The `event:shell_ready` of a surface that was ready before this conversation began.
    pub ready: Option<Box<Envelope<Event>>>,
}

impl Peer {
    /// A peer that has said nothing yet.
    pub fn new(id: SessionId, shell: &str, shell_name: &str) -> Self {
        Self { id, shell: shell.into(), shell_name: shell_name.into(), briefing: None, ready: None }
    }
}

/// Everything that passes between one peer and a [`Binding`](crate::Binding).
pub struct Conversation {
    /// Who is there.
    pub peer: Peer,
    /// The way back to them.
    pub outbox: Outbox,
    pub(crate) events: mpsc::Receiver<Box<Heard>>,
    pub(crate) switchboard: Switchboard,
}

impl Conversation {
    /// The next event, or `None` once the peer is gone. Cancel safe.
    ///
    /// Keep calling this: the peer's socket is not read while a few events lie unread.
    pub async fn next(&mut self) -> Option<Box<Heard>> {
        self.events.next().await
    }
}

/// An event that has arrived. Receipts for this process's own tools never get this far.
#[derive(Debug)]
pub struct Heard {
    /// What happened.
    pub event: Event,
    /// The same, exactly as the peer wrote it.
    pub json: String,
    /// If it has one, the peer waits for exactly one [`Outbox::reply`] to this id.
    pub id: Option<String>,
    /// The surface's snapshot, this event included.
    pub context: Arc<SpatialContext>,
    /// Cancelled by the first Stop after this event.
    pub(crate) stopped: CancellationToken,
    /// Whether the Entity was paused, this event included.
    pub(crate) paused: bool,
    /// Whether the peer had said that it is a surface.
    pub(crate) is_surface: bool,
}

impl Heard {
    /// Whether this cancels active work. The switchboard has done its part of that already.
    pub fn is_stop(&self) -> bool {
        is_stop(&self.event)
    }

    /// Whether someone has said Stop since this arrived.
    pub fn is_overtaken(&self) -> bool {
        self.stopped.is_cancelled()
    }

    /// Whether this waits its turn for the agent, rather than being answered at once.
    pub fn is_turn(&self) -> bool {
        match &self.event {
            Event::UserSpeech { is_final, .. } => *is_final != Some(false) && !self.is_stop(),
            Event::CameraFrame { .. }
            | Event::PanelInteraction { .. }
            | Event::BehaviorPrompt { .. }
            | Event::CompactContext => true,
            _ => false,
        }
    }

    /// The part of the answer that needs no agent.
    pub fn reflex(&self) -> Vec<Action> {
        match &self.event {
            Event::ShellReady { .. } => vec![Action::Spawn { position: None }, Action::GoIdle],
            Event::SceneReady { .. } => vec![look_at_user()],
            _ if self.is_stop() => vec![cancelled(CancelReason::Stopped)],
            _ => Vec::new(),
        }
    }
}

pub(crate) fn look_at_user() -> Action {
    Action::LookAt { target: GazeTarget::Named(Gaze::User.into()), weight: None }
}

pub(crate) fn cancelled(reason: CancelReason) -> Action {
    Action::TurnCancelled { reason: Some(reason.into()) }
}
