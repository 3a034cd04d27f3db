//! A wheel on a motor, between a ball on a rope and a weight on a spring.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use ngram_model::glam::DVec3;
use ngram_protocol::{value::Point, wire::Failure};
use serde_json::{Value, json};

use super::{Builder, Scene, finish, glowing, repeated, shape, turned};
use crate::build::{sheet, xyz};

/// Where the frame holds each moving part.
const AXLE: [f64; 3] = [0.0, 1.05, 0.0];
const ROPE_HOOK: [f64; 3] = [-0.68, 1.9, 0.0];
const SPRING_HOOK: [f64; 3] = [0.88, 1.9, 0.0];
const WHEEL_RADIUS: f64 = 0.42;
/// From the axle to the middle of each knob, which just reaches the ball.
const KNOB_REACH: f64 = 0.54;
const ROPE_LENGTH: f64 = 0.85;
/// Radians a second, clockwise, so that the knobs lift the ball rather than pull on its rope.
const SPEED: f64 = 1.5;

/// Shows joints: a motorised hinge, a rope and a spring, under three controls.
pub fn workshop(origin: Option<Point>) -> Result<Scene, Failure> {
    let mut scene = Builder::new("kinetic", "kinetic-workshop", origin);
    let (brass, steel) = (finish("#e0a542", 0.3, 0.9), finish("#aab2c0", 0.3, 0.9));
    frame(&mut scene, &brass);
    wheel(&mut scene, &brass, &steel);
    pendulum(&mut scene);
    spring(&mut scene, &steel);
    let controls = [
        (
            "speed",
            json!({"type": "slider", "label": "Speed", "max": 6, "step": 0.1, "value": SPEED}),
        ),
        ("gravity", json!({"type": "toggle", "label": "Gravity", "value": 1})),
        ("kick", json!({"type": "button", "label": "Kick"})),
    ];
    scene.controls("frame", [0.0, 0.24, 0.46], "#1d2738", controls);
    let scope = ["frame", "wheel", "ball", "cord", "weight", "coil", "speed", "gravity", "kick"];
    let params = json!({"ropeHook": ROPE_HOOK, "springHook": SPRING_HOOK});
    scene.run(include_str!("../../js/workshop.js"), &scope, params)
}

fn frame(scene: &mut Builder, brass: &Value) {
    let (walnut, paint) = (finish("#5b3420", 0.6, 0.0), finish("#14505c", 0.45, 0.1));
    let beams = [
        ("deck", [0.0, 0.07, 0.05], [2.8, 0.14, 1.1], &walnut),
        ("post.left", [-1.3, 1.04, 0.0], [0.09, 1.8, 0.09], &paint),
        ("post.right", [1.3, 1.04, 0.0], [0.09, 1.8, 0.09], &paint),
        ("beam", [0.0, 1.96, 0.0], [2.8, 0.1, 0.14], &paint),
        ("mast", [0.0, 0.62, -0.16], [0.12, 0.96, 0.1], &paint),
    ];
    let colliders = beams.map(|(id, at, size, _)| json!({"id": id, "position": at, "size": size}));
    let physics = json!({"mode": "fixed", "colliders": colliders});
    scene.root("frame", [0.0; 3], json!({"kind": "group", "name": "Workshop", "physics": physics}));
    for (name, at, size, material) in beams {
        scene.part("frame", name, at, shape("box", size, material));
    }
    let hooks =
        repeated(shape("sphere", [0.07; 3], brass), [ROPE_HOOK, SPRING_HOOK].map(DVec3::from));
    scene.part("frame", "hooks", [0.0; 3], hooks);
    let posts = [-1.3, 1.3].into_iter().flat_map(|x| [0.17, 1.88].map(|y| DVec3::new(x, y, 0.0)));
    scene.part(
        "frame",
        "collars",
        [0.0; 3],
        repeated(shape("box", [0.13, 0.06, 0.13], brass), posts),
    );
}

