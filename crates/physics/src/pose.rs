//! Between the document's numbers and the simulation's.

use glam::{DQuat, DVec3, EulerRot, Quat, Vec3};
use ngram_protocol::{
    value::{Number, Point},
    world::Transform,
};

/// Where a body is, in the world's space.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pose {
    /// Of the entity's origin, in metres.
    pub position: Vec3,
    /// About that origin.
    pub rotation: Quat,
}

impl Pose {
    /// `written` with this position and rotation, and its own scale.
    pub fn onto(self, written: &Transform) -> Transform {
        let angles = DVec3::from(self.rotation.as_dquat().normalize().to_euler(EulerRot::XYZ));
        Transform {
            position: self.position.as_dvec3().to_array().map(Number::clamped),
            rotation: angles.to_array().map(Number::clamped),
            scale: written.scale,
        }
    }

    pub(crate) fn of(pose: &rapier3d::math::Pose) -> Self {
        Self { position: pose.translation, rotation: pose.rotation }
    }
}

pub(crate) fn placement(transform: &Transform) -> rapier3d::math::Pose {
    rapier3d::math::Pose::from_parts(vector(transform.position), rotation(transform.rotation))
}

pub(crate) fn rotation(angles: Point) -> Quat {
    let [x, y, z] = angles.map(Number::get);
    DQuat::from_euler(EulerRot::XYZ, x, y, z).as_quat()
}

pub(crate) fn real<const MIN: i64, const MAX: i64, const PER: u32>(
    number: Number<MIN, MAX, PER>,
) -> f32 {
    number.get() as f32
}

pub(crate) fn vector<const MIN: i64, const MAX: i64, const PER: u32>(
    numbers: [Number<MIN, MAX, PER>; 3],
) -> Vec3 {
    numbers.map(real).into()
}
