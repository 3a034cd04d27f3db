use ngram_physics::{Error, Fault, Step};

use crate::*;

#[test]
fn each_body_falls_by_its_own_gravity_whatever_its_mass() {
    let mut physics = Physics::default();
    physics.put("anvil", &cube(0.2), [0.0, 10.0, 0.0], json!({"mass": 1000, "linearDamping": 0}));
    physics.put(
        "feather",
        &cube(0.2),
        [1.0, 10.0, 0.0],
        json!({"mass": 0.001, "linearDamping": 0}),
    );
    physics.put(
        "balloon",
        &ball(0.2),
        [2.0, 1.0, 0.0],
        json!({"gravity": [0, 0.1, 0], "linearDamping": 0}),
    );
    physics.put("shelf", &cube(0.2), [3.0, 1.0, 0.0], fixed());
    physics.run(59);
    assert_eq!(physics.step().moved.len(), 3);
    assert_near(physics.position("anvil").y, 5.095, 0.05);
    assert_near(physics.position("feather").y, 5.095, 0.05);
    assert_near(physics.position("balloon").y, 1.05, 0.005);
    assert_eq!(physics.position("shelf").y, 1.0);
}

#[test]
fn a_ball_bounces_as_high_as_its_restitution_says() {
    for restitution in [0.0, 0.5, 0.9] {
        let mut physics = Physics::default();
        let fields = json!({"restitution": restitution, "linearDamping": 0});
        physics.put("ball", &ball(0.06), [0.0, 2.03, 0.0], fields);
        while physics.step().contacts.is_empty() {}
        let heights = (0..90).map(|_| (physics.step(), physics.position("ball").y - 0.03).1);
        assert_near(heights.fold(0.0, f32::max), 2.0 * restitution * restitution, 0.15);
    }
}

#[test]
fn a_stack_sleeps_until_its_support_is_removed() {
    let mut physics = Physics::default();
    physics.put("shelf", &cube(1.0), [0.0, 0.5, 0.0], fixed());
    physics.put("low", &cube(0.2), [0.0, 1.1, 0.0], json!({}));
    physics.put("high", &cube(0.2), [0.0, 1.3, 0.0], json!({}));
    physics.settle();
    physics.put("low", &cube(0.2), [5.0, 5.0, 5.0], json!({}));
    assert!(physics.is_asleep() && physics.get("high").sleeping);
    assert_eq!(physics.step(), Step::default());

    physics.remove_body("shelf");
    physics.settle();
    assert!(physics.position("high").y < 0.31);
    assert_eq!((physics.body_count(), physics.state("shelf")), (2, None));
}

#[test]
fn a_sleeper_falls_when_its_support_moves_shrinks_or_stops_colliding() {
    let changes: [fn(&mut Physics); 3] = [
        |physics| physics.teleport("shelf", &at([5.0, 1.0, 0.0])).unwrap(),
        |physics| physics.put("shelf", &cube(0.1), [0.0; 3], fixed()),
        |physics| {
            let ghost = json!([{"id": "body", "size": [1, 1, 1], "groups": 0}]);
            physics.put(
                "shelf",
                &cube(1.0),
                [0.0; 3],
                json!({"mode": "fixed", "colliders": ghost}),
            );
        },
    ];
    for change in changes {
        let mut physics = Physics::default();
        physics.put("shelf", &cube(1.0), [0.0, 1.0, 0.0], fixed());
        physics.put("box", &cube(0.2), [0.3, 1.6, 0.0], json!({}));
        physics.settle();
        change(&mut physics);
        physics.settle();
        assert_near(physics.position("box").y, 0.1, 0.005);
    }
}

#[test]
fn a_heap_comes_to_rest() {
    let mut physics = Physics::default();
    for i in 0..60 {
        let n = f64::from(i);
        let place = [(n * 0.7).sin() * 0.15, 0.2 + n * 0.25, n.cos() * 0.15];
        physics.put(&format!("box{i}"), &cube(0.2), place, json!({}));
    }
    physics.settle();
    assert!((0..60).all(|i| physics.position(&format!("box{i}")).y > 0.09));
}

#[test]
fn changes_keep_the_velocity_except_on_locked_axes() {
    let mut physics = Physics::default();
    physics.put("puck", &cube(0.2), [0.0, 1.0, 0.0], json!({"mass": 2}));
    physics.push("puck", Vec3::new(2.0, 4.0, 6.0), Vec3::new(0.02, 0.02, 0.0)).unwrap();
    assert_eq!(physics.get("puck").velocity, Vec3::new(1.0, 2.0, 3.0));
    assert_near(physics.get("puck").angular_velocity.y, 1.5, 0.01);

    physics.teleport("puck", &at([4.0, 4.0, 4.0])).unwrap();
    let locks = json!({"translations": [true, false, true], "rotations": [false, true, true]});
    physics.put("puck", &ball(0.5), [0.0; 3], locks);
    let puck = physics.get("puck");
    assert_eq!((puck.pose.position, puck.velocity), (Vec3::splat(4.0), Vec3::new(1.0, 0.0, 3.0)));
    physics.run(30);
    assert_eq!((physics.position("puck").y, physics.get("puck").angular_velocity.x), (4.0, 0.0));
}

