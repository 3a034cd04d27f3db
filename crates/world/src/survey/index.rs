//! Keeps a scene of what is visible in step with the world, but only when somebody asks.

use std::{collections::HashMap, mem, sync::Arc};

use indexmap::IndexSet;
use ngram_measure::{Cache, Scene};
use ngram_model::Bounds;
use ngram_protocol::{
    value::Id,
    world::{Entity, Kind},
};

use super::specimen::{Family, Specimen};
use crate::{Changes, World, limits};

#[derive(Debug, Default)]
pub(crate) struct Index {
    /// Shared with the surveys that are under way, and copied if it changes meanwhile.
    scene: Option<Arc<Scene<Specimen>>>,
    /// The entities that may differ from the scene, as may their descendants.
    stirred: IndexSet<Id>,
    pub(crate) cache: Cache,
}

/// What a refresh went over.
#[derive(Default)]
pub(super) struct Refreshed {
    pub(super) entities: Vec<Arc<Entity>>,
    /// Where they were, or were until they were deleted.
    pub(super) vacated: Vec<Bounds>,
}

impl Index {
    /// An index for a copy of the world, which has the same meshes.
    pub(crate) fn for_copy(&self) -> Self {
        Self { cache: self.cache.clone(), ..Self::default() }
    }

    pub(crate) fn stir(&mut self, id: &Id) {
        if self.stirred.len() > 2 * limits::ENTITIES {
            *self = self.for_copy();
        }
        if self.scene.is_some() {
            self.stirred.insert(id.clone());
        }
    }

    /// Keeps up with committed changes. A deleted asset goes at once, to free its model.
    pub(crate) fn follow(&mut self, changes: &Changes) {
        self.stir_all(changes);
        let Some(scene) = &mut self.scene else { return };
        for (id, _) in changes.entities.iter().filter(|(_, delta)| delta.after.is_none()) {
            if scene.get(id).is_some_and(|(old, _)| old.figure.model().is_some()) {
                Arc::make_mut(scene).remove(id);
            }
        }
    }

    /// Joints and programs decide what may be found against an entity.
    pub(super) fn stir_all(&mut self, changes: &Changes) {
        let joints = changes.joints.values().flat_map(|it| it.before.iter().chain(&it.after));
        let programs = changes.programs.values().flat_map(|it| it.before.iter().chain(&it.after));
        (changes.entities.keys())
            .chain(joints.flat_map(|joint| [&joint.a, &joint.b]))
            .chain(programs.flat_map(|saved| saved.program.entity_ids.iter()))
            .for_each(|id| self.stir(id));
    }
}

impl World {
    /// The scene as things stand, and what has become of the `watched` entities since the last.
    pub(super) fn scene(&mut self, watched: &IndexSet<Id>) -> (Arc<Scene<Specimen>>, Refreshed) {
        let mut stirred = mem::take(&mut self.index.stirred);
        let mut scene = self.index.scene.take().unwrap_or_else(|| {
            stirred.extend(self.entities().map(|entity| entity.id.clone()));
            Arc::new(Scene::new(self.index.cache.clone()))
        });
        stirred.extend(self.bodies.drift.keys().cloned());
        let refreshed = self.refresh(&mut scene, watched);
        stirred.retain(|id| !watched.contains(id));
        self.refresh(&mut scene, &stirred);
        (self.index.scene.insert(scene).clone(), refreshed)
    }

    fn refresh(&self, scene: &mut Arc<Scene<Specimen>>, ids: &IndexSet<Id>) -> Refreshed {
        let mut refreshed = Refreshed::default();
        for id in ids {
            let Some(top) = self.graph.entities().get(id) else {
                if let Some((_, bounds)) = scene.get(id) {
                    refreshed.vacated.push(bounds);
                    Arc::make_mut(scene).remove(id);
                }
                continue;
            };
            if self.graph.ancestors(top).any(|it| ids.contains(&it.id)) {
                continue;
            }
            let mut parents = HashMap::<Id, Family>::new();
            for figure in self.figures_under(id) {
                let entity = figure.entity.clone();
                let family = match entity.parent.as_ref().and_then(|it| parents.get(it)) {
                    Some(family) => family.clone().with(self, &entity),
                    None => Family::of(self, &entity),
                };
                if matches!(entity.kind, Kind::Group | Kind::Asset) {
                    parents.insert(entity.id.clone(), family.clone());
                }
                let (new, old) = (Specimen { figure, family }, scene.get(&entity.id));
                refreshed.vacated.extend(old.map(|(_, bounds)| bounds));
                if !old.map_or(new.figure.part_count() == 0, |(old, _)| old.is_same(&new)) {
                    Arc::make_mut(scene).insert(new);
                }
                refreshed.entities.push(entity);
            }
        }
        refreshed
    }
}
