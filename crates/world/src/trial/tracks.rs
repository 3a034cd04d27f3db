//! Where one entity goes during a trial.

use indexmap::IndexSet;
use ngram_model::{
    Bounds, Shape,
    glam::{DQuat, DVec3, Vec3},
};
use ngram_protocol::{
    value::Id,
    world::{BodyMode, Entity, Transform},
};
use serde::Serialize;

use crate::{Extents, World, figure::primitive, live::rounded, survey::metres};

/// Less than this many metres or radians is a body settling into its contacts.
const STIR: f64 = 0.005;
const TURN: f64 = 0.02;
/// The least drop that is a fall, and the least lean that is tipping, in degrees.
const FALL: f32 = 0.02;
const LEAN: f64 = 20.0;

/// How an entity ended up.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Outcome {
    /// The entity.
    pub id: Id,
    /// Its final pose, in its parent's space.
    pub transform: Transform,
    /// The box around it then.
    pub bounds: Option<Extents>,
    /// The farthest that it got from where it began.
    pub metres: f64,
    /// How much lower it ended, if it fell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fell: Option<f64>,
    /// How far its upright has turned, if it tipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tipped_degrees: Option<f64>,
    /// That of its body, if it is still moving.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub velocity: Option<[f64; 3]>,
    #[serde(skip)]
    pub(super) has_moved: bool,
}

#[derive(Debug)]
pub(super) struct Track {
    start: (DVec3, DQuat),
    bounds: Bounds,
    /// The box around all that its origin has moved by.
    shifts: Bounds,
    farthest: f64,
    turned: f64,
}

pub(super) fn can_move(world: &World, entity: &Entity) -> bool {
    entity.physics.as_ref().is_some_and(|body| body.mode != BodyMode::Fixed)
        || world.runs.is_watched(&entity.id)
}

fn pose(world: &World, id: &Id) -> Option<(DVec3, DQuat)> {
    let matrix = world.figure(&world.graph.entities().get(id)?.value).world_from_entity;
    let (_, rotation, position) = matrix.to_scale_rotation_translation();
    Some((position, rotation.normalize()))
}

impl Track {
    pub(super) fn of(world: &World, id: &Id) -> Option<Self> {
        let (start, point) = (pose(world, id)?, |at: DVec3| Bounds::of_points([at.as_vec3()]));
        let bounds = world.bounds(id).or(point(start.0))?;
        Some(Self { start, bounds, shifts: point(DVec3::ZERO)?, farthest: 0.0, turned: 0.0 })
    }

    pub(super) fn follow(&mut self, world: &World, id: &Id) {
        let Some((position, rotation)) = pose(world, id) else { return };
        let shift = position - self.start.0;
        self.shifts = self.shifts.union(Bounds { min: shift.as_vec3(), max: shift.as_vec3() });
        self.farthest = self.farthest.max(shift.length());
        self.turned = self.turned.max(rotation.angle_between(self.start.1));
    }

    pub(super) fn has_moved(&self) -> bool {
        self.farthest > STIR || self.turned > TURN
    }

    pub(super) fn farthest(&self) -> f64 {
        self.farthest
    }

    /// Where its middle began, and a height that it has fallen well past, if it `fell` so far.
    pub(super) fn descent(&self, fell: f64) -> (Vec3, f32) {
        (self.bounds.center(), self.bounds.min.y - fell as f32 + FALL)
    }

    /// About the box that it has stayed in.
    pub(super) fn range(&self) -> Bounds {
        Bounds { min: self.bounds.min + self.shifts.min, max: self.bounds.max + self.shifts.max }
    }

    /// Only a free body falls or tips. One on a joint swings, and a ball rolls.
    pub(super) fn outcome(&self, world: &World, id: &Id) -> Option<Outcome> {
        let (entity, bounds) = (world.graph.entities().get(id)?, world.bounds(id));
        let is_free = entity.physics.as_ref().is_some_and(|body| body.mode == BodyMode::Dynamic)
            && !is_anchored(world, id);
        let drop = bounds.map(|bounds| self.bounds.min.y - bounds.min.y);
        let (before, after) = (self.start.1, pose(world, id)?.1);
        let upright = after * before.inverse() * DVec3::Y;
        let lean = Some(upright.angle_between(DVec3::Y).to_degrees().round())
            .filter(|lean| *lean >= LEAN && !rolls(entity, before, after));
        let body = world.bodies.physics.state(id).filter(|body| !body.sleeping);
        Some(Outcome {
            id: id.clone(),
            transform: world.transform(entity),
            bounds: bounds.map(Into::into),
            metres: metres(self.farthest as f32),
            fell: drop.filter(|drop| is_free && *drop > FALL).map(metres),
            tipped_degrees: lean.filter(|_| is_free),
            velocity: body.map(|body| rounded(body.velocity.as_dvec3(), 1e3)),
            has_moved: self.has_moved(),
        })
    }
}

/// Whether a joint ties it to something that is not free itself, directly or through a few others.
fn is_anchored(world: &World, id: &Id) -> bool {
    const LINKS: usize = 64;
    let mut reached = IndexSet::from([id]);
    for next in 0..LINKS {
        let Some(id) = reached.get_index(next).copied() else { return false };
        let body = world.graph.entities().get(id).and_then(|entity| entity.physics.as_ref());
        if body.is_some_and(|body| body.mode != BodyMode::Dynamic) {
            return true;
        }
        reached.extend(world.graph.joints_of(id).take(LINKS).flat_map(|it| [&it.a, &it.b]));
    }
    true
}

/// Whether it is a ball, or a wheel whose axle is as level as it was.
fn rolls(entity: &Entity, before: DQuat, after: DQuat) -> bool {
    let axle = match primitive(entity) {
        Some(Shape::Sphere) => return true,
        Some(Shape::Cylinder | Shape::Cone) => DVec3::Y,
        Some(Shape::Torus) => DVec3::Z,
        _ => return false,
    };
    let slope = |rotation: DQuat| (rotation * axle).angle_between(DVec3::Y).to_degrees();
    (slope(before) - slope(after)).abs() < LEAN
}
