use ngram_protocol::wire::FailureCode::{self, *};
use ngram_world::limits;

use super::*;

fn scene() -> World {
    let mut world = world_of([
        json!({"id": "sword"}),
        json!({"id": "outer", "kind": "group"}),
        json!({"id": "inner", "kind": "group", "parent": "outer"}),
        json!({"id": "ball", "physics": {}}),
        json!({"id": "post", "physics": {}}),
        json!({"id": "vase", "kind": "asset", "asset": {"url": "/workspace/vase.glb"}}),
    ]);
    apply(&mut world, [join(json!({"id": "rope", "type": "rope", "a": "ball", "b": "post"}))])
        .unwrap();
    world
}

/// Sends `operation` after one that is sound, and expects it to be blamed and both undone.
#[track_caller]
fn check(operation: Value, code: FailureCode, field: &str) -> String {
    let mut world = scene();
    let before = contents(&world);
    let failure = apply(&mut world, [create(json!({"id": "fine"})), operation]).unwrap_err();

    assert_eq!(
        (failure.code, failure.path),
        (code, Some(format!("payload.operations[1].{field}")))
    );
    assert!(failure.message.ends_with("still at revision 2."), "{}", failure.message);
    assert_eq!(contents(&world), before);
    failure.message
}

#[track_caller]
fn check_entity(mut entity: Value, field: &str) {
    entity["id"] = json!("new");
    check(create(entity), InvalidArgument, &format!("entity.{field}"));
}

#[test]
fn a_misspelt_id_is_answered_with_the_nearest() {
    assert_eq!(
        check(patch("swrod", json!({})), NotFound, "id"),
        "There is no entity \"swrod\". Did you mean \"sword\"? Nothing changed; the world is still \
        at revision 2."
    );
    assert!(check(delete("swrod"), NotFound, "id").contains("\"sword\""));
    assert!(check(json!({"op": "joint.delete", "id": "rop"}), NotFound, "id").contains("\"rope\""));
    let orphan = create(json!({"id": "new", "parent": "outr"}));
    assert!(check(orphan, NotFound, "entity.parent").contains("\"outer\""));
}

#[test]
fn a_taken_id_is_a_conflict() {
    check(create(json!({"id": "sword"})), Conflict, "entity.id");
    check(join(json!({"id": "rope", "a": "ball", "b": "post"})), Conflict, "joint.id");
}

#[test]
fn parents_are_groups_or_assets_and_form_no_cycle() {
    check(patch("inner", json!({"parent": "sword"})), InvalidArgument, "patch.parent");
    check(patch("outer", json!({"parent": "inner"})), InvalidArgument, "patch.parent");
    check(patch("outer", json!({"parent": "outer"})), InvalidArgument, "patch.parent");
    check(patch("ball", json!({"parent": "outer"})), InvalidArgument, "patch.parent");
}

#[test]
fn each_kind_takes_only_its_own_fields() {
    check_entity(json!({"kind": "asset"}), "asset.url");
    check_entity(json!({"asset": {"url": "/workspace/a.glb"}}), "asset");
    check_entity(json!({"control": {}}), "control");
    check_entity(
        json!({"kind": "group", "geometry": {"instances": [[0, 0, 0]]}}),
        "geometry.instances",
    );
    check(
        patch("vase", json!({"geometry": {"size": [1, 1, 1]}})),
        InvalidArgument,
        "patch.geometry",
    );
}

#[test]
fn a_control_has_a_range_that_holds_its_step_and_value() {
    check_entity(json!({"kind": "control", "control": {"min": 1}}), "control.max");
    check_entity(json!({"kind": "control", "control": {"step": 2}}), "control.step");
    check_entity(json!({"kind": "control", "control": {"value": 2}}), "control.value");
}

#[test]
fn a_mesh_is_whole_triangles_of_vertices_that_exist() {
    let points = [0, 0, 0, 1, 0, 0, 0, 1, 0];
    for (geometry, field) in [
        (json!({"shape": "line"}), "vertices"),
        (json!({"vertices": points}), "vertices"),
        (json!({"shape": "line", "vertices": points[..7]}), "vertices"),
        (json!({"shape": "line", "vertices": points, "indices": [0, 1, 2]}), "indices"),
        (json!({"shape": "mesh", "vertices": points}), "indices"),
        (json!({"shape": "mesh", "vertices": points, "indices": [0, 1, 2, 0]}), "indices"),
        (json!({"shape": "mesh", "vertices": points, "indices": [0, 1, 3]}), "indices[2]"),
    ] {
        check_entity(json!({"geometry": geometry}), &format!("geometry.{field}"));
    }
}

