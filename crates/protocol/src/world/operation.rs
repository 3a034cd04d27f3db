//! The steps of an edit.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{EntityPatch, MotorStrength, MotorVelocity, NewEntity, NewJoint, Placement};
use crate::{
    figment::PropertyValue,
    value::{Id, Number},
};

/// A push or a twist, in world space.
pub type Impulse = [Number<-1000, 1000>; 3];

/// One step of an edit.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "op")]
pub enum Operation {
    /// Add an entity.
    #[serde(rename = "entity.create")]
    CreateEntity {
        /// The new entity.
        entity: Box<NewEntity>,
    },
    /// Change an entity.
    #[serde(rename = "entity.patch")]
    PatchEntity {
        /// The entity.
        id: Id,
        /// Fields of entity.
        ///
        /// Any but id and kind. Objects merge one level deep.
        #[schemars(extend("x-brief" = true))]
        patch: Box<EntityPatch>,
    },
    /// Rest an entity on another or on the floor, set it against another, or fit it to a size.
    #[serde(rename = "entity.place")]
    PlaceEntity(Box<Placement>),
    /// Remove an entity, its descendants and their joints.
    #[serde(rename = "entity.delete")]
    DeleteEntity {
        /// The entity.
        id: Id,
    },
    /// Link two bodies.
    #[serde(rename = "joint.create")]
    CreateJoint {
        /// {id, a, b, type: hinge|slider|ball|spring|rope|fixed, …}
        #[schemars(extend("x-brief" = true))]
        joint: Box<NewJoint>,
    },
    /// Remove a joint.
    #[serde(rename = "joint.delete")]
    DeleteJoint {
        /// The joint.
        id: Id,
    },
    /// Drive a hinge or a slider.
    #[serde(rename = "joint.motor")]
    Motor {
        /// The joint.
        id: Id,
        /// Radians or metres a second.
        velocity: MotorVelocity,
        /// Kept if omitted.
        strength: Option<MotorStrength>,
    },
    /// Push a dynamic body.
    #[serde(rename = "body.impulse")]
    Impulse {
        /// The entity.
        id: Id,
        /// Newton-seconds, in world space.
        impulse: Impulse,
        /// A twist, in world space.
        #[schemars(extend("x-unlisted" = true))]
        torque: Option<Impulse>,
    },
    /// Set a property of a Figment.
    #[serde(rename = "figment.property")]
    SetProperty {
        /// The Figment.
        id: Id,
        /// The property.
        name: Id,
        /// Its new value.
        value: PropertyValue,
    },
}
