//! Light units, shadows and the ground.

use std::f32::consts::PI;

use ngram_model::glam::Vec3;
use ngram_model::{Material, Shape};
use ngram_render::{
    Backdrop, Camera, DirectionalLight, HemisphereLight, PointLight, Projection, Scene,
};

use crate::stage::*;

fn sun(direction: Vec3) -> DirectionalLight {
    DirectionalLight { direction, color: Vec3::ONE, intensity: PI, shadows: true }
}

fn grey_wall() -> Scene {
    in_the_dark([wall(Material::new(Vec3::splat(0.18), 0.0, 1.0), 0.0)])
}

#[test]
fn a_grey_card_is_mid_grey_under_each_kind_of_light() {
    let mut scenes = [(); 4].map(|()| grey_wall());
    scenes[0].rig.directional.push(sun(Vec3::Z));
    scenes[1].rig.ambient = Vec3::splat(PI);
    scenes[2].rig.hemisphere =
        HemisphereLight { sky: Vec3::ONE, ground: Vec3::ZERO, intensity: 2.0 * PI };
    scenes[3].point_lights.push(PointLight {
        position: Vec3::Z * 2.0,
        color: Vec3::ONE,
        intensity: 4.0 * PI,
        range: 0.0,
    });
    // ACES takes 0.18 / 0.6 to 0.213, which is 127 in sRGB. Soft light adds a faint sheen.
    for (scene, grey) in scenes.iter().zip([127, 131, 131, 127]) {
        assert_close(at(&front(scene), 50, 50), [grey; 3]);
    }
    scenes[0].rig.exposure = 2.0;
    assert!(at(&front(&scenes[0]), 50, 50)[0] > 165);
}

#[test]
fn a_lamp_lights_nothing_beyond_its_range() {
    let mut scene = grey_wall();
    scene.point_lights.push(PointLight {
        position: Vec3::Z * 0.3,
        color: Vec3::X,
        intensity: 1.0,
        range: 0.8,
    });
    let picture = front(&scene);
    assert!(at(&picture, 50, 50)[0] > at(&picture, 70, 50)[0] && at(&picture, 70, 50)[0] > 20);
    assert_eq!(at(&picture, 90, 50), BLACK);
}

#[test]
fn a_small_subject_in_a_big_world_casts_a_sharp_shadow() {
    let pebble = place(Shape::Box, Material::default(), [0.0, 0.005, 0.0], [0.01; 3]);
    let land = place(Shape::Box, Material::default(), [0.0, -0.5, 0.0], [1000.0, 1.0, 1000.0]);
    let mut scene = in_the_dark([pebble.clone(), land]);
    scene.focus = Some(pebble.bounds());
    scene.rig.directional.push(sun(Vec3::new(-1.0, 1.0, 0.0)));
    let above =
        Camera::look_at(Vec3::Y, Vec3::ZERO, Projection::Orthographic { half_height: 0.025 });
    let picture = shoot(&scene, above);
    assert_eq!([at(&picture, 62, 50), at(&picture, 77, 50)], [BLACK; 2]);
    assert!(
        [(82, 50), (70, 38), (30, 50), (50, 50)].iter().all(|&(x, y)| at(&picture, x, y)[0] > 190)
    );
}

#[test]
fn a_ball_does_not_shade_its_own_lit_side() {
    let mut scene = Scene::new(vec![place(Shape::Sphere, Material::default(), [0.0; 3], [1.8; 3])]);
    let shadowed = front(&scene);
    scene.items[0].casts_shadow = false;
    for (&with, &without) in shadowed.pixels().iter().zip(front(&scene).pixels()) {
        assert!(with[0].abs_diff(without[0]) < 10, "{with:?} against {without:?}");
    }
}

#[test]
fn the_ground_has_lines_a_metre_apart_catches_shadows_and_hides_nothing() {
    let ball = |center| place(Shape::Sphere, glowing(RED), center, [0.3; 3]);
    let mut scene = in_the_dark([ball([-0.5, 1.0, -0.5]), ball([-0.5, -1.0, 0.5])]);
    scene.rig.backdrop = Backdrop::Flat(Vec3::ONE);
    scene.rig.directional.push(sun(Vec3::new(-1.0, 1.0, 0.0)));
    scene.ground = true;
    let picture = from(&scene, Vec3::Y * 5.0);
    assert_eq!([at(&picture, 75, 75), at(&picture, 25, 75)], [WHITE, RED]);
    assert!(
        [(0, 90), (50, 90), (99, 90), (90, 50)].iter().all(|&(x, y)| at(&picture, x, y)[0] < 240)
    );
    assert!(at(&picture, 75, 25)[0] < 200);

    scene.items = vec![place(Shape::Box, glowing(RED), [0.0, -0.5, 0.0], [9.0, 1.0, 9.0])];
    assert_eq!(count(&from(&scene, Vec3::ONE * 5.0), RED), 10_000);
}

#[test]
fn a_mirror_shows_soft_light_with_a_sharp_horizon() {
    let chrome = place(Shape::Sphere, Material::new(Vec3::ONE, 1.0, 0.0), [0.0; 3], [2.0; 3]);
    let mut scene = in_the_dark([chrome]);
    scene.rig.hemisphere = HemisphereLight { sky: Vec3::X, ground: Vec3::Z, intensity: 1.0 };
    let picture = front(&scene);
    let ([red, _, no_blue], [no_red, _, blue]) = (at(&picture, 50, 46), at(&picture, 50, 54));
    assert!(red.min(blue) > 120 && no_red.max(no_blue) < 40, "{red} {no_blue} {no_red} {blue}");
}
