//! Lists entities a page at a time.

use std::sync::Arc;

use indexmap::IndexMap;
use ngram_protocol::{
    figment::Definition,
    value::{Id, Text},
    world::{
        Asset, Body, Control, Entity, Geometry, Joint, Kind, Material, Observe, PROTOCOL, Tags,
    },
};
use serde::Serialize;

use crate::{LinkStatus, Live, World, page::Room};

/// How many unknown ids a page's note spells out.
const NAMED_MISSING: usize = 3;

/// One page of a world. It fits in a tool result, unless a single entity does not.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Observation<'w> {
    /// `ngram.world/1`.
    pub protocol: &'static str,
    /// The world's id.
    pub id: &'w Id,
    /// What people call it.
    pub name: &'w str,
    /// Its revision.
    pub revision: u64,
    /// How many entities match the filters.
    pub total: usize,
    /// The offset of the next page, unless this is the last.
    pub next_offset: Option<usize>,
    /// What was left out or not found, and what to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The matching entities, oldest first.
    pub entities: Vec<ObservedEntity<'w>>,
    /// The joints that hold those entities.
    pub joints: Vec<&'w Joint>,
    /// The Blender projects that those entities show.
    pub blender: Vec<LinkStatus<'w>>,
    /// The sequence of the latest event.
    pub event_cursor: u64,
}

/// An entity as it is stored, and as it is now. The fields are those of [`Entity`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct ObservedEntity<'w> {
    #[serde(flatten)]
    pub live: Live<'w>,
    pub kind: Kind,
    pub name: &'w Text<160>,
    pub parent: Option<&'w Id>,
    pub tags: &'w Tags,
    pub material: &'w Material,
    pub geometry: ObservedGeometry,
    pub physics: Option<&'w Body>,
    pub figment: Option<&'w Definition>,
    pub control: Option<&'w Control>,
    pub asset: Option<&'w Asset>,
    pub grabbable: bool,
    pub visible: bool,
}

/// An entity's geometry, with the length of each array that it has.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ObservedGeometry {
    /// Without its arrays, unless they were asked for.
    #[serde(flatten)]
    pub geometry: Geometry,
    /// Points of a mesh or a line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vertex_count: Option<usize>,
    /// Indices of a mesh.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index_count: Option<usize>,
    /// Copies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instance_count: Option<usize>,
}

impl ObservedGeometry {
    fn new(whole: &Geometry, with_arrays: bool) -> Self {
        let bare = Geometry { shape: whole.shape, size: whole.size, ..Geometry::default() };
        Self {
            geometry: if with_arrays { whole.clone() } else { bare },
            vertex_count: whole.vertices.as_ref().map(|numbers| numbers.len() / 3),
            index_count: whole.indices.as_ref().map(|indices| indices.len()),
            instance_count: whole.instances.as_ref().map(|instances| instances.len()),
        }
    }
}

impl World {
    /// The page of entities that `query` asks for, cut short if it would not fit in a result.
    pub fn observe(&self, query: &Observe) -> Observation<'_> {
        let matches = self.matching(query);
        let (total, offset) = (matches.len(), query.offset.unwrap_or(0) as usize);
        let mut notes = self.note_missing(query.ids.as_deref().unwrap_or_default());
        let (mut entities, mut joints, mut blender) = (Vec::new(), IndexMap::new(), Vec::new());
        let mut room = Room::PAGE;

        for entity in matches.into_iter().skip(offset).take(query.limit()) {
            let observed = self.observed(entity, query.include_geometry == Some(true));
            let link = self.link_status(&entity.id);
            let fits = room.take(&(&observed, &link));
            let mut unlisted = self
                .graph
                .joints_of(&entity.id)
                .filter(|it| !joints.contains_key(&it.id))
                .peekable();
            let held: Vec<_> =
                std::iter::from_fn(|| unlisted.next_if(|it| room.take(&it.value))).collect();
            let left_out = unlisted.count();
            if (!fits || left_out > 0) && !entities.is_empty() {
                break;
            }
            if left_out > 0 {
                notes.push(format!(
                    "{left_out} joints of \"{}\" do not fit; observe their other ends.",
                    entity.id
                ));
            }
            entities.push(observed);
            blender.extend(link);
            joints.extend(held.into_iter().map(|joint| (&joint.id, &**joint)));
        }

        let next_offset = Some(offset + entities.len()).filter(|next| *next < total);
        if let Some(next) = next_offset {
            notes.push(format!(
                "This page has {} of {total} entities. Observe with offset {next} for more, or \
                narrow the list with ids or tag.",
                entities.len()
            ));
        }
        Observation {
            protocol: PROTOCOL,
            id: &self.id,
            name: &self.name,
            revision: self.revision,
            total,
            next_offset,
            note: (!notes.is_empty()).then(|| notes.join(" ")),
            entities,
            joints: joints.into_values().collect(),
            blender,
            event_cursor: self.events.cursor(),
        }
    }

    fn matching(&self, Observe { ids, tag, .. }: &Observe) -> Vec<&Arc<Entity>> {
        let table = self.graph.entities();
        let mut entities: Vec<_> = match ids {
            None => table.iter().collect(),
            Some(ids) => {
                let mut rows: Vec<_> = ids.iter().filter_map(|id| table.get(id)).collect();
                rows.sort_by_key(|row| row.serial);
                rows.dedup_by_key(|row| row.serial);
                rows.into_iter().map(|row| &row.value).collect()
            }
        };
        if let Some(tag) = tag {
            entities.retain(|entity| entity.tags.iter().any(|own| **own == **tag));
        }
        entities
    }

    fn note_missing(&self, ids: &[Id]) -> Vec<String> {
        let mut missing = ids.iter().filter(|id| self.graph.entities().get(id).is_none());
        let named = missing.by_ref().take(NAMED_MISSING);
        let mut notes: Vec<_> =
            named.filter_map(|id| Some(self.graph.entity(id).err()?.message)).collect();
        if let more @ 1.. = missing.count() {
            notes.push(format!("{more} more of the ids are not in the world."));
        }
        notes
    }

    fn observed<'w>(&'w self, entity: &'w Arc<Entity>, with_arrays: bool) -> ObservedEntity<'w> {
        ObservedEntity {
            live: self.live(entity),
            kind: entity.kind,
            name: &entity.name,
            parent: entity.parent.as_ref(),
            tags: &entity.tags,
            material: &entity.material,
            geometry: ObservedGeometry::new(&entity.geometry, with_arrays),
            physics: entity.physics.as_ref(),
            figment: entity.figment.as_deref(),
            control: entity.control.as_ref(),
            asset: entity.asset.as_ref(),
            grabbable: entity.grabbable,
            visible: entity.visible,
        }
    }
}
