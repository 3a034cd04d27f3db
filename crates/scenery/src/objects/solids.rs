//! The simple solids.

use std::f64::consts::TAU;

use ngram_model::glam::DVec3;
use ngram_protocol::{value::Color, wire::Primitive};
use serde_json::{Value, json};

use super::Thing;
use crate::build::xyz;

/// Capsules in the collider of a torus.
const RING_PIECES: u8 = 12;

pub(super) fn solid(
    name: &str,
    primitive: Primitive,
    size: f64,
    color: Color,
    label: Option<&str>,
    falls: bool,
) -> Thing {
    let (shape, proportions) = match primitive {
        Primitive::Cube => ("box", [1.0; 3]),
        Primitive::Sphere => ("sphere", [1.0; 3]),
        Primitive::Cylinder => ("cylinder", [0.6, 1.0, 0.6]),
        Primitive::Cone => ("cone", [0.6, 1.0, 0.6]),
        Primitive::Torus => ("torus", [1.0; 3]),
        Primitive::Plane => ("box", [1.0, 1.0, 0.04]),
    };
    let (extents, room) = (xyz(DVec3::from(proportions) * size), DVec3::splat(size));
    let physics = falls
        .then(|| json!({"mass": 0.5, "restitution": 0.2, "friction": 0.6, "angularDamping": 1}));
    let mut drawn = json!({
        "geometry": {"shape": shape, "size": extents},
        "material": {"color": color, "roughness": 0.45, "metalness": 0.05},
    });
    let ring = (primitive == Primitive::Torus).then(|| ring(size));
    let Some(label) = label else {
        drawn["physics"] = physics.into();
        if let Some(ring) = ring.filter(|_| falls) {
            drawn["physics"]["colliders"] = ring;
        }
        return Thing::new(name, drawn, room);
    };
    let colliders =
        ring.unwrap_or_else(|| json!([{"id": "body", "shape": shape, "size": extents}]));
    Thing::group(name, physics, colliders, room).with_part("shape", drawn).with_caption(label)
}

fn ring(size: f64) -> Value {
    let piece = |index| {
        let angle = TAU * f64::from(index) / f64::from(RING_PIECES);
        json!({
            "id": format!("arc{index}"),
            "shape": "capsule",
            "size": xyz(DVec3::new(0.3, 0.46, 0.3) * size),
            "position": xyz(DVec3::X.rotate_z(angle) * 0.345 * size),
            "rotation": xyz(DVec3::Z * angle),
        })
    };
    (0..RING_PIECES).map(piece).collect()
}
