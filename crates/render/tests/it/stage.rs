//! Small scenes, and ways to look at them.

use std::sync::atomic::AtomicBool;

use ngram_model::glam::{Mat4, Vec3};
use ngram_model::{Material, Shape};
use ngram_render::{Backdrop, Camera, Item, Picture, Projection, Rig, Scene, View, render};

pub(crate) const BLACK: [u8; 3] = [0; 3];
pub(crate) const WHITE: [u8; 3] = [255; 3];
pub(crate) const RED: [u8; 3] = [255, 0, 0];
pub(crate) const GREEN: [u8; 3] = [0, 255, 0];
pub(crate) const BLUE: [u8; 3] = [0, 0, 255];

pub(crate) fn glowing(color: [u8; 3]) -> Material {
    Material::unlit(ngram_model::color::srgb(color))
}

pub(crate) fn place(shape: Shape, material: Material, center: [f32; 3], size: [f32; 3]) -> Item {
    Item::new(
        shape.mesh(),
        material,
        Mat4::from_translation(center.into()) * Mat4::from_scale(size.into()),
    )
}

/// A square at depth `z` that fills the view of [`front`].
pub(crate) fn wall(material: Material, z: f32) -> Item {
    place(Shape::Plane, material, [0.0, 0.0, z], [2.0, 2.0, 1.0])
}

pub(crate) fn in_the_dark(items: impl Into<Vec<Item>>) -> Scene {
    let mut scene = Scene::new(items.into());
    scene.rig = Rig::dark(Backdrop::Flat(Vec3::ZERO));
    scene
}

pub(crate) fn perspective(position: Vec3, target: Vec3) -> Camera {
    Camera::look_at(position, target, Projection::Perspective { fov_y: 1.0 })
}

/// A picture 100 pixels square.
pub(crate) fn shoot(scene: &Scene, camera: Camera) -> Picture {
    render(scene, &[View::square(camera, 100)], &AtomicBool::new(false)).unwrap().remove(0)
}

/// The square from −1 to 1 around the origin, seen from `position` without perspective.
pub(crate) fn from(scene: &Scene, position: Vec3) -> Picture {
    shoot(
        scene,
        Camera::look_at(position, Vec3::ZERO, Projection::Orthographic { half_height: 1.0 }),
    )
}

pub(crate) fn front(scene: &Scene) -> Picture {
    from(scene, Vec3::Z * 5.0)
}

pub(crate) fn at(picture: &Picture, x: u32, y: u32) -> [u8; 3] {
    picture.pixels()[(y * picture.width() + x) as usize]
}

pub(crate) fn count(picture: &Picture, color: [u8; 3]) -> usize {
    picture.pixels().iter().filter(|&&pixel| pixel == color).count()
}

/// How many pixels' worth of red there is.
pub(crate) fn redness(picture: &Picture) -> f32 {
    picture.pixels().iter().map(|pixel| f32::from(pixel[0]) / 255.0).sum()
}

#[track_caller]
pub(crate) fn assert_close(seen: [u8; 3], expected: [u8; 3]) {
    assert!((0..3).all(|i| seen[i].abs_diff(expected[i]) <= 3), "{seen:?} is not {expected:?}");
}
