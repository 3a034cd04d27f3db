//! Sizes, gaps, rays, findings and placing by relation.

mod findings;
mod furniture;
mod placing;

use ngram_protocol::{limits::RESULT_BYTES, wire::FailureCode};

use super::*;

pub(crate) fn block(id: &str, size: [f64; 3], position: [f64; 3]) -> Value {
    json!({"id": id, "geometry": {"size": size}, "transform": {"position": position}})
}

/// `entity` with more fields.
pub(crate) fn with(mut entity: Value, fields: Value) -> Value {
    fields.as_object().unwrap().iter().for_each(|(name, value)| entity[name] = value.clone());
    entity
}

fn creation(entity: Value) -> Value {
    json!({"op": "entity.create", "entity": entity})
}

/// The receipt of creating them.
async fn build(stage: &Stage, entities: impl IntoIterator<Item = Value>) -> Value {
    apply(stage, entities.into_iter().map(creation).collect::<Value>()).await.unwrap()
}

async fn measure(stage: &Stage, ids: &[&str]) -> Value {
    world(stage, "measure", json!({"ids": ids})).await.unwrap()
}

/// Each finding as `kind subjects metres`.
fn found(result: &Value) -> Vec<String> {
    let line = |finding: &Value| {
        let subjects = finding["subjects"].as_array().unwrap().iter().filter_map(Value::as_str);
        let words = finding["kind"].as_str().into_iter().chain(subjects);
        format!("{} {}", words.collect::<Vec<_>>().join(" "), finding["metres"])
    };
    result["findings"].as_array().unwrap().iter().map(line).collect()
}

const NOTHING: [&str; 0] = [];

/// A model of boxes. Each node's `mesh` is 0, or 1 for a box that is inside out. A box has two
/// materials, and so comes in two halves.
fn model(nodes: &[Value]) -> Vec<u8> {
    use base64::prelude::*;
    let cube = ngram_model::Shape::Box.mesh();
    let corners = cube.indices().iter().map(|index| cube.vertices().positions[*index as usize]);
    let numbers = corners.clone().chain(corners.rev()).flat_map(|corner| corner.to_array());
    let bytes: Vec<_> = numbers.flat_map(f32::to_le_bytes).collect();
    let half = |n: usize| json!({"bufferView": 0, "byteOffset": n * 18 * 12, "type": "VEC3", "componentType": 5126, "count": 18});
    let mesh = |n: usize| json!({"primitives": ([n, n + 1].map(|it| json!({"attributes": {"POSITION": it}})))});
    let uri = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&bytes));
    let gltf = json!({
        "asset": {"version": "2.0"},
        "nodes": nodes,
        "meshes": [mesh(0), mesh(2)],
        "accessors": (0..4).map(half).collect::<Value>(),
        "bufferViews": [{"buffer": 0, "byteLength": bytes.len()}],
        "buffers": [{"byteLength": bytes.len(), "uri": uri}],
    });
    gltf.to_string().into()
}

fn node(name: &str, size: [f64; 3], position: [f64; 3]) -> Value {
    json!({"name": name, "mesh": 0, "scale": size, "translation": position})
}

#[tokio::test]
async fn sizes_and_gaps_come_from_meshes_and_not_from_their_boxes() {
    let (stage, _, _folder) = manual();
    let ball = |id, x: f64, z: f64| {
        with(
            block(id, [0.0; 3], [x, 0.5, z]),
            json!({"geometry": {"shape": "sphere", "size": [1, 1, 1]}, "tags": ["ball"]}),
        )
    };
    create(
        &stage,
        [ball("a", 0.0, 0.0), ball("b", 0.9, 0.9), block("c", [1.0; 3], [-0.9, 0.5, 0.0])],
    )
    .await;

    let result = measure(&stage, &["a", "b", "c"]).await;
    assert_eq!(result["entities"][2]["size"], json!([1.0, 1.0, 1.0]));
    assert_eq!(result["entities"][2]["triangles"], 12);
    let gap = json!({"between": ["a", "b"], "metres": 0.2728, "offset": [0.1929, 0.0, 0.1929]});
    assert_eq!(result["gaps"][0], gap);
    assert_eq!(result["gaps"][1], json!({"between": ["a", "c"], "metres": 0.0, "depth": 0.1}));
    assert_eq!(
        world(&stage, "measure", json!({"tag": "ball"})).await.unwrap()["gaps"],
        json!([gap])
    );

    let failure = world(&stage, "measure", json!({"ids": ["a", "d"]})).await.unwrap_err();
    assert_eq!(
        (failure.code, failure.path.unwrap()),
        (FailureCode::NotFound, "payload.ids[1]".into())
    );
}

