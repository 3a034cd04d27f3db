//! What a body collides as.

mod hull;
mod primitive;
mod solid;
mod soup;

use std::sync::LazyLock;

use glam::{Affine3A, Mat4, Vec3};
use ngram_model::Shape;
use ngram_protocol::{
    value::{Id, Size},
    world::{Body, BodyMode, Collider, ColliderShape, DEFAULT_SIZE, ORIGIN},
};
use rapier3d::{math::Pose, prelude::SharedShape};
pub use solid::Solid;

use crate::{
    Error,
    pose::{real, rotation, vector},
};

static DRAWN: LazyLock<Id> = LazyLock::new(|| "body".parse().expect("it is an id"));

/// What an entity draws, in its own space and before its scale.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Form {
    /// Nothing, or nothing yet.
    #[default]
    Nothing,
    /// A primitive of the given full extents.
    Primitive(Shape, Size),
    /// Meshes, with the matrix from their space to the entity's.
    Solid(Solid, Mat4),
}

/// A shape, and its place in its body.
type Placed = (Pose, SharedShape);

/// One collider of a body, at the body's scale.
pub(crate) struct Piece {
    pub(crate) name: Id,
    pub(crate) pose: Pose,
    pub(crate) shape: SharedShape,
    pub(crate) sensor: bool,
    pub(crate) groups: u32,
}

/// The colliders that a body lists, or else the one that its form makes.
pub(crate) fn pieces(body: &Body, scale: Vec3, form: &Form) -> Result<Vec<Piece>, Error> {
    let scaled = Affine3A::from_scale(scale);
    if !body.colliders.is_empty() {
        return body.colliders.iter().map(|collider| listed(collider, scaled)).collect();
    }
    let (pose, shape) = match form {
        Form::Nothing => return Ok(Vec::new()),
        Form::Primitive(shape, size) => primitive::drawn(*shape, vector(*size), scaled),
        Form::Solid(solid, matrix) => {
            solid.shape(scaled * Affine3A::from_mat4(*matrix), body.mode == BodyMode::Dynamic)?
        }
    };
    Ok(vec![Piece { name: DRAWN.clone(), pose, shape, sensor: false, groups: u32::MAX }])
}

fn listed(collider: &Collider, scaled: Affine3A) -> Result<Piece, Error> {
    let size = vector(collider.size.unwrap_or(DEFAULT_SIZE));
    let matrix = scaled
        * Affine3A::from_rotation_translation(
            rotation(collider.rotation.unwrap_or(ORIGIN)),
            vector(collider.position.unwrap_or(ORIGIN)),
        );
    let (pose, shape) = match collider.shape.unwrap_or_default() {
        ColliderShape::Box => primitive::drawn(Shape::Box, size, matrix),
        ColliderShape::Sphere => primitive::drawn(Shape::Sphere, size, matrix),
        ColliderShape::Cylinder => primitive::drawn(Shape::Cylinder, size, matrix),
        ColliderShape::Cone => primitive::drawn(Shape::Cone, size, matrix),
        ColliderShape::Capsule => primitive::capsule(size, matrix),
        ColliderShape::Convex => {
            let numbers = collider.vertices.as_deref();
            let numbers = numbers.ok_or_else(|| Error::NoVertices(collider.id.clone()))?;
            hull::around(numbers.as_chunks().0.iter().map(|point| point.map(real).into()), matrix)
        }
    };
    Ok(Piece {
        name: collider.id.clone(),
        pose,
        shape,
        sensor: collider.sensor.unwrap_or(false),
        groups: collider.groups.unwrap_or(u32::MAX),
    })
}

/// One shape out of at least one.
fn joined(mut shapes: Vec<Placed>) -> Placed {
    match shapes.len() {
        1 => shapes.remove(0),
        _ => (Pose::IDENTITY, SharedShape::compound(shapes)),
    }
}
