//! What one joint may be, whatever it joins.

use ngram_model::glam::DVec3;
use ngram_protocol::{
    value::Number,
    wire::Failure,
    world::{Joint, JointType, MotorStrength, MotorVelocity, NewJoint},
};

use crate::refusal::invalid;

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
