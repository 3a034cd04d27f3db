use ngram_spatial::{Spatial, Toolbox, script::Host, tools::FailureCode};
use serde_json::{Value, json};

use crate::support::*;

fn fixture() -> Fixture {
    Fixture::new(Spatial::builder().programs(Host::for_tests()))
}

#[tokio::test]
async fn an_endless_program_is_reported_and_the_next_edit_works() {
    let spatial = fixture();
    done(create(&*spatial, json!({"id": "a"})).await);
    let program =
        json!({"id": "spin", "entityIds": ["a"], "source": "return { tick() { for (;;) {} } };"});
    done(world(&*spatial, "program", json!({"command": "install", "program": program})).await);

    let heard =
        done(world(&*spatial, "events", json!({"types": ["program.failed"], "wait": 45})).await);
    assert!(heard["events"][0]["data"]["error"].as_str().unwrap().contains("was stopped"));
    done(create(&*spatial, json!({"id": "b"})).await);
}

#[tokio::test]
async fn an_export_too_long_for_a_result_imports_from_its_file() {
    let spatial = fixture();
    let create = |n| json!({"op": "entity.create", "entity": {"id": format!("e{n}")}});
    let operations: Value = (0..300).map(create).collect();
    done(world(&*spatial, "apply", json!({"requestId": "r", "operations": operations})).await);

    let export = done(world(&*spatial, "export", json!({})).await);
    done(world(&*spatial, "clear", json!({})).await);
    let refusal =
        refused(world(&*spatial, "import", json!({})).await, FailureCode::InvalidArgument);
    assert!(refusal.contains("file"));
    done(world(&*spatial, "import", json!({"file": export["abridged"]["file"]})).await);
    assert_eq!(done(world(&*spatial, "observe", json!({})).await)["total"], 300);
}

#[tokio::test]
async fn every_tool_that_the_stage_claims_takes_its_own_example() {
    let spatial = fixture();
    let report = done(spatial.call("ar_inspect_surface", json!({})).await);
    for name in report["spatialTools"].as_array().unwrap().iter().filter(|it| *it != "ar_blender") {
        let tool = ngram_spatial::tools::find(name.as_str().unwrap()).unwrap();
        let outcome = spatial.call(tool.name, tool.example.into()).await;
        // Some examples name things that this world lacks.
        assert!(
            outcome.error.as_ref().is_none_or(|it| it.code == FailureCode::NotFound),
            "{outcome}"
        );
    }
}

#[tokio::test]
async fn one_patch_makes_a_blender_model_fall_and_its_project_feeds_a_program() {
    const MODEL: &str = "blender.stage.p";
    let spatial = Fixture::with_project(Spatial::builder().programs(Host::for_tests())).await;
    done(
        execute(&*spatial, "bpy.ops.mesh.primitive_monkey_add(size=0.5, location=(0, 0, 1))").await,
    );
    let patch = json!({"op": "entity.patch", "id": MODEL, "patch": {"physics": {}}});
    done(world(&*spatial, "apply", json!({"requestId": "r", "operations": [patch]})).await);
    let heard = done(world(&*spatial, "events", json!({"types": ["collision"], "wait": 45})).await);
    assert_eq!(heard["events"][0]["target"], MODEL);

    let write = "import os\nos.mkdir('feeds')\nwith open('feeds/wind.json', 'w') as f: f.write('{\"knots\": 7}')";
    done(execute(&*spatial, write).await);
    let program = json!({
        "id": "vane", "entityIds": [MODEL], "dataSource": {"url": "/api/shells/stage/blender/p/feeds/wind.json"},
        "source": "return { tick() { if (api.dataStatus.status != 'waiting') throw api.data.knots + ' knots'; } };",
    });
    done(world(&*spatial, "program", json!({"command": "install", "program": program})).await);
    let heard =
        done(world(&*spatial, "events", json!({"types": ["program.failed"], "wait": 45})).await);
    assert!(heard["events"][0]["data"]["error"].as_str().unwrap().contains("7 knots"));
}
