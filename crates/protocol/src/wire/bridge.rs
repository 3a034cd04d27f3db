//! The frames between a gateway, which dials, and an Entity, which runs the model.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Action, Envelope, Event, SessionId};
use crate::program::Data;

/// From the gateway.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
pub enum ToEntity {
    /// Begin, or begin again.
    #[serde(rename = "session.start")]
    SessionStart {
        /// The surface's session.
        session_id: SessionId,
        /// What people call the body.
        shell_name: Option<String>,
        /// What addresses call it.
        shell_slug: Option<String>,
        /// The shell's prompt.
        system_prompt: Option<String>,
        /// A description of the shell, to add to each turn.
        ar_cognition_context_markdown: Option<String>,
        /// The surface's last `event:shell_ready`, if it has sent one.
        surface_ready: Option<Box<Envelope<Event>>>,
        /// Whether to send `action:work_status`.
        work_status: Option<bool>,
    },
    /// Something happened on the surface.
    #[serde(rename = "session.event")]
    SessionEvent {
        /// The Entity's answer names this in `replyTo`.
        id: String,
        /// What happened.
        event: Box<Envelope<Event>>,
    },
    /// Change the Entity's model.
    #[serde(rename = "brain.configure")]
    BrainConfigure {
        /// The Entity's answer names this in `replyTo`.
        id: String,
        /// Whether to cancel running turns first.
        #[serde(default)]
        interrupt: bool,
        /// The settings, which are the Entity's own affair.
        config: Data,
    },
    /// Keep the link alive.
    #[serde(rename = "ping")]
    Ping,
    /// End the session.
    #[serde(rename = "session.stop")]
    SessionStop,
    /// A type from a newer peer.
    #[serde(other)]
    #[schemars(skip)]
    Unknown,
}

/// From the Entity.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
pub enum FromEntity {
    /// The session has begun.
    #[serde(rename = "session.ready")]
    SessionReady,
    /// Things for the surface to do.
    #[serde(rename = "actions")]
    Actions {
        /// In order.
        #[serde(default)]
        actions: Vec<Envelope<Action>>,
        /// The event that they finally answer, if any.
        reply_to: Option<String>,
    },
    /// The answer to `brain.configure`.
    #[serde(rename = "brain.configured")]
    BrainConfigured {
        /// The request.
        reply_to: String,
        /// Whether it took effect.
        ok: bool,
        /// The settings now.
        status: Option<Data>,
        /// Why not.
        error: Option<String>,
    },
    /// A frame could not be handled. Every pending event fails.
    #[serde(rename = "error")]
    Error {
        /// Why.
        #[serde(default)]
        message: String,
    },
    /// The answer to `ping`.
    #[serde(rename = "pong")]
    Pong,
    /// A type from a newer peer.
    #[serde(other)]
    #[schemars(skip)]
    Unknown,
}
