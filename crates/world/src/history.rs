//! The steps of undo and redo.
//!
//! A step holds what differs between two states of the world. The top step of each stack is measured
//! from the stored state, and gains the old version of whatever moves later. So undoing a push also
//! stands up again what the push knocked over, and a step costs only what changed.

use std::{
    collections::BTreeMap,
    io, iter,
    mem::{self, Discriminant},
};

use indexmap::IndexMap;
use ngram_protocol::{
    environment::Environment,
    program::SavedProgram,
    value::Id,
    world::{Entity, Joint, SavedLink},
};
use serde::{Deserialize, Serialize};

use crate::{Arrays, Changes, Header, Row, limits};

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
pub struct Memento {
    was: Was,
    /// Of its JSON.
    bytes: usize,
}

impl From<Was> for Memento {
    fn from(was: Was) -> Self {
        let mut count = ByteCount(0);
        _ = serde_json::to_writer(&mut count, &was);
        Self { was, bytes: count.0 }
    }
}

struct ByteCount(usize);

impl io::Write for ByteCount {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Was {
    /// Comes first, so that a step which has nothing to put back yet is stored too.
    Start,
    /// Comes second, if at all.
    Header(Box<Header>),
    Environment(Box<Environment>),
    /// Without its arrays, so that moving a large mesh does not copy it.
    Entity(Id, Option<Row<Entity>>),
    Arrays(Id, Arrays),
    Joint(Id, Option<Row<Joint>>),
    Link(Id, Option<Row<SavedLink>>),
    Program(Id, Option<Row<SavedProgram>>),
}

/// The oldest version of each thing, in the order in which they are put back.
#[derive(Debug, Clone, Default)]
pub(crate) struct Step {
    things: IndexMap<(Discriminant<Was>, Option<Id>), Was>,
    bytes: usize,
}

impl Step {
    /// Adds whatever it has no older version of.
    pub(crate) fn with(mut self, olds: impl Iterator<Item = Was>) -> Self {
        olds.for_each(|was| _ = self.things.entry(was.key()).or_insert(was));
        self
    }

    pub(crate) fn into_things(self) -> impl Iterator<Item = Was> {
        self.things.into_values()
    }

    /// The id of the world that it leads into, if it puts a header back.
    pub(crate) fn world(&self) -> Option<&Id> {
        match self.things.get_index(1)? {
            (_, Was::Header(header)) => Some(&header.id),
            _ => None,
        }
    }
}

impl Was {
    /// What puts `old` back in the place of `new`, unless only pausing tells them apart.
    pub(crate) fn header(old: &Header, new: &Header) -> Option<Self> {
        if (&old.id, &old.name) != (&new.id, &new.name) {
            return Some(Self::Header(old.clone().into()));
        }
        (old.environment != new.environment)
            .then(|| Self::Environment(old.environment.clone().into()))
    }

    pub(crate) fn entity(id: &Id, row: Option<&Row<Entity>>) -> Self {
        Self::Entity(id.clone(), row.map(|row| row.with_arrays(Arrays::default())))
    }

    fn key(&self) -> (Discriminant<Self>, Option<Id>) {
        let id = match self {
            Self::Start | Self::Header(_) | Self::Environment(_) => None,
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

    /// Adds to a step whatever it has no older version of.
    fn amend(&mut self, (key, step): (StepKey, &Step), olds: impl Iterator<Item = Was>) {
        let new = Step::default().with(olds.filter(|was| !step.things.contains_key(&was.key())));
        let places = step.things.len() as u64..;
        self.added.extend(places.zip(new.into_things()).map(|(at, was)| (key, at, was.into())));
    }

    fn bytes_for(&self, step: StepKey) -> usize {
        self.added.iter().filter(|(key, ..)| *key == step).map(|(.., it)| it.bytes).sum()
    }
}

/// How a commit enters history.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Entry {
    /// As part of the step that is under way.
    Continue,
    /// Likewise, but no step may lead into this world any more, or into any other if none is named.
    Leave(Option<Id>),
    /// As a new step.
    Open,
    /// As a new step that takes over from a buried one, which joins the step below it.
    Reopen(StepKey),
    /// By taking a step.
    Travel(Direction),
}

#[derive(Debug, Default)]
pub(crate) struct History(BTreeMap<StepKey, Step>);

impl History {
    /// Top first.
    fn stack(&self, of: Direction) -> impl Iterator<Item = (StepKey, &Step)> {
        self.0.range((of, 0)..=(of, u64::MAX)).rev().map(|(key, step)| (*key, step))
    }

