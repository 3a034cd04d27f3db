//! Distant surroundings, blurred ahead of time for each roughness.

use std::sync::{Arc, LazyLock};

use glam::{Mat3A, Vec2, Vec3, Vec3A};

use super::table::Table;
use super::{brdf, room};

/// The side of each map, for even steps of roughness from 0 to 1.
const SIDES: [usize; 8] = [193, 97, 49, 33, 25, 17, 17, 17];
const TAPS: u32 = 40;

/// The light that arrives from far away, in every direction.
pub struct Environment {
    /// Octahedral maps, from sharp to fully rough.
    maps: Vec<Table>,
}

impl Environment {
    /// Samples `radiance`, the linear light seen along a unit direction.
    pub fn new(radiance: impl Fn(Vec3) -> Vec3) -> Self {
        let mut maps = vec![Table::new(SIDES[0], |at| radiance(unfold(at).into()).into())];
        let alpha = |level: usize| (level as f32 / (SIDES.len() - 1) as f32).powi(2);
        for level in 1..SIDES.len() {
            // Each map blurs the last a little more, so a few taps are enough.
            let more = (alpha(level).powi(2) - alpha(level - 1).powi(2)).sqrt();
            maps.push(blurred(&maps[level - 1], SIDES[level], more));
        }
        Self { maps }
    }

    /// A neutral photographer's room with softboxes. It is built on first use, and shared.
    pub fn room() -> Arc<Self> {
        static ROOM: LazyLock<Arc<Environment>> =
            LazyLock::new(|| Environment::new(room::radiance).into());
        ROOM.clone()
    }

    /// What a surface of this roughness mirrors along `direction`, which may be of any length.
    #[inline]
    pub fn radiance(&self, direction: Vec3A, roughness: f32) -> Vec3A {
        let level = roughness.clamp(0.0, 1.0) * (SIDES.len() - 1) as f32;
        let sharper = (level as u8).min(SIDES.len() as u8 - 2);
        let (at, maps) = (fold(direction), &self.maps[sharper.into()..]);
        maps[0].get(at).lerp(maps[1].get(at), level - f32::from(sharper))
    }

    /// The light that falls on a surface facing `normal`.
    #[inline]
    pub(super) fn irradiance(&self, normal: Vec3A) -> Vec3A {
        self.maps[SIDES.len() - 1].get(fold(normal)) * std::f32::consts::PI
    }
}

impl std::fmt::Debug for Environment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Environment").finish_non_exhaustive()
    }
}

fn blurred(map: &Table, side: usize, alpha: f32) -> Table {
    let mirror = |half: Vec3A| half * (2.0 * half.z) - Vec3A::Z;
    let taps: Vec<_> =
        brdf::microfacets(alpha, TAPS).map(mirror).filter(|tap| tap.z > 0.0).collect();
    let total: f32 = taps.iter().map(|tap| tap.z).sum();
    Table::new(side, |at| {
        let axis = unfold(at);
        let (x, y) = axis.any_orthonormal_pair();
        let basis = Mat3A::from_cols(x, y, axis);
        taps.iter().map(|&tap| map.get(fold(basis * tap)) * tap.z).sum::<Vec3A>() / total
    })
}

/// Swaps the upper half of the octahedron, the square's inner diamond, with the lower.
#[inline]
fn flip(flat: Vec2) -> Vec2 {
    (1.0 - Vec2::new(flat.y, flat.x).abs()).copysign(flat)
}

#[inline]
fn fold(direction: Vec3A) -> Vec2 {
    let flat = Vec2::new(direction.x, direction.z) / direction.abs().element_sum();
    (if direction.y < 0.0 { flip(flat) } else { flat }) * 0.5 + 0.5
}

fn unfold(at: Vec2) -> Vec3A {
    let flat = at * 2.0 - 1.0;
    let y = 1.0 - flat.abs().element_sum();
    let flat = if y < 0.0 { flip(flat) } else { flat };
    Vec3A::new(flat.x, y, flat.y).normalize()
}
