//! Fits pictures into the sizes that clients and model providers accept.

use std::{borrow::Cow, io::Cursor};

use image::{DynamicImage, ImageReader, Limits, imageops::FilterType};
use jpeg_encoder::{ColorType, Encoder};
use ngram_tools::{Image, ImageFormat};

/// Providers shrink or refuse a picture with a longer side than this.
const LONGEST_SIDE: u32 = 1_568;
/// A picture is left out rather than made smaller than this.
const SHORTEST_SIDE: u32 = 64;
/// The longest side of a picture that is decoded at all.
const LONGEST_SOURCE_SIDE: u32 = 16_384;
const JPEG_QUALITY: u8 = 85;
/// The grey that shows through transparent pixels, against which both light and dark stand out.
const BACKDROP: u16 = 128;

/// A picture that fits.
pub(crate) struct Fitted<'a> {
    pub(crate) bytes: Cow<'a, [u8]>,
    pub(crate) format: ImageFormat,
    /// What was done to it, to append to its label.
    pub(crate) note: String,
}

/// Why a picture cannot be shown.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Unfit {
    #[error("it is damaged, too large to open, or not a JPEG, PNG or WebP")]
    Unreadable,
    #[error("there is no room for it; ask for fewer pictures")]
    NoRoom,
}

/// Fits `images` into `room` bytes together, and keeps their order.
///
/// Each may take an equal share of what is left. The smallest go first, so that what they do not
/// use passes to the others, and pictures that fit as they are stay as they are.
pub(crate) fn fit(images: &[Image], mut room: usize) -> Vec<Result<Fitted<'_>, Unfit>> {
    let mut by_size: Vec<_> = images.iter().map(|image| &image.bytes[..]).enumerate().collect();
    by_size.sort_by_key(|(_, bytes)| bytes.len());
    let mut fitted = Vec::new();
    for (index, bytes) in by_size {
        let picture = fit_one(bytes, room / (images.len() - fitted.len()));
        room -= picture.as_ref().map_or(0, |picture| picture.bytes.len());
        fitted.push((index, picture));
    }
    fitted.sort_by_key(|(index, _)| *index);
    fitted.into_iter().map(|(_, picture)| picture).collect()
}

fn fit_one(bytes: &[u8], room: usize) -> Result<Fitted<'_>, Unfit> {
    // A provider refuses a whole conversation over one wrong media type, so the bytes decide.
    let format = ImageFormat::of(bytes).ok_or(Unfit::Unreadable)?;
    let (width, height) = reader(bytes)?.into_dimensions().or(Err(Unfit::Unreadable))?;
    let full_side = width.max(height);
    if full_side <= LONGEST_SIDE && bytes.len() <= room {
        return Ok(Fitted { bytes: bytes.into(), format, note: String::new() });
    }

    let mut picture = opaque(reader(bytes)?.decode().or(Err(Unfit::Unreadable))?);
    let mut side = full_side.min(LONGEST_SIDE);
    loop {
        picture = picture.resize(side, side, FilterType::Triangle);
        let jpeg = jpeg(&picture)?;
        if jpeg.len() <= room {
            let resized = (side < full_side).then(|| {
                format!(" ({width}x{height}, shown at {}x{})", picture.width(), picture.height())
            });
            let note = resized.unwrap_or_default();
            return Ok(Fitted { bytes: jpeg.into(), format: ImageFormat::Jpeg, note });
        }
        // Bytes go roughly with area. Aiming a little low saves a further round.
        side = (f64::from(side) * (room as f64 / jpeg.len() as f64).sqrt() * 0.95) as u32;
        if side < SHORTEST_SIDE {
            return Err(Unfit::NoRoom);
        }
    }
}

fn reader(bytes: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>, Unfit> {
    let mut limits = Limits::default();
    limits.max_image_width = Some(LONGEST_SOURCE_SIDE);
    limits.max_image_height = Some(LONGEST_SOURCE_SIDE);
    let mut reader =
        ImageReader::new(Cursor::new(bytes)).with_guessed_format().or(Err(Unfit::Unreadable))?;
    reader.limits(limits);
    Ok(reader)
}

/// `picture` as 8-bit RGB, over the backdrop.
fn opaque(mut picture: DynamicImage) -> DynamicImage {
    if picture.has_alpha() {
        let mut pixels = picture.into_rgba8();
        for [color @ .., alpha] in pixels.as_chunks_mut::<4>().0 {
            let alpha = u16::from(*alpha);
            *color = color.map(|c| ((u16::from(c) * alpha + BACKDROP * (255 - alpha)) / 255) as u8);
        }
        picture = pixels.into();
    }
    picture.into_rgb8().into()
}

fn jpeg(picture: &DynamicImage) -> Result<Vec<u8>, Unfit> {
    let (width, height, mut jpeg) = (picture.width() as u16, picture.height() as u16, Vec::new());
    let encoder = Encoder::new(&mut jpeg, JPEG_QUALITY);
    encoder.encode(picture.as_bytes(), width, height, ColorType::Rgb).or(Err(Unfit::Unreadable))?;
    Ok(jpeg)
}
