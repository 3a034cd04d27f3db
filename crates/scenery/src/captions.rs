//! The words of texts and controls, for a picture.

use ngram_model::{
    Material, Shape, color,
    glam::{Mat4, Vec3},
};
use ngram_protocol::world::{Control, ControlType, Entity, TextStyle};
use ngram_render::{Item, Label, Mount, Scene};

/// Between the layers of a control's face, as a share of its height.
const LAYER: f32 = 0.02;

/// The label of an entity of kind text.
pub fn text_label(entity: &Entity, world_from_entity: Mat4) -> Option<Label> {
    let text = entity.text.as_ref()?;
    let at = world_from_entity.w_axis.truncate();
    let line_height = entity.geometry.size[1].get() as f32 * world_from_entity.y_axis.length();
    let mount = match text.style {
        TextStyle::Plain => Mount::Floating { center: at, line_height },
        TextStyle::Callout => Mount::Callout { point: at, line_height },
    };
    let label = Label::new(&text.content, color::srgb(entity.material.color.0), mount);
    Some(Label { opacity: entity.material.opacity.get() as f32, ..label })
}

/// Adds the words of a text, or the caption and setting of a control. Other entities add nothing.
pub fn letter(scene: &mut Scene, entity: &Entity, world_from_entity: Mat4) {
    scene.labels.extend(text_label(entity, world_from_entity));
    let Some(control) = &entity.control else { return };
    let [width, height, _] = entity.geometry.size.map(|side| side.get() as f32);
    let face = world_from_entity * Mat4::from_scale(Vec3::new(width, height, height));
    // A rectangle on the face, which runs from -0.5 to 0.5 each way.
    let patch = |[x, y]: [f32; 2], [across, up]: [f32; 2], layer: f32| {
        face * Mat4::from_translation(Vec3::new(x, y, layer * LAYER))
            * Mat4::from_scale(Vec3::new(across, up, 1.0))
    };
    let ink = Label::contrast(color::srgb(entity.material.color.0));
    let opacity = entity.material.opacity.get() as f32;
    let mut room = patch([0.0, 0.0], [0.96, 0.7], 1.0);
    if control.r#type == ControlType::Slider {
        room = patch([0.0, 0.14], [0.96, 0.6], 1.0);
        let [min, max, value] = [control.min, control.max, control.value].map(|it| it.get() as f32);
        let along = 0.8 * ((value - min) / (max - min) - 0.5);
        let marks =
            [patch([0.0, -0.27], [0.8, 0.04], 1.0), patch([along, -0.27], [0.04, 0.22], 2.0)];
        let paint = Material::unlit(ink).with_opacity(opacity);
        scene.items.extend(marks.map(|mark| Item::new(Shape::Plane.mesh(), paint.clone(), mark)));
    }
    let label = Label::new(&caption(control), ink, Mount::Flat { matrix: room });
    scene.labels.push(Label { opacity, ..label });
}

fn caption(Control { r#type, label, min, value, .. }: &Control) -> String {
    match r#type {
        ControlType::Button => label.to_string(),
        ControlType::Toggle => format!("{label}: {}", if value > min { "on" } else { "off" }),
        ControlType::Slider => format!("{label}: {}", (value.get() * 1e4).round() / 1e4),
    }
}
