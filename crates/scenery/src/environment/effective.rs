//! What is in force once blocks are laid over a preset.

use ngram_model::color;
use ngram_protocol::{
    environment::{DirectionalLight, Environment},
    value::{Color, Number},
};
use ngram_render::Atmosphere;
use serde::Serialize;

use super::{Fog, Sky, blocks::or, presets::recipe, shows_ground};
use crate::build::xyz;

/// Where the key, fill and rim lights stand.
const STANDS: [[f64; 3]; 3] = [[2.0, 4.0, 3.0], [-2.0, 2.0, -1.0], [-1.0, 2.0, -3.0]];
const SUN_DISTANCE: f64 = 10.0;
/// The key light's intensity under a sun that no air dims.
const SUN_INTENSITY: f64 = 3.0;
/// What is left of a preset's other lights while a sky does their work.
const UNDER_A_SKY: f64 = 0.25;

/// All that is needed to draw the surroundings. Intensities are in the units of three.js.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Effective {
    /// Whether a sky is drawn instead of the backdrop.
    pub sky_visible: bool,
    /// Whether a sky lights objects and shows in them.
    pub reflections: bool,
    /// Whether the real room shows in AR, instead of sky and fog.
    pub passthrough: bool,
    /// Multiplies all light.
    pub exposure: f64,
    /// Whether the floor grid is drawn.
    pub ground: bool,
    /// The fog.
    pub fog: Option<Fog>,
    /// The five lights.
    pub lights: Lights,
    /// What shows where no sky does.
    pub backdrop: Backdrop,
    /// How strongly a neutral room lights objects where no sky does.
    pub room_intensity: f64,
    /// The sky. A report has it among its blocks already.
    #[serde(skip)]
    pub sky: Option<Sky>,
}

/// A gradient from the middle of the view outwards.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Backdrop {
    /// The colour in the middle.
    pub center: Color,
    /// The colour in the corners.
    pub edge: Color,
}

/// The five lights.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Lights {
    /// The main light.
    pub key: Lamp,
    /// Softens the key light's shade.
    pub fill: Lamp,
    /// Picks out edges from behind.
    pub rim: Lamp,
    /// Light from above and below.
    pub hemi: Hemisphere,
    /// Light from everywhere.
    pub ambient: Glow,
}

/// Parallel rays.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Lamp {
    /// Their colour.
    pub color: Color,
    /// Their brightness.
    pub intensity: f64,
    /// Where they come from.
    pub position: [f64; 3],
    /// Where they go.
    pub target: [f64; 3],
    /// Whether things block them.
    pub shadows: bool,
}

/// One colour from above and another from below.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Hemisphere {
    /// The colour from above.
    pub color: Color,
    /// The colour from below.
    pub ground: Color,
    /// The brightness of both.
    pub intensity: f64,
}

/// The same light from every direction.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Glow {
    /// Its colour.
    pub color: Color,
    /// Its brightness.
    pub intensity: f64,
}

/// Lays the blocks over the preset.
pub fn effective(environment: &Environment) -> Effective {
    let (recipe, blocks) = (recipe(environment.preset), &environment.config);
    let sky = blocks.sky.as_ref().map(Sky::of);
    let lighting_sky = sky.as_ref().filter(|sky| sky.lighting);
    let soft = if lighting_sky.is_some() { UNDER_A_SKY } else { 1.0 };

    let [mut key, fill, rim] = std::array::from_fn(|index| {
        let ((color, intensity), is_key) = (recipe.lamps[index], index == 0);
        Lamp {
            color: Color::hex(color),
            intensity: if is_key { intensity } else { intensity * soft },
            position: STANDS[index],
            target: [0.0; 3],
            shadows: is_key,
        }
    });
    if let Some(atmosphere) = lighting_sky.and_then(Sky::atmosphere) {
        key = key.as_sun(&atmosphere);
    }
    let given = blocks.lighting.clone().unwrap_or_default();
    let (hemi, ambient) = (given.hemi.unwrap_or_default(), given.ambient.unwrap_or_default());
    let [above, below] = recipe.hemisphere.0.map(Color::hex);
    let [center, edge] = recipe.backdrop.map(Color::hex);
    Effective {
        sky_visible: sky.as_ref().is_some_and(|sky| sky.visible),
        reflections: lighting_sky.is_some(),
        passthrough: !sky.as_ref().is_some_and(|sky| sky.immersive),
        exposure: or(blocks.exposure, recipe.exposure),
        ground: shows_ground(environment),
        fog: blocks.fog.as_ref().map(Fog::of),
        lights: Lights {
            key: key.overridden(given.key),
            fill: fill.overridden(given.fill),
            rim: rim.overridden(given.rim),
            hemi: Hemisphere {
                color: hemi.sky.unwrap_or(above),
                ground: hemi.ground.unwrap_or(below),
                intensity: or(hemi.intensity, recipe.hemisphere.1 * soft),
            },
            ambient: Glow {
                color: ambient.color.unwrap_or(Color::WHITE),
                intensity: or(ambient.intensity, recipe.ambient * soft),
            },
        },
        backdrop: Backdrop { center, edge },
        room_intensity: recipe.room,
        sky,
    }
}

impl Lamp {
    /// Where the sun is, and as red and dim as the air leaves it.
    fn as_sun(self, atmosphere: &Atmosphere) -> Self {
        let light = atmosphere.sunlight();
        let brightest = light.max_element();
        let hue = (light / brightest.max(f32::MIN_POSITIVE)).map(color::to_srgb) * 255.0;
        Self {
            color: Color(hue.round().to_array().map(|channel| channel as u8)),
            intensity: (100.0 * SUN_INTENSITY * f64::from(brightest.sqrt())).round() / 100.0,
            position: xyz(atmosphere.sun.as_dvec3() * SUN_DISTANCE),
            ..self
        }
    }

    fn overridden(self, given: Option<DirectionalLight>) -> Self {
        let given = given.unwrap_or_default();
        Self {
            color: given.color.unwrap_or(self.color),
            intensity: or(given.intensity, self.intensity),
            position: given.position.map_or(self.position, |it| it.map(Number::get)),
            target: given.target.map_or(self.target, |it| it.map(Number::get)),
            shadows: given.shadows.unwrap_or(self.shadows),
        }
    }
}
