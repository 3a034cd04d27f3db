//! One entity as a reader is shown it.

use std::sync::Arc;

use ngram_protocol::{
    value::{Id, Text},
    world::{Asset, Body, Control, Entity, Geometry, Kind, Lettering, Material, Tags, Word},
};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::{Live, ObservedFigment, World};

/// What `fields` can choose: those of an entity, and then the other lists of a page.
pub(crate) const FIELDS: &[&str] = &[
    "id",
    "kind",
    "name",
    "parent",
    "tags",
    "transform",
    "worldPosition",
    "bounds",
    "material",
    "geometry",
    "physics",
    "velocity",
    "angularVelocity",
    "mass",
    "sleeping",
    "heldBy",
    "control",
    "text",
    "asset",
    "ready",
    "status",
    "error",
    "warnings",
    "progress",
    "figment",
    "anchors",
    "grabbable",
    "visible",
    "joints",
    "programs",
    "blender",
];

/// An entity on a page.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Listed<'w> {
    /// With every field.
    Whole(Box<ObservedEntity<'w>>),
    /// With its id and the fields that were chosen.
    Chosen(Map<String, Value>),
}

impl<'w> Listed<'w> {
    pub(crate) fn new(entity: ObservedEntity<'w>, fields: Option<&[Word]>) -> Self {
        let Some(fields) = fields else { return Self::Whole(entity.into()) };
        let mut all = serde_json::json!(entity);
        let names = ["id"].into_iter().chain(fields.iter().map(|field| &**field));
        let mut chosen = Map::new();
        for name in names {
            if let Some(value) = all.as_object_mut().and_then(|all| all.remove(name)) {
                chosen.insert(name.into(), value);
            }
        }
        Self::Chosen(chosen)
    }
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
    pub figment: Option<ObservedFigment>,
    pub control: Option<&'w Control>,
    pub asset: Option<&'w Asset>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<&'w Lettering>,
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
    pub(crate) fn observed<'w>(
        &'w self,
        entity: &'w Arc<Entity>,
        with_arrays: bool,
    ) -> ObservedEntity<'w> {
        ObservedEntity {
            live: self.live(entity),
            kind: entity.kind,
            name: &entity.name,
            parent: entity.parent.as_ref(),
            tags: &entity.tags,
            material: &entity.material,
            geometry: ObservedGeometry::new(&entity.geometry, with_arrays),
            physics: entity.physics.as_ref(),
            figment: entity.figment.as_deref().map(|it| ObservedFigment::new(it, false)),
            control: entity.control.as_ref(),
            asset: entity.asset.as_ref(),
            text: entity.text.as_ref(),
            grabbable: entity.grabbable,
            visible: entity.visible,
        }
    }
}
