//! Sound files.

use std::sync::Arc;

use base64::Engine;
use image::ImageFormat;
use ngram_model::glam::{Mat4, Vec2, Vec3, Vec4};
use ngram_model::{AlphaMode, NodeError, Part, Topology, Wrap};
use serde_json::json;

use crate::assert_bounds;
use crate::builder::{Glb, picture};

#[test]
fn a_node_is_found_by_its_authored_name_with_its_descendants() {
    let mut glb = Glb::triangle();
    glb.json["nodes"] = json!([
        {"name": "Sword", "children": [1, 3]},
        {"name": "Hilt.001 [左]", "mesh": 0, "children": [2], "scale": [-1, 1, 1]},
        {"name": "Gem", "mesh": 0, "translation": [2, 0, 0]},
        {"name": "Gem", "mesh": 0, "translation": [0, 7, 0]},
    ]);
    let model = glb.load().unwrap();
    let hilt = model.parts_of("Hilt.001 [左]").unwrap();
    assert_bounds(Part::bounds_of(hilt, Mat4::IDENTITY), [-3.0, 0.0, 0.0], [0.0, 1.0, 0.0]);
    assert!(Arc::ptr_eq(&hilt[0].mesh, &hilt[1].mesh));
    assert_eq!(model.parts_of("Sword").unwrap().len(), 3);
    assert_eq!(model.node("sword"), Err(NodeError::Missing("sword".into())));
    let ambiguous = model.node("Gem").unwrap_err().to_string();
    assert!(ambiguous.contains("Sword > Hilt.001 [左] > Gem, Sword > Gem"), "{ambiguous}");
    assert_bounds(
        model.bounds_under(model.normalizing_matrix()),
        [-0.25, -0.5, 0.0],
        [0.25, 0.5, 0.0],
    );
}

#[test]
fn a_node_is_intended_if_it_or_an_ancestor_says_so() {
    let mut glb = Glb::triangle();
    glb.json["nodes"] = json!([
        {"children": [1, 3], "extras": {"intended": 0}},
        {"children": [2], "extras": {"intended": "it hovers"}},
        {"extras": {"intended": false}},
        {"extras": "intended"},
    ]);
    let intended: Vec<_> = glb.load().unwrap().nodes().iter().map(|it| it.intended).collect();
    assert_eq!(intended, [false, true, true, false]);
}

#[test]
fn an_empty_scene_is_a_model_without_bounds() {
    let mut glb = Glb::triangle();
    glb.json = json!({"scenes": [{"name": "Scene"}]});
    assert_eq!(glb.load().unwrap().bounds(), None);
}

#[test]
fn a_chain_of_a_hundred_thousand_nodes_loads() {
    let mut glb = Glb::triangle();
    glb.json["nodes"] =
        (1..100_000).map(|next| json!({"children": [next]})).chain([json!({"mesh": 0})]).collect();
    assert_eq!(glb.load().unwrap().nodes()[0].parts, 0..1);
}

#[test]
fn strips_loops_and_fans_are_unrolled() {
    let cases: [(u32, Topology, &[u32]); 7] = [
        (0, Topology::Points, &[0, 1, 2, 3]),
        (1, Topology::Lines, &[0, 1, 2, 3]),
        (2, Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 0]),
        (3, Topology::Lines, &[0, 1, 1, 2, 2, 3]),
        (4, Topology::Triangles, &[0, 1, 2]),
        (5, Topology::Triangles, &[0, 1, 2, 1, 3, 2]),
        (6, Topology::Triangles, &[0, 1, 2, 0, 2, 3]),
    ];
    for (mode, topology, indices) in cases {
        let mut glb = Glb::triangle();
        *glb.primitive() = json!({"mode": mode, "attributes": {"POSITION": glb.zeros(4)}});
        let mesh = glb.load().unwrap().parts()[0].mesh.clone();
        assert_eq!((mesh.topology(), mesh.indices()), (topology, indices));
    }
}

#[test]
fn joints_place_a_skinned_mesh_and_its_own_node_does_not() {
    let mut glb = Glb::triangle();
    glb.skin();
    assert_bounds(glb.load().unwrap().bounds(), [0.0, 3.0, 0.0], [1.0, 4.0, 0.0]);
}

#[test]
fn morph_weights_come_from_the_node_or_else_the_mesh() {
    let mut glb = Glb::triangle();
    glb.primitive()["targets"] = json!([{"POSITION": glb.floats("VEC3", &[[0.0, 0.0, 4.0]; 3])}]);
    glb.json["meshes"][0]["weights"] = json!([0.5]);
    glb.json["nodes"] = json!([{"mesh": 0, "children": [1]}, {"mesh": 0, "weights": [1]}]);
    assert_bounds(glb.load().unwrap().bounds(), [0.0, 0.0, 2.0], [1.0, 1.0, 4.0]);
}

#[test]
fn strided_byte_colours_are_normalised_and_opaque() {
    let mut glb = Glb::triangle();
    let colors = glb.bytes("VEC3", &[[255, 0, 51, 7]; 3]);
    glb.json["accessors"][colors]["normalized"] = json!(true);
    glb.json["bufferViews"][colors]["byteStride"] = json!(4);
    glb.primitive()["attributes"]["COLOR_0"] = json!(colors);
    assert_eq!(
        glb.load().unwrap().parts()[0].mesh.vertices().colors,
        [Vec4::new(1.0, 0.0, 0.2, 1.0); 3]
    );
}

#[test]
fn a_material_keeps_its_extensions() {
    let mut glb = Glb::triangle();
    glb.texture(&[]);
    let webp = base64::engine::general_purpose::STANDARD.encode(picture(ImageFormat::WebP));
    glb.json["images"] = json!([{"uri": format!("data:image/webp;base64,{webp}")}]);
    glb.json["samplers"] = json!([{"wrapS": 33071}]);
    glb.json["textures"] =
        json!([{"sampler": 0, "extensions": {"EXT_texture_webp": {"source": 0}}}]);
    let transform =
        json!({"offset": [0, 1], "rotation": std::f32::consts::FRAC_PI_2, "scale": [0.5, 0.5]});
    glb.json["materials"] = json!([{
        "alphaMode": "MASK",
        "emissiveFactor": [1, 0.5, 0],
        "normalTexture": {"index": 0, "scale": 2, "extensions": {"KHR_texture_transform": transform}},
        "extensions": {
            "KHR_materials_unlit": {},
            "KHR_materials_emissive_strength": {"emissiveStrength": 4},
            "KHR_materials_transmission": {"transmissionFactor": 0.5},
        },
    }]);
    let material = glb.load().unwrap().parts()[0].material.clone();
    assert_eq!(
        (material.alpha_mode, material.emissive),
        (AlphaMode::Mask(0.5), Vec3::new(4.0, 2.0, 0.0))
    );
    assert_eq!((material.unlit, material.transmission, material.normal_scale), (true, 0.5, 2.0));
    let texture = material.normal_texture.as_ref().unwrap();
    assert_eq!((texture.image.width(), texture.wrap), (8, [Wrap::Clamp, Wrap::Repeat]));
    // A quarter turn counter-clockwise sends u up the image.
    assert!(texture.transform.transform_point2(Vec2::X).abs_diff_eq(Vec2::new(0.0, 0.5), 1e-6));
}
