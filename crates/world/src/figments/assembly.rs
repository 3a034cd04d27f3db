//! Keeps each Figment whole, and its program in step with its definition.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use ngram_figment::behavior;
use ngram_protocol::{
    figment::Definition,
    program::{Program, SavedProgram},
    value::Id,
    wire::Failure,
    world::{Entity, Operation},
};

use crate::{
    Draft, Row,
    graph::Graph,
    refusal::{invalid, within},
};

/// The entities of one Figment, oldest first.
pub(super) type Members<'g> = IndexMap<&'g Id, &'g Row<Entity>>;

const MEND: &str = "A Figment names it. Change that definition in the same edit.";

impl Draft<'_> {
    /// Checks the Figments that the draft has touched, and gives each the program that it should
    /// have. A refusal blames the last of `operations` that gave that definition, if any did.
    pub(crate) fn match_figments(&mut self, operations: &[Operation]) -> Result<(), Failure> {
        for root in self.touched_figments() {
            self.match_figment(&root).map_err(|failure| blame(failure, &root, operations))?;
        }
        Ok(())
    }

    fn touched_figments(&self) -> IndexSet<Id> {
        let (graph, mut roots) = (self.graph(), IndexSet::new());
        for (id, delta) in &self.own.entities {
            let [old, new] = [&delta.before, &delta.after].map(|row| row.as_deref());
            if old.map(|it| (&it.parent, &it.figment)) != new.map(|it| (&it.parent, &it.figment)) {
                roots.extend(old.filter(|old| old.figment.is_some()).map(|old| &old.id));
                let left = old.and_then(|old| old.parent.as_ref());
                roots.extend([id].into_iter().chain(left).flat_map(|id| graph.owners(id)));
            }
        }
        roots.extend(self.own.joints.keys().flat_map(|id| graph.joint_owners(id)));
        let programs = self.own.programs.values().filter_map(|delta| delta.after.as_ref());
        let owners = programs.filter_map(|saved| behavior::owner(&saved.program));
        roots.into_iter().cloned().chain(owners).collect()
    }

    fn match_figment(&mut self, root: &Id) -> Result<(), Failure> {
        let graph = self.graph();
        let wanted = match graph.entities().get(root).and_then(|it| it.figment.as_deref()) {
            Some(definition) => {
                let members = members(graph, root, definition)?;
                if definition.behavior().is_some() {
                    check_closed(&members, "have a behaviour")?;
                }
                behavior::program(root, definition, members.into_keys().cloned().collect())
            }
            None => None,
        };
        let id = behavior::id(root);
        match (self.world().programs.get(&id).map(|row| (**row).clone()), wanted) {
            (Some(mut kept), Some(wanted)) if is_same(&kept.program, &wanted) => {
                if kept.program.name != wanted.name {
                    kept.program.name = wanted.name;
                    self.put_program(&id, Some(kept));
                }
                Ok(())
            }
            (_, Some(wanted)) => self.reinstall(wanted),
            (Some(_), None) => {
                self.put_program(&id, None);
                Ok(())
            }
            (None, None) => Ok(()),
        }
    }

    /// Puts a program, paused, in the place of any with its id.
    pub(super) fn reinstall(&mut self, program: Program) -> Result<(), Failure> {
        self.put_program(&program.id, None);
        self.import_program(SavedProgram { program, status: None, error: None })
    }
}

/// The root, its parts and their descendants, if they obey the rules of an assembly.
pub(super) fn members<'g>(
    graph: &'g Graph,
    root: &Id,
    definition: &Definition,
) -> Result<Members<'g>, Failure> {
    let mut open = vec![graph.entity(root)?];
    for (name, id) in definition.parts.iter().flatten() {
        open.push(graph.entity(id).map_err(unnamed(format!("parts.{name}")))?);
    }
    let mut members = Members::new();
    while let Some(entity) = open.pop() {
        if members.insert(&entity.id, entity).is_none() {
            open.extend(graph.children(&entity.id));
        }
    }
    members.sort_by_cached_key(|_, row| row.serial);

    for id in members.keys() {
        if let Some(other) = graph.owners(id).find(|owner| *owner != root) {
            let message = format!(
                "\"{id}\" would belong to both \"{root}\" and \"{other}\". Figments cannot nest or \
                share parts."
            );
            return invalid("parts", message);
        }
    }
    for (name, id) in definition.joints.iter().flatten() {
        let field = format!("joints.{name}");
        let joint = graph.joint(id).map_err(unnamed(field.clone()))?;
        if let Some(end) = [&joint.a, &joint.b].into_iter().find(|end| !members.contains_key(end)) {
            let message =
                format!("The joint \"{id}\" holds \"{end}\", which is not among the parts.");
            return invalid(&field, message);
        }
    }
    Ok(members)
}

/// Checks that no member has a parent that is not one.
pub(super) fn check_closed(members: &Members, purpose: &str) -> Result<(), Failure> {
    let outside = |it: &&Row<Entity>| it.parent.clone().filter(|id| !members.contains_key(id));
    match members.values().find_map(|member| Some((&member.id, outside(member)?))) {
        Some((id, parent)) => invalid(
            "parts",
            format!(
                "The Figment cannot {purpose} while \"{id}\" has a parent, \"{parent}\", that is not among its parts."
            ),
        ),
        None => Ok(()),
    }
}

fn unnamed(field: String) -> impl FnOnce(Failure) -> Failure {
    |missing| Failure { message: format!("{} {MEND}", missing.message), ..missing }.at(field)
}

/// Whether a program can run on, with its state, as the one that is `wanted`.
fn is_same(kept: &Program, wanted: &Program) -> bool {
    let [had, has] = [kept, wanted].map(|it| it.entity_ids.iter().collect::<HashSet<_>>());
    (&kept.source, kept.hz, &kept.data_source, &kept.params, had)
        == (&wanted.source, wanted.hz, &wanted.data_source, &wanted.params, has)
}

fn blame(failure: Failure, root: &Id, operations: &[Operation]) -> Failure {
    let defines = |(index, operation): (usize, &Operation)| {
        let (id, field, fields) = match operation {
            Operation::CreateEntity { entity } => (&entity.id, "entity", &entity.fields),
            Operation::PatchEntity { id, patch } => (id, "patch", &**patch),
            _ => return None,
        };
        (id == root && !fields.figment.is_keep())
            .then(|| format!("payload.operations[{index}].{field}.figment"))
    };
    match operations.iter().enumerate().rev().find_map(defines) {
        Some(path) => within(path)(failure),
        None => {
            Failure { message: format!("The Figment \"{root}\": {}", failure.message), ..failure }
                .at("payload.operations")
        }
    }
}
