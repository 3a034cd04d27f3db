//! Lights, sky and fog, in the units of three.js.

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::{Hash, Rgb};

/// What a world stands in.
#[skip_serializing_none]
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Surroundings {
    /// Parallel lights.
    pub suns: Vec<Sun>,
    /// Light from above, with its intensity.
    pub above: Rgb,
    /// Light from below.
    pub below: Rgb,
    /// Light from everywhere.
    pub ambient: Rgb,
    /// What surfaces reflect: a Radiance HDR whose pixels, row after row, are the faces of a cube map
    /// as wide as the picture, then those of each mipmap down to two pixels, each for a rougher
    /// surface as three.js has them.
    pub reflections: Option<Hash>,
    /// Multiplies that.
    pub reflection_intensity: f32,
    /// The middle of the backdrop, and its corners.
    pub backdrop: [Rgb; 2],
    /// Shown instead of the backdrop: an equirectangular JPEG, in the colours that show.
    pub sky: Option<Hash>,
    /// Haze.
    pub fog: Option<Fog>,
    /// Multiplies all light before tone mapping.
    pub exposure: f32,
    /// Whether the grid shows.
    pub ground: bool,
    /// Whether a headset shows the room instead of sky and fog.
    pub passthrough: bool,
}

/// Parallel light.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Sun {
    /// Towards the light.
    pub direction: [f32; 3],
    /// Its colour, with its intensity.
    pub light: Rgb,
    /// Whether things block it.
    pub shadows: bool,
}

/// Haze that grows with depth.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Fog {
    /// With the square of depth.
    Exponential {
        /// Its colour.
        color: Rgb,
        /// For each metre.
        density: f32,
    },
    /// Between two depths.
    Linear {
        /// Its colour.
        color: Rgb,
        /// Where it begins.
        near: f32,
        /// Where it hides everything.
        far: f32,
    },
}
