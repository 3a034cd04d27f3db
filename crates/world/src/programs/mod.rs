//! Programs: their records, when each steps, and what it may do. The world's owner runs them.

mod info;
mod permissions;
mod records;
mod steps;

use std::collections::{HashMap, VecDeque};

use indexmap::{IndexMap, IndexSet};
use ngram_protocol::{
    program::{Data, FeedStatus, Json, LogLine, SavedProgram, Status},
    value::Id,
};

pub use self::{info::ProgramInfo, records::Install};
use crate::{Delta, Event, World, limits, tick::Awaited};

/// One life of a program, from the evaluation of its source until it is paused, fails or goes.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct RunId {
    /// The program.
    pub program: Id,
    number: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Off,
    Starting,
    Idle,
    /// With the clock that it was given, and the last event.
    Stepping {
        time: f64,
        heard: u64,
    },
}

/// What is known of a program beyond its record.
#[derive(Debug, Default)]
struct Run {
    number: u64,
    phase: Phase,
    frames: u64,
    /// Its state and clock, while they are newer than its record.
    progress: Option<(Data, f64)>,
    /// The tick of its last step, and that of its next.
    last: u64,
    due: f64,
    inbox: VecDeque<Event>,
    /// The entities whose snapshots it has not been given, or that have changed since.
    outdated: IndexSet<Id>,
    log: VecDeque<LogLine>,
    data: Option<Json>,
    feed: FeedStatus,
}

#[derive(Debug, Default)]
pub(crate) struct Runs {
    by_program: IndexMap<Id, Run>,
    /// The programs that have each entity in scope.
    watchers: HashMap<Id, Vec<Id>>,
    /// The latest install of each id that is still being evaluated.
    installing: IndexMap<Id, u64>,
    last_number: u64,
}

impl Runs {
    fn next_number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }

    fn get_mut(&mut self, RunId { program, number }: &RunId) -> Option<&mut Run> {
        self.by_program.get_mut(program).filter(|it| it.number == *number && it.phase != Phase::Off)
    }

    pub(crate) fn is_watched(&self, entity: &Id) -> bool {
        self.watchers.contains_key(entity)
    }

    fn has_in_scope(&self, program: &Id, entity: &Id) -> bool {
        self.watchers.get(entity).is_some_and(|programs| programs.contains(program))
    }

    fn each_watcher(&mut self, entity: &Id, mut visit: impl FnMut(&mut Run)) {
        for program in self.watchers.get(entity).into_iter().flatten() {
            self.by_program.get_mut(program).into_iter().for_each(&mut visit);
        }
    }

    fn outdate(&mut self, entity: &Id) {
        self.each_watcher(entity, |run| _ = run.outdated.insert(entity.clone()));
    }

    /// A full inbox loses its oldest collision, or else its oldest event.
    pub(crate) fn deliver(&mut self, event: &Event) {
        let Some(target) = &event.target else { return };
        self.each_watcher(target, |Run { inbox, .. }| {
            inbox.push_back(event.clone());
            if inbox.len() > limits::STEP_EVENTS {
                inbox.remove(inbox.iter().position(|it| it.kind.is_collision()).unwrap_or(0));
            }
        });
    }

    pub(crate) fn cancel_installs(&mut self, only: Option<&Id>) {
        self.installing.retain(|id, _| only.is_some_and(|only| only != id));
    }
}

impl World {
    /// Marks the snapshots that a change to an entity spoils: its own, the bounds of its ancestors
    /// and the positions of its descendants.
    pub(crate) fn outdate_snapshots(&mut self, id: &Id) {
        if self.runs.watchers.is_empty() {
            return;
        }
        self.outdate_bounds(id);
        let mut open: Vec<_> = self.graph.children(id).collect();
        while let Some(entity) = open.pop() {
            self.runs.outdate(&entity.id);
            open.extend(self.graph.children(&entity.id));
        }
    }

    /// Marks the snapshots of an entity, of its ancestors, and of the Figment whose anchors it may bear.
    pub(crate) fn outdate_bounds(&mut self, id: &Id) {
        self.runs.outdate(id);
        self.graph.owners(id).for_each(|root| self.runs.outdate(root));
        let above = self.graph.entities().get(id).map(|entity| self.graph.ancestors(entity));
        above.into_iter().flatten().for_each(|ancestor| self.runs.outdate(&ancestor.id));
    }

    /// Keeps up with a committed change to a program's record.
    pub(crate) fn follow_program(&mut self, id: &Id, delta: &Delta<SavedProgram>) {
        let Runs { by_program, watchers, .. } = &mut self.runs;
        if !delta.lives_on() {
            by_program.shift_remove(id);
            for entity in delta.before.iter().flat_map(|old| old.program.entity_ids.iter()) {
                let programs = watchers.entry(entity.clone()).or_default();
                programs.retain(|program| program != id);
                if programs.is_empty() {
                    watchers.remove(entity);
                }
            }
            for entity in delta.after.iter().flat_map(|new| new.program.entity_ids.iter()) {
                watchers.entry(entity.clone()).or_default().push(id.clone());
            }
        }
        let Some(record) = &delta.after else {
            return self.stop_waiting(Awaited::Program(id.clone()));
        };
        let number = self.runs.next_number();
        let run = self.runs.by_program.entry(id.clone()).or_default();
        if record.status != Some(Status::Running) {
            run.phase = Phase::Off;
            self.stop_waiting(Awaited::Program(id.clone()));
        } else if run.phase == Phase::Off {
            (run.number, run.phase) = (number, Phase::Starting);
            self.wait_for(Awaited::Program(id.clone()));
        }
    }
}
