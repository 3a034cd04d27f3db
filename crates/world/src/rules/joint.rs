//! What one joint may be, whatever it joins.

use ngram_model::glam::{DAffine3, DQuat, DVec3, EulerRot};
use ngram_protocol::{
    value::{Number, Point},
    wire::Failure,
    world::{Joint, JointType, MotorStrength, MotorVelocity, NewJoint, Transform},
};

use crate::{live::rounded, refusal::invalid};

/// The joint with its defaults filled in and its axis of unit length.
pub(crate) fn create(given: NewJoint) -> Result<Joint, Failure> {
    let mut joint = Joint::from(given);
    if joint.a == joint.b {
        return invalid("b", "A joint links two different entities.");
    }
    let axis = DVec3::from(joint.axis.map(Number::get));
    if axis.length() < 0.001 {
        return invalid("axis", "The axis has no direction. Give one such as [0, 1, 0].");
    }
    // Doing it twice would change the last digits of an axis that is exported and imported.
    if (axis.length() - 1.0).abs() > 1e-12 {
        joint.axis = axis.normalize().to_array().map(Number::clamped);
    }
    match joint.limits {
        Some(_) if !has_axis(&joint) => invalid("limits", "Only a hinge or a slider has limits."),
        Some([min, max]) if min > max => invalid("limits", "Limits are [min, max], least first."),
        _ => drive(joint.clone(), joint.velocity, None),
    }
}

/// Fills in what was not `given` so that the joint holds its bodies as they stand.
pub(crate) fn fit(mut joint: Joint, given: &NewJoint, a: &Transform, b: &Transform) -> Joint {
    if matches!(joint.r#type, JointType::Spring | JointType::Rope) {
        return joint;
    }
    let a_from_b = placement(a).inverse() * placement(b);
    match (given.anchor_a, given.anchor_b) {
        (_, None) => {
            joint.anchor_b = tidy(a_from_b.inverse().transform_point3(vector(joint.anchor_a)));
        }
        (None, Some(anchor)) => joint.anchor_a = tidy(a_from_b.transform_point3(vector(anchor))),
        (Some(_), Some(_)) => {}
    }
    if given.rest_rotation.is_none() {
        joint.rest_rotation = tidy(DQuat::from_affine3(&a_from_b).to_euler(EulerRot::XYZ).into());
    }
    joint
}

/// Without the scale, which does not apply to anchors.
fn placement(Transform { position, rotation, .. }: &Transform) -> DAffine3 {
    let [x, y, z] = rotation.map(Number::get);
    let rotation = DQuat::from_euler(EulerRot::XYZ, x, y, z);
    DAffine3::from_rotation_translation(rotation, vector(*position))
}

fn vector(point: Point) -> DVec3 {
    point.map(Number::get).into()
}

fn tidy(vector: DVec3) -> Point {
    rounded(vector, 1e6).map(Number::clamped)
}

/// The joint with its motor set.
pub(crate) fn drive(
    joint: Joint,
    velocity: MotorVelocity,
    strength: Option<MotorStrength>,
) -> Result<Joint, Failure> {
    if velocity.get() != 0.0 && !has_axis(&joint) {
        return invalid("velocity", "Only a hinge or a slider has a motor.");
    }
    Ok(Joint { velocity, strength: strength.unwrap_or(joint.strength), ..joint })
}

fn has_axis(joint: &Joint) -> bool {
    matches!(joint.r#type, JointType::Hinge | JointType::Slider)
}
