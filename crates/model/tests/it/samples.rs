//! Public sample models, from the folder that `NGRAM_SAMPLE_MODELS` names.

use std::env::var_os;
use std::path::Path;

use ngram_model::{LoadError, Model, NodeError};

use crate::assert_bounds;

/// `None` if there are no samples, which is allowed outside CI.
fn sample(name: &str) -> Option<Result<Model, LoadError>> {
    let folder = var_os("NGRAM_SAMPLE_MODELS");
    assert!(folder.is_some() || var_os("CI").is_none(), "CI must set NGRAM_SAMPLE_MODELS");
    Some(Model::from_glb(&std::fs::read(Path::new(&folder?).join(format!("{name}.glb"))).unwrap()))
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
        ("GlassTable", [-0.99, 0.0001, -1.8], [0.99, 1.2521, 1.8]),
        ("AlienMirroredUnicode", [-0.2416, 0.0, -0.13], [0.2416, 0.8432, 0.2]),
    ];
    for (name, min, max) in expected {
        let Some(model) = sample(name) else { return };
        assert_bounds(model.unwrap().bounds(), min, max);
    }
}

#[test]
fn names_in_any_script_are_kept() {
    let Some(model) = sample("AlienMirroredUnicode").map(Result::unwrap) else { return };
    assert!(!model.parts_of("👽 [pied]").unwrap().is_empty());
    assert!(model.names().any(|name| name == "宇宙人 tête.001"));
    assert!(matches!(model.node("bras / левый"), Err(NodeError::Ambiguous { count: 2, .. })));
}
