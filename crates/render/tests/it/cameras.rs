//! Framing, and which way is up.

use std::sync::atomic::AtomicBool;

use ngram_model::Shape;
use ngram_model::glam::Vec3;
use ngram_render::{Framing, Side, View, orbit_direction, render};

use crate::stage::*;

#[test]
fn each_side_has_its_right_and_up() {
    let framing = Framing { center: Vec3::new(1.0, 2.0, 3.0), radius: 1.0, orthographic: false };
    for (side, right, up) in [
        (Side::Front, Vec3::X, Vec3::Y),
        (Side::Back, Vec3::NEG_X, Vec3::Y),
        (Side::Right, Vec3::NEG_Z, Vec3::Y),
        (Side::Left, Vec3::Z, Vec3::Y),
        (Side::Top, Vec3::X, Vec3::NEG_Z),
        (Side::Bottom, Vec3::X, Vec3::Z),
    ] {
        let marker = |color, way: Vec3| {
            place(Shape::Sphere, glowing(color), (framing.center + way * 0.7).into(), [0.3; 3])
        };
        let camera = framing.camera(side.direction(), None);
        let picture = shoot(&in_the_dark([marker(RED, right), marker(GREEN, up)]), camera);
        assert_eq!([at(&picture, 79, 50), at(&picture, 50, 21)], [RED, GREEN], "{side:?}");
        assert!((camera.position.distance(framing.center) - 3.275).abs() < 0.001);
    }
}

#[test]
fn an_orbit_starts_at_the_front_and_turns_to_the_right() {
    assert!(orbit_direction(0.0, 0.0).abs_diff_eq(Vec3::Z, 1e-6));
    assert!(orbit_direction(90.0 + 360e9, 0.0).abs_diff_eq(Vec3::X, 1e-6));
    assert!(orbit_direction(33.0, 90.0).abs_diff_eq(Vec3::Y, 1e-6));
}

#[test]
fn a_wide_picture_shows_more_and_stretches_nothing() {
    let scene = in_the_dark([place(Shape::Sphere, glowing(RED), [0.0; 3], [1.0; 3])]);
    let square = View::square(perspective(Vec3::Z * 2.0, Vec3::ZERO), 75);
    let pictures =
        render(&scene, &[square, View { width: 201, ..square }], &AtomicBool::new(false)).unwrap();
    assert!((redness(&pictures[0]) - redness(&pictures[1])).abs() < 2.0);
    assert_eq!((pictures[1].width(), at(&pictures[1], 100, 37)), (201, RED));
}
