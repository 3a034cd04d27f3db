//! A material at one point, with its textures applied.

use glam::Vec3A;
use ngram_model::{Encoding, Texture};

use crate::raster::Hit;

/// Smoother than this, a lamp's highlight would fall between pixels.
const LEAST_ROUGHNESS: f32 = 0.045;

pub(super) struct Surface {
    /// Relative to the eye.
    pub position: Vec3A,
    /// The unit direction to the eye.
    pub view: Vec3A,
    /// The unit normal for shading, on the side that is seen.
    pub normal: Vec3A,
    /// The unit normal of the triangle itself, on the side that is seen.
    pub face_normal: Vec3A,
    pub from_behind: bool,
    pub color: Vec3A,
    pub metalness: f32,
    pub roughness: f32,
    pub transmission: f32,
    pub emission: Vec3A,
    /// The share of soft light that reaches it.
    pub openness: f32,
}

impl Surface {
    #[inline]
    pub(super) fn new(hit: &Hit, color: Vec3A) -> Self {
        let (facet, material) = (hit.facet, hit.facet.draw.material);
        let view = -hit.ray.direction.normalize();
        let from_behind = facet.normal.dot(view) < 0.0;
        let side = if from_behind { -1.0 } else { 1.0 };
        // Where the surface curves within a pixel, it blurs what it reflects.
        let (mut normal, curvature) = facet.normals.map_or((facet.normal, 0.0), |normals| {
            let [across, down] = hit.slopes(normals);
            (
                hit.blend(normals).normalize_or(facet.normal),
                across.abs().max(down.abs()).max_element(),
            )
        });
        if let Some(texture) = &material.normal_texture {
            normal = tilted(hit, normal, texture, material.normal_scale);
        }
        let metal_rough = hit.sample(material.metal_rough_texture.as_ref(), Encoding::Linear);
        let glow = hit.sample(material.emissive_texture.as_ref(), Encoding::Srgb);
        let occlusion = hit.sample(material.occlusion_texture.as_ref(), Encoding::Linear).x;
        Self {
            position: hit.position(),
            view,
            normal: normal * side,
            face_normal: facet.normal * side,
            from_behind,
            color,
            metalness: (material.metalness * metal_rough.z).clamp(0.0, 1.0),
            roughness: ((material.roughness * metal_rough.y).max(LEAST_ROUGHNESS) + curvature)
                .min(1.0),
            transmission: material.transmission.clamp(0.0, 1.0),
            emission: Vec3A::from(material.emissive) * Vec3A::from_vec4(glow),
            openness: 1.0 + (occlusion - 1.0) * material.occlusion_strength,
        }
    }
}

/// Applies a normal map, whose green points up the image, in a frame taken from the triangle's
/// texture coordinates.
fn tilted(hit: &Hit, normal: Vec3A, texture: &Texture, scale: f32) -> Vec3A {
    let tilt = hit.sample(Some(texture), Encoding::Linear) * 2.0 - 1.0;
    let [right, down] = hit
        .facet
        .texture_axes(texture)
        .map(|axis| axis.reject_from_normalized(normal).normalize_or_zero());
    ((right * tilt.x - down * tilt.y) * scale + normal * tilt.z).normalize_or(normal)
}
