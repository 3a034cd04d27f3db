//! Finished pixels.

use jpeg_encoder::{ColorType, Encoder};

use crate::RenderError;

const JPEG_QUALITY: u8 = 88;

/// A rendered view, in sRGB.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) pixels: Vec<[u8; 3]>,
}

impl Picture {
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
