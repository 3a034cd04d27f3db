//! The fields that every message shares.

use std::{fmt, sync::Arc, time::SystemTime};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

/// A message with its addressing. Peers often omit all of it, so none of it is required.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Envelope<M> {
    /// An [`Action`](super::Action) or an [`Event`](super::Event).
    #[serde(flatten)]
    pub message: M,
    /// When it was sent.
    pub timestamp: Option<Millis>,
    /// The surface that it is for, or from.
    pub session_id: Option<SessionId>,
    /// Asks for a receipt with this id.
    pub action_id: Option<ActionId>,
}

impl<M> From<M> for Envelope<M> {
    fn from(message: M) -> Self {
        Self { message, timestamp: None, session_id: None, action_id: None }
    }
}

macro_rules! opaque_ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
        pub struct $name(Arc<str>);

        impl $name {
            /// The text itself.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl<T: Into<Arc<str>>> From<T> for $name {
            fn from(text: T) -> Self {
                Self(text.into())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

opaque_ids! {
    /// Names one connection of one surface. It is no one's identity.
    SessionId;
    /// Pairs an action with its receipt.
    ActionId;
}

/// Milliseconds: a duration, or a time since the Unix epoch. A fraction is dropped on reading.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(from = "f64")]
pub struct Millis(pub u64);

impl From<f64> for Millis {
    fn from(millis: f64) -> Self {
        Self(millis as u64)
    }
}

impl From<SystemTime> for Millis {
    fn from(time: SystemTime) -> Self {
        Self(time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis() as u64)
    }
}

/// A word that we know, or one that a peer added.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Open<T> {
    /// One of ours.
    Known(T),
    /// Any other.
    Other(String),
}

impl<T> From<T> for Open<T> {
    fn from(known: T) -> Self {
        Self::Known(known)
    }
}
