use std::{fs, time::Duration};

use ngram_stage::Sources;
use ngram_workspace::Workspace;
use tokio::time::Instant;

use super::{glb::*, *};

pub(crate) const LAMP: &str = "blender.stage.lamp";

/// Publishes a revision of the project `lamp`.
pub(crate) async fn publish(stage: &Stage, shelf: &Shelf, revision: u64, model: Vec<u8>) -> Value {
    let base = "/api/shells/stage/blender/lamp";
    shelf.put(&format!("{base}/{revision}/preview.glb"), model);
    let news = json!({"projectId": "lamp", "revision": revision, "base": base, "state": "working"});
    world(stage, "blender", news).await.unwrap()
}

#[tokio::test]
async fn a_workspace_file_that_fails_says_why_and_loads_when_retried() {
    let folder = tempfile::tempdir().unwrap();
    let files = folder.path().join("files");
    let sources = Sources::default().workspace(Workspace::open(&files).unwrap());
    let stage = Stage::open(&folder.path().join("world"), Arc::new(sources)).unwrap();
    fs::write(folder.path().join("outside.glb"), squares(&[("A", 0.0, RED)])).unwrap();
    fs::write(files.join("junk.glb"), "not a model").unwrap();

    for (id, url, reason) in [
        ("late", "/workspace/oak%20chair.glb", "there is no file \"oak chair.glb\""),
        ("junk", "/workspace/junk.glb", "not a GLB"),
        ("outside", "/workspace/../outside.glb", "outside the workspace"),
        ("astray", "/models/a.glb", "/workspace/"),
    ] {
        create(&stage, [asset(id, url)]).await;
        let entity = settled(&stage, id).await;
        assert!(entity["error"].as_str().unwrap().contains(reason), "{entity}");
    }

    fs::write(files.join("oak chair.glb"), squares(&[("Seat", 2.0, RED)])).unwrap();
    world(&stage, "assets", json!({"command": "retry", "id": "late"})).await.unwrap();
    let bounds = json!({"min": [1.5, -0.5, 0.0], "max": [2.5, 0.5, 0.0]});
    assert_eq!(settled(&stage, "late").await["bounds"], bounds);
    let all = world(&stage, "assets", json!({"command": "inspect"})).await.unwrap();
    let statuses: Vec<_> = all.as_array().unwrap().iter().map(|it| &it["status"]).collect();
    assert_eq!(statuses, ["failed", "failed", "ready", "failed"]);
}

#[tokio::test]
async fn a_gltf_document_loads_with_the_files_beside_it_and_no_others() {
    let folder = tempfile::tempdir().unwrap();
    let files = folder.path().join("files");
    let sources = Sources::default().workspace(Workspace::open(&files).unwrap());
    let stage = Stage::open(&folder.path().join("world"), Arc::new(sources)).unwrap();
    let (_, buffer) = square_beside("");
    fs::create_dir(files.join("kit")).unwrap();
    fs::write(files.join("kit/oak chair.bin"), &buffer).unwrap();
    fs::write(folder.path().join("outside.bin"), &buffer).unwrap();

    for (id, uri, reason) in [
        ("whole", "oak%20chair.bin", None),
        ("short", "absent.bin", Some("there is no file \"kit/absent.bin\"")),
        ("climbing", "../../outside.bin", Some("only files beside it")),
        ("disguised", "%2e%2e/%2e%2e/outside.bin", Some("outside the workspace")),
    ] {
        fs::write(files.join(format!("kit/{id}.gltf")), square_beside(uri).0).unwrap();
        create(&stage, [asset(id, &format!("/workspace/kit/{id}.gltf"))]).await;
        let entity = settled(&stage, id).await;
        match reason {
            None => assert_eq!(entity["bounds"]["max"], json!([0.5, 0.5, 0.0])),
            Some(reason) => assert!(entity["error"].as_str().unwrap().contains(reason), "{entity}"),
        }
    }
}

/// Has a document, and says of its buffer whether the limit was lowered by just that much.
struct Metered;

#[async_trait]
impl AssetSource for Metered {
    async fn fetch(&self, address: &str, limit: u64) -> Result<Bytes, FetchError> {
        let document = square_beside("a.bin").0;
        let spent = ngram_model::limits::FILE_BYTES as u64 - limit;
        match address {
            "/workspace/a.gltf" => Ok(document.into()),
            _ => Err(FetchError::new(format!("spent: {}", spent == document.len() as u64))),
        }
    }
}

#[tokio::test]
async fn the_files_of_a_model_share_one_limit_on_their_size() {
    let folder = tempfile::tempdir().unwrap();
    let stage = Stage::open(folder.path(), Arc::new(Metered)).unwrap();
    create(&stage, [asset("a", "/workspace/a.gltf")]).await;
    assert!(settled(&stage, "a").await["error"].as_str().unwrap().contains("spent: true"));
}