#[test]
fn only_some_entities_can_have_a_body() {
    check_entity(json!({"kind": "light", "physics": {}}), "physics");
    check_entity(json!({"geometry": {"instances": [[0, 0, 0]]}, "physics": {}}), "physics");
    let tilted_square = [0, 0, 0, 1, 0, 1, 0, 1, 1, 1, 1, 2];
    for (collider, field) in [
        (json!({"id": "first"}), "id"),
        (json!({"id": "c", "shape": "convex"}), "vertices"),
        (json!({"id": "c", "shape": "convex", "vertices": tilted_square}), "vertices"),
        (json!({"id": "c", "shape": "capsule", "size": [1, 0.5, 1]}), "size"),
    ] {
        let solid = [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1];
        let colliders = [json!({"id": "first", "shape": "convex", "vertices": solid}), collider];
        let field = format!("physics.colliders[1].{field}");
        check_entity(json!({"physics": {"colliders": colliders}}), &field);
    }
}

#[test]
fn a_joint_holds_two_bodies_in_a_way_that_its_type_allows() {
    for (mut joint, code, field) in [
        (json!({"b": "ball"}), InvalidArgument, "b"),
        (json!({"b": "sword"}), InvalidArgument, "b"),
        (json!({"b": "nothing"}), NotFound, "b"),
        (json!({"b": "post", "axis": [0, 0, 0]}), InvalidArgument, "axis"),
        (json!({"b": "post", "limits": [1, -1]}), InvalidArgument, "limits"),
        (json!({"b": "post", "type": "ball", "limits": [0, 1]}), InvalidArgument, "limits"),
        (json!({"b": "post", "type": "spring", "velocity": 1}), InvalidArgument, "velocity"),
    ] {
        (joint["id"], joint["a"]) = (json!("new"), json!("ball"));
        check(join(joint), code, &format!("joint.{field}"));
    }
    check(json!({"op": "joint.motor", "id": "rope", "velocity": 1}), InvalidArgument, "velocity");
    check(patch("ball", json!({"physics": null})), InvalidArgument, "patch.physics");
}

#[test]
fn only_a_dynamic_body_can_be_pushed() {
    let push = |id| json!({"op": "body.impulse", "id": id, "impulse": [0, 1, 0]});
    check(push("sword"), InvalidArgument, "id");
    let then_fixed = [push("ball"), patch("ball", json!({"physics": {"mode": "fixed"}}))];
    let failure = apply(&mut scene(), then_fixed).unwrap_err();
    assert_eq!(failure.path.unwrap(), "payload.operations[0].id");
}

#[test]
fn only_a_figment_has_properties() {
    check(
        json!({"op": "figment.property", "id": "ball", "name": "on", "value": true}),
        InvalidArgument,
        "id",
    );
}

#[test]
fn totals_are_limited() {
    let light = |n| create(json!({"id": format!("l{n}"), "kind": "light"}));
    let failure =
        apply(&mut scene(), (0..=limits::LIGHTS).map(light).collect::<Value>()).unwrap_err();
    assert_eq!(
        (failure.code, failure.path.as_deref()),
        (LimitExceeded, Some("payload.operations"))
    );
    assert!(failure.message.contains("65 lights"));
}

#[test]
fn moving_a_branch_cannot_make_its_leaves_too_deep() {
    let link = |n: usize| {
        let parent = n.checked_sub(1).map(|n| format!("g{n}"));
        json!({"id": format!("g{n}"), "kind": "group", "parent": parent})
    };
    let mut world = world_of((0..=limits::DEPTH).map(link));
    let top = create(json!({"id": "top", "kind": "group"}));
    let failure = apply(&mut world, [top, patch("g0", json!({"parent": "top"}))]).unwrap_err();
    assert_eq!(failure.code, LimitExceeded);
}

#[test]
fn a_cycle_too_long_to_see_is_refused_as_too_deep() {
    let count = limits::DEPTH + 9;
    let link = |n| json!({"id": format!("g{n}"), "kind": "group", "parent": format!("g{}", (n + 1) % count)});
    let ring: Value = (0..count).map(link).map(create).collect();
    assert_eq!(apply(&mut World::default(), ring).unwrap_err().code, LimitExceeded);
}
