//! Files that break a rule of glTF, and can be shown all the same.

use ngram_model::Model;
use serde_json::json;

use crate::assert_bounds;
use crate::builder::Glb;

/// The triangle shows once and whole, with a warning that has these words, or with none.
#[track_caller]
fn assert_shown(warning: &str, flaw: impl FnOnce(&mut Glb)) {
    let mut glb = Glb::triangle();
    flaw(&mut glb);
    let model = glb.load().unwrap();
    assert_bounds(model.bounds(), [0.0; 3], [1.0, 1.0, 0.0]);
    assert_eq!(model.parts().iter().map(|it| it.mesh.element_count()).sum::<usize>(), 1);
    let warnings = model.warnings().concat();
    assert!(warnings.contains(warning) && warnings.is_empty() == warning.is_empty(), "{warnings}");
}

#[test]
fn harmless_flaws_pass_without_a_word() {
    assert_shown("", |glb| glb.json["accessors"][0]["count"] = json!(3.0));
    assert_shown("", |glb| glb.json["bufferViews"][0]["byteLength"] = json!(40));
    assert_shown("", |glb| glb.json["scene"] = json!(4));
    assert_shown("", |glb| {
        glb.json["nodes"] = json!([{"mesh": 0, "children": null, "name": null, "extras": [1]}]);
    });
    assert_shown("", |glb| {
        glb.json["nodes"] = json!([{"mesh": 0}, {"children": [0]}, {"children": [0]}]);
        glb.json["scenes"][0]["nodes"] = json!([0, 1, 2]);
    });
    for count in [2, 5] {
        assert_shown("", |glb| glb.primitive()["attributes"]["NORMAL"] = glb.zeros(count).into());
    }
}

#[test]
fn what_is_left_out_is_named() {
    assert_shown("image 0 is left out", |glb| glb.texture(b"not a picture"));
    assert_shown("KHR_materials_sheen is not supported", |glb| {
        glb.json["extensionsRequired"] = json!(["KHR_materials_sheen"]);
    });
    assert_shown("ACME_fur is not supported", |glb| {
        glb.json["extensionsUsed"] = json!(["ACME_fur", "KHR_materials_unlit"]);
    });
    assert_shown("part of mesh 0", |glb| {
        let positions = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [f32::NAN; 3]];
        glb.primitive()["attributes"]["POSITION"] = glb.floats("VEC3", &positions).into();
        let indices = [0, 1, 3, 0, 1, 2, 0, 1, 9].map(|index| [index]);
        glb.primitive()["indices"] = glb.bytes("SCALAR", &indices).into();
    });
}

#[test]
fn a_wrong_length_in_the_header_and_bytes_after_the_end_do_no_harm() {
    for length in [0, 30, u32::MAX] {
        let mut bytes = Glb::triangle().to_bytes();
        bytes[8..12].copy_from_slice(&length.to_le_bytes());
        bytes.extend(b"and a trailer");
        assert_eq!(Model::from_glb(&bytes).unwrap().parts().len(), 1);
    }
}
