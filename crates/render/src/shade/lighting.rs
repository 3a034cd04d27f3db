//! The lights of a scene, and the colour that they give a point.

use glam::Vec3A;
use ngram_model::AlphaMode;

use super::brdf::Brdf;
use super::display::{Fragment, encode, tone_map};
use super::shadow::Shadow;
use super::surface::Surface;
use crate::error::{Cancel, RenderError};
use crate::raster::{Draw, Hit, Lens};
use crate::{PointLight, Rig, Scene, Style};

/// One over the refractive index of glass.
const INTO_GLASS: f32 = 1.0 / 1.5;

struct Sun {
    direction: Vec3A,
    light: Vec3A,
    shadow: Option<Shadow>,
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
            Style::Studio | Style::Clay | Style::Wireframe => (Rig::studio(), &[][..]),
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

    pub(super) fn shade(&self, lens: &Lens, hit: &Hit) -> Fragment {
        let Draw { material, filled, .. } = hit.facet.draw;
        let color = hit.color();
        let fragment = if material.unlit || !filled {
            Fragment::opaque(encode(Vec3A::from_vec4(color)))
        } else {
            self.lit(lens, &Surface::new(hit, Vec3A::from_vec4(color)))
        };
        match material.alpha_mode {
            AlphaMode::Opaque => fragment,
            AlphaMode::Blend => fragment.faded(color.w.clamp(0.0, 1.0)),
            AlphaMode::Mask(cutoff) if material.transmission > 0.0 && color.w < cutoff => {
                fragment.faded(0.0)
            }
            AlphaMode::Mask(_) => fragment,
        }
    }

    #[inline]
    fn lit(&self, lens: &Lens, surface: &Surface) -> Fragment {
        let brdf = Brdf::new(surface);
        let light =
            surface.emission + self.direct(lens, surface, &brdf) + self.indirect(surface, &brdf);
        let show = |light| encode(tone_map(light, self.rig.exposure));
        if surface.transmission == 0.0 {
            return Fragment::opaque(show(light));
        }
        // Nothing is traced through glass. Clear glass shows what is behind it, unbent; the more
        // tinted or frosted it is, the more it shows the surroundings as its facets bend them.
        let passing =
            surface.color * (surface.transmission * (1.0 - surface.metalness) * brdf.entering);
        let tint = 1.0 - surface.color.min_element() / surface.color.max_element().max(1e-6);
        let bent = 0.08 + 0.8 * tint.max(surface.roughness).min(1.0);
        let color = show(light + passing * self.seen_through(surface) * bent);
        Fragment { color, through: encode(passing * (1.0 - bent)) * (1.0 - color) }
    }

    #[inline]
    fn direct(&self, lens: &Lens, surface: &Surface, brdf: &Brdf) -> Vec3A {
        let mut sum = Vec3A::ZERO;
        for sun in &self.suns {
            let cosine = surface.normal.dot(sun.direction);
            if cosine <= 0.0 {
                continue;
            }
            let reaching = sun.shadow.as_ref().map_or(1.0, |shadow| {
                shadow.light_at(lens.eye, surface.position, surface.face_normal)
            });
            if reaching > 0.0 {
                sum += brdf.direct(sun.direction, cosine) * sun.light * reaching;
            }
        }
        let facing = -surface.normal.dot(lens.forward);
        if self.rig.headlight > 0.0 && facing > 0.0 {
            sum += brdf.direct(-lens.forward, facing) * self.rig.headlight;
        }
        for lamp in self.lamps {
            let offset = Vec3A::from(lamp.position) - lens.eye - surface.position;
            let (squared, reach) = (offset.length_squared(), lamp.range * lamp.range);
            if (reach > 0.0 && squared >= reach) || surface.normal.dot(offset) <= 0.0 {
                continue;
            }
            let window = if reach > 0.0 { (1.0 - (squared / reach).powi(2)).powi(2) } else { 1.0 };
            let direction = offset / squared.sqrt();
            let light = Vec3A::from(lamp.color) * (lamp.intensity * window / squared.max(0.01));
            sum += brdf.direct(direction, surface.normal.dot(direction)) * light;
        }
        sum
    }

    #[inline]
    fn indirect(&self, surface: &Surface, brdf: &Brdf) -> Vec3A {
        let Rig { hemisphere, ambient, environment, environment_intensity, .. } = &self.rig;
        let &Surface { normal, view, roughness, .. } = surface;
        let sky = Vec3A::from(hemisphere.ground).lerp(hemisphere.sky.into(), 0.5 + 0.5 * normal.y);
        let mut irradiance = sky * hemisphere.intensity + Vec3A::from(*ambient);
        let mut mirrored = Vec3A::ZERO;
        if let Some(environment) = environment {
            let direction = (-view).reflect(normal).lerp(normal, roughness.powi(4));
            mirrored =
                environment.radiance(direction, roughness) * brdf.mirrored * *environment_intensity;
            irradiance += environment.irradiance(normal) * *environment_intensity;
        }
        (brdf.diffuse(irradiance) + mirrored) * surface.openness
    }

    /// The surroundings along the way that light leaves glass: bent at a front face, and turned
    /// back inside at a rear one.
    fn seen_through(&self, surface: &Surface) -> Vec3A {
        let Some(environment) = &self.rig.environment else { return self.rig.ambient.into() };
        let direction = if surface.from_behind {
            (-surface.view).reflect(surface.normal)
        } else {
            (-surface.view)
                .refract(surface.normal, INTO_GLASS)
                .reflect(surface.view.lerp(surface.normal, 2.0).normalize())
        };
        environment.radiance(direction, surface.roughness) * self.rig.environment_intensity
    }
}
