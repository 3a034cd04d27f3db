use ngram_measure::Heading;
use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

fn vector(range: std::ops::Range<f32>) -> impl Strategy<Value = Vec3> {
    [range.clone(), range.clone(), range].prop_map(Vec3::from)
}

fn pose() -> impl Strategy<Value = Mat4> {
    let rotation = vector(-3.0..3.0).prop_map(Quat::from_scaled_axis);
    (rotation, vector(-20.0..20.0)).prop_map(|(turn, at)| Mat4::from_rotation_translation(turn, at))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), ..Default::default() })]

    #[test]
    fn two_boxes_are_as_far_apart_or_as_deep_as_arithmetic_says_in_any_pose(
        a in vector(0.01..2.0), b in vector(0.01..2.0), at in vector(-1.5..1.5), pose in pose(),
    ) {
        let [own, other] = [block(a, Vec3::ZERO), block(b, at)].map(|it| assembly(&[posed(pose, &it)]));
        let apart = at.abs() - (a + b) / 2.0;
        let depth = own.depth(&other, &plenty()).unwrap();
        if apart.max_element() > 0.0 {
            let gap = own.gap(&other, &plenty()).unwrap();
            prop_assert!((gap.length() - apart.max(Vec3::ZERO).length()).abs() < 1e-4, "{gap}");
            prop_assert!(own.moved(gap).gap(&other, &plenty()).unwrap().length() < 1e-4);
            prop_assert_eq!(depth, None);
        } else {
            prop_assert!(depth.unwrap_or(0.0) <= 1e-4 - apart.max_element(), "{depth:?}");
        }
    }

    #[test]
    fn boxes_along_the_axes_overlap_provably(a in vector(0.02..2.0), b in vector(0.02..2.0), at in vector(-0.45..0.45)) {
        let (own, other) = (assembly(&[block(a, Vec3::ZERO)]), assembly(&[block(b, at * (a + b))]));
        let truth = ((a + b) * (0.5 - at.abs())).min_element();
        let depth = own.depth(&other, &plenty()).unwrap().unwrap();
        prop_assert!(depth > 0.9 * truth.min(a.min(b).min_element()) && depth < truth + 1e-4, "{depth} for {truth}");
    }

    #[test]
    fn whatever_is_rested_on_something_touches_it_and_no_more(
        shapes in [0..5_usize, 0..4], sizes in [vector(0.05..1.0), vector(0.5..2.0)], poses in [pose(), pose()],
    ) {
        let [own, other] = [0, 1].map(|it| {
            assembly(&[posed(poses[it], &part(Shape::ALL[shapes[it]].mesh(), sizes[it], Vec3::ZERO))])
        });
        let rested = own.moved(own.approach(&other, Heading::DOWN, &plenty()).unwrap());
        prop_assert!(rested.gap(&other, &plenty()).unwrap().length() < 2e-4);
        prop_assert_eq!(rested.depth(&other, &plenty()).unwrap(), None);
    }

    #[test]
    fn no_ray_slips_through_the_diagonal_of_a_face(pose in pose(), size in vector(0.01..3.0)) {
        let scene = scene([("box", posed(pose, &block(size, Vec3::ZERO)))]);
        let (origin, down) = (pose.transform_point3(Vec3::Y * 2.0), pose.transform_vector3(Vec3::NEG_Y));
        let hits = scene.cast(origin, down, 8, &plenty()).unwrap();
        prop_assert_eq!(hits.len(), 1);
        prop_assert!((hits[0].distance - (2.0 - size.y / 2.0)).abs() < 2e-4);
        prop_assert!(hits[0].normal.abs_diff_eq(-down, 1e-2));
    }
}

#[test]
fn a_book_stays_on_its_shelf_and_flush_with_the_side() {
    let shelf = |y| block([1.0, 0.02, 0.3], [0.0, y, 0.0]);
    let side = block([0.02, 1.0, 0.3], [0.51, 0.5, 0.0]);
    let case = merged(&[shelf(0.01), shelf(0.5), shelf(0.99), side]);
    let case = assembly(&[part(case, Vec3::ONE, Vec3::ZERO)]);
    // Above the shelf, on it, sunk into it, and far off.
    for (at, bottom) in [(0.7, 0.51), (0.61, 0.51), (0.58, 0.51), (9.0, 1.0)] {
        let book = assembly(&[block([0.04, 0.2, 0.15], [0.48, at, 0.0])]);
        let way = book.approach(&case, Heading::DOWN, &plenty()).unwrap();
        assert!(way.abs_diff_eq(Vec3::Y * (bottom + 0.1 - at), 1e-5), "{way} from {at}");
    }
}

#[test]
fn a_ball_settles_in_a_ring_and_a_bead_stops_at_its_box() {
    let flat = Mat4::from_rotation_x(std::f32::consts::FRAC_PI_2);
    let ring = assembly(&[posed(flat, &part(Shape::Torus.mesh(), Vec3::ONE, Vec3::ZERO))]);
    let height = |width: f32| {
        let ball = assembly(&[part(Shape::Sphere.mesh(), Vec3::splat(width), [5.0, 0.0, 0.0])]);
        ball.approach(&ring, Heading::DOWN, &plenty()).unwrap().y
    };
    assert!((height(0.6) - 0.45_f32.mul_add(0.45, -0.35 * 0.35).sqrt()).abs() < 0.01);
    assert!((height(0.1) - 0.2).abs() < 1e-4);
}
