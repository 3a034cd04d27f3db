//! A whole world as one JSON document.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{JointType, NewEntity, NewJoint, ORIGIN, Operation};
use crate::{
    blender::Preview,
    environment::Environment,
    limits,
    program::SavedProgram,
    value::{AssetUrl, Id, List, Text},
};

/// Everything in a world that can be carried to another.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Export {
    /// Its entities and joints.
    pub world: Document,
    /// Its programs.
    pub programs: List<SavedProgram, 0, { limits::PROGRAMS }>,
    /// The Blender projects that it shows.
    pub blender: Option<List<SavedLink, 0, { limits::ASSETS }>>,
}

/// An [`Export`], or else the file that holds one.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Import {
    /// As export gave it.
    #[schemars(extend("x-verbatim" = true))]
    pub world: Option<Document>,
    /// As export gave it.
    #[schemars(extend("x-verbatim" = true, "x-unlisted" = true))]
    pub programs: Option<List<SavedProgram, 0, { limits::PROGRAMS }>>,
    /// As export gave it.
    #[schemars(extend("x-verbatim" = true, "x-unlisted" = true))]
    pub blender: Option<List<SavedLink, 0, { limits::ASSETS }>>,
    /// Instead of those: a JSON file that holds them, as a long export leaves in the workspace.
    pub file: Option<AssetUrl>,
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
    /// Its surroundings, unless they are the default.
    pub environment: Option<Environment>,
}

impl Document {
    /// The operations that create its entities, and then its joints.
    pub fn operations(&self) -> Vec<Operation> {
        // Its bodies may be in mid-swing, so a hinge that names no rest pose does not take theirs.
        let link = |joint: &NewJoint| {
            let aligned = Some(ORIGIN).filter(|_| joint.r#type != Some(JointType::Fixed));
            let joint =
                NewJoint { rest_rotation: joint.rest_rotation.or(aligned), ..joint.clone() };
            Operation::CreateJoint { joint: joint.into() }
        };
        let create = |entity: &NewEntity| Operation::CreateEntity { entity: entity.clone().into() };
        self.entities.iter().map(create).chain(self.joints.iter().map(link)).collect()
    }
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
