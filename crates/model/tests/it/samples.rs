//! Public sample models, from the folder that `NGRAM_SAMPLE_MODELS` names.

use std::env::var_os;
use std::path::Path;

use ngram_model::glam::Mat4;
use ngram_model::{LoadError, Model, NodeError, Part};

use crate::assert_bounds;
use crate::damage::is_refused_or_measurable;

/// `None` if there are no samples, which is allowed outside CI.
fn file(name: &str) -> Option<Vec<u8>> {
    let folder = var_os("NGRAM_SAMPLE_MODELS");
    assert!(folder.is_some() || var_os("CI").is_none(), "CI must set NGRAM_SAMPLE_MODELS");
    Some(std::fs::read(Path::new(&folder?).join(format!("{name}.glb"))).unwrap())
}

fn sample(name: &str) -> Option<Result<Model, LoadError>> {
    Some(Model::from_glb(&file(name)?))
}

#[test]
fn bounds_agree_with_three_js() {
    // From `Box3.setFromObject(scene, true)` in three.js 0.188.
    let expected = [
        ("Fox", [-12.5927, -0.1217, -88.095], [12.5927, 78.9072, 66.6249]),
        ("AlphaBlendModeTest", [-4.3, -0.1, -0.75], [4.3, 2.2995, 0.55]),
        ("SimpleInstancing", [-1.6667, -1.6667, -1.6667], [12.7317, 12.7317, 12.7317]),
        ("PrimitiveModeNormalsTest", [-10.0, -7.0, -1.5], [10.0, 7.0, 1.5]),
        ("SimpleSparseAccessor", [0.0, 0.0, 0.0], [6.0, 4.0, 0.0]),
        ("CarbonSphereDraco", [-7.1383, -6.3652, -6.9434], [6.8653, 7.2895, 6.9431]),
        ("GlassTable", [-0.99, 0.0001, -1.8], [0.99, 1.2521, 1.8]),
        ("AlienMirroredUnicode", [-0.2416, 0.0, -0.13], [0.2416, 0.8432, 0.2]),
    ];
    for (name, min, max) in expected {
        let Some(model) = sample(name) else { return };
        assert_bounds(model.unwrap().bounds(), min, max);
    }
}

#[test]
fn a_skin_in_motion_agrees_with_three_js() {
    let Some(fox) = sample("Fox").map(Result::unwrap) else { return };
    let bounds = Part::bounds_of(&fox.parts_at(1.0), Mat4::IDENTITY);
    // From the same, after `AnimationMixer.setTime(1)`.
    assert_bounds(bounds, [-11.5972, -0.1309, -83.311], [22.2052, 76.6942, 63.7019]);
}

#[test]
fn damaged_draco_data_never_panics() {
    let Some(whole) = file("CarbonSphereDraco") else { return };
    let start = whole.windows(5).position(|it| it == b"DRACO").unwrap();
    // The counts are at the start of a stream, and the rest is spread through it.
    for place in (5..24).chain((1..12).map(|step| step * 27_011)) {
        let mut bytes = whole.clone();
        bytes[start + place] ^= 0xa5;
        assert!(is_refused_or_measurable(Model::from_glb(&bytes)));
    }
}

#[test]
fn names_in_any_script_are_kept() {
    let Some(model) = sample("AlienMirroredUnicode").map(Result::unwrap) else { return };
    assert!(!model.parts_of("👽 [pied]").unwrap().is_empty());
    assert!(model.names().any(|name| name == "宇宙人 tête.001"));
    assert!(matches!(model.node("bras / левый"), Err(NodeError::Ambiguous { count: 2, .. })));
}
