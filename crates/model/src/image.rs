//! Decoded pictures and their mipmaps.

use std::borrow::Cow;
use std::fmt;
use std::io::Cursor;
use std::sync::{LazyLock, OnceLock};

use glam::Vec4;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Rgba, RgbaImage};

use crate::digest::Memo;
use crate::error::Budget;
use crate::{Digest, LoadError, color};

/// A file that is this many bytes larger than its pixels is not worth keeping.
const FILE_OVERHEAD: usize = 1024;

/// What an image's colour bytes stand for. Alpha is always linear.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    /// Colours.
    Srgb,
    /// Data, such as normals or roughness.
    Linear,
}

impl Encoding {
    /// A function from a pixel to its linear value.
    #[inline]
    pub(crate) fn decoder(self) -> impl Fn(Rgba<u8>) -> Vec4 {
        static TABLES: LazyLock<[[f32; 256]; 2]> = LazyLock::new(|| {
            let linear = std::array::from_fn(|byte| byte as f32 / 255.0);
            [linear.map(color::to_linear), linear]
        });
        let table = &TABLES[self as usize];
        move |Rgba([r, g, b, a])| {
            let [r, g, b] = [r, g, b].map(|byte| table[usize::from(byte)]);
            Vec4::new(r, g, b, f32::from(a) * (1.0 / 255.0))
        }
    }

    /// A function from a linear value to its pixel.
    fn encoder(self) -> impl Fn(Vec4) -> Rgba<u8> {
        static SRGB: LazyLock<[u8; 4096]> = LazyLock::new(|| {
            std::array::from_fn(|step| (color::to_srgb(step as f32 / 4095.0) * 255.0 + 0.5) as u8)
        });
        let table = &*SRGB;
        move |value| {
            let mut bytes = (value * 255.0 + 0.5).to_array().map(|channel| channel as u8);
            if self == Self::Srgb {
                (0..3).for_each(|i| bytes[i] = table[(value[i] * 4095.0 + 0.5) as usize]);
            }
            Rgba(bytes)
        }
    }
}

/// RGBA pixels, at least one. Mipmaps are built when first needed.
pub struct Image {
    pixels: RgbaImage,
    mipmaps: [OnceLock<Vec<RgbaImage>>; 2],
    /// The file that it came from, if a browser would read the same pixels from that.
    source: Option<(ImageFormat, Box<[u8]>)>,
    digest: Memo,
}

impl Image {
    /// Wraps rows of RGBA bytes, top first, unless there are none or their number is wrong.
    pub fn from_rgba(width: u32, height: u32, bytes: Vec<u8>) -> Option<Self> {
        let pixels = RgbaImage::from_raw(width, height, bytes).filter(|_| width.min(height) > 0)?;
        Some(Self { pixels, mipmaps: Default::default(), source: None, digest: Memo::default() })
    }

    /// Decodes a PNG, JPEG or WebP, and turns it upright if it says that it is not.
    pub fn decode(bytes: &[u8]) -> Result<Self, LoadError> {
        Budget::for_file().spend(bytes.len(), 1)?;
        Self::decode_within(bytes, &mut Budget::for_textures(), true)
    }

    pub(crate) fn decode_within(
        bytes: &[u8],
        budget: &mut Budget,
        upright: bool,
    ) -> Result<Self, LoadError> {
        let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format();
        let reader = reader.map_err(unreadable)?;
        let format = reader.format();
        let mut decoder = reader.into_decoder().map_err(unreadable)?;
        let (width, height) = decoder.dimensions();
        budget.spend(width as usize, (height as usize).saturating_mul(4))?;
        let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
        let mut image = DynamicImage::from_decoder(decoder).map_err(unreadable)?;
        if upright {
            image.apply_orientation(orientation);
        }
        let image = Self::from_rgba(image.width(), image.height(), image.into_rgba8().into_raw())
            .ok_or_else(|| unreadable("it has no pixels"))?;
        let source = format.filter(|format| {
            matches!(format, ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)
                && orientation == Orientation::NoTransforms
                && bytes.len() <= image.pixels.len() + FILE_OVERHEAD
        });
        Ok(Self { source: source.map(|format| (format, bytes.into())), ..image })
    }

    /// A PNG, JPEG or WebP of these pixels, as a browser reads it when told to convert no colours.
    pub fn file(&self) -> Cow<'_, [u8]> {
        if let Some((_, bytes)) = &self.source {
            return Cow::Borrowed(bytes);
        }
        let mut png = Cursor::new(Vec::new());
        self.pixels.write_to(&mut png, ImageFormat::Png).expect("any pixels make a PNG in memory");
        Cow::Owned(png.into_inner())
    }

    /// The media type of [`file`](Self::file).
    pub fn media_type(&self) -> &'static str {
        self.source.as_ref().map_or(ImageFormat::Png, |(format, _)| *format).to_mime_type()
    }

    /// A name for the content, computed once.
    pub fn digest(&self) -> Digest {
        self.digest.get(|| match &self.source {
            Some((_, bytes)) => Digest::of(bytes),
            None => Digest::of_runs([&self.width().to_le_bytes()[..], &self.pixels]),
        })
    }

    /// Pixels across.
    #[inline]
    pub fn width(&self) -> u32 {
        self.pixels.width()
    }

    /// Pixels down.
    #[inline]
    pub fn height(&self) -> u32 {
        self.pixels.height()
    }

    /// Whether every pixel has full alpha.
    pub fn is_opaque(&self) -> bool {
        self.pixels.pixels().all(|pixel| pixel[3] == u8::MAX)
    }

    /// The image halved `level` times, or as often as it can be.
    #[inline]
    pub(crate) fn level(&self, level: usize, encoding: Encoding) -> &RgbaImage {
        if level == 0 {
            return &self.pixels;
        }
        let mipmaps = self.mipmaps[encoding as usize].get_or_init(|| {
            std::iter::successors(halved(&self.pixels, encoding), |last| halved(last, encoding))
                .collect()
        });
        mipmaps.get(level - 1).or(mipmaps.last()).unwrap_or(&self.pixels)
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({}x{})", self.width(), self.height())
    }
}

fn unreadable(reason: impl ToString) -> LoadError {
    LoadError::Image(reason.to_string())
}

fn halved(image: &RgbaImage, encoding: Encoding) -> Option<RgbaImage> {
    let (width, height) = image.dimensions();
    let (decode, encode) = (encoding.decoder(), encoding.encoder());
    let at = |x: u32, y: u32| decode(image[(x.min(width - 1), y.min(height - 1))]);
    (width.max(height) > 1).then(|| {
        RgbaImage::from_fn(width.div_ceil(2), height.div_ceil(2), |x, y| {
            let (x, y) = (x * 2, y * 2);
            encode((at(x, y) + at(x + 1, y) + at(x, y + 1) + at(x + 1, y + 1)) / 4.0)
        })
    })
}
