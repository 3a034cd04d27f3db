//! An edit that has been made but can still be taken back.

use std::mem;

use indexmap::IndexMap;
use ngram_protocol::{
    value::Id,
    wire::{Failure, Millis},
    world::{Entity, Joint, Operation, PROTOCOL, SavedLink},
};
use serde::{Deserialize, Serialize};

use crate::{
    Actor, Delta, EventKind, Request, Row, World, batch, graph::Graph, limits, refusal::still_at,
    requests::Fingerprint,
};

const NOT_SIMULATED: &str = "Bodies and joints are stored, but this world does not simulate \
    physics: nothing falls, collides or turns.";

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
}

/// Everything that one edit changes, with what it replaced: enough to store it, to send it to a
/// mirror of the world, or to reverse it.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Edit {
    /// The revision before it.
    pub base_revision: u64,
    /// The revision after it. News of a Blender project that changes no entity leaves it as it is.
    pub revision: u64,
    /// Entities, by id.
    pub entities: IndexMap<Id, Delta<Entity>>,
    /// Joints, by id.
    pub joints: IndexMap<Id, Delta<Joint>>,
    /// Links to Blender projects, by entity id.
    pub links: IndexMap<Id, Delta<SavedLink>>,
    /// The request to remember.
    pub request: Option<Request>,
    /// The revision of the request that is forgotten to make room for it.
    pub forgets: Option<u64>,
}

impl Edit {
    /// Whether it changes nothing, as with a repeated request.
    pub fn is_empty(&self) -> bool {
        self.revision == self.base_revision && self.links.is_empty()
    }
}

/// An edit that obeys every rule. Store its [`edit`](Self::edit), then [`commit`](Self::commit)
/// it. Dropping it instead leaves the world as it was.
#[derive(Debug)]
#[must_use = "dropping a draft takes its edit back"]
pub struct Draft<'w> {
    world: &'w mut World,
    actor: Actor,
    edit: Edit,
    receipt: EditReceipt,
}

impl<'w> Draft<'w> {
    pub(crate) fn new(world: &'w mut World, actor: Actor) -> Self {
        let revision = world.revision;
        let receipt = EditReceipt {
            protocol: PROTOCOL.into(),
            status: "completed".into(),
            request_id: None,
            revision,
            changed: Vec::new(),
            changed_count: None,
            note: None,
        };
        let edit = Edit { base_revision: revision, revision, ..Edit::default() };
        Self { world, actor, edit, receipt }
    }

    /// A draft that changes nothing and answers with `receipt`.
    pub(crate) fn repeat(world: &'w mut World, receipt: EditReceipt) -> Self {
        let mut draft = Self::new(world, Actor::Agent);
        draft.receipt = receipt;
        draft
    }

    /// Carries out the operations, as the next revision.
    pub(crate) fn run(mut self, operations: &[Operation]) -> Result<Self, Failure> {
        let batch::Summary { changed, sets_physics } =
            batch::run(&mut self, operations).map_err(still_at(self.edit.base_revision))?;
        self.edit.revision += 1;
        self.receipt.revision = self.edit.revision;
        self.receipt.changed_count = Some(changed.len()).filter(|all| *all > limits::CHANGED_IDS);
        self.receipt.changed = changed.into_iter().take(limits::CHANGED_IDS).collect();
        self.receipt.note = sets_physics.then(|| NOT_SIMULATED.into());
        Ok(self)
    }

    /// Has the receipt remembered under `id`.
    pub(crate) fn named(mut self, id: Id, fingerprint: Fingerprint) -> Self {
        self.receipt.request_id = Some(id.clone());
        self.edit.request = Some(Request { id, fingerprint, receipt: self.receipt.clone() });
        self.edit.forgets = self.world.requests.next_to_forget();
        self
    }

    /// What it changes.
    pub fn edit(&self) -> &Edit {
        &self.edit
    }

    /// Takes the edit back because of `reason`, and adds the state of the world to that.
    pub fn abandon(self, reason: Failure) -> Failure {
        still_at(self.edit.base_revision)(reason)
    }

    /// Makes the edit final.
    pub fn commit(mut self, now: Millis) -> EditReceipt {
        let Edit { base_revision, revision, entities, request, .. } = mem::take(&mut self.edit);
        let world = &mut *self.world;
        world.revision = revision;
        entities.iter().for_each(|(id, delta)| world.loads.follow(id, delta));
        request.into_iter().for_each(|request| world.requests.remember(request));
        if revision != base_revision {
            world.events.push(now, self.actor, None, EventKind::Edited(self.receipt.clone()));
        }
        self.receipt.clone()
    }

    pub(crate) fn graph(&self) -> &Graph {
        &self.world.graph
    }

    pub(crate) fn put_entity(&mut self, id: &Id, entity: Option<Entity>) {
        let World { graph, next_serial, .. } = self.world;
        let row = entity.map(|entity| graph.entities().row(id, entity, next_serial));
        record(&mut self.edit.entities, id, graph.put_entity(id, row.clone()), row);
    }

    pub(crate) fn put_joint(&mut self, id: &Id, joint: Option<Joint>) {
        let World { graph, next_serial, .. } = self.world;
        let row = joint.map(|joint| graph.joints().row(id, joint, next_serial));
        record(&mut self.edit.joints, id, graph.put_joint(id, row.clone()), row);
    }

    pub(crate) fn put_link(&mut self, id: &Id, link: Option<SavedLink>) {
        let World { links, next_serial, .. } = self.world;
        let row = link.map(|link| links.row(id, link, next_serial));
        record(&mut self.edit.links, id, links.put(id, row.clone()), row);
    }
}

/// Keeps the first `before` and the last `after` of each id.
fn record<T>(
    deltas: &mut IndexMap<Id, Delta<T>>,
    id: &Id,
    before: Option<Row<T>>,
    after: Option<Row<T>>,
) {
    deltas.entry(id.clone()).or_insert(Delta { before, after: None }).after = after;
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        let Edit { entities, joints, links, .. } = mem::take(&mut self.edit);
        for (id, delta) in entities {
            self.world.graph.put_entity(&id, delta.before);
        }
        for (id, delta) in joints {
            self.world.graph.put_joint(&id, delta.before);
        }
        for (id, delta) in links {
            self.world.links.put(&id, delta.before);
        }
    }
}
