//! The lights of a scene, and the colour that they give a point.

use std::f32::consts::FRAC_1_PI;
use std::iter::zip;

use glam::Vec3A;

use super::brdf::Brdf;
use super::display::{Fragment, encode, tone_map};
use super::glass;
use super::shadow::Shadow;
use super::surface::Surface;
use crate::error::{Cancel, RenderError};
use crate::raster::{Draw, Lens};
use crate::{PointLight, Rig, Scene, Style};

/// Surfaces to shade, and room to work.
///
/// Shading one point is a long chain of roots and divisions. Taking each step for many points
/// before the next lets the processor overlap them.
#[derive(Default)]
pub(super) struct Batch {
    pub surfaces: Vec<Surface>,
    brdfs: Vec<Brdf>,
    reaching: Vec<f32>,
    light: Vec<Vec3A>,
}

struct Sun {
    direction: Vec3A,
    light: Vec3A,
    shadow: Option<Shadow>,
}

impl Sun {
    /// The share of its light that gets to a surface.
    #[inline]
    fn reaching(&self, lens: &Lens, surface: &Surface) -> f32 {
        match &self.shadow {
            _ if surface.normal.dot(self.direction) <= 0.0 => 0.0,
            Some(shadow) => shadow.light_at(lens.eye, surface.position, surface.face_normal),
            None => 1.0,
        }
    }
}

/// What every view of a scene shares.
pub(crate) struct Lighting<'a> {
    pub(super) rig: Rig,
    suns: Vec<Sun>,
    lamps: &'a [PointLight],
}

impl<'a> Lighting<'a> {
    /// Chooses the lights for the scene's style, and draws their shadows.
    pub(crate) fn new(
        scene: &'a Scene,
        draws: &[Draw],
        cancel: Cancel,
    ) -> Result<Self, RenderError> {
        let (rig, lamps) = match scene.style {
            Style::Scene => (scene.rig.clone(), &scene.point_lights[..]),
            Style::Studio => (Rig::studio(), &[][..]),
            Style::Wireframe => (Rig::wireframe(), &[][..]),
            Style::Clay => (Rig::clay(), &[][..]),
        };
        let mut suns = Vec::new();
        for light in rig.directional.iter().filter(|light| light.intensity > 0.0) {
            let Some(direction) = light.direction.try_normalize() else { continue };
            let shadow = light
                .shadows
                .then(|| Shadow::new(draws, direction, scene.focus, cancel))
                .transpose()?;
            suns.push(Sun {
                direction: direction.into(),
                light: (light.color * light.intensity).into(),
                shadow,
            });
        }
        Ok(Self { rig, suns, lamps })
    }

    /// The share of shadow-casting light that reaches a point of the ground.
    #[inline]
    pub(super) fn light_on_ground(&self, lens: &Lens, point: Vec3A) -> f32 {
        let shadows = self
            .suns
            .iter()
            .filter(|sun| sun.direction.y > 0.0)
            .filter_map(|sun| sun.shadow.as_ref());
        shadows.map(|shadow| shadow.light_at(lens.eye, point, Vec3A::Y)).product()
    }

