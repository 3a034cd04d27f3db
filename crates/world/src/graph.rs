//! Entities and joints, with the indexes and totals that spare an edit from visiting them all.

use std::{
    collections::{BTreeSet, HashMap},
    iter,
    sync::{Arc, OnceLock},
};

use ngram_model::{Mesh, glam::Vec3};
use ngram_protocol::{
    value::Id,
    wire::Failure,
    world::{Entity, Geometry, Joint, Kind},
};

use crate::{
    limits,
    refusal::missing,
    table::{Row, Table},
};

/// A limit on a total over all entities.
pub(crate) struct Quota {
    pub(crate) what: &'static str,
    pub(crate) limit: usize,
    cost: fn(&Entity) -> usize,
}

pub(crate) const QUOTAS: [Quota; 6] = [
    Quota { what: "entities", limit: limits::ENTITIES, cost: |_| 1 },
    Quota { what: "assets", limit: limits::ASSETS, cost: |it| (it.kind == Kind::Asset).into() },
    Quota { what: "lights", limit: limits::LIGHTS, cost: |it| (it.kind == Kind::Light).into() },
    Quota { what: "vertices", limit: limits::VERTICES, cost: |it| len(&it.geometry.vertices) / 3 },
    Quota { what: "indices", limit: limits::INDICES, cost: |it| len(&it.geometry.indices) },
    Quota { what: "instances", limit: limits::INSTANCES, cost: |it| len(&it.geometry.instances) },
];

fn len<T>(list: &Option<impl std::ops::Deref<Target = [T]>>) -> usize {
    list.as_deref().map_or(0, <[T]>::len)
}

/// From an entity to the records that name it. The entity need not exist yet.
#[derive(Debug, Clone, Default)]
struct Index(HashMap<Id, BTreeSet<Id>>);

impl Index {
    fn get(&self, key: &str) -> impl DoubleEndedIterator<Item = &Id> + use<'_> {
        self.0.get(key).into_iter().flatten()
    }

    fn insert(&mut self, key: &Id, id: &Id) {
        self.0.entry(key.clone()).or_default().insert(id.clone());
    }

    fn remove(&mut self, key: &Id, id: &Id) {
        if self.0.get_mut(key).is_some_and(|ids| ids.remove(id) && ids.is_empty()) {
            self.0.remove(key);
        }
    }
}

/// Holds whatever it is given: the rules are checked by those who fill it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Graph {
    entities: Table<Entity>,
    joints: Table<Joint>,
    children: Index,
    attached: Index,
    figments: BTreeSet<Id>,
    /// The Figments that name each entity as a part, and each joint.
    named_parts: Index,
    named_joints: Index,
    used: [usize; QUOTAS.len()],
    /// For each mesh or line, what its vertices come to once somebody has asked.
    meshes: HashMap<Id, OnceLock<Option<Arc<Mesh>>>>,
}

impl Graph {
    pub(crate) fn entities(&self) -> &Table<Entity> {
        &self.entities
    }

    pub(crate) fn joints(&self) -> &Table<Joint> {
        &self.joints
    }

    pub(crate) fn entity(&self, id: &str) -> Result<&Row<Entity>, Failure> {
        let known = self.entities.iter().map(|entity| entity.id.as_str());
        self.entities.get(id).ok_or_else(|| missing("entity", id, known))
    }

    pub(crate) fn joint(&self, id: &str) -> Result<&Row<Joint>, Failure> {
        let known = self.joints.iter().map(|joint| joint.id.as_str());
        self.joints.get(id).ok_or_else(|| missing("joint", id, known))
    }

