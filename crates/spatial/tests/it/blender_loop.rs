//! Checking a Blender model, and going back.

use ngram_spatial::{Spatial, tools::FailureCode};
use serde_json::{Value, json};

use crate::support::*;

#[tokio::test]
async fn a_publish_tells_what_the_world_finds_wrong_until_that_is_intended() {
    let spatial = Fixture::with_project(Spatial::builder()).await;
    let source = "bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, 0.5))
bpy.ops.mesh.primitive_cube_add(size=0.2, location=(0, 0, 1.3)); bpy.context.object.name = 'Lid'";
    let made = done(execute(&*spatial, source).await);
    assert!(made["findings"].to_string().contains("blender.stage.p/Lid"), "{made}");
    assert_eq!(
        (&made["snapshot"]["triangles"], made["snapshot"].get("warnings")),
        (&json!(24), None)
    );
    let collected = done(blender(&*spatial, "status", json!({"wait": 0})).await);
    assert_eq!(collected["findings"], made["findings"]);

    let meant = done(execute(&*spatial, "bpy.data.objects['Lid']['intended'] = True").await);
    assert_eq!(meant["findings"], json!([]));
}

#[tokio::test]
async fn a_revision_that_the_world_cannot_load_says_so() {
    let spatial = Fixture::with_project(Spatial::builder()).await;
    let crowd = "bpy.ops.mesh.primitive_grid_add(x_subdivisions=99, y_subdivisions=99)
for _ in range(2000): bpy.context.scene.collection.objects.link(bpy.context.object.copy())";
    let made = done(execute(&*spatial, crowd).await);
    let warnings = made["snapshot"]["warnings"].to_string();
    assert!(warnings.contains("The world cannot load this revision"), "{warnings}");
    assert_eq!(made.get("findings"), None);
}

#[tokio::test]
async fn the_quickstarts_sword_has_no_faults() {
    let spatial = Fixture::with_project(Spatial::builder()).await;
    let examples =
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/quickstart");
    for script in ["sword.py", "reforge.py"] {
        let source = std::fs::read_to_string(examples.join(script)).unwrap();
        let made = done(execute(&*spatial, &source).await);
        assert_eq!((&made["findings"], made["snapshot"].get("warnings")), (&json!([]), None));
    }
}

#[tokio::test]
async fn history_is_paged_and_a_revert_and_a_delete_reach_the_world() {
    let spatial = Fixture::with_project(Spatial::builder()).await;
    let call = async |command, payload| done(blender(&*spatial, command, payload).await);
    let long =
        format!("{CUBE}for _ in range(16): publish()\nbpy.context.object.scale.x = 3\n#{:700}", "");
    done(execute(&*spatial, &long).await);
    let numbers = |page: &Value| -> Vec<_> {
        page["revisions"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["revision"].as_u64().unwrap())
            .collect()
    };

    let page = call("history", json!({})).await;
    assert_eq!(numbers(&page), (2..=17).rev().collect::<Vec<_>>());
    assert!(page["revisions"][0]["scripts"][0].as_str().unwrap().ends_with('…'));
    let rest = call("history", json!({"before": page["next_before"]})).await;
    assert_eq!((numbers(&rest), rest.get("next_before")), (vec![1], None));
    assert_eq!(call("history", json!({"revision": 17})).await["revisions"][0]["scripts"][0], long);

    assert_eq!(call("revert", json!({"revision": 1})).await["snapshot"]["revision"], 18);
    let width =
        |bounds: &Value| bounds["max"][0].as_f64().unwrap() - bounds["min"][0].as_f64().unwrap();
    assert_eq!(width(&entities(&*spatial).await[0]["bounds"]), 1.0);
    assert_eq!(call("inspect", json!({"object": "Cube"})).await["result"]["scale"][0], 1.0);
    assert_eq!(call("api", json!({"query": "Mesh"})).await["result"]["inherits"], "ID");

    assert_eq!(call("delete", json!({})).await["entity_removed"], true);
    assert_eq!(entities(&*spatial).await.len(), 0);
    refused(blender(&*spatial, "history", json!({})).await, FailureCode::NotFound);
}

#[test]
fn fields_that_do_not_go_together_are_refused_before_anything_runs() {
    let unplaced = json!({"source": "", "publish": false, "position": [0, 0, 0]});
    for (arguments, path) in [
        (on_project("execute", unplaced), "payload.position"),
        (json!({"command": "status", "payload": {"wait": 1}}), "payload.project_id"),
        (on_project("inspect", json!({"object": "A", "offset": 40})), "payload.offset"),
        (on_project("history", json!({"revision": 1, "before": 2})), "payload.before"),
    ] {
        let refusal = ngram_spatial::tools::Call::parse("ar_blender", arguments).unwrap_err();
        assert_eq!(refusal.path.as_deref(), Some(path));
    }
}
