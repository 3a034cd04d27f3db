//! What has lately happened in a world. Events are not stored.

use std::collections::{BTreeMap, VecDeque};

use ngram_protocol::{
    value::Id,
    wire::{Failure, Millis},
    world::EventQuery,
};
use serde::Serialize;

use crate::{
    Actor, Event, EventKind, World, limits,
    page::Room,
    refusal::{check_words, missing},
};

/// A page of events, oldest first.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Events<'w> {
    /// What to ask for events after, next time.
    pub cursor: u64,
    /// Whether events that were asked for may be no longer kept.
    pub truncated: bool,
    /// Whether later events did not fit on this page.
    pub more: bool,
    /// What was left out, and how to get it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The events.
    pub events: Vec<&'w Event>,
}

/// Each type of event is kept apart, so that none can push out another.
#[derive(Debug, Default)]
pub(crate) struct Log {
    cursor: u64,
    by_type: BTreeMap<&'static str, Ring>,
}

#[derive(Debug, Default)]
struct Ring {
    events: VecDeque<Event>,
    last_dropped: u64,
}

impl Log {
    pub(crate) fn cursor(&self) -> u64 {
        self.cursor
    }

    /// The events past `cursor` that are still kept, oldest first.
    pub(crate) fn after(&self, cursor: u64) -> Vec<&Event> {
        let rings = self.by_type.values().map(|ring| &ring.events);
        let later = rings.flat_map(|it| it.range(it.partition_point(|it| it.sequence <= cursor)..));
        let mut all: Vec<_> = later.collect();
        all.sort_unstable_by_key(|event| event.sequence);
        all
    }
}

impl World {
    /// Records an event, and passes it to the programs whose scope has its target.
    pub fn announce(&mut self, time: Millis, actor: Actor, target: Option<Id>, kind: EventKind) {
        self.events.cursor += 1;
        let event = Event { sequence: self.events.cursor, time, actor, target, kind };
        self.runs.deliver(&event);
        let ring = self.events.by_type.entry(event.kind.name()).or_default();
        if ring.events.len() == limits::EVENTS {
            ring.last_dropped = ring.events.pop_front().map_or(0, |event| event.sequence);
        }
        ring.events.push_back(event);
    }

    /// The events that `query` asks for, as many as fit in a result. Unless it names types, only
    /// the latest few collisions are among them. A cursor that was never given out dates from
    /// before a restart, and reads from the start.
    pub fn events(&self, query: &EventQuery) -> Result<Events<'_>, Failure> {
        let types = query.types.as_deref();
        check_words("types", "event type", types.unwrap_or_default(), EventKind::NAMES)?;
        let outdated = query.after > Some(self.events.cursor);
        let after = query.after.filter(|_| !outdated).unwrap_or(0);

        let (mut truncated, mut all) = (outdated, Vec::new());
        for (name, Ring { events, last_dropped }) in &self.events.by_type {
            if types.is_none_or(|types| types.iter().any(|it| **it == **name)) {
                let later = events.range(events.partition_point(|it| it.sequence <= after)..);
                all.extend(later.filter(|it| query.target.is_none() || it.target == query.target));
                truncated |= *last_dropped > after;
            }
        }
        all.sort_unstable_by_key(|event| event.sequence);

        let collisions = all.iter().filter(|it| types.is_none() && it.kind.is_collision()).count();
        let omitted = collisions.saturating_sub(limits::LISTED_COLLISIONS);
        let mut to_omit = 0..omitted;
        all.retain(|event| !event.kind.is_collision() || to_omit.next().is_none());

        let mut room = Room::PAGE;
        let fitting = all.iter().take_while(|event| room.take(event)).count().max(1);
        let more = fitting < all.len();
        all.truncate(fitting);
        Ok(Events {
            cursor: all.last().filter(|_| more).map_or(self.events.cursor, |it| it.sequence),
            truncated,
            more,
            note: match omitted {
                0 => query
                    .target
                    .as_ref()
                    .filter(|_| all.is_empty())
                    .and_then(|it| self.note_unknown(it)),
                _ => Some(format!(
                    "{omitted} earlier collision events are left out. Name them in types."
                )),
            },
            events: all,
        })
    }

    /// Says so if no entity or program has this id.
    fn note_unknown(&self, target: &Id) -> Option<String> {
        let programs = self.programs.iter().map(|saved| saved.program.id.as_str());
        let known = self.entities().map(|entity| entity.id.as_str()).chain(programs);
        let exists =
            self.graph.entities().get(target).is_some() || self.programs.get(target).is_some();
        (!exists).then(|| missing("entity or program", target, known).message)
    }
}
