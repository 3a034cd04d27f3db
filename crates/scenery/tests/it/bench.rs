//! The least that joins a world to physics, a program and the renderer.

use std::sync::atomic::AtomicBool;

use ngram_model::{
    Shape, color,
    glam::{EulerRot, Vec3},
};
use ngram_physics::{Form, HZ, Physics};
use ngram_presence::Presence;
use ngram_protocol::{
    program::{Json, Program, Start, Step},
    wire::{Failure, Millis},
    world::{self, Entity, Kind, Operation},
};
use ngram_render::{Camera, Item, Picture, PointLight, Projection, Rig, Scene, View, render};
use ngram_scenery::{
    objects::{self, Site},
    scenes,
};
use ngram_script::{Host, Instance};
use ngram_world::{Actor, World};
use serde_json::{Value, json};

use crate::parse;

#[derive(Default)]
pub(crate) struct Bench {
    pub world: World,
    pub physics: Physics,
    pub presence: Presence,
    program: Option<(Program, Instance)>,
    events: Vec<Json>,
}

impl Bench {
    pub(crate) fn with(scene: scenes::Scene) -> Self {
        let mut bench = Self::default();
        bench.apply(&scene.operations);
        let start = Start { source: scene.program.source.to_string(), ..Start::default() };
        bench.program = Some((scene.program, Host::for_tests().start(start).wait().unwrap().0));
        bench
    }

    pub(crate) fn act(&mut self, name: &str, mut fields: Value) -> Result<Value, Failure> {
        fields["type"] = format!("action:{name}").into();
        let (bearings, entities) = (self.presence.bearings(), self.world.entities().collect());
        let site = Site { bearings, entities, bounds: &|id| self.world.bounds(id) };
        let plan = objects::plan(&parse(fields), &site).unwrap()?;
        self.apply(&plan.operations);
        Ok(plan.result.into())
    }

    pub(crate) fn create(&mut self, entity: Value) {
        self.apply(&[parse(json!({"op": "entity.create", "entity": entity}))]);
    }

    pub(crate) fn patch(&mut self, id: &str, patch: Value) {
        self.apply(&[parse(json!({"op": "entity.patch", "id": id, "patch": patch}))]);
    }

    pub(crate) fn press(&mut self, id: &str) {
        self.events.push(Json::of(&json!({"type": "control", "target": id})).unwrap());
    }

    pub(crate) fn position(&self, id: &str) -> Vec3 {
        self.world.entity(id).unwrap().transform.position.map(|axis| axis.get() as f32).into()
    }

    pub(crate) fn run(&mut self, seconds: f64) {
        for _ in 0..(seconds * f64::from(HZ) / 2.0).round() as u32 {
            assert!((0..2).all(|_| self.physics.step().stopped.is_empty()));
            let pose = |Entity { id, .. }: &Entity| {
                let pose = self.physics.state(id)?.pose;
                let (position, rotation) =
                    (pose.position.to_array(), pose.rotation.to_euler(EulerRot::XYZ));
                let patch = json!({"transform": {"position": position, "rotation": rotation}});
                Some(parse(json!({"op": "entity.patch", "id": id, "patch": patch})))
            };
            let poses: Vec<_> = self.world.entities().filter_map(pose).collect();
            self.commit(&poses);
            self.step_program();
        }
    }

    pub(crate) fn picture(&self, rig: Rig, from: [f32; 3], at: [f32; 3], width: u32) -> Picture {
        let mut scene = Scene::new(Vec::new());
        (scene.rig, scene.ground) = (rig, true);
        for figure in self.world.figures() {
            let (entity, matrix) = (&figure.entity, figure.world_from_entity.as_mat4());
            scene
                .items
                .extend(figure.parts().iter().map(|part| Item::of_part(part, Default::default())));
            ngram_scenery::letter(&mut scene, entity, matrix);
            scene.point_lights.extend((entity.kind == Kind::Light).then(|| PointLight {
                position: matrix.w_axis.truncate(),
                color: color::srgb(entity.material.color.0),
                intensity: entity.material.glow.get() as f32,
                range: 0.0,
            }));
        }
        let camera =
            Camera::look_at(from.into(), at.into(), Projection::Perspective { fov_y: 1.0 });
        let view = View { camera, width, height: width * 3 / 4 };
        render(&scene, &[view], &AtomicBool::new(false)).unwrap().remove(0)
    }

    fn step_program(&mut self) {
        let Some((program, instance)) = self.program.take() else { return };
        let snapshot = |id| Json::of(self.world.entity(id).unwrap()).unwrap();
        let step = Step {
            dt: 2.0 / f64::from(HZ),
            params: program.params.clone().unwrap(),
            entities: program.entity_ids.iter().map(|id| (id.clone(), snapshot(id))).collect(),
            events: std::mem::take(&mut self.events),
            ..Step::default()
        };
        let (instance, output) = instance.step(step).wait().unwrap();
        for operation in &output.operations {
            if let Operation::PatchEntity { id, .. } | Operation::Impulse { id, .. } = operation {
                assert!(program.entity_ids.contains(id), "{id} is out of scope");
            }
        }
        self.apply(&output.operations);
        self.program = Some((program, instance));
    }

    fn commit(&mut self, operations: &[Operation]) {
        if !operations.is_empty() {
            self.world.draft_as(Actor::Agent, operations).unwrap().commit(Millis(0));
        }
    }

    fn apply(&mut self, operations: &[Operation]) {
        let is_edit = |it: &&Operation| !matches!(it, Operation::Impulse { .. });
        self.commit(&operations.iter().filter(is_edit).cloned().collect::<Vec<_>>());
        for operation in operations {
            match operation {
                Operation::CreateEntity { entity } => self.embody(&entity.id),
                Operation::PatchEntity { id, .. } => self.embody(id),
                Operation::DeleteEntity { id } => self.physics.remove_body(id),
                Operation::Impulse { id, impulse, .. } => {
                    let impulse = impulse.map(|axis| axis.get() as f32).into();
                    self.physics.push(id, impulse, Vec3::ZERO).unwrap();
                }
                Operation::CreateJoint { joint } => self.join(&joint.id),
                Operation::Motor { id, .. } => self.join(id),
                other => panic!("nothing here makes {other:?}"),
            }
        }
    }

    fn join(&mut self, id: &str) {
        self.physics.set_joint(self.world.joints().find(|it| *it.id == *id).unwrap()).unwrap();
    }

    fn embody(&mut self, id: &str) {
        let Entity { id, physics: Some(body), transform, geometry, .. } =
            self.world.entity(id).unwrap()
        else {
            return;
        };
        let shape = match geometry.shape {
            world::Shape::Sphere => Shape::Sphere,
            world::Shape::Cylinder => Shape::Cylinder,
            world::Shape::Cone => Shape::Cone,
            world::Shape::Torus => Shape::Torus,
            _ => Shape::Box,
        };
        self.physics.set_body(id, body, transform, &Form::Primitive(shape, geometry.size)).unwrap();
    }
}
