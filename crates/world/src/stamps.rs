//! When each entity last changed, so that a reader can ask for only what is new.

use indexmap::{IndexMap, IndexSet};
use ngram_protocol::{value::Id, world::Entity};

use crate::{World, limits};

/// An edit stamps with the revision that it makes, and anything else with the next one.
#[derive(Debug, Default)]
pub(crate) struct Stamps {
    /// Deleted entities too.
    by_id: IndexMap<Id, Stamp>,
    /// What changed up to this revision is not known.
    pub(crate) horizon: u64,
    /// Those stamped since [`World::take_stirred`], unless nobody has been asking.
    stirred: Option<IndexSet<Id>>,
}

#[derive(Debug, Default)]
struct Stamp {
    changed: u64,
    /// Which also moved its descendants.
    moved: u64,
}

impl Stamps {
    pub(crate) fn starting_at(horizon: u64) -> Self {
        Self { horizon, ..Self::default() }
    }

    pub(crate) fn set(&mut self, id: &Id, stamp: u64) {
        self.by_id.entry(id.clone()).or_default().changed = stamp;
        self.stir(id);
    }

    pub(crate) fn set_moved(&mut self, id: &Id, stamp: u64) {
        self.by_id.insert(id.clone(), Stamp { changed: stamp, moved: stamp });
        self.stir(id);
    }

    fn stir(&mut self, id: &Id) {
        self.stirred.take_if(|stirred| stirred.len() > 2 * limits::ENTITIES);
        self.stirred.iter_mut().for_each(|stirred| _ = stirred.insert(id.clone()));
    }
}

impl World {
    /// The entities that were made, changed or deleted since the last call, other than by the motion
    /// of those that are [`drifting`](Self::drifting). `None` if that is not known: any may have.
    pub fn take_stirred(&mut self) -> Option<IndexSet<Id>> {
        self.stamps.stirred.replace(IndexSet::new())
    }

    /// The bodies that have moved since their poses were last written down.
    pub fn drifting(&self) -> impl Iterator<Item = &Id> {
        self.bodies.drift.keys()
    }

    /// Notes that what can be observed of an entity has changed.
    pub(crate) fn touch(&mut self, id: &Id, stamp: u64) {
        self.stamps.set(id, stamp);
        self.index.stir(id);
        self.outdate_snapshots(id);
    }

    /// Forgets the deleted entities once they are as many as a world holds.
    pub(crate) fn prune_stamps(&mut self) {
        let Stamps { by_id, horizon, .. } = &mut self.stamps;
        if by_id.len() > 2 * limits::ENTITIES {
            by_id.retain(|id, _| self.graph.entities().get(id).is_some());
            *horizon = self.revision;
        }
    }

    /// Whether the entity has changed, or an ancestor has moved it.
    pub(crate) fn has_changed_since(&self, entity: &Entity, revision: u64) -> bool {
        let is_later = |id: &Id, when: fn(&Stamp) -> u64| {
            self.bodies.drift.contains_key(id)
                || self.stamps.by_id.get(id).is_some_and(|stamp| when(stamp) > revision)
        };
        is_later(&entity.id, |stamp| stamp.changed)
            || self.graph.ancestors(entity).any(|it| is_later(&it.id, |stamp| stamp.moved))
    }

    pub(crate) fn removed_since(&self, revision: u64) -> impl Iterator<Item = &Id> {
        let changed = self.stamps.by_id.iter().filter(move |(_, stamp)| stamp.changed > revision);
        changed.map(|(id, _)| id).filter(|id| self.graph.entities().get(id).is_none())
    }
}
