//! A clear sky: sunlight scattered by air and dust over a round planet. Lengths are kilometres.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Vec3, Vec3A};

const PLANET: f32 = 6360.0;
/// The heights over which air and dust thin by a factor of e.
const AIR_HEIGHT: f32 = 8.0;
const DUST_HEIGHT: f32 = 1.2;
/// Above this, nothing scatters.
const TOP: f32 = 50.0;
/// The share of red, green and blue that a kilometre at sea level scatters, or absorbs.
const AIR: Vec3A = Vec3A::new(0.0058, 0.0135, 0.0331);
const DUST: f32 = 0.008;
const OZONE: Vec3A = Vec3A::new(0.0034, 0.0052, 0.0002);
/// Sunlight above the air, set so that noon looks right at an exposure near 1.
const SUNLIGHT: f32 = 7.5;
/// Stands in for light that is scattered more than once.
const RESCATTERED: f32 = 0.05;
const STEPS: u8 = 12;

/// The sun and the air.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Atmosphere {
    /// The unit direction to the sun.
    pub sun: Vec3,
    /// How much air there is, which makes noon blue and sunset red. The Earth has 1.
    pub air: f32,
    /// How much dust there is, which whitens the horizon. A fair day has 1.
    pub dust: f32,
    /// How tight the glare around the sun is, from 0 to below 1.
    pub glare: f32,
}

impl Atmosphere {
    /// The share of red, green and blue sunlight that reaches the ground. None does after sunset.
    pub fn sunlight(&self) -> Vec3 {
        let risen = (self.sun.y * 50.0 + 1.0).clamp(0.0, 1.0);
        (self.sunlight_at(0.0, self.sun.y.max(0.0)) * risen).into()
    }

    /// The light seen along a unit direction, without the sun's own disc. Below the horizon lies
    /// a plain that fades into haze.
    pub fn radiance(&self, direction: Vec3) -> Vec3 {
        let level = direction.with_y(direction.y.abs());
        let sky = self.scattered(level);
        // As an eye does, make up for some of the dark of a low sun.
        let adapted = 1.0 + 1.2 * (-18.0 * self.sun.y.max(-0.11)).exp();
        let light = if direction.y >= 0.0 {
            sky
        } else {
            let daylight = self.sunlight_at(6.0, self.sun.y) * (0.06 + 0.5 * self.sun.y.max(0.0));
            (Vec3A::new(0.03, 0.031, 0.032) * daylight + 0.1 * sky)
                .lerp(sky, (14.0 * direction.y).exp())
        };
        (light * SUNLIGHT * adapted + Vec3A::new(0.004, 0.006, 0.014)).into()
    }

    fn scattered(&self, direction: Vec3) -> Vec3A {
        let (to_sun, g) = (direction.dot(self.sun), self.glare.clamp(0.0, 0.97));
        let by_air = 3.0 / (16.0 * PI) * (1.0 + to_sun * to_sun) + RESCATTERED;
        let by_dust = (1.0 - g * g) / (4.0 * PI * (1.0 + g * g - 2.0 * g * to_sun).powf(1.5));
        let rise = PLANET * direction.y;
        let length = (rise * rise + TOP * (2.0 * PLANET + TOP)).sqrt() - rise;
        let (mut light, mut through) = (Vec3A::ZERO, Vec3A::ONE);
        for step in 0..STEPS {
            // Short steps first, where the air is thick.
            let [from, to] =
                [step, step + 1].map(|it| length * (f32::from(it) / f32::from(STEPS)).powi(2));
            let point = Vec3::Y * PLANET + direction * from.midpoint(to);
            let height = (point.length() - PLANET).max(0.0);
            let (air, dust) = ((-height / AIR_HEIGHT).exp(), (-height / DUST_HEIGHT).exp());
            let scattering = AIR * (self.air * air * by_air) + DUST * self.dust * dust * by_dust;
            let extinction = self.extinction(air, dust);
            let kept = (-extinction * (to - from)).exp();
            let sunlight = self.sunlight_at(height, point.normalize().dot(self.sun));
            light += through * sunlight * scattering * (1.0 - kept) / extinction;
            through *= kept;
        }
        light
    }

    fn sunlight_at(&self, height: f32, sun_up: f32) -> Vec3A {
        let [air, dust] = [AIR_HEIGHT, DUST_HEIGHT].map(|it| column(it, height, sun_up));
        (-self.extinction(air, dust)).exp()
    }

    fn extinction(&self, air: f32, dust: f32) -> Vec3A {
        (AIR * self.air + OZONE) * air + DUST * self.dust * dust
    }
}

/// How many kilometres at sea level equal the way out to space from `height`, along a direction
/// whose upward part is `up`. This is Schüler's approximation of the Chapman function.
fn column(scale_height: f32, height: f32, up: f32) -> f32 {
    let (ground, radius) = (PLANET / scale_height, (PLANET + height) / scale_height);
    let level = (FRAC_PI_2 * radius).sqrt();
    let outwards = level / ((level - 1.0) * up.abs() + 1.0) * (ground - radius).exp();
    if up >= 0.0 {
        return scale_height * outwards;
    }
    let lowest = radius * (1.0 - up * up).max(0.0).sqrt();
    scale_height * (2.0 * level * (ground - lowest).min(30.0).exp() - outwards)
}
