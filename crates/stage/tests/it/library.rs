use ngram_protocol::wire::FailureCode;

use super::{programs::*, *};

async fn ids(stage: &Stage) -> Value {
    let page = world(stage, "observe", json!({"fields": ["id"]})).await.unwrap();
    let ids: Vec<_> = page["entities"].as_array().unwrap().iter().map(|it| &it["id"]).collect();
    json!([page["id"], ids])
}

async fn command(stage: &Stage, name: &str) {
    world(stage, name, json!({})).await.unwrap();
}

#[tokio::test]
async fn history_survives_restarts_and_a_clear_undoes_with_its_programs() {
    let (mut stage, shelf, folder) = manual();
    let line = json!({"id": "line", "geometry": {"shape": "line", "vertices": [0, 0, 0, 1, 2, 3]}});
    create(&stage, [ball("ball", 9.0), line]).await;
    install(&stage, "p", &["ball"], "return { tick() { api.state.at = api.time; } };")
        .await
        .unwrap();
    stage.advance(9).await;
    let mut moments = Vec::new();
    let snapshot = async |stage: &Stage| {
        let mut export = world(stage, "export", json!({})).await.unwrap();
        export["world"]["revision"].take();
        export
    };
    moments.push(snapshot(&stage).await);
    patch(&stage, "line", json!({"transform": {"position": [1, 0, 0]}})).await;
    moments.push(snapshot(&stage).await);
    command(&stage, "clear").await;
    moments.push(snapshot(&stage).await);
    assert_eq!(moments[2]["programs"], json!([]));

    for (direction, moment) in [("undo", 1), ("undo", 0), ("redo", 1), ("redo", 2), ("undo", 1)] {
        drop(stage);
        stage = reopen(&folder, &shelf);
        command(&stage, direction).await;
        assert_eq!(snapshot(&stage).await, moments[moment]);
    }
    command(&stage, "resume").await;
    assert_eq!(inspect(&stage, "p").await["status"], "running");
    create(&stage, [json!({"id": "new"})]).await;
    assert_eq!(world(&stage, "redo", json!({})).await.unwrap_err().code, FailureCode::Conflict);
}

#[tokio::test]
async fn history_keeps_its_latest_steps() {
    let (stage, shelf, folder) = manual();
    for n in 0..ngram_world::limits::UNDO_STEPS + 2 {
        create(&stage, [json!({"id": format!("e{n}")})]).await;
    }
    drop(stage);
    let stage = reopen(&folder, &shelf);
    while world(&stage, "undo", json!({})).await.is_ok() {}
    assert_eq!(ids(&stage).await, json!(["workspace", ["e0", "e1"]]));
}

#[tokio::test]
async fn a_fork_is_its_own_world_even_when_undone() {
    let (stage, shelf, folder) = manual();
    let named = async |stage: &Stage, command, id| world(stage, command, json!({"id": id})).await;
    create(&stage, [json!({"id": "old"})]).await;
    perform(&stage, json!({"type": "action:set_environment", "preset": "night"})).await.unwrap();
    named(&stage, "fork", "copy").await.unwrap();
    command(&stage, "undo").await;
    command(&stage, "undo").await;
    create(&stage, [json!({"id": "new"})]).await;
    perform(&stage, json!({"type": "action:set_environment", "preset": "cozy"})).await.unwrap();
    assert_eq!(named(&stage, "fork", "workspace").await.unwrap_err().code, FailureCode::Conflict);
    drop(stage);

    let stage = reopen(&folder, &shelf);
    named(&stage, "load", "workspace").await.unwrap();
    assert_eq!(ids(&stage).await, json!(["workspace", ["old"]]));
    assert_eq!(
        world(&stage, "export", json!({})).await.unwrap()["world"]["environment"]["preset"],
        "night"
    );
    command(&stage, "undo").await;
    assert_eq!(ids(&stage).await, json!(["copy", ["new"]]));

    assert_eq!(named(&stage, "delete", "copy").await.unwrap_err().code, FailureCode::Conflict);
    named(&stage, "delete", "workspace").await.unwrap();
    assert_eq!(named(&stage, "load", "workspace").await.unwrap_err().code, FailureCode::NotFound);
    assert_eq!(world(&stage, "capabilities", json!({})).await.unwrap()["worlds"], json!(["copy"]));
}

#[tokio::test]
async fn an_export_of_the_contract_imports_paused_and_a_bad_one_changes_nothing() {
    let (stage, shelf, _folder) = manual();
    create(&stage, [json!({"id": "mine"})]).await;
    let export: Value = include_str!("export.json").parse().unwrap();
    let mut broken = export.clone();
    broken["world"]["joints"][0]["b"] = "nobody".into();
    assert_eq!(
        world(&stage, "import", broken).await.unwrap_err().path.unwrap(),
        "payload.world.joints[0].b"
    );
    assert_eq!(ids(&stage).await, json!(["workspace", ["mine"]]));

    shelf.put("/workspace/w.json", format!("\u{feff}{export:#}"));
    assert_eq!(
        world(&stage, "import", json!({"file": "/workspace/w.json"})).await.unwrap()["paused"],
        true
    );
    assert_eq!(ids(&stage).await, json!(["yard", ["post", "gate", "speed", "blender.demo.bell"]]));
    assert_eq!(inspect(&stage, "swing").await["status"], "paused");
    assert_eq!(inspect(&stage, "stray").await["status"], "failed");
    world(&stage, "load", json!({"id": "workspace"})).await.unwrap();
    assert_eq!(ids(&stage).await, json!(["workspace", ["mine"]]));
}

