//! Three lilies on a pond, each sending a stream of motes to a seed that can be carried about.

use std::f64::consts::{PI, TAU};

use ngram_model::glam::DVec3;
use ngram_protocol::{value::Point, wire::Failure};
use serde_json::json;

use super::{Builder, Scene, finish, glowing, repeated, shape, turned};
use crate::build::{sheet, xyz};

/// The name, colour and heart of each lily.
const LILIES: [(&str, &str, [f64; 3]); 3] = [
    ("rose", "#f0287a", [-0.72, 0.5, 0.15]),
    ("gold", "#ff9a0d", [0.1, 0.66, -0.55]),
    ("sky", "#1c8cff", [0.72, 0.42, 0.2]),
];
const POND_RADIUS: f64 = 1.15;
const WATER: f64 = 0.08;

/// Shows a program driving instances: streams that follow a grabbable seed, under three controls.
pub fn garden(origin: Option<Point>) -> Result<Scene, Failure> {
    let mut scene = Builder::new("garden", "resonance-garden", origin);
    scene.root("bed", [0.0; 3], json!({"kind": "group", "name": "Garden"}));
    pond(&mut scene);
    for (name, color, heart) in LILIES {
        lily(&mut scene, name, color, heart.into());
    }
    seed(&mut scene);
    let controls = [
        ("flow", json!({"type": "slider", "label": "Flow", "max": 3, "step": 0.1, "value": 1})),
        ("spread", json!({"type": "slider", "label": "Spread", "step": 0.05, "value": 0.4})),
        ("burst", json!({"type": "button", "label": "Burst"})),
    ];
    scene.controls("bed", [0.0, 0.11, 1.42], "#12332c", controls);
    let scope = ["seed", "flow", "spread", "burst", "rose.motes", "gold.motes", "sky.motes"];
    let streams = LILIES
        .map(|(name, _, heart)| json!({"id": scene.id(&format!("{name}.motes")), "from": heart}));
    scene.run(include_str!("../../js/garden.js"), &scope, json!({"streams": streams, "motes": 140}))
}

fn pond(scene: &mut Builder) {
    let water = shape(
        "cylinder",
        [2.0 * POND_RADIUS, WATER, 2.0 * POND_RADIUS],
        &finish("#06303f", 0.12, 0.2),
    );
    scene.part("bed", "pond", [0.0, WATER / 2.0, 0.0], water);
    let stones = [
        ("stones", [0.26, 0.19, 0.24], "#59606b", 0.0),
        ("pebbles", [0.19, 0.15, 0.2], "#8a8578", 0.5),
    ];
    for (name, size, color, shift) in stones {
        let around =
            |index| DVec3::X.rotate_y(TAU * (f64::from(index) + shift) / 19.0) * POND_RADIUS;
        let stone = shape("sphere", size, &finish(color, 0.9, 0.0));
        scene.part("bed", name, [0.0, size[1] / 2.0, 0.0], repeated(stone, (0..19).map(around)));
    }
    // By the golden angle, as seeds lie in a sunflower.
    let scattered = |index: u8| {
        let index = f64::from(index);
        DVec3::X.rotate_y(index * PI * (3.0 - 5_f64.sqrt())) * 0.27 * index.sqrt()
    };
    let pad = shape("cylinder", [0.24, 0.012, 0.24], &finish("#1f7a3a", 0.55, 0.0));
    scene.part("bed", "pads", [0.0, WATER + 0.006, 0.0], repeated(pad, (1..12).map(scattered)));
    for (name, height, first) in [("reeds", 0.85, 0), ("rushes", 0.55, 1)] {
        let clumps = [2.3, 0.75].into_iter().flat_map(|angle| {
            let clump = DVec3::X.rotate_y(angle) * 0.92;
            (first..12).step_by(2).map(move |index| clump + scattered(index) * 0.2)
        });
        let reed = shape("cone", [0.035, height, 0.035], &finish("#3f7d2b", 0.7, 0.0));
        scene.part("bed", name, [0.0, WATER + height / 2.0, 0.0], repeated(reed, clumps));
    }
}

fn lily(scene: &mut Builder, name: &str, color: &str, heart: DVec3) {
    let mut part = |suffix, at: DVec3, entity| {
        scene.part("bed", &format!("{name}.{suffix}"), at.into(), entity);
    };
    let stem = shape("cylinder", [0.025, heart.y - WATER, 0.025], &finish("#2c7a3c", 0.7, 0.0));
    part("stem", heart.with_y(heart.y.midpoint(WATER) - 0.03), stem);
    for (suffix, reach, rise, turn) in
        [("petals", 0.27, 0.11, 0.0), ("crown", 0.16, 0.18, PI / 7.0)]
    {
        let whorl = sheet([56, 6], |around, out| {
            let length = 0.45 + 0.55 * (1.0 - (7.0 * PI * around).sin().abs().powf(1.5));
            let out = (0.04 + 0.96 * out) * length;
            DVec3::new(reach * out, rise * out * out, 0.0).rotate_y(TAU * around + turn)
        });
        part(
            suffix,
            heart - DVec3::Y * 0.04,
            json!({"geometry": whorl, "material": glowing(color, 0.1)}),
        );
    }
    part("heart", heart, shape("sphere", [0.07; 3], &glowing("#ffe9a8", 1.5)));
    let motes = repeated(shape("sphere", [0.024; 3], &glowing(color, 0.7)), [heart]);
    part("motes", DVec3::ZERO, motes);
}

fn seed(scene: &mut Builder) {
    scene.part(
        "bed",
        "seed",
        [0.0, 1.65, 0.0],
        json!({"kind": "group", "name": "Seed", "grabbable": true}),
    );
    scene.part("seed", "seed.core", [0.0; 3], shape("sphere", [0.17; 3], &glowing("#ffc861", 1.6)));
    let ring = sheet([48, 6], |around, through| {
        (DVec3::X * 0.16 + DVec3::X.rotate_z(-TAU * through) * 0.008).rotate_y(TAU * around)
    });
    for (name, tilt) in [("seed.ring0", 0.55), ("seed.ring1", -0.55)] {
        let ring = json!({"geometry": ring, "material": finish("#d99a2b", 0.3, 0.8)});
        scene.part("seed", name, [0.0; 3], turned(ring, [0.35, 0.0, tilt]));
    }
    let light = json!({
        "kind": "light", "geometry": {"size": xyz(DVec3::splat(0.5))}, "material": {"color": "#ffdfa8", "glow": 4},
    });
    scene.part("seed", "seed.light", [0.0; 3], light);
}
