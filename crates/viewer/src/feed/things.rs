//! The entities that a page knows, and how they differ from the world's.

use std::{collections::HashMap, sync::Arc};

use indexmap::{IndexMap, IndexSet};
use ngram_model::glam::{DQuat, DVec3, EulerRot};
use ngram_protocol::{
    value::{Id, Number},
    world::{Entity, Transform},
};
use ngram_world::{Figure, LoadStatus, World};

use super::look::{self, Kept};
use crate::{
    blobs::Blobs,
    wire::{Facts, Thing, Update},
};

/// Some entities, as they stood at one moment.
pub(super) struct Glimpse {
    /// `None` for one that is gone.
    entities: IndexMap<Id, Option<Seen>>,
    /// Whether any entity that it lacks is gone too.
    is_whole: bool,
}

struct Seen {
    figure: Figure,
    transform: Transform,
    loading: bool,
    error: Option<String>,
}

impl Glimpse {
    pub(super) fn of(world: &World, stirred: Option<IndexSet<Id>>) -> Self {
        let is_whole = stirred.is_none();
        let ids = stirred.unwrap_or_else(|| world.entities().map(|it| it.id.clone()).collect());
        let see = |id: &Id| {
            let (figure, (status, error)) =
                (world.figures_under(id).next()?, world.load_status(id));
            let (loading, error) = (status == LoadStatus::Loading, error.map(String::from));
            Some(Seen { transform: world.transform(&figure.entity), figure, loading, error })
        };
        Self { entities: ids.into_iter().map(|id| (id.clone(), see(&id))).collect(), is_whole }
    }
}

#[derive(Default)]
pub(super) struct Things {
    known: HashMap<Id, Known>,
    free_slots: Vec<u32>,
}

struct Known {
    thing: Thing,
    /// Keeps its meshes served.
    figure: Figure,
    _kept: Kept,
}

impl Things {
    /// Puts what has changed into `update`, and returns the poses of what has only moved.
    pub(super) fn follow(
        &mut self,
        glimpse: Glimpse,
        update: &mut Update,
        blobs: &Blobs,
    ) -> Vec<u8> {
        let Glimpse { entities, is_whole } = glimpse;
        let absent =
            self.known.keys().take_while(|_| is_whole).filter(|id| !entities.contains_key(*id));
        let deleted = entities.iter().filter(|(_, seen)| seen.is_none()).map(|(id, _)| id);
        let gone: Vec<_> = absent.chain(deleted).cloned().collect();
        update.removed.extend(gone.iter().filter_map(|id| Some(self.known.remove(id)?.thing.slot)));
        self.free_slots.extend(&update.removed);

        let (mut poses, mut looks) = (Vec::new(), HashMap::new());
        for seen in entities.into_values().flatten() {
            let known = self.known.get_mut(&seen.figure.entity.id);
            let slot = known.as_ref().map(|it| it.thing.slot).or_else(|| self.free_slots.pop());
            match known.filter(|known| known.looks_like(&seen)) {
                Some(known) => {
                    let thing = seen.thing(known.thing.slot);
                    if thing.facts != known.thing.facts {
                        update.things.push(thing.clone());
                    } else if thing != known.thing {
                        write_pose(&thing, &mut poses);
                    }
                    (known.thing, known.figure) = (thing, seen.figure);
                }
                None => {
                    let thing = seen.thing(slot.unwrap_or(self.known.len() as u32));
                    let (look, _kept) = look::of(&seen.figure, &thing.facts, blobs);
                    let index = *looks.entry(crate::json(&look)).or_insert_with(|| {
                        update.looks.push(look);
                        update.looks.len() - 1
                    });
                    update.things.push(Thing { look: Some(index), ..thing.clone() });
                    self.known.insert(
                        thing.facts.id.clone(),
                        Known { thing, figure: seen.figure, _kept },
                    );
                }
            }
        }
        poses
    }
}

impl Known {
    fn looks_like(&self, Seen { figure, loading, error, .. }: &Seen) -> bool {
        fn traits(it: &Entity) -> impl PartialEq {
            (it.kind, &it.material, &it.geometry, &it.asset, &it.text, &it.control)
        }
        let model = |it: &Figure| it.shared_model().map(Arc::as_ptr);
        let (old, new) = (&self.figure.entity, &figure.entity);
        (Arc::ptr_eq(old, new) || traits(old) == traits(new))
            && model(&self.figure) == model(figure)
            && (figure.model().is_some()
                || (loading, error) == (&self.thing.facts.loading, &self.thing.facts.error))
    }
}

impl Seen {
    fn thing(&self, slot: u32) -> Thing {
        let Transform { position, rotation, scale } = &self.transform;
        let (entity, [x, y, z]) = (&self.figure.entity, rotation.map(Number::get));
        let facts = Facts {
            id: entity.id.clone(),
            name: entity.name.to_string(),
            kind: entity.kind,
            parent: entity.parent.clone(),
            scale: scale.map(|it| it.get() as f32),
            visible: entity.visible,
            grabbable: entity.grabbable,
            figment: entity.figment.is_some(),
            loading: self.loading,
            error: self.error.clone(),
            control: entity.control.clone(),
        };
        Thing {
            slot,
            facts,
            position: DVec3::from(position.map(Number::get)).as_vec3().into(),
            rotation: DQuat::from_euler(EulerRot::XYZ, x, y, z).as_quat().into(),
            look: None,
        }
    }
}

fn write_pose(Thing { slot, position, rotation, .. }: &Thing, frame: &mut Vec<u8>) {
    frame.extend(slot.to_le_bytes());
    frame.extend(position.iter().flat_map(|it| it.to_le_bytes()));
    frame.extend(rotation.iter().flat_map(|it| ((it * 32_767.0).round() as i16).to_le_bytes()));
}
