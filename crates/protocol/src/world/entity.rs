//! An entity: as stored, as created and as patched.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{
    Asset, AssetPatch, Body, BodyPatch, Control, ControlPatch, Geometry, GeometryPatch, Lettering,
    LetteringPatch, Material, MaterialPatch, Transform, TransformPatch,
};
use crate::{
    figment::Definition,
    value::{Change, Id, List, Text},
};

/// The labels of an entity.
pub type Tags = List<Text<64>, 0, 16>;

/// What an entity is. It never changes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A primitive, a mesh or a line.
    #[default]
    Shape,
    /// An invisible parent of others.
    Group,
    /// A point light: `material.color`, as bright as `material.glow`, reaching 10 × `size[0]`.
    Light,
    /// A button, toggle or slider for a person.
    Control,
    /// A model or a picture from a file.
    Asset,
    /// Words that face the camera: `material.color`, each line `size[1]` high.
    Text,
}

/// A thing in the world, with every default filled in.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Entity {
    /// Unique among entities.
    pub id: Id,
    /// What it is.
    pub kind: Kind,
    /// What people call it.
    pub name: Text<160>,
    /// The group or asset that it moves with.
    pub parent: Option<Id>,
    /// Labels to find it by.
    pub tags: Tags,
    /// Its pose in its parent's space.
    pub transform: Transform,
    /// Its surface.
    pub material: Material,
    /// Its form.
    pub geometry: Geometry,
    /// Its body.
    pub physics: Option<Body>,
    /// What makes it a Figment.
    pub figment: Option<Box<Definition>>,
    /// The settings of a control.
    pub control: Option<Control>,
    /// The file of an asset.
    pub asset: Option<Asset>,
    /// The words of a text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<Lettering>,
    /// Whether a person can pick it up.
    pub grabbable: bool,
    /// Whether it and its descendants are drawn.
    pub visible: bool,
}

/// An entity to create.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewEntity {
    /// Unique among entities.
    pub id: Id,
    /// What it is. Defaults to shape.
    pub kind: Option<Kind>,
    /// What differs from the defaults.
    #[serde(flatten)]
    pub fields: EntityPatch,
}

/// Changes to an entity. Objects merge one level deep; anything else is replaced.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EntityPatch {
    /// What people call it. Defaults to the id.
    pub name: Option<Text<160>>,
    /// A group or asset to move with.
    #[serde(default, skip_serializing_if = "Change::is_keep")]
    pub parent: Change<Id>,
    /// Labels to find it by.
    pub tags: Option<Tags>,
    /// {position,rotation,scale}: each [x,y,z]
    #[schemars(extend("x-brief" = true))]
    pub transform: Option<TransformPatch>,
    /// {color,roughness,metalness,opacity,emissive,glow}
    #[schemars(extend("x-brief" = true))]
    pub material: Option<MaterialPatch>,
    /// {shape: box|sphere|cylinder|cone|torus|mesh|line, size: [x,y,z], …}
    #[schemars(extend("x-brief" = true))]
    pub geometry: Option<GeometryPatch>,
    /// {} falls; {mode: fixed}
    #[serde(default, skip_serializing_if = "Change::is_keep")]
    #[schemars(extend("x-brief" = true))]
    pub physics: Change<BodyPatch>,
    /// See ar_figment.
    #[serde(default, skip_serializing_if = "Change::is_keep")]
    #[schemars(extend("x-verbatim" = true))]
    pub figment: Change<Box<Definition>>,
    /// {type: button|toggle|slider, …}
    #[schemars(extend("x-brief" = true))]
    pub control: Option<ControlPatch>,
    /// {url, fit: metres, …}
    #[schemars(extend("x-brief" = true))]
    pub asset: Option<AssetPatch>,
    /// {content, …}
    #[schemars(extend("x-brief" = true))]
    pub text: Option<LetteringPatch>,
    /// Whether a person can pick it up. True by default for shapes and assets.
    pub grabbable: Option<bool>,
    /// Whether it and its descendants are drawn.
    pub visible: Option<bool>,
}
