//! What a capture copies from the world, and the scene that it makes of that.

use std::sync::Arc;

use jiff::Timestamp;
use ngram_model::{Bounds, Panorama, Part, color, glam::Mat4};
use ngram_protocol::{
    capture::{CaptureOptions, Style},
    environment::Environment,
    value::Id,
    wire::{Failure, FailureCode},
    world::Kind,
};
use ngram_render::{Camera, Item, Legend, Scene};
use ngram_scenery::{environment, lamp, letter, stand_in, text_label};
use ngram_world::{Figure, LoadStatus, Outline};

use super::{
    piece::Piece,
    refuse,
    subject::{Subject, includes},
    word,
};
use crate::shared::State;

/// The most meshes in one picture, counting every instance.
const MOST_PARTS: usize = 1_000_000;
/// How many assets a label names as not ready.
const NAMED_ASSETS: usize = 3;

const SOLID_COLOR: u32 = 0x6e7dff;
const SENSOR_COLOR: u32 = 0x3ddc97;

/// Cheap to take: it shares the world's meshes, and reads none of them.
pub(super) struct Snapshot {
    pub(super) options: CaptureOptions,
    pub(super) revision: u64,
    pub(super) taken_at: Timestamp,
    /// The user's eye, and the width of their view over its height.
    pub(super) user: (Camera, f32),
    /// How long animations have played.
    seconds: f64,
    /// Everything visible.
    figures: Vec<Figure>,
    subject: Option<Subject>,
    /// The assets in the picture that are missing, or show an older file.
    unready: Vec<Id>,
    colliders: Vec<Outline>,
    environment: Environment,
    panorama: Option<Arc<Panorama>>,
}

impl Snapshot {
    pub(super) fn take(state: &State, options: CaptureOptions, subject: Option<Subject>) -> Self {
        let State { world, sky, audience, playhead, .. } = state;
        let figures: Vec<_> = world.figures().filter(|figure| figure.visible).collect();
        let isolated = subject.as_ref().filter(|_| options.isolate == Some(true));
        let assets = isolated.map_or(&*figures, Subject::figures).iter().map(|it| &it.entity);
        let unready = assets
            .filter(|it| it.kind == Kind::Asset && world.load_status(&it.id).0 != LoadStatus::Ready)
            .map(|entity| entity.id.clone())
            .collect();
        // Hidden bodies collide too.
        let mut colliders = Vec::new();
        if options.include_colliders == Some(true) {
            let shown = |id| isolated.is_none_or(|it| includes(world, it.target(), id));
            let bodies = world.entities().filter(|it| it.physics.is_some() && shown(&it.id));
            colliders.extend(bodies.flat_map(|body| world.outlines(&body.id)));
        }
        Self {
            options,
            revision: world.revision(),
            taken_at: Timestamp::now(),
            user: audience.view(),
            seconds: playhead.seconds(),
            figures,
            subject,
            unready,
            colliders,
            environment: world.header().environment.clone(),
            panorama: sky.panorama(),
        }
    }

    /// The scene, with its focus on the subject if there is one.
    pub(super) fn scene(&self) -> Result<Scene, Failure> {
        let isolate = self.options.isolate == Some(true);
        let subject = self.subject.as_ref().map(|it| it.pieces(self.options.node.as_deref()));
        let subject = subject.transpose()?;
        let everything = || self.figures.iter().map(Piece::whole).collect();
        let shown = subject.clone().filter(|_| isolate).unwrap_or_else(everything);
        check_size(&shown)?;

        let mut scene = Scene::default();
        scene.focus = subject.map(|pieces| self.frame(&pieces)).transpose()?;
        scene.style = match self.options.style.unwrap_or_default() {
            Style::Scene => ngram_render::Style::Scene,
            Style::Studio => ngram_render::Style::Studio,
            Style::Clay => ngram_render::Style::Clay,
            Style::Wireframe => ngram_render::Style::Wireframe,
        };
        if scene.style == ngram_render::Style::Scene {
            scene.rig = environment::rig(&self.environment, self.panorama.as_ref());
            let lamps =
                self.figures.iter().map(|it| lamp(&it.entity, it.world_from_entity.as_mat4()));
            scene.point_lights = lamps.flatten().collect();
        }
        scene.ground = !isolate && environment::shows_ground(&self.environment);
        scene.legend = (self.options.labels == Some(true)).then(Legend::default);
        for piece in &shown {
            self.draw(&mut scene, piece, isolate);
        }
        for Outline { mesh, matrix, sensor, .. } in &self.colliders {
            let color = color::hex(if *sensor { SENSOR_COLOR } else { SOLID_COLOR });
            scene.outline(mesh.clone().into(), *matrix, color);
        }
        Ok(scene)
    }

