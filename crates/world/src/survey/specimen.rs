//! An entity as the measuring tools know it, and what may be found against it.

use std::sync::Arc;

use ngram_measure::{Role, Thing};
use ngram_model::{Bounds, Model, Part};
use ngram_protocol::{
    value::Id,
    world::{AssetFormat, BodyMode, Entity, Kind, Shape},
};

use crate::{Figure, World};

/// The tag that silences every finding about an entity and its descendants.
const INTENDED: &str = "intended";

#[derive(Debug)]
pub(crate) struct Specimen {
    pub(super) figure: Figure,
    pub(super) family: Family,
}

/// What an entity has from its ancestors, and passes on.
#[derive(Debug, Clone)]
pub(super) struct Family {
    pub(super) root: Arc<Entity>,
    /// The bodies that joints tie the root to, in order.
    joined: Arc<[Id]>,
    role: Role,
}

impl Family {
    pub(super) fn of(world: &World, entity: &Arc<Entity>) -> Self {
        let top = world.graph.ancestors(entity).last();
        let root = top.and_then(|it| world.graph.entities().get(&it.id));
        let root = root.map_or(entity, |row| &row.value).clone();
        let ends = world.graph.joints_of(&root.id).flat_map(|joint| [&joint.a, &joint.b]);
        let mut joined: Vec<_> = ends.filter(|end| **end != root.id).cloned().collect();
        joined.sort_unstable();
        let role = if joined.is_empty() { Role::Still } else { Role::Free };
        let family = Self { root, joined: joined.into(), role };
        let lineage = world.graph.ancestors(entity).chain([&**entity]);
        lineage.fold(family, |family, member| family.with(world, member))
    }

    pub(super) fn with(self, world: &World, member: &Entity) -> Self {
        let body = member.physics.as_ref();
        let only_senses = body.is_some_and(|body| {
            !body.colliders.is_empty() && body.colliders.iter().all(|it| it.sensor == Some(true))
        });
        let is_tagged = member.tags.iter().any(|tag| **tag == *INTENDED);
        let role = match body.map(|body| body.mode) {
            _ if is_tagged || only_senses => Role::Exempt,
            _ if world.runs.is_watched(&member.id) => Role::Driven,
            Some(BodyMode::Kinematic) => Role::Driven,
            Some(BodyMode::Dynamic) => Role::Free,
            _ => Role::Still,
        };
        Self { role: self.role.max(role), ..self }
    }
}

impl Specimen {
    /// Whether all that is known of `other` holds for it.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        let ([a, b], [own, theirs]) =
            ([&self.figure, &other.figure], [&self.family, &other.family]);
        Arc::ptr_eq(&a.entity, &b.entity)
            && a.world_from_entity == b.world_from_entity
            && a.shared_model().map(Arc::as_ptr) == b.shared_model().map(Arc::as_ptr)
            && Arc::ptr_eq(&own.root, &theirs.root)
            && (own.role, &own.joined) == (theirs.role, &theirs.joined)
    }
}

impl Thing for Specimen {
    fn id(&self) -> &str {
        &self.figure.entity.id
    }

    fn object(&self) -> &str {
        &self.family.root.id
    }

    fn role(&self) -> Role {
        let Entity { kind, geometry, asset, material, .. } = &*self.figure.entity;
        let shines = material.glow.get() >= 1.0 && material.emissive.0 != [0; 3];
        let own = match kind {
            Kind::Control => Role::Exempt,
            Kind::Shape if geometry.shape == Shape::Line => Role::Exempt,
            Kind::Shape if shines => Role::Free,
            _ if asset.as_ref().is_some_and(|it| it.format == AssetFormat::Image) => Role::Free,
            _ => Role::Still,
        };
        own.max(self.family.role)
    }

    fn is_joined_to(&self, other: &Self) -> bool {
        self.family.joined.binary_search(&other.family.root.id).is_ok()
    }

    fn bounds(&self) -> Option<Bounds> {
        self.figure.bounds().filter(|_| self.figure.visible && self.part_count() > 0)
    }

    fn part_count(&self) -> usize {
        self.figure.part_count()
    }

    fn parts(&self) -> Vec<Part> {
        self.figure.parts()
    }

    fn model(&self) -> Option<&Model> {
        self.figure.model()
    }
}
