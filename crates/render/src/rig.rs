//! Lights and backdrops, in the units of three.js. Colours are linear.

use std::sync::Arc;

use glam::Vec3;
use ngram_model::color::hex;

use crate::{Environment, Sky};

/// Parallel light, as from the sun.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DirectionalLight {
    /// From the scene towards the light, of any length.
    pub direction: Vec3,
    /// Its colour.
    pub color: Vec3,
    /// At π, a white surface that faces it gives back its colour.
    pub intensity: f32,
    /// Whether things block it.
    pub shadows: bool,
}

/// A lamp that fades with the square of distance and casts no shadow.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PointLight {
    /// Where it is.
    pub position: Vec3,
    /// Its colour.
    pub color: Vec3,
    /// In candela.
    pub intensity: f32,
    /// The distance at which it has faded to nothing; 0 means no limit.
    pub range: f32,
}

/// Soft light of one colour from above and another from below.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct HemisphereLight {
    /// The colour from above.
    pub sky: Vec3,
    /// The colour from below.
    pub ground: Vec3,
    /// Multiplies both.
    pub intensity: f32,
}

/// What shows where nothing is drawn. Exposure does not change it.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Backdrop {
    /// One colour.
    Flat(Vec3),
    /// A gradient from the middle of the picture outwards.
    Radial {
        /// The colour in the middle.
        center: Vec3,
        /// The colour in the corners.
        edge: Vec3,
    },
}

/// How fog thickens with depth.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Falloff {
    /// It leaves e^−(density × depth)² of a surface.
    Exponential {
        /// For each metre.
        density: f32,
    },
    /// It thickens smoothly between two depths.
    Linear {
        /// Where it begins, in metres.
        near: f32,
        /// Where it hides everything.
        far: f32,
    },
}

/// Haze over surfaces and the ground, but not over the backdrop.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Fog {
    /// What a hidden surface looks like. Exposure does not change it.
    pub color: Vec3,
    /// How it thickens.
    pub falloff: Falloff,
}

impl Fog {
    /// The share of a surface that it hides at `depth`.
    #[inline]
    pub(crate) fn thickness(&self, depth: f32) -> f32 {
        match self.falloff {
            Falloff::Exponential { density } => 1.0 - (-(density * depth).powi(2)).exp(),
            Falloff::Linear { near, far } => {
                let share = ((depth - near) / (far - near).max(1e-6)).clamp(0.0, 1.0);
                share * share * (3.0 - 2.0 * share)
            }
        }
    }
}

/// The light that a scene stands in. Start from a constructor and set the fields.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Rig {
    /// Suns. Each that has shadows costs a shadow pass.
    pub directional: Vec<DirectionalLight>,
    /// The intensity of a white directional light over each camera's shoulder. From the camera
    /// itself, it would glare on every face that squarely faces the camera.
    pub headlight: f32,
    /// Light from above and below.
    pub hemisphere: HemisphereLight,
    /// Light from everywhere: colour times intensity.
    pub ambient: Vec3,
    /// The surroundings, which light surfaces and show in reflections.
    pub environment: Option<Arc<Environment>>,
    /// Multiplies the environment.
    pub environment_intensity: f32,
    /// What shows where nothing is drawn.
    pub backdrop: Backdrop,
    /// Shown instead of the backdrop. To light the scene, it must be the environment too.
    pub sky: Option<Sky>,
    /// Haze that grows with depth.
    pub fog: Option<Fog>,
    /// Multiplies all light before ACES filmic tone mapping.
    pub exposure: f32,
}

impl Rig {
    /// No light at all, to build on.
    pub fn dark(backdrop: Backdrop) -> Self {
        Self {
            directional: Vec::new(),
            headlight: 0.0,
            hemisphere: HemisphereLight::default(),
            ambient: Vec3::ZERO,
            environment: None,
            environment_intensity: 1.0,
            backdrop,
            sky: None,
            fog: None,
            exposure: 1.0,
        }
    }

    /// Neutral light for judging a model: a room of softboxes and a light by the camera. The
    /// backdrop is a slate that both steel and black stand out from.
    pub fn studio() -> Self {
        Self {
            headlight: 3.0,
            hemisphere: HemisphereLight { sky: Vec3::ONE, ground: hex(0x333849), intensity: 1.5 },
            environment: Some(Environment::room()),
            environment_intensity: 1.5,
            exposure: 0.45,
            ..Self::dark(Backdrop::Flat(hex(0x4d5465)))
        }
    }

    /// Dark lines need a light backdrop.
    pub(crate) fn wireframe() -> Self {
        Self::dark(Backdrop::Flat(hex(0xc6c9d2)))
    }

    /// In the studio as it is, a clay cube seen from a corner would have three faces alike. So it
    /// is dimmer, with a key light off every diagonal.
    pub(crate) fn clay() -> Self {
        let direction = Vec3::new(-1.0, 3.0, 2.0);
        let key = DirectionalLight { direction, color: Vec3::ONE, intensity: 2.2, shadows: false };
        Self {
            directional: vec![key],
            environment_intensity: 0.3,
            exposure: 0.36,
            ..Self::studio()
        }
    }
}

impl Default for Rig {
    /// A bright, neutral stage: key, fill and rim lights, and a dim room for metal to reflect.
    fn default() -> Self {
        let light = |direction: [f32; 3], color, intensity, shadows| DirectionalLight {
            direction: direction.into(),
            color: hex(color),
            intensity,
            shadows,
        };
        Self {
            directional: vec![
                light([2.0, 4.0, 3.0], 0xffffff, 1.8, true),
                light([-2.0, 2.0, -1.0], 0xffe8d0, 0.6, false),
                light([-1.0, 2.0, -3.0], 0xddeeff, 0.7, false),
            ],
            hemisphere: HemisphereLight {
                sky: hex(0xf0f0ff),
                ground: hex(0xd0c8c0),
                intensity: 0.8,
            },
            ambient: Vec3::splat(0.4),
            environment: Some(Environment::room()),
            environment_intensity: 0.4,
            exposure: 1.1,
            ..Self::dark(Backdrop::Radial { center: hex(0xe8e8ec), edge: hex(0xd6d6da) })
        }
    }
}
