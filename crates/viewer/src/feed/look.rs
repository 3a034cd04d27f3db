//! An entity's look, from the same parts, labels and lights that a capture draws.

use std::{collections::HashMap, sync::Arc};

use ngram_model::{
    AlphaMode, Material, Mesh, Part, Texture, Wrap,
    glam::{DMat4, Mat3, Mat4, Vec3},
    rig::{Interpolation, Property, Rig},
};
use ngram_render::{Label, Mount, Scene};
use ngram_world::Figure;

use crate::{
    blobs::{Blob, Blobs, File},
    wire::{self, Facts, Look, Role},
};

/// The height in metres of the line that says why a model is not there.
const EXCUSE_HEIGHT: f32 = 0.06;
const EXCUSE_CHARS: usize = 200;

/// Blobs that nothing but a look holds.
pub(super) type Kept = Vec<Arc<dyn Blob>>;

pub(super) fn of(figure: &Figure, facts: &Facts, blobs: &Blobs) -> (Look, Kept) {
    let mut figure = figure.clone();
    figure.world_from_entity = DMat4::IDENTITY;
    let mut writer =
        Writer { blobs, look: Look::default(), kept: Kept::new(), paints: HashMap::new() };
    let parts = figure.parts();
    match (figure.model().and_then(|model| model.rig()), &figure.entity.geometry.instances, &*parts)
    {
        (Some(rig), ..) => writer.add_rigged(&parts, rig, figure.entity_from_form()),
        (None, Some(_), [first, ..]) if figure.model().is_none() => {
            let offsets =
                parts.iter().map(|it| (it.matrix.w_axis - first.matrix.w_axis).truncate());
            writer.add(&first.mesh, &first.material, first.matrix).copies =
                Some(offsets.flat_map(|it| it.to_array()).collect());
        }
        _ => parts.iter().for_each(|it| _ = writer.add(&it.mesh, &it.material, it.matrix)),
    }

    let mut extras = Scene::default();
    ngram_scenery::letter(&mut extras, &figure.entity, Mat4::IDENTITY);
    let frame = ngram_scenery::stand_in(&figure.entity).filter(|_| figure.model().is_none());
    if let Some(Part { mesh, material, matrix }) = &frame {
        writer.add(mesh, material, *matrix);
        extras.labels.push(excuse(facts, material.base_color));
    }
    extras.items.iter().for_each(|it| _ = writer.add(&it.mesh, &it.material, it.matrix));

    let Writer { look, kept, .. } = writer;
    let lamp = ngram_scenery::lamp(&figure.entity, Mat4::IDENTITY);
    let lamp = lamp.map(|it| wire::Lamp {
        color: it.color.into(),
        intensity: it.intensity,
        range: it.range,
    });
    (Look { labels: extras.labels.iter().filter_map(label).collect(), lamp, ..look }, kept)
}

struct Writer<'a> {
    blobs: &'a Blobs,
    look: Look,
    kept: Kept,
    /// By address. The parts that they come from outlive this.
    paints: HashMap<*const Material, usize>,
}

impl Writer<'_> {
    fn add(&mut self, mesh: &Arc<Mesh>, material: &Arc<Material>, matrix: Mat4) -> &mut wire::Part {
        let Look { parts, paints, .. } = &mut self.look;
        let paint = *self.paints.entry(Arc::as_ptr(material)).or_insert_with(|| {
            paints.push(paint(material, self.blobs));
            paints.len() - 1
        });
        self.kept.push(mesh.clone());
        let (mesh, matrix) = (self.blobs.list(mesh), matrix.to_cols_array());
        parts.push_mut(wire::Part { mesh, paint, matrix, copies: None, binding: None })
    }

    fn add_rigged(&mut self, parts: &[Part], rig: &Rig, entity_from_model: Mat4) {
        for (part, bound) in parts.iter().zip(&rig.bindings) {
            let deform = bound.deform.as_ref().map(|deform| self.blobs.list(deform));
            let binding = wire::Binding {
                node: bound.node,
                skin: bound.skin,
                deform,
                weights: bound.weights.clone(),
            };
            self.add(&bound.mesh, &part.material, bound.matrix).binding = Some(binding);
        }
        let file = File::new(crate::json(&skeleton(rig)));
        self.look.rig = Some(wire::Rig {
            matrix: entity_from_model.to_cols_array(),
            skeleton: self.blobs.list(&file),
        });
        self.kept.push(file);
    }
}

