//! Silhouettes, occlusion and clipping.

use std::f32::consts::PI;

use ngram_model::glam::{Mat4, Vec3};
use ngram_model::{Material, Mesh, Shape, Topology, Vertices};
use ngram_render::{Framing, Item};

use crate::stage::*;

#[test]
fn each_primitive_covers_the_area_of_its_outline() {
    let areas = [1.0, PI / 4.0, 1.0, 0.5, PI * (0.25 - 0.04), 1.0];
    for (shape, area) in Shape::ALL.into_iter().zip(areas) {
        let seen = redness(&front(&in_the_dark([place(shape, glowing(RED), [0.0; 3], [1.0; 3])])));
        assert!((seen / 2500.0 - area).abs() < 0.01, "{shape:?} covers {seen} pixels");
    }
}

#[test]
fn a_blade_thinner_than_a_pixel_shows_unbroken() {
    let picture =
        front(&in_the_dark([place(Shape::Box, glowing(RED), [0.01, 0.0, 0.0], [0.01, 2.0, 1.0])]));
    (0..100).for_each(|y| assert_close(at(&picture, 50, y), [128, 0, 0]));
}

#[test]
fn a_thin_gap_decides_what_is_in_front_at_any_scale() {
    for (size, orthographic) in [(0.01, false), (1000.0, false), (0.01, true), (1000.0, true)] {
        let sheet = |color, z| place(Shape::Plane, glowing(color), [0.0, 0.0, z * size], [size; 3]);
        for items in
            [[sheet(RED, -1e-4), sheet(GREEN, 0.0)], [sheet(GREEN, 0.0), sheet(RED, -1e-4)]]
        {
            let framing = Framing { orthographic, ..Framing::of(items[0].bounds()) };
            let picture =
                shoot(&in_the_dark(items), framing.camera(Vec3::new(1.0, 0.5, 1.0), None));
            assert!(count(&picture, GREEN) > 1000 && redness(&picture) < 2.0, "{size} m");
        }
    }
}

#[test]
fn a_floor_that_passes_under_the_camera_ends_at_the_horizon() {
    let scene =
        in_the_dark([place(Shape::Box, glowing(RED), [0.0, -0.5, 0.0], [2000.0, 1.0, 2000.0])]);
    let picture = shoot(&scene, perspective(Vec3::Y * 0.01, Vec3::new(3.0, 0.01, -7.0)));
    assert_eq!([count(&picture, RED), count(&picture, BLACK)], [5000; 2]);
    assert_eq!(at(&picture, 0, 99), RED);
}

#[test]
fn from_inside_a_shape_every_sample_is_covered_exactly_once() {
    for shape in [Shape::Box, Shape::Sphere, Shape::Cylinder] {
        for (opacity, color) in [(1.0, RED), (0.4, [102, 0, 0])] {
            let scene =
                in_the_dark([place(shape, glowing(RED).with_opacity(opacity), [0.0; 3], [1.0; 3])]);
            let picture = shoot(&scene, perspective(Vec3::new(0.1, -0.2, 0.3), Vec3::ONE * -0.5));
            assert_eq!(count(&picture, color), 10_000, "{shape:?}");
        }
    }
}

#[test]
fn a_single_sided_surface_shows_only_from_its_front_even_mirrored() {
    for mirror in [1.0, -1.0] {
        let material = Material { double_sided: false, ..glowing(RED) };
        let scene = in_the_dark([place(Shape::Plane, material, [0.0; 3], [mirror, 1.0, 1.0])]);
        assert_eq!([1.0, -1.0].map(|z| count(&from(&scene, Vec3::Z * z), RED)), [2500, 0]);
    }
    assert_eq!(count(&from(&in_the_dark([wall(glowing(RED), 0.0)]), Vec3::NEG_Z), RED), 10_000);
}

#[test]
fn lines_and_points_are_hidden_by_surfaces_but_an_overlay_is_not() {
    let line = |y| {
        Mesh::polyline(vec![Vec3::new(-900.0, y, 0.0), Vec3::new(900.0, y, 0.0)]).unwrap().into()
    };
    let dot = Vertices { positions: vec![Vec3::new(0.81, 0.81, 0.0)], ..Vertices::default() };
    let mut scene = in_the_dark([
        place(Shape::Box, glowing(RED), [0.0; 3], [1.0; 3]),
        Item::new(line(0.21), glowing(GREEN), Mat4::IDENTITY),
        Item::new(
            Mesh::new(Topology::Points, dot, vec![0]).unwrap().into(),
            glowing(WHITE),
            Mat4::IDENTITY,
        ),
    ]);
    scene.outline(line(-0.21), Mat4::IDENTITY, Vec3::Z);
    let picture = front(&scene);
    let seen = [(5, 39), (50, 39), (50, 60), (90, 9)].map(|(x, y)| at(&picture, x, y));
    assert_eq!(seen, [GREEN, RED, BLUE, WHITE]);
}
