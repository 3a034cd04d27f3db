//! The world, and the ways to begin an edit of it.

use ngram_protocol::{
    value::{Id, Text},
    wire::{Failure, FailureCode, Millis},
    world::{Apply, Entity, Joint, Operation, SavedLink},
};

use crate::{
    Actor, Draft, EditReceipt,
    assets::Loads,
    events::Log,
    graph::Graph,
    refusal::still_at,
    requests::{Fingerprint, Requests},
    table::Table,
};

/// Entities and joints, the models that they show, and what has lately happened to them.
#[derive(Debug, Clone)]
pub struct World {
    pub(crate) id: Id,
    pub(crate) name: Text<160>,
    pub(crate) revision: u64,
    pub(crate) graph: Graph,
    pub(crate) links: Table<SavedLink>,
    pub(crate) next_serial: u64,
    pub(crate) requests: Requests,
    pub(crate) loads: Loads,
    pub(crate) events: Log,
}

impl Default for World {
    /// An empty world called Workspace, at revision 0.
    fn default() -> Self {
        Self {
            id: "workspace".parse().expect("it is an id"),
            name: Text::truncated("Workspace"),
            revision: 0,
            graph: Graph::default(),
            links: Table::default(),
            next_serial: 0,
            requests: Requests::default(),
            loads: Loads::default(),
            events: Log::default(),
        }
    }
}

impl World {
    /// How many edits it has had.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// How many entities it has.
    pub fn entity_count(&self) -> usize {
        self.graph.entities().len()
    }

    /// Its entities, oldest first.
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
        let entity = self.graph.entities().get(id);
        entity.is_some_and(|it| id == root || self.graph.ancestors(it).any(|it| it.id == *root))
    }

    /// Drafts an edit and commits it at once, for a world that is not stored.
    pub fn apply(&mut self, apply: &Apply, now: Millis) -> Result<EditReceipt, Failure> {
        Ok(self.draft(apply)?.commit(now))
    }

    /// Drafts the agent's edit. If the same request was carried out before, the draft changes
    /// nothing and repeats the first receipt.
    pub fn draft(&mut self, apply: &Apply) -> Result<Draft<'_>, Failure> {
        let Apply { request_id, base_revision, operations } = apply;
        let fingerprint = Fingerprint::of(apply);
        let (field, message) = match (self.requests.get(request_id), base_revision) {
            (Some(first), _) if first.fingerprint == fingerprint => {
                let receipt = first.receipt.clone();
                return Ok(Draft::repeat(self, receipt));
            }
            (Some(first), _) => (
                "payload.requestId",
                format!(
                    "\"{request_id}\" named a different edit, which made revision {}. Give each \
                    edit a new requestId.",
                    first.receipt.revision
                ),
            ),
            (None, Some(base)) if *base != self.revision => (
                "payload.baseRevision",
                format!("The edit was meant for revision {base}. Observe, then apply again."),
            ),
            (None, _) => {
                let draft = self.draft_as(Actor::Agent, operations)?;
                return Ok(draft.named(request_id.clone(), fingerprint));
            }
        };
        Err(still_at(self.revision)(Failure::new(FailureCode::Conflict, message).at(field)))
    }

    /// Drafts an edit that has no request id.
    pub fn draft_as(
        &mut self,
        actor: Actor,
        operations: &[Operation],
    ) -> Result<Draft<'_>, Failure> {
        Draft::new(self, actor).run(operations)
    }
}
