//! The agent's body, speech, panels and media, as state that a late viewer can draw.
//!
//! Invariants:
//! - No I/O, no clock, no runtime. Time passes only in [`Presence::tick`].
//! - Everything is bounded by [`limits`]. An action that fails changes nothing.
//! - Receipts are true. A change of state is `completed`. What has only begun is `accepted`, and
//!   so, with a note, is what exists to be seen or heard while nobody is watching.
//! - Every approach ends in exactly one [`Performed`].
//! - Directions are as the user sees them.
//!
//! ```
//! use ngram_presence::Presence;
//!
//! let mut presence = Presence::default();
//! presence.act(&serde_json::from_str(r#"{"type": "action:move_to", "target": "left"}"#)?);
//! while !presence.is_at_rest() {
//!     presence.tick(1.0 / 60.0);
//! }
//! assert_eq!(presence.state().body.position, [-1.5, 0.0, 0.0]);
//! # Ok::<(), serde_json::Error>(())
//! ```

mod body;
pub mod check;
mod cue;
pub mod limits;
mod media;
mod outcome;
mod panels;
mod presence;
mod speech;
mod status;
mod user;
mod walking;

pub use body::{Animation, Body, Feeling, Highlight, Look, Walk};
pub use cue::Cue;
pub use media::{Audio, Browser, Media, Video};
pub use panels::{Panels, ShownPanel, TerminalEntry};
pub use presence::{Presence, State};
pub use speech::{Caption, Utterance, Voice};
pub use status::{Fault, Status};
pub use user::{Bearings, User};
pub use walking::Performed;
