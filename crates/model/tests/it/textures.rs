//! Pictures, and how textures are sampled.

use image::ImageFormat;
use ngram_model::glam::Vec2;
use ngram_model::{Encoding, Footprint, Image, Model, Texture, Wrap};

use crate::assert_bounds;
use crate::builder::picture;

fn black_then_white() -> Texture {
    Texture::new(Image::from_rgba(2, 1, vec![0, 0, 0, 255, 255, 255, 255, 255]).unwrap().into())
}

#[test]
fn a_picture_is_an_unlit_plane_one_metre_wide() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP] {
        let model = Model::from_picture(&picture(format)).unwrap();
        assert_bounds(model.bounds(), [-0.5, -0.25, 0.0], [0.5, 0.25, 0.0]);
        assert!(model.parts()[0].material.unlit);
    }
}

#[test]
fn a_photo_taken_sideways_stands_upright() {
    let exif =
        b"\xff\xe1\0\x22Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let mut jpeg = picture(ImageFormat::Jpeg);
    jpeg.splice(2..2, *exif);
    assert_bounds(Model::from_picture(&jpeg).unwrap().bounds(), [-0.5, -1.0, 0.0], [0.5, 1.0, 0.0]);
}

#[test]
fn beyond_its_edge_a_texture_wraps_as_asked() {
    for (wrap, expected) in [
        (Wrap::Clamp, [0.0, 1.0, 1.0]),
        (Wrap::Repeat, [1.0, 0.0, 1.0]),
        (Wrap::Mirror, [0.0, 1.0, 0.0]),
    ] {
        let texture = Texture { wrap: [wrap; 2], ..black_then_white() };
        let at = |u| Footprint { uv: Vec2::new(u, 0.5), ..Footprint::default() };
        assert_eq!(
            [-0.25, 1.25, 1.75].map(|u| texture.sample(at(u), Encoding::Linear).x),
            expected
        );
    }
}

#[test]
fn from_afar_a_texture_gives_its_mean_light() {
    let footprint = Footprint { uv: Vec2::ZERO, steps: [Vec2::X * 100.0; 2] };
    assert!((black_then_white().sample(footprint, Encoding::Srgb).x - 0.5).abs() < 0.01);
}
