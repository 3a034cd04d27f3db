use std::{f32::consts::TAU, sync::Arc};

use glam::Mat4;
use ngram_model::{Bounds, Material, Mesh, Model, Part};
use ngram_physics::{Error, Solid};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::*;

fn part(mesh: impl Into<Arc<Mesh>>, matrix: Mat4) -> Part {
    Part { mesh: mesh.into(), material: Arc::new(Material::unlit(Vec3::ONE)), matrix }
}

fn solid(parts: &[Part]) -> Form {
    Form::Solid(Solid::of(parts).unwrap(), Mat4::IDENTITY)
}

/// A profile of `[radius, height]` points swept around Y, with `steps` rings to each of its sides.
fn lathe(profile: &[[f32; 2]], around: u32, steps: u32) -> Part {
    let rings = profile.windows(2).flat_map(|side| {
        let [from, to] = [side[0], side[1]].map(glam::Vec2::from);
        (0..=steps).map(move |step| from.lerp(to, step as f32 / steps as f32))
    });
    let turns: Vec<_> = (0..around).map(|i| (i as f32 / around as f32 * TAU).sin_cos()).collect();
    let ring = |it: glam::Vec2| turns.iter().map(move |(s, c)| Vec3::new(s * it.x, it.y, c * it.x));
    let points: Vec<_> = rings.flat_map(ring).collect();
    let quads = (0..points.len() as u32 - around).flat_map(|here| {
        let next = here - here % around + (here + 1) % around;
        [here, next, next + around, here, next + around, here + around]
    });
    let indices = quads.collect();
    part(Mesh::triangles(points, indices).unwrap(), Mat4::IDENTITY)
}

const CUP: [[f32; 2]; 6] =
    [[0.0, 0.0], [0.2, 0.0], [0.2, 0.4], [0.18, 0.4], [0.18, 0.03], [0.0, 0.03]];

fn outline_bounds(physics: &Physics, id: &str) -> Bounds {
    let outlines = physics.outlines(id);
    Bounds::of_all(outlines.iter().map(|it| it.mesh.bounds_under(it.matrix))).unwrap()
}

#[track_caller]
fn assert_same(found: Bounds, drawn: Bounds, slack: f32) {
    let same = found.min.abs_diff_eq(drawn.min, slack) && found.max.abs_diff_eq(drawn.max, slack);
    assert!(same, "{found:?} is not {drawn:?}");
}

/// The height at which a marble that is dropped into `vessel` comes to rest.
fn marble_rests_at(vessel: &Form, fields: Value) -> f32 {
    let mut physics = Physics::default();
    physics.put("vessel", vessel, [0.0, 0.05, 0.0], fields);
    physics.put(
        "marble",
        &ball(0.06),
        [0.02, 1.0, 0.03],
        json!({"mass": 0.05, "angularDamping": 5}),
    );
    physics.settle();
    physics.position("marble").y - physics.position("vessel").y
}

#[test]
fn every_primitive_collides_where_it_is_drawn_under_any_scale() {
    for shape in Shape::ALL {
        for scale in [[2.0, 2.0, 2.0], [0.5, 3.0, 0.5], [1.0, 0.4, 2.5]] {
            let mut physics = Physics::default();
            let rotation = [0.4, 0.2, 0.9].map(Number::clamped);
            let given =
                Transform { rotation, scale: scale.map(Number::clamped), ..at([0.0, 1.0, 0.0]) };
            let fields = body(json!({"angularDamping": 3}));
            physics
                .set_body(&"it".parse().unwrap(), &fields, &given, &primitive(shape, [0.3; 3]))
                .unwrap();
            physics.run(600);
            let (pose, size) = (physics.get("it").pose, glam::DVec3::from(scale).as_vec3() * 0.3);
            let matrix = Mat4::from_scale_rotation_translation(size, pose.rotation, pose.position);
            let drawn = shape.mesh().bounds_under(matrix);
            assert!(drawn.min.y.abs() < 0.006, "{shape:?} at {scale:?} rests at {}", drawn.min.y);
            if shape != Shape::Sphere {
                assert_same(outline_bounds(&physics, "it"), drawn, 0.01);
            }
        }
    }
}

