use super::*;

fn cube(id: &str, position: [f64; 3]) -> Value {
    block(id, [0.2; 3], position)
}

#[tokio::test]
async fn an_edit_tells_only_of_what_it_changed_or_left_hanging() {
    let (stage, _, _folder) = manual();
    let things = [
        cube("base", [0.0, 0.1, 0.0]),
        cube("top", [0.0, 0.3, 0.0]),
        cube("stray", [3.0, 1.1, 0.0]),
    ];
    assert_eq!(found(&build(&stage, things).await), ["floating stray 1.0"]);

    let edit = async |operation: Value| found(&apply(&stage, [operation]).await.unwrap());
    let change = |id, patch| json!({"op": "entity.patch", "id": id, "patch": patch});
    assert_eq!(edit(change("stray", json!({"material": {"color": "#ff0000"}}))).await, NOTHING);
    assert_eq!(edit(json!({"op": "entity.delete", "id": "base"})).await, ["floating top 0.2"]);
    assert_eq!(edit(change("top", json!({"tags": ["intended"]}))).await, NOTHING);
    assert_eq!(found(&world(&stage, "measure", json!({})).await.unwrap()), ["floating stray 1.0"]);
}

#[tokio::test]
async fn a_repeated_request_has_the_first_findings_even_after_a_restart() {
    let (stage, shelf, folder) = manual();
    let edit = json!({"requestId": "once", "operations": [creation(cube("a", [0.0; 3]))]});
    let first = world(&stage, "apply", edit.clone()).await.unwrap();
    assert_eq!(found(&first), ["below_floor a 0.1"]);
    apply(&stage, [json!({"op": "entity.place", "id": "a", "on": "floor"})]).await.unwrap();
    assert_eq!(world(&stage, "apply", edit.clone()).await.unwrap(), first);
    drop(stage);
    assert_eq!(world(&reopen(&folder, &shelf), "apply", edit).await.unwrap(), first);
}

#[tokio::test]
async fn what_may_hover_does() {
    let (stage, shelf, _folder) = manual();
    let mut picture = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(2, 2).write_to(&mut picture, image::ImageFormat::Png).unwrap();
    shelf.put("/a.png", picture.into_inner());
    let kinds = [
        json!({"kind": "light"}),
        json!({"kind": "text", "text": {"content": "Hello"}}),
        json!({"kind": "control", "control": {"type": "button"}}),
        json!({"kind": "asset", "asset": {"url": "/a.png", "format": "image"}}),
        json!({"physics": {}}),
        json!({"physics": {"mode": "kinematic"}}),
        json!({"physics": {"mode": "fixed", "colliders": [{"id": "in", "sensor": true}]}}),
        json!({"visible": false}),
        json!({"material": {"emissive": "#ffffaa", "glow": 3}}),
        json!({"geometry": {"shape": "line", "vertices": [0, 0, 0, 0, 1, 0]}}),
        json!({"kind": "group", "tags": ["intended"]}),
        json!({"kind": "group"}),
    ];
    let hovering = |(n, fields)| with(cube(&format!("e{n}"), [2.0 * n as f64, 1.0, 0.0]), fields);
    create(&stage, kinds.into_iter().enumerate().map(hovering)).await;
    let child = |id, parent| with(cube(id, [0.0; 3]), json!({"parent": parent}));
    create(&stage, [child("cloud", "e10"), child("moon", "e11"), cube("bob", [18.0, 0.9, 0.0])])
        .await;
    settled(&stage, "e3").await;
    assert_eq!(found(&world(&stage, "measure", json!({})).await.unwrap()), ["floating e11 0.9"]);

    let program = json!({"id": "orbit", "entityIds": ["e11"], "source": "return {};"});
    world(&stage, "program", json!({"command": "install", "program": program})).await.unwrap();
    assert_eq!(found(&world(&stage, "measure", json!({})).await.unwrap()), NOTHING);
}

#[tokio::test]
async fn the_example_scenes_have_no_findings() {
    for scene in ["workshop", "garden"] {
        let (stage, _, _folder) = manual();
        world(&stage, scene, json!({})).await.unwrap();
        stage.advance(30).await;
        assert_eq!(found(&world(&stage, "measure", json!({})).await.unwrap()), NOTHING);
    }
}

