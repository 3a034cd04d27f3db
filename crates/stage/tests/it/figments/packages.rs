use std::fs;

use ngram_stage::Sources;
use ngram_workspace::Workspace;
use sha2::{Digest, Sha256};

use super::*;
use crate::glb::square_beside;

/// A stage with a workspace. Other addresses come from `shelf`.
fn studio(folder: &TempDir, shelf: &Arc<Shelf>) -> Stage {
    let workspace = Workspace::open(&folder.path().join("files")).unwrap();
    let sources = Sources::default().workspace(workspace.clone()).route("/", shelf.clone());
    let options =
        Options::default().programs(Host::for_tests()).manual_clock().workspace(workspace);
    options.open(&folder.path().join("stage"), Arc::new(sources)).unwrap()
}

fn empty() -> (Stage, Arc<Shelf>, TempDir) {
    let (folder, shelf) = (tempfile::tempdir().unwrap(), Arc::default());
    (studio(&folder, &shelf), shelf, folder)
}

/// A stage with a published lantern that has a model, a source and a jointed tassel, and its file.
async fn published() -> (Stage, TempDir, Value, String) {
    let (stage, shelf, folder) = empty();
    publish_revision(&stage, &shelf, 1, 2.0).await;
    create(&stage, [ball("tassel", 0.5), json!({"id": "bystander"})]).await;
    let definition =
        json!({"parts": {"tassel": "tassel"}, "anchors": {"handle": {"node": "Leg 2.001"}}});
    let attach = json!({"id": PREVIEW, "preset": "lantern", "definition": definition, "physics": {"mode": "fixed"}});
    figment(&stage, "attach", attach).await.unwrap();
    let cord = json!({"id": "cord", "type": "rope", "a": PREVIEW, "b": "tassel"});
    apply(&stage, [json!({"op": "joint.create", "joint": cord})]).await.unwrap();

    let edition = figment(&stage, "publish", json!({"id": PREVIEW})).await.unwrap();
    let export = figment(&stage, "export", json!({"packageId": edition["id"]})).await.unwrap();
    let text = fs::read_to_string(export["path"].as_str().unwrap()).unwrap();
    assert_eq!(
        (&export["file"], &export["bytes"]),
        (&json!("/workspace/figments/Lantern-1.0.0.figment.json"), &json!(text.len()))
    );
    (stage, folder, edition["id"].clone(), text)
}

/// The package with a change, and with the id that goes with that.
fn resealed(text: &str, change: impl FnOnce(&mut Value)) -> Value {
    let mut package: Value = text.parse().unwrap();
    change(&mut package);
    package.as_object_mut().unwrap().shift_remove("id");
    package["id"] = format!("{:x}", Sha256::digest(package.to_string())).into();
    package
}

#[tokio::test]
async fn a_title_and_version_name_one_content_for_good() {
    let (stage, _folder, id, text) = published().await;
    let publish = async || figment(&stage, "publish", json!({"id": PREVIEW})).await;
    assert_eq!(publish().await.unwrap()["id"], id);
    figment(&stage, "properties", json!({"id": PREVIEW, "values": {"pulse": 2}})).await.unwrap();
    assert_eq!(publish().await.unwrap_err().code, Conflict);
    let rival = resealed(&text, |it| it["world"]["name"] = "Rival".into());
    assert_eq!(refusal(&stage, "import", json!({"package": rival})).await.0, Conflict);

    for version in ["1.10.0", "1.9.0"] {
        figment(&stage, "configure", json!({"id": PREVIEW, "definition": {"version": version}}))
            .await
            .unwrap();
        publish().await.unwrap();
    }
    let library = figment(&stage, "library", json!({})).await.unwrap();
    let versions: Value =
        library.as_array().unwrap().iter().map(|it| it["version"].clone()).collect();
    assert_eq!(versions, json!(["1.0.0", "1.9.0", "1.10.0"]));
    let export = figment(&stage, "export", json!({"packageId": id})).await.unwrap();
    assert_eq!(fs::read_to_string(export["path"].as_str().unwrap()).unwrap(), text);
    assert!(!text.contains("bystander") && !text.contains(BASE) && !text.contains("restRotation"));
}

