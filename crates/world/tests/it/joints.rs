use ngram_world::Actor;

use super::{bodies::assert_near, *};

const TILT: [f64; 3] = [1.0, 0.3, -0.4];

/// A fixed, turned `post` and a tilted, weightless `door` a metre from it.
fn rig(mut joint: Value) -> World {
    (joint["id"], joint["a"], joint["b"]) = (json!("j"), json!("post"), json!("door"));
    let post = json!({"position": [0, 2, 0], "rotation": [0, 0.7, 0]});
    let door = json!({"position": [1, 2, 0], "rotation": TILT});
    let mut world = World::default();
    let operations = [
        join(joint),
        create(json!({"id": "post", "transform": post, "physics": {"mode": "fixed"}})),
        create(json!({"id": "door", "transform": door, "physics": {"gravity": [0, 0, 0]}})),
    ];
    apply(&mut world, operations).unwrap();
    world
}

#[test]
fn a_new_joint_moves_nothing() {
    for kind in ["hinge", "slider", "ball", "fixed"] {
        for mut joint in
            [json!({}), json!({"anchorA": [0.2, 0, 0]}), json!({"anchorB": [0, 0.2, 0]})]
        {
            joint["type"] = kind.into();
            let mut world = rig(joint);
            tick(&mut world, 30);
            let door = &seen(&world, "door")["transform"];
            assert_near(&door["position"], [1.0, 2.0, 0.0], 1e-3);
            assert_near(&door["rotation"], TILT, 1e-3);
        }
    }
}

#[test]
fn a_weld_keeps_its_offset_when_it_is_rebuilt_with_an_end_out_of_place() {
    let mut world = rig(json!({"type": "fixed"}));
    apply(&mut world, [patch("post", json!({"transform": {"position": [0, 4, 0]}}))]).unwrap();
    let export = parse(json!(world.export()));
    world.draft_import(Actor::Agent, export).unwrap().commit(NOW);
    world.draft_pause(Actor::Agent, false).commit(NOW);
    tick(&mut world, 240);
    let door = &seen(&world, "door")["transform"];
    assert_near(&door["position"], [1.0, 4.0, 0.0], 0.01);
    assert_near(&door["rotation"], TILT, 0.01);
}
