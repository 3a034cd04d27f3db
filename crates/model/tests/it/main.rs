//! Meshes, files and limits, through the public API.
#![allow(clippy::unwrap_used)]

mod animation;
mod builder;
mod compression;
mod damage;
mod files;
mod glb;
mod leniency;
mod meshes;
mod panoramas;
mod samples;
mod textures;

use ngram_model::Bounds;
use ngram_model::glam::Vec3;

#[track_caller]
fn assert_bounds(bounds: impl Into<Option<Bounds>>, min: [f32; 3], max: [f32; 3]) {
    let (bounds, min, max) = (bounds.into().unwrap(), Vec3::from(min), Vec3::from(max));
    let slack = 1e-4 * min.distance(max);
    assert!(bounds.min.abs_diff_eq(min, slack) && bounds.max.abs_diff_eq(max, slack), "{bounds:?}");
}
