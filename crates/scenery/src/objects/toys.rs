//! The toys, each with a weight, a bounce and a look of its own.

use std::f64::consts::{PI, TAU};

use ngram_model::{color, glam::DVec3};
use ngram_protocol::{value::Color, wire::Toy};
use ngram_render::Label;
use serde_json::{Value, json};

use super::Thing;
use crate::build::{sheet, xyz};

pub(super) fn toy(name: &str, toy: Toy, color: Option<Color>) -> Thing {
    // Metres, sRGB, kilograms, restitution, friction, and the damping of travel and of spin.
    let (size, own, mass, restitution, friction, [drag, spin_drag]) = match toy {
        Toy::Ball => (0.12, 0xe02a26, 0.3, 0.68, 0.6, [0.1, 1.0]),
        Toy::BouncyBall => (0.096, 0x14c838, 0.1, 0.9, 0.9, [0.05, 1.0]),
        Toy::BeachBall => (0.32, 0xffb800, 0.06, 0.6, 0.5, [1.2, 1.5]),
        Toy::Marble => (0.06, 0x35b5f5, 0.15, 0.4, 0.2, [0.05, 0.5]),
        Toy::Dice => (0.084, 0xffffff, 0.2, 0.3, 0.5, [0.1, 0.3]),
    };
    let (color, extents) = (color.unwrap_or(Color::hex(own)), DVec3::splat(size));
    let physics = json!({
        "mass": mass, "restitution": restitution, "friction": friction,
        "linearDamping": drag, "angularDamping": spin_drag,
    });
    let single = |material: Value| {
        let geometry = json!({"shape": "sphere", "size": xyz(extents)});
        Thing::new(
            name,
            json!({"geometry": geometry, "material": material, "physics": physics}),
            extents,
        )
    };
    let group = |shape: &str, rotation: [f64; 3]| {
        let colliders = json!([{"id": "body", "shape": shape, "size": xyz(extents)}]);
        let mut group = Thing::group(name, Some(physics.clone()), colliders, extents * 1.5);
        group.root["transform"] = json!({"rotation": rotation});
        group
    };
    match toy {
        Toy::Ball => single(plastic(color, 0.6)),
        Toy::BouncyBall => single(
            json!({"color": color, "roughness": 0.15, "metalness": 0, "emissive": color, "glow": 0.25}),
        ),
        Toy::BeachBall => striped(group("sphere", [0.5, 0.0, 0.4]), size, color),
        Toy::Marble => cats_eye(group("sphere", [0.0, 0.4, 0.6]), size, color),
        // Tilted, so that it lands on a corner and tumbles.
        Toy::Dice => pipped(group("box", [0.7, 0.4, 0.5]), size, color),
    }
}

fn plastic(color: Color, roughness: f64) -> Value {
    json!({"color": color, "roughness": roughness, "metalness": 0})
}

fn striped(ball: Thing, size: f64, color: Color) -> Thing {
    let (red, blue, white) = (Color::hex(0xe5383b), Color::hex(0x2176ff), Color::WHITE);
    (0..6_u8).zip([color, white, red, white, blue, white]).fold(ball, |ball, (index, color)| {
        let gore = sheet([4, 12], |across, down| {
            DVec3::Y.rotate_x(PI * down).rotate_y(TAU * (f64::from(index) + across) / 6.0) * size
                / 2.0
        });
        ball.with_part(
            &format!("gore{index}"),
            json!({"geometry": gore, "material": plastic(color, 0.3)}),
        )
    })
}

fn cats_eye(marble: Thing, size: f64, color: Color) -> Thing {
    let oval = |proportions: [f64; 3]| json!({"shape": "sphere", "size": xyz(DVec3::from(proportions) * size)});
    let glass = json!({"color": color, "roughness": 0.03, "metalness": 0.6, "opacity": 0.45});
    let eye = plastic(Color::hex(0xff7b1c), 0.4);
    marble
        .with_part("glass", json!({"geometry": oval([1.0; 3]), "material": glass}))
        .with_part("eye", json!({"geometry": oval([0.3, 0.85, 0.5]), "material": eye}))
}

/// Opposite faces add up to seven.
fn pipped(die: Thing, size: f64, color: Color) -> Thing {
    let [x, y, z] = DVec3::AXES;
    let ink = Label::contrast(color::srgb(color.0)).map(color::to_srgb) * 255.0;
    let ink = plastic(Color(ink.to_array().map(|channel| channel as u8)), 0.5);
    let cube =
        json!({"geometry": {"size": xyz(DVec3::splat(size))}, "material": plastic(color, 0.25)});
    let faces = [(1, y, z, x), (2, z, x, y), (3, x, y, z)];
    faces.into_iter().fold(die.with_part("cube", cube), |die, (count, out, across, up)| {
        let on = |count, out: DVec3| {
            pips(count).map(move |[a, b]| xyz((out / 2.0 + (across * a + up * b) * 0.27) * size))
        };
        let instances: Vec<_> = on(count, out).chain(on(7 - count, -out)).collect();
        let flattened = xyz((DVec3::splat(0.2) - out * 0.17) * size);
        let geometry = json!({"shape": "sphere", "size": flattened, "instances": instances});
        die.with_part(&format!("pips{count}"), json!({"geometry": geometry, "material": ink}))
    })
}

/// Pips come in opposite pairs, with one in the middle of an odd face.
fn pips(count: usize) -> impl Iterator<Item = [f64; 2]> {
    let pairs = [[1.0, 1.0], [1.0, -1.0], [1.0, 0.0]].into_iter().take(count / 2);
    pairs.flat_map(|[a, b]| [[a, b], [-a, -b]]).chain((count % 2 == 1).then_some([0.0; 2]))
}
