use image::GenericImageView;
use ngram_spatial::{Spatial, Toolbox, tools::FailureCode};
use serde_json::{Value, json};

use crate::support::*;

const PAINT: &str = "
paint = bpy.data.materials.new('Paint')
paint.use_nodes = True
paint.node_tree.nodes['Principled BSDF'].inputs['Base Color'].default_value = COLOR
bpy.data.objects['Cube'].active_material = paint
";

async fn middle_pixel(spatial: &Spatial, options: Value) -> [u8; 4] {
    let seen = spatial.call("ar_request_capture", json!({"options": options})).await.ok().unwrap();
    let picture = image::load_from_memory(&seen.images[0].bytes).unwrap();
    picture.get_pixel(picture.width() / 2, picture.height() / 2).0
}

/// Which of red, green and blue is strongest in the middle of a capture of the project.
async fn strongest_channel(spatial: &Spatial) -> usize {
    let options = json!({"target": "blender.stage.p", "style": "studio", "size": 256});
    let pixel = middle_pixel(spatial, options).await;
    (0..3).max_by_key(|&channel| pixel[channel]).unwrap()
}

fn position(entity: &Value) -> [f64; 3] {
    serde_json::from_value(entity["transform"]["position"].clone()).unwrap()
}

#[tokio::test]
async fn a_model_enters_the_world_keeps_its_place_and_is_seen_as_it_is_now() {
    let spatial = Fixture::with_project(Spatial::builder()).await;
    let source = [CUBE, &PAINT.replace("COLOR", "(1, 0, 0, 1)")].concat();
    let first = json!({"source": source, "position": [1, 0.5, 0]});
    assert_eq!(done(blender(&*spatial, "execute", first).await)["entity_id"], "blender.stage.p");
    assert_eq!(position(&entities(&*spatial).await[0]), [1.0, 0.5, 0.0]);
    assert_eq!(strongest_channel(&spatial).await, 0);

    let patch = json!({"transform": {"position": [4, 2, 0]}});
    let moved = json!([{"op": "entity.patch", "id": "blender.stage.p", "patch": patch}]);
    done(world(&*spatial, "apply", json!({"requestId": "move", "operations": moved})).await);
    done(execute(&*spatial, &PAINT.replace("COLOR", "(0, 0, 1, 1)")).await);
    assert_eq!(strongest_channel(&spatial).await, 2);
    assert_eq!(position(&entities(&*spatial).await[0]), [4.0, 2.0, 0.0]);

    done(world(&*spatial, "undo", json!({})).await);
    assert_eq!(strongest_channel(&spatial).await, 0);
    done(blender(&*spatial, "show", json!({})).await);
    assert_eq!(strongest_channel(&spatial).await, 2);

    let Fixture { spatial, folder } = spatial;
    drop(spatial);
    let spatial = Spatial::builder().data_dir(&folder).build().unwrap();
    assert_eq!(strongest_channel(&spatial).await, 2);

    done(spatial.call("ar_remove_object", json!({"object_id": "blender.stage.p"})).await);
    done(blender(&spatial, "status", json!({})).await);
    assert_eq!(entities(&spatial).await.len(), 0);
    done(blender(&spatial, "show", json!({})).await);
    assert_eq!(entities(&spatial).await.len(), 1);
}

#[tokio::test]
async fn with_no_surface_the_world_fails_clearly_and_blender_works() {
    let spatial = Fixture::with_project(Spatial::builder().without_stage()).await;
    refused(world(&*spatial, "observe", json!({})).await, FailureCode::NoSurface);
    refused(blender(&*spatial, "show", json!({})).await, FailureCode::NotFound);

    let made = execute(&*spatial, &format!("{CUBE}render_view(size=256, samples=1)")).await;
    assert_eq!(image::load_from_memory(&made.images[0].bytes).unwrap().dimensions(), (256, 256));
    let made = done(made);
    assert_eq!((&made["snapshot"]["revision"], made.get("spatial_delivery")), (&json!(1), None));
    assert_eq!(made["images"][0]["attached"], true);
    refused(blender(&*spatial, "show", json!({})).await, FailureCode::NoSurface);

    let capabilities = done(spatial.call("ar_blender", json!({"command": "capabilities"})).await);
    assert_eq!(capabilities["installed"], true);
    assert_eq!(capabilities["projects"][0]["project_id"], "p");
}

#[tokio::test]
async fn a_failed_job_is_a_failed_call_that_keeps_the_end_of_its_log() {
    let spatial = Fixture::with_project(Spatial::builder()).await;
    let noisy = "print('\\x01' * 5_000_000)\nprint('last words')\nraise ValueError('no sword')";
    let outcome = execute(&*spatial, noisy).await;
    assert!(outcome.to_string().len() <= ngram_spatial::protocol::limits::RESULT_BYTES);
    assert_eq!(outcome.result["ok"], false);
    assert!(outcome.result["output"].as_str().unwrap().contains("last words"), "{outcome}");
    assert!(refused(outcome, FailureCode::JobFailed).contains("ValueError: no sword"));

    assert_eq!(done(blender(&*spatial, "status", json!({})).await)["state"], "failed");
    refused(blender(&*spatial, "status", json!({"wait": 5})).await, FailureCode::JobFailed);
}

