//! What is true of an entity now, as against what was written to it.

use std::{borrow::Cow, sync::Arc};

use indexmap::IndexMap;
use ngram_model::{Bounds, glam::DVec3};
use ngram_protocol::{
    value::Id,
    wire::Failure,
    world::{Entity, Transform},
};
use serde::Serialize;

use crate::{LiveAnchor, LoadStatus, World};

const FORMLESS: &str =
    "It draws nothing to collide as, so its body waits. Give it children or physics.colliders.";

/// A box along the world's axes, in metres, to a tenth of a millimetre.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Extents {
    /// The lowest corner.
    pub min: [f64; 3],
    /// The highest corner.
    pub max: [f64; 3],
}

impl From<Bounds> for Extents {
    fn from(Bounds { min, max }: Bounds) -> Self {
        Self { min: rounded(min.as_dvec3(), 1e4), max: rounded(max.as_dvec3(), 1e4) }
    }
}

/// Adding zero turns -0 into 0.
pub(crate) fn rounded(point: DVec3, steps: f64) -> [f64; 3] {
    ((point * steps).round() / steps + 0.0).to_array()
}

/// Where an entity is and whether it can be seen.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Live<'w> {
    /// The entity.
    pub id: &'w Id,
    /// Its pose in its parent's space.
    pub transform: Transform,
    /// Its origin in the world.
    pub world_position: [f64; 3],
    /// The box around it and its descendants, unless they have no geometry.
    pub bounds: Option<Extents>,
    /// Whether `status` is ready.
    pub ready: bool,
    /// How the load of its file stands.
    pub status: LoadStatus,
    /// Why that failed, or why its body does not behave.
    pub error: Option<Cow<'w, str>>,
    /// What its file has and its model lacks.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub warnings: &'w [String],
    /// The contract's count of bytes loaded, which this world does not keep.
    pub progress: (),
    /// The hand that holds it or an ancestor.
    pub held_by: Option<&'w Id>,
    /// How its body moves, if it has one.
    #[serde(flatten)]
    pub motion: Option<Motion>,
    /// Where its anchors are, if it is a Figment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anchors: Option<IndexMap<&'w Id, LiveAnchor<'w>>>,
}

/// How a body moves.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Motion {
    /// Metres a second.
    pub velocity: [f64; 3],
    /// Radians a second, about the world's axes.
    pub angular_velocity: [f64; 3],
    /// Kilograms.
    pub mass: f64,
    /// Whether it is at rest, and costs nothing.
    pub sleeping: bool,
}

impl World {
    /// The assets in the order of their ids, or just the one that is named.
    pub fn assets(&self, only: Option<&Id>) -> Result<Vec<Live<'_>>, Failure> {
        if let Some(id) = only.filter(|id| self.loads.get(id).is_none()) {
            return Err(self.not_an_asset(id));
        }
        let ids = self.loads.ids().filter(|id| only.is_none_or(|only| only == *id));
        let rows = ids.filter_map(|id| self.graph.entities().get(id));
        Ok(rows.map(|row| self.live(&row.value)).collect())
    }

    /// How the load of an entity's file stands, and why it failed if it did.
    pub fn load_status(&self, id: &str) -> (LoadStatus, Option<&str>) {
        self.loads.get(id).map_or((LoadStatus::Ready, None), |it| (it.status, it.error.as_deref()))
    }

    pub(crate) fn live<'w>(&'w self, entity: &'w Arc<Entity>) -> Live<'w> {
        let (status, error) = self.load_status(&entity.id);
        let body = self.bodies.physics.state(&entity.id);
        let formless = status == LoadStatus::Ready && self.bodies.solids.is_formless(&entity.id);
        let error = error
            .or(self.bodies.errors.get(&entity.id).map(String::as_str))
            .or(formless.then_some(FORMLESS))
            .map(Cow::from)
            .or_else(|| Some(body?.fault?.to_string().into()));
        let shown = self.loads.get(&entity.id).and_then(|load| load.shown.as_ref());
        Live {
            id: &entity.id,
            transform: self.transform(entity),
            world_position: rounded(self.figure(entity).world_from_entity.w_axis.truncate(), 1e6),
            bounds: self.bounds(&entity.id).map(Into::into),
            ready: status == LoadStatus::Ready,
            status,
            error,
            warnings: shown.map_or(&[], |(_, model)| model.warnings()),
            progress: (),
            held_by: self.held_by(&entity.id),
            anchors: self.anchors(entity),
            motion: body.map(|body| Motion {
                velocity: rounded(body.velocity.as_dvec3(), 1e4),
                angular_velocity: rounded(body.angular_velocity.as_dvec3(), 1e4),
                mass: body.mass,
                sleeping: body.sleeping,
            }),
        }
    }
}