    pub(crate) fn top(&self, of: Direction) -> Option<(StepKey, &Step)> {
        self.stack(of).next()
    }

    pub(crate) fn last_serial(&self) -> Option<u64> {
        self.0.values().flat_map(|step| step.things.values()).filter_map(Was::serial).max()
    }

    pub(crate) fn apply(&mut self, HistoryEdit { added, removed }: HistoryEdit) {
        for (key, _, Memento { was, bytes }) in added {
            let step = self.0.entry(key).or_default();
            step.things.insert(was.key(), was);
            step.bytes += bytes;
        }
        removed.iter().for_each(|step| _ = self.0.remove(step));
    }

    /// `backlog` came before the commit's `own` changes. A new step starts with `first`.
    pub(crate) fn plan(
        &self,
        entry: &Entry,
        backlog: &Changes,
        own: &Changes,
        first: impl Iterator<Item = Was>,
        with_links: bool,
    ) -> HistoryEdit {
        let mut edit = HistoryEdit::default();
        let onto = match entry {
            Entry::Continue | Entry::Leave(_) => {
                for stack in [Direction::Undo, Direction::Redo] {
                    if let Some(top) = self.top(stack) {
                        edit.amend(top, things(backlog).chain(things(own)));
                    }
                    if let Entry::Leave(left) = entry {
                        let is_left = |id: &Id| left.as_ref().is_none_or(|left| left == id);
                        let steps = self.stack(stack);
                        let beyond = steps.skip_while(|(_, it)| !it.world().is_some_and(is_left));
                        edit.removed.extend(beyond.map(|(key, _)| key));
                    }
                }
                return edit;
            }
            Entry::Travel(Direction::Undo) => Direction::Redo,
            Entry::Travel(Direction::Redo) | Entry::Open | Entry::Reopen(_) => Direction::Undo,
        };
        let top = self.top(onto);
        top.into_iter().for_each(|top| edit.amend(top, things(backlog)));

        let links = own.links.iter().filter(|_| with_links);
        let programs = own.programs.iter().filter(|(_, delta)| !delta.lives_on());
        let olds = iter::once(Was::Start)
            .chain(first)
            .chain(things(own))
            .chain(links.map(|(id, delta)| Was::Link(id.clone(), delta.before.clone())))
            .chain(programs.map(|(id, delta)| Was::Program(id.clone(), delta.before.clone())));
        let key = (onto, top.map_or(0, |((_, height), _)| height + 1));
        edit.amend((key, &Step::default()), olds);

        if let Entry::Reopen(buried) = entry {
            let mut steps = self.stack(onto).skip_while(|(key, _)| key != buried);
            if let (Some((_, step)), Some(below)) = (steps.next(), steps.next()) {
                edit.amend(below, step.clone().into_things());
            }
            edit.removed.push(*buried);
        }
        match entry {
            Entry::Travel(direction) => edit.removed.extend(self.top(*direction).map(|it| it.0)),
            _ => self.make_room(key, &mut edit),
        }
        edit
    }

    /// Drops what could be redone, and the oldest steps that do not fit beside the `new` one.
    fn make_room(&self, new: StepKey, edit: &mut HistoryEdit) {
        let (mut count, mut bytes) = (1, edit.bytes_for(new));
        let top = self.top(Direction::Undo).map(|(key, _)| key);
        bytes += top.map_or(0, |top| edit.bytes_for(top));
        let staying = self.stack(Direction::Undo).filter(|(key, _)| !edit.removed.contains(key));
        let oldest = staying.skip_while(|(_, step)| {
            (count, bytes) = (count + 1, bytes + step.bytes);
            count <= limits::UNDO_STEPS && bytes <= limits::UNDO_BYTES
        });
        let doomed: Vec<_> = self.stack(Direction::Redo).chain(oldest).map(|it| it.0).collect();
        edit.removed.extend(doomed);
    }
}

/// The entities and joints as they were before `changes`.
pub(crate) fn things(changes: &Changes) -> impl Iterator<Item = Was> {
    let entities = changes.entities.iter().flat_map(|(id, delta)| {
        let old = delta.before.as_ref();
        let arrays = delta.replaces_arrays().then(|| old.map(Row::arrays).unwrap_or_default());
        [Some(Was::entity(id, old)), arrays.map(|it| Was::Arrays(id.clone(), it))]
    });
    let joints = changes.joints.iter().map(|(id, it)| Was::Joint(id.clone(), it.before.clone()));
    entities.flatten().chain(joints)
}
