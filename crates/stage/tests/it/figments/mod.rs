//! The five Figment tools.

mod behaviors;
mod packages;

use ngram_protocol::wire::FailureCode::{self, Conflict, InvalidArgument, NotFound};

use super::{glb::squares, *};

const PREVIEW: &str = "blender.stage.lamp";
const BASE: &str = "/api/shells/stage/blender/lamp";

async fn figment(stage: &Stage, command: &str, mut payload: Value) -> Result<Value, Failure> {
    payload["command"] = command.into();
    world(stage, "figment", payload).await
}

async fn view(stage: &Stage, id: &str) -> Value {
    figment(stage, "inspect", json!({"id": id})).await.unwrap()[0].take()
}

async fn refusal(stage: &Stage, command: &str, payload: Value) -> (FailureCode, String) {
    let Failure { code, path, .. } = figment(stage, command, payload).await.unwrap_err();
    (code, path.unwrap_or_default())
}

async fn act(stage: &Stage, id: &str, action: &str) -> Value {
    figment(stage, "action", json!({"id": id, "action": action})).await.unwrap()
}

async fn control(stage: &Stage, id: &str, action: &str) -> Value {
    figment(stage, "behavior", json!({"id": id, "action": action})).await.unwrap()
}

async fn property(stage: &Stage, id: &str, name: &str) -> Value {
    view(stage, id).await["definition"]["properties"][name]["value"].take()
}

/// Has a Blender project publish a model whose node `Leg 2.001` is at `x`.
async fn publish_revision(stage: &Stage, shelf: &Shelf, revision: u32, x: f32) {
    let model = squares(&[("Leg 2.001", x, 0), ("Foot", 0.0, 1), ("Foot", 1.0, 1)]);
    shelf.put(&format!("{BASE}/{revision}/preview.glb"), model);
    shelf.put(&format!("{BASE}/{revision}/project.blend"), format!("BLENDER revision {revision}"));
    let news = json!({
        "projectId": "lamp", "name": "Lamp", "revision": revision, "base": BASE, "state": "ready",
        "position": [0, 1, 0],
    });
    world(stage, "blender", news).await.unwrap();
    settled(stage, PREVIEW).await;
}

#[tokio::test]
async fn the_example_in_capabilities_runs() {
    let (stage, _, _folder) = manual();
    let capabilities = figment(&stage, "capabilities", json!({})).await.unwrap();
    for call in capabilities["example"].as_array().unwrap() {
        let (command, payload) = (call["command"].as_str().unwrap(), call["payload"].clone());
        match call["tool"].as_str().unwrap() {
            "ar_world" => world(&stage, command, payload).await.unwrap(),
            _ => figment(&stage, command, payload).await.unwrap(),
        };
    }
    stage.advance(6).await;
    assert_eq!(property(&stage, "orb", "on").await, false);
}

#[tokio::test]
async fn attach_configure_and_detach_are_one_edit_each() {
    let (stage, _, _folder) = fresh();
    create(&stage, [json!({"id": "cup", "name": "Tin cup", "grabbable": false})]).await;
    assert_eq!(view(&stage, "cup").await["definition"], Value::Null);

    let attach = json!({"id": "cup", "definition": {"actions": {"ring": {}}}, "physics": {"mode": "fixed"}, "requestId": "once"});
    for _ in 0..2 {
        let view = figment(&stage, "attach", attach.clone()).await.unwrap();
        assert_eq!(
            (&view["definition"]["title"], &view["physics"]["mode"]),
            (&json!("Tin cup"), &json!("fixed"))
        );
    }
    assert_eq!((revision(&stage), &seen(&stage, "cup").await["grabbable"]), (2, &json!(true)));

    let view = figment(&stage, "configure", json!({"id": "cup", "preset": "prop"})).await.unwrap();
    assert_eq!(
        (&view["definition"]["actions"], &view["anchors"]["handle"]["ready"]),
        (&json!({}), &json!(true))
    );
    figment(&stage, "physics", json!({"id": "cup", "physics": {"mass": 3}})).await.unwrap();

    let detached = figment(&stage, "detach", json!({"id": "cup"})).await.unwrap();
    assert_eq!(detached, json!({"id": "cup", "detached": true}));
    assert_eq!(figment(&stage, "inspect", json!({})).await.unwrap(), json!([]));
    assert_eq!((revision(&stage), &seen(&stage, "cup").await["physics"]["mass"]), (5, &json!(3)));
}

