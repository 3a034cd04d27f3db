use ngram_protocol::wire::FailureCode;
use ngram_world::limits;

use super::*;

#[test]
fn a_new_entity_has_every_default() {
    let world = world_of([json!({"id": "box"})]);
    let expected = json!({
        "id": "box", "kind": "shape", "name": "box", "parent": null, "tags": [],
        "transform": {"position": [0, 0, 0], "rotation": [0, 0, 0], "scale": [1, 1, 1]},
        "material": {
            "color": "#6e7dff", "roughness": 0.28, "metalness": 0.25, "opacity": 1,
            "emissive": "#000000", "glow": 0,
        },
        "geometry": {"shape": "box", "size": [0.2, 0.2, 0.2]},
        "physics": null, "figment": null, "control": null, "asset": null,
        "grabbable": true, "visible": true,
    });
    assert_eq!(contents(&world)["entities"], json!([expected]));
}

#[test]
fn a_control_takes_its_label_from_its_name_and_its_value_from_its_least() {
    let control = json!({"type": "slider", "min": 0.1, "max": 0.3, "step": 0.2});
    let world =
        world_of([json!({"id": "c", "kind": "control", "name": "Pace", "control": control})]);
    let seen = seen(&world, "c");
    assert_eq!(
        (&seen["control"]["label"], &seen["control"]["value"]),
        (&json!("Pace"), &json!(0.1))
    );
    assert_eq!(seen["grabbable"], false);
}

#[test]
fn a_patch_merges_one_level_deep_and_null_removes() {
    let mut world = world_of([
        json!({"id": "g", "kind": "group"}),
        json!({"id": "a", "parent": "g", "tags": ["x", "y"], "transform": {"position": [1, 2, 3]}}),
    ]);
    let change = json!({"parent": null, "tags": ["z"], "transform": {"scale": [2, 2, 2]}});
    apply(&mut world, [patch("a", change)]).unwrap();

    let a = seen(&world, "a");
    assert_eq!(
        a["transform"],
        json!({"position": [1, 2, 3], "rotation": [0, 0, 0], "scale": [2, 2, 2]})
    );
    assert_eq!((&a["parent"], &a["tags"]), (&json!(null), &json!(["z"])));
}

#[test]
fn damping_sets_whichever_specific_damping_is_not_given() {
    let mut world = world_of([json!({"id": "a", "physics": {"mass": 3, "linearDamping": 9}})]);
    let receipt =
        apply(&mut world, [patch("a", json!({"physics": {"damping": 1, "angularDamping": 5}}))]);

    let body = &seen(&world, "a")["physics"];
    assert_eq!([&body["mass"], &body["linearDamping"], &body["angularDamping"]], [3, 1, 5]);
    assert!(receipt.unwrap().note.is_none());
}

#[test]
fn a_mesh_that_becomes_a_box_loses_its_arrays() {
    let mesh =
        json!({"shape": "mesh", "vertices": [0, 0, 0, 1, 0, 0, 0, 1, 0], "indices": [0, 1, 2]});
    let mut world = world_of([json!({"id": "a", "geometry": mesh})]);
    apply(&mut world, [patch("a", json!({"geometry": {"shape": "box"}}))]).unwrap();
    assert_eq!(seen(&world, "a")["geometry"], json!({"shape": "box", "size": [0.2, 0.2, 0.2]}));
}

#[test]
fn a_create_may_name_a_parent_or_a_body_that_comes_later() {
    let mut world = World::default();
    let operations = [
        create(json!({"id": "child", "parent": "rig"})),
        join(json!({"id": "hinge", "a": "rig", "b": "post", "axis": [0, 0.5, 0]})),
        create(json!({"id": "rig", "kind": "group", "physics": {"colliders": [{"id": "hull"}]}})),
        create(json!({"id": "post", "physics": {"mode": "fixed"}})),
    ];
    let receipt = apply(&mut world, operations).unwrap();

    assert_eq!(json!(receipt.changed), json!(["child", "hinge", "rig", "post"]));
    assert_eq!(contents(&world)["joints"][0]["axis"], json!([0, 1, 0]));
    assert_eq!(seen(&world, "rig")["physics"]["colliders"][0]["shape"], "box");
}

#[test]
fn deleting_takes_descendants_and_their_joints() {
    let mut world = world_of([
        json!({"id": "rig", "kind": "group", "physics": {"colliders": [{"id": "hull"}]}}),
        json!({"id": "arm", "kind": "group", "parent": "rig"}),
        json!({"id": "hand", "parent": "arm"}),
        json!({"id": "post", "physics": {}}),
    ]);
    apply(&mut world, [join(json!({"id": "hinge", "a": "post", "b": "rig"}))]).unwrap();
    let receipt = apply(&mut world, [delete("rig")]).unwrap();

    assert_eq!(json!(receipt.changed), json!(["rig", "arm", "hand"]));
    assert_eq!((world.entity_count(), world.joints().count()), (1, 0));
}

