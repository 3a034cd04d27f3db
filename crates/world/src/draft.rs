//! An edit that has been made but can still be taken back.

use std::{convert::Infallible, mem};

use indexmap::IndexSet;
use ngram_model::glam::Vec3;
use ngram_protocol::{
    program::SavedProgram,
    value::Id,
    wire::{Failure, Millis},
    world::{Entity, Findings, Joint, Operation, PROTOCOL, SavedLink},
};
use serde::{Deserialize, Serialize};

use crate::{
    Actor, Changes, Edit, EventKind, Header, Request, Row, World, batch,
    bodies::Placing,
    changes::record,
    graph::Graph,
    history::{Entry, Was},
    limits,
    refusal::still_at,
    requests::Fingerprint,
};

/// The note of a receipt while the world is paused.
pub const WORLD_PAUSED: &str = "The world is paused: nothing moves until ar_world resume.";

/// The answer to an edit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EditReceipt {
    /// `ngram.world/1`.
    pub protocol: String,
    /// Always `completed`.
    pub status: String,
    /// The caller's name for the edit, if it gave one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_id: Option<Id>,
    /// The revision that the edit made.
    pub revision: u64,
    /// The first [`limits::CHANGED_IDS`] entities and joints that it touched. Deleted descendants
    /// count; joints that went with their entity do not.
    pub changed: Vec<Id>,
    /// How many it touched, if that is more than are listed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changed_count: Option<usize>,
    /// What the caller might wrongly expect of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// What seems wrong with what it changed, if that was looked into.
    #[serde(flatten)]
    pub findings: Option<Findings>,
}

/// An edit that obeys every rule. [`commit`](Self::commit) it, or drop it to leave the world as it
/// was.
#[derive(Debug)]
#[must_use = "dropping a draft takes its edit back"]
pub struct Draft<'w> {
    pub(crate) world: &'w mut World,
    pub(crate) actor: Actor,
    pub(crate) own: Changes,
    header: Option<Header>,
    revision: u64,
    pub(crate) receipt: EditReceipt,
    pub(crate) request: Option<Request>,
    pub(crate) entry: Entry,
    /// Whether it puts another state in the world's place, rather than changing this one.
    restores: bool,
    /// An entity that a hand takes or lets go of, as it was when it was taken.
    pub(crate) taken: Option<Row<Entity>>,
    /// Whether it may change what is held.
    pub(crate) overrides_holds: bool,
    /// Impulses and torques, given last.
    pub(crate) pushes: Vec<(Id, Vec3, Vec3)>,
    /// Events to precede the edit's own.
    pub(crate) prelude: Vec<(Id, EventKind)>,
    /// An event to follow the edit's own.
    pub(crate) sequel: Option<(Id, EventKind)>,
}

impl<'w> Draft<'w> {
    /// A draft that will be stored, and with it whatever has not been.
    pub(crate) fn new(world: &'w mut World, actor: Actor) -> Self {
        world.settle();
        Self::passing(world, actor)
    }

    /// A draft to be ended by [`commit_later`](Self::commit_later).
    pub(crate) fn passing(world: &'w mut World, actor: Actor) -> Self {
        let revision = world.revision;
        let receipt = EditReceipt {
            protocol: PROTOCOL.into(),
            status: "completed".into(),
            request_id: None,
            revision,
            changed: Vec::new(),
            changed_count: None,
            note: None,
            findings: None,
        };
        Self {
            world,
            actor,
            own: Changes::default(),
            header: None,
            revision,
            receipt,
            request: None,
            entry: Entry::Continue,
            restores: false,
            taken: None,
            overrides_holds: false,
            pushes: Vec::new(),
            prelude: Vec::new(),
            sequel: None,
        }
    }

    /// A draft that changes nothing and answers with `receipt`.
    pub(crate) fn repeat(world: &'w mut World, receipt: EditReceipt) -> Self {
        let mut draft = Self::new(world, Actor::Agent);
        draft.receipt = receipt;
        draft
    }

    pub(crate) fn restoring(mut self, entry: Entry) -> Self {
        (self.entry, self.restores) = (entry, true);
        self
    }

    /// Makes it a step of history, if it changes anything.
    pub(crate) fn undoable(mut self) -> Self {
        if !self.own.is_empty() || *self.header() != self.world.header {
            self.entry = Entry::Open;
        }
        self
    }

