//! The commands of the five Figment tools.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Behavior, Definition, PropertyValue};
use crate::{
    program::Data,
    value::{AssetUrl, Change, Empty, Id, PackageId, Point},
    world::BodyPatch,
};

/// One thing to do with Figments, as the wire carries it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "command", rename_all = "snake_case")]
pub enum Command {
    /// Explain definitions, behaviours and presets.
    Capabilities(Empty),
    /// Report one Figment, or all.
    Inspect(Inspect),
    /// Make an entity a Figment.
    Attach(Box<Attach>),
    /// Change a Figment's definition.
    Configure(Box<Attach>),
    /// Make a Figment a plain entity again.
    Detach(Target),
    /// Give an entity a body, change it or remove it.
    Physics(SetPhysics),
    /// Set a Figment's behaviour, or pause, resume or reset it.
    Behavior(SetBehavior),
    /// Set properties.
    Properties(SetProperties),
    /// Trigger an action.
    Action(Trigger),
    /// List the published Figments.
    Library(Empty),
    /// Store an immutable version in the library.
    Publish(Target),
    /// Write a published Figment to a file.
    Export(Edition),
    /// Add a package to the library.
    Import(Import),
    /// Put a paused copy of a published Figment into the world.
    Place(Place),
    /// Write a Figment's `.blend` file to the workspace.
    Source(Target),
}

/// One entity.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Target {
    /// Entity id.
    pub id: Id,
}

/// Which Figments to report.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Inspect {
    /// Entity id.
    pub id: Option<Id>,
    /// Include source code.
    #[schemars(extend("x-terse" = true))]
    pub include_source: Option<bool>,
}

/// A ready-made definition. It adds no geometry and no body.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Preset {
    /// Has a handle.
    Prop,
    /// Glows, pulses and switches off.
    Lantern,
    /// Spins, or drives a motor.
    Kinetic,
    /// Flashes when it is hit.
    Impact,
}

/// A definition for an entity.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Attach {
    /// Entity id.
    pub id: Id,
    /// Each field given replaces the current one.
    pub definition: Option<Definition>,
    /// Definition to start from.
    pub preset: Option<Preset>,
    /// A body, as in ar_figment_physics.
    #[serde(default, skip_serializing_if = "Change::is_keep")]
    #[schemars(extend("x-brief" = true))]
    pub physics: Change<BodyPatch>,
    /// People can pick it up.
    pub grabbable: Option<bool>,
    /// Run its behaviour now.
    pub start: Option<bool>,
    /// Makes a retry safe.
    pub request_id: Option<Id>,
}

/// A change to an entity's body.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SetPhysics {
    /// Id of an entity with no parent.
    pub id: Id,
    /// Merged into its body; null removes the body.
    // Naming the function makes the field required; otherwise its absence would read as null.
    #[serde(deserialize_with = "Change::deserialize")]
    pub physics: Change<BodyPatch>,
    /// Makes a retry safe.
    pub request_id: Option<Id>,
}

/// What to do to a running behaviour.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BehaviorAction {
    /// Stop stepping.
    Pause,
    /// Step again.
    Resume,
    /// Pause, and clear its state and clock.
    Reset,
}

/// A new behaviour, or an action on the present one.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SetBehavior {
    /// Entity id.
    pub id: Id,
    /// The new behaviour.
    #[serde(flatten)]
    pub behavior: Behavior,
    /// Run it now.
    pub start: Option<bool>,
    /// Instead of source: control the present behaviour.
    pub action: Option<BehaviorAction>,
}

/// New values for a Figment's properties.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SetProperties {
    /// Entity id.
    pub id: Id,
    /// name → new value
    pub values: IndexMap<Id, PropertyValue>,
}

/// An action for a Figment to take.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Trigger {
    /// Entity id.
    pub id: Id,
    /// The name of one of its actions.
    pub action: Id,
    /// Passed to its behaviour.
    pub data: Option<Data>,
}

/// One published Figment.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Edition {
    /// From library or publish.
    pub package_id: PackageId,
}

/// A package to add to the library.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Import {
    /// `/workspace/<file>` or an http(s) address.
    pub url: Option<AssetUrl>,
    /// The package's JSON, instead of url.
    pub package: Option<Package>,
    /// Also place a copy.
    pub place: Option<bool>,
    /// Where the copy goes.
    pub position: Option<Point>,
}

/// A package exactly as it was written, since its id is a hash of its content.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Package {
    /// The text of its file.
    Text(String),
    /// That text, parsed.
    Parsed(Data),
}

/// A copy to put into the world.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Place {
    /// From library or publish.
    pub package_id: PackageId,
    /// Where the copy goes.
    pub position: Option<Point>,
}