#[test]
fn a_motor_keeps_the_strength_that_is_not_given() {
    let mut world = world_of(["a", "b"].map(|id| json!({"id": id, "physics": {}})));
    let motor = json!({"op": "joint.motor", "id": "j", "velocity": 2});
    apply(&mut world, [join(json!({"id": "j", "a": "a", "b": "b", "strength": 7})), motor])
        .unwrap();

    let joint = &contents(&world)["joints"][0];
    assert_eq!([&joint["velocity"], &joint["strength"]], [2, 7]);
}

#[test]
fn a_retry_repeats_the_first_receipt_even_from_a_stale_revision() {
    let mut world = World::default();
    let operations = [create(json!({"id": "crate"}))];
    let edit = parse(json!({"requestId": "once", "baseRevision": 0, "operations": operations}));
    let first = world.apply(&edit, NOW).unwrap();
    apply(&mut world, [create(json!({"id": "other"}))]).unwrap();

    assert_eq!(world.apply(&edit, NOW).unwrap(), first);
    assert_eq!((world.revision(), world.entity_count(), events(&world, 0).cursor), (2, 2, 2));
}

#[test]
fn a_reused_request_id_or_a_stale_revision_is_a_conflict() {
    let mut world = world_of([json!({"id": "a"})]);
    for (payload, path) in [
        (json!({"requestId": "r0", "operations": [delete("a")]}), "payload.requestId"),
        (
            json!({"requestId": "new", "baseRevision": 0, "operations": [delete("a")]}),
            "payload.baseRevision",
        ),
    ] {
        let failure = world.apply(&parse(payload), NOW).unwrap_err();
        assert_eq!((failure.code, failure.path.as_deref()), (FailureCode::Conflict, Some(path)));
    }
    // A failed edit does not use up its id.
    let retry = parse(json!({"requestId": "new", "operations": [delete("a")]}));
    assert_eq!(world.apply(&retry, NOW).unwrap().revision, 2);
}

#[test]
fn the_oldest_request_and_the_oldest_events_are_forgotten() {
    let mut world = world_of([json!({"id": "a"})]);
    let touch = |id: &str| parse(json!({"requestId": id, "operations": [patch("a", json!({}))]}));
    for _ in 0..limits::EVENTS {
        apply(&mut world, [patch("a", json!({}))]).unwrap();
    }
    let oldest = world.revision() - limits::REQUESTS as u64;

    assert!(world.draft(&touch(&format!("r{oldest}"))).unwrap().edit().is_empty());
    let forgets = world.draft(&touch(&format!("r{}", oldest - 1))).unwrap().edit().forgets;
    assert_eq!(forgets, Some(oldest + 1));
    assert!(events(&world, 0).truncated && !events(&world, 1).truncated);
}

#[test]
fn an_edit_of_one_entity_in_a_full_world_holds_just_that_entity() {
    let mut world = world_of((0..limits::ENTITIES).map(|n| json!({"id": format!("e{n}")})));
    let edit = request(&world, [patch("e7", json!({"visible": false}))]);
    assert_eq!(world.draft(&edit).unwrap().edit().changes.entities.len(), 1);

    let full = apply(&mut world, [create(json!({"id": "more"}))]).unwrap_err();
    assert_eq!(full.code, FailureCode::LimitExceeded);
    apply(&mut world, [create(json!({"id": "more"})), delete("e0")]).unwrap();
}

#[test]
fn a_long_receipt_lists_the_first_ids_and_counts_them_all() {
    let creates: Vec<_> = (0..600).map(|n| create(json!({"id": format!("e{n}")}))).collect();
    let receipt = apply(&mut World::default(), creates).unwrap();
    assert_eq!((receipt.changed.len(), receipt.changed_count), (limits::CHANGED_IDS, Some(600)));
}

#[test]
fn the_examples_in_capabilities_name_only_operations_that_it_lists() {
    let capabilities = Value::from(ngram_world::capabilities());
    assert_eq!(
        capabilities["entity"]["material"]["glow"],
        "The strength of its glow, or of a light. From 0 to 20. Default 0."
    );
    assert_eq!(capabilities["limits"]["entities"], limits::ENTITIES);
    let listed = capabilities["operations"].as_object().unwrap();
    assert!(listed.contains_key("figment.property"));
    let examples = capabilities["examples"].as_array().unwrap();
    let used = examples.iter().filter_map(|it| it["payload"]["operations"].as_array()).flatten();
    assert!(
        used.into_iter().all(|operation| listed.contains_key(operation["op"].as_str().unwrap()))
    );
}
