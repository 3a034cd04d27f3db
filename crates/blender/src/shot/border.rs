//! Leaves the plain backdrop around a subject unrendered, and paints it in afterwards.

use std::{io, path::Path};

use glam::{DVec2, DVec3};
use image::{Rgb, RgbImage, codecs::jpeg::JpegEncoder};
use serde::Serialize;

/// Backdrop that is rendered on each side of the subject, as a share of the picture. The denoiser
/// needs some, and it is where the backdrop's colour is read.
const PADDING: f64 = 0.025;
const JPEG_QUALITY: u8 = 90;

/// The part of a picture that is rendered, from 0 to 1, rightwards and upwards. Named as in Blender.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Border {
    min_x: f64,
    min_y: f64,
    max_x: f64,
    max_y: f64,
}

impl Border {
    /// Around `boxes` as `project` shows them, from −1 to 1. `None` if it cannot show a corner, or
    /// if nothing would be saved.
    pub(super) fn around(
        boxes: impl Iterator<Item = [DVec3; 2]>,
        project: impl Fn(DVec3) -> Option<DVec2>,
    ) -> Option<Self> {
        let (mut min, mut max) = (DVec2::MAX, DVec2::MIN);
        for [least, greatest] in boxes {
            for corner in 0..8 {
                let choice = glam::BVec3::new(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0);
                let point = project(DVec3::select(choice, greatest, least))? / 2.0 + 0.5;
                (min, max) = (min.min(point), max.max(point));
            }
        }
        // A side is left out only if there is room for all of its padding.
        let [min, max] = [min - PADDING, max + PADDING].map(|it| it.clamp(DVec2::ZERO, DVec2::ONE));
        let size = max - min;
        let is_worthwhile = size.min_element() >= 2.0 * PADDING && size.element_product() < 0.95;
        is_worthwhile.then_some(Self { min_x: min.x, min_y: min.y, max_x: max.x, max_y: max.y })
    }

    fn fill_outside(self, picture: &mut RgbImage) {
        let (width, height) = picture.dimensions();
        // Blender rounds the border its own way, so its outermost pixels are not relied on.
        let inset = 2.0 / f64::from(width);
        let low = |share: f64, size| {
            if share > 0.0 { ((share + inset) * f64::from(size)) as u32 } else { 0 }
        };
        let (left, right) = (low(self.min_x, width), width - low(1.0 - self.max_x, width));
        let (top, bottom) = (low(1.0 - self.max_y, height), height - low(self.min_y, height));

        let rows = [(top > 0, top), (bottom < height, bottom - 1)];
        let columns = [(left > 0, left), (right < width, right - 1)];
        let cut =
            |sides: [(bool, u32); 2]| sides.into_iter().filter_map(|(cut, at)| cut.then_some(at));
        let edge = cut(rows).flat_map(|y| (left..right).map(move |x| (x, y)));
        let edge = edge.chain(cut(columns).flat_map(|x| (top..bottom).map(move |y| (x, y))));
        let mut edge: Vec<_> = edge.map(|at| picture[at].0).collect();
        let backdrop = Rgb([0, 1, 2].map(|channel| {
            edge.sort_unstable_by_key(|pixel| pixel[channel]);
            edge.get(edge.len() / 2).map_or(0, |pixel| pixel[channel])
        }));
        for (x, y, pixel) in picture.enumerate_pixels_mut() {
            if !((left..right).contains(&x) && (top..bottom).contains(&y)) {
                *pixel = backdrop;
            }
        }
    }
}

/// The JPEG of a picture that Blender has saved. Blocks.
pub(crate) fn develop(png: &Path, border: Option<Border>) -> io::Result<Vec<u8>> {
    let mut picture = image::open(png).map_err(io::Error::other)?.into_rgb8();
    border.into_iter().for_each(|border| border.fill_outside(&mut picture));
    let mut jpeg = Vec::new();
    let encoder = JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY);
    picture.write_with_encoder(encoder).map_err(io::Error::other)?;
    Ok(jpeg)
}
