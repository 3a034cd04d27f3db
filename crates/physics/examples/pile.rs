//! Times a step of tilted boxes in a walled bin, all awake, with every pose and contact read back.
//!
//! Usage: `pile [box count]`. Prints JSON.
#![allow(clippy::print_stdout)]

use std::{error::Error, hint::black_box, time::Instant};

use glam::{Quat, Vec3};
use ngram_model::Shape;
use ngram_physics::{Form, Physics, Pose, Settings};
use ngram_protocol::{
    value::Number,
    world::{Body, BodyMode, Transform},
};

const SETTLING_STEPS: usize = 180;
const TIMED_STEPS: usize = 180;

fn main() -> Result<(), Box<dyn Error>> {
    let count = std::env::args().nth(1).map_or(Ok(512), |count| count.parse())?;
    let mut physics = pile(count)?;
    let timed = (0..SETTLING_STEPS + TIMED_STEPS).map(|_| {
        let start = Instant::now();
        black_box(physics.step());
        start.elapsed().as_secs_f64() * 1000.0
    });
    let mut times = timed.collect::<Vec<_>>().split_off(SETTLING_STEPS);
    times.sort_by(f64::total_cmp);

    let boxes = (0..count).filter_map(|i| physics.state(&format!("box{i}")));
    let report = serde_json::json!({
        "count": count,
        "p50Ms": times[TIMED_STEPS / 2],
        "p99Ms": times[TIMED_STEPS * 99 / 100],
        "meanHeight": boxes.map(|it| it.pose.position.y).sum::<f32>() / count as f32,
    });
    println!("{report}");
    Ok(())
}

fn pile(count: usize) -> Result<Physics, Box<dyn Error>> {
    let mut physics = Physics::new(Settings { floor: false, sleep: false });
    let mut add =
        |id: String, mode, size: Vec3, position, rotation| -> Result<(), Box<dyn Error>> {
            let body = Body {
                mode,
                mass: Number::clamped(0.125),
                restitution: Number::clamped(0.0),
                linear_damping: Number::clamped(0.0),
                angular_damping: Number::clamped(0.0),
                ..Body::default()
            };
            let form = Form::Primitive(Shape::Box, size.as_dvec3().to_array().map(Number::clamped));
            let transform = Pose { position, rotation }.onto(&Transform::default());
            Ok(physics.set_body(&id.parse()?, &body, &transform, &form)?)
        };

    let side = (count as f32 / 16.0).sqrt().ceil() as usize;
    let wall = side as f32 * 0.45 + 0.75;
    let mut slabs = vec![([wall, 0.5, wall], [0.0, -0.5, 0.0])];
    for at in [-wall, wall] {
        slabs.extend([([0.5, 10.0, wall], [at, 10.0, 0.0]), ([wall, 10.0, 0.5], [0.0, 10.0, at])]);
    }
    for (i, (half, at)) in slabs.into_iter().enumerate() {
        add(
            format!("slab{i}"),
            BodyMode::Fixed,
            Vec3::from(half) * 2.0,
            at.into(),
            Quat::IDENTITY,
        )?;
    }
    for i in 0..count {
        let cell = Vec3::from([i % side, i / (side * side), i / side % side].map(|it| it as f32));
        let shift = cell.y % 2.0 * 0.4 - 0.2 - (side - 1) as f32 * 0.45;
        let axis = Vec3::new(1.0, 0.0, 1.0).normalize();
        let tilt = Quat::from_axis_angle(axis, (i * 7 % 11) as f32 * 0.26);
        let position = cell * 0.9 + Vec3::new(shift, 0.5, shift);
        add(format!("box{i}"), BodyMode::Dynamic, Vec3::splat(0.5), position, tilt)?;
    }
    Ok(physics)
}
