//! Scenes that are stepped tick by tick, through the public API.
#![allow(clippy::unwrap_used)]

mod bodies;
mod contacts;
mod holding;
mod joints;
mod replay;
mod shapes;

use glam::Vec3;
use ngram_model::Shape;
use ngram_physics::{BodyState, Contact, Form, Physics};
use ngram_protocol::{
    value::Number,
    world::{Body, BodyPatch, NewJoint, Transform},
};
use serde_json::{Value, json};

fn at(position: [f64; 3]) -> Transform {
    Transform { position: position.map(Number::clamped), ..Transform::default() }
}

fn body(fields: Value) -> Body {
    serde_json::from_value::<BodyPatch>(fields).unwrap().into()
}

fn primitive(shape: Shape, size: [f64; 3]) -> Form {
    Form::Primitive(shape, size.map(Number::clamped))
}

fn cube(side: f64) -> Form {
    primitive(Shape::Box, [side; 3])
}

fn ball(diameter: f64) -> Form {
    primitive(Shape::Sphere, [diameter; 3])
}

fn fixed() -> Value {
    json!({"mode": "fixed"})
}

fn weightless() -> Value {
    json!({"gravity": [0, 0, 0], "linearDamping": 0, "angularDamping": 0})
}

trait Scene {
    fn put(&mut self, id: &str, form: &Form, position: [f64; 3], fields: Value);
    fn link(&mut self, fields: Value);
    fn run(&mut self, ticks: usize) -> Vec<Contact>;
    fn settle(&mut self) -> Vec<Contact>;
    fn get(&self, id: &str) -> BodyState;
    fn position(&self, id: &str) -> Vec3 {
        self.get(id).pose.position
    }
}

impl Scene for Physics {
    fn put(&mut self, id: &str, form: &Form, position: [f64; 3], fields: Value) {
        self.set_body(&id.parse().unwrap(), &body(fields), &at(position), form).unwrap();
    }

    fn link(&mut self, fields: Value) {
        self.set_joint(&serde_json::from_value::<NewJoint>(fields).unwrap().into()).unwrap();
    }

    fn run(&mut self, ticks: usize) -> Vec<Contact> {
        (0..ticks).flat_map(|_| self.step().contacts).collect()
    }

    #[track_caller]
    fn settle(&mut self) -> Vec<Contact> {
        let contacts = self.run(3600);
        assert!(self.is_asleep(), "still awake after a minute: {self:?}");
        contacts
    }

    fn get(&self, id: &str) -> BodyState {
        self.state(id).unwrap()
    }
}

#[track_caller]
fn assert_near(found: f32, expected: f32, slack: f32) {
    assert!((found - expected).abs() <= slack, "{found} is not within {slack} of {expected}");
}
