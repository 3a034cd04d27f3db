//! The geometry, against what arithmetic says of boxes and balls.
#![allow(clippy::unwrap_used)]

mod costs;
mod faults;
mod geometry;

use std::sync::Arc;

use ngram_measure::{Assembly, Budget, Cache, Flaw, Piece, Role, Scene, Scope, Thing};
use ngram_model::{
    Bounds, Material, Mesh, Model, Part, Shape,
    glam::{Mat4, Quat, Vec3},
};

/// Its object is its id up to any full stop.
#[derive(Debug)]
struct Prop(String, Vec<Part>);

impl Thing for Prop {
    fn id(&self) -> &str {
        &self.0
    }

    fn object(&self) -> &str {
        self.0.split('.').next().unwrap()
    }

    fn role(&self) -> Role {
        Role::Still
    }

    fn is_joined_to(&self, _: &Self) -> bool {
        false
    }

    fn bounds(&self) -> Option<Bounds> {
        Part::bounds_of(&self.1, Mat4::IDENTITY)
    }

    fn part_count(&self) -> usize {
        self.1.len()
    }

    fn parts(&self) -> Vec<Part> {
        self.1.clone()
    }

    fn model(&self) -> Option<&Model> {
        None
    }
}

fn part(mesh: impl Into<Arc<Mesh>>, size: impl Into<Vec3>, at: impl Into<Vec3>) -> Part {
    let matrix = Mat4::from_scale_rotation_translation(size.into(), Quat::IDENTITY, at.into());
    Part { mesh: mesh.into(), material: Material::unlit(Vec3::ONE).into(), matrix }
}

fn block(size: impl Into<Vec3>, at: impl Into<Vec3>) -> Part {
    part(Shape::Box.mesh(), size, at)
}

fn posed(pose: Mat4, part: &Part) -> Part {
    Part { matrix: pose * part.matrix, ..part.clone() }
}

/// One mesh of all the parts. A mirrored one faces inwards.
fn merged(parts: &[Part]) -> Mesh {
    let (mut positions, mut indices) = (Vec::new(), Vec::new());
    for Part { mesh, matrix, .. } in parts {
        indices.extend(mesh.indices().iter().map(|index| index + positions.len() as u32));
        positions.extend(mesh.vertices().positions.iter().map(|it| matrix.transform_point3(*it)));
    }
    Mesh::triangles(positions, indices).unwrap()
}

fn assembly(parts: &[Part]) -> Assembly {
    Assembly::new(Piece::all(parts, None, &Cache::default())).unwrap()
}

fn plenty() -> Budget {
    Budget::new(u64::MAX)
}

fn scene(things: impl IntoIterator<Item = (impl Into<String>, Part)>) -> Scene<Prop> {
    let mut scene = Scene::default();
    things.into_iter().for_each(|(id, part)| scene.insert(Prop(id.into(), vec![part])));
    scene
}

/// Each fault as `kind id millimetres`, in order of that.
fn faults(things: &[(&str, Part)]) -> Vec<String> {
    let scene = scene(things.iter().cloned());
    let inspection = scene.inspect(things.iter().map(|(id, _)| *id), &[], Scope::Parts, &plenty());
    assert!(inspection.complete);
    let mut faults = Vec::from_iter(inspection.faults.iter().map(|fault| {
        let kind = match fault.flaw {
            Flaw::Floating { .. } => "floating",
            Flaw::Overlap(_) => "overlap",
            Flaw::BelowFloor => "below",
            Flaw::Buried(_) => "buried",
            Flaw::Inverted { wholly: true } => "inverted",
            Flaw::Inverted { wholly: false } => "mixed",
        };
        format!("{kind} {} {}", fault.spot.thing.0, (fault.metres * 1e3).round())
    }));
    faults.sort();
    faults
}
