//! Primitives, custom meshes and their bounds.

use std::f32::consts::{FRAC_PI_4, PI};

use ngram_model::glam::{Mat4, Vec3};
use ngram_model::{Mesh, MeshError, Shape};

use crate::assert_bounds;

#[test]
fn primitives_have_their_size_and_volume_and_face_outwards() {
    let torus = 2.0 * PI * PI * 0.35 * 0.15 * 0.15;
    let expected =
        [(0.5, 1.0), (0.5, PI / 6.0), (0.5, PI / 4.0), (0.5, PI / 12.0), (0.15, torus), (0.0, 0.0)];
    for (shape, (depth, volume)) in Shape::ALL.into_iter().zip(expected) {
        let mesh = shape.mesh();
        assert_bounds(mesh.bounds(), [-0.5, -0.5, -depth], [0.5, 0.5, depth]);
        let mut enclosed = 0.0;
        for triangle in mesh.indices().as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|index| mesh.vertices().positions[index as usize]);
            let facing = (b - a).cross(c - a).normalize();
            assert!(facing.dot(mesh.vertices().normals[triangle[0] as usize]) > 0.9, "{shape:?}");
            enclosed += a.dot(b.cross(c)) / 6.0;
        }
        assert!((enclosed - volume).abs() <= 0.04 * volume, "{shape:?} holds {enclosed}");
    }
}

#[test]
fn a_turned_sphere_is_no_larger_though_its_turned_box_is() {
    let (sphere, turn) = (Shape::Sphere.mesh(), Mat4::from_rotation_y(FRAC_PI_4));
    assert_bounds(sphere.bounds_under(turn), [-0.5; 3], [0.5; 3]);
    assert!(sphere.bounds().transformed(turn).size().x > 1.41);
}

#[test]
fn custom_meshes_get_normals_and_are_checked() {
    let points = || vec![Vec3::ZERO, Vec3::X, Vec3::Y];
    assert_eq!(Mesh::triangles(points(), vec![0, 1, 2]).unwrap().vertices().normals, [Vec3::Z; 3]);
    assert_eq!(Mesh::polyline(points()).unwrap().indices(), [0, 1, 1, 2]);
    assert_eq!(
        Mesh::triangles(points(), vec![0, 1]),
        Err(MeshError::Incomplete { indices: 2, corners: 3 })
    );
    assert_eq!(Mesh::polyline(vec![Vec3::ZERO]), Err(MeshError::Empty));
    assert_eq!(Mesh::polyline(vec![Vec3::ZERO, Vec3::NAN]), Err(MeshError::NotFinite(1)));
}