fn wheel(scene: &mut Builder, brass: &Value, steel: &Value) {
    let knobs = [0, 1, 2, 3, 4, 5]
        .map(|index| DVec3::X.rotate_z(TAU * f64::from(index) / 6.0) * KNOB_REACH);
    let disc = json!({
        "id": "disc", "shape": "cylinder", "rotation": [FRAC_PI_2, 0, 0],
        "size": [2.0 * WHEEL_RADIUS, 0.06, 2.0 * WHEEL_RADIUS],
    });
    let colliders: Vec<_> = (knobs.iter().enumerate())
        .map(|(index, &at)| json!({"id": format!("knob{index}"), "shape": "sphere", "size": [0.12, 0.12, 0.12], "position": xyz(at)}))
        .chain([disc])
        .collect();
    let physics = json!({"mass": 8, "restitution": 0.8, "friction": 0.1, "colliders": colliders});
    scene.root("wheel", AXLE, json!({"kind": "group", "name": "Wheel", "physics": physics}));

    let rim = sheet([48, 8], |around, through| {
        (DVec3::X * WHEEL_RADIUS + DVec3::X.rotate_y(TAU * through) * 0.03).rotate_z(TAU * around)
    });
    scene.part("wheel", "rim", [0.0; 3], json!({"geometry": rim, "material": brass}));
    let hub = turned(shape("cylinder", [0.16, 0.24, 0.16], brass), [FRAC_PI_2, 0.0, 0.0]);
    scene.part("wheel", "hub", [0.0, 0.0, -0.05], hub);
    for index in 0..3 {
        let spoke = shape("cylinder", [0.028, 2.0 * KNOB_REACH, 0.028], steel);
        let angle = FRAC_PI_2 + PI * f64::from(index) / 3.0;
        scene.part("wheel", &format!("spoke{index}"), [0.0; 3], turned(spoke, [0.0, 0.0, angle]));
    }
    scene.part(
        "wheel",
        "knobs",
        [0.0; 3],
        repeated(shape("sphere", [0.12; 3], &glowing("#ff5a2c", 0.15)), knobs),
    );
    let hinge = json!({"type": "hinge", "anchorA": AXLE, "velocity": -SPEED, "strength": 40});
    scene.joint("motor", ["frame", "wheel"], hinge);
}

fn pendulum(scene: &mut Builder) {
    let mut ball = shape("sphere", [0.22; 3], &finish("#d7dce5", 0.12, 1.0));
    ball["physics"] = json!({"mass": 1, "restitution": 0.8, "friction": 0.1});
    let (hook, swing) = (DVec3::from(ROPE_HOOK), -0.5);
    let rope = DVec3::NEG_Y.rotate_z(swing) * ROPE_LENGTH;
    scene.root("ball", (hook + rope).into(), ball);
    let cord = shape("cylinder", [0.016, 1.0, 0.016], &finish("#9c7a4a", 0.9, 0.0));
    hang(scene, "cord", hook, rope, turned(cord, [0.0, 0.0, swing]));
    let joint = json!({"type": "rope", "anchorA": ROPE_HOOK, "length": ROPE_LENGTH});
    scene.joint("rope", ["frame", "ball"], joint);
}

fn spring(scene: &mut Builder, steel: &Value) {
    let mut weight = shape("cylinder", [0.22, 0.2, 0.22], &finish("#3d52e0", 0.3, 0.3));
    weight["physics"] = json!({"mass": 1, "damping": 0.05, "rotations": [false, true, false]});
    let (hook, drop) = (DVec3::from(SPRING_HOOK), DVec3::NEG_Y * 0.6);
    scene.root("weight", (hook + drop).into(), weight);
    let coil = sheet([144, 5], |along, through| {
        let wire = DVec3::X * 0.055 + DVec3::X.rotate_z(TAU * through) * 0.009;
        wire.rotate_y(12.0 * TAU * along) + DVec3::Y * (along - 0.5)
    });
    hang(scene, "coil", hook, drop, json!({"geometry": coil, "material": steel}));
    let joint = json!({"type": "spring", "anchorA": SPRING_HOOK, "length": 0.55, "stiffness": 28, "damping": 0.05});
    scene.joint("spring", ["frame", "weight"], joint);
}

/// Adds a metre-long link along `span` from a hook. The program keeps it stretched to its body.
fn hang(scene: &mut Builder, name: &str, hook: DVec3, span: DVec3, mut link: Value) {
    link["transform"]["scale"] = json!(xyz(DVec3::ONE.with_y(span.length())));
    scene.part("frame", name, (hook + span / 2.0).into(), link);
}
