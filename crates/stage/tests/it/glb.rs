//! Writes small models.

use serde_json::{Value, json};

pub(crate) const RED: usize = 0;
pub(crate) const GREEN: usize = 1;

/// One unlit square for each `(name, x, colour)`: a metre wide, centred on x and facing +Z.
pub(crate) fn squares(squares: &[(&str, f32, usize)]) -> Vec<u8> {
    let (json, binary) = document(squares);
    let chunk =
        |kind: &[u8], data: &[u8]| [&(data.len() as u32).to_le_bytes(), kind, data].concat();
    let body = [chunk(b"JSON", json.to_string().as_bytes()), chunk(b"BIN\0", &binary)].concat();
    [b"glTF\x02\0\0\0", &(body.len() as u32 + 12).to_le_bytes()[..], &body].concat()
}

/// One square as a glTF document that names its buffer `uri`, and that buffer.
pub(crate) fn square_beside(uri: &str) -> (String, Vec<u8>) {
    let (mut json, binary) = document(&[("A", 0.0, RED)]);
    json["buffers"][0]["uri"] = uri.into();
    (json.to_string(), binary)
}

fn document(squares: &[(&str, f32, usize)]) -> (Value, Vec<u8>) {
    let corners = [[-0.5, -0.5, 0.0], [0.5, -0.5, 0.0], [-0.5, 0.5, 0.0], [0.5, 0.5, 0.0_f32]];
    let binary: Vec<_> = corners.as_flattened().iter().flat_map(|n| n.to_le_bytes()).collect();
    let node = |(name, x, mesh): &_| json!({"name": name, "mesh": mesh, "translation": [x, 0, 0]});
    let mesh =
        |it| json!({"primitives": [{"attributes": {"POSITION": 0}, "mode": 5, "material": it}]});
    let unlit = |color: [u8; 4]| {
        let extensions = json!({"KHR_materials_unlit": {}});
        json!({"pbrMetallicRoughness": {"baseColorFactor": color}, "extensions": extensions})
    };
    let json = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": (0..squares.len()).collect::<Value>()}],
        "nodes": squares.iter().map(node).collect::<Value>(),
        "meshes": [mesh(RED), mesh(GREEN)],
        "materials": [unlit([1, 0, 0, 1]), unlit([0, 1, 0, 1])],
        "accessors": [{"bufferView": 0, "type": "VEC3", "componentType": 5126, "count": 4}],
        "bufferViews": [{"buffer": 0, "byteLength": binary.len()}],
        "buffers": [{"byteLength": binary.len()}],
    });
    (json, binary)
}