#[tokio::test(start_paused = true)]
async fn observe_waits_for_a_load_but_a_stalled_one_holds_it_up_only_once() {
    let (stage, shelf, _folder) = fresh();
    create(&stage, [asset("slow", "/slow.glb")]).await;
    let arrive = async {
        tokio::time::sleep(Duration::from_secs(1)).await;
        shelf.put("/slow.glb", squares(&[("A", 0.0, RED)]));
    };
    assert_eq!(tokio::join!(seen(&stage, "slow"), arrive).0["status"], "ready");

    create(&stage, [asset("stalled", "/stalled.glb")]).await;
    assert_eq!(seen(&stage, "stalled").await["status"], "loading");
    let virtual_time = Instant::now();
    seen(&stage, "stalled").await;
    assert_eq!(virtual_time.elapsed(), Duration::ZERO);
}

#[tokio::test(start_paused = true)]
async fn a_fetch_is_dropped_when_nothing_wants_it_any_more() {
    let (stage, shelf, _folder) = fresh();
    let fetches = async || {
        tokio::time::sleep(Duration::from_millis(1)).await;
        shelf.0.receiver_count()
    };
    create(&stage, ["a", "b", "c"].map(|id| asset(id, &format!("https://example.com/{id}")))).await;
    assert_eq!(fetches().await, 3);

    let receipt = world(&stage, "assets", json!({"command": "cancel", "id": "a"})).await.unwrap();
    assert_eq!((receipt, fetches().await), (json!({"id": "a", "status": "cancelled"}), 2));
    apply(&stage, [json!({"op": "entity.delete", "id": "b"})]).await.unwrap();
    assert_eq!(fetches().await, 1);
    drop(stage);
    assert_eq!(fetches().await, 0);
}

#[tokio::test(start_paused = true)]
async fn stalled_downloads_do_not_hold_up_a_preview() {
    let (stage, shelf, _folder) = fresh();
    create(&stage, (0..20).map(|n| asset(&format!("a{n}"), &format!("https://example.com/{n}"))))
        .await;
    publish(&stage, &shelf, 1, squares(&[("Shade", 0.0, RED)])).await;
    assert_eq!(seen(&stage, LAMP).await["status"], "ready");
}

#[tokio::test(start_paused = true)]
async fn a_preview_keeps_its_place_and_its_deletion_across_restarts() {
    let (stage, shelf, folder) = fresh();
    let restart = |stage| {
        drop::<Stage>(stage);
        Stage::open(folder.path(), shelf.clone()).unwrap()
    };
    publish(&stage, &shelf, 2, squares(&[("Shade", 0.0, RED)])).await;
    patch(&stage, LAMP, json!({"transform": {"position": [5, 0, 0]}})).await;

    let stage = restart(stage);
    let link = &world(&stage, "observe", json!({})).await.unwrap()["blender"][0];
    assert_eq!((&link["displayedRevision"], &link["state"]), (&json!(2), &json!("stopped")));
    assert_eq!(publish(&stage, &shelf, 1, vec![]).await["revision"], 2);
    publish(&stage, &shelf, 3, squares(&[("Shade", 1.0, RED)])).await;
    assert_eq!(seen(&stage, LAMP).await["bounds"]["min"], json!([5.5, -0.5, 0.0]));
    apply(&stage, [json!({"op": "entity.delete", "id": LAMP})]).await.unwrap();

    let stage = restart(stage);
    assert_eq!(publish(&stage, &shelf, 4, vec![]).await["detached"], true);
    assert_eq!(seen(&stage, LAMP).await, json!(null));
}

#[tokio::test(start_paused = true)]
async fn show_loads_a_failed_revision_again() {
    let (stage, shelf, _folder) = fresh();
    let mut news = publish(&stage, &shelf, 1, b"cut short".into()).await;
    assert_eq!(seen(&stage, LAMP).await["status"], "failed");
    assert_eq!(publish(&stage, &shelf, 1, squares(&[("A", 0.0, RED)])).await["status"], "failed");

    news["restore"] = json!(true);
    world(&stage, "blender", news).await.unwrap();
    assert_eq!(seen(&stage, LAMP).await["status"], "ready");
}

#[tokio::test]
async fn assets_share_the_model_of_a_file_however_they_came_by_it() {
    let (stage, shelf, _folder) = manual();
    for (id, url) in [("a", "/a.glb"), ("again", "/a.glb"), ("copy", "/copy.glb")] {
        shelf.put(url, squares(&[("A", 0.0, RED)]));
        create(&stage, [asset(id, url)]).await;
        settled(&stage, id).await;
    }
    let figures: Vec<_> = stage.read(|world| world.figures().collect()).await;
    let models: Vec<_> = figures.iter().map(|figure| figure.model().unwrap()).collect();
    assert!(std::ptr::eq(models[0], models[1]) && std::ptr::eq(models[0], models[2]));
}
