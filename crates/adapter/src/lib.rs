//! Turns a tool call into a wire action, and a receipt into a tool result.
//!
//! Invariant: pure. No I/O, no clock and no randomness: the caller sends the action, addresses it
//! and supplies fresh ids.
//!
//! ```
//! use ngram_adapter::{Plan, plan};
//! use ngram_tools::Call;
//! use serde_json::json;
//!
//! let call = Call::parse("ar_hide_panel", json!({"panel_id": "notes"}))?;
//! let Plan::Send(action) = plan(call, || "fresh-id".into()) else { unreachable!() };
//! assert_eq!(json!(action), json!({"type": "action:hide_panel", "panelId": "notes"}));
//! # Ok::<(), ngram_tools::Failure>(())
//! ```

mod deadline;
mod plan;
mod preview;
mod receipt;

pub use deadline::deadline;
pub use plan::{Plan, plan};
pub use preview::{Delivery, preview};
pub use receipt::result;
