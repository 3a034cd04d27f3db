//! The surroundings of the world: sky, lights, fog and ground.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::value::{AssetUrl, Change, Color, Distance, Empty, Fraction, Number, Point};

/// How bright a light is.
pub type Intensity = Number<0, 30>;
/// What all light is multiplied by.
pub type Exposure = Number<1, 800, 100>;

/// One thing to do with the environment, as the wire carries it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "command", rename_all = "snake_case")]
pub enum Command {
    /// Explain the blocks.
    Capabilities(Empty),
    /// Report what is set and what is in force.
    Inspect(Empty),
    /// Replace some blocks.
    Configure(Box<Configure>),
    /// Drop every block and return to the preset.
    Clear(Empty),
}

/// A ready-made backdrop and set of lights.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Preset {
    /// Dim and warm.
    Cozy,
    /// Bright and neutral.
    #[default]
    Default,
    /// Dark, with cool light.
    Focus,
    /// Green, with daylight.
    Nature,
    /// Dark, with moonlight.
    Night,
    /// Magenta and blue.
    Party,
    /// Black, with blue light.
    Space,
    /// Dark, with work lamps.
    Workshop,
}

/// The surroundings of one world, as they are saved with it.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Environment {
    /// How many times they have been changed.
    pub revision: u64,
    /// What holds wherever no block is set.
    pub preset: Preset,
    /// The blocks that are set.
    pub config: Blocks,
}

/// What overrides a preset.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Blocks {
    /// What surrounds the world and lights it.
    pub sky: Option<Sky>,
    /// Changes to the preset's lights.
    pub lighting: Option<Lighting>,
    /// Haze that grows with distance.
    pub fog: Option<Fog>,
    /// Overall brightness.
    pub exposure: Option<Exposure>,
    /// Whether the floor grid shows.
    pub ground: Option<bool>,
}

/// Blocks to replace. One that is left out is kept, and `null` removes it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Configure {
    /// A computed atmosphere, or a 2:1 panorama.
    #[serde(skip_serializing_if = "Change::is_keep")]
    pub sky: Change<Sky>,
    /// Overrides the preset's lights.
    #[serde(skip_serializing_if = "Change::is_keep")]
    pub lighting: Change<Lighting>,
    /// Haze that grows with distance.
    #[serde(skip_serializing_if = "Change::is_keep")]
    pub fog: Change<Fog>,
    /// Overall brightness; about 1.
    #[serde(skip_serializing_if = "Change::is_keep")]
    pub exposure: Change<Exposure>,
    /// Show the floor grid.
    #[serde(skip_serializing_if = "Change::is_keep")]
    pub ground: Change<bool>,
}

/// Where a sky comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SkyType {
    /// Computed from the sun's position.
    Atmosphere,
    /// An equirectangular picture.
    Panorama,
}

/// The kind of file that holds a panorama.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SkyFormat {
    /// JPEG, PNG or WebP.
    Image,
    /// Radiance HDR.
    Hdr,
    /// OpenEXR.
    Exr,
}

/// What surrounds the world and lights it.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Sky {
    /// Defaults to atmosphere.
    pub r#type: Option<SkyType>,
    /// A panorama: `/workspace/<file>` or an http(s) address.
    pub url: Option<AssetUrl>,
    /// Taken from the file's extension if omitted.
    #[schemars(extend("x-terse" = true))]
    pub format: Option<SkyFormat>,
    /// Radians about Y.
    pub rotation: Option<Number<-6_283_186, 6_283_186, 1_000_000>>,
    /// How strongly it lights objects.
    pub intensity: Option<Number<0, 10>>,
    /// How bright it looks.
    pub background_intensity: Option<Number<0, 10>>,
    /// How soft it looks.
    #[schemars(extend("x-terse" = true))]
    pub blur: Option<Fraction>,
    /// Whether it is drawn.
    #[schemars(extend("x-terse" = true))]
    pub visible: Option<bool>,
    /// Whether it lights objects.
    pub lighting: Option<bool>,
    /// Whether it hides the room in AR.
    pub immersive: Option<bool>,
    /// The sun's height, in degrees.
    pub elevation: Option<Number<-10, 90>>,
    /// The sun's bearing, in degrees.
    pub azimuth: Option<Number<-360, 360>>,
    /// Haze in the air.
    pub turbidity: Option<Number<0, 20>>,
    /// How blue the air is.
    #[schemars(extend("x-terse" = true))]
    pub rayleigh: Option<Number<0, 4>>,
    /// How much dust scatters light.
    #[schemars(extend("x-terse" = true))]
    pub mie_coefficient: Option<Number<0, 1, 10>>,
    /// How tight the glare around the sun is.
    #[schemars(extend("x-terse" = true))]
    pub mie_directional_g: Option<Number<0, 999, 1000>>,
}

/// The five lights of the rig.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Lighting {
    /// The main light.
    pub key: Option<DirectionalLight>,
    /// Same fields as key.
    #[schemars(extend("x-brief" = true))]
    pub fill: Option<DirectionalLight>,
    /// Same fields as key.
    #[schemars(extend("x-brief" = true))]
    pub rim: Option<DirectionalLight>,
    /// Light from above and below.
    pub hemi: Option<HemisphereLight>,
    /// Light from everywhere.
    pub ambient: Option<AmbientLight>,
}

/// Parallel rays, like the sun's.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DirectionalLight {
    /// Its colour.
    #[schemars(extend("x-terse" = true))]
    pub color: Option<Color>,
    /// Its brightness.
    pub intensity: Option<Intensity>,
    /// Where it shines from.
    pub position: Option<Point>,
    /// What it shines at.
    pub target: Option<Point>,
    /// Whether it casts shadows.
    pub shadows: Option<bool>,
}

/// One colour from above and another from below.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HemisphereLight {
    /// The colour from above.
    pub sky: Option<Color>,
    /// The colour from below.
    pub ground: Option<Color>,
    /// Its brightness.
    pub intensity: Option<Intensity>,
}

/// The same light from every direction.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AmbientLight {
    /// Its colour.
    #[schemars(extend("x-terse" = true))]
    pub color: Option<Color>,
    /// Its brightness.
    pub intensity: Option<Intensity>,
}

/// How fog thickens.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FogType {
    /// By `density`.
    Exponential,
    /// From `near` to `far`.
    Linear,
}

/// Haze that grows with distance.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fog {
    /// Defaults to exponential.
    pub r#type: Option<FogType>,
    /// Its colour.
    #[schemars(extend("x-terse" = true))]
    pub color: Option<Color>,
    /// Of exponential fog.
    pub density: Option<Fraction>,
    /// Where linear fog begins, in metres.
    pub near: Option<Number<0, 10_000>>,
    /// Where linear fog hides everything, in metres.
    pub far: Option<Distance>,
}
