//! Undo and redo.
//!
//! A step holds what differs between two states of the world. The top step of each stack is measured
//! from the stored state, and gains the old version of whatever moves later. So undoing a push also
//! stands up again what the push knocked over, and a step costs only what changed.

use std::{
    collections::BTreeMap,
    mem::{self, Discriminant},
    sync::Arc,
};

use indexmap::IndexMap;
use ngram_protocol::{
    program::{SavedProgram, Status},
    value::Id,
    wire::{Failure, FailureCode},
    world::{Entity, Joint, SavedLink},
};
use serde::{Deserialize, Serialize};

use crate::{Actor, Arrays, Changes, Draft, Header, Row, World, limits, refusal::still_at};

/// Which way to go through history.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    /// Back.
    Undo,
    /// Forward again.
    Redo,
}

/// Names a step: its stack, and its height there.
pub type StepKey = (Direction, u64);

/// One thing that a step puts back.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Memento(Was);

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Was {
    /// Comes first, so that a step which has nothing to put back yet is stored too.
    Start,
    Header(Box<Header>),
    /// Without its arrays, so that moving a large mesh does not copy it.
    Entity(Id, Option<Row<Entity>>),
    Arrays(Id, Arrays),
    Joint(Id, Option<Row<Joint>>),
    Link(Id, Option<Row<SavedLink>>),
    Program(Id, Option<Row<SavedProgram>>),
}

type Step = IndexMap<(Discriminant<Was>, Option<Id>), Was>;

impl Was {
    fn key(&self) -> (Discriminant<Self>, Option<Id>) {
        let id = match self {
            Self::Start | Self::Header(_) => None,
            Self::Entity(id, _)
            | Self::Arrays(id, _)
            | Self::Joint(id, _)
            | Self::Link(id, _)
            | Self::Program(id, _) => Some(id.clone()),
        };
        (mem::discriminant(self), id)
    }

    fn serial(&self) -> Option<u64> {
        match self {
            Self::Entity(_, Some(Row { serial, .. }))
            | Self::Joint(_, Some(Row { serial, .. }))
            | Self::Link(_, Some(Row { serial, .. }))
            | Self::Program(_, Some(Row { serial, .. })) => Some(*serial),
            _ => None,
        }
    }
}

/// What one commit does to history: first the additions, then the removals.
#[derive(Debug, Clone, Default)]
pub struct HistoryEdit {
    /// Mementos to add, each with its step and its place in that.
    pub added: Vec<(StepKey, u64, Memento)>,
    /// Steps to remove whole.
    pub removed: Vec<StepKey>,
}

impl HistoryEdit {
    pub(crate) fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty()
    }
}

/// How a commit enters history.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Entry {
    /// As part of the step that is under way.
    Continue,
    /// Likewise, but no step may lead into another world any more.
    Fork,
    /// As a new step.
    Open,
    /// By taking a step.
    Travel(Direction),
}

#[derive(Debug, Default)]
pub(crate) struct History(BTreeMap<StepKey, Step>);

impl History {
    /// Bottom first.
    fn stack(&self, of: Direction) -> impl DoubleEndedIterator<Item = (&StepKey, &Step)> {
        self.0.range((of, 0)..=(of, u64::MAX))
    }

    fn top(&self, of: Direction) -> Option<(StepKey, &Step)> {
        self.stack(of).next_back().map(|(key, step)| (*key, step))
    }

    pub(crate) fn last_serial(&self) -> Option<u64> {
        self.0.values().flat_map(Step::values).filter_map(Was::serial).max()
    }

    pub(crate) fn apply(&mut self, HistoryEdit { added, removed }: HistoryEdit) {
        for (step, _, Memento(was)) in added {
            self.0.entry(step).or_default().insert(was.key(), was);
        }
        removed.iter().for_each(|step| _ = self.0.remove(step));
    }