    /// Shades the batch's surfaces, in order.
    pub(super) fn shade(&self, lens: &Lens, batch: &mut Batch) -> impl Iterator<Item = Fragment> {
        let Batch { surfaces, brdfs, reaching, light } = batch;
        refill(brdfs, surfaces.iter().map(Brdf::new));
        refill(
            light,
            zip(&*surfaces, &*brdfs)
                .map(|(surface, brdf)| surface.emission + self.indirect(surface, brdf)),
        );

        let headlight = Sun {
            direction: lens.over_shoulder(),
            light: Vec3A::splat(self.rig.headlight),
            shadow: None,
        };
        for sun in self.suns.iter().chain((self.rig.headlight > 0.0).then_some(&headlight)) {
            refill(reaching, surfaces.iter().map(|surface| sun.reaching(lens, surface)));
            for ((light, brdf), &reaching) in zip(zip(&mut *light, &*brdfs), &*reaching) {
                if reaching > 0.0 {
                    *light += brdf.direct(sun.direction) * sun.light * reaching;
                }
            }
        }
        for lamp in self.lamps {
            for ((light, brdf), surface) in zip(zip(&mut *light, &*brdfs), &*surfaces) {
                *light += lamplight(lamp, lens, surface, brdf);
            }
        }
        for ((light, brdf), surface) in zip(zip(&mut *light, &*brdfs), &*surfaces) {
            if surface.transmission > 0.0 {
                *light += glass::bent(surface, brdf, &self.rig);
            }
            *light = tone_map(*light, self.rig.exposure);
        }
        zip(zip(&*light, &*brdfs), &*surfaces).map(|((&light, brdf), surface)| {
            let mut fragment = Fragment::opaque(encode(light));
            if surface.transmission > 0.0 {
                fragment.through = encode(glass::straight(surface, brdf)) * (1.0 - fragment.color);
            }
            self.fogged(lens, surface.position, fragment)
        })
    }

    /// A fragment at `position`, relative to the eye, seen through the fog.
    #[inline]
    pub(super) fn fogged(&self, lens: &Lens, position: Vec3A, fragment: Fragment) -> Fragment {
        let Some(fog) = &self.rig.fog else { return fragment };
        let haze = encode(fog.color.into()) * (1.0 - fragment.through);
        let color = fragment.color.lerp(haze, fog.thickness(position.dot(lens.forward)));
        Fragment { color, ..fragment }
    }

    #[inline]
    fn indirect(&self, surface: &Surface, brdf: &Brdf) -> Vec3A {
        let Rig { hemisphere, ambient, environment, environment_intensity, .. } = &self.rig;
        let &Surface { normal, view, roughness, .. } = surface;
        let soft = |up: f32| {
            let sky = Vec3A::from(hemisphere.ground).lerp(hemisphere.sky.into(), 0.5 + 0.5 * up);
            sky * hemisphere.intensity + Vec3A::from(*ambient)
        };
        let direction = (-view).reflect(normal).lerp(normal, roughness.powi(4));
        let mut irradiance = soft(normal.y);
        let mut radiance = soft(above_horizon(direction, roughness)) * FRAC_1_PI;
        if let Some(environment) = environment {
            radiance += environment.radiance(direction, roughness) * *environment_intensity;
            irradiance += environment.irradiance(normal) * *environment_intensity;
        }
        if surface.openness < 1.0 {
            let [diffuse, mirrored] = brdf.occluded(surface);
            (irradiance, radiance) = (irradiance * diffuse, radiance * mirrored);
        }
        brdf.diffuse(irradiance) + radiance * brdf.mirrored
    }
}

/// From −1 to 1, how much more of a reflection lies above the horizon than below. A mirror shows
/// the horizon sharp.
#[inline]
fn above_horizon(direction: Vec3A, roughness: f32) -> f32 {
    let alpha = roughness * roughness;
    let spread = direction * Vec3A::new(2.0 * alpha, 1.0 + alpha, 2.0 * alpha);
    spread.y / (spread.length_squared() + 1e-12).sqrt()
}

#[inline]
fn lamplight(lamp: &PointLight, lens: &Lens, surface: &Surface, brdf: &Brdf) -> Vec3A {
    let offset = Vec3A::from(lamp.position) - lens.eye - surface.position;
    let (squared, reach) = (offset.length_squared(), lamp.range * lamp.range);
    if (reach > 0.0 && squared >= reach) || surface.normal.dot(offset) <= 0.0 {
        return Vec3A::ZERO;
    }
    let window = if reach > 0.0 { (1.0 - (squared / reach).powi(2)).powi(2) } else { 1.0 };
    let light = Vec3A::from(lamp.color) * (lamp.intensity * window / squared.max(0.01));
    brdf.direct(offset / squared.sqrt()) * light
}

#[inline]
fn refill<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) {
    list.clear();
    list.extend(items);
}