    fn draw(&self, scene: &mut Scene, piece: &Piece, by_node: bool) {
        let Figure { entity, world_from_entity, .. } = piece.figure;
        let (world_from_entity, first) = (world_from_entity.as_mat4(), scene.items.len());
        let item = |Part { mesh, material, matrix }| Item::new(mesh, material, matrix);
        scene.items.extend(piece.parts(self.seconds).into_iter().map(item));
        let frame = stand_in(entity).filter(|_| piece.figure.model().is_none());
        let mut frame = frame.map(|it| Item::of_part(&it, world_from_entity));
        if let Some(legend) = &mut scene.legend {
            piece.name(scene.items[first..].iter_mut().chain(&mut frame), legend, by_node);
        }
        scene.overlay.extend(frame);
        letter(scene, entity, world_from_entity);
    }

    fn frame(&self, subject: &[Piece]) -> Result<Bounds, Failure> {
        let bounds = |piece: &Piece| {
            let text = text_label(&piece.figure.entity, piece.figure.world_from_entity.as_mat4());
            let parts = || Part::bounds_of(&piece.parts(self.seconds), Mat4::IDENTITY);
            text.map(|label| label.bounds()).or_else(parts)
        };
        let bounds = Bounds::of_all(subject.iter().filter_map(bounds));
        bounds.filter(|bounds| bounds.radius().is_finite()).ok_or_else(|| {
            let option = if self.options.node.is_some() { "node" } else { "target" };
            let message = format!(
                "{} has no visible geometry to frame. Use lookAt to picture a place.",
                self.subject_name()
            );
            refuse(FailureCode::InvalidArgument, option, message)
        })
    }

    /// Says what a picture shows, and what it fails to.
    pub(super) fn label(&self, angle: &str, named: &[String]) -> String {
        let (subject, style) = (self.subject_name(), word(self.options.style.unwrap_or_default()));
        let mut label = format!("{subject}, {angle}, {style} style. Virtual content only.");
        if !named.is_empty() {
            label += &format!(" Labelled: {}.", named.join(", "));
        }
        if !self.unready.is_empty() {
            let named: Vec<_> = self.unready.iter().take(NAMED_ASSETS).map(Id::as_str).collect();
            let more = if named.len() < self.unready.len() { " and more" } else { "" };
            label += &format!(
                " Not loaded, so an orange frame or out of date: {}{more}.",
                named.join(", ")
            );
        }
        label
    }

    fn subject_name(&self) -> String {
        match (&self.options.target, &self.options.node) {
            (Some(target), Some(node)) => format!("\"{node}\" of \"{target}\""),
            (Some(target), None) => format!("\"{target}\""),
            (None, _) => "The world".into(),
        }
    }
}

fn check_size(pieces: &[Piece]) -> Result<(), Failure> {
    match pieces.iter().map(|piece| piece.figure.part_count()).sum() {
        0..=MOST_PARTS => Ok(()),
        count => Err(Failure::new(
            FailureCode::LimitExceeded,
            format!(
                "The picture would have {count} meshes, and the limit is {MOST_PARTS}. Isolate a \
                smaller target."
            ),
        )),
    }
}