async fn export(stage: &Stage) -> Value {
    world(stage, "export", json!({})).await.unwrap()
}

async fn switch(stage: &Stage, command: &str, id: &str) {
    world(stage, command, json!({"id": id})).await.unwrap();
}

#[tokio::test]
async fn an_import_keeps_the_saved_world_whose_id_it_has() {
    let (stage, _, _folder) = manual();
    create(&stage, [json!({"id": "old"})]).await;
    let old = export(&stage).await;
    create(&stage, [json!({"id": "precious"})]).await;
    switch(&stage, "fork", "b").await;

    let receipt = world(&stage, "import", old).await.unwrap();
    assert!(receipt["note"].as_str().unwrap().contains("was kept"));
    assert_eq!(ids(&stage).await, json!(["workspace-2", ["old"]]));
    switch(&stage, "load", "workspace").await;
    assert_eq!(ids(&stage).await, json!(["workspace", ["old", "precious"]]));
}

#[tokio::test]
async fn history_does_not_bring_a_deleted_world_back() {
    let (stage, shelf, folder) = manual();
    switch(&stage, "fork", "doomed").await;
    switch(&stage, "load", "workspace").await;
    create(&stage, [json!({"id": "a"})]).await;
    switch(&stage, "delete", "doomed").await;
    drop(stage);

    let stage = reopen(&folder, &shelf);
    while world(&stage, "undo", json!({})).await.is_ok() {}
    assert_eq!(ids(&stage).await, json!(["workspace", []]));
}

#[tokio::test]
async fn undoing_a_load_leaves_programs_and_links_in_their_own_world() {
    let (stage, shelf, _folder) = manual();
    create(&stage, [json!({"id": "a"})]).await;
    switch(&stage, "fork", "b").await;
    switch(&stage, "load", "workspace").await;
    install(&stage, "p", &["a"], COUNTER).await.unwrap();
    assets::publish(&stage, &shelf, 1, Vec::new()).await;
    while ids(&stage).await[0] != "b" {
        command(&stage, "undo").await;
    }
    assert_eq!(export(&stage).await["programs"], json!([]));
    // A link that had come along would count as detached, and keep the model away.
    assert_eq!(assets::publish(&stage, &shelf, 1, Vec::new()).await["detached"], false);
}

#[tokio::test]
async fn installs_removals_and_surroundings_are_undone_one_by_one() {
    let (stage, shelf, folder) = manual();
    create(&stage, [json!({"id": "a"})]).await;
    let state = async |stage: &Stage| {
        let all = export(stage).await;
        json!([all["programs"][0]["source"], all["world"]["environment"], ids(stage).await])
    };
    let mut moments = vec![state(&stage).await];
    for source in [COUNTER, "return { tick() {} };"] {
        install(&stage, "p", &["a"], source).await.unwrap();
        moments.push(state(&stage).await);
    }
    world(&stage, "program", json!({"command": "remove", "id": "p"})).await.unwrap();
    moments.push(state(&stage).await);
    perform(&stage, json!({"type": "action:set_environment", "preset": "night"})).await.unwrap();
    drop(stage);

    let stage = reopen(&folder, &shelf);
    for moment in moments.into_iter().rev() {
        command(&stage, "undo").await;
        assert_eq!(state(&stage).await, moment);
    }
}

#[tokio::test]
async fn state_nested_to_the_limit_is_read_back_from_everywhere_and_deeper_is_refused() {
    let nested = |levels| (1..levels).fold(json!({}), |inner, _| json!({"last": inner}));
    let [deepest, too_deep] = [0, 1].map(|more| nested(ngram_world::limits::STATE_DEPTH + more));
    let (stage, shelf, folder) = manual();
    create(&stage, [json!({"id": "a"})]).await;
    let chain = "return { tick() { api.state.last = { ...api.state }; } };";
    install(&stage, "p", &["a"], chain).await.unwrap();
    stage.advance(3 * 70).await;
    assert!(inspect(&stage, "p").await["error"].as_str().unwrap().contains("levels deep"));

    let mut deep_export = export(&stage).await;
    deep_export["programs"][0]["state"] = too_deep.clone();
    let program = json!({"id": "q", "entityIds": ["a"], "source": "", "params": too_deep});
    for (command, payload) in [
        ("import", deep_export),
        ("program", json!({"command": "install", "program": program})),
        ("program", json!({"command": "parameters", "id": "p", "params": too_deep})),
    ] {
        let failure = world(&stage, command, payload).await.unwrap_err();
        assert_eq!(failure.code, FailureCode::LimitExceeded);
    }
    switch(&stage, "fork", "b").await;
    command(&stage, "clear").await;
    drop(stage);

    let stage = reopen(&folder, &shelf);
    command(&stage, "undo").await;
    assert_eq!(inspect(&stage, "p").await["state"], deepest);
    switch(&stage, "load", "workspace").await;
    drop(stage);
    assert_eq!(inspect(&reopen(&folder, &shelf), "p").await["state"], deepest);
}
