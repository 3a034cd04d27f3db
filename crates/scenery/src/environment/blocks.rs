//! The sky and fog blocks, with their defaults and their rules.

use ngram_protocol::{
    environment::{self as given, FogType, SkyType},
    value::{AssetUrl, Color, Number},
    wire::Failure,
};
use ngram_render::{Atmosphere, orbit_direction};
use serde::Serialize;

use super::invalid;
use crate::build::typed;

/// The settings that give the Earth's air on a fair day.
const TURBIDITY: f64 = 10.0;
const RAYLEIGH: f64 = 2.0;
const MIE_COEFFICIENT: f64 = 0.005;

/// A sky, with nothing left out.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Sky {
    /// Where it comes from.
    #[serde(flatten)]
    pub dome: Dome,
    /// Radians about Y.
    pub rotation: f64,
    /// How strongly it lights objects.
    pub intensity: f64,
    /// How bright it looks.
    pub background_intensity: f64,
    /// How soft it looks.
    pub blur: f64,
    /// Whether it is drawn.
    pub visible: bool,
    /// Whether it lights objects.
    pub lighting: bool,
    /// Whether it hides the room in AR.
    pub immersive: bool,
}

/// Where a sky comes from.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Dome {
    /// The sun's position.
    Atmosphere {
        /// The sun's height, in degrees.
        elevation: f64,
        /// The sun's bearing, in degrees.
        azimuth: f64,
        /// Haze in the air.
        turbidity: f64,
        /// How blue the air is.
        rayleigh: f64,
        /// How much dust scatters light.
        mie_coefficient: f64,
        /// How tight the glare around the sun is.
        mie_directional_g: f64,
    },
    /// A picture.
    Panorama {
        /// Where its file is.
        url: AssetUrl,
    },
}

/// Fog, with nothing left out.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Fog {
    /// It leaves e^−(density × depth)² of a surface.
    Exponential {
        /// Its colour.
        color: Color,
        /// For each metre.
        density: f64,
    },
    /// It thickens between two depths.
    Linear {
        /// Its colour.
        color: Color,
        /// Where it begins, in metres.
        near: f64,
        /// Where it hides everything.
        far: f64,
    },
}

impl Sky {
    pub(super) fn of(sky: &given::Sky) -> Self {
        let atmosphere = Dome::Atmosphere {
            elevation: or(sky.elevation, 25.0),
            azimuth: or(sky.azimuth, 180.0),
            turbidity: or(sky.turbidity, TURBIDITY),
            rayleigh: or(sky.rayleigh, RAYLEIGH),
            mie_coefficient: or(sky.mie_coefficient, MIE_COEFFICIENT),
            mie_directional_g: or(sky.mie_directional_g, 0.8),
        };
        Self {
            dome: sky.url.clone().map_or(atmosphere, |url| Dome::Panorama { url }),
            rotation: or(sky.rotation, 0.0),
            intensity: or(sky.intensity, 1.0),
            background_intensity: or(sky.background_intensity, 1.0),
            blur: or(sky.blur, 0.0),
            visible: sky.visible.unwrap_or(true),
            lighting: sky.lighting.unwrap_or(true),
            immersive: sky.immersive.unwrap_or(false),
        }
    }

    /// Its sun and air, unless it is a picture.
    pub fn atmosphere(&self) -> Option<Atmosphere> {
        let Dome::Atmosphere {
            elevation,
            azimuth,
            turbidity,
            rayleigh,
            mie_coefficient,
            mie_directional_g,
        } = self.dome
        else {
            return None;
        };
        Some(Atmosphere {
            sun: orbit_direction(azimuth + self.rotation.to_degrees(), elevation),
            air: (rayleigh / RAYLEIGH) as f32,
            dust: (turbidity / TURBIDITY * mie_coefficient / MIE_COEFFICIENT) as f32,
            glare: mie_directional_g as f32,
        })
    }
}

impl Fog {
    pub(super) fn of(fog: &given::Fog) -> Self {
        let color = fog.color.unwrap_or(Color::hex(0xbcc8dd));
        let has_range = fog.near.is_some() || fog.far.is_some();
        if fog.r#type.map_or(has_range, |it| it == FogType::Linear) {
            Self::Linear { color, near: or(fog.near, 10.0), far: or(fog.far, 100.0) }
        } else {
            Self::Exponential { color, density: or(fog.density, 0.02) }
        }
    }
}

/// Refuses a field that would have no effect, and fills in the defaults.
pub(super) fn complete_sky(sky: given::Sky) -> Result<given::Sky, Failure> {
    match (sky.r#type, &sky.url) {
        (Some(SkyType::Panorama), None) => {
            return Err(invalid("sky.url", "A panorama needs the address of its picture."));
        }
        (Some(SkyType::Atmosphere), Some(_)) => {
            return Err(invalid("sky.url", "An atmosphere has no file. Set type to panorama."));
        }
        _ => {}
    }
    let complete =
        given::Sky { format: sky.url.as_ref().and(sky.format), ..recast(&Sky::of(&sky))? };
    all_used("sky", &sky, complete)
}

/// As [`complete_sky`].
pub(super) fn complete_fog(fog: given::Fog) -> Result<given::Fog, Failure> {
    match Fog::of(&fog) {
        Fog::Linear { near, far, .. } if near >= far => {
            Err(invalid("fog.far", &format!("far is {far}, and must be beyond near, {near}.")))
        }
        complete => all_used("fog", &fog, recast(&complete)?),
    }
}

pub(super) fn linear_fog() -> given::Fog {
    given::Fog { r#type: Some(FogType::Linear), ..Default::default() }
}

fn recast<T: serde::de::DeserializeOwned>(block: &impl Serialize) -> Result<T, Failure> {
    typed(serde_json::json!(block))
}

fn all_used<T: Serialize>(block: &str, given: &T, complete: T) -> Result<T, Failure> {
    let [given, used] = [given, &complete].map(|it| serde_json::json!(it));
    match given.as_object().into_iter().flatten().find(|(field, _)| used.get(field).is_none()) {
        None => Ok(complete),
        Some((field, _)) => {
            let reason = format!(
                "It has no effect on {block} of type {}. Leave it out, or change type.",
                used["type"]
            );
            Err(invalid(&format!("{block}.{field}"), &reason))
        }
    }
}

pub(super) fn or<const MIN: i64, const MAX: i64, const PER: u32>(
    given: Option<Number<MIN, MAX, PER>>,
    default: f64,
) -> f64 {
    given.map_or(default, Number::get)
}
