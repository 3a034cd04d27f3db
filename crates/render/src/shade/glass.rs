//! Light that passes through a surface, without tracing any.
//!
//! Clear glass shows what is behind it, unbent. The more tinted or frosted it is, the more it
//! shows the surroundings as its facets would bend them instead, which is what makes a gem sparkle.

use glam::Vec3A;

use super::brdf::Brdf;
use super::surface::Surface;
use crate::Rig;

const REFRACTIVE_INDEX: f32 = 1.5;

/// The share of what lies behind the surface that shows through it.
pub(super) fn straight(surface: &Surface, brdf: &Brdf) -> Vec3A {
    passing(surface, brdf) * (1.0 - bent_share(surface))
}

/// The light of the surroundings that comes out of the surface after one bounce inside.
pub(super) fn bent(surface: &Surface, brdf: &Brdf, rig: &Rig) -> Vec3A {
    let Some(environment) = &rig.environment else { return Vec3A::ZERO };
    let &Surface { normal, view, roughness, .. } = surface;
    let direction = if surface.from_behind {
        (-view).reflect(normal)
    } else {
        // The far side is unknown, so it is taken to slope twice as steeply as this one.
        let far_side = view.lerp(normal, 2.0).normalize();
        (-view).refract(normal, REFRACTIVE_INDEX.recip()).reflect(far_side)
    };
    let light = environment.radiance(direction, roughness) * rig.environment_intensity;
    light * passing(surface, brdf) * bent_share(surface)
}

fn passing(surface: &Surface, brdf: &Brdf) -> Vec3A {
    surface.color * (surface.transmission * (1.0 - surface.metalness) * brdf.entering)
}

fn bent_share(&Surface { color, roughness, .. }: &Surface) -> f32 {
    let tint = 1.0 - color.min_element() / color.max_element().max(1e-6);
    0.05 + 0.8 * tint.max(roughness).min(1.0)
}
