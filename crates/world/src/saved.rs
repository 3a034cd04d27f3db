//! Rebuilds a world from the records that its edits left in a store.

use ngram_protocol::{
    blender::State,
    wire::{Failure, FailureCode},
    world::{Entity, Joint, SavedLink},
};

use crate::{
    Delta, Request, Row, World,
    rules::{geometry, graph},
};

/// The sum of every [`Edit`](crate::Edit) of a world.
#[derive(Debug, Clone, Default)]
pub struct Saved {
    /// The revision of the last edit.
    pub revision: u64,
    /// Its entities.
    pub entities: Vec<Row<Entity>>,
    /// Its joints.
    pub joints: Vec<Row<Joint>>,
    /// Its links to Blender projects.
    pub links: Vec<Row<SavedLink>>,
    /// The requests that it remembers, oldest first.
    pub requests: Vec<Request>,
}

impl World {
    /// The world as it was saved, unless the records contradict each other. Its assets wait for
    /// their files again, and it has no events.
    pub fn restore(saved: Saved) -> Result<Self, Failure> {
        let Saved { revision, entities, joints, links, requests } = saved;
        let serials = entities.iter().map(|row| row.serial);
        let serials = serials.chain(joints.iter().map(|row| row.serial));
        let last = serials.chain(links.iter().map(|row| row.serial)).max();
        let mut world =
            Self { revision, next_serial: last.map_or(0, |last| last + 1), ..Self::default() };

        let twice = |id| Failure::new(FailureCode::Conflict, format!("\"{id}\" is saved twice."));
        for row in entities {
            let id = row.id.clone();
            world.loads.follow(&id, &Delta { before: None, after: Some(row.clone()) });
            if world.graph.put_entity(&id, Some(row)).is_some() {
                return Err(twice(id));
            }
        }
        for row in joints {
            let id = row.id.clone();
            if world.graph.put_joint(&id, Some(row)).is_some() {
                return Err(twice(id));
            }
        }
        for Row { serial, value } in links {
            let mut link = (*value).clone();
            // No job outlives the process that reported it.
            if link.preview.state == State::Working {
                link.preview.state = State::Stopped;
            }
            world.links.put(&value.id, Some(Row { serial, value: link.into() }));
        }
        requests.into_iter().for_each(|request| world.requests.remember(request));
        world.check_graph()?;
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
