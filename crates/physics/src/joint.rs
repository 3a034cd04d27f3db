//! Joints, their limits and their motors.

use std::{collections::HashMap, f32::consts::TAU};

use glam::{Quat, Vec3};
use indexmap::IndexSet;
use ngram_protocol::{
    value::Id,
    world::{Joint, JointType},
};
use rapier3d::prelude::{
    GenericJoint, ImpulseJoint, ImpulseJointHandle, JointAxesMask, JointAxis, RigidBodySet,
    RopeJoint, SpringJoint,
};

use crate::{
    Error, Physics,
    pose::{real, rotation, vector},
};

/// A motor that makes less than this share of its speed has stalled, and may sleep.
const STALLED: f32 = 0.05;

#[derive(Clone, Default)]
pub(crate) struct Joints {
    handles: HashMap<Id, ImpulseJointHandle>,
    given: HashMap<ImpulseJointHandle, Joint>,
    /// Those whose motor is on.
    driven: IndexSet<ImpulseJointHandle>,
}

impl Joints {
    pub(crate) fn forget(&mut self, handle: ImpulseJointHandle) -> Option<Joint> {
        let joint = self.given.remove(&handle)?;
        self.handles.remove(&joint.id);
        self.driven.swap_remove(&handle);
        Some(joint)
    }

    fn remember(&mut self, handle: ImpulseJointHandle, joint: &Joint) {
        self.handles.insert(joint.id.clone(), handle);
        self.given.insert(handle, joint.clone());
        if free_axis(joint).is_some() && joint.velocity.get() * joint.strength.get() != 0.0 {
            self.driven.insert(handle);
        } else {
            self.driven.swap_remove(&handle);
        }
    }
}

impl Physics {
    /// Links two bodies, or changes the joint of that id, its motor included. Both bodies wake,
    /// unless nothing differs. Linked bodies do not collide with each other.
    ///
    /// What it holds depends on the joint alone, not on where its bodies stand.
    pub fn set_joint(&mut self, joint: &Joint) -> Result<(), Error> {
        let old = self.joints.handles.get(&joint.id).map(|it| (*it, &self.joints.given[it]));
        if old.is_some_and(|(_, old)| old == joint) {
            return Ok(());
        }
        let ends = [self.index_of(&joint.a)?, self.index_of(&joint.b)?];
        if joint.a == joint.b {
            return Err(Error::SelfJoint(joint.id.clone()));
        }
        let [a, b] = ends.map(|index| self.bodies[index].handle);
        let data = describe(joint)?;

        let kept = old
            .filter(|(_, old)| (&old.a, &old.b, old.r#type) == (&joint.a, &joint.b, joint.r#type));
        let handle = if let Some((handle, _)) = kept {
            if let Some(link) = self.engine.impulse_joints.get_mut(handle, true) {
                link.data = GenericJoint { enabled: link.data.enabled, ..data };
            }
            handle
        } else {
            self.remove_joint(&joint.id);
            ends.into_iter().for_each(|index| self.review_contacts(index));
            self.engine.insert_impulse_joint(a, b, data)
        };
        self.joints.remember(handle, joint);
        self.changed = true;
        Ok(())
    }

    /// Removes a joint, if there is one, and wakes its bodies.
    pub fn remove_joint(&mut self, id: &str) {
        let Some(&handle) = self.joints.handles.get(id) else { return };
        self.engine.remove_impulse_joint(handle);
        for end in self.joints.forget(handle).into_iter().flat_map(|joint| [joint.a, joint.b]) {
            if let Some(index) = self.bodies.get_index_of(&end) {
                self.review_contacts(index);
            }
        }
        self.changed = true;
    }

    /// Keeps awake what a motor is moving, however slowly.
    pub(crate) fn keep_motors_awake(&mut self) {
        for handle in &self.joints.driven {
            let Some(link) = self.engine.impulse_joints.get(*handle) else { continue };
            let joint = &self.joints.given[handle];
            if speed(joint, link, &self.engine.bodies) / real(joint.velocity) > STALLED {
                for body in [link.body1(), link.body2()] {
                    self.engine.wake_up(body, true);
                }
            }
        }
    }
}

/// How fast `b` turns about the axis, or slides along it, as seen from `a`.
fn speed(joint: &Joint, link: &ImpulseJoint, bodies: &RigidBodySet) -> f32 {
    let (a, b) = (&bodies[link.body1()], &bodies[link.body2()]);
    let relative = match joint.r#type {
        JointType::Hinge => b.angvel() - a.angvel(),
        _ => b.linvel() - a.velocity_at_point(b.center_of_mass()),
    };
    relative.dot(*a.rotation() * link.data.local_axis1())
}

/// The one way in which a hinge or a slider moves.
fn free_axis(joint: &Joint) -> Option<JointAxis> {
    match joint.r#type {
        JointType::Hinge => Some(JointAxis::AngX),
        JointType::Slider => Some(JointAxis::LinX),
        _ => None,
    }
}

/// The engine takes a motor or a spring of no strength for one of infinite strength, so those are
/// left out.
fn describe(joint: &Joint) -> Result<GenericJoint, Error> {
    let [length, stiffness, damping] =
        [real(joint.length), real(joint.stiffness), real(joint.damping)];
    let mut data = match joint.r#type {
        JointType::Hinge => GenericJoint::new(JointAxesMask::LOCKED_REVOLUTE_AXES),
        JointType::Slider => GenericJoint::new(JointAxesMask::LOCKED_PRISMATIC_AXES),
        JointType::Ball => GenericJoint::new(JointAxesMask::LOCKED_SPHERICAL_AXES),
        JointType::Fixed => GenericJoint::new(JointAxesMask::LOCKED_FIXED_AXES),
        JointType::Spring if stiffness + damping == 0.0 => GenericJoint::default(),
        JointType::Spring => SpringJoint::new(length, stiffness, damping).into(),
        JointType::Rope => RopeJoint::new(length).into(),
    };
    data.set_contacts_enabled(false);
    let b_from_a = rotation(joint.rest_rotation).inverse();
    data.local_frame2.rotation = b_from_a;
    data.set_local_anchor1(vector(joint.anchor_a)).set_local_anchor2(vector(joint.anchor_b));

    let Some(free) = free_axis(joint) else { return Ok(data) };
    let axis: Vec3 =
        vector(joint.axis).try_normalize().ok_or_else(|| Error::NoAxis(joint.id.clone()))?;
    data.set_local_axis1(axis);
    data.local_frame2.rotation = b_from_a * data.local_frame1.rotation;
    if joint.strength.get() > 0.0 {
        data.set_motor_velocity(free, real(joint.velocity), real(joint.strength));
    }
    match joint.limits.map(|ends| ends.map(real)) {
        Some(ends) if free == JointAxis::LinX => _ = data.set_limits(free, ends),
        // Angles wrap at half a turn, so they are measured from the middle of the range.
        Some([min, max]) if max - min < TAU => {
            data.local_frame1.rotation *= Quat::from_rotation_x(min.midpoint(max));
            data.set_limits(free, [(min - max) / 2.0, (max - min) / 2.0]);
        }
        _ => {}
    }
    Ok(data)
}
