//! Names, scales and sheets.

use std::sync::atomic::AtomicBool;

use ngram_model::glam::{Mat4, Vec3};
use ngram_model::{Material, Shape};
use ngram_render::{Camera, Item, Legend, Picture, Projection, Scene, Sheet, View, render};

/// Four metres of the plane z = 0.
fn camera() -> Camera {
    Camera::look_at(Vec3::Z * 9.0, Vec3::ZERO, Projection::Orthographic { half_height: 2.0 })
}

/// Named squares, each with its side, its place and its opacity.
fn labelled(squares: &[(&str, f32, [f32; 3], f32)]) -> Picture {
    let mut scene = Scene::default();
    let names = squares.iter().map(|it| it.0.to_owned()).collect();
    scene.legend = Some(Legend { names, scale_at: Vec3::ZERO });
    for (name, &(_, side, at, opacity)) in (0..).zip(squares) {
        let matrix = Mat4::from_translation(at.into()) * Mat4::from_scale(Vec3::splat(side));
        let paint = Material::unlit(Vec3::X).with_opacity(opacity);
        let mut item = Item::new(Shape::Plane.mesh(), paint, matrix);
        item.name = Some(name);
        scene.items.push(item);
    }
    render(&scene, &[View::square(camera(), 400)], &AtomicBool::new(false)).unwrap().remove(0)
}

#[test]
fn only_what_shows_is_named_and_glass_hides_nothing() {
    let picture = labelled(&[
        ("crumb", 0.02, [1.5, 1.5, 0.0], 1.0),
        ("hidden", 0.5, [0.0, 0.0, -1.0], 1.0),
        ("wall", 1.0, [0.0; 3], 1.0),
        ("glass", 2.0, [0.0, 0.0, 1.0], 0.3),
        ("elsewhere", 1.0, [9.0, 0.0, 0.0], 1.0),
    ]);
    assert_eq!(picture.named(), ["glass", "wall", "crumb"]);
}

#[test]
fn a_long_name_is_shortened_to_fit() {
    let name = "a very long name ".repeat(9);
    assert_eq!(labelled(&[(&name, 1.0, [1.9, 1.9, 0.0], 1.0)]).named(), [name]);
}

#[test]
fn the_scale_bar_is_a_round_length() {
    let picture = labelled(&[]);
    let light = |row: &[[u8; 3]]| row.iter().filter(|it| **it == [0xf6, 0xf7, 0xfb]).count();
    assert_eq!(picture.pixels().chunks(400).map(light).max(), Some(100), "one metre");
}

#[test]
fn a_sheet_is_as_wide_as_asked_and_keeps_the_order() {
    for (count, height) in [(1, 301), (2, 149), (3, 301), (4, 301), (6, 200)] {
        let sheet = Sheet::new(count, 301);
        let cell = |index: u8| {
            let paint = Material::unlit(if index == 0 { Vec3::X } else { Vec3::Y });
            let wall = Item::new(Shape::Plane.mesh(), paint, Mat4::from_scale(Vec3::splat(9.0)));
            render(&Scene::new(vec![wall]), &[sheet.view(camera())], &AtomicBool::new(false))
        };
        let cells: Vec<_> = (0..count).flat_map(|index| cell(index).unwrap()).collect();
        let picture = sheet.compose(cells.iter().map(|it| ("caption", it)));
        assert_eq!((picture.width(), picture.height()), (301, height));
        let area = |color| picture.pixels().iter().filter(|it| **it == color).count();
        assert_eq!(area([0, 255, 0]), cells[0].pixels().len() * usize::from(count - 1));
        assert_eq!(picture.pixels()[40 * 301], [255, 0, 0]);
    }
}
