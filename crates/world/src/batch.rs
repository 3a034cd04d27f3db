//! Carries out the operations of one edit on a draft.

pub(crate) mod place;

use indexmap::{IndexMap, IndexSet};
use ngram_measure::Budget;
use ngram_model::glam::Vec3;
use ngram_protocol::{
    value::{Change, Id},
    wire::{Failure, FailureCode},
    world::{BodyMode, EntityPatch, Impulse, NewJoint, Operation},
};

use crate::{
    Actor, Draft,
    graph::Graph,
    refusal::within,
    rules::{self, graph},
};

/// A rule that waits for the end, because a later operation may yet satisfy it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Deferred {
    Parent,
    Indices,
    Unjointed,
    Ends,
    Pushed,
}

/// An operation's place in the batch, and the field of it that holds the record.
#[derive(Clone, Copy)]
struct Site(usize, &'static str);

impl Site {
    fn blame(self, failure: Failure) -> Failure {
        within(format_args!("payload.operations[{}].{}", self.0, self.1))(failure)
    }
}

struct Batch<'a, 'w> {
    draft: &'a mut Draft<'w>,
    changed: IndexSet<Id>,
    /// With the last operation that could have broken each.
    deferred: IndexMap<(Deferred, Id), Site>,
    /// The new joints as they were given, to be fitted to where their bodies end up.
    joints: IndexMap<Id, NewJoint>,
    /// What is left for placing by relation.
    budget: Budget,
}

/// Returns the ids that it touched. On failure the draft is half done, and must be dropped.
pub(crate) fn run(draft: &mut Draft, operations: &[Operation]) -> Result<IndexSet<Id>, Failure> {
    let mut batch = Batch {
        draft,
        changed: IndexSet::new(),
        deferred: IndexMap::new(),
        joints: IndexMap::new(),
        budget: Budget::new(place::STEPS),
    };
    for (index, operation) in operations.iter().enumerate() {
        batch.step(index, operation.clone())?;
    }
    batch.check()?;
    batch.fit_joints();
    Ok(batch.changed)
}

impl Batch<'_, '_> {
    fn graph(&self) -> &Graph {
        self.draft.graph()
    }

    fn step(&mut self, index: usize, operation: Operation) -> Result<(), Failure> {
        let at = |field| move |failure| Site(index, field).blame(failure);
        match operation {
            Operation::CreateEntity { entity } => {
                let (id, site) = (entity.id.clone(), Site(index, "entity"));
                if self.graph().entities().get(&id).is_some() {
                    return Err(site.blame(taken("An entity", &id, "change it with entity.patch")));
                }
                self.note(&id, &entity.fields, site)?;
                let entity = rules::entity::create(*entity).map_err(at("entity"))?;
                self.draft.put_entity(&id, Some(entity));
            }
            Operation::PatchEntity { id, patch } => {
                let old = self.draft.entity(&id).map_err(at("id"))?;
                self.check_free([&id]).map_err(at("id"))?;
                self.note(&id, &patch, Site(index, "patch"))?;
                let entity = rules::entity::patch(old, *patch).map_err(at("patch"))?;
                self.draft.put_entity(&id, Some(entity));
            }
            Operation::PlaceEntity(placement) => {
                let id = &placement.id;
                let loose: Vec<_> =
                    self.draft.world().loose_parts(id).into_iter().cloned().collect();
                let moved = || [id].into_iter().chain(&loose);
                moved().try_for_each(|id| self.check_free([id])).map_err(at("id"))?;
                place::place(self.draft, &placement, &loose, &self.budget)
                    .map_err(within(format_args!("payload.operations[{index}]")))?;
                self.changed.extend(moved().cloned());
            }
            Operation::DeleteEntity { id } => {
                self.graph().entity(&id).map_err(at("id"))?;
                self.check_free([&id]).map_err(at("id"))?;
                self.delete(id);
            }
            Operation::CreateJoint { joint } => {
                let (id, site) = (joint.id.clone(), Site(index, "joint"));
                if self.graph().joints().get(&id).is_some() {
                    return Err(site.blame(taken("A joint", &id, "delete it first")));
                }
                self.joints.insert(id.clone(), (*joint).clone());
                let joint = rules::joint::create(*joint).map_err(at("joint"))?;
                self.check_free([&joint.a, &joint.b]).map_err(at("joint"))?;
                self.draft.put_joint(&id, Some(joint));
                self.deferred.insert((Deferred::Ends, id.clone()), site);
                self.changed.insert(id);
            }
            Operation::DeleteJoint { id } => {
                let joint = self.graph().joint(&id).map_err(at("id"))?;
                self.check_free([&joint.a, &joint.b]).map_err(at("id"))?;
                self.draft.put_joint(&id, None);
                self.changed.insert(id);
            }
            Operation::Motor { id, velocity, strength } => {
                let old = (**self.graph().joint(&id).map_err(at("id"))?).clone();
                self.check_free([&old.a, &old.b]).map_err(at("id"))?;
                let joint = rules::joint::drive(old, velocity, strength)
                    .map_err(within(format_args!("payload.operations[{index}]")))?;
                self.draft.put_joint(&id, Some(joint));
                self.changed.insert(id);
            }
            Operation::Impulse { id, impulse, torque } => {
                self.check_pushable(&id).and(self.check_free([&id])).map_err(at("id"))?;
                if !matches!(self.draft.actor, Actor::Program(_)) {
                    self.draft.stir(&id);
                }
                let vector = |given: Impulse| Vec3::from(given.map(|it| it.get() as f32));
                self.draft.pushes.push((
                    id.clone(),
                    vector(impulse),
                    torque.map_or(Vec3::ZERO, vector),
                ));
                self.deferred.insert((Deferred::Pushed, id.clone()), Site(index, "id"));
                self.changed.insert(id);
            }
            Operation::SetProperty { id, name, value } => {
                (self.draft.set_property(&id, name, value))
                    .map_err(within(format_args!("payload.operations[{index}]")))?;
                self.changed.insert(id);
            }
        }
        Ok(())
    }

    /// Records what giving `fields` to an entity will need checked and reported.
    fn note(&mut self, id: &Id, fields: &EntityPatch, site: Site) -> Result<(), Failure> {
        if let Change::Set(parent) = &fields.parent {
            self.check_free([parent]).map_err(|held| site.blame(held.at("parent")))?;
        }
        let reshapes = fields
            .geometry
            .as_ref()
            .is_some_and(|it| it.vertices.is_some() || it.indices.is_some());
        let rules = [
            (Deferred::Parent, matches!(fields.parent, Change::Set(_))),
            (Deferred::Indices, reshapes),
            (Deferred::Unjointed, fields.physics == Change::Remove),
        ];
        for (rule, _) in rules.into_iter().filter(|(_, applies)| *applies) {
            self.deferred.insert((rule, id.clone()), site);
        }
        self.changed.insert(id.clone());
        Ok(())
    }

    fn check_free<const N: usize>(&self, ids: [&Id; N]) -> Result<(), Failure> {
        let mut minded = ids.into_iter().filter(|_| !self.draft.overrides_holds);
        minded.try_for_each(|id| self.draft.world().check_free(id))
    }

    fn check_pushable(&self, id: &Id) -> Result<(), Failure> {
        let body = self.graph().entity(id)?.physics.as_ref();
        let fault = self.draft.world().bodies.physics.state(id).and_then(|state| state.fault);
        let is_program = matches!(self.draft.actor, Actor::Program(_));
        let message = match fault {
            _ if body.is_none_or(|body| body.mode != BodyMode::Dynamic) => {
                format!("\"{id}\" has no dynamic body. Give it physics: {{\"mode\": \"dynamic\"}}.")
            }
            Some(fault) if !is_program && !self.draft.has_placed(id) => fault.to_string(),
            _ => return Ok(()),
        };
        Err(Failure::new(FailureCode::InvalidArgument, message))
    }

    /// Each entity goes before its children are looked for, so even a cycle ends.
    fn delete(&mut self, root: Id) {
        let mut doomed = vec![root];
        while let Some(id) = doomed.pop() {
            self.draft.put_entity(&id, None);
            let joints: Vec<_> = self.graph().joints_of(&id).map(|it| it.id.clone()).collect();
            joints.iter().for_each(|joint| self.draft.put_joint(joint, None));
            doomed.extend(self.graph().children(&id).rev().map(|child| child.id.clone()));
            self.changed.insert(id);
        }
    }

    fn fit_joints(&mut self) {
        for (id, given) in &self.joints {
            let graph = self.draft.graph();
            let ends = graph.entities().get(&given.a).zip(graph.entities().get(&given.b));
            let Some((joint, (a, b))) = graph.joints().get(id).zip(ends) else { continue };
            let joint = rules::joint::fit((**joint).clone(), given, &a.transform, &b.transform);
            self.draft.put_joint(id, Some(joint));
        }
    }

    fn check(&self) -> Result<(), Failure> {
        let graph = self.graph();
        graph::check_limits(graph).map_err(within("payload.operations"))?;
        for ((rule, id), site) in &self.deferred {
            let verdict = match (rule, graph.entities().get(id), graph.joints().get(id)) {
                (Deferred::Parent, Some(entity), _) => graph::check_parent(graph, entity),
                (Deferred::Indices, Some(it), _) => rules::geometry::check_indices(&it.geometry),
                (Deferred::Unjointed, Some(entity), _) => graph::check_unjointed(graph, entity),
                (Deferred::Ends, _, Some(joint)) => graph::check_ends(graph, joint),
                (Deferred::Pushed, ..) => self.check_pushable(id),
                _ => Ok(()),
            };
            verdict.map_err(|failure| site.blame(failure))?;
        }
        self.check_depths()
    }

    /// Walks down from the topmost entities that were given a parent, so each branch once.
    fn check_depths(&self) -> Result<(), Failure> {
        let graph = self.graph();
        let moved = |id: &Id| self.deferred.contains_key(&(Deferred::Parent, id.clone()));
        for ((_, id), site) in self.deferred.iter().filter(|((it, _), _)| *it == Deferred::Parent) {
            let Some(entity) = graph.entities().get(id) else { continue };
            let above = || graph.ancestors(entity);
            let too_deep = above().nth(crate::limits::DEPTH).is_some();
            if too_deep || !above().any(|ancestor| moved(&ancestor.id)) {
                graph::check_depth(graph, entity).map_err(|failure| site.blame(failure))?;
            }
        }
        Ok(())
    }
}

fn taken(noun: &str, id: &Id, otherwise: &str) -> Failure {
    let message = format!("{noun} \"{id}\" exists already. Choose another id, or {otherwise}.");
    Failure::new(FailureCode::Conflict, message).at("id")
}