    /// Carries out the operations, as the next revision and a step of history.
    pub(crate) fn run(mut self, operations: &[Operation]) -> Result<Self, Failure> {
        let still = still_at(self.world.revision);
        let changed = batch::run(&mut self, operations).map_err(still)?;
        self.match_figments(operations).map_err(still)?;
        self.entry = Entry::Open;
        Ok(self.revise_listing(changed))
    }

    /// Makes it the next revision.
    pub(crate) fn revise(self) -> Self {
        let changed = self.own.entities.keys().chain(self.own.joints.keys()).cloned().collect();
        self.revise_listing(changed)
    }

    pub(crate) fn revise_listing(mut self, changed: IndexSet<Id>) -> Self {
        self.revision = self.world.revision + 1;
        self.receipt.revision = self.revision;
        self.receipt.changed_count = Some(changed.len()).filter(|all| *all > limits::CHANGED_IDS);
        self.receipt.changed = changed.into_iter().take(limits::CHANGED_IDS).collect();
        self.receipt.note = self.header().paused.then(|| WORLD_PAUSED.into());
        self
    }

    /// Has the receipt remembered under `id`.
    pub(crate) fn named(mut self, id: Id, fingerprint: Fingerprint) -> Self {
        self.receipt.request_id = Some(id.clone());
        self.request = Some(Request { id, fingerprint, receipt: self.receipt.clone() });
        self
    }

    /// The world's header as the draft leaves it.
    pub fn header(&self) -> &Header {
        self.header.as_ref().unwrap_or(&self.world.header)
    }

    /// What a store must do to keep up with it.
    pub fn edit(&self) -> Edit {
        let World { backlog, history, requests, holds, header: old, .. } = &*self.world;
        let mut changes = backlog.clone();
        changes.extend(&self.own);
        let header = self.header.clone().filter(|new| new != old);
        // No step leaves what is held in mid-air.
        let held = holds.as_taken().chain(&self.taken).map(|row| Was::entity(&row.id, Some(row)));
        let first = header.as_ref().and_then(|new| Was::header(old, new)).into_iter().chain(held);
        let with_links = self.actor != Actor::Blender;
        Edit {
            base_revision: self.world.revision,
            revision: self.revision,
            changes,
            history: history.plan(&self.entry, backlog, &self.own, first, with_links),
            header,
            request: self.request.clone(),
            forgets: match self.request {
                Some(_) => requests.next_to_forget(),
                None => self.restores.then_some(self.revision),
            },
        }
    }

    /// Makes the edit final, in a world that is not stored.
    pub fn commit(self, now: Millis) -> EditReceipt {
        let Ok(receipt) = self.finish(now, |_| Ok::<_, Infallible>(()));
        receipt
    }

    /// Makes the edit final once `store` has kept it, or else takes it back.
    pub fn commit_with(
        self,
        now: Millis,
        store: impl FnOnce(&Edit) -> Result<(), Failure>,
    ) -> Result<EditReceipt, Failure> {
        let still = still_at(self.world.revision);
        self.finish(now, store).map_err(still)
    }

    fn finish<E>(
        mut self,
        now: Millis,
        store: impl FnOnce(&Edit) -> Result<(), E>,
    ) -> Result<EditReceipt, E> {
        let edit = self.edit();
        store(&edit)?;
        self.announce_prelude(now);
        let Edit { base_revision, revision, header, history, request, forgets, .. } = edit;
        let (world, actor) = (&mut *self.world, &self.actor);
        (world.revision, world.backlog) = (revision, Changes::default());
        world.history.apply(history);
        world.requests.update(forgets, request);
        if let Some(header) = header {
            let event = if header.paused { EventKind::Paused } else { EventKind::Resumed };
            if mem::replace(&mut world.header, header).paused != world.header.paused {
                world.announce(now, actor.clone(), None, event);
            }
        }
        if revision != base_revision {
            let edited = EventKind::Edited(EditReceipt { findings: None, ..self.receipt.clone() });
            world.announce(
                now,
                actor.clone(),
                None,
                if self.restores { EventKind::Restored } else { edited },
            );
        }
        self.take_effect(if self.restores { Placing::Reset } else { Placing::Jump }, revision, now);
        Ok(self.receipt.clone())
    }

    /// Makes the changes final, as no revision, and leaves storing them to the next commit. A
    /// kinematic or held body takes `ticks` to get where it was put.
    pub(crate) fn commit_later(mut self, ticks: u32, now: Millis) {
        self.world.backlog.extend(&self.own);
        self.announce_prelude(now);
        self.take_effect(Placing::Carry(ticks), self.revision + 1, now);
    }

