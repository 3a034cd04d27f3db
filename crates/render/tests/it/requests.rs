//! Output, cancellation and bad input.

use std::sync::atomic::{AtomicBool, Ordering};

use ngram_model::glam::{Mat4, Vec3};
use ngram_model::{Bounds, Material, Shape};
use ngram_render::{Item, Picture, PointLight, RenderError, Scene, Style, View, render};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::stage::*;

fn view_from(z: f32, size: u32) -> View {
    View::square(perspective(Vec3::Z * z, Vec3::ZERO), size)
}

#[test]
fn jpegs_come_in_the_order_of_their_views() {
    let scene = in_the_dark([wall(glowing(RED), 0.1), wall(glowing(BLUE), -0.1)]);
    let jpegs = render(&scene, &[view_from(1.0, 40), view_from(-1.0, 25)], &AtomicBool::new(false))
        .and_then(|pictures| Picture::to_jpegs(&pictures));
    for (jpeg, (size, color)) in jpegs.unwrap().iter().zip([(40, RED), (25, BLUE)]) {
        let image = image::load_from_memory(jpeg).unwrap().into_rgb8();
        assert_eq!(image.dimensions(), (size, size));
        assert_close(image[(12, 12)].0, color);
    }
}

#[test]
fn cancelling_ends_a_render_that_would_take_minutes() {
    let scene = in_the_dark(vec![wall(glowing(RED), 0.0); 20_000]);
    let cancel = AtomicBool::new(false);
    std::thread::scope(|threads| {
        let rendering =
            threads.spawn(|| render(&scene, &[view_from(1.0, View::MAX_SIDE)], &cancel));
        // A render of its own gives the other time to get going.
        rayon::ThreadPoolBuilder::new()
            .build()
            .unwrap()
            .install(|| front(&Scene::new(vec![wall(glowing(RED), 0.0)])));
        cancel.store(true, Ordering::Relaxed);
        assert_eq!(rendering.join().unwrap(), Err(RenderError::Cancelled));
    });
}

#[test]
fn impossible_requests_are_refused() {
    let mut scene = Scene::default();
    let refusal =
        |scene: &Scene, view| render(scene, &[view], &AtomicBool::new(false)).unwrap_err();
    assert_eq!(refusal(&scene, view_from(1.0, 0)), RenderError::Size(0, 0));
    assert_eq!(refusal(&scene, view_from(1.0, 5000)), RenderError::Size(5000, 5000));
    assert_eq!(refusal(&scene, view_from(f32::NAN, 8)), RenderError::Camera(0));
    scene.point_lights =
        vec![PointLight { position: Vec3::Y, color: Vec3::ONE, intensity: 1.0, range: 1.0 }; 65];
    assert_eq!(refusal(&scene, view_from(1.0, 8)), RenderError::TooManyLights(65));
}

fn awkward_number() -> impl Strategy<Value = f32> {
    let extremes = vec![0.0, 0.0, 1e-30, 1e-6, 1e4, -1e12, 1e18, f32::MAX, f32::INFINITY, f32::NAN];
    prop_oneof![8 => -2.0f32..2.0, 1 => prop::sample::select(extremes)]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_numbers_give_a_picture(
        columns in prop::array::uniform12(awkward_number()),
        [roughness, opacity, transmission, focus] in prop::array::uniform4(awkward_number()),
        shape in prop::sample::select(&Shape::ALL[..]),
        style in prop::sample::select(vec![Style::Scene, Style::Studio, Style::Wireframe]),
    ) {
        let material = Material { transmission, ..Material::new(Vec3::ONE, 0.5, roughness).with_opacity(opacity) };
        let matrix = Mat4::from(ngram_model::glam::Affine3A::from_cols_array(&columns));
        let mut scene = Scene::new(vec![Item::new(shape.mesh(), material, matrix)]);
        (scene.style, scene.ground) = (style, true);
        scene.focus = Some(Bounds::from_center_size(Vec3::ZERO, Vec3::splat(focus)));
        prop_assert_eq!(shoot(&scene, perspective(Vec3::ONE, Vec3::ZERO)).pixels().len(), 10_000);
    }
}
