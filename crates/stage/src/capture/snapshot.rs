//! What a capture copies from the world, and the scene that it makes of that.

use std::sync::Arc;

use jiff::Timestamp;
use ngram_model::{Bounds, Panorama, Part, color};
use ngram_protocol::{
    capture::{CaptureOptions, Style},
    environment::Environment,
    value::Id,
    wire::{Failure, FailureCode},
    world::Kind,
};
use ngram_render::{Item, Scene};
use ngram_scenery::environment;
use ngram_world::{Figure, LoadStatus, Outline};

use super::{refuse, subject::Subject, word};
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
    pub(super) fn take(
        State { world, sky, .. }: &State,
        options: CaptureOptions,
    ) -> Result<Self, Failure> {
        let subject =
            options.target.as_ref().map(|target| Subject::of(world, target)).transpose()?;
        let figures: Vec<_> = world.figures().filter(|figure| figure.visible).collect();
        let isolated = subject.as_ref().filter(|_| options.isolate == Some(true));
        let assets = isolated.map_or(&*figures, Subject::figures).iter().map(|it| &it.entity);
        let unready = assets
            .filter(|it| it.kind == Kind::Asset && world.load_status(&it.id).0 != LoadStatus::Ready)
            .map(|entity| entity.id.clone())
            .collect();
        let (revision, taken_at) = (world.revision(), Timestamp::now());
        // Hidden bodies collide too.
        let mut colliders = Vec::new();
        if options.include_colliders == Some(true) {
            let shown =
                |id| options.target.iter().all(|it| isolated.is_none() || world.is_within(id, it));
            let bodies = world.entities().filter(|it| it.physics.is_some() && shown(&it.id));
            colliders.extend(bodies.flat_map(|body| world.outlines(&body.id)));
        }
        let (environment, panorama) = (world.header().environment.clone(), sky.panorama());
        Ok(Self {
            options,
            revision,
            taken_at,
            figures,
            subject,
            unready,
            colliders,
            environment,
            panorama,
        })
    }

    /// The scene, with its focus on the subject if there is one.
    pub(super) fn scene(&self) -> Result<Scene, Failure> {
        let isolate = self.options.isolate == Some(true);
        let (mut subject_parts, mut focus) = (Vec::new(), None);
        if let Some(subject) = &self.subject {
            check_size(subject.figures())?;
            subject_parts = subject.parts(self.options.node.as_deref())?;
            focus = Some(self.frame(&subject_parts)?);
        }
        let parts = if isolate {
            subject_parts
        } else {
            check_size(&self.figures)?;
            self.figures.iter().flat_map(Figure::parts).collect()
        };

        let item = |Part { mesh, material, matrix }| Item::new(mesh, material, matrix);
        let mut scene = Scene::new(parts.into_iter().map(item).collect());
        scene.style = match self.options.style.unwrap_or_default() {
            Style::Scene => ngram_render::Style::Scene,
            Style::Studio => ngram_render::Style::Studio,
            Style::Clay => ngram_render::Style::Clay,
            Style::Wireframe => ngram_render::Style::Wireframe,
        };
        scene.point_lights = self
            .figures
            .iter()
            .filter_map(|it| ngram_scenery::lamp(&it.entity, it.world_from_entity.as_mat4()))
            .collect();
        scene.rig = environment::rig(&self.environment, self.panorama.as_ref());
        scene.ground = !isolate && environment::shows_ground(&self.environment);
        scene.focus = focus;
        let isolated = self.subject.as_ref().filter(|_| isolate && self.options.node.is_none());
        for figure in isolated.map_or(if isolate { &[] } else { &*self.figures }, Subject::figures)
        {
            ngram_scenery::letter(&mut scene, &figure.entity, figure.world_from_entity.as_mat4());
            let frame =
                ngram_scenery::stand_in(&figure.entity).filter(|_| figure.model().is_none());
            scene
                .overlay
                .extend(frame.map(|it| Item::of_part(&it, figure.world_from_entity.as_mat4())));
        }
        for Outline { mesh, matrix, sensor, .. } in &self.colliders {
            let color = color::hex(if *sensor { SENSOR_COLOR } else { SOLID_COLOR });
            scene.outline(mesh.clone().into(), *matrix, color);
        }
        Ok(scene)
    }

    fn frame(&self, parts: &[Part]) -> Result<Bounds, Failure> {
        let whole = self.subject.iter().filter(|_| self.options.node.is_none());
        let texts = whole.flat_map(Subject::figures).filter_map(|it| {
            Some(ngram_scenery::text_label(&it.entity, it.world_from_entity.as_mat4())?.bounds())
        });
        let bounds = Bounds::of_all(texts.chain(Part::bounds_of(parts, Default::default())));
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
    pub(super) fn label(&self, angle: &str) -> String {
        let (subject, style) = (self.subject_name(), word(self.options.style.unwrap_or_default()));
        let mut label = format!("{subject}, {angle}, {style} style. Virtual content only.");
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

fn check_size(figures: &[Figure]) -> Result<(), Failure> {
    match figures.iter().map(Figure::part_count).sum() {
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
