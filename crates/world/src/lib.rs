//! The world document, the rules for editing it, and what can be read from it.
//!
//! Invariants:
//! - Synchronous. No clock and no I/O: the caller gives the time, stores each [`Edit`] and loads
//!   the [`File`]s that assets wait for.
//! - A [`World`] always obeys every rule. An edit is a [`Draft`], which is either committed whole
//!   or dropped without a trace.
//! - An edit costs the size of what it changes, not the size of the world.
//! - A refusal names the field at fault and the revision that the world is still at.
//!
//! ```
//! use ngram_protocol::{wire::Millis, world::Observe};
//! use ngram_world::World;
//!
//! let mut world = World::default();
//! let edit = serde_json::from_str(
//!     r#"{"requestId": "first", "operations": [{"op": "entity.create", "entity": {"id": "crate"}}]}"#,
//! )?;
//! world.apply(&edit, Millis(0))?;
//! world.apply(&edit, Millis(1))?; // A retry applies once.
//!
//! let page = world.observe(&Observe::default());
//! assert_eq!((page.revision, page.total), (1, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assets;
mod batch;
mod capabilities;
mod draft;
mod events;
mod figure;
mod graph;
pub mod limits;
mod live;
mod observe;
mod page;
mod previews;
mod refusal;
mod requests;
mod rules;
mod saved;
mod table;
mod world;

pub use assets::{File, LoadStatus};
pub use capabilities::capabilities;
pub use draft::{Draft, Edit, EditReceipt};
pub use events::{Actor, Event, EventKind, Events};
pub use figure::Figure;
pub use live::{Extents, Live};
pub use observe::{Observation, ObservedEntity, ObservedGeometry};
pub use previews::{LinkStatus, PreviewReceipt};
pub use requests::Request;
pub use saved::Saved;
pub use table::{Delta, Row};
pub use world::World;