fn skeleton(Rig { joints, skins, seconds, tracks, .. }: &Rig) -> wire::Skeleton {
    let nodes = joints.iter().map(|it| wire::Node {
        parent: it.parent,
        position: it.translation.into(),
        rotation: it.rotation.into(),
        scale: it.scale.into(),
    });
    let skins = skins.iter().map(|it| wire::Skin {
        joints: it.joints.clone(),
        unbind: it.unbind.iter().map(Mat4::to_cols_array).collect(),
    });
    let tracks = tracks.iter().map(|it| wire::Track {
        node: it.node,
        property: match it.property {
            Property::Translation => wire::Property::Position,
            Property::Rotation => wire::Property::Quaternion,
            Property::Scale => wire::Property::Scale,
            Property::Weights => wire::Property::MorphTargetInfluences,
        },
        stepped: it.interpolation == Interpolation::Step,
        times: it.times.clone(),
        values: it.values.clone(),
    });
    wire::Skeleton {
        nodes: nodes.collect(),
        skins: skins.collect(),
        seconds: *seconds,
        tracks: tracks.collect(),
    }
}

fn paint(it: &Material, blobs: &Blobs) -> wire::Paint {
    let map = |(role, texture): (Role, &Option<Texture>)| {
        let Texture { image, second_uvs, transform, wrap, pixelated } = texture.as_ref()?;
        Some(wire::Map {
            role,
            image: blobs.list(image),
            channel: (*second_uvs).into(),
            transform: Mat3::from(*transform).to_cols_array(),
            wrap: wrap.map(|wrap| match wrap {
                Wrap::Clamp => wire::Wrap::Clamp,
                Wrap::Repeat => wire::Wrap::Repeat,
                Wrap::Mirror => wire::Wrap::Mirror,
            }),
            pixelated: *pixelated,
        })
    };
    let textures = [
        (Role::Color, &it.base_color_texture),
        (Role::MetalRough, &it.metal_rough_texture),
        (Role::Normal, &it.normal_texture),
        (Role::Emissive, &it.emissive_texture),
        (Role::Occlusion, &it.occlusion_texture),
    ];
    wire::Paint {
        color: it.base_color.into(),
        opacity: it.opacity,
        blend: it.alpha_mode == AlphaMode::Blend,
        cutoff: if let AlphaMode::Mask(cutoff) = it.alpha_mode { cutoff } else { 0.0 },
        metalness: it.metalness,
        roughness: it.roughness,
        emissive: it.emissive.into(),
        transmission: it.transmission,
        unlit: it.unlit,
        double_sided: it.double_sided,
        normal_scale: it.normal_scale,
        occlusion: it.occlusion_strength,
        maps: textures.into_iter().filter_map(map).collect(),
    }
}

fn excuse(Facts { name, loading, error, .. }: &Facts, color: Vec3) -> Label {
    let text = match error {
        Some(error) => format!("{name} did not load: {error:.EXCUSE_CHARS$}"),
        None if *loading => format!("Loading {name}…"),
        None => format!("{name} was not loaded"),
    };
    Label::new(&text, color, Mount::Callout { point: Vec3::ZERO, line_height: EXCUSE_HEIGHT })
}

fn label(it: &Label) -> Option<wire::Label> {
    let card = it.card();
    Some(wire::Label {
        lines: it.text.lines().map(|(line, _)| line.into()).collect(),
        color: it.color.into(),
        backing: Label::contrast(it.color).into(),
        opacity: it.opacity,
        text: it.text.size().into(),
        card: card.size.into(),
        margin: ngram_render::Card::MARGIN.y,
        rise: card.rise,
        mount: match it.mount {
            Mount::Floating { line_height, .. } => wire::Mount::Floating { line_height },
            Mount::Callout { line_height, .. } => wire::Mount::Callout { line_height },
            Mount::Flat { matrix } => wire::Mount::Flat { matrix: matrix.to_cols_array() },
            _ => return None,
        },
    })
}
