//! What passes between an agent and a surface: actions one way, events the other.
//!
//! One JSON object is one message. Its `type` is `action:*` or `event:*`, and its fields lie flat
//! beside those of the [`Envelope`].

mod action;
mod body;
pub mod bridge;
mod context;
mod envelope;
mod event;
mod receipt;
mod scene;
mod shell;
mod status;
mod world_request;

pub use action::Action;
pub use body::*;
pub use context::*;
pub use envelope::{ActionId, Envelope, Millis, Open, SessionId};
pub use event::{Event, Hand, InferenceCommand, TriggerContext};
pub use receipt::{Failure, FailureCode, Receipt, ReceiptStatus};
pub use scene::*;
pub use shell::*;
pub use status::*;
pub use world_request::WorldRequest;
