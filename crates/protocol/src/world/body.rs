//! Rigid bodies and their colliders.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::{
    defaults::with_defaults,
    value::{Fraction, Id, List, Number, Point, Size},
};

/// What moves a body.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BodyMode {
    /// Nothing.
    Fixed,
    /// Gravity, contacts and joints.
    Dynamic,
    /// Edits and programs only; it pushes others.
    Kinematic,
}

with_defaults! {
    /// A rigid body.
    pub struct Body, given as BodyPatch {
        /// What moves it.
        mode: BodyMode = BodyMode::Dynamic,
        /// Kilograms.
        mass: Number<1, 1_000_000, 1000> = Number::clamped(1.0),
        /// How much it bounces.
        restitution: Fraction = Number::clamped(0.35),
        /// How much it grips.
        friction: Number<0, 10> = Number::clamped(0.5),
        /// Slows travel and spin.
        damping: Number<0, 100> = Number::clamped(0.2),
        /// Slows travel.
        #[schemars(extend("x-terse" = true))]
        linear_damping: Number<0, 100> = Number::clamped(0.2),
        /// Slows spin.
        #[schemars(extend("x-terse" = true))]
        angular_damping: Number<0, 100> = Number::clamped(0.2),
        /// Its own gravity, m/s².
        gravity: [Number<-100, 100>; 3] = [0.0, -9.81, 0.0].map(Number::clamped),
        /// false locks travel on that axis.
        translations: [bool; 3] = [true; 3],
        /// false locks spin about that axis.
        rotations: [bool; 3] = [true; 3],
        /// Replace the entity's own shape.
        colliders: List<Collider, 0, 16> = List::default(),
    }
}

/// The form of a collider.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ColliderShape {
    /// A cuboid.
    #[default]
    Box,
    /// A ball.
    Sphere,
    /// A cylinder with round ends; `size[1]` is its whole height.
    Capsule,
    /// Stands on Y.
    Cylinder,
    /// Stands on Y, tip up.
    Cone,
    /// The hull of `vertices`.
    Convex,
}

/// One solid, or one sensor, of a body.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Collider {
    /// Unique within the body.
    pub id: Id,
    /// Its form. Defaults to box.
    pub shape: Option<ColliderShape>,
    /// Full extents in metres. Defaults to geometry.size.
    pub size: Option<Size>,
    /// Its place in the body.
    pub position: Option<Point>,
    /// Its rotation in the body.
    pub rotation: Option<Point>,
    /// Report overlaps instead of colliding.
    pub sensor: Option<bool>,
    /// Collision groups: membership in the high 16 bits, filter in the low 16.
    pub groups: Option<u32>,
    /// For a convex collider: 4 to 256 points, as flat x, y, z triples.
    pub vertices: Option<List<Number<-100, 100>, 12, 768>>,
}
