//! Keeps the simulation in step with the document, and the document with the simulation.

use indexmap::{IndexMap, IndexSet};
use ngram_model::glam::Vec3;
use ngram_physics::{Outline, Physics, Pose};
use ngram_protocol::{
    value::{Id, Number},
    wire::Millis,
    world::{Entity, Transform},
};

use crate::{Actor, Changes, Delta, EventKind, Row, World, changes::record, solids::Solids};

/// How a body gets to a pose that was written to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Placing {
    /// At once, keeping its velocity.
    Jump,
    /// At once, and at rest.
    Reset,
    /// Over this many ticks and pushing what is in its way, if it is kinematic or held.
    Carry(u32),
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Bodies {
    pub(crate) physics: Physics,
    /// The poses that are newer than their records. A tick writes only here.
    pub(crate) drift: IndexMap<Id, Pose>,
    pub(crate) solids: Solids,
    /// Why a body does not collide as it is drawn.
    pub(crate) errors: IndexMap<Id, String>,
}

impl Delta<Entity> {
    pub(crate) fn moves(&self) -> bool {
        let pose = |row: &Row<Entity>| (row.transform.position, row.transform.rotation);
        self.before.as_ref().map(pose) != self.after.as_ref().map(pose)
    }

    /// Whether what it draws in its own space may differ.
    fn reshapes(&self) -> bool {
        let (Some(old), Some(new)) = (&self.before, &self.after) else { return true };
        !old.shares_arrays_with(new)
            || (old.geometry.shape, old.geometry.size) != (new.geometry.shape, new.geometry.size)
            || (&old.asset, &old.parent) != (&new.asset, &new.parent)
    }
}

/// To a hundredth of a millimetre, since further digits are noise.
pub(crate) fn tidy(transform: Transform) -> Transform {
    let round = |it: Number<-10_000, 10_000>| Number::clamped((it.get() * 1e5).round() / 1e5);
    let Transform { position, rotation, scale } = transform;
    Transform { position: position.map(round), rotation: rotation.map(round), scale }
}

impl World {
    /// How many entities have a body.
    pub fn body_count(&self) -> usize {
        self.bodies.physics.body_count()
    }

    /// The edges of an entity's colliders, where they are now.
    pub fn outlines(&self, id: &str) -> Vec<Outline> {
        self.bodies.physics.outlines(id)
    }

    /// An entity's pose in its parent's space, as it is now.
    pub fn transform(&self, entity: &Entity) -> Transform {
        match entity.physics.as_ref().and_then(|_| self.bodies.drift.get(&entity.id)) {
            Some(pose) => tidy(pose.onto(&entity.transform)),
            None => entity.transform.clone(),
        }
    }

    /// Brings an entity's record up to its live pose.
    pub(crate) fn settle_body(&mut self, id: &Id) {
        let Some(pose) = self.bodies.drift.swap_remove(id) else { return };
        let Some(old) = self.graph.entities().get(id) else { return };
        let entity = Entity { transform: tidy(pose.onto(&old.transform)), ..(**old).clone() };
        let row = Some(Row { serial: old.serial, value: entity.into() });
        record(&mut self.backlog.entities, id, self.graph.put_entity(id, row.clone()), row);
        self.stamps.set_moved(id, self.revision + 1);
        self.index.stir(id);
    }

    pub(crate) fn follow_bodies(&mut self, changes: &Changes, placing: Placing, now: Millis) {
        for (id, _) in changes.joints.iter().filter(|(_, delta)| !delta.lives_on()) {
            self.bodies.physics.remove_joint(id);
        }
        let (mut reshaped, mut joints) = (IndexSet::new(), IndexSet::new());
        for (id, delta) in &changes.entities {
            let [old, new] = [&delta.before, &delta.after].map(|row| row.as_deref());
            let [had, has] = [old, new].map(|it| it.and_then(|it| it.physics.as_ref()));
            let stays = had.is_some() && has.is_some() && delta.lives_on();
            if had.is_some() && !stays {
                self.bodies.physics.remove_body(id);
                self.bodies.errors.swap_remove(id);
                self.forget_solid(id);
            }
            if let Some(new) = new.filter(|_| has.is_some()) {
                if !stays || delta.reshapes() || had != has {
                    self.order_solid(id);
                }
                self.update_body(id, now);
                if !stays {
                    joints.extend(self.graph.joints_of(id).map(|joint| joint.id.clone()));
                } else if delta.moves() || placing == Placing::Reset {
                    self.place_body(new, placing, now);
                }
            }
            if delta.reshapes() || old.map(|it| &it.transform) != new.map(|it| &it.transform) {
                let parents = [old, new].into_iter().filter_map(|it| it?.parent.as_ref());
                reshaped.extend(parents.filter_map(|parent| self.root_of(parent)));
            }
        }
        reshaped.iter().for_each(|root| self.reshape_body(root, now));

        joints.extend(changes.joints.keys().cloned());
        for id in joints {
            let Some(joint) = self.graph.joints().get(&id).cloned() else { continue };
            let outcome = self.bodies.physics.set_joint(&joint);
            self.report(&joint.b, outcome, now);
        }
    }

    pub(crate) fn root_of(&self, id: &Id) -> Option<Id> {
        let entity = &**self.graph.entities().get(id)?;
        Some(self.graph.ancestors(entity).last().unwrap_or(entity).id.clone())
    }

    /// Has an entity's body, if it has one, follow a change in what it draws.
    pub(crate) fn reshape_body(&mut self, id: &Id, now: Millis) {
        self.order_solid(id);
        self.update_body(id, now);
    }

    fn update_body(&mut self, id: &Id, now: Millis) {
        let Some(entity) = self.graph.entities().get(id) else { return };
        let Some(body) = &entity.physics else { return };
        let form = self.bodies.solids.form(entity);
        let outcome = self.bodies.physics.set_body(id, body, &entity.transform, &form);
        self.report(id, outcome, now);
    }

    fn place_body(&mut self, Entity { id, transform, .. }: &Entity, placing: Placing, now: Millis) {
        let physics = &mut self.bodies.physics;
        let outcome = match placing {
            Placing::Jump => physics.teleport(id, transform),
            Placing::Carry(ticks) => physics.carry_over(id, transform, ticks),
            Placing::Reset => physics
                .teleport(id, transform)
                .and_then(|()| physics.set_velocity(id, Vec3::ZERO, Vec3::ZERO)),
        };
        self.report(id, outcome, now);
    }

    /// A stopped body takes no push, which only a program can have tried.
    pub(crate) fn push(&mut self, id: &Id, impulse: Vec3, torque: Vec3, stamp: u64) {
        if self.bodies.physics.push(id, impulse, torque).is_ok() {
            self.touch(id, stamp);
        }
    }

    /// Tells of an error once, however often it recurs.
    pub(crate) fn report(
        &mut self,
        id: &Id,
        outcome: Result<(), ngram_physics::Error>,
        now: Millis,
    ) {
        let Err(error) = outcome.map_err(|error| error.to_string()) else { return };
        if self.bodies.errors.insert(id.clone(), error.clone()).as_ref() != Some(&error) {
            self.announce(now, Actor::Physics, Some(id.clone()), EventKind::BodyFailed { error });
        }
    }
}