    /// `backlog` came before the commit, whose `own` changes replaced `header`.
    pub(crate) fn plan(
        &self,
        entry: Entry,
        backlog: &Changes,
        own: &Changes,
        header: Option<&Header>,
        with_links: bool,
    ) -> HistoryEdit {
        let mut edit = HistoryEdit::default();
        let onto = match entry {
            Entry::Continue | Entry::Fork => {
                for stack in [Direction::Undo, Direction::Redo] {
                    self.amend(stack, things(backlog).chain(things(own)), &mut edit);
                    if entry == Entry::Fork {
                        let stays =
                            |step: &Step| !step.values().any(|it| matches!(it, Was::Header(_)));
                        let beyond = self.stack(stack).rev().skip_while(|(_, step)| stays(step));
                        edit.removed.extend(beyond.map(|(key, _)| *key));
                    }
                }
                return edit;
            }
            Entry::Open => {
                let oldest = self.stack(Direction::Undo).rev().skip(limits::UNDO_STEPS - 1);
                edit.removed.extend(self.stack(Direction::Redo).chain(oldest).map(|(key, _)| *key));
                Direction::Undo
            }
            Entry::Travel(direction) => {
                edit.removed.extend(self.top(direction).map(|(key, _)| key));
                if direction == Direction::Undo { Direction::Redo } else { Direction::Undo }
            }
        };
        self.amend(onto, things(backlog), &mut edit);

        let links = own.links.iter().filter(|_| with_links);
        let programs = own.programs.iter().filter(|(_, delta)| !delta.lives_on());
        let step = [Was::Start]
            .into_iter()
            .chain(header.map(|header| Was::Header(header.clone().into())))
            .chain(things(own))
            .chain(links.map(|(id, delta)| Was::Link(id.clone(), delta.before.clone())))
            .chain(programs.map(|(id, delta)| Was::Program(id.clone(), delta.before.clone())));
        let key = (onto, self.top(onto).map_or(0, |((_, height), _)| height + 1));
        edit.added.extend((0..).zip(step).map(|(place, was)| (key, place, Memento(was))));
        edit
    }

    /// Adds to the top step of a stack whatever it has no older version of.
    fn amend(&self, stack: Direction, olds: impl Iterator<Item = Was>, edit: &mut HistoryEdit) {
        let Some((key, step)) = self.top(stack) else { return };
        let mut new = Step::new();
        for was in olds.filter(|was| !step.contains_key(&was.key())) {
            new.entry(was.key()).or_insert(was);
        }
        let places = step.len() as u64..;
        edit.added.extend(places.zip(new).map(|(place, (_, was))| (key, place, Memento(was))));
    }
}

/// The entities and joints as they were before `changes`.
fn things(changes: &Changes) -> impl Iterator<Item = Was> {
    let entities = changes.entities.iter().flat_map(|(id, delta)| {
        let old = delta.before.as_ref();
        let bare = old.map(|row| row.with_arrays(Arrays::default()));
        let arrays = delta.replaces_arrays().then(|| old.map(Row::arrays).unwrap_or_default());
        [Some(Was::Entity(id.clone(), bare)), arrays.map(|it| Was::Arrays(id.clone(), it))]
    });
    let joints = changes.joints.iter().map(|(id, it)| Was::Joint(id.clone(), it.before.clone()));
    entities.flatten().chain(joints)
}

impl World {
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
        let mut step = step.clone();
        things(&self.backlog).for_each(|was| _ = step.entry(was.key()).or_insert(was));

        let mut draft = Draft::new(self, actor).restoring(Entry::Travel(direction));
        for was in step.into_values() {
            put_back(&mut draft, was);
        }
        draft.check_program_count().map_err(still)?;
        Ok(draft.revise())
    }
}

/// An entity comes before its arrays, and keeps those that it has unless they follow.
fn put_back(draft: &mut Draft, was: Was) {
    match was {
        Was::Start => {}
        Was::Header(header) => {
            *draft.header_mut() = Header { paused: draft.world().is_paused(), ..*header };
        }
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
