use ngram_model::glam::{Quat, Vec3};
use ngram_protocol::{value::Id, wire::FailureCode};
use ngram_world::{Actor, Direction, Pose};

use super::{
    bodies::{assert_near, ball},
    *,
};

pub(crate) fn id(text: &str) -> Id {
    text.parse().unwrap()
}

pub(crate) fn at(x: f32, y: f32, z: f32) -> Pose {
    Pose { position: Vec3::new(x, y, z), rotation: Quat::IDENTITY }
}

pub(crate) fn grab(world: &mut World, hand: &str, hit: &str, pose: Pose) -> Result<Id, Failure> {
    world.grab(&id(hand), &id(hit), pose, NOW, |_| Ok(()))
}

pub(crate) fn release(world: &mut World, hand: &str, throw: Vec3) {
    world.release(&id(hand), throw, NOW).unwrap().commit(NOW);
}

pub(crate) fn types(world: &World, after: u64) -> Vec<&'static str> {
    events(world, after).events.iter().map(|event| event.kind.name()).collect()
}

#[test]
fn a_throw_is_one_edit_that_undoes_to_the_grab() {
    let mut world = world_of([ball("ball", [0.0, 1.0, 0.0])]);
    grab(&mut world, "pointer:1", "ball", at(0.1, 1.0, 0.0)).unwrap();
    world.move_hand(&id("pointer:1"), at(2.1, 3.0, 0.0), NOW).unwrap();
    tick(&mut world, 30);
    world.draft_checkpoint().commit(NOW);
    assert_near(&seen(&world, "ball")["worldPosition"], [2.0, 3.0, 0.0], 1e-4);
    assert_eq!((&seen(&world, "ball")["heldBy"], world.revision()), (&json!("pointer:1"), 1));

    release(&mut world, "pointer:1", Vec3::new(50.0, 1.0, 0.0));
    assert_near(&seen(&world, "ball")["velocity"], [8.0, 1.0, 0.0], 0.0);
    assert_eq!((types(&world, 1), world.revision()), (vec!["grab", "world.edited", "release"], 2));
    tick(&mut world, 30);
    world.draft_travel(Actor::Agent, Direction::Undo).unwrap().commit(NOW);
    assert_near(&seen(&world, "ball")["worldPosition"], [0.0, 1.0, 0.0], 0.0);
}

#[test]
fn what_is_held_is_out_of_reach_with_its_ancestors_and_descendants() {
    let mut world = world_of([
        json!({"id": "room", "kind": "group", "transform": {"rotation": [0, 1, 0], "scale": [2, 2, 2]}}),
        json!({"id": "mug", "kind": "group", "parent": "room", "grabbable": true}),
        json!({"id": "handle", "parent": "mug", "grabbable": false}),
        json!({"id": "plate", "parent": "room"}),
    ]);
    assert_eq!(grab(&mut world, "xr:left", "handle", at(0.0, 0.0, 0.0)), Ok(id("mug")));
    assert_eq!(seen(&world, "handle")["heldBy"], "xr:left");
    world.move_hand(&id("xr:left"), at(1.0, 2.0, 3.0), NOW).unwrap();
    assert_near(&seen(&world, "handle")["worldPosition"], [1.0, 2.0, 3.0], 1e-3);

    let child = create(json!({"id": "tea", "parent": "mug"}));
    for operation in [patch("handle", json!({"name": "H"})), delete("room"), delete("mug"), child] {
        assert_eq!(apply(&mut world, [operation]).unwrap_err().code, FailureCode::Conflict);
    }
    assert!(grab(&mut world, "xr:right", "mug", at(0.0, 0.0, 0.0)).is_err());
    assert!(world.draft_clear(Actor::Agent).is_err());
    assert!(world.draft_travel(Actor::Agent, Direction::Undo).is_err());
    assert!(world.move_hand(&id("xr:left"), at(f32::NAN, 0.0, 0.0), NOW).is_err());
    apply(&mut world, [delete("plate")]).unwrap();
    release(&mut world, "xr:left", Vec3::ZERO);
    apply(&mut world, [delete("room")]).unwrap();
}

