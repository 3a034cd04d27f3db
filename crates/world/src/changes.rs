//! What an edit does to the records of a world.

use indexmap::IndexMap;
use ngram_protocol::{
    program::SavedProgram,
    value::Id,
    world::{Entity, Joint, SavedLink},
};

use crate::{Delta, Header, HistoryEdit, Request, Row};

/// Records that were replaced, each with the first version and the last.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Changes {
    /// Entities, by id.
    pub entities: IndexMap<Id, Delta<Entity>>,
    /// Joints, by id.
    pub joints: IndexMap<Id, Delta<Joint>>,
    /// Links to Blender projects, by entity id.
    pub links: IndexMap<Id, Delta<SavedLink>>,
    /// Programs, by id.
    pub programs: IndexMap<Id, Delta<SavedProgram>>,
}

impl Changes {
    pub(crate) fn is_empty(&self) -> bool {
        let Self { entities, joints, links, programs } = self;
        entities.is_empty() && joints.is_empty() && links.is_empty() && programs.is_empty()
    }

    /// Adds changes that came after these.
    pub(crate) fn extend(&mut self, later: &Self) {
        fn extend<T: Clone>(deltas: &mut IndexMap<Id, Delta<T>>, later: &IndexMap<Id, Delta<T>>) {
            for (id, Delta { before, after }) in later {
                record(deltas, id, before.clone(), after.clone());
            }
        }
        extend(&mut self.entities, &later.entities);
        extend(&mut self.joints, &later.joints);
        extend(&mut self.links, &later.links);
        extend(&mut self.programs, &later.programs);
    }
}

/// Keeps the first `before` and the last `after` of each id.
pub(crate) fn record<T>(
    deltas: &mut IndexMap<Id, Delta<T>>,
    id: &Id,
    before: Option<Row<T>>,
    after: Option<Row<T>>,
) {
    deltas.entry(id.clone()).or_insert(Delta { before, after: None }).after = after;
}

/// What a store must do to keep up with one commit. It includes whatever has moved, and whatever
/// programs have done, since the commit before.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Edit {
    /// The revision before it.
    pub base_revision: u64,
    /// The revision after it. Motion, programs and pausing leave it as it is.
    pub revision: u64,
    /// The records to replace.
    pub changes: Changes,
    /// The world's header, if that changes.
    pub header: Option<Header>,
    /// What undo and redo gain and lose.
    pub history: HistoryEdit,
    /// The request to remember.
    pub request: Option<Request>,
    /// Requests that made this revision or an earlier one are forgotten.
    pub forgets: Option<u64>,
}

impl Edit {
    /// Whether there is nothing to store, as with a repeated request.
    pub fn is_empty(&self) -> bool {
        self.revision == self.base_revision
            && self.changes.is_empty()
            && self.header.is_none()
            && self.history.is_empty()
    }
}
