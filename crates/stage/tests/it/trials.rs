//! Trial runs.

use super::{
    measuring::{block, with},
    *,
};

async fn simulate(stage: &Stage, query: Value) -> Value {
    world(stage, "simulate", query).await.unwrap()
}

fn free(entity: Value) -> Value {
    with(entity, json!({"physics": {}}))
}

async fn install(stage: &Stage, id: &str, entity: &str, source: &str) {
    let program = json!({"id": id, "entityIds": [entity], "source": source});
    world(stage, "program", json!({"command": "install", "program": program})).await.unwrap();
}

#[tokio::test]
async fn it_tells_what_fell_tipped_and_collided_and_leaves_no_trace() {
    let (stage, _, folder) = manual();
    let mut post = block("post", [0.1, 1.0, 0.1], [2.0, 0.51, 0.0]);
    post["transform"]["rotation"] = json!([0.2, 0, 0]);
    create(&stage, [ball("ball", 1.0), post, free(block("crate", [0.4; 3], [-2.0, 0.2, 0.0]))])
        .await;
    world(&stage, "pause", json!({})).await.unwrap();
    let state = async || {
        let stored = std::fs::read(folder.path().join("world.redb")).unwrap();
        let events = world(&stage, "events", json!({})).await.unwrap();
        (stored, events, seen(&stage, "ball").await, seen(&stage, "post").await)
    };
    let before = state().await;

    let operations = [json!({"op": "entity.patch", "id": "post", "patch": {"physics": {}}})];
    let report = simulate(&stage, json!({"seconds": 60, "operations": operations})).await;
    assert_eq!(report["moved"], json!(["ball", "post"]), "{report}");
    assert_eq!((&report["fell"], &report["tipped"]), (&json!(["ball"]), &json!(["post"])));
    assert!(report["atRest"] == true && report["seconds"].as_f64().unwrap() < 30.0);
    let collisions = report["collisions"].as_array().unwrap();
    let landing = collisions.iter().find(|it| it["between"] == json!(["ball", "ground"])).unwrap();
    assert!((0.4..=0.5).contains(&landing["at"].as_f64().unwrap()));
    assert!(state().await == before);
}

#[tokio::test]
async fn it_foretells_the_live_world_exactly() {
    let (stage, shelf, _folder) = manual();
    shelf.put("/wall.glb", glb::squares(&[("Wall", 0.0, glb::RED)]));
    let wall = json!({"physics": {"mode": "fixed"}, "transform": {"position": [0, 0.5, -1]}});
    let post =
        with(block("post", [0.1; 3], [3.0, 2.0, 0.0]), json!({"physics": {"mode": "fixed"}}));
    let arm = free(block("arm", [1.0, 0.1, 0.1], [3.6, 2.0, 0.0]));
    create(&stage, [ball("ball", 0.8), with(asset("wall", "/wall.glb"), wall), post, arm]).await;
    let joint = json!({"id": "pin", "type": "ball", "a": "post", "b": "arm", "anchorA": [0, 0, 0]});
    let push = json!({"op": "body.impulse", "id": "ball", "impulse": [0, 0, -3]});
    apply(&stage, [json!({"op": "joint.create", "joint": joint}), push]).await.unwrap();
    stage.advance(6).await;

    let report = simulate(&stage, json!({"seconds": 1.5, "ids": ["ball", "arm"]})).await;
    stage.advance(90).await;
    for outcome in report["entities"].as_array().unwrap() {
        let live = seen(&stage, outcome["id"].as_str().unwrap()).await;
        assert_eq!(outcome["transform"], live["transform"]);
    }
    assert!(report["collisions"][0]["between"].to_string().contains("wall"), "{report}");
    assert_eq!((&report["seconds"], &report["fell"]), (&json!(1.5), &json!(["ball"])));
}

#[tokio::test]
async fn programs_carry_on_from_their_state_and_fail_only_in_the_copy() {
    let (stage, _, _folder) = manual();
    create(&stage, [json!({"id": "lift"})]).await;
    let rise = "return {tick() { const n = api.state.n = (api.state.n ?? 0) + 1; \
        api.emit([{op: 'entity.patch', id: 'lift', patch: {transform: {position: [0, n / 10, 0]}}}]); }};";
    install(&stage, "rise", "lift", rise).await;
    install(
        &stage,
        "fuse",
        "lift",
        "return {tick() { if (api.time > 1.2) throw Error('bang'); }};",
    )
    .await;
    stage.advance(60).await;

    let report = simulate(&stage, json!({"seconds": 1})).await;
    assert_eq!((&report["moved"], &report["states"]["rise"]["n"]), (&json!(["lift"]), &json!(40)));
    assert_eq!(report["entities"][0]["transform"]["position"], json!([0, 4, 0]));
    assert!(
        report["failed"][0]["id"] == "fuse"
            && report["failed"][0]["error"].to_string().contains("bang")
    );
    let live = world(&stage, "program", json!({"command": "inspect"})).await.unwrap();
    assert_eq!((&live[0]["state"]["n"], &live[1]["status"]), (&json!(20), &json!("running")));
}

