//! Finished pixels.

use jpeg_encoder::{ColorType, Encoder};
use rayon::prelude::*;

use crate::RenderError;

const JPEG_QUALITY: u8 = 88;

/// A rendered view, in sRGB.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) pixels: Vec<[u8; 3]>,
    pub(crate) named: Vec<String>,
}

impl Picture {
    pub(crate) fn new(width: u32, height: u32, pixels: Vec<[u8; 3]>) -> Self {
        Self { width, height, pixels, named: Vec::new() }
    }

    /// Pixels across.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Pixels down.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Red, green and blue, row by row from the top left.
    pub fn pixels(&self) -> &[[u8; 3]] {
        &self.pixels
    }

    /// The names of a [`Legend`](crate::Legend) that are written on it, the largest thing's first.
    pub fn named(&self) -> &[String] {
        &self.named
    }

    /// Encodes several side by side, as [`to_jpeg`](Self::to_jpeg) does.
    pub fn to_jpegs(pictures: &[Self]) -> Result<Vec<Vec<u8>>, RenderError> {
        pictures.par_iter().map(Self::to_jpeg).collect()
    }

    /// Encodes it as a JPEG of quality 88.
    pub fn to_jpeg(&self) -> Result<Vec<u8>, RenderError> {
        let mut jpeg = Vec::new();
        Encoder::new(&mut jpeg, JPEG_QUALITY)
            .encode(
                self.pixels.as_flattened(),
                self.width as u16,
                self.height as u16,
                ColorType::Rgb,
            )
            .map_err(|error| RenderError::Jpeg(error.to_string()))?;
        Ok(jpeg)
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Picture({}x{})", self.width, self.height)
    }
}
