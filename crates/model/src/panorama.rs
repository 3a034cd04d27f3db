//! Pictures of every direction.

use std::f32::consts::{PI, TAU};
use std::fmt;
use std::io::Cursor;

use glam::{Vec2, Vec3, Vec3A};
use image::{DynamicImage, ImageDecoder, ImageReader};

use crate::limits::{PANORAMA_BYTES, PANORAMA_WIDTH};
use crate::{Encoding, PanoramaError};

/// A wider picture is halved as it is read, which keeps the largest within 100 MiB.
const KEPT_WIDTH: usize = 4096;
/// Brighter than any sun, yet safe to sum.
const BRIGHTEST: f32 = 1e6;

/// An equirectangular picture in linear light. Its middle lies towards +X, and +Z is a quarter of
/// its width to the right of that.
#[derive(Clone)]
pub struct Panorama {
    width: usize,
    height: usize,
    pixels: Vec<Vec3>,
    high_range: bool,
}

impl Panorama {
    /// Decodes a JPEG, PNG, WebP, Radiance HDR or OpenEXR file, whichever the bytes are.
    pub fn decode(bytes: &[u8]) -> Result<Self, PanoramaError> {
        if bytes.len() > PANORAMA_BYTES {
            return Err(PanoramaError::FileSize(bytes.len()));
        }
        let reader =
            ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(unreadable)?;
        let decoder = reader.into_decoder().map_err(unreadable)?;
        let (width, height) = decoder.dimensions();
        if width > PANORAMA_WIDTH || height > PANORAMA_WIDTH / 2 {
            return Err(PanoramaError::TooLarge(width, height));
        }
        if width.min(height) == 0 || width.abs_diff(2 * height) > 2 {
            return Err(PanoramaError::Shape(width, height));
        }
        let size = [width as usize, height as usize];
        let held = |rgb: &[f32]| {
            Vec3::from_slice(rgb).map(|it| if it > 0.0 { it.min(BRIGHTEST) } else { 0.0 })
        };
        Ok(match DynamicImage::from_decoder(decoder).map_err(unreadable)? {
            DynamicImage::ImageRgb32F(it) => {
                Self::averaged(size, KEPT_WIDTH, true, |x, y| held(&it[(x as u32, y as u32)].0))
            }
            DynamicImage::ImageRgba32F(it) => {
                Self::averaged(size, KEPT_WIDTH, true, |x, y| held(&it[(x as u32, y as u32)].0))
            }
            image => {
                let (it, decode) = (image.into_rgba8(), Encoding::Srgb.decoder());
                let pixel = |x, y| decode(it[(x as u32, y as u32)]).truncate();
                Self::averaged(size, KEPT_WIDTH, false, pixel)
            }
        })
    }

    /// Samples `radiance`, the linear light seen along a unit direction, on `rows` rows.
    pub fn from_fn(rows: u16, radiance: impl Fn(Vec3) -> Vec3) -> Self {
        let height = usize::from(rows.max(1));
        Self::averaged([2 * height, height], usize::MAX, true, |x, y| {
            let angle = |pixel: usize| (pixel as f32 + 0.5) * PI / height as f32;
            let (around, down) = (-Vec2::from_angle(angle(x)), Vec2::from_angle(angle(y)));
            radiance(Vec3::new(around.x * down.y, down.x, around.y * down.y))
        })
    }

    /// A copy at most `width` pixels wide that gives the same light, however small its sun.
    #[must_use]
    pub fn reduced(&self, width: usize) -> Self {
        let pixel = |x, y| self.pixels[y * self.width + x];
        Self::averaged([self.width, self.height], width.max(1), self.high_range, pixel)
    }

    /// Pixels around the horizon.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Whether it holds light as measured, which needs tone mapping, rather than screen colours.
    pub fn is_high_range(&self) -> bool {
        self.high_range
    }

    /// The light seen along a unit direction.
    #[inline]
    pub fn radiance(&self, direction: Vec3A) -> Vec3A {
        let (width, height) = (self.width as f32, self.height as f32);
        // A whole turn further on, so that the seam needs no negative column.
        let x = (direction.z.atan2(direction.x) / TAU + 1.5) * width - 0.5;
        let y = (direction.y.clamp(-1.0, 1.0).acos() / PI * height - 0.5).max(0.0);
        let (left, top) = (x as usize, y as usize);
        let row = |y: usize| {
            let pixels = &self.pixels[y.min(self.height - 1) * self.width..];
            let [a, b] = [left, left + 1].map(|x| Vec3A::from(pixels[x % self.width]));
            a.lerp(b, x - left as f32)
        };
        row(top).lerp(row(top + 1), y - top as f32)
    }

    /// Averages square blocks of a picture, as few pixels to each as leave it `widest` wide.
    fn averaged(
        [from_width, from_height]: [usize; 2],
        widest: usize,
        high_range: bool,
        pixel: impl Fn(usize, usize) -> Vec3,
    ) -> Self {
        let side = from_width.div_ceil(widest);
        let (width, height) = (from_width.div_ceil(side), from_height.div_ceil(side));
        let block = |index: usize| {
            let (left, top) = (index % width * side, index / width * side);
            let at = |i: usize| {
                pixel((left + i % side) % from_width, (top + i / side).min(from_height - 1))
            };
            (0..side * side).map(at).sum::<Vec3>() / (side * side) as f32
        };
        Self { width, height, pixels: (0..width * height).map(block).collect(), high_range }
    }
}

impl fmt::Debug for Panorama {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Panorama({}x{})", self.width, self.height)
    }
}

fn unreadable(reason: impl ToString) -> PanoramaError {
    PanoramaError::Unreadable(reason.to_string())
}
