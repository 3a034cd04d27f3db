//! The spatial tools: what a model is told about them, and what is made of its calls.
//!
//! Invariants:
//! - One Rust type gives a tool its schema, its validation and its reference page.
//! - A [`Call`] is valid. Arguments are coerced only where they have one meaning; anything else is
//!   refused with its path and the nearest valid name.
//! - No I/O and no runtime.
//!
//! ```
//! use ngram_tools::Call;
//! use serde_json::json;
//!
//! assert!(Call::parse("ar_emote", json!({"emotion": "Happy", "intensity": "0.8"})).is_ok());
//!
//! let refusal = Call::parse("ar_emote", json!({"emotion": "hapy"})).unwrap_err();
//! assert_eq!(refusal.path.as_deref(), Some("emotion"));
//! assert!(refusal.message.contains("Did you mean \"happy\"?"));
//! ```

pub mod arguments;
mod catalog;
mod group;
mod instructions;
mod result;
mod selection;
mod shape;
mod tool;
mod toolbox;

pub use catalog::{Call, TOOLS, find};
pub use group::{Group, UnknownGroup};
pub use instructions::instructions;
pub use ngram_protocol::wire::{Failure, FailureCode};
pub use result::{Image, ImageFormat, Output, Status, ToolResult};
pub use selection::Selection;
pub use tool::{Dialect, Effect, Reach, Tool};
pub use toolbox::{Caller, Progress, Toolbox};
