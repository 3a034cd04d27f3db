//! Joints between bodies.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ORIGIN;
use crate::{
    defaults::with_defaults,
    value::{Coordinate, Extent, Id, Number, Point},
};

/// A motor's target speed, in radians or metres a second.
pub type MotorVelocity = Number<-100, 100>;
/// How hard a motor works to reach its speed.
pub type MotorStrength = Number<0, 1000>;

/// How a joint lets its bodies move.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum JointType {
    /// They turn about `axis`.
    Hinge,
    /// They slide along `axis`.
    Slider,
    /// They turn freely about the anchors.
    Ball,
    /// They are pulled to `length` apart.
    Spring,
    /// They stay within `length`.
    Rope,
    /// They move as one, as they stand now.
    Fixed,
}

with_defaults! {
    /// A link between two bodies.
    pub struct Joint, given as NewJoint {
        /// Unique among joints.
        id: Id,
        /// An entity with a body.
        a: Id,
        /// Another entity with a body.
        b: Id,
    } and optionally {
        /// How they may move.
        r#type: JointType = JointType::Hinge,
        /// Where it holds `a`, in that body's space. At `anchorB` if omitted and that is given,
        /// or else the origin.
        anchor_a: Point = ORIGIN,
        /// Where it holds `b`, in that body's space. At `anchorA` if omitted, but the origin for
        /// a spring or a rope.
        anchor_b: Point = ORIGIN,
        /// The rotation of `b` in the space of `a` at rest. As they stand if omitted.
        rest_rotation: Point = ORIGIN,
        /// The axis of a hinge or a slider, in the space of `a`.
        axis: [Number<-1, 1>; 3] = [0.0, 0.0, 1.0].map(Number::clamped),
        /// `[min, max]` of a hinge or a slider.
        limits: Option<[Coordinate; 2]> = None,
        /// The motor speed of a hinge or a slider.
        velocity: MotorVelocity = Number::clamped(0.0),
        /// The strength of that motor.
        strength: MotorStrength = Number::clamped(1.0),
        /// A spring's rest length, or a rope's greatest.
        length: Extent = Number::clamped(1.0),
        /// Of a spring.
        stiffness: Number<0, 10_000> = Number::clamped(20.0),
        /// Of a spring.
        damping: Number<0, 1000> = Number::clamped(2.0),
    }
}