#[test]
fn a_body_takes_each_mode_in_turn() {
    let mut physics = Physics::default();
    for mode in ["fixed", "kinematic"] {
        physics.put("box", &cube(0.2), [0.0, 1.0, 0.0], json!({"mode": mode}));
        physics.settle();
        assert_eq!(physics.position("box").y, 1.0);
        assert!(matches!(physics.push("box", Vec3::X, Vec3::ZERO), Err(Error::NotDynamic(_))));
    }
    physics.put("box", &cube(0.2), [0.0; 3], json!({}));
    physics.settle();
    assert_near(physics.position("box").y, 0.1, 0.005);
    assert_eq!(physics.push("bx", Vec3::X, Vec3::ZERO), Err(Error::NoBody("bx".into())));
    assert_eq!(physics.push("box", Vec3::NAN, Vec3::ZERO), Err(Error::OutOfRange("impulse")));
}

#[test]
fn a_body_waits_for_its_shape_and_keeps_its_push() {
    let mut physics = Physics::default();
    physics.put("model", &Form::Nothing, [0.0, 1.0, 0.0], json!({}));
    physics.push("model", Vec3::X, Vec3::ZERO).unwrap();
    physics.settle();
    assert_eq!(physics.position("model"), Vec3::Y);
    physics.put("model", &cube(0.2), [0.0; 3], json!({}));
    physics.settle();
    assert!(physics.position("model").x > 0.3 && physics.position("model").y < 0.11);
}

#[test]
fn bodies_that_go_wrong_are_stopped_and_the_rest_run_on() {
    let mut physics = Physics::default();
    physics.put("sound", &cube(0.2), [0.0, 1.0, 0.0], json!({}));
    physics.put("wild", &cube(0.2), [2.0, 1.0, 0.0], json!({"mass": 0.001}));
    physics.put("lost", &cube(0.2), [60.0, 1.0, 0.0], json!({}));
    physics.push("wild", Vec3::MAX, Vec3::ZERO).unwrap();
    let stopped: Vec<_> = (0..3600).flat_map(|_| physics.step().stopped).collect();
    let stopped: Vec<_> = stopped.iter().map(|(id, fault)| (id.as_str(), *fault)).collect();
    assert_eq!(stopped, [("wild", Fault::NotFinite), ("lost", Fault::OutOfBounds)]);
    assert!(physics.is_asleep());
    assert_near(physics.position("sound").y, 0.1, 0.005);
    assert_eq!(physics.position("wild"), Vec3::new(2.0, 1.0, 0.0));
    assert!(matches!(physics.push("lost", Vec3::X, Vec3::ZERO), Err(Error::Stopped(_))));

    for (id, x) in [("wild", 2.0), ("lost", 4.0)] {
        physics.teleport(id, &at([x, 1.0, 0.0])).unwrap();
        physics.settle();
        assert_near(physics.position(id).y, 0.1, 0.005);
    }
}

#[test]
fn a_fast_pellet_does_not_pass_through_a_thin_wall() {
    let walls =
        [fixed(), json!({"mode": "kinematic"}), json!({"mass": 1000, "gravity": [0, 0, 0]})];
    let pellets = [ball(0.01), cube(0.02), ball(0.06)];
    for (wall, pellet) in walls.iter().flat_map(|wall| pellets.iter().map(move |it| (wall, it))) {
        for speed in [5.0, 13.0, 40.0, 77.0, 300.0] {
            let mut physics = Physics::default();
            physics.put(
                "wall",
                &primitive(Shape::Box, [0.005, 9.0, 9.0]),
                [2.03, 5.0, 0.0],
                wall.clone(),
            );
            physics.put("pellet", &cube(1.0), [0.0, 5.0, 0.0], weightless());
            physics.settle();
            physics.put("pellet", pellet, [0.0; 3], weightless());
            physics.push("pellet", Vec3::X * speed, Vec3::ZERO).unwrap();
            physics.run(30);
            let short = physics.position("wall").x - physics.position("pellet").x;
            assert!(short > 0.0, "{pellet:?} passed {wall} at {speed}");
        }
    }
}

#[test]
fn two_fast_marbles_meet_head_on() {
    for speed in [3.0, 8.0, 23.0, 100.0] {
        let mut physics = Physics::default();
        for (id, side) in [("left", -1.0), ("right", 1.0)] {
            physics.put(id, &ball(0.03), [side * 1.07, 1.0, 0.0], weightless());
            physics.set_velocity(id, Vec3::NEG_X * speed * side as f32, Vec3::ZERO).unwrap();
        }
        assert!(!physics.run(40).is_empty(), "at {speed}");
        assert!(physics.position("left").x < physics.position("right").x, "at {speed}");
    }
}

#[test]
fn a_pose_goes_back_into_a_transform() {
    let mut physics = Physics::default();
    let rotation = [0.3, -1.1, 2.0].map(Number::clamped);
    let given = Transform { rotation, scale: [Number::clamped(2.0); 3], ..at([1.0, 2.0, 3.0]) };
    physics.set_body(&"box".parse().unwrap(), &Body::default(), &given, &cube(0.2)).unwrap();
    let back = physics.get("box").pose.onto(&given);
    assert_eq!((back.position, back.scale), (given.position, given.scale));
    assert!(back.rotation.iter().zip(rotation).all(|(a, b)| (a.get() - b.get()).abs() < 1e-5));
}
