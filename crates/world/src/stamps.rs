//! When each entity last changed, so that a reader can ask for only what is new.

use indexmap::IndexMap;
use ngram_protocol::value::Id;

use crate::{World, limits};

/// An edit stamps with the revision that it makes, and anything else with the next one.
#[derive(Debug, Default)]
pub(crate) struct Stamps {
    /// Deleted entities too.
    by_id: IndexMap<Id, u64>,
    /// What changed up to this revision is not known.
    pub(crate) horizon: u64,
}

impl Stamps {
    pub(crate) fn starting_at(horizon: u64) -> Self {
        Self { by_id: IndexMap::new(), horizon }
    }

    pub(crate) fn set(&mut self, id: &Id, stamp: u64) {
        self.by_id.insert(id.clone(), stamp);
    }
}

impl World {
    /// Notes that what can be observed of an entity has changed.
    pub(crate) fn touch(&mut self, id: &Id, stamp: u64) {
        self.stamps.set(id, stamp);
        self.outdate_snapshots(id);
    }

    /// Forgets the deleted entities once they are as many as a world holds.
    pub(crate) fn prune_stamps(&mut self) {
        let Stamps { by_id, horizon } = &mut self.stamps;
        if by_id.len() > 2 * limits::ENTITIES {
            by_id.retain(|id, _| self.graph.entities().get(id).is_some());
            *horizon = self.revision;
        }
    }

    pub(crate) fn has_changed_since(&self, id: &Id, revision: u64) -> bool {
        self.bodies.drift.contains_key(id)
            || self.stamps.by_id.get(id).is_some_and(|stamp| *stamp > revision)
    }

    pub(crate) fn removed_since(&self, revision: u64) -> impl Iterator<Item = &Id> {
        let changed = self.stamps.by_id.iter().filter(move |(_, stamp)| **stamp > revision);
        changed.map(|(id, _)| id).filter(|id| self.graph.entities().get(id).is_none())
    }
}
