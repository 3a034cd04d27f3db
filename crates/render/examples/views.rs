//! Times captures of the benchmark's scenes: one shadow pass, four views of 1024 pixels and their
//! JPEGs. Usage: `views <primitives|mesh> <captures>`. Prints JSON.

#![expect(clippy::print_stdout, reason = "it reports to the benchmark")]

use std::error::Error;
use std::f32::consts::{FRAC_PI_2, TAU};
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use ngram_model::glam::{Mat4, Quat, Vec2, Vec3};
use ngram_model::{Material, Mesh, MeshError, Shape};
use ngram_render::{
    Backdrop, Camera, DirectionalLight, HemisphereLight, Item, Picture, Projection, Rig, Scene,
    View, orbit_direction, render,
};

fn primitives() -> Vec<Item> {
    let item = |i: u8| {
        let shape = [Shape::Box, Shape::Sphere, Shape::Cylinder, Shape::Cone][usize::from(i % 4)];
        let color = Vec3::new(0.0, 2.0, 4.0).map(|it| 0.45 + 0.4 * (0.7 * f32::from(i) + it).cos());
        let metalness = if i.is_multiple_of(3) { 0.5 } else { 0.0 };
        let paint = one_sided(color, metalness, 0.25 + 0.15 * f32::from(i % 5));
        let [x, z] = [i % 10, i / 10].map(|cell| (f32::from(cell) - 4.5) * 0.5);
        let turn = Quat::from_rotation_y(0.37 * f32::from(i));
        let at = Mat4::from_scale_rotation_translation(Vec3::splat(0.3), turn, [x, 0.15, z].into());
        Item::new(shape.mesh(), paint, at)
    };
    (0..100).map(item).collect()
}

/// Half a million triangles in a tube around a trefoil.
fn knot() -> Result<Vec<Item>, MeshError> {
    const ALONG: u32 = 1000;
    const AROUND: u32 = 250;
    let curve = |u: f32| {
        let swell = Vec2::from_angle(1.5 * u);
        (Vec2::from_angle(u) * (2.0 + swell.x)).extend(swell.y) / 2.0
    };
    let vertex = |index: u32| {
        let u = (index / AROUND) as f32 / ALONG as f32 * 2.0 * TAU;
        let (here, next) = (curve(u), curve(u + 0.01));
        let side = (next - here).cross(next + here).normalize();
        let out = side.cross(next - here).normalize();
        let turn = Vec2::from_angle((index % AROUND) as f32 / AROUND as f32 * TAU);
        here + 0.3 * (side * turn.y - out * turn.x)
    };
    let quad = |index: u32| {
        let at = |(i, j)| (index / AROUND + i) % ALONG * AROUND + (index + j) % AROUND;
        [(0, 0), (1, 0), (0, 1), (1, 0), (1, 1), (0, 1)].map(at)
    };
    let all = 0..ALONG * AROUND;
    let mesh = Mesh::triangles(all.clone().map(vertex).collect(), all.flat_map(quad).collect())?;
    let paint = one_sided(Vec3::new(0.8, 0.35, 0.15), 0.3, 0.35);
    Ok(vec![Item::new(mesh.into(), paint, Mat4::from_translation(Vec3::Y * 1.9))])
}

fn one_sided(color: Vec3, metalness: f32, roughness: f32) -> Material {
    Material { double_sided: false, ..Material::new(color, metalness, roughness) }
}

fn staged(items: Vec<Item>) -> Scene {
    let flat = Mat4::from_rotation_x(-FRAC_PI_2) * Mat4::from_scale(Vec3::splat(12.0));
    let mut floor = Item::new(Shape::Plane.mesh(), one_sided(Vec3::splat(0.4), 0.0, 0.9), flat);
    floor.casts_shadow = false;
    let mut scene = Scene::new([items, vec![floor]].concat());
    scene.rig = Rig::dark(Backdrop::Flat(Vec3::new(0.05, 0.06, 0.08)));
    let direction = Vec3::new(3.0, 6.0, 2.0);
    scene.rig.directional =
        vec![DirectionalLight { direction, color: Vec3::ONE, intensity: 3.0, shadows: true }];
    let (sky, ground) = (Vec3::new(0.8, 0.9, 1.0), Vec3::new(0.3, 0.25, 0.2));
    scene.rig.hemisphere = HemisphereLight { sky, ground, intensity: 1.0 };
    scene
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (scene, aim, captures) = match &arguments[..] {
        [name, count] if name == "primitives" => (staged(primitives()), 0.15, count.parse()?),
        [name, count] if name == "mesh" => (staged(knot()?), 1.9, count.parse()?),
        _ => return Err("usage: views <primitives|mesh> <captures>".into()),
    };
    let (aim, lens) = (Vec3::Y * aim, Projection::Perspective { fov_y: 45_f32.to_radians() });
    let views = [(0.0, 15.0), (90.0, 15.0), (0.0, 85.0), (35.0, 25.0)].map(|(around, up)| {
        View::square(Camera::look_at(aim + 6.5 * orbit_direction(around, up), aim, lens), 1024)
    });
    let mut times = Vec::new();
    for _ in 0..=captures {
        let start = Instant::now();
        Picture::to_jpegs(&render(&scene, &views, &AtomicBool::new(false))?)?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    // The first capture only warms up.
    let mut times = times.split_off(usize::min(1, captures));
    times.sort_by(f64::total_cmp);
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.split_once("VmHWM:").and_then(|(_, rest)| rest.split_whitespace().next());
    let memory = peak.unwrap_or_default().parse::<f64>()? / 1024.0;
    println!(r#"{{"captureMs": {}, "memoryMib": {memory}}}"#, times[times.len() / 2]);
    Ok(())
}
