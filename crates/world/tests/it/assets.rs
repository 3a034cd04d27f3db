use std::sync::Arc;

use ngram_model::{Model, glam::Vec3};
use ngram_world::{File, LoadStatus};

use super::{figures::bounds, *};

/// A white triangle from the origin to (`width`, 1, 0).
pub(crate) fn triangle(width: f32) -> Arc<Model> {
    let corners = [0.0, 0.0, 0.0, width, 0.0, 0.0, 0.0, 1.0, 0.0_f32].map(f32::to_le_bytes);
    let json = json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "type": "VEC3", "componentType": 5126, "count": 3}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"byteLength": 36}],
    })
    .to_string();
    let [total, text, binary] = [json.len() + 64, json.len(), 36].map(|n| (n as u32).to_le_bytes());
    let chunks: [&[u8]; 8] = [
        b"glTF\x02\0\0\0",
        &total,
        &text,
        b"JSON",
        json.as_bytes(),
        &binary,
        b"BIN\0",
        corners.as_flattened(),
    ];
    Model::from_glb(&chunks.concat()).unwrap().into()
}

pub(crate) fn awaited(world: &World) -> Vec<File> {
    world.awaited_files().map(|(_, file)| file.clone()).collect()
}

fn asset(id: &str) -> Value {
    json!({"id": id, "kind": "asset", "asset": {"url": "/workspace/a.glb"}})
}

fn loaded() -> World {
    let mut world = world_of([asset("a")]);
    world.finish_load(&awaited(&world)[0], Ok(triangle(4.0)), NOW);
    world
}

#[test]
fn one_load_serves_every_asset_that_waits_for_the_file() {
    let mut world = world_of([asset("a"), asset("b")]);
    assert_eq!(
        (&seen(&world, "a")["status"], &seen(&world, "a")["bounds"]),
        (&json!("loading"), &json!(null))
    );
    world.finish_load(&awaited(&world)[0], Ok(triangle(4.0)), NOW);

    assert!(world.assets(None).unwrap().iter().all(|asset| asset.ready));
    let event = &json!(events(&world, 1))["events"][1];
    assert_eq!([&event["type"], &event["target"]], ["asset.ready", "b"]);
    assert_eq!(world.revision(), 1);
}

#[test]
fn fit_and_normalize_apply_without_another_load() {
    let mut world = loaded();
    assert_eq!(bounds(&world, "a"), [[-0.5, -0.125, 0.0], [0.5, 0.125, 0.0]]);
    apply(&mut world, [patch("a", json!({"asset": {"normalize": false, "fit": 2}}))]).unwrap();

    assert_eq!(bounds(&world, "a"), [[0.0; 3], [8.0, 2.0, 0.0]]);
    assert_eq!(awaited(&world), []);
}

#[test]
fn the_old_model_stays_while_a_new_one_loads_and_if_it_fails() {
    let mut world = loaded();
    let shown = bounds(&world, "a");
    apply(&mut world, [patch("a", json!({"asset": {"url": "/workspace/b.glb"}}))]).unwrap();
    assert_eq!(bounds(&world, "a"), shown);
    world.finish_load(&awaited(&world)[0], Err("no such file".into()), NOW);

    assert_eq!(world.load_status("a"), (LoadStatus::Failed, Some("no such file")));
    assert_eq!(bounds(&world, "a"), shown);
}

#[test]
fn an_asset_made_anew_under_the_same_id_starts_with_no_model() {
    let mut world = loaded();
    apply(&mut world, [delete("a"), create(asset("a"))]).unwrap();
    assert_eq!((world.load_status("a").0, world.bounds("a")), (LoadStatus::Loading, None));
}

#[test]
fn a_cancelled_asset_ignores_its_file_until_it_is_retried() {
    let (mut world, id) = (world_of([asset("a")]), parse(json!("a")));
    let file = awaited(&world).remove(0);
    assert_eq!(world.cancel_load(&id, NOW), Ok(LoadStatus::Cancelled));
    world.finish_load(&file, Ok(triangle(1.0)), NOW);
    assert_eq!(world.bounds("a"), None);

    assert_eq!(world.retry_load(&id), Ok(file.clone()));
    world.finish_load(&file, Ok(triangle(1.0)), NOW);
    assert_eq!(world.cancel_load(&id, NOW), Ok(LoadStatus::Ready));
}

#[test]
fn a_glow_lights_a_models_own_material_and_a_colour_replaces_it() {
    let mut world = loaded();
    let mut material_after = |material| {
        apply(&mut world, [patch("a", json!({"material": material}))]).unwrap();
        let material = world.figures().next().unwrap().parts().remove(0).material;
        (material.base_color, material.emissive)
    };
    assert_eq!(
        material_after(json!({"emissive": "#0000ff", "glow": 2})),
        (Vec3::ONE, Vec3::Z * 2.0)
    );
    assert_eq!(material_after(json!({"color": "#ff0000"})).0, Vec3::X);
}
