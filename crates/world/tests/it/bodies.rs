use ngram_world::{Actor, Direction};

use super::*;

pub(crate) fn ball(id: &str, position: [f64; 3]) -> Value {
    json!({"id": id, "geometry": {"shape": "sphere"}, "transform": {"position": position}, "physics": {}})
}

#[track_caller]
pub(crate) fn assert_near(actual: &Value, expected: [f64; 3], tolerance: f64) {
    let actual: [f64; 3] = parse(actual.clone());
    assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance), "{actual:?}");
}

fn make_solids(world: &mut World) {
    while let Some(order) = world.awaited_solid() {
        world.finish_solid(order.make(), NOW);
    }
}

fn come_to_rest(world: &mut World) {
    tick(world, 1200);
    assert!(!world.is_active());
}

#[test]
fn a_ball_falls_tells_of_the_ground_and_sleeps() {
    let mut world = world_of([ball("ball", [0.0, 1.0, 0.0])]);
    come_to_rest(&mut world);

    let ball = seen(&world, "ball");
    assert_near(&ball["worldPosition"], [0.0, 0.1, 0.0], 0.005);
    assert_eq!((&ball["sleeping"], world.revision()), (&json!(true), 1));
    let hit = &json!(events(&world, 1))["events"][0];
    assert_eq!(
        [&hit["type"], &hit["actor"], &hit["data"]["other"]],
        ["collision", "physics", "ground"]
    );
    assert_near(&hit["data"]["normal"], [0.0, -1.0, 0.0], 0.001);
}

#[test]
fn a_partial_patch_keeps_the_live_pose_and_the_velocity() {
    let mut world = world_of([ball("ball", [0.0, 9.0, 0.0])]);
    tick(&mut world, 30);
    let before = seen(&world, "ball");
    apply(&mut world, [patch("ball", json!({"transform": {"rotation": [0, 1, 0]}}))]).unwrap();
    let after = seen(&world, "ball");
    assert_eq!(
        [&after["worldPosition"], &after["velocity"]],
        [&before["worldPosition"], &before["velocity"]]
    );

    // The position that was first written moves it too.
    apply(&mut world, [patch("ball", json!({"transform": {"position": [0, 9, 0]}}))]).unwrap();
    tick(&mut world, 1);
    assert_near(&seen(&world, "ball")["worldPosition"], [0.0, 8.9, 0.0], 0.05);
}

#[test]
fn an_impulse_shows_at_once_and_a_pause_keeps_it_and_says_so() {
    let mut world = world_of([ball("ball", [0.0, 9.0, 0.0])]);
    world.draft_pause(Actor::Human, true).commit(NOW);
    let push = json!({"op": "body.impulse", "id": "ball", "impulse": [2, 0, 0]});
    assert!(apply(&mut world, [push]).unwrap().note.unwrap().contains("paused"));
    tick(&mut world, 30);
    assert_near(&seen(&world, "ball")["velocity"], [2.0, 0.0, 0.0], 0.0);

    world.draft_pause(Actor::Agent, false).commit(NOW);
    tick(&mut world, 30);
    assert_near(&seen(&world, "ball")["worldPosition"], [0.95, 7.8, 0.0], 0.1);
}

#[test]
fn a_group_collides_as_its_children_and_time_waits_for_that() {
    let mut world = world_of([
        json!({"id": "shelf", "kind": "group", "physics": {"mode": "fixed"}}),
        json!({"id": "board", "parent": "shelf", "transform": {"position": [0, 1, 0]}, "geometry": {"size": [1, 0.1, 1]}}),
        ball("ball", [0.0, 1.2, 0.0]),
    ]);
    tick(&mut world, 120);
    assert_near(&seen(&world, "ball")["worldPosition"], [0.0, 1.2, 0.0], 0.0);
    make_solids(&mut world);
    come_to_rest(&mut world);
    assert_near(&seen(&world, "ball")["worldPosition"], [0.0, 1.15, 0.0], 0.01);

    apply(&mut world, [patch("board", json!({"transform": {"position": [0, 0.5, 0]}}))]).unwrap();
    make_solids(&mut world);
    come_to_rest(&mut world);
    assert_near(&seen(&world, "ball")["worldPosition"], [0.0, 0.65, 0.0], 0.01);

    apply(&mut world, [delete("board")]).unwrap();
    come_to_rest(&mut world);
    assert_near(&seen(&world, "ball")["worldPosition"], [0.0, 0.1, 0.0], 0.02);
    assert!(seen(&world, "shelf")["error"].as_str().unwrap().contains("draws nothing"));
}

#[test]
fn a_file_that_never_comes_holds_time_up_only_for_a_while() {
    let model = json!({"id": "model", "kind": "asset", "asset": {"url": "/a.glb"}, "physics": {}});
    let mut world = world_of([model, ball("ball", [0.0, 1.0, 0.0])]);
    come_to_rest(&mut world);
    assert_near(&seen(&world, "ball")["worldPosition"], [0.0, 0.1, 0.0], 0.005);
}

#[test]
fn a_body_that_leaves_the_world_is_stopped_and_reported_until_it_is_placed() {
    let mut world = world_of([ball("lost", [500.0, -999.0, 0.0]), ball("ball", [0.0, 1.0, 0.0])]);
    come_to_rest(&mut world);
    assert!(seen(&world, "lost")["error"].as_str().unwrap().contains("left the world"));
    assert_eq!(world.events(&parse(json!({"types": ["body.failed"]}))).unwrap().events.len(), 1);

    let push = json!({"op": "body.impulse", "id": "lost", "impulse": [0, 1, 0]});
    assert!(apply(&mut world, [push.clone()]).is_err());
    apply(&mut world, [patch("lost", json!({"transform": {"position": [1, 1, 0]}})), push])
        .unwrap();
    assert_eq!(seen(&world, "lost")["error"], json!(null));
}

#[test]
fn undoing_a_push_puts_back_what_it_knocked_away() {
    let mut world = world_of([ball("cue", [0.0, 0.1, 0.0]), ball("eight", [0.5, 0.1, 0.0])]);
    come_to_rest(&mut world);
    apply(&mut world, [json!({"op": "body.impulse", "id": "cue", "impulse": [4, 0, 0]})]).unwrap();
    tick(&mut world, 60);
    assert!(seen(&world, "eight")["worldPosition"][0].as_f64().unwrap() > 1.0);

    world.draft_travel(Actor::Agent, Direction::Undo).unwrap().commit(NOW);
    come_to_rest(&mut world);
    assert_near(&seen(&world, "eight")["worldPosition"], [0.5, 0.1, 0.0], 0.005);
}

#[test]
fn a_commit_stores_what_has_moved_and_nothing_else() {
    let scenery = (0..500).map(|n| json!({"id": format!("e{n}")}));
    let mut world = world_of(scenery.chain([ball("ball", [0.0, 9.0, 0.0])]));
    tick(&mut world, 5);
    let draft = world.draft_checkpoint();
    assert_eq!(
        draft.edit().changes.entities.keys().map(|id| id.as_str()).collect::<Vec<_>>(),
        ["ball"]
    );
    draft.commit(NOW);
    assert!(world.draft_checkpoint().edit().is_empty());
}

#[test]
fn a_collider_without_a_size_is_as_large_as_its_entity() {
    let physics = json!({"colliders": [{"id": "inside", "sensor": true}]});
    let world =
        world_of([json!({"id": "zone", "geometry": {"size": [3, 1, 2]}, "physics": physics})]);
    assert_near(&seen(&world, "zone")["physics"]["colliders"][0]["size"], [3.0, 1.0, 2.0], 0.0);
}
