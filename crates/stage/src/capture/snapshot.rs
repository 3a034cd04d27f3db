//! What a capture copies from the world, and the scene that it makes of that.

use jiff::Timestamp;
use ngram_model::{Bounds, Part, color};
use ngram_protocol::{
    capture::{CaptureOptions, Style},
    value::Id,
    wire::{Failure, FailureCode},
    world::Kind,
};
use ngram_render::{Item, PointLight, Scene};
use ngram_world::{Figure, LoadStatus, World};

use super::{refuse, subject::Subject, word};

/// The most meshes in one picture, counting every instance.
const MOST_PARTS: usize = 1_000_000;
/// How many assets a label names as not ready.
const NAMED_ASSETS: usize = 3;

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
}

impl Snapshot {
    pub(super) fn take(world: &World, options: CaptureOptions) -> Result<Self, Failure> {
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
        Ok(Self { options, revision, taken_at, figures, subject, unready })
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
        scene.point_lights = self.figures.iter().filter_map(light).collect();
        scene.ground = !isolate;
        scene.focus = focus;
        Ok(scene)
    }

    fn frame(&self, parts: &[Part]) -> Result<Bounds, Failure> {
        let bounds = Part::bounds_of(parts, Default::default());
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
            label +=
                &format!(" Not loaded, so missing or out of date: {}{more}.", named.join(", "));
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

fn light(Figure { entity, world_from_entity, .. }: &Figure) -> Option<PointLight> {
    let position = world_from_entity.w_axis.truncate().as_vec3();
    let glow = entity.material.glow.get() as f32;
    (entity.kind == Kind::Light && position.is_finite()).then(|| PointLight {
        position,
        color: color::srgb(entity.material.color.0),
        intensity: if glow > 0.0 { glow } else { 1.0 },
        range: 10.0 * entity.geometry.size[0].get() as f32,
    })
}
