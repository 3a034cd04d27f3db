//! Measuring the world and trying it out, and the faults that come to light.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Operation;
use crate::{
    limits,
    value::{Id, List, NonBlank, Number, Point},
};

/// What to measure. The filters combine, and with neither it is the whole world.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Measure {
    /// Only these.
    pub ids: Option<List<Id, 1, { limits::ENTITIES }>>,
    /// Only with this tag.
    pub tag: Option<NonBlank<64>>,
}

/// A ray through the world.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Raycast {
    /// Where it starts.
    pub origin: Point,
    /// Which way it goes. Any length but zero.
    pub direction: Point,
}

/// A trial run of a copy of the world.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Simulate {
    /// How long to run, by the world's clock.
    pub seconds: Number<1, 600, 10>,
    /// Applied to the copy first.
    pub operations: Option<List<Operation, 0, { limits::OPERATIONS }>>,
    /// Report on these, whether or not they move, and on no others.
    pub ids: Option<List<Id, 1, 64>>,
    /// Add one picture of several moments.
    pub filmstrip: Option<bool>,
}

/// What kind of thing is wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    /// A size that only a mistake of units explains. `metres` is its longest side.
    Units,
    /// Nothing holds it up. `metres` is the gap to what is nearest.
    Floating,
    /// Separate entities are inside one another. `metres` is the depth.
    Overlap,
    /// It reaches under the floor. `metres` is how far.
    BelowFloor,
    /// It is wholly hidden in another. `metres` is how far under the surface.
    Buried,
    /// A closed mesh has faces that point inwards. `metres` is its longest side.
    Inverted,
}

/// Something that is probably a mistake.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// What is wrong.
    pub kind: FindingKind,
    /// What is at fault, then what it was measured against: entity ids, or `id/node` for a part
    /// of a model.
    pub subjects: Vec<String>,
    /// By how much.
    pub metres: f64,
    /// The same in words, with what to do.
    pub message: String,
}

// `metres` is never NaN.
impl Eq for Finding {}

/// The fields that tell of faults, in the result of an edit or a measurement.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Findings {
    /// The gravest few, in that order.
    pub findings: Vec<Finding>,
    /// What is not listed, or was not checked.
    pub findings_note: Option<String>,
}