#[test]
fn two_hands_turn_and_scale_and_one_carries_on_without_a_jump() {
    let mut world = world_of([json!({"id": "box", "transform": {"position": [0, 1, 0]}})]);
    grab(&mut world, "xr:left", "box", at(-0.5, 1.0, 0.0)).unwrap();
    world.grab_too(&id("xr:right"), &id("xr:left"), at(0.5, 1.0, 0.0), NOW).unwrap();
    world.move_hand(&id("xr:left"), at(0.0, 0.0, 0.0), NOW).unwrap();
    world.move_hand(&id("xr:right"), at(0.0, 2.0, 0.0), NOW).unwrap();
    release(&mut world, "xr:left", Vec3::ZERO);
    world.move_hand(&id("xr:right"), at(1.0, 2.0, 0.0), NOW).unwrap();

    let transform = &seen(&world, "box")["transform"];
    assert_near(&transform["position"], [1.0, 1.0, 0.0], 1e-4);
    assert_near(&transform["rotation"], [0.0, 0.0, std::f64::consts::FRAC_PI_2], 1e-4);
    assert_near(&transform["scale"], [2.0; 3], 1e-4);
}

#[test]
fn a_blender_revision_waits_for_the_hand() {
    let mut world = World::default();
    let publish = |world: &mut World, revision| {
        let base = "/api/shells/stage/blender/p";
        let news =
            json!({"projectId": "p", "revision": revision, "base": base, "state": "working"});
        world.draft_preview(&parse(news)).unwrap().commit(NOW);
    };
    let url = |world: &World| seen(world, "blender.stage.p")["asset"]["url"].to_string();
    publish(&mut world, 1);
    grab(&mut world, "pointer:1", "blender.stage.p", at(0.0, 0.0, 0.0)).unwrap();
    publish(&mut world, 2);
    assert!(url(&world).contains("/1/"));
    release(&mut world, "pointer:1", Vec3::ZERO);
    assert!(url(&world).contains("/2/"));
}

#[test]
fn a_button_only_reports_a_toggle_flips_and_a_slider_snaps() {
    let control =
        |kind| json!({"id": kind, "kind": "control", "control": {"type": kind, "step": 0.1}});
    let mut world = world_of(["button", "toggle", "slider"].map(control));
    let mut using = |name, value| {
        world.draft_control(Actor::Human, &id(name), value).unwrap().commit(NOW);
        let last = json!(events(&world, 0).events.last());
        assert_eq!([&last["type"], &last["target"]], ["control", name]);
        json!([last["data"]["value"], seen(&world, name)["control"]["value"], world.revision()])
    };
    assert_eq!(using("button", None), json!([1, 0, 1]));
    assert_eq!(using("toggle", None), json!([1, 1, 2]));
    assert_eq!(using("toggle", None), json!([0, 0, 3]));
    assert_eq!(using("slider", Some(0.32)), json!([0.3, 0.3, 4]));
    assert_eq!(using("slider", Some(9.0)), json!([1, 1, 5]));
}

#[test]
fn an_edit_during_a_hold_is_undone_after_the_move_and_leaves_nothing_in_mid_air() {
    let mut world = world_of([json!({"id": "mug"})]);
    grab(&mut world, "xr:left", "mug", at(0.0, 0.0, 0.0)).unwrap();
    world.move_hand(&id("xr:left"), at(1.0, 0.0, 0.0), NOW).unwrap();
    apply(&mut world, [create(json!({"id": "plate"}))]).unwrap();
    world.move_hand(&id("xr:left"), at(2.0, 0.0, 0.0), NOW).unwrap();
    release(&mut world, "xr:left", Vec3::ZERO);

    let mut travel = |direction| {
        world.draft_travel(Actor::Agent, direction).unwrap().commit(NOW);
        (world.entity_count(), world.entity("mug").ok().map(|it| it.transform.position[0].get()))
    };
    let undone = [Direction::Undo; 3].map(&mut travel);
    assert_eq!(undone, [(2, Some(0.0)), (1, Some(0.0)), (0, None)]);
    assert_eq!([Direction::Redo; 3].map(travel)[2], (2, Some(2.0)));
}
