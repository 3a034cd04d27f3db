//! The passing of time.

use ngram_physics::{Contact, ContactKind, HZ, Step};
use ngram_protocol::{program::Status, value::Id, wire::Millis};

use crate::{Actor, Draft, EventKind, Touch, World, live::rounded};

/// Something that time stands still for, so that what happens next does not depend on how fast it
/// came: a ball must not fall through a table that is still loading.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Awaited {
    /// A body's first colliders.
    Shape(Id),
    /// The first evaluation of a program.
    Program(Id),
}

impl World {
    /// Whether physics and programs are frozen.
    pub fn is_paused(&self) -> bool {
        self.header.paused
    }

    /// How often it has been told to pause, paused or not. Work that a pause should end watches this.
    pub fn pauses(&self) -> u64 {
        self.pauses
    }

    /// Whether a tick could do anything. If not, none can until the next change.
    pub fn is_active(&self) -> bool {
        !self.is_paused()
            && (self.is_preparing()
                || !self.bodies.physics.is_asleep()
                || self.running_programs().next().is_some())
    }

    /// Whether time stands still for a body's first colliders or for a program's start. It does for
    /// ten seconds' worth of ticks at most, or one second's.
    pub fn is_preparing(&self) -> bool {
        !self.awaited.is_empty()
    }

    /// How many ticks have passed since it was made or restored.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// Lets 1/[`HZ`] of a second pass. It costs what moves, not what exists.
    pub fn tick(&mut self, now: Millis) {
        if !self.is_active() {
            return;
        }
        if self.is_preparing() {
            return self.awaited.retain(|_, patience| {
                *patience -= 1;
                *patience > 0
            });
        }
        self.ticks += 1;
        let Step { moved, contacts, stopped, .. } = self.bodies.physics.step();
        for (id, pose) in moved {
            self.outdate_snapshots(&id);
            self.bodies.drift.insert(id, pose);
        }
        for contact in contacts {
            self.announce(now, Actor::Physics, Some(contact.own.entity.clone()), event(contact));
        }
        for (id, fault) in stopped {
            self.touch(&id, self.revision + 1);
            let event = EventKind::BodyFailed { error: fault.to_string() };
            self.announce(now, Actor::Physics, Some(id), event);
        }
    }

    /// Drafts the freezing of physics and the pausing of every program, or the reverse. Programs
    /// that have failed stay so.
    pub fn draft_pause(&mut self, actor: Actor, paused: bool) -> Draft<'_> {
        self.pauses += u64::from(paused);
        let mut draft = Draft::new(self, actor);
        draft.set_paused(paused);
        draft
    }

    /// Drafts no change, so that what has moved and what programs have done can be stored.
    pub fn draft_checkpoint(&mut self) -> Draft<'_> {
        Draft::new(self, Actor::Runtime)
    }

    pub(crate) fn wait_for(&mut self, awaited: Awaited) {
        let seconds = if matches!(awaited, Awaited::Shape(_)) { 10 } else { 1 };
        self.awaited.insert(awaited, seconds * HZ);
    }

    pub(crate) fn stop_waiting(&mut self, awaited: Awaited) {
        self.awaited.swap_remove(&awaited);
    }
}

impl Draft<'_> {
    pub(crate) fn set_paused(&mut self, paused: bool) {
        self.header_mut().paused = paused;
        self.set_statuses(None, if paused { Status::Paused } else { Status::Running });
    }
}

fn event(Contact { own, other, kind }: Contact) -> EventKind {
    let touch = Touch {
        other: other.entity,
        collider: own.collider,
        other_collider: other.collider,
        normal: None,
    };
    let round = |number: f32| (f64::from(number) * 1e4).round() / 1e4;
    match kind {
        ContactKind::Collision(impact) => EventKind::Collision {
            touch: Touch { normal: Some(rounded(impact.normal.as_dvec3(), 1e4)), ..touch },
            point: rounded(impact.point.as_dvec3(), 1e4),
            impulse: round(impact.impulse),
            relative_speed: round(impact.relative_speed),
        },
        ContactKind::CollisionEnd => EventKind::CollisionEnd(touch),
        ContactKind::SensorEnter => EventKind::SensorEnter(touch),
        ContactKind::SensorExit => EventKind::SensorExit(touch),
    }
}
