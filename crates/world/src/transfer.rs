//! Edits of the world as a whole: exporting, importing, forking and clearing.

use std::sync::Arc;

use ngram_protocol::{
    environment::Environment,
    program::{Program, SavedProgram, Status},
    value::{Id, Text},
    wire::Failure,
    world::{Document, Entity, Export, Joint, Operation, PROTOCOL, SavedLink},
};
use serde::Serialize;

use crate::{
    Actor, Draft, Header, World, batch,
    history::Entry,
    refusal::{invalid, still_at, within},
    table::Table,
};

/// A world with its live poses. It shares the world's records, and serialises as an [`Export`].
#[derive(Debug, Clone, Serialize)]
pub struct Exported {
    world: Contents,
    programs: Vec<SavedProgram>,
    blender: Vec<Arc<SavedLink>>,
}

#[derive(Debug, Clone, Serialize)]
struct Contents {
    protocol: &'static str,
    id: Id,
    name: Text<160>,
    revision: u64,
    entities: Vec<Arc<Entity>>,
    joints: Vec<Arc<Joint>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    environment: Option<Environment>,
}

impl World {
    /// Everything that can be carried to another world.
    pub fn export(&mut self) -> Exported {
        self.settle();
        let Header { id, name, environment, .. } = self.header.clone();
        let paused = |program: &Arc<SavedProgram>| SavedProgram {
            status: program.status.filter(|it| *it == Status::Failed).or(Some(Status::Paused)),
            ..(**program).clone()
        };
        Exported {
            world: Contents {
                protocol: PROTOCOL,
                id,
                name,
                revision: self.revision,
                entities: self.graph.entities().iter().cloned().collect(),
                joints: self.graph.joints().iter().cloned().collect(),
                environment: Some(environment).filter(|it| *it != Environment::default()),
            },
            programs: self.programs.iter().map(paused).collect(),
            blender: self
                .links
                .iter()
                .filter(|it| self.loads.get(&it.id).is_some())
                .cloned()
                .collect(),
        }
    }

    /// Drafts the replacing of this world by an exported one, which arrives paused.
    pub fn draft_import(&mut self, actor: Actor, export: Export) -> Result<Draft<'_>, Failure> {
        let still = still_at(self.revision);
        let mut draft = self.draft_clear(actor)?;
        draft.fill(export).map_err(within("payload")).map_err(still)?;
        Ok(draft.revise())
    }

    /// Drafts the removal of every entity, joint, program and link to a Blender project.
    pub fn draft_clear(&mut self, actor: Actor) -> Result<Draft<'_>, Failure> {
        self.check_nothing_held()?;
        let entities = ids(self.graph.entities(), |it| &it.id);
        let joints = ids(self.graph.joints(), |it| &it.id);
        let mut draft = Draft::new(self, actor).restoring(Entry::Open);
        entities.iter().for_each(|id| draft.put_entity(id, None));
        joints.iter().for_each(|id| draft.put_joint(id, None));
        draft.remove_programs_and_links();
        Ok(draft.revise())
    }

    /// Drafts a new name.
    pub fn draft_rename(&mut self, name: Text<160>) -> Draft<'_> {
        let mut draft = Draft::new(self, Actor::Agent);
        draft.header_mut().name = name;
        draft
    }

    /// Drafts carrying on under another id. Undo stays within the new world.
    pub fn draft_fork(&mut self, id: Id, name: Option<Text<160>>) -> Draft<'_> {
        let mut draft = self.draft_rename(name.unwrap_or_else(|| Text::truncated(&id)));
        (draft.header_mut().id, draft.entry) = (id, Entry::Leave(None));
        draft
    }

    /// Drafts one edit that builds a scene, installs its programs and lets the world run.
    pub fn draft_scene(
        &mut self,
        operations: &[Operation],
        programs: Vec<Program>,
    ) -> Result<Draft<'_>, Failure> {
        let still = still_at(self.revision);
        let mut draft = Draft::new(self, Actor::Agent);
        draft.set_paused(false);
        let mut draft = draft.run(operations)?;
        programs.into_iter().try_for_each(|it| draft.install(it)).map_err(still)?;
        Ok(draft)
    }
}

fn ids<T: Clone>(table: &Table<T>, id: impl Fn(&T) -> &Id) -> Vec<Id> {
    table.iter().map(|record| id(record).clone()).collect()
}

impl Draft<'_> {
    pub(crate) fn remove_programs_and_links(&mut self) {
        self.cancel_installs(None);
        ids(&self.world().links, |it| &it.id).iter().for_each(|id| self.put_link(id, None));
        let programs = ids(&self.world().programs, |it| &it.program.id);
        programs.iter().for_each(|id| self.put_program(id, None));
    }

    fn fill(&mut self, Export { world, programs, blender }: Export) -> Result<(), Failure> {
        let operations = world.operations();
        let Document { protocol, id, name, environment, .. } = world;
        if protocol != PROTOCOL {
            return invalid("world.protocol", format!("This release reads {PROTOCOL:?} only."));
        }
        let name = name.unwrap_or_else(|| Text::truncated(&id));
        let environment = environment.unwrap_or_default();
        *self.header_mut() = Header { id, name, paused: true, environment };

        batch::run(self, &operations).map_err(|failure| blame_record(failure, &operations))?;
        for (index, program) in programs.iter().enumerate() {
            self.import_program(program.clone()).map_err(within(format!("programs[{index}]")))?;
        }
        self.match_figments(&operations).map_err(|failure| blame_record(failure, &operations))?;
        for link in blender.iter().flat_map(|links| links.iter()) {
            self.put_link(&link.id, Some(crate::previews::at_rest(link)));
        }
        Ok(())
    }
}

/// Turns the path of the operation that made a record into the path of that record.
pub(crate) fn blame_record(failure: Failure, operations: &[Operation]) -> Failure {
    let entities = operations.partition_point(|it| matches!(it, Operation::CreateEntity { .. }));
    let path = failure.path.as_deref().and_then(|path| {
        let (index, rest) = path.strip_prefix("payload.operations[")?.split_once(']')?;
        let index: usize = index.parse().ok()?;
        Some(match rest.strip_prefix(".entity") {
            Some(field) => format!("world.entities[{index}]{field}"),
            None => format!("world.joints[{}]{}", index - entities, rest.strip_prefix(".joint")?),
        })
    });
    failure.at(path.unwrap_or_else(|| "world".into()))
}
