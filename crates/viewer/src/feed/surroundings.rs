//! A world's environment for the page: the very rig that captures use, with its sky and its
//! reflections baked into pictures.

use std::{
    f32::consts::{PI, TAU},
    io::Cursor,
    sync::{Arc, Weak},
};

use image::{
    DynamicImage, Rgb, Rgb32FImage, RgbImage,
    codecs::{hdr::HdrEncoder, jpeg::JpegEncoder},
};
use ngram_model::{
    Panorama,
    glam::{Vec3, Vec3A},
};
use ngram_protocol::environment::Environment;
use ngram_render::{Backdrop, Falloff, Rig};
use ngram_scenery::environment;
use parking_lot::Mutex;

use crate::{
    blobs::{Blobs, File},
    wire::{Fog, Sun, Surroundings},
};

/// About as fine as what a capture's surfaces reflect.
const REFLECTION_SIDE: u32 = 64;
/// The middle of each face of a cube map, and its way across and down. three.js mirrors X.
const FACES: [[Vec3A; 3]; 6] = [
    [Vec3A::NEG_X, Vec3A::NEG_Z, Vec3A::NEG_Y],
    [Vec3A::X, Vec3A::Z, Vec3A::NEG_Y],
    [Vec3A::Y, Vec3A::NEG_X, Vec3A::Z],
    [Vec3A::NEG_Y, Vec3A::NEG_X, Vec3A::NEG_Z],
    [Vec3A::Z, Vec3A::NEG_X, Vec3A::NEG_Y],
    [Vec3A::NEG_Z, Vec3A::X, Vec3A::NEG_Y],
];
const SKY_QUALITY: u8 = 92;

/// Bakes an environment once, however many pages show it.
#[derive(Default)]
pub(crate) struct Bakery(Mutex<Weak<Baked>>);

pub(super) struct Baked {
    pub(super) surroundings: Surroundings,
    environment: Environment,
    panorama: Option<Arc<Panorama>>,
    _files: [Option<Arc<File>>; 2],
}

impl Bakery {
    /// Blocks, for a few tenths of a second if there is a sky.
    pub(super) fn bake(
        &self,
        environment: Environment,
        panorama: Option<Arc<Panorama>>,
        blobs: &Blobs,
    ) -> Arc<Baked> {
        let mut latest = self.0.lock();
        let address = |it: &Option<Arc<Panorama>>| it.as_ref().map(Arc::as_ptr);
        let fits = |it: &Arc<Baked>| {
            it.environment == environment && address(&it.panorama) == address(&panorama)
        };
        let baked = latest
            .upgrade()
            .filter(fits)
            .unwrap_or_else(|| Arc::new(Baked::new(environment, panorama, blobs)));
        *latest = Arc::downgrade(&baked);
        baked
    }
}

impl Baked {
    fn new(environment: Environment, panorama: Option<Arc<Panorama>>, blobs: &Blobs) -> Self {
        let rig = environment::rig(&environment, panorama.as_ref());
        let files = [reflections(&rig), sky(&rig)].map(|bytes| bytes.map(File::new));
        let [reflections, sky] = files.each_ref().map(|file| Some(blobs.list(file.as_ref()?)));
        let suns = rig.directional.iter().map(|it| Sun {
            direction: it.direction.normalize_or(Vec3::Y).into(),
            light: (it.color * it.intensity).into(),
            shadows: it.shadows,
        });
        let fog = rig.fog.map(|fog| match fog.falloff {
            Falloff::Exponential { density } => {
                Fog::Exponential { color: fog.color.into(), density }
            }
            Falloff::Linear { near, far } => Fog::Linear { color: fog.color.into(), near, far },
        });
        let surroundings = Surroundings {
            suns: suns.collect(),
            above: (rig.hemisphere.sky * rig.hemisphere.intensity).into(),
            below: (rig.hemisphere.ground * rig.hemisphere.intensity).into(),
            ambient: rig.ambient.into(),
            reflections,
            reflection_intensity: rig.environment_intensity,
            backdrop: match rig.backdrop {
                Backdrop::Radial { center, edge } => [center.into(), edge.into()],
                Backdrop::Flat(color) => [color.into(); 2],
                _ => Default::default(),
            },
            sky,
            fog,
            exposure: rig.exposure,
            ground: environment::shows_ground(&environment),
            passthrough: environment::effective(&environment).passthrough,
        };
        Self { surroundings, environment, panorama, _files: files }
    }
}

/// Blurring it in the page would take seconds on a machine without a GPU.
fn reflections(rig: &Rig) -> Option<Vec<u8>> {
    let light = rig.environment.as_ref()?;
    let roughest = REFLECTION_SIDE.ilog2() - 2;
    let mut pixels = Vec::new();
    for level in 0..=roughest + 1 {
        let side = REFLECTION_SIDE >> level;
        let roughness = 1.0 - (1.0 - level as f32 / roughest as f32).max(0.0).sqrt();
        let offset = |pixel: u32| (2 * (pixel % side) + 1) as f32 / side as f32 - 1.0;
        for [middle, across, down] in FACES {
            let towards = |pixel| middle + across * offset(pixel) + down * offset(pixel / side);
            pixels.extend(
                (0..side * side).flat_map(|it| light.radiance(towards(it), roughness).to_array()),
            );
        }
    }
    let rows = pixels.len().div_ceil(3 * REFLECTION_SIDE as usize);
    pixels.resize(3 * REFLECTION_SIDE as usize * rows, 0.0);
    let picture = Rgb32FImage::from_raw(REFLECTION_SIDE, rows as u32, pixels)?;
    let mut file = Cursor::new(Vec::new());
    DynamicImage::from(picture).write_with_encoder(HdrEncoder::new(&mut file)).ok()?;
    Some(file.into_inner())
}

fn sky(rig: &Rig) -> Option<Vec<u8>> {
    let sky = rig.sky.as_ref()?;
    let color = |towards| (sky.color(towards, rig.exposure) * 255.0).round().as_u8vec3().to_array();
    let mut file = Vec::new();
    JpegEncoder::new_with_quality(&mut file, SKY_QUALITY)
        .encode_image(&unroll(sky.width(), color))
        .ok()?;
    Some(file)
}

/// An equirectangular picture, with +X in its middle as three.js has it.
fn unroll(width: usize, color: impl Fn(Vec3A) -> [u8; 3]) -> RgbImage {
    let (width, height) = (width.max(2) as u32, width.max(2) as u32 / 2);
    RgbImage::from_fn(width, height, |x, y| {
        let (around, down) = ((x as f32 + 0.5) / width as f32, (y as f32 + 0.5) / height as f32);
        let ((across, ahead), (level, up)) =
            (((around - 0.5) * TAU).sin_cos(), (down * PI).sin_cos());
        Rgb(color(Vec3A::new(ahead * level, up, across * level)))
    })
}
