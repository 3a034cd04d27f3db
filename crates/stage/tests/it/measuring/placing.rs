use super::*;

fn place(id: &str, fields: Value) -> Value {
    with(json!({"op": "entity.place", "id": id}), fields)
}

/// Its box after a placement that has no findings.
async fn placed(stage: &Stage, id: &str, fields: Value) -> [Value; 2] {
    assert_eq!(found(&apply(stage, [place(id, fields)]).await.unwrap()), NOTHING);
    let mut bounds = seen(stage, id).await["bounds"].take();
    ["min", "max"].map(|end| bounds[end].take())
}

fn corners(min: [f64; 3], max: [f64; 3]) -> [Value; 2] {
    [json!(min), json!(max)]
}

#[tokio::test]
async fn on_against_and_fit_need_no_arithmetic() {
    let (stage, _, _folder) = manual();
    create(&stage, [block("desk", [1.0, 0.7, 0.6], [2.0, 0.35, -1.0]), json!({"id": "a"})]).await;
    let put = async |fields| placed(&stage, "a", fields).await;
    assert_eq!(put(json!({"on": "floor"})).await, corners([-0.1, 0.0, -0.1], [0.1, 0.2, 0.1]));
    assert_eq!(put(json!({"against": "desk"})).await, corners([1.3, 0.0, -1.1], [1.5, 0.2, -0.9]));
    assert_eq!(put(json!({"on": "desk"})).await, corners([1.9, 0.7, -1.1], [2.1, 0.9, -0.9]));
    assert_eq!(put(json!({"fit": [9, 0.4, 9]})).await, corners([1.8, 0.7, -1.2], [2.2, 1.1, -0.8]));

    patch(&stage, "a", json!({"transform": {"position": [2.3, 5, -1.1]}})).await;
    assert_eq!(
        put(json!({"on": "desk", "fit": 0.1})).await,
        corners([2.25, 0.7, -1.15], [2.35, 0.8, -1.05])
    );
    let beside = json!({"on": "floor", "against": "desk", "side": "front", "gap": 0.05});
    assert_eq!(put(beside).await, corners([2.25, 0.0, -0.65], [2.35, 0.1, -0.55]));
}

#[tokio::test]
async fn a_child_of_a_turned_and_scaled_group_lands_on_its_own_parent() {
    let (stage, _, _folder) = manual();
    let transform = json!({"position": [1, 0, 1], "rotation": [0, 0.7, 0], "scale": [2, 3, 1]});
    let child = |entity| with(entity, json!({"parent": "sofa"}));
    let operations = [
        creation(json!({"id": "sofa", "kind": "group", "transform": transform})),
        creation(child(block("seat", [1.0, 0.1, 1.0], [0.0, 0.05, 0.0]))),
        creation(child(block("cushion", [0.2; 3], [0.25, 0.0, 0.0]))),
        place("cushion", json!({"on": "sofa"})),
    ];
    assert_eq!(found(&apply(&stage, operations).await.unwrap()), NOTHING);
    assert_eq!(seen(&stage, "cushion").await["transform"]["position"], json!([0.25, 0.2, 0]));
}

#[tokio::test]
async fn a_model_is_awaited_and_met_where_its_mesh_is() {
    let (stage, shelf, _folder) = manual();
    let parts = [
        node("Seat", [0.5, 0.4, 0.5], [0.0, 0.2, 0.0]),
        node("Back", [0.5, 1.0, 0.05], [0.0, 0.5, -0.25]),
    ];
    create(&stage, [asset("chair", "/chair.glb"), json!({"id": "a"})]).await;
    let arrival = async { shelf.put("/chair.glb", model(&parts)) };
    let (bounds, ()) = tokio::join!(
        placed(&stage, "a", json!({"on": "chair", "against": "chair", "side": "front"})),
        arrival
    );
    assert_eq!(bounds, corners([-0.1, 0.4, -0.225], [0.1, 0.6, -0.025]));
}

