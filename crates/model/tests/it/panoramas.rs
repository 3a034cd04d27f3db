use std::io::Cursor;

use image::{DynamicImage, ImageFormat, Rgb, Rgb32FImage};
use ngram_model::glam::{Vec3, Vec3A};
use ngram_model::{Panorama, PanoramaError};

/// Dark, but for a band of 4 in the middle of its width.
fn file(width: u32, height: u32, format: ImageFormat) -> Vec<u8> {
    let pixel = |x: u32, _| Rgb([if x.abs_diff(width / 2) <= width / 8 { 4.0 } else { 0.0 }; 3]);
    let mut image = DynamicImage::from(Rgb32FImage::from_fn(width, height, pixel));
    if ![ImageFormat::Hdr, ImageFormat::OpenExr].contains(&format) {
        image = image.into_rgb8().into();
    }
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

#[test]
fn every_format_loads_with_its_middle_towards_x_and_fails_if_cut_short() {
    use ImageFormat::*;

    for (format, bright) in [(Jpeg, 1.0), (Png, 1.0), (WebP, 1.0), (Hdr, 4.0), (OpenExr, 4.0)] {
        let bytes = file(64, 32, format);
        let panorama = Panorama::decode(&bytes).unwrap();
        assert_eq!(panorama.is_high_range(), bright > 1.0);
        assert!((panorama.radiance(Vec3A::X).x - bright).abs() < 0.03, "{format:?}");
        assert!(panorama.radiance(Vec3A::NEG_X).x < 0.01, "{format:?}");
        assert!(matches!(Panorama::decode(&bytes[..40]), Err(PanoramaError::Unreadable(_))));
    }
}

#[test]
fn the_wrong_shape_or_size_is_refused_from_the_header() {
    let square = file(32, 32, ImageFormat::Png);
    assert_eq!(Panorama::decode(&square).unwrap_err(), PanoramaError::Shape(32, 32));
    let huge = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 8000 +X 16000\n";
    assert_eq!(Panorama::decode(huge).unwrap_err(), PanoramaError::TooLarge(16_000, 8000));
}

#[test]
fn a_direction_gives_back_what_was_sampled_there() {
    let panorama = Panorama::from_fn(64, |direction| direction).reduced(64);
    for direction in
        [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_ONE.normalize()]
    {
        assert!(panorama.radiance(direction.into()).abs_diff_eq(direction.into(), 0.06));
    }
}
