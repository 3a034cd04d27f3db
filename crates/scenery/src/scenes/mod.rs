//! Example scenes, each an edit and a program that an agent can read and change.

mod garden;
mod workshop;

use ngram_model::glam::DVec3;
use ngram_protocol::{
    program::Program,
    value::{Number, Point},
    wire::Failure,
    world::Operation,
};
use serde_json::{Value, json};

pub use self::{garden::garden, workshop::workshop};
use crate::build::{create, typed, xyz};

/// A scene to add to a world.
#[derive(Debug, Clone, PartialEq)]
pub struct Scene {
    /// The tag of all its entities.
    pub tag: &'static str,
    /// To apply as one edit.
    pub operations: Vec<Operation>,
    /// To install after that.
    pub program: Program,
}

/// A scene in the making. Names are given without the prefix that their ids share.
struct Builder {
    prefix: &'static str,
    tag: &'static str,
    origin: DVec3,
    operations: Vec<Value>,
}

impl Builder {
    fn new(prefix: &'static str, tag: &'static str, origin: Option<Point>) -> Self {
        let origin = origin.map_or([0.0, 0.0, -1.5], |point| point.map(Number::get)).into();
        Self { prefix, tag, origin, operations: Vec::new() }
    }

    fn id(&self, name: &str) -> String {
        format!("{}.{name}", self.prefix)
    }

    /// Adds an entity with no parent, at an offset from the scene's origin.
    fn root(&mut self, name: &str, at: [f64; 3], entity: Value) {
        self.add(name, xyz(self.origin + DVec3::from(at)), entity);
    }

    fn part(&mut self, parent: &str, name: &str, at: [f64; 3], mut entity: Value) {
        entity["parent"] = self.id(parent).into();
        self.add(name, xyz(at.into()), entity);
    }

    /// Adds three controls in a row, leaning back, around `middle`.
    fn controls(
        &mut self,
        parent: &str,
        [x, y, z]: [f64; 3],
        color: &str,
        controls: [(&str, Value); 3],
    ) {
        for ((name, control), shift) in controls.into_iter().zip([-0.72, 0.0, 0.72]) {
            let panel = json!({
                "kind": "control",
                "control": control,
                "geometry": {"size": [0.66, 0.2, 0.01]},
                "material": finish(color, 0.8, 0.0),
            });
            self.part(parent, name, [x + shift, y, z], turned(panel, [-0.45, 0.0, 0.0]));
        }
    }

    fn joint(&mut self, name: &str, [a, b]: [&str; 2], mut joint: Value) {
        (joint["id"], joint["a"], joint["b"]) =
            (self.id(name).into(), self.id(a).into(), self.id(b).into());
        self.operations.push(json!({"op": "joint.create", "joint": joint}));
    }

    /// Completes the scene with a program that may touch the entities named in `scope`.
    fn run(self, source: &str, scope: &[&str], params: Value) -> Result<Scene, Failure> {
        let ids: Vec<_> = scope.iter().map(|name| self.id(name)).collect();
        let program = json!({
            "id": self.id("program"), "source": ngram_protocol::program::body_of(source), "entityIds": ids, "params": params, "hz": 30,
        });
        let operations = typed(self.operations).map_err(|failure| failure.at("payload.origin"))?;
        Ok(Scene { tag: self.tag, operations, program: typed(program)? })
    }

    fn add(&mut self, name: &str, position: [f64; 3], mut entity: Value) {
        (entity["id"], entity["transform"]["position"]) = (self.id(name).into(), json!(position));
        self.operations.push(create(entity, &[self.tag]));
    }
}

fn shape(shape: &str, size: [f64; 3], material: &Value) -> Value {
    json!({"geometry": {"shape": shape, "size": size}, "material": material})
}

fn turned(mut entity: Value, rotation: [f64; 3]) -> Value {
    entity["transform"]["rotation"] = json!(xyz(rotation.into()));
    entity
}

fn repeated(mut entity: Value, offsets: impl IntoIterator<Item = DVec3>) -> Value {
    entity["geometry"]["instances"] = offsets.into_iter().map(|it| json!(xyz(it))).collect();
    entity
}

fn finish(color: &str, roughness: f64, metalness: f64) -> Value {
    json!({"color": color, "roughness": roughness, "metalness": metalness})
}

fn glowing(color: &str, glow: f64) -> Value {
    json!({"color": color, "roughness": 0.5, "metalness": 0, "emissive": color, "glow": glow})
}
