//! Primitives under any scale: true curves where the engine has them, and otherwise the hull of
//! the very mesh that is drawn.

use std::f32::consts::TAU;

use glam::{Affine3A, Mat3, Quat, Vec3};
use ngram_model::Shape;
use rapier3d::{math::Pose, prelude::SharedShape};

use super::{Placed, hull, joined};
use crate::limits::THINNEST;

/// Lengths and angles within this share of each other are the same.
const SAME: f32 = 1e-4;
/// How many convex arcs make a torus. It divides the segments of the drawn ring.
const ARCS: usize = 24;

/// A primitive of full extents `size`, moved by `matrix`.
pub(super) fn drawn(shape: Shape, size: Vec3, matrix: Affine3A) -> Placed {
    let matrix = matrix * Affine3A::from_scale(size);
    if let Some((pose, size)) = unsheared(matrix) {
        let Vec3 { x, y, z } = size.max(Vec3::splat(THINNEST)) / 2.0;
        match shape {
            Shape::Box => return (pose, SharedShape::cuboid(x, y, z)),
            Shape::Sphere if same(x, y) && same(x, z) => return (pose, SharedShape::ball(x)),
            Shape::Cylinder if same(x, z) => return (pose, SharedShape::cylinder(y, x)),
            Shape::Cone if same(x, z) => return (pose, SharedShape::cone(y, x)),
            _ => {}
        }
    }
    match shape {
        Shape::Torus => joined(arcs().map(|arc| hull::around(arc, matrix)).into()),
        _ => hull::around(shape.mesh().vertices().positions.iter().copied(), matrix),
    }
}

/// A capsule on Y whose whole height is `size.y`, moved by `matrix`.
pub(super) fn capsule(size: Vec3, matrix: Affine3A) -> Placed {
    let caps = size.with_y(size.x.max(size.z).min(size.y));
    let half_shaft = (size.y - caps.y) / 2.0;
    if let Some((pose, ends)) = unsheared(matrix * Affine3A::from_scale(caps))
        && same(ends.min_element(), ends.max_element())
    {
        let radius = ends.x.max(THINNEST) / 2.0;
        return (pose, SharedShape::capsule_y(half_shaft * ends.y / caps.y, radius));
    }
    let (sphere, shift) = (Shape::Sphere.mesh(), Vec3::Y * half_shaft);
    let upper = sphere.vertices().positions.iter().filter(|point| point.y >= 0.0);
    hull::around(upper.map(|point| point * caps + shift).flat_map(|point| [point, -point]), matrix)
}

/// The pose and the lengths of the axes, if `matrix` keeps them at right angles.
fn unsheared(matrix: Affine3A) -> Option<(Pose, Vec3)> {
    let axes = [0, 1, 2].map(|axis| Vec3::from(matrix.matrix3.col(axis)).normalize_and_length());
    let [x, y, z] = axes.map(|(direction, _)| direction);
    [x.dot(y), y.dot(z), z.dot(x)].iter().all(|cosine| cosine.abs() < SAME).then(|| {
        let rotation = Quat::from_mat3(&Mat3::from_cols(x, y, z)).normalize();
        (
            Pose::from_parts(matrix.translation.into(), rotation),
            axes.map(|(_, length)| length).into(),
        )
    })
}

fn same(a: f32, b: f32) -> bool {
    (a - b).abs() <= SAME * a.max(b)
}

/// The corners of the torus's triangles, by which arc of the ring they are on.
fn arcs() -> [Vec<Vec3>; ARCS] {
    let (mesh, mut arcs) = (Shape::Torus.mesh(), [const { Vec::new() }; ARCS]);
    for triangle in mesh.indices().as_chunks::<3>().0 {
        let corners = triangle.map(|index| mesh.vertices().positions[index as usize]);
        let turns = corners.iter().sum::<Vec3>().truncate().to_angle() / TAU + 1.0;
        arcs[(turns * ARCS as f32) as usize % ARCS].extend(corners);
    }
    arcs
}