#[tokio::test]
async fn a_project_starts_from_a_blend_file_inside_the_workspace_only() {
    let spatial = Fixture::with_project(Spatial::builder()).await;
    let saved = done(execute(&*spatial, CUBE).await)["project_file"].as_str().unwrap().to_owned();
    std::fs::copy(&saved, spatial.workspace().root().join("my cube.blend")).unwrap();
    let call = |command, payload| {
        spatial.call("ar_blender", json!({"command": command, "payload": payload}))
    };
    let create = |file: &str| call("create", json!({"project_id": "copy", "blend_file": file}));

    let outside = refused(create(&saved).await, FailureCode::InvalidArgument);
    assert!(outside.starts_with("payload.blend_file: "), "{outside}");
    refused(create("absent.blend").await, FailureCode::NotFound);
    done(create("my cube.blend").await);
    let published = done(call("publish", json!({"project_id": "copy"})).await);
    assert_eq!(published["snapshot"]["objects"][0]["name"], "Cube");
    assert_eq!(done(call("status", json!({})).await)["projects"].as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn a_panorama_becomes_the_sky_the_way_round_that_it_was_modelled() {
    let spatial = Fixture::with_project(Spatial::builder()).await;
    let beacon = "
bpy.ops.mesh.primitive_cube_add(size=6, location=(10, 0, 1.6))
glow = bpy.data.materials.new('Glow')
glow.use_nodes = True
inputs = glow.node_tree.nodes['Principled BSDF'].inputs
inputs['Emission Color'].default_value, inputs['Emission Strength'].default_value = (1, 0, 0, 1), 1
bpy.context.object.active_material = glow
";
    done(blender(&*spatial, "execute", json!({"source": beacon, "publish": false})).await);
    let options = json!({"projection": "equirectangular", "size": 256, "samples": 1});
    let render = done(blender(&*spatial, "render", json!({"options": options})).await);
    let configure = json!({"command": "configure", "payload": render["skybox"]});
    done(spatial.call("ar_environment", configure).await);

    for (x, is_red) in [(1, true), (-1, false)] {
        let options = json!({"position": [0, 1.6, 0], "lookAt": [x, 1.7, 0], "size": 256});
        let [red, green, _, _] = middle_pixel(&spatial, options).await;
        assert_eq!(red > green.saturating_add(60), is_red, "towards {x}: {red}, {green}");
    }
}

#[tokio::test]
async fn a_jobs_outcome_can_be_had_after_other_jobs_a_stop_and_a_restart() {
    let Fixture { spatial, folder } = Fixture::with_project(Spatial::builder()).await;
    done(blender(&spatial, "status", json!({"wait": 0})).await);
    let _ = blender(&spatial, "execute", json!({"source": "1 / 0", "request_id": "a"})).await;
    done(execute(&spatial, "result = 42").await);
    done(blender(&spatial, "stop", json!({})).await);

    let check = async |spatial: Spatial| {
        let status = |payload| blender(&spatial, "status", payload);
        assert_eq!(done(status(json!({"wait": 1})).await)["result"], 42);
        refused(status(json!({"request_id": "a", "wait": 1})).await, FailureCode::JobFailed);
        refused(status(json!({"request_id": "b"})).await, FailureCode::NotFound);
    };
    check(spatial).await;
    check(Spatial::builder().data_dir(&folder).build().unwrap()).await;
}

#[tokio::test]
async fn a_project_made_again_under_the_same_id_replaces_the_old_model() {
    let spatial = Fixture::with_project(Spatial::builder()).await;
    let painted = |color| [CUBE, &PAINT.replace("COLOR", color)].concat();
    done(execute(&*spatial, &painted("(1, 0, 0, 1)")).await);
    done(blender(&*spatial, "stop", json!({})).await);
    std::fs::remove_dir_all(spatial.data_dir().join("blender/p")).unwrap();

    assert_eq!(done(blender(&*spatial, "create", json!({})).await)["snapshot"], Value::Null);
    done(execute(&*spatial, &painted("(0, 1, 0, 1)")).await);
    assert_eq!(strongest_channel(&spatial).await, 1);

    let twin = json!({"command": "create", "payload": {"project_id": "P"}});
    refused(spatial.call("ar_blender", twin).await, FailureCode::Conflict);
}

#[tokio::test]
async fn a_blend_file_keeps_the_textures_beside_it() {
    let spatial = Fixture::with_project(Spatial::builder()).await;
    let root = spatial.workspace().root();
    image::RgbImage::new(3, 2).save(root.join("wood.png")).unwrap();
    let author = "
import os
os.chdir(workspace)
bpy.data.images.load(str(workspace / 'wood.png')).use_fake_user = True
bpy.ops.wm.save_as_mainfile(filepath=str(workspace / 'table.blend'))
bpy.ops.file.make_paths_relative()
bpy.ops.wm.save_mainfile()
result = bpy.data.images[-1].filepath
";
    assert_eq!(done(execute(&*spatial, author).await)["result"], "//wood.png");
    assert_eq!(done(execute(&*spatial, "result = os.getcwd()[-1]").await)["result"], "p");

    let call = |command, payload| {
        spatial.call("ar_blender", json!({"command": command, "payload": payload}))
    };
    done(call("create", json!({"project_id": "q", "blend_file": "table.blend"})).await);
    let source =
        format!("{CUBE}result = [bpy.data.images['wood.png'].size, bpy.context.object.dimensions]");
    let measured = done(call("execute", json!({"project_id": "q", "source": source})).await);
    assert_eq!(measured["result"], json!([[3, 2], [1.0, 1.0, 1.0]]));
    assert_eq!(measured["snapshot"].get("warnings"), None);
}

#[tokio::test]
async fn an_unpainted_model_stands_out_from_the_default_surroundings() {
    let spatial = Fixture::with_project(Spatial::builder()).await;
    let look = json!({"position": [0, 0.5, 3], "lookAt": [0, 0.4, -1.5], "size": 256});
    let backdrop = middle_pixel(&spatial, look.clone()).await;
    done(execute(&*spatial, CUBE).await);
    entities(&*spatial).await;
    assert!(middle_pixel(&spatial, look).await[0].abs_diff(backdrop[0]) > 30);
}
