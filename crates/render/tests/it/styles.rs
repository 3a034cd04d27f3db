//! The four styles.

use ngram_model::glam::Vec3;
use ngram_model::{Material, Shape};
use ngram_render::{Picture, Scene, Side, Style};

use crate::stage::*;

const STUDIO_BACKDROP: [u8; 3] = [0x4d, 0x54, 0x65];

fn red_box_in_the_dark(style: Style) -> Picture {
    let mut scene =
        in_the_dark([place(Shape::Box, Material::new(Vec3::X, 0.0, 0.9), [0.01; 3], [1.0; 3])]);
    scene.style = style;
    front(&scene)
}

#[test]
fn the_default_backdrop_darkens_towards_the_corners() {
    let picture = front(&Scene::default());
    assert_eq!(
        [at(&picture, 50, 50), at(&picture, 0, 0)],
        [[0xe8, 0xe8, 0xec], [0xd6, 0xd6, 0xda]]
    );
}

#[test]
fn the_studio_brings_its_own_light_and_keeps_colours() {
    assert_eq!(count(&red_box_in_the_dark(Style::Scene), BLACK), 10_000);
    let picture = red_box_in_the_dark(Style::Studio);
    let [red, green, _] = at(&picture, 50, 50);
    assert!(red > 200 && green < 100);
    assert_eq!(at(&picture, 0, 0), STUDIO_BACKDROP);
}

#[test]
fn clay_is_a_grey_that_stands_out_from_the_backdrop() {
    let [red, green, blue] = at(&red_box_in_the_dark(Style::Clay), 50, 50);
    assert!(red <= green && green <= blue && blue - red < 15);
    assert!((STUDIO_BACKDROP[2] + 30..200).contains(&red), "{red} would not stand out");
}

#[test]
fn a_wireframe_has_edges_and_no_faces() {
    let picture = red_box_in_the_dark(Style::Wireframe);
    assert_eq!(
        [at(&picture, 25, 50), at(&picture, 35, 50)],
        [[0x27, 0x32, 0x4e], [0xc6, 0xc9, 0xd2]]
    );
}

#[test]
fn the_three_faces_of_a_clay_cube_differ() {
    let mut scene = Scene::new(vec![place(Shape::Box, Material::default(), [0.0; 3], [1.0; 3])]);
    scene.style = Style::Clay;
    let picture = from(&scene, Side::Perspective.direction() * 5.0);
    let [top, front, right] = [(50, 27), (32, 55), (68, 55)].map(|(x, y)| at(&picture, x, y)[0]);
    assert!(top > front + 5 && front > right + 15, "{top}, {front} and {right}");
}
