//! A world: its document, the rules for editing it, its history, its physics, its programs and its
//! Figments.
//!
//! Invariants:
//! - Synchronous. No clock and no I/O: the caller gives the time, calls [`World::tick`] [`HZ`] times
//!   a second while [`World::is_active`], stores each [`Edit`], and does the slow work that the world
//!   waits for: loading [`File`]s, making [`SolidOrder`]s and running programs.
//! - The same calls in the same order give the same world.
//! - A [`World`] always obeys every rule. An edit is a [`Draft`], which is either committed whole
//!   or dropped without a trace.
//! - An edit costs the size of what it changes, and a tick what moves, not the size of the world.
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
//! let page = world.observe(&Observe::default())?;
//! assert_eq!((page.revision, page.total), (1, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arrays;
mod assets;
mod batch;
mod bodies;
mod capabilities;
mod changes;
mod draft;
mod events;
mod figments;
mod figure;
mod graph;
mod history;
mod holding;
pub mod limits;
mod live;
mod log;
mod observe;
mod observed;
mod page;
mod previews;
mod programs;
mod refusal;
mod requests;
mod rules;
mod saved;
mod solids;
mod stamps;
pub mod survey;
mod table;
mod tick;
mod transfer;
mod travel;
pub mod trial;
mod world;

pub use arrays::Arrays;
pub use assets::{File, LoadStatus};
pub use capabilities::capabilities;
pub use changes::{Changes, Edit};
pub use draft::{Draft, EditReceipt, WORLD_PAUSED};
pub use events::{Actor, Event, EventKind, Touch};
pub use figments::{BehaviorInfo, FigmentView, LiveAnchor, ObservedFigment};
pub use figure::Figure;
pub use history::{Direction, HistoryEdit, Memento, StepKey};
pub use live::{Extents, Live, Motion};
pub use log::Events;
pub use ngram_physics::{HZ, Outline, Pose};
pub use observe::Observation;
pub use observed::{Listed, ObservedEntity, ObservedGeometry};
pub use previews::{LinkStatus, PreviewReceipt};
pub use programs::{Install, ProgramInfo, RunId};
pub use requests::Request;
pub use saved::Saved;
pub use solids::{MadeSolid, SolidOrder};
pub use table::{Delta, Row};
pub use transfer::Exported;
pub use world::{Header, World};
