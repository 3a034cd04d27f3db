//! One tick of the simulation.

use std::sync::mpsc;

use glam::Vec3;
use ngram_protocol::value::Id;
use rapier3d::prelude::{ChannelEventCollector, RigidBodyHandle};

use crate::{
    Contact, Physics, Pose,
    limits::{DEPTH, REACH},
};

/// Steps in a second.
pub const HZ: u32 = 60;
pub(crate) const DT: f32 = 1.0 / HZ as f32;

/// Why a body was stopped. It stays where it is and touches nothing until it is teleported or held.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// Its pose or its velocity became infinite or NaN.
    #[error("Its motion overflowed, so it was stopped. Use gentler forces, then set its position.")]
    NotFinite,
    /// It went past [`REACH`] or [`DEPTH`].
    #[error("It left the world, so it was stopped. Set its position to bring it back.")]
    OutOfBounds,
}

/// What one step did.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// The bodies that the step moved, once each. Not those that the caller placed or carried.
    pub moved: Vec<(Id, Pose)>,
    /// The contacts that began or ended.
    pub contacts: Vec<Contact>,
    /// The bodies that were stopped.
    pub stopped: Vec<(Id, Fault)>,
}

impl Physics {
    /// Advances by 1/[`HZ`] of a second. While the simulation is asleep this does nothing, so the
    /// outcome is the same whether or not the caller goes on stepping.
    pub fn step(&mut self) -> Step {
        if self.is_asleep() {
            return Step::default();
        }
        self.changed = false;
        self.glide();
        self.keep_motors_awake();
        let mut stirred = std::mem::take(&mut self.launched).into_iter().collect::<Vec<_>>();
        stirred.extend(self.engine.islands.active_bodies());

        let fast = self.mark_fast(&stirred);
        let (sender, events) = mpsc::channel();
        let collector = ChannelEventCollector::new(sender, mpsc::channel().0, mpsc::channel().0);
        self.engine.step_with_events(&(), &collector);
        self.unmark_fast(fast);

        let mut step = Step::default();
        for body in self.engine.quarantine().bodies().to_vec() {
            self.stop(body, Fault::NotFinite, &mut step);
        }
        stirred.extend(self.engine.islands.active_bodies());
        for body in stirred {
            self.follow(body, &mut step);
        }
        step.contacts = self.contacts(events.try_iter());
        step
    }

    /// Reports where a body is, if that is news.
    fn follow(&mut self, body: RigidBodyHandle, step: &mut Step) {
        let moving = self.engine.bodies.get(body).filter(|it| it.is_dynamic());
        let Some(rigid) = moving else { return };
        let Some((id, entry)) = self.bodies.get_index_mut(rigid.user_data as usize) else { return };
        let pose = Pose::of(rigid.position());
        if pose.position.abs().max_element() > REACH || pose.position.y < -DEPTH {
            self.stop(body, Fault::OutOfBounds, step);
        } else if pose != entry.known {
            entry.known = pose;
            step.moved.push((id.clone(), pose));
        }
    }

    /// Leaves a body where it was last known to be.
    fn stop(&mut self, body: RigidBodyHandle, fault: Fault, step: &mut Step) {
        let rigid = &mut self.engine.bodies[body];
        let index = rigid.user_data as usize;
        let Pose { position, rotation } = self.bodies[index].known;
        rigid.set_position(rapier3d::math::Pose::from_parts(position, rotation), false);
        self.launch(index, Vec3::ZERO, Vec3::ZERO);
        self.bodies[index].fault = Some(fault);
        self.configure(index);
        step.stopped.push((self.bodies.keys()[index].clone(), fault));
    }
}
