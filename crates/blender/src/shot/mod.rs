//! Turns render options into a camera, lights and a list of what to hide. Blender's axes: Z up.

mod border;

use std::path::PathBuf;

use glam::{DQuat, DVec2, DVec3};
use ngram_protocol::{
    blender::{RenderOptions, RenderProjection, RenderQuality, RenderRecord, RenderStyle},
    capture::Orbit,
    value::{Number, Point},
};
use serde::Serialize;
use serde_json::Value;

use crate::{
    failure::alternatives,
    store::{digest, now, random_id},
    worker::message::Surveyed,
};
use border::Border;
pub(crate) use border::develop;

const ORBIT_DEGREES: [f64; 2] = [35.0, 20.0];
const LENS_MM: f64 = 45.0;
const SENSOR_MM: f64 = 36.0;
/// A little under half of the lens's field of view.
const FRAMING_DEGREES: f64 = 20.0;
/// The subject's bounding sphere is framed as if it were this much larger.
const MARGIN: f64 = 1.15;
const LEAST_RADIUS: f64 = 0.01;
const EYE: DVec3 = DVec3::new(0.0, 0.0, 1.6);

/// Key, fill and rim: offset in radii, watts at a radius of one metre, diameter in radii.
/// Much brighter, and red paint comes out pink and white loses its form.
const LIGHTS: [(DVec3, f64, f64); 3] = [
    (DVec3::new(2.0, -3.0, 3.0), 240.0, 3.0),
    (DVec3::new(-3.0, -1.0, 1.0), 90.0, 2.0),
    (DVec3::new(0.0, 3.0, 2.0), 260.0, 2.0),
];
const BACKDROP: Backdrop = Backdrop { color: [0.18, 0.20, 0.25, 1.0], strength: 0.35 };
const CLAY: Clay = Clay { color: [0.45, 0.47, 0.51, 1.0], roughness: 0.65 };

/// Everything about a picture that the worker needs to be told.
#[derive(Debug, Serialize)]
pub(crate) struct Shot {
    pub(crate) path: PathBuf,
    width: u32,
    height: u32,
    pub(crate) border: Option<Border>,
    cycles: Cycles,
    hide: Vec<String>,
    reveal: Vec<String>,
    camera: Camera,
    studio: Option<Studio>,
    clay: Option<Clay>,
    #[serde(skip)]
    options: RenderOptions,
    #[serde(skip)]
    framed: Vec<String>,
    #[serde(skip)]
    eye: DVec3,
}

/// Named as in Blender.
#[derive(Debug, Serialize)]
struct Cycles {
    samples: u32,
    adaptive_threshold: f64,
    adaptive_min_samples: u32,
    use_light_tree: bool,
    denoising_prefilter: &'static str,
    denoising_quality: &'static str,
}

#[derive(Debug, Serialize)]
struct Camera {
    /// The scene's camera to copy.
    authored: Option<String>,
    /// `None` keeps the authored one.
    pose: Option<Pose>,
    settings: CameraSettings,
}

/// Named as in Blender. `None` keeps the authored value.
#[derive(Debug, Serialize)]
struct CameraSettings {
    r#type: &'static str,
    panorama_type: &'static str,
    lens: Option<f64>,
    ortho_scale: f64,
    clip_start: f64,
    clip_end: f64,
}

#[derive(Debug, Serialize)]
struct Pose {
    position: [f64; 3],
    /// XYZ, in radians.
    euler: [f64; 3],
}

#[derive(Debug, Serialize)]
struct Studio {
    backdrop: Backdrop,
    lights: [Light; 3],
}

#[derive(Debug, Serialize)]
struct Light {
    pose: Pose,
    watts: f64,
    diameter: f64,
}

/// The inputs of a Background node.
#[derive(Debug, Serialize)]
#[serde(rename_all = "PascalCase")]
struct Backdrop {
    color: [f64; 4],
    strength: f64,
}

/// The inputs of a Principled BSDF node.
#[derive(Debug, Serialize)]
#[serde(rename_all = "PascalCase")]
struct Clay {
    #[serde(rename = "Base Color")]
    color: [f64; 4],
    roughness: f64,
}

