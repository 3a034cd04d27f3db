//! Models that move.

use std::f32::consts::FRAC_1_SQRT_2;

use ngram_model::glam::Mat4;
use ngram_model::rig::Interpolation;
use ngram_model::{Bounds, Model, Part};
use serde_json::json;

use crate::assert_bounds;
use crate::builder::Glb;

fn bounds_at(model: &Model, seconds: f64) -> Option<Bounds> {
    Part::bounds_of(&model.parts_at(seconds), Mat4::IDENTITY)
}

#[test]
fn the_animation_loops_and_leaves_the_pose_at_rest_alone() {
    let mut glb = Glb::triangle();
    assert!(glb.load().unwrap().rig().is_none());
    let values = glb.floats("VEC3", &[[0.0, 0.0, 2.0], [0.0, 0.0, 6.0]]);
    glb.animate(0, "translation", "LINEAR", values);
    let model = glb.load().unwrap();
    assert_bounds(model.bounds(), [0.0; 3], [1.0, 1.0, 0.0]);
    for seconds in [0.5, 2.5, 2e6 + 0.5] {
        assert_bounds(bounds_at(&model, seconds), [0.0, 0.0, 3.0], [1.0, 1.0, 3.0]);
    }
    glb.animate(0, "translation", "STEP", values);
    assert_bounds(bounds_at(&glb.load().unwrap(), 1.9), [0.0, 0.0, 2.0], [1.0, 1.0, 2.0]);
}

#[test]
fn a_skin_follows_its_turning_joint() {
    let mut glb = Glb::triangle();
    glb.skin();
    let values = glb.floats("VEC4", &[[0.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 0.001]]);
    glb.animate(1, "rotation", "LINEAR", values);
    let model = glb.load().unwrap();
    let corner = bounds_at(&model, 0.5).unwrap();
    assert!((corner.max.x - FRAC_1_SQRT_2).abs() < 1e-3 && corner.min.z < -0.7, "{corner:?}");
    assert_eq!((corner.min.y, corner.max.y), (3.0, 4.0));
    let rig = model.rig().unwrap();
    assert_eq!((rig.seconds, &rig.skins[0].joints[..]), (2.0, &[1][..]));
    assert_bounds(rig.bindings[0].mesh.bounds(), [0.0; 3], [1.0, 1.0, 0.0]);
}

#[test]
fn a_spline_of_morph_weights_becomes_straight_pieces() {
    let mut glb = Glb::triangle();
    glb.primitive()["targets"] = json!([{"POSITION": glb.floats("VEC3", &[[0.0, 0.0, 1.0]; 3])}]);
    // Leaves 0 at a slope of 2 a second, and arrives at 1 level.
    let values = glb.floats("SCALAR", &[[0.0], [0.0], [2.0], [0.0], [1.0], [0.0]]);
    glb.animate(0, "weights", "CUBICSPLINE", values);
    let model = glb.load().unwrap();
    assert_eq!(model.rig().unwrap().tracks[0].interpolation, Interpolation::Linear);
    assert_bounds(bounds_at(&model, 1.0), [0.0, 0.0, 1.0], [1.0, 1.0, 1.0]);
    assert_bounds(bounds_at(&model, 0.5), [0.0, 0.0, 0.71875], [1.0, 1.0, 0.71875]);
}

#[test]
fn a_broken_track_costs_only_itself() {
    let mut glb = Glb::triangle();
    let values = glb.floats("VEC3", &[[f32::NAN; 3]; 2]);
    glb.animate(0, "scale", "LINEAR", values);
    let model = glb.load().unwrap();
    assert!(model.rig().is_none() && model.warnings()[0].contains("track of the animation"));
}