    pub(crate) fn children(
        &self,
        id: &str,
    ) -> impl DoubleEndedIterator<Item = &Row<Entity>> + use<'_> {
        self.children.get(id).filter_map(|child| self.entities.get(child))
    }

    /// Nearest first. Endless if the parents form a cycle.
    pub(crate) fn ancestors<'a>(&'a self, entity: &Entity) -> impl Iterator<Item = &'a Entity> {
        let parent = |of: &Entity| Some(&**self.entities.get(of.parent.as_ref()?)?);
        iter::successors(parent(entity), move |entity| parent(entity))
    }

    pub(crate) fn joints_of(&self, id: &str) -> impl Iterator<Item = &Row<Joint>> + use<'_> {
        self.attached.get(id).filter_map(|joint| self.joints.get(joint))
    }

    pub(crate) fn figments(&self) -> impl Iterator<Item = &Id> {
        self.figments.iter()
    }

    /// The Figments that an entity belongs to, with repeats. Between edits there is one at most.
    pub(crate) fn owners<'a>(&'a self, id: &Id) -> impl Iterator<Item = &'a Id> + use<'a> {
        let entity = self.entities.get(id).filter(|_| !self.figments.is_empty());
        let above = entity.into_iter().flat_map(|entity| self.ancestors(entity));
        let owners = |id: &Id| self.figments.get(id).into_iter().chain(self.named_parts.get(id));
        owners(id).chain(above.flat_map(move |ancestor| owners(&ancestor.id)))
    }

    pub(crate) fn joint_owners(&self, joint: &str) -> impl Iterator<Item = &Id> + use<'_> {
        self.named_joints.get(joint)
    }

    /// Each quota, and how much of it is used.
    pub(crate) fn usage(&self) -> impl Iterator<Item = (&'static Quota, usize)> {
        iter::zip(&QUOTAS, self.used)
    }

    /// The mesh of an entity that has vertices of its own.
    pub(crate) fn mesh(&self, entity: &Entity) -> Option<Arc<Mesh>> {
        self.meshes.get(&entity.id)?.get_or_init(|| build(&entity.geometry).map(Arc::new)).clone()
    }

    pub(crate) fn put_entity(&mut self, id: &Id, row: Option<Row<Entity>>) -> Option<Row<Entity>> {
        let before = self.entities.put(id, row.clone());
        if let Some(old) = &before {
            old.parent.iter().for_each(|parent| self.children.remove(parent, id));
            iter::zip(&mut self.used, &QUOTAS).for_each(|(used, it)| *used -= (it.cost)(old));
        }
        if let Some(new) = &row {
            new.parent.iter().for_each(|parent| self.children.insert(parent, id));
            iter::zip(&mut self.used, &QUOTAS).for_each(|(used, it)| *used += (it.cost)(new));
        }
        if let Some(old) = before.as_ref().and_then(|old| old.figment.as_ref()) {
            self.figments.remove(id);
            old.parts.iter().flatten().for_each(|(_, part)| self.named_parts.remove(part, id));
            old.joints.iter().flatten().for_each(|(_, it)| self.named_joints.remove(it, id));
        }
        if let Some(new) = row.as_ref().and_then(|new| new.figment.as_ref()) {
            self.figments.insert(id.clone());
            new.parts.iter().flatten().for_each(|(_, part)| self.named_parts.insert(part, id));
            new.joints.iter().flatten().for_each(|(_, it)| self.named_joints.insert(it, id));
        }
        match row.filter(|new| new.geometry.vertices.is_some()) {
            Some(new) if before.as_ref().is_some_and(|old| new.shares_arrays_with(old)) => None,
            Some(_) => self.meshes.insert(id.clone(), OnceLock::new()),
            None => self.meshes.remove(id),
        };
        before
    }

    pub(crate) fn put_joint(&mut self, id: &Id, row: Option<Row<Joint>>) -> Option<Row<Joint>> {
        let before = self.joints.put(id, row.clone());
        for end in before.iter().flat_map(|old| [&old.a, &old.b]) {
            self.attached.remove(end, id);
        }
        for end in row.iter().flat_map(|new| [&new.a, &new.b]) {
            self.attached.insert(end, id);
        }
        before
    }
}

fn build(geometry: &Geometry) -> Option<Mesh> {
    let (points, _) = geometry.vertices.as_ref()?.as_chunks::<3>();
    let positions = points.iter().map(|point| Vec3::from(point.map(|n| n.get() as f32))).collect();
    match &geometry.indices {
        Some(indices) => Mesh::triangles(positions, indices.to_vec()).ok(),
        None => Mesh::polyline(positions).ok(),
    }
}
