use std::{collections::HashSet, io::Cursor};

use image::{ImageFormat, Rgb, RgbImage};
use ngram_protocol::{environment::Environment, wire::Failure};
use ngram_render::{Picture, Rig};
use ngram_scenery::environment::*;
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use crate::{bench::Bench, parse};

const PRESETS: [&str; 8] =
    ["default", "workshop", "cozy", "nature", "space", "party", "focus", "night"];

fn set(blocks: Value) -> Result<Environment, Failure> {
    configured(&Environment::default(), &parse(blocks))
}

/// A white ball in the middle, seen from +Z.
fn shoot(rig: Rig) -> Picture {
    let mut bench = Bench::default();
    bench.create(json!({
        "id": "ball", "geometry": {"shape": "sphere", "size": [1, 1, 1]},
        "transform": {"position": [0, 1, 0]}, "material": {"color": "#ffffff", "roughness": 0.8},
    }));
    bench.picture(rig, [0.0, 1.0, 3.0], [0.0, 1.0, 0.0], 40)
}

fn ball(picture: &Picture) -> [u8; 3] {
    picture.pixels()[15 * 40 + 20]
}

#[test]
fn every_preset_looks_different() {
    let pictures = PRESETS.map(|name| {
        shoot(rig(&with_preset(&Environment::default(), &parse(json!(name))).unwrap(), None))
    });
    assert_eq!(pictures.iter().map(ball).collect::<HashSet<_>>().len(), 8);
    assert!(with_preset(&Environment::default(), &parse(json!("disco"))).is_err());
}

#[test]
fn a_block_is_kept_replaced_whole_or_removed() {
    let first = set(json!({"fog": {"color": "#ff0000"}, "exposure": 2, "ground": false})).unwrap();
    let second = configured(&first, &parse(json!({"fog": {"far": 30}, "exposure": null}))).unwrap();
    let fog = json!({"type": "linear", "color": "#bcc8dd", "near": 10, "far": 30});
    let report = json!(report(&second, Load::Ready));
    assert_eq!(report["config"], json!({"fog": fog, "ground": false}));
    assert_eq!((&report["revision"], &report["effective"]["exposure"]), (&json!(2), &json!(0.8)));
    assert_eq!(parse::<Environment>(json!(second)), second);
    assert_eq!(cleared(&second), Environment { revision: 3, ..Environment::default() });
}

#[test]
fn a_field_that_cannot_work_is_named() {
    for (blocks, path) in [
        (json!({"sky": {"type": "panorama"}}), "sky.url"),
        (json!({"sky": {"type": "atmosphere", "url": "/workspace/a.jpg"}}), "sky.url"),
        (json!({"sky": {"url": "/workspace/a.jpg", "elevation": 5}}), "sky.elevation"),
        (json!({"fog": {"near": 200}}), "fog.far"),
        (json!({"fog": {"type": "linear", "density": 0.1}}), "fog.density"),
        (json!({"lighting": {"rim": {"position": [0, 0, 0]}}}), "lighting.rim.position"),
    ] {
        assert_eq!(set(blocks).unwrap_err().path.unwrap(), format!("payload.{path}"));
    }
}

#[test]
fn the_key_light_follows_the_sun_unless_it_is_placed() {
    let sky = json!({"elevation": 0, "azimuth": 45, "rotation": std::f64::consts::FRAC_PI_4});
    let key = |blocks| effective(&set(blocks).unwrap()).lights.key;
    let sun = key(json!({"sky": sky}));
    assert_eq!(sun.position, [10.0, 0.0, 0.0]);
    assert!(sun.color.0[0] > 2 * (sun.color.0[2] / 2 + 20), "a low sun is red");
    assert_eq!(
        key(json!({"sky": sky, "lighting": {"key": {"position": [1, 2, 3]}}})).position,
        [1.0, 2.0, 3.0]
    );
    assert_eq!(key(json!({"sky": {"elevation": -5}})).intensity, 0.0);
}

#[test]
fn a_panorama_is_backdrop_and_light_each_on_its_own() {
    let mut png = Cursor::new(Vec::new());
    RgbImage::from_pixel(16, 8, Rgb([0, 200, 0])).write_to(&mut png, ImageFormat::Png).unwrap();
    let panorama = decode_panorama(png.get_ref()).unwrap();
    for (visible, lighting) in [(true, false), (false, true)] {
        let sky = json!({"url": "/workspace/sky.png", "visible": visible, "lighting": lighting});
        let environment = set(json!({"sky": sky})).unwrap();
        assert_eq!(panorama_url(&environment).unwrap().as_str(), "/workspace/sky.png");
        let picture = shoot(rig(&environment, Some(&panorama)));
        let [red, green, _] = ball(&picture);
        assert_eq!((picture.pixels()[0] == [0, 200, 0], green - 15 > red), (visible, lighting));
    }
    assert_eq!(decode_panorama(b"<html>").unwrap_err().path.unwrap(), "payload.sky.url");
}

#[test]
fn the_examples_in_capabilities_work() {
    let help = capabilities();
    for blocks in [
        help["example"].clone(),
        json!({"sky": help["sky"]["atmosphere"], "fog": help["fog"]["linear"]}),
    ] {
        assert!(rig(&set(blocks).unwrap(), None).sky.is_some());
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 256, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn any_sky_gives_finite_light_and_can_be_set_again(
        elevation in -10..=90, turbidity in 0..=20, rayleigh in 0..=4, mie in 0..=2, g in 0..=3,
        towards in prop::array::uniform3(-1..=1),
    ) {
        let environment = set(json!({"sky": {
            "elevation": elevation, "turbidity": turbidity, "rayleigh": rayleigh,
            "mieCoefficient": f64::from(mie) / 20.0, "mieDirectionalG": f64::from(g * 333) / 1000.0,
        }})).unwrap();
        prop_assert_eq!(&set(json!(environment.config)).unwrap(), &environment);
        let atmosphere = effective(&environment).sky.unwrap().atmosphere().unwrap();
        let towards = ngram_model::glam::IVec3::from(towards).as_vec3().normalize_or(atmosphere.sun);
        let light = atmosphere.radiance(towards);
        prop_assert!(light.is_finite() && light.min_element() >= 0.0, "{light}");
    }
}
