use ngram_model::glam::Vec3;
use ngram_model::{Material, Panorama, Shape};
use ngram_render::{Atmosphere, Falloff, Fog, Sky, orbit_direction};

use crate::stage::*;

fn sky_at(elevation: f64, towards: Vec3) -> [u8; 3] {
    let sun = orbit_direction(0.0, elevation);
    let mut scene = in_the_dark([]);
    scene.rig.sky = Some(Sky::atmosphere(&Atmosphere { sun, air: 1.0, dust: 1.0, glare: 0.8 }));
    at(&shoot(&scene, perspective(Vec3::ZERO, towards)), 50, 50)
}

#[test]
fn noon_is_blue_sunset_is_red_and_night_is_dark() {
    let [red, _, blue] = sky_at(70.0, orbit_direction(180.0, 30.0));
    assert!(blue > 150 && red < blue - 40, "{red} {blue}");
    let [red, _, blue] = sky_at(1.0, orbit_direction(25.0, 3.0));
    assert!(red > 150 && blue < red - 40, "{red} {blue}");
    assert!(sky_at(-10.0, Vec3::Y).iter().all(|&channel| channel < 40));
}

#[test]
fn a_turned_panorama_shows_and_lights_from_the_same_side() {
    let lamp = Panorama::from_fn(32, |towards| Vec3::X * if towards.z > 0.7 { 2.0 } else { 0.0 });
    let sky = Sky::panorama(lamp.into(), std::f32::consts::FRAC_PI_2);
    let mut scene = in_the_dark([place(Shape::Sphere, Material::default(), [0.0; 3], [1.0; 3])]);
    (scene.rig.environment, scene.rig.sky) = (Some(sky.environment()), Some(sky));
    let (towards_lamp, away) = (from(&scene, Vec3::NEG_X * 5.0), from(&scene, Vec3::X * 5.0));
    assert!(at(&towards_lamp, 0, 0)[0] > 200 && at(&away, 0, 0) == BLACK);
    let [shaded, lit] = [towards_lamp, away].map(|picture| at(&picture, 50, 50)[0]);
    assert!(lit > 200 && shaded < 100, "{lit} {shaded}");
}

#[test]
fn fog_hides_lit_and_unlit_surfaces_by_their_depth() {
    let halfway =
        [Falloff::Linear { near: 4.0, far: 6.0 }, Falloff::Exponential { density: 0.1665 }];
    for falloff in halfway {
        for material in [glowing(BLACK), Material::default()] {
            let mut scene = in_the_dark([wall(material, 0.0)]);
            scene.rig.fog = Some(Fog { color: Vec3::X, falloff });
            assert_close(at(&front(&scene), 50, 50), [127, 0, 0]);
            assert_close(at(&from(&scene, Vec3::Z * 50.0), 50, 50), RED);
        }
    }
}
