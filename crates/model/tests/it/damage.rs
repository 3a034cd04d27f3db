//! Files that are damaged or too large.

use image::ImageFormat;
use ngram_model::{LoadError, Model, limits};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::builder::{Glb, picture};
use crate::compression::meshopt_triangle;

#[track_caller]
fn assert_refused(reason: &str, damage: impl FnOnce(&mut Glb)) {
    let mut glb = Glb::triangle();
    damage(&mut glb);
    let message = glb.load().unwrap_err().to_string();
    assert!(message.contains(reason), "{message}");
}

/// A file that uses every kind of reference.
fn elaborate() -> Glb {
    let mut glb = Glb::triangle();
    glb.skin();
    glb.texture(&picture(ImageFormat::Png));
    glb.instance(0);
    glb.primitive()["indices"] = glb.bytes("SCALAR", &[[0], [1], [2]]).into();
    glb.primitive()["mode"] = json!(5);
    glb.primitive()["targets"] = json!([{"POSITION": 0}]);
    glb.json["meshes"][0]["weights"] = json!([1]);
    glb.json["bufferViews"][0]["byteStride"] = json!(12);
    glb.json["accessors"][0]["sparse"] = json!({
        "count": 1,
        "indices": {"bufferView": glb.view(&[2]), "byteOffset": 0, "componentType": 5121},
        "values": {"bufferView": 0, "byteOffset": 12},
    });
    let values = glb.floats("VEC4", &[[0.0, 1.0, 0.0, 1.0]; 6]);
    glb.animate(1, "rotation", "CUBICSPLINE", values);
    glb
}

fn numbers(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(numbers).collect(),
        Value::Number(_) => vec![value],
        _ => Vec::new(),
    }
}

pub(crate) fn is_refused_or_measurable(result: Result<Model, LoadError>) -> bool {
    result.ok().is_none_or(|model| {
        model.parts_at(0.7).len() == model.parts().len()
            && model.bounds().is_none_or(|b| b.min.is_finite() && b.max.is_finite())
    })
}

#[test]
fn each_fault_is_named() {
    assert_refused("own ancestor", |glb| glb.json["nodes"][0]["children"] = json!([0]));
    assert_refused("own ancestor", |glb| {
        glb.json = json!({"nodes": [{"children": [1]}, {"children": [2]}, {"children": [0]}]});
    });
    assert_refused("accessor 9 does not exist", |glb| {
        glb.primitive()["attributes"]["POSITION"] = json!(9);
    });
    assert_refused("past the end", |glb| glb.json["accessors"][0]["count"] = json!(6));
    assert_refused("index 3 is out of range", |glb| {
        glb.primitive()["indices"] = glb.bytes("SCALAR", &[[0], [1], [3]]).into();
    });
    assert_refused("needs the file \"mesh.bin\"", |glb| {
        glb.json["buffers"][0]["uri"] = json!("mesh.bin");
    });
    assert_refused("requires KHR_texture_basisu,", |glb| {
        glb.json["extensionsRequired"] = json!(["KHR_texture_transform", "KHR_texture_basisu"]);
    });
    assert_eq!(Model::from_glb(b"<html>").unwrap_err(), LoadError::NotGltf);
}

#[test]
fn a_small_file_cannot_ask_for_much_memory() {
    assert_refused("5000000 vertices;", |glb| {
        glb.primitive()["attributes"]["POSITION"] = glb.zeros(limits::VERTICES + 1).into();
    });
    assert_refused("parts", |glb| {
        let translations = glb.zeros(usize::MAX);
        glb.instance(translations);
    });
    assert_refused("vertices, counting every instance", |glb| {
        glb.primitive()["attributes"]["POSITION"] = glb.zeros(3_000_000).into();
        glb.json["nodes"] = json!(vec![json!({"mesh": 0}); 7]);
        glb.json["scenes"] = json!([]);
    });
    assert_refused("decoded images", |glb| {
        let mut jpeg = picture(ImageFormat::Jpeg);
        let frame = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
        jpeg[frame + 5..][..4].fill(0x3f);
        glb.texture(&jpeg);
    });
    assert_refused("morph targets", |glb| {
        glb.primitive()["attributes"]["POSITION"] = glb.zeros(1_000_000).into();
        glb.primitive()["targets"] = json!(vec![json!({}); 1000]);
        glb.json["nodes"][0]["weights"] = json!([1]);
    });
    assert_refused("values in its animation", |glb| {
        glb.animate(0, "scale", "LINEAR", 0);
        glb.json["accessors"][1]["count"] = json!(u32::MAX);
    });
    assert_refused("JSON objects", |glb| {
        glb.json["nodes"] = json!(vec![[0; 0]; limits::JSON_CONTAINERS]);
    });
    let huge = Model::from_glb(&vec![0; limits::FILE_BYTES + 1]);
    assert!(matches!(huge, Err(LoadError::TooLarge { what: "bytes", .. })));
}

#[test]
fn a_file_cut_anywhere_is_refused_even_if_its_header_agrees() {
    let whole = elaborate().to_bytes();
    assert_eq!(Model::from_glb(&whole).unwrap().parts().len(), 3);
    for length in 0..whole.len() {
        let mut cut = whole.clone();
        assert!(Model::from_glb(&cut[..length]).is_err());
        cut[8..12].copy_from_slice(&(length as u32).to_le_bytes());
        assert!(Model::from_glb(&cut[..length]).is_err());
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn flipped_bits_never_panic(
        glb in prop::sample::select(vec![elaborate(), meshopt_triangle()]),
        flips in prop::collection::vec((any::<Index>(), 0..8u8), 1..4),
    ) {
        let mut bytes = glb.to_bytes();
        for (place, bit) in flips {
            *place.get_mut(&mut bytes) ^= 1 << bit;
        }
        prop_assert!(is_refused_or_measurable(Model::from_glb(&bytes)));
    }

    #[test]
    fn damaged_pictures_never_panic(
        format in prop::sample::select(vec![ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP]),
        (place, bit) in (any::<Index>(), 0..8u8),
    ) {
        let mut bytes = picture(format);
        *place.get_mut(&mut bytes) ^= 1 << bit;
        prop_assert!(is_refused_or_measurable(Model::from_picture(&bytes)));
    }

    #[test]
    fn wrong_numbers_never_panic(
        mut glb in prop::sample::select(vec![elaborate(), meshopt_triangle()]),
        changes in prop::collection::vec(
            (any::<Index>(), prop_oneof![0..8u64, 5120..5127u64, Just(1 << 32), Just(u64::MAX)]),
            1..4,
        ),
    ) {
        for (place, number) in changes {
            **place.get_mut(&mut numbers(&mut glb.json)) = number.into();
        }
        prop_assert!(is_refused_or_measurable(glb.load()));
    }
}
