//! What lies along a ray.

use std::sync::{Arc, atomic::AtomicBool};

use indexmap::IndexSet;
use ngram_measure::{Budget, Scene, Thing};
use ngram_model::glam::{DVec3, Vec3};
use ngram_protocol::{
    value::{Id, Number, Point},
    wire::{Failure, FailureCode},
    world::Raycast,
};
use serde::Serialize;

use super::{
    findings::EDIT_STEPS, measurement::STEPS, metres, specimen::Specimen, triple,
    wording::node_name,
};
use crate::{World, refusal::invalid};

/// The most hits that are listed.
const HITS: usize = 8;

/// A ray that has yet to be followed.
#[derive(Debug)]
pub struct Probe {
    revision: u64,
    scene: Arc<Scene<Specimen>>,
    origin: Vec3,
    direction: Vec3,
    note: Option<String>,
}

/// The answer to `raycast`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hits {
    /// The revision that the ray went through.
    pub revision: u64,
    /// Where it first meets each of the nearest few visible parts, and the floor, nearest first.
    pub hits: Vec<Hit>,
    /// What it may have missed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// Where a ray meets a surface.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hit {
    /// The entity, or `floor`.
    pub id: String,
    /// The node of its model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    /// From the ray's origin.
    pub metres: f64,
    /// In the world.
    pub point: [f64; 3],
    /// Of the surface, on the ray's side.
    pub normal: [f64; 3],
}

impl World {
    /// Begins to cast a ray.
    pub fn probe(&mut self, Raycast { origin, direction }: &Raycast) -> Result<Probe, Failure> {
        let vector = |point: &Point| DVec3::from(point.map(Number::get));
        let Some(direction) = vector(direction).try_normalize() else {
            return invalid("payload.direction", "It has no length. [0, -1, 0] points down.");
        };
        let loading = self.awaited_files().next();
        let note =
            loading.map(|(id, _)| format!("\"{id}\" is still loading, so it may be missed."));
        let (origin, direction) = (vector(origin).as_vec3(), direction.as_vec3());
        let (scene, _) = self.scene(&IndexSet::new());
        Ok(Probe { revision: self.revision, scene, origin, direction, note })
    }

    /// An object without a body that is in the way of one of these straight drops, each from a
    /// point down to a height, and the index of that drop.
    pub(crate) fn bodiless_in(&mut self, drops: &[(Vec3, f32)]) -> Option<(usize, Id)> {
        let budget = Budget::new(EDIT_STEPS);
        drops.iter().enumerate().find_map(|(index, &(from, height))| {
            let (scene, _) = self.scene(&IndexSet::new());
            let hits = scene.cast(from, Vec3::NEG_Y, HITS, &budget).ok()?;
            let passed = hits.iter().take_while(|hit| from.y - hit.distance > height);
            let root =
                passed.map(|hit| &hit.spot.thing.family.root).find(|it| it.physics.is_none())?;
            Some((index, root.id.clone()))
        })
    }
}

impl Probe {
    /// Follows it. The first ray through a large mesh can take a second, unless `cancelled` is set.
    pub fn finish(self, cancelled: Arc<AtomicBool>) -> Result<Hits, Failure> {
        let Self { revision, scene, origin, direction, note } = self;
        let budget = Budget::new(STEPS).until(cancelled);
        let found = scene.cast(origin, direction, HITS, &budget).map_err(|_| {
            let message = "There is too much along that ray. Start it nearer to what it is to hit.";
            Failure::new(FailureCode::LimitExceeded, message)
        })?;
        let hit = |id: &str, node, distance, normal| Hit {
            id: id.into(),
            node,
            metres: metres(distance),
            point: triple(origin + direction * distance),
            normal: triple(normal),
        };
        let to_floor = Some(-origin.y / direction.y).filter(|far| (0.0..1e6).contains(far));
        let mut hits: Vec<_> = (found.iter())
            .map(|it| hit(it.spot.thing.id(), node_name(&it.spot), it.distance, it.normal))
            .chain(to_floor.map(|far| hit("floor", None, far, Vec3::NEG_Y * direction.y.signum())))
            .collect();
        hits.sort_by(|a, b| a.metres.total_cmp(&b.metres));
        hits.truncate(HITS);
        Ok(Hits { revision, hits, note })
    }
}
