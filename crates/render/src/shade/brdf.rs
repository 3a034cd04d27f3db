//! How much light a surface sends to the eye: Lambert and GGX, with multiple scattering.

use std::f32::consts::{FRAC_1_PI, TAU};
use std::sync::LazyLock;

use glam::{Vec2, Vec3A};

use super::surface::Surface;
use super::table::Table;

/// What a non-metal reflects head-on.
const DIELECTRIC: f32 = 0.04;

/// By view cosine and roughness: the scale and bias that turn head-on reflectance into the share
/// of even light reflected in one bounce.
static SPLIT_SUM: LazyLock<Table> = LazyLock::new(|| {
    const TAPS: u32 = 96;
    Table::new(16, |Vec2 { x: cos_view, y: roughness }| {
        let (cos_view, alpha) = (cos_view.max(0.02), roughness * roughness);
        let view = Vec3A::new((1.0 - cos_view * cos_view).sqrt(), 0.0, cos_view);
        let tap = |half: Vec3A| {
            let cos_half = view.dot(half).max(0.0);
            let cos_light = (2.0 * cos_half * half.z - cos_view).max(0.0);
            let share = 4.0 * visibility(alpha * alpha, cos_light, cos_view) * cos_light * cos_half
                / half.z;
            Vec3A::new(1.0 - grazing(cos_half), grazing(cos_half), 0.0) * share
        };
        microfacets(alpha, TAPS).map(tap).sum::<Vec3A>() / TAPS as f32
    })
});

/// Evenly spread normals of a GGX surface that faces +Z.
pub(super) fn microfacets(alpha: f32, count: u32) -> impl Iterator<Item = Vec3A> {
    const GOLDEN_TURN: f32 = 0.618_034 * TAU;
    (0..count).map(move |i| {
        let share = (i as f32 + 0.5) / count as f32;
        let tangent = alpha * (share / (1.0 - share)).sqrt();
        Vec3A::from((Vec2::from_angle(i as f32 * GOLDEN_TURN) * tangent, 1.0)).normalize()
    })
}

/// Schlick's weight: 0 head-on, 1 at a grazing angle.
#[inline]
fn grazing(cosine: f32) -> f32 {
    let away = 1.0 - cosine;
    (away * away) * (away * away) * away
}

/// Smith's height-correlated masking, over `4 cos_light cos_view`.
#[inline]
fn visibility(alpha2: f32, cos_light: f32, cos_view: f32) -> f32 {
    let stretch = |cosine: f32| (alpha2 + (1.0 - alpha2) * cosine * cosine).sqrt();
    0.5 / (cos_light * stretch(cos_view) + cos_view * stretch(cos_light) + 1e-6)
}

/// The response of one point, seen from one direction.
pub(super) struct Brdf {
    normal: Vec3A,
    view: Vec3A,
    cos_view: f32,
    alpha2: f32,
    head_on: Vec3A,
    lambert: Vec3A,
    /// Restores the light that GGX loses between microfacets.
    compensation: Vec3A,
    /// The share of the surroundings that is mirrored.
    pub mirrored: Vec3A,
    /// The share that gets beneath the surface of a non-metal.
    pub entering: f32,
}

impl Brdf {
    #[inline]
    pub(super) fn new(surface: &Surface) -> Self {
        let &Surface { color, normal, view, metalness, roughness, transmission, .. } = surface;
        let cos_view = normal.dot(view).clamp(0.0, 1.0);
        let split = SPLIT_SUM.get(Vec2::new(cos_view, roughness));
        let single = split.x + split.y;
        let scattered = |head_on: Vec3A| {
            let average = head_on + (1.0 - head_on) * (1.0 / 21.0);
            (head_on * split.x + split.y) / (1.0 - average * (1.0 - single))
        };
        let dielectric = scattered(Vec3A::splat(DIELECTRIC));
        let head_on = Vec3A::splat(DIELECTRIC).lerp(color, metalness);
        Self {
            normal,
            view,
            cos_view,
            alpha2: (roughness * roughness) * (roughness * roughness),
            head_on,
            lambert: color * ((1.0 - metalness) * (1.0 - transmission) * FRAC_1_PI),
            compensation: 1.0 + head_on * (single.recip() - 1.0),
            mirrored: dielectric.lerp(scattered(color), metalness),
            entering: 1.0 - dielectric.x,
        }
    }

    /// The light sent back of unit light from the unit direction `light`, above the surface.
    #[inline]
    pub(super) fn direct(&self, light: Vec3A) -> Vec3A {
        let cos_light = self.normal.dot(light);
        let half = (light + self.view) / ((light + self.view).length_squared() + 1e-12).sqrt();
        let weight = grazing(self.view.dot(half));
        // The sine keeps the highlight of a mirror from being lost to rounding.
        let sin2 = self.normal.cross(half).length_squared();
        let spread = sin2 + (1.0 - sin2) * self.alpha2;
        let lobe = self.alpha2 * FRAC_1_PI / (spread * spread)
            * visibility(self.alpha2, cos_light, self.cos_view);
        let specular = self.head_on.lerp(Vec3A::ONE, weight) * self.compensation * lobe;
        (specular + self.lambert * ((1.0 - DIELECTRIC) * (1.0 - weight))) * cos_light
    }

    /// The shares of soft light and of reflections that are left in a crevice, whose walls give
    /// some back. The fits are Lagarde's and Jimenez's.
    pub(super) fn occluded(&self, surface: &Surface) -> [Vec3A; 2] {
        let bounced = |open: f32, color: Vec3A| {
            let slope = (color * 2.0404 - 0.3324) * open + (0.6417 - color * 4.7951);
            ((slope * open + color * 2.7552 + 0.6903) * open).max(Vec3A::splat(open))
        };
        let open = surface.openness.max(0.0);
        let sharp = (self.cos_view + open).powf((-16.0 * surface.roughness - 1.0).exp2());
        [
            bounced(open, surface.color * (1.0 - surface.metalness)),
            bounced((sharp - 1.0 + open).clamp(0.0, 1.0), self.head_on),
        ]
    }

    /// The light sent back of soft light.
    #[inline]
    pub(super) fn diffuse(&self, irradiance: Vec3A) -> Vec3A {
        irradiance * self.lambert * self.entering
    }
}
