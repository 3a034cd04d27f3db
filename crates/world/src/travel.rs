//! Undoing and redoing: taking a step of history.

use std::sync::Arc;

use ngram_protocol::{
    program::Status,
    value::Id,
    wire::{Failure, FailureCode},
};

use crate::{
    Actor, Direction, Draft, Header, Row, World,
    history::{Entry, Was, things},
    refusal::still_at,
};

impl World {
    /// Whether there is a step to take.
    pub fn can_travel(&self, direction: Direction) -> bool {
        self.history.top(direction).is_some()
    }

    /// The other world that the next undo or redo would switch to, if it would.
    pub fn destination(&self, direction: Direction) -> Option<&Id> {
        self.history.top(direction)?.1.world().filter(|id| **id != self.header.id)
    }

    /// Drafts the return to how things stood just before the last edit, or before the last undo.
    /// Programs that come back are paused.
    pub fn draft_travel(
        &mut self,
        actor: Actor,
        direction: Direction,
    ) -> Result<Draft<'_>, Failure> {
        let still = still_at(self.revision);
        self.check_nothing_held()?;
        self.settle();
        let Some((_, step)) = self.history.top(direction) else {
            let verb = if direction == Direction::Undo { "undo" } else { "redo" };
            let message = format!("There is nothing to {verb}.");
            return Err(still(Failure::new(FailureCode::Conflict, message)));
        };
        let step = step.clone().with(things(&self.backlog));
        let switches = self.destination(direction).is_some();

        let mut draft = Draft::new(self, actor).restoring(Entry::Travel(direction));
        if switches {
            // The step has all those of the other world, and knows nothing of later ones here.
            draft.remove_programs_and_links();
        }
        step.into_things().for_each(|was| put_back(&mut draft, was));
        draft.check_program_count().and_then(|()| draft.match_figments(&[])).map_err(still)?;
        Ok(draft.revise())
    }

    /// Drafts the loss of every step that leads into the world `id`, and of those beyond it.
    pub fn draft_forgetting(&mut self, id: Id) -> Draft<'_> {
        let mut draft = Draft::new(self, Actor::Agent);
        draft.entry = Entry::Leave(Some(id));
        draft
    }
}

/// An entity comes before its arrays, and keeps those that it has unless they follow.
fn put_back(draft: &mut Draft, was: Was) {
    match was {
        Was::Start => {}
        Was::Header(header) => {
            *draft.header_mut() = Header { paused: draft.world().is_paused(), ..*header };
        }
        Was::Environment(environment) => draft.header_mut().environment = *environment,
        Was::Entity(id, row) => {
            let arrays = draft.graph().entities().get(&id).map(Row::arrays).unwrap_or_default();
            draft.put_entity_row(&id, row.map(|row| row.with_arrays(arrays)));
        }
        Was::Arrays(id, arrays) => {
            let row = draft.graph().entities().get(&id).map(|row| row.with_arrays(arrays));
            draft.put_entity_row(&id, row);
        }
        Was::Joint(id, row) => draft.put_joint_row(&id, row),
        Was::Link(id, row) => draft.put_link_row(&id, row),
        Was::Program(id, mut row) => {
            if let Some(row) = row.as_mut().filter(|row| row.status == Some(Status::Running)) {
                Arc::make_mut(&mut row.value).status = Some(Status::Paused);
            }
            draft.put_program_row(&id, row);
        }
    }
}
