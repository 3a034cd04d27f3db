//! From linear light to what a screen shows.

use std::sync::LazyLock;

use glam::{Mat3A, Vec3A};
use ngram_model::color;

/// What one surface does to a sample, in sRGB from 0 to 1.
#[derive(Clone, Copy)]
pub(super) struct Fragment {
    /// What it adds.
    pub color: Vec3A,
    /// The share of what lies behind that it lets through.
    pub through: Vec3A,
}

impl Fragment {
    #[inline]
    pub(super) fn opaque(color: Vec3A) -> Self {
        Self { color, through: Vec3A::ZERO }
    }

    /// The fragment, present over only `alpha` of the sample.
    #[inline]
    pub(super) fn faded(self, alpha: f32) -> Self {
        Self { color: self.color * alpha, through: Vec3A::ONE.lerp(self.through, alpha) }
    }

    #[inline]
    pub(super) fn over(self, behind: Vec3A) -> Vec3A {
        self.color + behind * self.through
    }
}

/// Stephen Hill's fit of the ACES film curve, at the brightness that three.js gives it.
#[inline]
pub(super) fn tone_map(light: Vec3A, exposure: f32) -> Vec3A {
    const INPUT: Mat3A = Mat3A::from_cols_array(&[
        0.59719, 0.07600, 0.02840, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777,
    ]);
    const OUTPUT: Mat3A = Mat3A::from_cols_array(&[
        1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602,
    ]);
    let v = INPUT * (light * (exposure * (1.0 / 0.6))).min(Vec3A::splat(1e6));
    OUTPUT
        * ((v * (v + 0.024_578_6) - 0.000_090_537) / (v * (v * 0.983_729 + 0.432_951) + 0.238_081))
}

/// Linear to sRGB, held between 0 and 1.
#[inline]
pub(super) fn encode(linear: Vec3A) -> Vec3A {
    const STEPS: usize = 8192;
    static SRGB: LazyLock<Vec<f32>> = LazyLock::new(|| {
        (0..STEPS).map(|i| color::to_srgb(i as f32 / (STEPS - 1) as f32)).collect()
    });
    let (table, steps) = (&SRGB[..STEPS], linear * (STEPS - 1) as f32 + 0.5);
    let channel = |step: f32| table[usize::from(step as u16).min(STEPS - 1)];
    Vec3A::new(channel(steps.x), channel(steps.y), channel(steps.z))
}

#[inline]
pub(super) fn to_bytes(srgb: Vec3A) -> [u8; 3] {
    let scaled = srgb * 255.0 + 0.5;
    [scaled.x as u8, scaled.y as u8, scaled.z as u8]
}
