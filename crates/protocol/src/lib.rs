//! The messages of the ngram spatial contract, as Rust types.
//!
//! Invariants:
//! - No I/O, no clock, no runtime.
//! - A limit is part of a type ([`value`]), so a value that exists is in range, and the JSON
//!   Schema cannot disagree with the parser.
//! - Wire messages tolerate a peer that omits or adds fields. Entities and their parts do not.
//! - A command payload serialises as it was given. Defaults belong to whoever carries it out.
//! - Doc comments on payload types are read by models: the first paragraph goes into tool schemas.
//!
//! ```
//! use ngram_protocol::{Action, Envelope};
//!
//! let frame = r#"{"type": "action:hide_panel", "panelId": "notes", "addedLater": true}"#;
//! let envelope: Envelope<Action> = serde_json::from_str(frame)?;
//! assert_eq!(envelope.message, Action::HidePanel { panel_id: Some("notes".into()) });
//! # Ok::<(), serde_json::Error>(())
//! ```

#![allow(rustdoc::broken_intra_doc_links, reason = "a vector such as [x,y,z] is text for a model")]

pub mod blender;
pub mod capture;
mod defaults;
pub mod environment;
pub mod figment;
pub mod limits;
mod nearest;
pub mod program;
pub mod value;
pub mod wire;
pub mod world;

pub use nearest::{did_you_mean, nearest};
pub use wire::{Action, ActionId, Envelope, Event, Receipt, SessionId};
