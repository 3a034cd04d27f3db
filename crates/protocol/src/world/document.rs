//! A whole world as one JSON document.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{NewEntity, NewJoint};
use crate::{
    blender::Preview,
    limits,
    program::SavedProgram,
    value::{Id, List, Text},
};

/// Everything in a world that can be carried to another.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Export {
    /// As export gave it.
    #[schemars(extend("x-verbatim" = true))]
    pub world: Document,
    /// As export gave it.
    #[schemars(extend("x-verbatim" = true))]
    pub programs: List<SavedProgram, 0, { limits::PROGRAMS }>,
    /// As export gave it.
    #[schemars(extend("x-verbatim" = true))]
    pub blender: Option<List<SavedLink, 0, { limits::ASSETS }>>,
}

/// The entities and joints of a world, in the order of their creation.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Document {
    /// `ngram.world/1`.
    pub protocol: String,
    /// The world's id.
    pub id: Id,
    /// What people call it.
    pub name: Option<Text<160>>,
    /// Its revision when it was exported.
    pub revision: Option<u64>,
    /// Its entities.
    pub entities: List<NewEntity, 0, { limits::ENTITIES }>,
    /// Its joints.
    pub joints: List<NewJoint, 0, { limits::JOINTS }>,
}

/// Ties an entity to the Blender project that it shows.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SavedLink {
    /// The entity.
    pub id: Id,
    /// The revision that it shows.
    #[serde(flatten)]
    pub preview: Preview,
    /// Whether a person has held back newer revisions.
    pub paused: Option<bool>,
}