#[tokio::test]
async fn a_refusal_names_the_field_of_the_tool() {
    let (stage, _, _folder) = fresh();
    create(
        &stage,
        [
            json!({"id": "cup", "figment": {"actions": {"ring": {}}}}),
            json!({"id": "lamp", "kind": "light"}),
        ],
    )
    .await;
    let long = json!({"text": "a".repeat(2048)});
    for (command, payload, code, path) in [
        ("inspect", json!({"id": "cap"}), NotFound, "id"),
        (
            "attach",
            json!({"id": "cup", "definition": {"version": "2"}}),
            InvalidArgument,
            "definition.version",
        ),
        (
            "attach",
            json!({"id": "cup", "definition": {"parts": {"lid": "lid"}}}),
            NotFound,
            "definition.parts.lid",
        ),
        ("physics", json!({"id": "lamp", "physics": {}}), InvalidArgument, "physics"),
        ("detach", json!({"id": "lamp"}), InvalidArgument, "id"),
        ("behavior", json!({"id": "cup"}), InvalidArgument, "source"),
        ("behavior", json!({"id": "cup", "action": "pause"}), InvalidArgument, "action"),
        (
            "behavior",
            json!({"id": "cup", "action": "pause", "start": true}),
            InvalidArgument,
            "start",
        ),
        (
            "behavior",
            json!({"id": "cup", "source": "", "dataSource": {"url": "/a"}}),
            InvalidArgument,
            "dataSource.url",
        ),
        ("properties", json!({"id": "cup", "values": {}}), InvalidArgument, "values"),
        ("action", json!({"id": "cup", "action": "rang"}), NotFound, "action"),
        (
            "action",
            json!({"id": "cup", "action": "ring", "data": long}),
            FailureCode::LimitExceeded,
            "data",
        ),
        ("place", json!({"packageId": "0".repeat(64)}), NotFound, "packageId"),
        ("import", json!({}), InvalidArgument, "url"),
        ("source", json!({"id": "cup"}), NotFound, "id"),
    ] {
        assert_eq!(refusal(&stage, command, payload).await, (code, format!("payload.{path}")));
    }
    assert_eq!(revision(&stage), 1);
}

#[tokio::test]
async fn anchors_find_nodes_by_their_authored_names_in_every_revision() {
    let (stage, shelf, _folder) = manual();
    publish_revision(&stage, &shelf, 1, 2.0).await;
    let anchors = json!({
        "leg": {"node": "Leg 2.001", "position": [0, 0.5, 0]},
        "renamed": {"node": "Leg_2001"},
        "twins": {"node": "Foot"},
        "misspelt": {"node": "Leg 2.01"},
    });
    let definition = json!({"anchors": anchors, "behavior": {"source": "return {tick() {}}"}});
    let attach = json!({"id": PREVIEW, "definition": definition, "physics": {"mode": "fixed"}, "start": true});
    let first = figment(&stage, "attach", attach).await.unwrap();
    let [leg, renamed, twins, misspelt] =
        ["leg", "renamed", "twins", "misspelt"].map(|it| &first["anchors"][it]);
    assert_eq!(
        (&leg["position"], &renamed["position"]),
        (&json!([2.0, 1.5, 0.0]), &json!([2.0, 1.0, 0.0]))
    );
    assert_eq!((&twins["ready"], &misspelt["ready"]), (&json!(false), &json!(false)));
    assert!(twins["error"].as_str().unwrap().contains("2 nodes are named \"Foot\""), "{twins}");
    assert!(misspelt["error"].as_str().unwrap().contains("\"Leg 2.001\"?"), "{misspelt}");
    assert!(misspelt["error"].as_str().unwrap().contains("\"Foot\""), "{misspelt}");

    publish_revision(&stage, &shelf, 2, 3.0).await;
    let second = view(&stage, PREVIEW).await;
    assert_eq!(second["anchors"]["leg"]["position"], json!([3.0, 1.5, 0.0]));
    assert_eq!(
        (&second["physics"], &second["behavior"]["status"]),
        (&first["physics"], &json!("running"))
    );
    let mut expected = first["definition"].clone();
    expected["source"]["url"] = format!("{BASE}/2/project.blend").into();
    assert_eq!(second["definition"], expected);
}

#[tokio::test]
async fn a_source_that_was_taken_away_is_not_published() {
    let (stage, shelf, _folder) = manual();
    publish_revision(&stage, &shelf, 1, 2.0).await;
    for definition in [json!({"source": null}), json!({"version": "2.0.0"})] {
        figment(&stage, "attach", json!({"id": PREVIEW, "definition": definition})).await.unwrap();
    }
    let edition = figment(&stage, "publish", json!({"id": PREVIEW})).await.unwrap();
    assert_eq!(edition["editableSource"], false);
}

#[tokio::test]
async fn a_result_says_what_is_paused_and_what_is_not() {
    let (stage, _, _folder) = manual();
    create(&stage, [ball("ball", 1.0)]).await;
    world(&stage, "pause", json!({})).await.unwrap();
    let view = figment(&stage, "attach", json!({"id": "ball"})).await.unwrap();
    assert!(view["note"].as_str().unwrap().contains("world is paused"), "{view}");

    world(&stage, "resume", json!({})).await.unwrap();
    let edition = figment(&stage, "publish", json!({"id": "ball"})).await.unwrap();
    let copy = figment(&stage, "place", json!({"packageId": edition["id"]})).await.unwrap();
    assert!(copy["note"].as_str().unwrap().starts_with("Its body falls"), "{copy}");
    stage.advance(10).await;
    assert!(
        seen(&stage, copy["id"].as_str().unwrap()).await["worldPosition"][1].as_f64() < Some(0.9)
    );
}
