//! Textures, transparency, emission and metal.

use ngram_model::glam::{Mat4, Vec3, Vec4};
use ngram_model::{AlphaMode, Image, Material, Mesh, Shape, Texture, Topology};
use ngram_render::{DirectionalLight, Item, Scene, Style};

use crate::stage::*;

fn texture(side: u32, pixels: &[[u8; 4]]) -> Option<Texture> {
    let image = Image::from_rgba(side, side, pixels.concat()).unwrap();
    Some(Texture { pixelated: true, ..Texture::new(image.into()) })
}

#[test]
fn a_texture_is_upright_and_its_mask_cuts_holes() {
    let quarters = texture(2, &[[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 0, 255], [0, 0, 0, 99]]);
    let material = Material {
        base_color_texture: quarters,
        alpha_mode: AlphaMode::Mask(0.5),
        ..glowing(WHITE)
    };
    let picture = front(&in_the_dark([wall(material, 0.0), wall(glowing(BLUE), -1.0)]));
    assert_eq!(
        [(25, 25), (75, 25), (25, 75), (75, 75)].map(|(x, y)| at(&picture, x, y)),
        [RED, GREEN, BLACK, BLUE]
    );
}

#[test]
fn a_fine_check_blurs_to_grey() {
    let check: Vec<_> =
        (0..512 * 512).map(|i| [if (i + i / 512) % 2 == 0 { 255 } else { 0 }; 4]).collect();
    let material = Material { base_color_texture: texture(512, &check), ..glowing(WHITE) };
    for &pixel in front(&in_the_dark([wall(material, 0.0)])).pixels() {
        assert_close(pixel, [188; 3]);
    }
}

#[test]
fn green_in_a_normal_map_tilts_a_surface_up_and_red_to_the_right() {
    for (tilt, way) in [([128, 218, 218, 255], Vec3::Y), ([218, 128, 218, 255], Vec3::X)] {
        let [towards, away] = [way, -way].map(|side| {
            let mut scene = in_the_dark([wall(
                Material { normal_texture: texture(1, &[tilt]), ..Material::default() },
                0.0,
            )]);
            scene.rig.directional.push(DirectionalLight {
                direction: side + Vec3::Z,
                color: Vec3::ONE,
                intensity: 3.0,
                shadows: false,
            });
            at(&front(&scene), 50, 50)[0]
        });
        assert!(towards > 200 && away < 20, "{towards} and {away}");
    }
}

#[test]
fn vertex_colours_blend_across_a_face_except_in_clay() {
    let plane = Shape::Plane.mesh();
    let mut vertices = plane.vertices().clone();
    vertices.colors =
        vertices.positions.iter().map(|p| Vec4::new(0.5 - p.x, 0.0, 0.5 + p.x, 1.0)).collect();
    let mesh = Mesh::new(Topology::Triangles, vertices, plane.indices().to_vec()).unwrap();
    let mut scene = in_the_dark([Item::new(mesh.into(), glowing(WHITE), Mat4::IDENTITY)]);
    assert_close(at(&front(&scene), 50, 50), [186, 0, 189]);
    scene.style = Style::Clay;
    assert!(at(&front(&scene), 50, 50)[1] > 120);
}

#[test]
fn translucent_sheets_stack_by_depth_in_any_order() {
    let sheet = |color, z| wall(glowing(color).with_opacity(0.5), z);
    let mut scene = in_the_dark([
        sheet(RED, 2.0),
        wall(glowing(BLUE), 0.0),
        sheet(GREEN, 1.0),
        sheet(WHITE, -1.0),
    ]);
    for _ in 0..4 {
        front(&scene).pixels().iter().for_each(|&pixel| assert_close(pixel, [128, 64, 64]));
        scene.items.rotate_left(1);
    }
}

#[test]
fn clear_glass_shows_what_is_behind_it() {
    let glass = Material { transmission: 1.0, ..Material::new(Vec3::ONE, 0.0, 0.0) };
    let [red, green, _] =
        at(&front(&Scene::new(vec![wall(glass, 1.0), wall(glowing(RED), 0.0)])), 50, 50);
    assert!(red > 220 && green < 100, "{red} and {green}");
}

#[test]
fn emission_shows_in_the_dark() {
    let ember = Material { emissive: Vec3::new(1.0, 0.1, 0.0), ..Material::default() };
    let [red, green, blue] = at(&front(&in_the_dark([wall(ember, 0.0)])), 50, 50);
    assert!(red > 220 && green < 150 && blue < green);
}

#[test]
fn polished_metal_is_never_black_and_rough_metal_is_more_even() {
    for style in [Style::Scene, Style::Studio] {
        let [polished, rough] = [0.05, 0.9].map(|roughness| {
            let steel = Material::new(Vec3::splat(0.75), 1.0, roughness);
            let mut scene = Scene::new(vec![place(Shape::Sphere, steel, [0.0; 3], [3.0; 3])]);
            scene.style = style;
            let mut greys: Vec<_> = front(&scene).pixels().iter().map(|pixel| pixel[1]).collect();
            greys.sort_unstable();
            assert!(
                greys[0] > 25 && greys[5000] > 100,
                "{style:?}: {} and {}",
                greys[0],
                greys[5000]
            );
            greys[9500] - greys[500]
        });
        assert!(polished > rough, "{style:?}: {polished} and {rough}");
    }
}