#[tokio::test]
async fn a_placement_that_cannot_be_made_names_its_field_and_changes_nothing() {
    let (stage, _, _folder) = manual();
    let group = |id, parent| creation(json!({"id": id, "kind": "group", "parent": parent}));
    create(
        &stage,
        [json!({"id": "a"}), json!({"id": "desk"}), json!({"id": "lamp", "kind": "light"})],
    )
    .await;
    for (before, id, fields, field, words) in [
        (vec![], "a", json!({}), "on", "Say where"),
        (vec![], "a", json!({"on": "dsk"}), "on", "Did you mean \"desk\"?"),
        (vec![], "a", json!({"on": "a"}), "on", "moves with"),
        (vec![], "a", json!({"on": "lamp"}), "on", "no surface"),
        (vec![], "a", json!({"against": "floor"}), "against", "Use on"),
        (vec![], "a", json!({"on": "desk", "side": "left"}), "side", "needs against"),
        (vec![], "a", json!({"fit": 90}), "fit", "scale outside"),
        (vec![creation(asset("b", "/b.glb"))], "b", json!({"on": "desk"}), "id", "in the next"),
        (vec![group("b", "c"), group("c", "b")], "a", json!({"on": "b"}), "on", "nowhere yet"),
        (vec![group("b", "c")], "b", json!({"on": "floor"}), "id", "nowhere yet"),
    ] {
        let path = format!("payload.operations[{}].{field}", before.len());
        let operations: Value = before.into_iter().chain([place(id, fields)]).collect();
        let failure = apply(&stage, operations).await.unwrap_err();
        assert!(failure.path == Some(path) && failure.message.contains(words), "{failure:?}");
    }
    assert_eq!(revision(&stage), 1);
}

#[tokio::test]
async fn a_figment_is_placed_with_its_loose_parts() {
    let (stage, _, _folder) = manual();
    let figment = json!({"figment": {"parts": {"foot": "foot"}}});
    let lamp = with(block("lamp", [0.2; 3], [0.0, 1.2, 0.0]), figment);
    create(&stage, [block("foot", [0.2; 3], [0.0, 1.0, 0.0]), lamp]).await;
    let receipt = apply(&stage, [place("lamp", json!({"on": "floor"}))]).await.unwrap();
    assert_eq!((&receipt["changed"], found(&receipt).len()), (&json!(["lamp", "foot"]), 0));
    assert_eq!(seen(&stage, "foot").await["worldPosition"], json!([0.0, 0.1, 0.0]));
}

#[tokio::test]
async fn what_is_over_the_box_of_a_round_table_but_not_over_the_table_is_centred() {
    let (stage, _, _folder) = manual();
    let mut table = block("table", [2.0, 0.6, 2.0], [0.0, 0.3, 0.0]);
    table["geometry"]["shape"] = "cylinder".into();
    create(&stage, [table, block("a", [0.2; 3], [0.9, 1.0, 0.9])]).await;
    let bounds = placed(&stage, "a", json!({"on": "table"})).await;
    assert_eq!(bounds, corners([-0.1, 0.6, -0.1], [0.1, 0.8, 0.1]));
}

#[tokio::test]
async fn books_line_up_from_the_nearer_end_of_their_own_shelf() {
    let (stage, _, _folder) = manual();
    let boards = |id, size, instances| json!({"id": id, "parent": "case", "geometry": {"size": size, "instances": instances}});
    let things = [
        json!({"id": "case", "kind": "group"}),
        boards("shelves", [0.8, 0.02, 0.3], json!([[0, 0.01, 0], [0, 0.4, 0], [0, 0.8, 0]])),
        boards("ends", [0.02, 0.81, 0.3], json!([[-0.41, 0.405, 0], [0.41, 0.405, 0]])),
        block("a", [0.04, 0.25, 0.2], [-0.2, 0.6, 0.0]),
        block("b", [0.04, 0.35, 0.2], [5.0, 0.175, 5.0]),
    ];
    create(&stage, things).await;
    let first = placed(&stage, "a", json!({"on": "case", "against": "case"})).await;
    assert_eq!(first, corners([-0.4, 0.41, -0.1], [-0.36, 0.66, 0.1]));
    let next = placed(&stage, "b", json!({"on": "case", "against": "a", "side": "right"})).await;
    assert_eq!(next, corners([-0.36, 0.41, -0.1], [-0.32, 0.76, 0.1]));
    assert_eq!(measure(&stage, &["case"]).await["entities"][0]["triangles"], 5 * 12);
}