#[tokio::test]
async fn a_loose_part_of_a_model_is_mended_in_the_axes_that_it_was_made_in() {
    let (stage, shelf, _folder) = manual();
    let cloud =
        with(node("Cloud", [0.5; 3], [0.0, 3.0, 0.0]), json!({"extras": {"intended": true}}));
    let parts = [
        node("Post", [0.1, 1.0, 0.1], [0.0, 0.5, 0.0]),
        node("Sign", [0.1; 3], [0.0, 0.5, 0.13]),
        cloud,
    ];
    shelf.put("/sign.glb", model(&parts));
    let turned = json!({"transform": {"rotation": [0, 1, 0]}});
    create(&stage, [with(asset("sign", "/sign.glb"), turned)]).await;
    let result = measure(&stage, &["sign"]).await;
    assert_eq!(found(&result), ["floating sign/Sign sign/Post 0.03"]);
    let message = result["findings"][0]["message"].as_str().unwrap();
    assert!(message.contains("Move it by [0, 0.03, 0] in Blender's axes"), "{message}");

    // An edit tells only of what it can have caused.
    let change = |patch| [json!({"op": "entity.patch", "id": "sign", "patch": patch})];
    let receipt = apply(&stage, change(json!({"transform": {"position": [1, 0, 0]}}))).await;
    assert_eq!(found(&receipt.unwrap()), NOTHING);
    // A body may hover, but must still hold together.
    let lifted = json!({"transform": {"position": [0, 2, 0]}, "physics": {"mode": "kinematic"}});
    assert_eq!(found(&apply(&stage, change(lifted)).await.unwrap()), NOTHING);
    assert_eq!(found(&measure(&stage, &["sign"]).await), found(&result));

    shelf.put("/plain.glb", model(&parts[..2]));
    patch(&stage, "sign", json!({"asset": {"url": "/plain.glb"}})).await;
    settled(&stage, "sign").await;
    let receipt = apply(&stage, change(json!({"physics": null}))).await;
    assert_eq!(found(&receipt.unwrap()), ["floating sign 2.0"]);
}

#[tokio::test]
async fn a_size_in_the_wrong_unit_comes_first() {
    let (stage, _, _folder) = manual();
    let things = [
        block("oak-chair-2", [45.0, 4.0, 45.0], [0.0, 45.0, 0.0]),
        block("table-mountain", [45.0, 20.0, 45.0], [100.0, 10.0, 0.0]),
        block("thing", [40.0, 90.0, 40.0], [-100.0, 45.0, 0.0]),
    ];
    let expected = ["units oak-chair-2 45.0", "units thing 90.0", "floating oak-chair-2 43.0"];
    assert_eq!(found(&build(&stage, things).await), expected);
}

#[tokio::test]
async fn a_full_batch_is_checked_whole_and_a_heap_says_that_it_was_not() {
    let (stage, _, _folder) = manual();
    let brick = |n: usize| {
        cube(&format!("b{n}"), [n % 16, n / 256, n / 16 % 16].map(|it| 0.1 + 0.2 * it as f64))
    };
    let receipt = build(&stage, (0..4096).map(brick)).await;
    assert_eq!((found(&receipt).len(), &receipt["findingsNote"]), (0, &Value::Null));

    let receipt = build(&stage, (0..4096).map(|n| cube(&format!("h{n}"), [9.0, 0.1, 0.0]))).await;
    assert!(found(&receipt)[0].starts_with("overlap"));
    assert!(receipt["findingsNote"].as_str().unwrap().contains("too much to check it all"));
}

#[tokio::test]
async fn what_stands_through_something_low_is_told_to_go_on_it() {
    let (stage, _, _folder) = manual();
    let things = [block("dais", [2.0, 0.05, 2.0], [0.0, 0.025, 0.0]), cube("a", [0.0, 0.1, 0.0])];
    let finding = build(&stage, things).await["findings"][0].take();
    assert!(finding["message"].as_str().unwrap().contains("and on \"dais\""), "{finding}");
}
