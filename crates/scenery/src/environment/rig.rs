//! The surroundings in the renderer's terms.

use std::sync::Arc;

use ngram_model::{
    Panorama, color,
    glam::{DVec3, Vec3},
};
use ngram_protocol::{environment::Environment, value::Color};
use ngram_render::{self as render, Backdrop, DirectionalLight, Falloff, HemisphereLight, Rig};

use super::{Effective, Fog, Lamp, Lights, Sky, effective};

/// The light and backdrop of a capture. A sky takes tens of milliseconds to prepare.
///
/// `panorama` is the picture that the environment names. Without it, the preset's backdrop shows.
pub fn rig(environment: &Environment, panorama: Option<&Arc<Panorama>>) -> Rig {
    let Effective { exposure, fog, lights, backdrop, room_intensity, sky, .. } =
        effective(environment);
    let Lights { key, fill, rim, hemi, ambient } = lights;
    let mut rig = Rig::dark(Backdrop::Radial {
        center: linear(backdrop.center),
        edge: linear(backdrop.edge),
    });
    rig.directional = [key, fill, rim].map(directional).into();
    rig.hemisphere = HemisphereLight {
        sky: linear(hemi.color),
        ground: linear(hemi.ground),
        intensity: hemi.intensity as f32,
    };
    rig.ambient = linear(ambient.color) * ambient.intensity as f32;
    (rig.environment, rig.environment_intensity) =
        (Some(render::Environment::room()), room_intensity as f32);
    (rig.exposure, rig.fog) = (exposure as f32, fog.map(haze));
    if let Some(sky) = sky
        && let Some(drawn) = drawn(&sky, panorama)
    {
        if sky.lighting {
            (rig.environment, rig.environment_intensity) =
                (Some(drawn.environment()), sky.intensity as f32);
        }
        rig.sky = sky.visible.then_some(drawn);
    }
    rig
}

fn drawn(sky: &Sky, panorama: Option<&Arc<Panorama>>) -> Option<render::Sky> {
    let mut drawn = match sky.atmosphere() {
        Some(atmosphere) => render::Sky::atmosphere(&atmosphere),
        None => render::Sky::panorama(panorama?.clone(), sky.rotation as f32),
    };
    (drawn.brightness, drawn.blur) = (sky.background_intensity as f32, sky.blur as f32);
    Some(drawn)
}

fn directional(Lamp { color, intensity, position, target, shadows }: Lamp) -> DirectionalLight {
    let direction = (DVec3::from(position) - DVec3::from(target)).as_vec3();
    DirectionalLight { direction, color: linear(color), intensity: intensity as f32, shadows }
}

fn haze(fog: Fog) -> render::Fog {
    let (color, falloff) = match fog {
        Fog::Exponential { color, density } => {
            (color, Falloff::Exponential { density: density as f32 })
        }
        Fog::Linear { color, near, far } => {
            (color, Falloff::Linear { near: near as f32, far: far as f32 })
        }
    };
    render::Fog { color: linear(color), falloff }
}

fn linear(srgb: Color) -> Vec3 {
    color::srgb(srgb.0)
}