#[tokio::test]
async fn a_bad_operation_or_id_is_refused_and_a_still_world_says_what_to_try() {
    let (stage, _, _folder) = manual();
    create(&stage, [json!({"id": "crate"})]).await;
    let path = async |query| world(&stage, "simulate", query).await.unwrap_err().path.unwrap();
    let operations = [json!({"op": "entity.delete", "id": "crat"})];
    assert_eq!(
        path(json!({"seconds": 1, "operations": operations})).await,
        "payload.operations[0].id"
    );
    assert_eq!(path(json!({"seconds": 1, "ids": ["crat"]})).await, "payload.ids[0]");
    let report = simulate(&stage, json!({"seconds": 1})).await;
    assert!(report["note"].as_str().unwrap().starts_with("Nothing here can move"));
}

#[tokio::test]
async fn a_trial_that_is_dropped_makes_way_for_the_next_with_its_filmstrip() {
    let (stage, _, _folder) = manual();
    create(&stage, [ball("ball", 1.0)]).await;
    install(&stage, "idle", "ball", "return {tick() {}};").await;
    let meanwhile = async {
        for _ in 0..50 {
            seen(&stage, "ball").await;
        }
    };
    tokio::select! {
        report = simulate(&stage, json!({"seconds": 60})) => panic!("it ended first: {report}"),
        () = meanwhile => {}
    }

    let report = simulate(&stage, json!({"seconds": 0.5, "filmstrip": true})).await;
    assert!(
        report["images"][0]["url"].as_str().unwrap().starts_with("data:image/jpeg"),
        "{report}"
    );
}

#[tokio::test]
async fn a_figment_behaves_in_the_copy_alone() {
    let (stage, _, _folder) = manual();
    create(&stage, [ball("bell", 1.0)]).await;
    let source = "return {event(e) { if (e.type === 'collision' && api.property('armed')) api.signal('rang'); }};";
    let definition =
        json!({"properties": {"armed": {"value": false}}, "behavior": {"source": source}});
    let attach =
        json!({"command": "attach", "id": "bell", "definition": definition, "start": true});
    world(&stage, "figment", attach).await.unwrap();

    let arm = [json!({"op": "figment.property", "id": "bell", "name": "armed", "value": true})];
    let report = simulate(&stage, json!({"seconds": 1, "operations": arm})).await;
    assert_eq!(report["events"][0]["what"], "rang", "{report}");
    assert_eq!(simulate(&stage, json!({"seconds": 1})).await["events"], Value::Null);
}

#[tokio::test]
async fn standing_is_no_collision_and_a_blow_at_the_very_start_is_one() {
    let (stage, _, _folder) = manual();
    let cube = |n: u8| free(block(&format!("c{n}"), [0.2; 3], [0.21 * f64::from(n), 0.1, 0.0]));
    create(&stage, (0..30).map(cube)).await;
    assert_eq!(simulate(&stage, json!({"seconds": 0.5})).await["collisions"], json!([]));

    let blow = [json!({"op": "body.impulse", "id": "c0", "impulse": [2, 0, 0]})];
    let report = simulate(&stage, json!({"seconds": 0.1, "operations": blow, "ids": ["c1"]})).await;
    assert_eq!(report["collisions"][0]["between"], json!(["c1", "c0"]), "{report}");
}

#[tokio::test]
async fn a_fall_through_something_without_a_body_is_explained() {
    let (stage, _, _folder) = manual();
    let table = block("table", [1.0, 0.7, 1.0], [0.0, 0.35, 0.0]);
    create(&stage, [table, free(block("cup", [0.1; 3], [0.0, 0.9, 0.0]))]).await;
    let report = simulate(&stage, json!({"seconds": 1})).await;
    assert!(report["note"].as_str().unwrap().starts_with("\"table\" has no body"), "{report}");

    patch(&stage, "table", json!({"physics": {"mode": "fixed"}})).await;
    let report = simulate(&stage, json!({"seconds": 1})).await;
    assert_eq!((&report["fell"], &report["note"]), (&json!(["cup"]), &Value::Null));
}
