use ngram_physics::Error;

use crate::*;

/// A fixed `post` at a height of 3, and a `load` that starts `out` metres along X from it.
fn rig(out: f64, load: Value, mut joint: Value) -> Physics {
    let mut physics = Physics::default();
    physics.put("post", &cube(0.2), [0.0, 3.0, 0.0], fixed());
    physics.put("load", &cube(0.2), [out, 3.0, 0.0], load);
    (joint["id"], joint["a"], joint["b"]) = (json!("link"), json!("post"), json!("load"));
    physics.link(joint);
    physics
}

fn damped() -> Value {
    json!({"linearDamping": 2, "angularDamping": 2})
}

fn motor(velocity: f64) -> Value {
    json!({"id": "link", "a": "post", "b": "load", "velocity": velocity, "strength": 100})
}

#[test]
fn hinges_balls_ropes_and_springs_hang_as_far_as_they_should() {
    for (joint, drop) in [
        (json!({"type": "hinge", "anchorB": [-1, 0, 0], "strength": 0}), 1.0),
        (json!({"type": "ball", "anchorB": [-1, 0, 0]}), 1.0),
        (json!({"type": "rope", "length": 1.5}), 1.5),
        (json!({"type": "spring", "stiffness": 20}), 1.0 + 9.81 / 20.0),
        (
            json!({"type": "slider", "axis": [0, 1, 0], "anchorA": [0, 0, 0], "limits": [-0.7, 0]}),
            0.7,
        ),
    ] {
        let mut physics =
            rig(if joint["type"] == "slider" { 0.0 } else { 1.0 }, damped(), joint.clone());
        physics.settle();
        let load = physics.position("load");
        assert!(load.distance(Vec3::Y * (3.0 - drop)) < 0.02, "{joint}: {load}");
    }
}

#[test]
fn a_spring_of_no_strength_holds_nothing() {
    let mut physics = rig(1.0, json!({}), json!({"type": "spring", "stiffness": 0, "damping": 0}));
    physics.settle();
    assert_near(physics.position("load").y, 0.1, 0.005);
}

#[test]
fn a_fixed_joint_holds_its_anchors_together_until_it_is_removed() {
    let removals: [fn(&mut Physics); 2] =
        [|it| it.remove_joint("link"), |it| it.remove_body("post")];
    for remove in removals {
        let mut physics = rig(1.0, json!({}), json!({"type": "fixed", "anchorB": [-1, 0, 0]}));
        physics.settle();
        assert!(physics.position("load").distance(Vec3::new(1.0, 3.0, 0.0)) < 0.005);
        remove(&mut physics);
        physics.settle();
        assert_near(physics.position("load").y, 0.1, 0.005);
    }
}

#[test]
fn a_motor_wakes_its_wheel_and_turns_it_however_slowly() {
    let mut physics = rig(0.0, json!({"angularDamping": 0}), json!({}));
    for velocity in [3.0, -0.02] {
        physics.settle();
        physics.link(motor(velocity));
        assert_eq!(physics.run(300), []);
        assert_near(physics.get("load").angular_velocity.z, velocity as f32, 0.005);
        physics.link(motor(0.0));
    }
}

#[test]
fn a_motor_stops_at_its_limit_and_sleeps_there() {
    for limits in [[-0.5, 1.0], [0.0, 4.0]] {
        let mut physics =
            rig(0.0, json!({}), json!({"velocity": 2, "strength": 50, "limits": limits}));
        physics.settle();
        let expected = glam::Quat::from_rotation_z(limits[1]);
        assert_near(physics.get("load").pose.rotation.angle_between(expected), 0.0, 0.02);
    }
}

#[test]
fn a_joint_between_touching_bodies_ends_their_contact_while_it_lasts() {
    let mut physics = Physics::default();
    physics.put("post", &cube(1.0), [0.0, 0.5, 0.0], fixed());
    physics.put("load", &cube(0.2), [0.0, 1.1, 0.0], json!({}));
    physics.settle();
    physics.link(json!({"id": "link", "a": "post", "b": "load", "type": "rope", "length": 5}));
    physics.settle();
    assert_near(physics.position("load").y, 0.1, 0.005);
}

#[test]
fn a_refused_joint_leaves_the_old_one() {
    let mut physics = rig(1.0, json!({}), json!({"type": "fixed", "anchorB": [-1, 0, 0]}));
    let mut refusal = |b: &str, axis: [i32; 3]| {
        let joint = json!({"id": "link", "a": "post", "b": b, "axis": axis});
        physics.set_joint(&serde_json::from_value::<NewJoint>(joint).unwrap().into()).unwrap_err()
    };
    assert!(matches!(refusal("nobody", [0, 0, 1]), Error::NoBody(_)));
    assert!(matches!(refusal("post", [0, 0, 1]), Error::SelfJoint(_)));
    assert!(matches!(refusal("load", [0, 0, 0]), Error::NoAxis(_)));
    physics.settle();
    assert_near(physics.position("load").y, 3.0, 0.005);
}
