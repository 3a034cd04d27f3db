use std::{pin::pin, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use image::RgbImage;
use ngram_protocol::wire::FailureCode::{self, *};

use super::{
    assets::{LAMP, publish},
    glb::*,
    *,
};

const BLUE: usize = 2;

async fn capture(stage: &Stage, mut options: Value) -> Result<Value, Failure> {
    options.as_object_mut().unwrap().entry("size").or_insert(json!(256));
    perform(stage, json!({"type": "action:request_capture", "options": options})).await
}

fn pictures(capture: &Value) -> Vec<RgbImage> {
    let decode = |image: &Value| {
        let data = image["url"].as_str().unwrap().strip_prefix("data:image/jpeg;base64,").unwrap();
        image::load_from_memory(&BASE64_STANDARD.decode(data).unwrap()).unwrap().into_rgb8()
    };
    capture["images"].as_array().unwrap().iter().map(decode).collect()
}

async fn picture(stage: &Stage, options: Value) -> RgbImage {
    pictures(&capture(stage, options).await.unwrap()).remove(0)
}

/// The percentage of pixels in which one channel is far above the others.
fn share(picture: &RgbImage, channel: usize) -> usize {
    let leads = |pixel: &&image::Rgb<u8>| {
        (1..3).all(|n| pixel[channel].saturating_sub(pixel[(channel + n) % 3]) > 60)
    };
    picture.pixels().filter(leads).count() * 100 / picture.pixels().len()
}

fn cube(id: &str, color: &str, position: [f64; 3]) -> Value {
    json!({
        "id": id, "geometry": {"size": [1, 1, 1]}, "transform": {"position": position},
        "material": {"color": color, "metalness": 0, "roughness": 1},
    })
}

/// A red cube at the origin, with a blue one to its right.
async fn cubes() -> (Stage, Arc<Shelf>, TempDir) {
    let fresh = fresh();
    create(&fresh.0, [cube("red", "#cc0000", [0.0; 3]), cube("blue", "#0000cc", [1.1, 0.0, 0.0])])
        .await;
    fresh
}

async fn refusal(stage: &Stage, options: Value, code: FailureCode, option: &str) -> String {
    let failure = capture(stage, options).await.unwrap_err();
    assert_eq!((failure.code, failure.path), (code, Some(format!("options.{option}"))));
    failure.message
}

#[tokio::test]
async fn views_come_in_order_from_the_worlds_axes() {
    let (stage, _, _folder) = cubes().await;
    let options = json!({"target": "red", "views": ["left", "right", "top"], "distance": 4});
    let result = capture(&stage, options).await.unwrap();

    let [left, right, _] = &pictures(&result)[..] else { panic!("not three pictures") };
    assert!(share(left, RED) > 10 && share(left, BLUE) == 0);
    assert!(share(right, BLUE) > 10 && share(right, RED) == 0);
    let top = json!({
        "position": [0.0, 4.0, 0.0], "quaternion": result["cameras"][2]["quaternion"],
        "projection": "perspective", "angle": "top",
    });
    assert_eq!(result["cameras"][2], top);
    assert_eq!(
        result["images"][1]["label"],
        "\"red\", right view, scene style. Virtual content only."
    );
    assert_eq!((&result["revision"], &result["physicalCamera"]), (&json!(1), &json!(false)));
    assert!(result["capturedAt"].as_str().unwrap().parse::<jiff::Timestamp>().is_ok());
}

#[tokio::test]
async fn isolating_hides_what_is_in_the_way_and_orthographic_sizes_are_true() {
    let (stage, _, _folder) = cubes().await;
    let options = json!({
        "target": "red", "views": ["right"], "isolate": true, "projection": "orthographic",
        "style": "studio",
    });
    let picture = picture(&stage, options).await;
    // The picture is 1.15 diagonals wide, so a face fills 1 / (1.15² × 3) of it.
    assert!((24..=25).contains(&share(&picture, RED)) && share(&picture, BLUE) == 0);
}

#[tokio::test]
async fn with_no_options_the_picture_is_the_users_view() {
    let (stage, _, _folder) = cubes().await;
    let result = perform(&stage, json!({"type": "action:request_capture"})).await.unwrap();
    assert_eq!(pictures(&result)[0].dimensions(), (1024, 576));
    let camera = &result["cameras"][0];
    assert_eq!((&camera["position"], &camera["angle"]), (&json!([0.0, 1.2, 2.5]), &json!(null)));
}

#[tokio::test]
async fn position_outranks_orbit_which_outranks_views() {
    let (stage, _, _folder) = cubes().await;
    let mut options =
        json!({"lookAt": [1, 0, 0], "views": ["top"], "orbit": [90, 0], "distance": 3});
    let result = capture(&stage, options.clone()).await.unwrap();
    assert_eq!(result["cameras"][0]["position"], json!([4.0, 0.0, 0.0]));

    options["position"] = json!([-3, 0, 0]);
    assert!(share(&picture(&stage, options).await, RED) > 10);
}

#[tokio::test]
async fn clay_and_wireframe_drop_the_colours() {
    let (stage, _, _folder) = cubes().await;
    let styled = |style| picture(&stage, json!({"target": "red", "style": style}));
    let (clay, wireframe) = (styled("clay").await, styled("wireframe").await);
    assert!(share(&clay, RED) == 0 && share(&wireframe, RED) == 0 && clay != wireframe);
}

#[tokio::test]
async fn a_light_shines_on_an_isolated_target_unless_it_is_hidden() {
    let (stage, _, _folder) = fresh();
    let lamp = json!({
        "id": "lamp", "kind": "light", "transform": {"position": [0, 0, 1.2]},
        "material": {"color": "#00ff00", "glow": 20},
    });
    create(&stage, [cube("wall", "#303030", [0.0; 3]), lamp]).await;
    let options = json!({"target": "wall", "views": ["front"], "isolate": true});

    assert!(share(&picture(&stage, options.clone()).await, GREEN) > 10);
    patch(&stage, "lamp", json!({"visible": false})).await;
    assert_eq!(share(&picture(&stage, options).await, GREEN), 0);
}

#[tokio::test(start_paused = true)]
async fn a_capture_straight_after_a_publish_shows_the_new_revision() {
    let (stage, shelf, _folder) = fresh();
    for (revision, color) in [(1, RED), (2, GREEN)] {
        publish(&stage, &shelf, revision, squares(&[("Shade", 0.0, color)])).await;
        assert!(share(&picture(&stage, json!({"target": LAMP})).await, color) > 10);
    }
}

#[tokio::test]
async fn a_node_is_found_by_its_authored_name_and_namesakes_are_listed() {
    let (stage, shelf, _folder) = fresh();
    let model = [("Leg 2.001", 0.0, GREEN), ("Foot", 1.0, RED), ("Foot", -1.0, RED)];
    publish(&stage, &shelf, 1, squares(&model)).await;
    let mut bulb = cube("bulb", "#0000cc", [0.0, 5.0, 0.0]);
    bulb["parent"] = json!("fitting");
    create(
        &stage,
        [json!({"id": "fitting", "kind": "group", "name": "The fitting", "parent": LAMP}), bulb],
    )
    .await;
    let node = |name| json!({"target": LAMP, "node": name, "views": ["front"], "isolate": true});

    let leg = picture(&stage, node("Leg 2.001")).await;
    assert!(share(&leg, GREEN) > 30 && share(&leg, RED) == 0);
    assert!(share(&picture(&stage, node("The fitting")).await, BLUE) > 20);
    let twins = refusal(&stage, node("Foot"), Conflict, "node").await;
    assert!(twins.starts_with("2 nodes are called \"Foot\": Foot in blender.stage.lamp; Foot"));
    let misspelt = refusal(&stage, node("Leg_2001"), NotFound, "node").await;
    assert!(misspelt.contains("Did you mean \"Leg 2.001\"?"));
}

#[tokio::test(start_paused = true)]
async fn what_cannot_be_pictured_is_refused_with_the_reason() {
    let (stage, shelf, _folder) = cubes().await;
    shelf.put("/junk.glb", "junk");
    let (empty, hidden) =
        (json!({"id": "empty", "kind": "group"}), json!({"id": "ghost", "visible": false}));
    create(&stage, [empty, hidden, asset("junk", "/junk.glb"), asset("slow", "/slow.glb")]).await;

    for (target, code, reason) in [
        ("blu", NotFound, "Did you mean \"blue\"?"),
        ("empty", InvalidArgument, "no visible geometry"),
        ("ghost", Unavailable, "is hidden"),
        ("junk", Unavailable, "not a GLB"),
        ("slow", Unavailable, "still loading"),
    ] {
        assert!(refusal(&stage, json!({"target": target}), code, "target").await.contains(reason));
    }
    refusal(&stage, json!({"isolate": true}), InvalidArgument, "isolate").await;
    refusal(&stage, json!({"target": "red", "position": [0, 0, 0]}), InvalidArgument, "position")
        .await;
    let label = capture(&stage, json!({})).await.unwrap()["images"][0]["label"].take();
    assert!(label.as_str().unwrap().ends_with("an orange frame or out of date: junk, slow."));
}

#[tokio::test]
async fn edits_go_on_during_a_capture_and_dropping_it_frees_the_renderer() {
    let (stage, _, _folder) = cubes().await;
    // Twenty thousand layers of glass over every pixel take far longer than any test may.
    let geometry = json!({"size": [9, 9, 9], "instances": vec![[0; 3]; 20_000]});
    create(&stage, [json!({"id": "fog", "geometry": geometry, "material": {"opacity": 0.5}})])
        .await;
    {
        let options = json!({"target": "fog", "size": 1536, "views": vec!["perspective"; 4]});
        let mut endless = pin!(capture(&stage, options));
        let edits = async {
            for visible in [false, true] {
                tokio::time::sleep(Duration::from_millis(30)).await;
                patch(&stage, "blue", json!({"visible": visible})).await;
            }
        };
        tokio::select! {
            biased;
            outcome = &mut endless => panic!("the capture ended: {:?}", outcome.err()),
            () = edits => {}
        }
    }
    assert!(share(&picture(&stage, json!({"target": "red", "isolate": true})).await, RED) > 10);
}

#[tokio::test]
async fn an_image_asset_is_a_plane_as_wide_as_its_fit() {
    let (stage, shelf, _folder) = fresh();
    let mut png = std::io::Cursor::new(Vec::new());
    let poster = RgbImage::from_pixel(8, 4, [0, 200, 0].into());
    poster.write_to(&mut png, image::ImageFormat::Png).unwrap();
    shelf.put("/poster.png", png.into_inner());
    let asset = json!({"url": "/poster.png", "format": "image", "fit": 2, "normalize": false});
    create(&stage, [json!({"id": "poster", "kind": "asset", "asset": asset})]).await;

    assert!(
        share(&picture(&stage, json!({"target": "poster", "views": ["front"]})).await, GREEN) > 20
    );
    assert_eq!(seen(&stage, "poster").await["bounds"]["max"], json!([1.0, 0.5, 0.0]));
}

#[tokio::test(start_paused = true)]
async fn colliders_and_assets_that_have_not_loaded_are_outlined() {
    let (stage, _, _folder) = manual();
    let options =
        |colliders| json!({"lookAt": [0, 1, 0], "size": 512, "includeColliders": colliders});
    let empty = picture(&stage, options(true)).await;
    let ghost = json!({"id": "ghost", "visible": false, "transform": {"position": [0, 1, 0]}, "physics": {}});
    create(&stage, [ghost]).await;
    assert!(picture(&stage, options(false)).await == empty);
    assert!(picture(&stage, options(true)).await != empty);
    create(&stage, [asset("slow", "/slow.glb")]).await;
    assert!(picture(&stage, options(false)).await != empty);
}

#[tokio::test]
async fn labels_name_what_shows_and_the_meshes_of_an_isolated_model() {
    let (stage, shelf, _folder) = cubes().await;
    publish(&stage, &shelf, 1, squares(&[("Leg 2.001", 0.0, GREEN), ("Foot", 2.0, RED)])).await;
    let labelled = async |target, view, isolate| {
        let options =
            json!({"target": target, "views": [view], "isolate": isolate, "labels": true});
        let label = capture(&stage, options).await.unwrap()["images"][0]["label"].take();
        label.as_str().unwrap().split_once("Labelled: ").unwrap().1.to_owned()
    };
    let from_the_left = labelled("red", "left", false).await;
    assert!(from_the_left.starts_with("red") && !from_the_left.contains("blue"));
    assert!(labelled(LAMP, "perspective", false).await.contains(LAMP));
    let meshes = labelled(LAMP, "front", true).await;
    assert!(meshes.contains("Leg 2.001") && meshes.contains("Foot") && !meshes.contains(LAMP));
}

#[tokio::test]
async fn a_sheet_is_one_image_with_a_camera_for_each_view() {
    let (stage, _, _folder) = cubes().await;
    let options =
        json!({"target": "red", "views": ["left", "right"], "sheet": true, "distance": 4});
    let result = capture(&stage, options).await.unwrap();
    let [sheet] = &pictures(&result)[..] else { panic!("not one picture") };
    let [left, right] =
        [0, 128].map(|x| image::imageops::crop_imm(sheet, x, 0, 128, 128).to_image());
    assert!(sheet.width() == 256 && share(&left, RED) > 5 && share(&right, BLUE) > 5);
    assert_eq!(result["cameras"][1]["angle"], "right");

    let result = capture(&stage, json!({"target": "red", "sheet": true})).await.unwrap();
    let label = result["images"][0]["label"].as_str().unwrap();
    assert!(label.contains("front view, right view, top view, perspective view"), "{label}");
}

#[tokio::test]
async fn a_figment_is_framed_and_isolated_with_its_parts() {
    let (stage, _, _folder) = cubes().await;
    patch(&stage, "red", json!({"figment": {"parts": {"lid": "blue"}}})).await;
    let options = json!({"target": "red", "views": ["front"], "isolate": true});
    let result = capture(&stage, options).await.unwrap();
    assert_eq!(result["dimensions"], json!([2.1, 1.0, 1.0]));
    assert!(share(&pictures(&result)[0], BLUE) > 5);
}

#[tokio::test]
async fn an_animated_model_is_framed_in_its_current_pose() {
    let (stage, shelf, _folder) = manual();
    // A triangle of side 1 that grows to 3 in two seconds.
    let numbers = [0_u8, 0, 0, 1, 0, 0, 0, 1, 0, 0, 2, 1, 1, 1, 3, 3, 3];
    let accessor = |shape, at, count| json!({"bufferView": 0, "componentType": 5121, "type": shape, "byteOffset": at, "count": count});
    let gltf = json!({
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "animations": [{
            "channels": [{"sampler": 0, "target": {"node": 0, "path": "scale"}}],
            "samplers": [{"input": 1, "output": 2}],
        }],
        "accessors": [accessor("VEC3", 0, 3), accessor("SCALAR", 9, 2), accessor("VEC3", 11, 2)],
        "bufferViews": [{"buffer": 0, "byteLength": numbers.len()}],
        "buffers": [{"uri": format!("data:;base64,{}", BASE64_STANDARD.encode(numbers))}],
    });
    shelf.put("/sail.gltf", gltf.to_string());
    create(&stage, [asset("sail", "/sail.gltf")]).await;
    stage.advance(60).await;
    let result = capture(&stage, json!({"target": "sail"})).await.unwrap();
    assert!((result["dimensions"][0].as_f64().unwrap() - 2.0).abs() < 1e-3, "{result:.200}");
}