    fn announce_prelude(&mut self, now: Millis) {
        for (target, event) in mem::take(&mut self.prelude) {
            self.world.announce(now, self.actor.clone(), Some(target), event);
        }
    }

    fn take_effect(&mut self, placing: Placing, stamp: u64, now: Millis) {
        self.world.follow(&mem::take(&mut self.own), placing, stamp, now);
        for (id, impulse, torque) in mem::take(&mut self.pushes) {
            self.world.push(&id, impulse, torque, stamp);
        }
        if let Some((target, event)) = self.sequel.take() {
            self.world.announce(now, self.actor.clone(), Some(target), event);
        }
    }

    /// The world with the changes so far, but with its old header.
    pub(crate) fn world(&self) -> &World {
        self.world
    }

    pub(crate) fn graph(&self) -> &Graph {
        &self.world.graph
    }

    pub(crate) fn cancel_installs(&mut self, only: Option<&Id>) {
        self.world.runs.cancel_installs(only);
    }

    pub(crate) fn header_mut(&mut self) -> &mut Header {
        self.header.get_or_insert_with(|| self.world.header.clone())
    }

    /// A copy of an entity to change, at its live pose.
    pub(crate) fn entity(&mut self, id: &Id) -> Result<Entity, Failure> {
        self.world.settle_body(id);
        Ok((**self.graph().entity(id)?).clone())
    }

    /// Counts an entity as changed, so that undoing the draft brings its body to rest.
    pub(crate) fn stir(&mut self, id: &Id) {
        self.put_entity_row(id, self.graph().entities().get(id).cloned());
    }

    /// Whether the draft has given an entity another pose.
    pub(crate) fn has_placed(&self, id: &Id) -> bool {
        self.own.entities.get(id).is_some_and(|delta| !delta.lives_on() || delta.moves())
    }

    pub(crate) fn put_entity(&mut self, id: &Id, entity: Option<Entity>) {
        let World { graph, next_serial, .. } = self.world;
        let row = entity.map(|entity| graph.entities().row(id, entity, next_serial));
        self.put_entity_row(id, row);
    }

    pub(crate) fn put_joint(&mut self, id: &Id, joint: Option<Joint>) {
        let World { graph, next_serial, .. } = self.world;
        let row = joint.map(|joint| graph.joints().row(id, joint, next_serial));
        self.put_joint_row(id, row);
    }

    pub(crate) fn put_link(&mut self, id: &Id, link: Option<SavedLink>) {
        let World { links, next_serial, .. } = self.world;
        let row = link.map(|link| links.row(id, link, next_serial));
        self.put_link_row(id, row);
    }

    pub(crate) fn put_program(&mut self, id: &Id, program: Option<SavedProgram>) {
        let World { programs, next_serial, .. } = self.world;
        let row = program.map(|program| programs.row(id, program, next_serial));
        self.put_program_row(id, row);
    }

    pub(crate) fn put_entity_row(&mut self, id: &Id, row: Option<Row<Entity>>) {
        record(&mut self.own.entities, id, self.world.graph.put_entity(id, row.clone()), row);
    }

    pub(crate) fn put_joint_row(&mut self, id: &Id, row: Option<Row<Joint>>) {
        record(&mut self.own.joints, id, self.world.graph.put_joint(id, row.clone()), row);
    }

    pub(crate) fn put_link_row(&mut self, id: &Id, row: Option<Row<SavedLink>>) {
        record(&mut self.own.links, id, self.world.links.put(id, row.clone()), row);
    }

    pub(crate) fn put_program_row(&mut self, id: &Id, row: Option<Row<SavedProgram>>) {
        record(&mut self.own.programs, id, self.world.programs.put(id, row.clone()), row);
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        let Changes { entities, joints, links, programs } = mem::take(&mut self.own);
        let world = &mut *self.world;
        entities.into_iter().for_each(|(id, it)| _ = world.graph.put_entity(&id, it.before));
        joints.into_iter().for_each(|(id, it)| _ = world.graph.put_joint(&id, it.before));
        links.into_iter().for_each(|(id, it)| _ = world.links.put(&id, it.before));
        programs.into_iter().for_each(|(id, it)| _ = world.programs.put(&id, it.before));
    }
}
