//! The events of a trial, boiled down.

use std::collections::HashSet;

use indexmap::IndexMap;
use ngram_protocol::value::Id;
use serde::Serialize;

use super::LISTED;
use crate::{Event, EventKind, Touch, World};

/// Bodies that begin still and meet within so many seconds were resting on each other.
const SETTLING: f64 = 0.05;
/// Below this many metres or radians a second, a body is still.
const CREEP: f32 = 0.01;

/// Two bodies that met, or one and the `ground`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Collision {
    /// The two.
    pub between: [Id; 2],
    /// When they first did.
    pub at: f64,
    /// The hardest of their impacts, in newton seconds.
    pub impulse: f64,
}

/// Something that failed.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Mishap {
    /// The entity or the program.
    pub id: Id,
    /// When.
    pub at: f64,
    /// Why.
    pub error: String,
}

/// A sensor's or a Figment's event.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Incident {
    /// Its type.
    pub r#type: &'static str,
    /// When.
    pub at: f64,
    /// The entity that it happened to.
    pub target: Id,
    /// What entered or left, or the name of the signal.
    pub what: Id,
}

#[derive(Debug, Default)]
pub(super) struct Incidents {
    cursor: u64,
    /// The bodies that were in motion at the start.
    launched: HashSet<Id>,
    /// By the two, in order of name.
    pub(super) collisions: IndexMap<[Id; 2], Collision>,
    pub(super) failures: Vec<Mishap>,
    pub(super) others: Vec<Incident>,
    /// Whether any list is full and has lost something.
    pub(super) is_cut: bool,
}

impl Incidents {
    pub(super) fn new(world: &World) -> Self {
        let is_moving = |id: &&Id| {
            let body = world.bodies.physics.state(id);
            body.is_some_and(|it| it.velocity.length().max(it.angular_velocity.length()) > CREEP)
        };
        let launched = world.entities().map(|entity| &entity.id).filter(is_moving);
        Self { launched: launched.cloned().collect(), ..Self::default() }
    }

    /// Failures always count, and the rest if they happen to an entity that `matters`.
    pub(super) fn follow(&mut self, world: &World, at: f64, matters: impl Fn(&Id) -> bool) {
        for Event { target, kind, .. } in world.events.after(self.cursor) {
            let Some(target) = target.clone() else { continue };
            match kind {
                EventKind::BodyFailed { error }
                | EventKind::ProgramFailed { error }
                | EventKind::AssetFailed { error } => {
                    let mishap = Mishap { id: target, at, error: error.clone() };
                    self.is_cut |= !keep(&mut self.failures, mishap);
                }
                _ if !matters(&target) => {}
                EventKind::Collision { touch, .. }
                    if at <= SETTLING
                        && ![&target, &touch.other]
                            .iter()
                            .any(|id| self.launched.contains(*id)) => {}
                EventKind::Collision { touch, impulse, .. } => {
                    self.collide(Collision {
                        between: [target, touch.other.clone()],
                        at,
                        impulse: *impulse,
                    });
                }
                EventKind::SensorEnter(Touch { other: what, .. })
                | EventKind::SensorExit(Touch { other: what, .. })
                | EventKind::Signal { name: what, .. } => {
                    let incident = Incident { r#type: kind.name(), at, target, what: what.clone() };
                    // Both sides of a sensor are told.
                    let mirrors = |it: &Incident| {
                        (it.r#type, it.at, &it.target, &it.what)
                            == (kind.name(), at, what, &incident.target)
                    };
                    if !self.others.iter().any(mirrors) {
                        self.is_cut |= !keep(&mut self.others, incident);
                    }
                }
                _ => {}
            }
        }
        self.cursor = world.events.cursor();
    }

    fn collide(&mut self, collision: Collision) {
        let mut pair = collision.between.clone();
        pair.sort();
        let is_full = self.collisions.len() == LISTED;
        match self.collisions.get_mut(&pair) {
            Some(known) => known.impulse = known.impulse.max(collision.impulse),
            None if is_full => self.is_cut = true,
            None => _ = self.collisions.insert(pair, collision),
        }
    }
}

/// Says whether there was room.
fn keep<T>(list: &mut Vec<T>, entry: T) -> bool {
    let has_room = list.len() < LISTED;
    list.extend(has_room.then_some(entry));
    has_room
}
