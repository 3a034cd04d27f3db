//! Colliders as lines, to draw over a capture.

use glam::{Mat4, Vec3};
use ngram_model::{Mesh, Topology, Vertices};
use ngram_protocol::value::Id;
use rapier3d::{
    parry::shape::{Shape, TypedShape},
    prelude::ColliderHandle,
};

use crate::Physics;

/// Segments in a full circle.
const AROUND: u32 = 32;

/// The edges of one collider.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Outline {
    /// The collider's name.
    pub collider: Id,
    /// Whether it is a sensor.
    pub sensor: bool,
    /// Line segments.
    pub mesh: Mesh,
    /// From the mesh's space to the world's.
    pub matrix: Mat4,
}

impl Physics {
    /// The outlines of an entity's colliders, as they are now. None if it has no body.
    pub fn outlines(&self, id: &str) -> Vec<Outline> {
        let Some(entry) = self.bodies.get(id) else { return Vec::new() };
        let matrix = Mat4::from_rotation_translation(entry.known.rotation, entry.known.position);
        let outline = |handle: &ColliderHandle| {
            let collider = &self.engine.colliders[*handle];
            let (mut positions, segments) = edges(collider.shape());
            let body_from_collider = *collider.position_wrt_parent()?;
            positions.iter_mut().for_each(|point| *point = body_from_collider * *point);
            let vertices = Vertices { positions, ..Vertices::default() };
            Some(Outline {
                collider: self.names[handle].collider.clone(),
                sensor: collider.is_sensor(),
                mesh: Mesh::new(Topology::Lines, vertices, segments.into_flattened()).ok()?,
                matrix,
            })
        };
        entry.colliders.iter().filter_map(outline).collect()
    }
}

fn edges(shape: &dyn Shape) -> (Vec<Vec3>, Vec<[u32; 2]>) {
    match shape.as_typed_shape() {
        TypedShape::Cuboid(it) => it.to_outline(),
        TypedShape::Ball(it) => it.to_outline(AROUND),
        TypedShape::Capsule(it) => it.to_outline(AROUND),
        TypedShape::Cylinder(it) => it.to_outline(AROUND),
        TypedShape::Cone(it) => it.to_outline(AROUND),
        TypedShape::ConvexPolyhedron(it) => {
            let creases =
                it.edges_adj_to_face().iter().map(|edge| it.edges()[*edge as usize].vertices);
            (it.points().to_vec(), once_each(creases))
        }
        TypedShape::TriMesh(it) => {
            let sides = it.indices().iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
            (it.vertices().to_vec(), once_each(sides))
        }
        TypedShape::Compound(it) => {
            let (mut points, mut segments) = (Vec::new(), Vec::new());
            for (pose, part) in it.shapes() {
                let ((own, links), first) = (edges(&**part), points.len() as u32);
                points.extend(own.into_iter().map(|point| *pose * point));
                segments.extend(links.into_iter().map(|ends| ends.map(|end| first + end)));
            }
            (points, segments)
        }
        _ => Default::default(),
    }
}

fn once_each(segments: impl Iterator<Item = [u32; 2]>) -> Vec<[u32; 2]> {
    let mut segments: Vec<_> = segments.map(|[a, b]| [a.min(b), a.max(b)]).collect();
    segments.sort_unstable();
    segments.dedup();
    segments
}
