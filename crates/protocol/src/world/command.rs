//! The commands of `ar_world`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Import, Measure, Operation, Raycast, Simulate};
use crate::{
    limits, program,
    value::{Count, Empty, Id, List, NonBlank, Number, Point, Text},
};

/// One thing to do with the world.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "command", content = "payload", rename_all = "snake_case")]
pub enum Command {
    /// Describe what this surface supports, with its limits and examples.
    Capabilities(Empty),
    /// List entities with their poses, bounds and load status, a page at a time.
    Observe(Observe),
    /// Carry out a batch of operations: all of them, or none.
    Apply(Apply),
    /// Get sizes, gaps and findings, from the real meshes.
    Measure(Measure),
    /// List what lies along a ray, nearest first.
    Raycast(Raycast),
    /// Run a copy of the world, and report what moved, fell, tipped, collided or failed.
    Simulate(Simulate),
    /// Read what has happened.
    Events(EventQuery),
    /// Manage the JavaScript programs that animate the world.
    Program(program::Command),
    /// Inspect, retry or cancel the loading of files.
    Assets(AssetCommand),
    /// Freeze physics and programs. Edits still work.
    Pause(Empty),
    /// Let physics and programs run.
    Resume(Empty),
    /// Store the world now.
    Save {
        /// The world's name.
        name: Option<Text<160>>,
    },
    /// Return the world as a document.
    Export(Empty),
    /// Replace the world with an exported one.
    Import(Box<Import>),
    /// Switch to a saved world.
    Load {
        /// World id.
        id: Id,
    },
    /// Carry on in a copy of the world.
    Fork {
        /// World id.
        id: Id,
        /// The world's name.
        name: Option<Text<160>>,
    },
    /// Delete a saved world, other than the open one.
    Delete {
        /// World id.
        id: Id,
    },
    /// Remove every entity, joint and program. Undo brings them back.
    Clear(Empty),
    /// Pause, and return to just before the last edit.
    Undo(Empty),
    /// Repeat the edit that was taken back.
    Redo(Empty),
    /// Add an example scene of joints and motors.
    Workshop(Example),
    /// Add an example scene of programs and instances.
    Garden(Example),
    /// Make your body look at an entity, or walk up to it.
    Perform {
        /// What your body does.
        action: Performance,
        /// Entity id.
        target: Id,
    },
}

/// The name of a field or of a type of event.
pub type Word = NonBlank<64>;

/// Which entities to list. The filters combine.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Observe {
    /// Only these.
    pub ids: Option<List<Id, 0, { limits::ENTITIES }>>,
    /// Only with this tag.
    pub tag: Option<NonBlank<64>>,
    /// Only what has changed or moved since this revision. Deleted ids come in `removed`.
    pub since: Option<u64>,
    /// Only these fields of each entity, such as worldPosition. Add joints or programs to get those.
    pub fields: Option<List<Word, 1, 32>>,
    /// The last page's nextOffset.
    pub offset: Option<u32>,
    /// Page size. With `fields`, as many as fit.
    #[schemars(extend("default" = Observe::default().limit()))]
    pub limit: Option<Count<1, 512>>,
    /// Include vertex arrays.
    pub include_geometry: Option<bool>,
    /// Include source code.
    pub include_source: Option<bool>,
}

impl Observe {
    /// The most entities on one page.
    pub fn limit(&self) -> usize {
        self.limit.map_or(if self.fields.is_some() { 512 } else { 16 }, Count::get) as usize
    }
}

/// Which events to list. The filters combine.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct EventQuery {
    /// Only events past this cursor.
    pub after: Option<u64>,
    /// Only these types.
    pub types: Option<List<Word, 1, 32>>,
    /// Entity id.
    pub target: Option<Id>,
    /// Seconds to wait for one, if there is none yet.
    pub wait: Option<Number<0, 45>>,
}

/// An edit.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Apply {
    /// New for each edit. A retry with the same id applies once.
    pub request_id: Id,
    /// Fail unless the world is at this revision.
    pub base_revision: Option<u64>,
    /// Applied in order.
    pub operations: List<Operation, 1, { limits::OPERATIONS }>,
}

/// One thing to do with the files of asset entities.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "command", rename_all = "snake_case")]
pub enum AssetCommand {
    /// Report how the loads are going.
    Inspect {
        /// Entity id.
        id: Option<Id>,
    },
    /// Load a file again.
    Retry {
        /// Entity id.
        id: Id,
    },
    /// Give up a load that has not finished.
    Cancel {
        /// Entity id.
        id: Id,
    },
}

/// Where to build an example scene.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Example {
    /// Where to build it.
    pub origin: Option<Point>,
}

/// What the agent's body does about an entity.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Performance {
    /// Turn its gaze there.
    Look,
    /// Walk up to it.
    Approach,
}
