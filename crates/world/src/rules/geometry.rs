//! Which arrays each shape takes.

use ngram_protocol::{
    wire::{Failure, FailureCode},
    world::{Geometry, GeometryPatch, Kind, Shape},
};

use crate::refusal::invalid;

/// Merges `given` in. Old arrays that the new shape has no use for are dropped.
pub(super) fn merge(old: &mut Geometry, kind: Kind, given: GeometryPatch) -> Result<(), Failure> {
    let shape = given.shape.unwrap_or(old.shape);
    let (takes_vertices, takes_indices) =
        (matches!(shape, Shape::Mesh | Shape::Line), shape == Shape::Mesh);
    *old = Geometry {
        shape,
        size: given.size.unwrap_or(old.size),
        vertices: given.vertices.or(old.vertices.take().filter(|_| takes_vertices)),
        indices: given.indices.or(old.indices.take().filter(|_| takes_indices)),
        instances: given.instances.or(old.instances.take()),
    };

    if kind == Kind::Asset && *old != Geometry::default() {
        let message = "An asset takes its form from its file. Size it with asset.fit or \
            transform.scale.";
        return Err(Failure::new(FailureCode::InvalidArgument, message));
    }
    if kind != Kind::Shape && takes_vertices {
        return invalid("shape", "Only an entity of kind \"shape\" can be a mesh or a line.");
    }
    if kind != Kind::Shape && old.instances.is_some() {
        return invalid("instances", "Only an entity of kind \"shape\" can have instances.");
    }
    match (&old.vertices, takes_vertices) {
        (None, true) => return invalid("vertices", "A mesh or a line needs vertices."),
        (Some(_), false) => {
            return invalid("vertices", "Vertices need \"shape\": \"mesh\" or \"line\".");
        }
        (Some(vertices), true) => triples("vertices", vertices.len())?,
        (None, false) => {}
    }
    match (&old.indices, takes_indices) {
        (None, true) => invalid("indices", "A mesh needs indices, three for each triangle."),
        (Some(_), false) => invalid("indices", "Indices need \"shape\": \"mesh\"."),
        (Some(indices), true) => triples("indices", indices.len()),
        (None, false) => Ok(()),
    }
}

pub(super) fn triples(field: &str, count: usize) -> Result<(), Failure> {
    if count.is_multiple_of(3) {
        return Ok(());
    }
    invalid(field, format!("The {field} come in threes, and there are {count} numbers."))
}

/// Checks that every index names a vertex. It reads them all, so an edit does it once, at its end.
pub(crate) fn check_indices(geometry: &Geometry) -> Result<(), Failure> {
    let (Some(vertices), Some(indices)) = (&geometry.vertices, &geometry.indices) else {
        return Ok(());
    };
    let count = vertices.len() / 3;
    match indices.iter().enumerate().find(|(_, index)| **index as usize >= count) {
        Some((place, index)) => invalid(
            &format!("geometry.indices[{place}]"),
            format!("There is no vertex {index}: the mesh has {count}, counted from 0."),
        ),
        None => Ok(()),
    }
}
