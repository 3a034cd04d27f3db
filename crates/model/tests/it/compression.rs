//! Meshopt and quantised data. Draco is among the samples.

use ngram_model::glam::Vec3;
use serde_json::{Value, json};

use crate::assert_bounds;
use crate::builder::Glb;

/// Adds an accessor whose data is compressed, and otherwise lies in a buffer that is not there.
fn packed(glb: &mut Glb, bytes: &[u8], mut how: Value, mut accessor: Value) -> Value {
    let view = glb.view(bytes);
    for field in ["buffer", "byteOffset", "byteLength"] {
        how[field] = glb.json["bufferViews"][view][field].clone();
    }
    glb.json["buffers"] = json!([{}, {"uri": "fallback.bin"}]);
    (accessor["bufferView"], accessor["count"]) = (view.into(), how["count"].clone());
    glb.json["bufferViews"][view] = json!({
        "buffer": 1,
        "byteStride": how["byteStride"],
        "extensions": {"EXT_meshopt_compression": how},
    });
    glb.push("accessors", accessor).into()
}

/// A triangle whose positions are shorts that its node scales, and whose normals are folded.
pub(crate) fn meshopt_triangle() -> Glb {
    let mut glb = Glb::triangle();
    glb.json["extensionsRequired"] = json!(["EXT_meshopt_compression", "KHR_mesh_quantization"]);
    glb.json["nodes"][0]["scale"] = json!([0.01, 0.01, 0.01]);
    let positions: [[i16; 4]; 3] = [[-100, 0, 0, 0], [300, 0, 0, 0], [0, 200, 50, 0]];
    glb.primitive()["attributes"]["POSITION"] = packed(
        &mut glb,
        &meshopt::encode_vertex_buffer(&positions).unwrap(),
        json!({"mode": "ATTRIBUTES", "count": 3, "byteStride": 8}),
        json!({"type": "VEC3", "componentType": 5122}),
    );
    glb.primitive()["attributes"]["NORMAL"] = packed(
        &mut glb,
        &meshopt::encode_vertex_buffer(&[[0_i8, 0, 127, 0], [127, 0, 127, 0], [127, 127, 127, 0]])
            .unwrap(),
        json!({"mode": "ATTRIBUTES", "filter": "OCTAHEDRAL", "count": 3, "byteStride": 4}),
        json!({"type": "VEC3", "componentType": 5120, "normalized": true}),
    );
    glb.primitive()["indices"] = packed(
        &mut glb,
        &meshopt::encode_index_buffer(&[0, 1, 2], 3).unwrap(),
        json!({"mode": "TRIANGLES", "count": 3, "byteStride": 2}),
        json!({"type": "SCALAR", "componentType": 5123}),
    );
    glb
}

#[test]
fn meshopt_views_are_decoded_and_their_fallback_is_not_needed() {
    let glb = meshopt_triangle();
    assert!(ngram_model::Gltf::parse(glb.to_bytes()).unwrap().wanted().is_empty());
    let model = glb.load().unwrap();
    assert_bounds(model.bounds(), [-1.0, 0.0, 0.0], [3.0, 2.0, 0.5]);
    assert_eq!(model.parts()[0].mesh.vertices().normals, [Vec3::Z, Vec3::X, Vec3::NEG_Z]);
    assert_eq!(model.parts()[0].mesh.indices(), [0, 1, 2]);
}

#[test]
fn a_view_that_inflates_past_the_limit_is_refused() {
    let mut glb = meshopt_triangle();
    glb.json["bufferViews"][1]["extensions"]["EXT_meshopt_compression"]["count"] = json!(1 << 30);
    assert!(glb.load().unwrap_err().to_string().contains("bytes once decompressed"));
}
