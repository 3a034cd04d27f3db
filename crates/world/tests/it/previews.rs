use ngram_protocol::wire::FailureCode;

use super::{
    assets::{awaited, triangle},
    *,
};

const ID: &str = "blender.stage.lamp";

fn try_tell(world: &mut World, revision: u64, extra: Value) -> Result<Value, Failure> {
    let mut news = json!({
        "projectId": "lamp", "name": "Desk lamp", "revision": revision, "state": "ready",
        "base": "/api/shells/stage/blender/lamp",
    });
    news.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    let news = parse(news);
    world.draft_preview(&news)?.commit(NOW);
    Ok(json!(world.preview_receipt(&news)))
}

fn tell(world: &mut World, revision: u64, extra: Value) -> Value {
    try_tell(world, revision, extra).unwrap()
}

#[test]
fn later_revisions_change_only_the_file() {
    let mut world = World::default();
    tell(&mut world, 1, json!({}));
    let first = seen(&world, ID);
    assert_eq!(first["transform"]["position"], json!([0, 0, -1.5]));
    assert_eq!((&first["name"], &first["tags"]), (&json!("Desk lamp"), &json!(["blender"])));
    world.finish_load(&awaited(&world)[0], Ok(triangle(4.0)), NOW);
    apply(&mut world, [patch(ID, json!({"transform": {"position": [5, 0, 0]}}))]).unwrap();

    let receipt = tell(&mut world, 2, json!({"position": [9, 9, 9]}));
    assert_eq!([&receipt["revision"], &receipt["displayedRevision"]], [2, 1]);
    assert!(receipt["note"].as_str().unwrap().contains("kept its place"));
    assert_eq!(&*awaited(&world)[0].url, "/api/shells/stage/blender/lamp/2/preview.glb");
    assert_eq!(seen(&world, ID)["bounds"], json!({"min": [5.0, 0.0, 0.0], "max": [9.0, 1.0, 0.0]}));
}

#[test]
fn an_older_revision_changes_nothing_and_the_same_one_only_the_state() {
    let mut world = World::default();
    tell(&mut world, 2, json!({"state": "working"}));
    let before = contents(&world);

    assert_eq!(tell(&mut world, 1, json!({"state": "failed"}))["state"], "working");
    assert_eq!(tell(&mut world, 2, json!({}))["state"], "ready");
    assert_eq!(contents(&world), before);
}

#[test]
fn only_restore_brings_back_a_deleted_model() {
    let mut world = World::default();
    tell(&mut world, 1, json!({"position": [1, 2, 3]}));
    apply(&mut world, [delete(ID)]).unwrap();

    for revision in [2, 2] {
        let receipt = tell(&mut world, revision, json!({}));
        assert_eq!(receipt["detached"], true);
        assert!(receipt["note"].as_str().unwrap().contains("ar_blender show"));
    }
    assert_eq!(tell(&mut world, 2, json!({"restore": true}))["detached"], false);
    assert_eq!(seen(&world, ID)["transform"]["position"], json!([1, 2, 3]));
}

#[test]
fn news_of_state_alone_adds_no_model() {
    let mut world = World::default();
    let receipt = tell(&mut world, 1, json!({"stateOnly": true}));
    assert_eq!(receipt, json!({"projectId": "lamp", "state": "ready", "attached": false}));
    assert_eq!(world.revision(), 0);
}

#[test]
fn a_refused_preview_leaves_no_link_behind() {
    let mut world = world_of([json!({"id": ID})]);
    let elsewhere = json!({"base": "/api/shells/stage/blender/other"});
    assert_eq!(try_tell(&mut world, 1, elsewhere).unwrap_err().code, FailureCode::InvalidArgument);
    assert_eq!(try_tell(&mut world, 1, json!({})).unwrap_err().code, FailureCode::Conflict);

    apply(&mut world, [delete(ID)]).unwrap();
    assert_eq!(tell(&mut world, 1, json!({}))["detached"], false);
}

#[test]
fn a_second_project_stands_clear_of_the_first() {
    let mut world = World::default();
    tell(&mut world, 1, json!({}));
    world.finish_load(&awaited(&world)[0], Ok(triangle(4.0)), NOW);
    tell(&mut world, 1, json!({"projectId": "vase", "base": "/api/shells/stage/blender/vase"}));
    assert_eq!(seen(&world, "blender.stage.vase")["transform"]["position"], json!([-1.5, 0, -1.5]));
}