impl Shot {
    /// Plans a picture of `scene` to be saved at `path`, or says what is wrong with `options`.
    /// `spills` says that something may show outside the bounds of its objects.
    pub(crate) fn plan(
        options: Value,
        scene: &[Surveyed],
        spills: bool,
        path: PathBuf,
    ) -> Result<Self, String> {
        let options: RenderOptions =
            serde_path_to_error::deserialize(options).map_err(|error| error.to_string())?;
        options.check().map_err(|conflict| format!("{}: {conflict}", conflict.option))?;

        let subjects = subjects(&options, scene)?;
        let (centre, radius) = match bounding_sphere(&subjects) {
            Some(sphere) => sphere,
            None if options.is_panorama() => (EYE, LEAST_RADIUS),
            None if options.objects.is_some() => {
                return Err("objects: these have no geometry to frame. Name the children of an \
                            empty, and objects whose collection is not excluded or hidden."
                    .into());
            }
            None => return Err("there is nothing to render: no visible object has geometry".into()),
        };
        let cameras = scene.iter().filter(|object| object.kind == "CAMERA");
        let authored = options.camera.as_ref().map(|it| find("camera", it, cameras)).transpose()?;
        let (eye, target, azimuth) = viewpoint(&options, centre, radius);
        let moved = options.position.is_some()
            || options.look_at.is_some()
            || (!options.is_panorama() && (options.orbit.is_some() || options.distance.is_some()));
        let kept = authored.filter(|_| !moved);
        let eye = kept.map_or(eye, |camera| camera.position.into());
        if kept.is_none() && eye.distance(target) < 1e-6 {
            return Err("position: the camera is at the very point that it looks at".into());
        }

        let studio = options.style() != RenderStyle::Scene;
        let hidden = |object: &&Surveyed| match object.kind.as_str() {
            "LIGHT" => studio,
            "CAMERA" => false,
            _ => options.objects.is_some() && !subjects.iter().any(|it| it.name == object.name),
        };
        let [width, height] = options.dimensions();
        let pose = kept.is_none().then(|| Pose::aimed(eye, target, azimuth));
        let ortho_scale = 2.0 * MARGIN * radius;
        // Only the studio's backdrop is plain, and only our own camera's view is known.
        let known = pose.as_ref().filter(|_| studio && !spills && authored.is_none());
        let border = known.and_then(|pose| {
            let is_flat = options.projection == Some(RenderProjection::Orthographic);
            Border::around(boxes(&subjects), pose.projection(is_flat.then_some(ortho_scale)))
        });
        Ok(Self {
            path,
            width,
            height,
            border,
            cycles: Cycles::for_options(&options),
            hide: names(scene.iter().filter(|object| object.shown).filter(hidden)),
            reveal: names(subjects.iter().copied().filter(|object| !object.shown)),
            camera: Camera {
                authored: authored.map(|camera| camera.name.clone()),
                pose,
                settings: CameraSettings {
                    r#type: match options.projection.unwrap_or_default() {
                        RenderProjection::Perspective => "PERSP",
                        RenderProjection::Orthographic => "ORTHO",
                        RenderProjection::Equirectangular => "PANO",
                    },
                    panorama_type: "EQUIRECTANGULAR",
                    lens: kept.is_none().then_some(LENS_MM),
                    ortho_scale,
                    clip_start: 0.001,
                    clip_end: (eye.distance(centre) + 4.0 * radius).max(100.0),
                },
            },
            studio: studio.then(|| Studio::around(target, radius)),
            clay: (options.style() == RenderStyle::Clay).then_some(CLAY),
            framed: names(subjects.into_iter()),
            options,
            eye,
        })
    }

    /// Describes the finished picture, listing at most `listed` of the objects that it framed.
    pub(crate) fn record(mut self, jpeg: &[u8], revision: u64, listed: usize) -> RenderRecord {
        self.framed.truncate(listed);
        RenderRecord {
            render_id: random_id(),
            source_revision: revision,
            source: "blender-render".into(),
            engine: "Cycles on the CPU".into(),
            style: self.options.style(),
            projection: self.options.projection.unwrap_or_default(),
            width: self.width,
            height: self.height,
            size: self.width,
            objects: self.framed,
            camera_position: self.eye.to_array().map(|metres| (metres * 1e6).round() / 1e6),
            coordinates: "Blender's: metres, Z up".into(),
            captured_at: now(),
            bytes: jpeg.len() as u64,
            sha256: digest(jpeg),
        }
    }
}

impl Cycles {
    /// The denoiser hides what these save on sampling.
    fn for_options(options: &RenderOptions) -> Self {
        let is_draft = options.quality == Some(RenderQuality::Draft);
        let denoising_quality = match is_draft {
            // The quicker denoisers can darken the edges, which in a sky would show as a seam.
            _ if options.is_panorama() => "HIGH",
            true => "FAST",
            false => "BALANCED",
        };
        Self {
            samples: options.samples(),
            adaptive_threshold: 0.1,
            adaptive_min_samples: options.samples() / 4,
            use_light_tree: !is_draft,
            denoising_prefilter: "FAST",
            denoising_quality,
        }
    }
}

impl Pose {
    /// Where a camera in this pose shows a point, from −1 to 1, unless that is behind it.
    fn projection(&self, ortho_scale: Option<f64>) -> impl Fn(DVec3) -> Option<DVec2> {
        let [pitch, roll, yaw] = self.euler;
        let turn = DQuat::from_euler(glam::EulerRot::ZYX, yaw, roll, pitch).inverse();
        move |point| {
            let seen = turn * (point - DVec3::from(self.position));
            let width = ortho_scale.unwrap_or(-seen.z * SENSOR_MM / LENS_MM);
            (seen.z < 0.0).then(|| seen.truncate() * 2.0 / width)
        }
    }