#[test]
fn a_listed_collider_is_turned_and_then_scaled() {
    let corners = json!([0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1]);
    for (collider, size) in [
        (json!({"size": [1, 1, 1], "rotation": [0, 0, TAU / 8.0]}), [2.828, 1.414, 1.0]),
        (
            json!({"shape": "capsule", "size": [1, 3, 1], "rotation": [0, 0, TAU / 4.0]}),
            [6.0, 1.0, 1.0],
        ),
        (json!({"shape": "capsule", "size": [0.5, 3, 1]}), [1.0, 3.0, 1.0]),
        (json!({"shape": "cone", "size": [1, 2, 2]}), [2.0, 2.0, 2.0]),
        (
            json!({"shape": "convex", "vertices": corners, "position": [0.5, -0.5, -0.5]}),
            [2.0, 1.0, 1.0],
        ),
    ] {
        let mut fields = json!({"colliders": [collider]});
        fields["colliders"][0]["id"] = json!("part");
        let listed = &mut fields["colliders"][0]["position"];
        *listed = if listed.is_null() { json!([1, 0, 0]) } else { listed.take() };
        let given =
            Transform { scale: [2.0, 1.0, 1.0].map(Number::clamped), ..Transform::default() };
        let mut physics = Physics::default();
        physics.set_body(&"it".parse().unwrap(), &body(fields), &given, &cube(9.0)).unwrap();
        let expected = Bounds::from_center_size(Vec3::X * 2.0, size.into());
        assert_same(outline_bounds(&physics, "it"), expected, 0.002);
    }
}

#[test]
fn a_marble_falls_through_a_ring() {
    let mut physics = Physics::default();
    physics.put("ring", &primitive(Shape::Torus, [0.3; 3]), [0.0, 1.0, 0.0], weightless());
    physics.put("marble", &ball(0.1), [0.0, 1.0, -1.0], weightless());
    physics.push("marble", Vec3::Z * 10.0, Vec3::ZERO).unwrap();
    assert_eq!(physics.run(30), []);
}

#[test]
fn a_cup_is_hollow_in_every_mode_and_when_stretched() {
    let cup = Solid::of(&[lathe(&CUP, 32, 1)]).unwrap();
    for scale in [Vec3::ONE, Vec3::splat(2.0), Vec3::new(1.0, 2.0, 1.5)] {
        let (form, bottom) = (Form::Solid(cup.clone(), Mat4::from_scale(scale)), 0.03 * scale.y);
        assert_near(marble_rests_at(&form, fixed()), bottom + 0.03, 0.003);
        assert_near(marble_rests_at(&form, json!({})), bottom + 0.03, 0.03 * scale.y);
    }
}

#[test]
fn a_bowl_of_one_sheet_is_hollow() {
    let bowl = solid(&[lathe(&[[0.0, 0.0], [0.15, 0.0], [0.3, 0.25]], 32, 1)]);
    assert_near(marble_rests_at(&bowl, json!({})), 0.03, 0.03);
}

#[test]
fn a_cup_of_a_million_vertices_is_still_a_cup() {
    let dense = lathe(&CUP, 1000, 200);
    let cup = Solid::of(std::slice::from_ref(&dense)).unwrap();
    assert!(cup.piece_count() <= 64);
    let form = Form::Solid(cup, Mat4::IDENTITY);
    assert_near(marble_rests_at(&form, fixed()), 0.06, 0.01);
    assert_near(marble_rests_at(&form, json!({})), 0.06, 0.04);
}

#[test]
fn a_ball_rolls_between_a_tables_legs_whether_they_are_parts_or_one_mesh() {
    let block = |size: [f32; 3], center: [f32; 3]| {
        part(
            Shape::Box.mesh(),
            Mat4::from_translation(center.into()) * Mat4::from_scale(size.into()),
        )
    };
    let legs = [[-0.5, -0.3], [-0.5, 0.3], [0.5, -0.3], [0.5, 0.3]];
    let mut parts = Vec::from(legs.map(|[x, z]| block([0.06, 0.7, 0.06], [x, 0.35, z])));
    parts.push(block([1.2, 0.05, 0.8], [0.0, 0.725, 0.0]));
    let corners = parts.iter().flat_map(|part| {
        let corner =
            |i: &u32| part.matrix.transform_point3(part.mesh.vertices().positions[*i as usize]);
        part.mesh.indices().iter().map(corner)
    });
    let merged =
        [part(Mesh::triangles(corners.collect(), (0..180).collect()).unwrap(), Mat4::IDENTITY)];
    assert_eq!(Solid::of(&parts).unwrap().piece_count(), 5);

    for table in [solid(&parts), solid(&merged)] {
        let mut physics = Physics::default();
        physics.put("table", &table, [0.0, 0.1, 0.0], json!({"mass": 20}));
        physics.settle();
        assert_near(physics.position("table").y, 0.0, 0.005);
        physics.put("ball", &ball(0.45), [-2.0, 0.225, 0.0], json!({}));
        physics.push("ball", Vec3::X * 4.0, Vec3::ZERO).unwrap();
        assert!(physics.run(120).iter().all(|it| it.other.entity.as_str() == "ground"));
        assert!(physics.position("ball").x > 1.0);
    }
}

