//! The options of a Cycles render.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::{
    capture::Orbit,
    value::{Count, Distance, List, NonBlank, OptionConflict, Point},
};

/// How to picture a Blender scene. Coordinates are Blender's: metres, Z up.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RenderOptions {
    /// Show only these objects.
    pub objects: Option<List<NonBlank<160>, 1, 64>>,
    /// Name of a camera in the scene.
    pub camera: Option<NonBlank<160>>,
    /// Camera position.
    ///
    /// Overrides `orbit` and `distance`.
    pub position: Option<Point>,
    /// Point to aim at.
    pub look_at: Option<Point>,
    /// [azimuth, elevation] in degrees.
    ///
    /// Azimuth 0 looks from −Y, 90 from +X. Defaults to `[35, 20]`.
    pub orbit: Option<Orbit>,
    /// Metres from the subject.
    pub distance: Option<Distance>,
    /// equirectangular makes a 360° sky.
    pub projection: Option<RenderProjection>,
    /// Pixels wide; over 1536 only for equirectangular.
    ///
    /// Defaults to 1024, or 2048 for a panorama, whose width must be even.
    pub size: Option<Count<256, 4096>>,
    /// More is cleaner and slower.
    #[schemars(extend("default" = RenderOptions::default().samples()))]
    pub samples: Option<Count<1, 256>>,
    /// draft is several times faster, and softer.
    ///
    /// It takes 6 samples unless `samples` is given.
    pub quality: Option<RenderQuality>,
    /// scene uses your own lights; studio (default) supplies them; clay also hides materials.
    pub style: Option<RenderStyle>,
}

/// How a render maps directions to pixels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RenderProjection {
    /// Like a camera.
    #[default]
    Perspective,
    /// Parallel lines stay parallel.
    Orthographic,
    /// Every direction, in a picture twice as wide as it is high.
    Equirectangular,
}

/// How much time a render may take.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RenderQuality {
    /// Enough to judge surfaces by.
    #[default]
    Final,
    /// Enough to judge shapes and colours by.
    Draft,
}

/// The lights and materials of a render.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RenderStyle {
    /// The scene's own lights and world.
    Scene,
    /// Neutral lights in place of the scene's.
    Studio,
    /// Studio lights, and one grey material on everything.
    Clay,
}

impl RenderOptions {
    /// Whether the picture is a 360° panorama.
    pub fn is_panorama(&self) -> bool {
        self.projection == Some(RenderProjection::Equirectangular)
    }

    /// Width and height in pixels.
    pub fn dimensions(&self) -> [u32; 2] {
        let width = self.size.map_or(if self.is_panorama() { 2048 } else { 1024 }, Count::get);
        [width, if self.is_panorama() { width / 2 } else { width }]
    }

    /// Cycles samples per pixel.
    pub fn samples(&self) -> u32 {
        let usual = if self.quality == Some(RenderQuality::Draft) { 6 } else { 32 };
        self.samples.map_or(usual, Count::get)
    }

    /// The style asked for, or the projection's usual one.
    pub fn style(&self) -> RenderStyle {
        let usual = if self.is_panorama() { RenderStyle::Scene } else { RenderStyle::Studio };
        self.style.unwrap_or(usual)
    }

    /// Checks the rules that span several options.
    pub fn check(&self) -> Result<(), OptionConflict> {
        let [width, _] = self.dimensions();
        let (option, reason) = if self.is_panorama() && width % 2 == 1 {
            ("size", "a panorama's width must be even")
        } else if self.is_panorama() && self.style() != RenderStyle::Scene {
            ("style", "a panorama shows the scene's own world, so its style must be \"scene\"")
        } else if !self.is_panorama() && width > 1536 {
            ("size", "only an equirectangular panorama may be wider than 1536 pixels")
        } else if self.position.is_some() && self.position == self.look_at {
            ("look_at", "the camera cannot look at its own position")
        } else {
            return Ok(());
        };
        Err(OptionConflict { option, reason })
    }
}