    /// Points an object's −Z axis at `target`, with no roll. `azimuth` decides which way is up in
    /// the picture when the view is vertical.
    fn aimed(eye: DVec3, target: DVec3, azimuth: f64) -> Self {
        let back = (eye - target).normalize();
        let level = back.truncate().length();
        let yaw = if level < 1e-9 { azimuth } else { back.x.atan2(-back.y) };
        Self { position: eye.into(), euler: [level.atan2(back.z), 0.0, yaw] }
    }
}

impl Studio {
    /// Power grows with the square of the distance, so a ring and a castle are lit alike.
    fn around(target: DVec3, radius: f64) -> Self {
        let lights = LIGHTS.map(|(offset, watts, diameter)| Light {
            pose: Pose::aimed(target + offset * radius, target, 0.0),
            watts: watts * radius * radius,
            diameter: diameter * radius,
        });
        Self { backdrop: BACKDROP, lights }
    }
}

/// The camera's position, the point that it looks at, and its azimuth in radians.
fn viewpoint(options: &RenderOptions, centre: DVec3, radius: f64) -> (DVec3, DVec3, f64) {
    let vector = |point: Point| DVec3::from(point.map(Number::get));
    let (position, look_at) = (options.position.map(vector), options.look_at.map(vector));
    if options.is_panorama() {
        let eye = position.unwrap_or(EYE);
        return (eye, look_at.unwrap_or(eye + DVec3::Y), 0.0);
    }
    let target = look_at.unwrap_or(centre);
    if let Some(eye) = position {
        return (eye, target, 0.0);
    }
    let orbit = options.orbit.map_or(ORBIT_DEGREES, |Orbit(around, up)| [around.get(), up.get()]);
    let [azimuth, elevation] = orbit.map(f64::to_radians);
    let fitting = MARGIN * radius / FRAMING_DEGREES.to_radians().sin();
    let level = DVec3::new(azimuth.sin(), -azimuth.cos(), 0.0);
    let back = level * elevation.cos() + DVec3::Z * elevation.sin();
    (target + back * options.distance.map_or(fitting, Number::get), target, azimuth)
}

fn subjects<'a>(options: &RenderOptions, all: &'a [Surveyed]) -> Result<Vec<&'a Surveyed>, String> {
    match &options.objects {
        Some(names) => names.iter().map(|name| find("objects", name, all.iter())).collect(),
        None => Ok(all.iter().filter(|object| object.shown && object.bounds.is_some()).collect()),
    }
}

fn find<'a>(
    option: &str,
    name: &str,
    among: impl Iterator<Item = &'a Surveyed> + Clone,
) -> Result<&'a Surveyed, String> {
    among.clone().find(|object| object.name == name).ok_or_else(|| {
        let choices = alternatives(name, among.map(|object| object.name.as_str()));
        format!("{option}: the scene has none named {name:?}.{choices}")
    })
}

fn boxes(objects: &[&Surveyed]) -> impl Iterator<Item = [DVec3; 2]> {
    objects.iter().filter_map(|object| Some(object.bounds?.map(DVec3::from)))
}

fn bounding_sphere(objects: &[&Surveyed]) -> Option<(DVec3, f64)> {
    let [least, greatest] = boxes(objects).reduce(|[a, b], [c, d]| [a.min(c), b.max(d)])?;
    Some((least.midpoint(greatest), (least.distance(greatest) / 2.0).max(LEAST_RADIUS)))
}

fn names<'a>(objects: impl Iterator<Item = &'a Surveyed>) -> Vec<String> {
    objects.map(|object| object.name.clone()).collect()
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn every_orbit_frames_the_whole_subject_with_a_level_horizon(
            azimuth in -720.0..720.0_f64,
            elevation in prop_oneof![Just(90.0), Just(-90.0), -90.0..90.0_f64],
            least in prop::array::uniform3(-100.0..100.0_f64),
            size in prop::array::uniform3(0.0..50.0_f64),
        ) {
            let bounds = [least, (DVec3::from(least) + DVec3::from(size)).into()];
            let (name, kind) = ("Box".into(), "MESH".into());
            let scene = [Surveyed { name, kind, shown: true, position: least, bounds: Some(bounds) }];
            let shot = Shot::plan(json!({"orbit": [azimuth, elevation]}), &scene, false, "".into()).unwrap();

            let Pose { position, euler: [pitch, roll, yaw] } = shot.camera.pose.unwrap();
            let turn = DQuat::from_euler(glam::EulerRot::ZYX, yaw, roll, pitch);
            let right = DQuat::from_rotation_z(azimuth.to_radians()) * DVec3::X;
            prop_assert!((turn * DVec3::X).abs_diff_eq(right, 1e-6));
            for corner in bounds {
                let seen = turn.inverse() * (DVec3::from(corner) - DVec3::from(position));
                prop_assert!(seen.truncate().abs().max_element() < -seen.z * 18.0 / LENS_MM);
            }
        }
    }
}
