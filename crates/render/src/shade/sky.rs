//! Surroundings that are both seen behind a scene and light it.

use std::sync::Arc;

use glam::{Mat3A, Vec3, Vec3A};
use ngram_model::Panorama;

use super::Environment;
use super::display::{encode, tone_map};
use crate::Atmosphere;

/// Rows of the picture that an atmosphere is computed into. It has no detail but the sun.
const ATMOSPHERE_ROWS: u16 = 128;
/// About as many pixels as an [`Environment`] has around its horizon.
const LIGHTING_WIDTH: usize = 384;
/// In radians: three times life size, so that it shows in a small picture.
const SUN_RADIUS: f32 = 0.014;
/// Pixels around the horizon at which the sun is a round disc.
const SUNLIT_WIDTH: usize = 2048;
const SUN_RADIANCE: f32 = 400.0;
/// The blur past which nothing of the sharp picture is left.
const SHARP_UNTIL: f32 = 0.05;

/// A sky. Making one takes tens of milliseconds, and a clone shares its pixels.
#[derive(Debug, Clone)]
pub struct Sky {
    /// Multiplies how bright it looks, but not the light that it gives.
    pub brightness: f32,
    /// How soft it looks, from 0 to 1.
    pub blur: f32,
    panorama: Arc<Panorama>,
    panorama_from_world: Mat3A,
    /// The direction and radiance of a disc to draw over the panorama.
    sun: Option<(Vec3A, Vec3A)>,
    environment: Arc<Environment>,
}

impl Sky {
    /// A picture, turned about Y by `rotation` radians.
    pub fn panorama(panorama: Arc<Panorama>, rotation: f32) -> Self {
        let panorama_from_world = Mat3A::from_rotation_y(-rotation);
        let small = panorama.reduced(LIGHTING_WIDTH);
        let light =
            |towards: Vec3| small.radiance(panorama_from_world * Vec3A::from(towards)).into();
        let environment = Environment::new(light).into();
        Self { brightness: 1.0, blur: 0.0, panorama, panorama_from_world, sun: None, environment }
    }

    /// A computed sky. Its light leaves out the sun, for which a rig has a directional light.
    pub fn atmosphere(atmosphere: &Atmosphere) -> Self {
        let panorama = Panorama::from_fn(ATMOSPHERE_ROWS, |towards| atmosphere.radiance(towards));
        let sun = (atmosphere.sun.into(), (atmosphere.sunlight() * SUN_RADIANCE).into());
        Self { sun: Some(sun), ..Self::panorama(panorama.into(), 0.0) }
    }

    /// The light that it gives, for [`Rig::environment`](crate::Rig::environment).
    pub fn environment(&self) -> Arc<Environment> {
        self.environment.clone()
    }

    /// How many pixels around the horizon it takes to keep its detail, and its sun.
    pub fn width(&self) -> usize {
        if self.sun.is_some() { SUNLIT_WIDTH } else { self.panorama.width() }
    }

    /// The sRGB colour seen along `direction`. An ordinary picture keeps its own colours.
    pub fn color(&self, direction: Vec3A, exposure: f32) -> Vec3A {
        let direction = direction.normalize();
        let mut light = self.panorama.radiance(self.panorama_from_world * direction);
        if let Some((sun, radiance)) = self.sun.filter(|_| direction.y > 0.0) {
            let inside = (1.0 - direction.distance(sun) / SUN_RADIUS).max(0.0);
            light += radiance * inside * inside;
        }
        if self.blur > 0.0 {
            let soft = self.environment.radiance(direction, self.blur.min(1.0));
            light = light.lerp(soft, (self.blur / SHARP_UNTIL).min(1.0));
        }
        light *= self.brightness;
        encode(if self.panorama.is_high_range() { tone_map(light, exposure) } else { light })
    }
}
