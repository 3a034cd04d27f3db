//! Which colliders began or ceased to touch.

use std::{collections::HashMap, sync::LazyLock};

use glam::Vec3;
use indexmap::IndexMap;
use ngram_protocol::value::Id;
use rapier3d::prelude::{ColliderHandle, CollisionEvent, PhysicsWorld};

use crate::Physics;

/// Colliders this many metres apart are touching.
const TOUCHING: f32 = 0.001;

static GROUND: LazyLock<Id> = LazyLock::new(|| "ground".parse().expect("it is an id"));

/// One collider of one entity. For the floor, both are `ground`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Side {
    /// The entity.
    pub entity: Id,
    /// The collider. One that is made from what is drawn is called `body`.
    pub collider: Id,
}

impl Side {
    pub(crate) fn ground() -> Self {
        Self { entity: GROUND.clone(), collider: GROUND.clone() }
    }
}

/// How two colliders met.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Impact {
    /// Where, in the world's space.
    pub point: Vec3,
    /// Of unit length, pointing at the other body.
    pub normal: Vec3,
    /// Summed over the points of contact, in newton seconds.
    pub impulse: f32,
    /// Between the two bodies after the step, in metres a second.
    pub relative_speed: f32,
}

/// What happened between two colliders.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ContactKind {
    /// They met.
    Collision(Impact),
    /// They parted, or one was removed.
    CollisionEnd,
    /// One is a sensor, and they began to overlap.
    SensorEnter,
    /// They ceased to overlap, or one was removed.
    SensorExit,
}

/// An event as one entity meets it. The other entity gets its own, right beside it.
#[derive(Debug, Clone, PartialEq)]
pub struct Contact {
    /// Whose event it is. Never the floor.
    pub own: Side,
    /// What it touched.
    pub other: Side,
    /// What happened.
    pub kind: ContactKind,
}

type Pair = [ColliderHandle; 2];

/// The two colliders of a pair. The floor, which has no body, gets no events.
#[derive(Clone)]
struct Ends([(Side, bool); 2]);

impl Ends {
    fn report(&self, kind: ContactKind, contacts: &mut Vec<Contact>) {
        let reversed = match kind {
            ContactKind::Collision(it) => {
                ContactKind::Collision(Impact { normal: -it.normal, ..it })
            }
            same => same,
        };
        let [first, second] = &self.0;
        for ((own, is_entity), (other, _), kind) in
            [(first, second, kind), (second, first, reversed)]
        {
            if *is_entity {
                contacts.push(Contact { own: own.clone(), other: other.clone(), kind });
            }
        }
    }
}

/// The engine announces a contact while there is still a gap. Such a pair is `near`, and is
/// reported only once it touches: a near miss is no event, and a hit carries its impulse.
#[derive(Clone, Default)]
pub(crate) struct Touches {
    near: IndexMap<Pair, Ends>,
    /// Names are kept here because a collider may be gone by the time that its contact ends.
    touching: HashMap<Pair, Ends>,
}

impl Physics {
    pub(crate) fn contacts(
        &mut self,
        events: impl Iterator<Item = CollisionEvent>,
    ) -> Vec<Contact> {
        let Self { engine, names, touches: Touches { near, touching }, .. } = self;
        let end =
            |it| Some((names.get(&it)?.clone(), engine.colliders.get(it)?.parent().is_some()));
        let mut contacts = Vec::new();
        for event in events {
            let mut pair = [event.collider1(), event.collider2()];
            pair.sort_by_key(|handle| handle.into_raw_parts());
            if event.stopped() {
                near.swap_remove(&pair);
                let kind = if event.sensor() {
                    ContactKind::SensorExit
                } else {
                    ContactKind::CollisionEnd
                };
                if let Some(ends) = touching.remove(&pair) {
                    ends.report(kind, &mut contacts);
                }
            } else if let [Some(first), Some(second)] = pair.map(end)
                && !touching.contains_key(&pair)
            {
                let ends = Ends([first, second]);
                if event.sensor() {
                    ends.report(ContactKind::SensorEnter, &mut contacts);
                    touching.insert(pair, ends);
                } else {
                    near.insert(pair, ends);
                }
            }
        }
        let met: Vec<_> =
            near.keys().filter_map(|pair| Some((*pair, impact(engine, *pair)?))).collect();
        for (pair, impact) in met {
            if let Some(ends) = near.swap_remove(&pair) {
                ends.report(ContactKind::Collision(impact), &mut contacts);
                touching.insert(pair, ends);
            }
        }
        contacts
    }
}

/// How the first collider meets the second, if they touch.
fn impact(engine: &PhysicsWorld, [first, second]: Pair) -> Option<Impact> {
    let pair = engine.contact_pair(first, second)?;
    let impulse = pair.total_impulse_magnitude();
    let (manifold, deepest) = pair.find_deepest_contact()?;
    if impulse <= 0.0 && deepest.dist > TOUCHING {
        return None;
    }
    let [one, two] = [pair.collider1, pair.collider2].map(|handle| &engine.colliders[handle]);
    let [speed_one, speed_two] =
        [one, two].map(|it| it.parent().map_or(Vec3::ZERO, |body| engine.bodies[body].linvel()));
    let in_collider =
        manifold.subshape_pos1().map_or(deepest.local_p1, |it| *it * deepest.local_p1);
    let normal = manifold.data.normal;
    Some(Impact {
        point: *one.position() * in_collider,
        normal: if pair.collider1 == first { normal } else { -normal },
        impulse,
        relative_speed: speed_one.distance(speed_two),
    })
}