#[tokio::test]
async fn copies_need_no_other_file_and_work_apart_after_a_restart() {
    let (.., id, text) = published().await;
    let (stage, shelf, folder) = empty();
    create(&stage, [ball("ball", 50.0)]).await;
    let file = folder.path().join("files/lantern.json");
    fs::write(&file, format!("\u{feff}{:#}", text.parse::<Value>().unwrap()).replace('\n', "\r\n"))
        .unwrap();
    let import = json!({"url": "/workspace/lantern.json", "place": true, "position": [5, 3, 0]});
    let first = figment(&stage, "import", import).await.unwrap();
    fs::remove_file(file).unwrap();
    let second = figment(&stage, "place", json!({"packageId": id})).await.unwrap();
    assert_eq!(
        (&second["worldPosition"], &second["placed"]),
        (&json!([0.0, 1.0, -1.0]), &json!(true))
    );
    let [a, b] = [&first, &second].map(|it| it["id"].as_str().unwrap());
    let tassel = first["definition"]["parts"]["tassel"].as_str().unwrap();
    assert_eq!(seen(&stage, tassel).await["worldPosition"], json!([5.0, 2.5, 0.0]));

    stage.advance(10).await;
    assert!(seen(&stage, "ball").await["worldPosition"][1].as_f64().unwrap() < 49.9);
    assert_eq!(view(&stage, a).await["behavior"]["frames"], 0);
    drop(stage);

    let stage = studio(&folder, &shelf);
    assert_eq!(settled(&stage, a).await["anchors"]["handle"]["position"], json!([7.0, 3.0, 0.0]));
    for id in [a, b] {
        control(&stage, id, "resume").await;
    }
    act(&stage, a, "toggle").await;
    stage.advance(4).await;
    assert_eq!(
        (property(&stage, a, "on").await, property(&stage, b, "on").await),
        (json!(false), json!(true))
    );

    let path = async || {
        figment(&stage, "source", json!({"id": b})).await.unwrap()["path"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let edited = path().await;
    fs::write(&edited, "a person's work").unwrap();
    assert_eq!(fs::read_to_string(path().await).unwrap(), "BLENDER revision 1");
    assert_eq!(fs::read_to_string(edited).unwrap(), "a person's work");
}

#[tokio::test]
async fn a_bad_package_is_refused_with_the_reason_and_nothing_is_stored() {
    let (.., text) = published().await;
    let (stage, _, folder) = empty();
    let huge = fs::File::create(folder.path().join("files/huge.json")).unwrap();
    huge.set_len(ngram_figment::limits::PACKAGE_BYTES as u64 + 1).unwrap();
    let stray = resealed(&text, |it| it["world"]["entities"][0]["figment"]["parts"] = json!({}));
    let loose = resealed(&text, |it| it["world"]["joints"][0]["b"] = "elsewhere".into());
    for (payload, reason) in [
        (json!({"package": text[..text.len() / 2]}), "cut short"),
        (json!({"package": text.replace("api.time", "api.dt")}), "changed after it was published"),
        (json!({"package": "<html>"}), "not a Figment package"),
        (json!({"package": "/workspace/a.figment.json"}), "url its address"),
        (json!({"url": "/workspace/huge.json"}), "the limit is 536870912"),
        (json!({"package": stray}), "\"tassel\" is no part"),
        (json!({"package": loose}), "world.joints[0].b"),
    ] {
        let Failure { message, .. } = figment(&stage, "import", payload).await.unwrap_err();
        assert!(message.contains(reason) && message.ends_with("Nothing was stored."), "{message}");
    }
    assert_eq!(figment(&stage, "library", json!({})).await.unwrap(), json!([]));
    assert!(!folder.path().join("stage/figments").exists());
}

#[tokio::test]
async fn a_damaged_library_is_reported_and_mended_by_an_import() {
    let (stage, folder, id, text) = published().await;
    for file in fs::read_dir(folder.path().join("stage/figments/files")).unwrap() {
        fs::write(file.unwrap().path(), "damage").unwrap();
    }
    assert_eq!(refusal(&stage, "place", json!({"packageId": id})).await.0, FailureCode::Storage);
    figment(&stage, "import", json!({"package": text})).await.unwrap();
    figment(&stage, "place", json!({"packageId": id})).await.unwrap();

    fs::write(folder.path().join("stage/figments/editions").join(id.as_str().unwrap()), "")
        .unwrap();
    assert_eq!(figment(&stage, "library", json!({})).await.unwrap()[0]["title"], "Lantern");
}

#[tokio::test]
async fn whole_numbers_may_be_written_with_a_point() {
    let (stage, _folder, id, text) = published().await;
    let respelt = text.replace(r#""revision":0,"#, r#""revision":0.0,"#);
    assert_ne!(respelt, text);
    assert_eq!(figment(&stage, "import", json!({"package": respelt})).await.unwrap()["id"], id);
}

#[tokio::test]
async fn an_imported_world_names_the_packages_that_it_lacks_and_is_mended_by_them() {
    let (home, _folder, id, text) = published().await;
    let copy = figment(&home, "place", json!({"packageId": id})).await.unwrap();
    let copy = copy["id"].as_str().unwrap();
    let export = world(&home, "export", json!({})).await.unwrap();

    let (stage, _, _folder) = empty();
    let note = async || world(&stage, "import", export.clone()).await.unwrap()["note"].to_string();
    assert!(note().await.contains(r#"lacks the files of \"Lantern\" 1.0.0. "#));
    assert_eq!(settled(&stage, copy).await["status"], "failed");
    figment(&stage, "import", json!({"package": text})).await.unwrap();
    assert_eq!(settled(&stage, copy).await["anchors"]["handle"]["ready"], true);
    assert!(!note().await.contains("lacks"));
}

#[tokio::test]
async fn a_gltf_document_travels_with_the_files_beside_it() {
    let (home, _, folder) = empty();
    let (document, buffer) = square_beside("oak%20chair.bin");
    let kit = folder.path().join("files/kit");
    fs::create_dir(&kit).unwrap();
    fs::write(kit.join("chair.gltf"), document).unwrap();
    fs::write(kit.join("oak chair.bin"), buffer).unwrap();
    let mut chair = asset("chair", "/workspace/kit/chair.gltf");
    chair["figment"] = json!({});
    create(&home, [chair]).await;
    let bounds = settled(&home, "chair").await["bounds"].take();
    let edition = figment(&home, "publish", json!({"id": "chair"})).await.unwrap();

    fs::remove_file(kit.join("oak chair.bin")).unwrap();
    let Failure { message, .. } =
        figment(&home, "publish", json!({"id": "chair"})).await.unwrap_err();
    assert!(message.contains("oak chair.bin"), "{message}");
    let place = json!({"packageId": edition["id"], "position": [0, 0, 0]});
    let copy = figment(&home, "place", place).await.unwrap();
    assert_eq!(settled(&home, copy["id"].as_str().unwrap()).await["bounds"], bounds);
}

#[tokio::test]
async fn what_is_held_or_has_not_loaded_is_not_published() {
    let (stage, _, _folder) = empty();
    let mut ghost = asset("ghost", "/workspace/missing.glb");
    ghost["figment"] = json!({});
    create(&stage, [ghost, json!({"id": "cup", "figment": {}})]).await;
    assert_eq!(
        refusal(&stage, "publish", json!({"id": "ghost"})).await.0,
        FailureCode::Unavailable
    );
    let pose = ngram_stage::Pose { position: Default::default(), rotation: Default::default() };
    let _grip =
        stage.grab("pointer:1".parse().unwrap(), "cup".parse().unwrap(), pose).await.unwrap();
    assert_eq!(refusal(&stage, "publish", json!({"id": "cup"})).await.0, Conflict);
}

#[tokio::test]
async fn a_stop_cancels_an_import_that_waits_for_its_file() {
    let (stage, shelf, _folder) = empty();
    let stop = async {
        while shelf.0.receiver_count() == 0 {
            tokio::task::yield_now().await;
        }
        let stop = json!({"type": "action:turn_cancelled", "reason": "stopped"});
        stage.perform(serde_json::from_value(stop).unwrap()).await.unwrap();
    };
    let (refused, ()) = tokio::join!(refusal(&stage, "import", json!({"url": "/slow.json"})), stop);
    assert_eq!((refused.0, shelf.0.receiver_count()), (FailureCode::Cancelled, 0));
}
