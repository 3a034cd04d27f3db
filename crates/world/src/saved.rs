//! Rebuilds a world from the records that its edits left in a store.

use ngram_protocol::{
    program::SavedProgram,
    value::Id,
    wire::{Failure, FailureCode, Millis},
    world::{Entity, Joint, SavedLink},
};

use crate::{
    Changes, Header, HistoryEdit, Memento, Request, Row, StepKey, World,
    bodies::Placing,
    changes::record,
    previews::at_rest,
    rules::{geometry, graph},
    stamps::Stamps,
};

/// The sum of every [`Edit`](crate::Edit) of a world.
#[derive(Debug, Clone, Default)]
pub struct Saved {
    /// The revision of the last edit.
    pub revision: u64,
    /// Its header.
    pub header: Header,
    /// Its entities.
    pub entities: Vec<Row<Entity>>,
    /// Its joints.
    pub joints: Vec<Row<Joint>>,
    /// Its links to Blender projects.
    pub links: Vec<Row<SavedLink>>,
    /// Its programs.
    pub programs: Vec<Row<SavedProgram>>,
    /// The requests that it remembers, oldest first.
    pub requests: Vec<Request>,
    /// Its history, with each step's mementos in order.
    pub history: Vec<(StepKey, u64, Memento)>,
}

impl World {
    /// The world as it was saved, unless the records contradict each other. Its bodies start from
    /// rest, its assets wait for their files, and the programs that ran wait to be started.
    pub fn restore(saved: Saved, now: Millis) -> Result<Self, Failure> {
        let Saved { revision, header, entities, joints, links, programs, requests, history } =
            saved;
        let mut world = Self { revision, header, ..Self::default() };
        world.history.apply(HistoryEdit { added: history, removed: Vec::new() });
        requests.into_iter().for_each(|request| world.requests.update(None, Some(request)));
        let last = (entities.iter().map(|row| row.serial))
            .chain(joints.iter().map(|row| row.serial))
            .chain(links.iter().map(|row| row.serial))
            .chain(programs.iter().map(|row| row.serial))
            .chain(world.history.last_serial());
        world.next_serial = last.max().map_or(0, |last| last + 1);

        let mut all = Changes::default();
        for row in entities {
            once(&row.id, world.graph.put_entity(&row.id, Some(row.clone())))?;
            record(&mut all.entities, &row.id.clone(), None, Some(row));
        }
        for row in joints {
            once(&row.id, world.graph.put_joint(&row.id, Some(row.clone())))?;
        }
        for row in programs {
            once(&row.program.id, world.programs.put(&row.program.id, Some(row.clone())))?;
            record(&mut all.programs, &row.program.id.clone(), None, Some(row));
        }
        for Row { serial, value } in links {
            world.links.put(&value.id, Some(Row { serial, value: at_rest(&value).into() }));
        }
        world.check_graph()?;
        world.follow(&all, Placing::Reset, revision, now);
        world.stamps = Stamps::starting_at(revision);
        Ok(world)
    }

    fn check_graph(&self) -> Result<(), Failure> {
        for entity in self.entities() {
            geometry::check_indices(&entity.geometry)?;
            graph::check_parent(&self.graph, entity)?;
            if self.graph.ancestors(entity).nth(crate::limits::DEPTH).is_some() {
                graph::check_depth(&self.graph, entity)?;
            }
        }
        self.joints().try_for_each(|joint| graph::check_ends(&self.graph, joint))
    }
}

fn once<T>(id: &Id, replaced: Option<Row<T>>) -> Result<(), Failure> {
    let twice = |_| Err(Failure::new(FailureCode::Conflict, format!("\"{id}\" is saved twice.")));
    replaced.map_or(Ok(()), twice)
}
