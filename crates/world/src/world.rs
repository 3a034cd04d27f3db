//! The world, and the ways to begin an edit of it.

use indexmap::IndexMap;
use ngram_protocol::{
    environment::Environment,
    program::SavedProgram,
    value::{Id, Text},
    wire::{Failure, FailureCode, Millis},
    world::{Apply, Entity, Joint, Operation, SavedLink},
};
use serde::{Deserialize, Serialize};

use crate::{
    Actor, Changes, Draft, EditReceipt,
    assets::Loads,
    bodies::{Bodies, Placing},
    graph::Graph,
    history::History,
    holding::Holds,
    limits,
    log::Log,
    programs::Runs,
    refusal::still_at,
    requests::{Fingerprint, Requests},
    stamps::Stamps,
    table::Table,
    tick::Awaited,
};

/// Entities and joints, the models that they show, the physics and programs that move them, and
/// what has lately happened to them. By default it is empty, called Workspace, and at revision 0.
#[derive(Debug, Default)]
pub struct World {
    pub(crate) header: Header,
    pub(crate) revision: u64,
    pub(crate) graph: Graph,
    pub(crate) links: Table<SavedLink>,
    pub(crate) programs: Table<SavedProgram>,
    pub(crate) next_serial: u64,
    pub(crate) requests: Requests,
    pub(crate) history: History,
    /// What has happened to the records since they were last stored.
    pub(crate) backlog: Changes,
    pub(crate) loads: Loads,
    pub(crate) bodies: Bodies,
    pub(crate) runs: Runs,
    pub(crate) holds: Holds,
    pub(crate) events: Log,
    pub(crate) stamps: Stamps,
    pub(crate) index: crate::survey::Index,
    pub(crate) ticks: u64,
    /// How often it has been told to pause.
    pub(crate) pauses: u64,
    /// What time stands still for, each with the ticks of patience that are left.
    pub(crate) awaited: IndexMap<Awaited, u32>,
}

/// What is true of a world as a whole.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// Unique among saved worlds.
    pub id: Id,
    /// What people call it.
    pub name: Text<160>,
    /// Whether physics and programs are frozen.
    pub paused: bool,
    /// Its surroundings.
    pub environment: Environment,
}

impl Default for Header {
    fn default() -> Self {
        Self {
            id: "workspace".parse().expect("it is an id"),
            name: Text::truncated("Workspace"),
            paused: false,
            environment: Environment::default(),
        }
    }
}

impl World {
    /// Its id, name and surroundings.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// How many edits it has had.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// How many entities it has.
    pub fn entity_count(&self) -> usize {
        self.graph.entities().len()
    }

    /// How many instances its shapes have.
    pub fn instance_count(&self) -> usize {
        self.graph.usage().find(|(quota, _)| quota.what == "instances").map_or(0, |(_, used)| used)
    }

    /// Its entities, oldest first. [`transform`](Self::transform) gives the pose of one that moves.
    pub fn entities(&self) -> impl Iterator<Item = &Entity> {
        self.graph.entities().iter().map(|entity| &**entity)
    }

    /// Its joints, oldest first.
    pub fn joints(&self) -> impl Iterator<Item = &Joint> {
        self.graph.joints().iter().map(|joint| &**joint)
    }

    /// The entity with this id, or a refusal that offers the nearest one.
    pub fn entity(&self, id: &str) -> Result<&Entity, Failure> {
        self.graph.entity(id).map(|row| &**row).map_err(still_at(self.revision))
    }

    /// Whether the entity `id` is `root` or descends from it.
    pub fn is_within(&self, id: &Id, root: &Id) -> bool {
        // In the middle of an edit, parents may form a cycle.
        let above = |entity| self.graph.ancestors(entity).take(limits::DEPTH);
        self.graph
            .entities()
            .get(id)
            .is_some_and(|it| id == root || above(it).any(|it| it.id == *root))
    }

