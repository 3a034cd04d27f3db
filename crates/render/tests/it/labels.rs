use ngram_model::TextBlock;
use ngram_model::glam::{Mat4, Vec3};
use ngram_render::{Item, Label, Mount, Scene};

use crate::stage::*;

const FLOATING: Mount = Mount::Floating { center: Vec3::ZERO, line_height: 0.5 };

fn lettered(text: &str, mount: Mount, items: impl Into<Vec<Item>>) -> Scene {
    let mut scene = in_the_dark(items);
    scene.labels.push(Label::new(text, Vec3::X, mount));
    scene
}

#[test]
fn floating_text_faces_every_camera_and_flat_text_only_its_front() {
    let floating = lettered("Hi", FLOATING, []);
    assert!(redness(&front(&floating)) > 50.0);
    assert!((redness(&front(&floating)) - redness(&from(&floating, Vec3::NEG_ONE))).abs() < 1.0);
    let flat = lettered("Hi", Mount::Flat { matrix: Mat4::IDENTITY }, []);
    assert!(redness(&front(&flat)) > 50.0);
    assert_eq!(redness(&from(&flat, Vec3::NEG_Z)), 0.0);
}

#[test]
fn a_wall_hides_plain_text_but_not_a_callout() {
    let callout = Mount::Callout { point: Vec3::NEG_Y * 0.5, line_height: 0.3 };
    for (mount, shows) in [(FLOATING, false), (callout, true)] {
        let scene = lettered("Hi", mount, [wall(glowing(BLACK), 1.0)]);
        for picture in [front(&scene), shoot(&scene, perspective(Vec3::Z * 2.5, Vec3::ZERO))] {
            assert_eq!(redness(&picture) > 0.0, shows);
        }
    }
}

#[test]
fn a_missing_glyph_is_a_box() {
    let [one, other] = ["你", "好"].map(|text| front(&lettered(text, FLOATING, [])));
    assert!(redness(&one) > 30.0);
    assert_eq!(one, other);
}

#[test]
fn long_text_wraps_and_stays_within_its_bounds() {
    for text in ["word ".repeat(30), "w".repeat(100)] {
        let size = TextBlock::new(&text).size();
        assert!(size.y > 2.0 && size.x < TextBlock::WIDEST + 1.0, "{size}");
        let scene = lettered(&text, Mount::Floating { center: Vec3::ZERO, line_height: 0.08 }, []);
        let (picture, bounds) = (front(&scene), scene.labels[0].bounds());
        assert!(redness(&picture) > 20.0);
        for (x, y) in (0..100).flat_map(|x| (0..100).map(move |y| (x, y))) {
            let point = Vec3::new(x as f32 - 49.5, y as f32 - 49.5, 0.0).abs() / 50.0;
            assert!(at(&picture, x, y) == BLACK || point.cmple(bounds.max + 0.02).all());
        }
    }
}

#[test]
fn text_with_no_size_or_no_place_draws_nothing() {
    let floating = |center, line_height| Mount::Floating { center, line_height };
    let mounts = [
        floating(Vec3::NAN, 1.0),
        floating(Vec3::ZERO, 0.0),
        floating(Vec3::ZERO, f32::INFINITY),
        floating(Vec3::Z * 9.0, 1.0),
        Mount::Flat { matrix: Mat4::ZERO },
    ];
    let scenes = mounts.map(|mount| lettered("Hi", mount, []));
    for scene in scenes.iter().chain([&lettered("", FLOATING, [])]) {
        assert_eq!(count(&front(scene), BLACK), 100 * 100);
    }
}