#[tokio::test]
async fn a_model_is_awaited_and_its_parts_have_their_names() {
    let (stage, shelf, _folder) = manual();
    let receipt =
        build(&stage, [asset("desk", "/desk.glb"), block("mug", [0.1; 3], [0.0, 0.8, 0.0])]).await;
    assert_eq!(found(&receipt), NOTHING);
    assert!(receipt["findingsNote"].as_str().unwrap().contains("not checked: \"desk\""));

    let parts = [
        node("Base", [0.2, 0.7, 0.2], [0.0, 0.35, 0.0]),
        node("Top", [1.0, 0.05, 1.0], [0.0, 0.725, 0.0]),
    ];
    let (result, ()) =
        tokio::join!(measure(&stage, &["desk"]), async { shelf.put("/desk.glb", model(&parts)) });
    let top = json!({"node": "Top", "size": [1.0, 0.05, 1.0], "center": [0.0, 0.725, 0.0]});
    assert_eq!((&result["entities"][0]["parts"][1], found(&result).len()), (&top, 0));

    let ray = json!({"origin": [0, 2, 0], "direction": [0, -5, 0]});
    let hits = world(&stage, "raycast", ray).await.unwrap()["hits"].take();
    let hit =
        |it: &Value| format!("{} {} {}", it["id"], it["node"], it["point"][1]).replace('"', "");
    let lines: Vec<_> = hits.as_array().unwrap().iter().map(hit).collect();
    assert_eq!(lines, ["mug null 0.85", "desk Top 0.75", "desk Base 0.7", "floor null 0.0"]);
    assert_eq!((&hits[0]["metres"], &hits[0]["normal"]), (&json!(1.15), &json!([0.0, 1.0, 0.0])));
}

#[tokio::test]
async fn a_file_that_failed_and_a_ray_without_a_direction_are_refused() {
    let (stage, shelf, _folder) = manual();
    shelf.put("/bad.glb", "not a model");
    create(&stage, [asset("bad", "/bad.glb")]).await;
    let failure = world(&stage, "measure", json!({"ids": ["bad"]})).await.unwrap_err();
    assert!(failure.message.starts_with("\"bad\" did not load: "), "{failure:?}");
    let ray = json!({"origin": [0, 1, 0], "direction": [0, 0, 0]});
    assert_eq!(world(&stage, "raycast", ray).await.unwrap_err().path.unwrap(), "payload.direction");
}

#[tokio::test]
async fn rays_follow_bodies_parents_and_undo() {
    let (stage, _, _folder) = manual();
    let first = async || {
        let ray = json!({"origin": [0, 9, 0], "direction": [0, -1, 0]});
        let hit = world(&stage, "raycast", ray).await.unwrap()["hits"][0].take();
        format!("{} {:.2}", hit["id"].as_str().unwrap(), hit["point"][1].as_f64().unwrap())
    };
    let lid = with(block("lid", [0.2; 3], [0.0, 0.1, 0.0]), json!({"parent": "crate"}));
    let group = json!({"id": "crate", "kind": "group", "physics": {}, "transform": {"position": [0, 2, 0]}});
    create(&stage, [group, lid]).await;
    assert_eq!(first().await, "lid 2.20");
    stage.advance(240).await;
    assert_eq!(first().await, "lid 0.20");
    patch(&stage, "crate", json!({"visible": false})).await;
    assert_eq!(first().await, "floor 0.00");
    world(&stage, "undo", json!({})).await.unwrap();
    assert_eq!(first().await, "lid 0.20");
    world(&stage, "clear", json!({})).await.unwrap();
    assert_eq!(first().await, "floor 0.00");
}

#[tokio::test]
async fn the_fullest_measurement_fits_in_a_result() {
    let (stage, _, _folder) = manual();
    let ids: Vec<_> = (0..300).map(|n| format!("{n:096}")).collect();
    let odd = |(n, id): (usize, &String)| {
        block(id, [0.123; 3], [n as f64 * -1.111, 1.111, n as f64 * 0.333])
    };
    create(&stage, ids.iter().enumerate().map(odd)).await;
    for query in [json!({}), json!({"ids": ids[..8]})] {
        let result = world(&stage, "measure", query).await.unwrap();
        assert!(result.to_string().len() < RESULT_BYTES - 200 && found(&result).len() == 4);
    }
}