#[test]
fn sample_models_land_on_their_lowest_point() {
    let Some(folder) = std::env::var_os("NGRAM_SAMPLE_MODELS") else {
        assert!(std::env::var_os("CI").is_none(), "NGRAM_SAMPLE_MODELS must be set in CI");
        return;
    };
    for name in ["Fox", "GlassTable", "AlienMirroredUnicode", "SimpleInstancing"] {
        let bytes =
            std::fs::read(std::path::Path::new(&folder).join(format!("{name}.glb"))).unwrap();
        let model = Model::from_glb(&bytes).unwrap();
        let (mut physics, unit) = (Physics::default(), model.normalizing_matrix());
        let form = Form::Solid(Solid::of(model.parts()).unwrap(), unit);
        physics.put("model", &form, [0.0, 1.0, 0.0], json!({}));
        physics.settle();
        let pose = physics.get("model").pose;
        let matrix = Mat4::from_rotation_translation(pose.rotation, pose.position) * unit;
        assert_near(model.bounds_under(matrix).unwrap().min.y, 0.0, 0.01);
    }
}

#[test]
fn flat_and_thin_meshes_land_and_empty_ones_are_refused() {
    let triangle = |points: [Vec3; 3]| Mesh::triangles(points.into(), vec![0, 1, 2]).unwrap();
    let wire = Mesh::polyline(vec![Vec3::ZERO, Vec3::X, Vec3::new(1.0, 0.0, 1.0)]).unwrap();
    for mesh in
        [triangle([Vec3::ZERO, Vec3::X, Vec3::Z]), triangle([Vec3::ZERO, Vec3::X, -Vec3::X]), wire]
    {
        let mut physics = Physics::default();
        physics.put("it", &solid(&[part(mesh, Mat4::IDENTITY)]), [0.0, 1.0, 0.0], json!({}));
        physics.run(300);
        assert_near(physics.position("it").y, 0.0, 0.01);
    }
    let of = |mesh, matrix| Solid::of(&[part(mesh, matrix)]).unwrap_err();
    assert_eq!(Solid::of(&[]), Err(Error::NoExtent));
    assert_eq!(of(triangle([Vec3::ONE; 3]), Mat4::IDENTITY), Error::NoExtent);
    assert_eq!(
        of(triangle(Vec3::AXES), Mat4::from_scale(Vec3::MAX)),
        Error::OutOfRange("geometry")
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    })]

    /// On so coarse a grid, most meshes have repeated points, slivers and flat stretches.
    #[test]
    fn any_mesh_collides_where_it_is_drawn(
        triangles in prop::collection::vec([[-1..2, -1..2, -1..2], [-1..2, -1..2, -1..2], [-1..2, -1..2, 2..3]], 1..4),
        scale in [0..3usize, 0..3usize, 0..3usize],
    ) {
        let points: Vec<_> = triangles.concat().into_iter().map(|it| glam::IVec3::from(it).as_vec3()).collect();
        let indices = (0..points.len() as u32).collect();
        let matrix = Mat4::from_scale(scale.map(|it| [1e-6, 0.05, 1.0][it]).into());
        let parts = [part(Mesh::triangles(points, indices).unwrap(), matrix)];
        let (mut physics, drawn) = (Physics::default(), Part::bounds_of(&parts, Mat4::IDENTITY).unwrap());
        physics.put("it", &solid(&parts), [0.0; 3], json!({}));
        assert_same(outline_bounds(&physics, "it"), drawn, 0.002 + drawn.radius() * 0.02);
        prop_assert!((0..60).all(|_| physics.step().stopped.is_empty()));
    }
}
