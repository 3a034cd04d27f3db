//! The grid at y = 0. It is computed for each pixel, so its lines stay smooth to the horizon.

use glam::{BVec4A, Vec2, Vec3A, Vec3Swizzles, Vec4};

use super::Lighting;
use super::display::Fragment;
use crate::raster::{Lens, Pattern};

/// From the middle to the edge, in cells of one metre.
const REACH: f32 = 10.0;
/// In sRGB: a grey that shows on light, mid and dark backdrops alike.
const LINE_COLOR: Vec3A = Vec3A::new(0.36, 0.37, 0.42);
const LINE_OPACITY: f32 = 0.4;
const SHADOW_OPACITY: f32 = 0.25;

/// The ground in the pixel at `corner`, and the samples in which it is nearer than `nearness`.
#[inline]
pub(super) fn ground(
    lens: &Lens,
    lighting: &Lighting,
    corner: Vec2,
    nearness: Vec4,
) -> Option<(Fragment, BVec4A)> {
    let ray = lens.ray(corner + 0.5);
    let depth = -(lens.eye.y + ray.origin.y) / ray.direction.y;
    let point = ray.origin + ray.direction * depth;
    let cell = (lens.eye + point).xz();
    if !(depth > lens.near && cell.abs().max_element() < REACH + 0.5) {
        return None;
    }
    let [across, down] = lens.slide(ray, depth, Vec3A::Y);
    let deeper = (Pattern::ROTATED.x - 0.5) * across.dot(lens.forward)
        + (Pattern::ROTATED.y - 0.5) * down.dot(lens.forward);
    // Set back a little, so that a floor built at y = 0 covers it.
    let depths = deeper + (depth + lens.pixel_size(depth));
    let visible = depths.map(|depth| lens.invert(depth)).cmpgt(nearness);
    if !visible.any() {
        return None;
    }
    let pixel = (across.abs() + down.abs()).xz();
    let line = |cell: f32, pixel: f32, other: f32| {
        let from_edge = cell + REACH + 0.5;
        let distance = (from_edge - f32::from(from_edge as u8) - 0.5).abs();
        // Lines fade as they crowd together.
        let strength = (1.0 - distance / pixel).max(0.0) * (1.0 - 2.0 * pixel).max(0.0);
        if other.abs() <= REACH { strength } else { 0.0 }
    };
    let lines = line(cell.x, pixel.x, cell.y).max(line(cell.y, pixel.y, cell.x));
    let lit = if ray.direction.y < 0.0 { lighting.light_on_ground(lens, point) } else { 1.0 };
    let Fragment { color, through } = Fragment::opaque(LINE_COLOR).faded(lines * LINE_OPACITY);
    let shade = 1.0 - SHADOW_OPACITY * (1.0 - lit);
    let fragment = Fragment { color: color * shade, through: through * shade };
    // It has no surface of its own for fog to colour, so it fades away instead.
    let fog = lighting.rig.fog.as_ref();
    Some((fog.map_or(fragment, |fog| fragment.faded(1.0 - fog.thickness(depth))), visible))
}