    /// Drafts an edit and commits it at once, for a world that is not stored.
    pub fn apply(&mut self, apply: &Apply, now: Millis) -> Result<EditReceipt, Failure> {
        Ok(self.draft(apply)?.commit(now))
    }

    /// Drafts the agent's edit. If the same request was carried out before, the draft changes
    /// nothing and repeats the first receipt.
    pub fn draft(&mut self, apply: &Apply) -> Result<Draft<'_>, Failure> {
        let Apply { request_id, base_revision, operations, .. } = apply;
        self.draft_once(Some(request_id), apply, |world| match base_revision {
            Some(base) if *base != world.revision => {
                let message =
                    format!("The edit was meant for revision {base}. Observe, then apply again.");
                Err(world.conflict("payload.baseRevision", message))
            }
            _ => world.draft_as(Actor::Agent, operations),
        })
    }

    /// What `draft` makes, unless `request` has been carried out under this `id` before.
    pub(crate) fn draft_once(
        &mut self,
        id: Option<&Id>,
        request: &impl Serialize,
        draft: impl FnOnce(&mut Self) -> Result<Draft<'_>, Failure>,
    ) -> Result<Draft<'_>, Failure> {
        let Some(id) = id else { return draft(self) };
        let fingerprint = Fingerprint::of(request);
        match self.requests.get(id) {
            None => Ok(draft(self)?.named(id.clone(), fingerprint)),
            Some(first) if first.fingerprint == fingerprint => {
                let receipt = first.receipt.clone();
                Ok(Draft::repeat(self, receipt))
            }
            Some(first) => {
                let message = format!(
                    "\"{id}\" named a different edit, which made revision {}. Give each edit a new \
                    requestId.",
                    first.receipt.revision
                );
                Err(self.conflict("payload.requestId", message))
            }
        }
    }

    fn conflict(&self, field: &str, message: String) -> Failure {
        still_at(self.revision)(Failure::new(FailureCode::Conflict, message).at(field))
    }

    /// Drafts an edit that has no request id.
    pub fn draft_as(
        &mut self,
        actor: Actor,
        operations: &[Operation],
    ) -> Result<Draft<'_>, Failure> {
        Draft::new(self, actor).run(operations)
    }

    /// Drafts other surroundings. That is no revision, but it can be undone.
    pub fn draft_environment(&mut self, environment: Environment) -> Draft<'_> {
        let mut draft = Draft::new(self, Actor::Agent);
        draft.header_mut().environment = environment;
        draft.undoable()
    }

    /// Brings the records up to the live poses and to what programs have reached.
    pub(crate) fn settle(&mut self) {
        while let Some((id, _)) = self.bodies.drift.last() {
            self.settle_body(&id.clone());
        }
        self.settle_programs();
    }

    /// Has all that lives by the records keep up with committed changes to them.
    pub(crate) fn follow(&mut self, changes: &Changes, placing: Placing, stamp: u64, now: Millis) {
        self.index.follow(changes);
        changes.programs.iter().for_each(|(id, delta)| self.follow_program(id, delta));
        for (id, delta) in &changes.entities {
            self.loads.follow(id, delta);
            self.touch(id, stamp);
            let [old, new] = [&delta.before, &delta.after].map(|row| row.as_deref());
            if old.map(|it| (&it.transform, &it.parent))
                != new.map(|it| (&it.transform, &it.parent))
            {
                self.stamps.set_moved(id, stamp);
            }
            let parent = |row: &Option<crate::Row<Entity>>| row.as_ref()?.parent.clone();
            if let Some(left) =
                parent(&delta.before).filter(|it| Some(it) != parent(&delta.after).as_ref())
            {
                self.outdate_bounds(&left);
            }
        }
        for joint in changes.joints.values().flat_map(|it| it.before.iter().chain(&it.after)) {
            [&joint.a, &joint.b].into_iter().for_each(|end| self.stamps.set(end, stamp));
        }
        self.follow_bodies(changes, placing, now);
        self.prune_stamps();
    }
}
