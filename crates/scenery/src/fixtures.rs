//! What stands for an entity that has no mesh: a light's lamp, and a frame for a missing model.

use std::sync::{Arc, LazyLock};

use ngram_model::{
    Material, Mesh, Part, color,
    glam::{Mat4, Vec3},
};
use ngram_protocol::world::{Entity, Kind};
use ngram_render::PointLight;

const UNLOADED_COLOR: u32 = 0xff9f1c;
/// How many times its size a light reaches.
const REACH: f32 = 10.0;

/// The light that an entity of kind light gives.
pub fn lamp(entity: &Entity, world_from_entity: Mat4) -> Option<PointLight> {
    let position = world_from_entity.w_axis.truncate();
    let glow = entity.material.glow.get() as f32;
    (entity.kind == Kind::Light && position.is_finite()).then(|| PointLight {
        position,
        color: color::srgb(entity.material.color.0),
        intensity: if glow > 0.0 { glow } else { 1.0 },
        range: REACH * entity.geometry.size[0].get() as f32,
    })
}

/// The orange frame to draw while an asset has no model, in the entity's space.
pub fn stand_in(entity: &Entity) -> Option<Part> {
    static FRAME: LazyLock<Option<Arc<Mesh>>> = LazyLock::new(|| {
        let corner =
            |bits: u8| Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 }));
        let every_edge = [0, 1, 3, 2, 0, 4, 5, 1, 5, 7, 3, 7, 6, 2, 6, 4];
        Mesh::polyline(every_edge.map(corner).into()).ok().map(Arc::new)
    });
    Some(Part {
        matrix: Mat4::from_scale(Vec3::splat(entity.asset.as_ref()?.fit.get() as f32)),
        mesh: FRAME.clone()?,
        material: Material::unlit(color::hex(UNLOADED_COLOR)).into(),
    })
}
