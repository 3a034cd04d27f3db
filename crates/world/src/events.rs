//! What has lately happened in a world. Events are not stored.

use std::collections::VecDeque;

use ngram_protocol::{value::Id, wire::Millis};
use serde::Serialize;

use crate::{EditReceipt, Extents, World, limits, page::Room};

/// Who caused an event.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Actor {
    /// The agent, through a tool.
    Agent,
    /// A Blender project, by publishing.
    Blender,
    /// Whatever loads assets.
    Renderer,
}

/// What happened.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "type", content = "data")]
#[non_exhaustive]
pub enum EventKind {
    /// An edit was committed.
    #[serde(rename = "world.edited")]
    Edited(EditReceipt),
    /// An asset's file has loaded.
    #[serde(rename = "asset.ready")]
    AssetReady {
        /// Where the asset now is, unless its file draws nothing.
        bounds: Option<Extents>,
    },
    /// An asset's file could not be loaded.
    #[serde(rename = "asset.failed")]
    AssetFailed {
        /// Why.
        error: String,
    },
    /// An asset's load was given up.
    #[serde(rename = "asset.cancelled")]
    AssetCancelled,
}

/// One thing that happened.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Event {
    /// Counts from 1.
    pub sequence: u64,
    /// When.
    pub time: Millis,
    /// Who caused it.
    pub actor: Actor,
    /// The entity that it happened to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Id>,
    /// What.
    #[serde(flatten)]
    pub kind: EventKind,
}

/// A page of events, oldest first.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Events<'w> {
    /// What to ask for events after, next time.
    pub cursor: u64,
    /// Whether events that were asked for are no longer kept.
    pub truncated: bool,
    /// Whether later events did not fit on this page.
    pub more: bool,
    /// The events.
    pub events: Vec<&'w Event>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Log(VecDeque<Event>);

impl Log {
    pub(crate) fn cursor(&self) -> u64 {
        self.0.back().map_or(0, |event| event.sequence)
    }

    pub(crate) fn push(&mut self, time: Millis, actor: Actor, target: Option<Id>, kind: EventKind) {
        self.0.push_back(Event { sequence: self.cursor() + 1, time, actor, target, kind });
        if self.0.len() > limits::EVENTS {
            self.0.pop_front();
        }
    }
}

impl World {
    /// The events past the cursor `after`, as many as fit in a result. A cursor that was never
    /// given out dates from before a restart, and reads from the start.
    pub fn events(&self, after: u64) -> Events<'_> {
        let Log(log) = &self.events;
        let outdated = after > self.events.cursor();
        let after = if outdated { 0 } else { after };
        let mut later = log.range(log.partition_point(|event| event.sequence <= after)..);
        let (total, mut room) = (later.len(), Room::PAGE);
        let first = later.next().inspect(|event| _ = room.take(event));
        let events: Vec<_> =
            first.into_iter().chain(later.take_while(|it| room.take(it))).collect();
        Events {
            cursor: events.last().map_or(after, |event| event.sequence),
            truncated: outdated || first.is_some_and(|event| event.sequence > after + 1),
            more: events.len() < total,
            events,
        }
    }
}
