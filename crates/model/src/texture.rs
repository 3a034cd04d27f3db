//! An image laid on a surface, and how it is sampled.

use std::sync::Arc;

use glam::{Affine2, Vec2, Vec4};

use crate::{Encoding, Image};

/// What lies beyond a texture's edge.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wrap {
    /// The edge's own colour.
    Clamp,
    /// The image again.
    Repeat,
    /// The image again, flipped each time.
    Mirror,
}

impl Wrap {
    #[inline]
    fn apply(self, texel: i64, size: u32) -> u32 {
        let size = i64::from(size);
        let wrapped = match self {
            _ if (0..size).contains(&texel) => texel,
            Self::Clamp => texel.clamp(0, size - 1),
            Self::Repeat => texel.rem_euclid(size),
            Self::Mirror => {
                let folded = texel.rem_euclid(2 * size);
                folded.min(2 * size - 1 - folded)
            }
        };
        wrapped as u32
    }
}

/// The patch of texture coordinates that one pixel covers.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Footprint {
    /// The middle.
    pub uv: Vec2,
    /// The change from one pixel to the next, across and down.
    pub steps: [Vec2; 2],
}

/// An image and how it lies on a surface.
#[derive(Debug, Clone)]
pub struct Texture {
    /// The pixels.
    pub image: Arc<Image>,
    /// Whether it follows the mesh's second set of coordinates.
    pub second_uvs: bool,
    /// Applied to the coordinates first.
    pub transform: Affine2,
    /// Across and down.
    pub wrap: [Wrap; 2],
    /// Whether pixels stay square when enlarged.
    pub pixelated: bool,
}

impl Texture {
    /// The whole image, once, smoothly filtered.
    pub fn new(image: Arc<Image>) -> Self {
        let (transform, wrap) = (Affine2::IDENTITY, [Wrap::Clamp; 2]);
        Self { image, second_uvs: false, transform, wrap, pixelated: false }
    }

    /// The linear RGBA value over `footprint`, filtered between mipmaps.
    pub fn sample(&self, footprint: Footprint, encoding: Encoding) -> Vec4 {
        let uv = self.transform.transform_point2(footprint.uv);
        let size = Vec2::new(self.image.width() as f32, self.image.height() as f32);
        let [across, down] =
            footprint.steps.map(|step| (self.transform.matrix2 * step * size).length_squared());
        let lod = (across.max(down).log2() / 2.0).min(32.0);
        if lod <= 0.0 {
            return self.sample_level(uv, 0, self.pixelated, encoding);
        }
        let level = lod as usize;
        let [fine, coarse] = [level, level + 1].map(|l| self.sample_level(uv, l, false, encoding));
        fine.lerp(coarse, lod - level as f32)
    }

    fn sample_level(&self, uv: Vec2, level: usize, nearest: bool, encoding: Encoding) -> Vec4 {
        let pixels = self.image.level(level, encoding);
        let axis = |coordinate: f32, size: u32, wrap: Wrap| {
            let at = coordinate * size as f32 - 0.5;
            let low = i64::from(at as i32) - i64::from(at < 0.0);
            let share = (at - low as f32).clamp(0.0, 1.0);
            (
                wrap.apply(low, size),
                wrap.apply(low + 1, size),
                if nearest { share.round() } else { share },
            )
        };
        let (left, right, across) = axis(uv.x, pixels.width(), self.wrap[0]);
        let (top, bottom, down) = axis(uv.y, pixels.height(), self.wrap[1]);
        let decode = encoding.decoder();
        let row = |y| decode(pixels[(left, y)]).lerp(decode(pixels[(right, y)]), across);
        row(top).lerp(row(bottom), down)
    }
}
