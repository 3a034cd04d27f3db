//! Work is counted in steps, so these hold on any machine.

use std::sync::atomic::AtomicBool;

use super::*;

fn steps(scene: &Scene<Prop>, id: &str) -> u64 {
    let budget = plenty();
    assert!(scene.inspect([id], &[], Scope::Parts, &budget).complete);
    u64::MAX - budget.left()
}

/// A closed ring of `2 × side²` triangles.
fn dense(side: u32) -> Arc<Mesh> {
    let angle =
        |step: u32| Quat::from_rotation_y(step as f32 * std::f32::consts::TAU / side as f32);
    let point = |n: u32| {
        let tube = angle(n % side) * Vec3::X;
        angle(n / side) * Vec3::new(0.35 + 0.15 * tube.x, 0.15 * tube.z, 0.0)
    };
    let quad = |n: u32| {
        let at = |row, column| (n / side + row) % side * side + (n % side + column) % side;
        [at(0, 0), at(0, 1), at(1, 0), at(1, 0), at(0, 1), at(1, 1)]
    };
    let all = || 0..side * side;
    Mesh::triangles(all().map(point).collect(), all().flat_map(quad).collect()).unwrap().into()
}

#[test]
fn one_thing_among_twenty_thousand_costs_about_what_it_does_among_twenty() {
    let cost = |count: usize| {
        let cube = |n: usize, y| block(Vec3::splat(0.2), [(n % 150) as f32, y, (n / 150) as f32]);
        let mut scene = scene((0..count).map(|n| (format!("e{n}"), cube(n, 0.1))));
        let moves = (0..count.max(200) * 2).map(|turn| turn * 7_919 % count).map(|n| {
            scene.insert(Prop(format!("e{n}"), vec![cube(n, 0.4)]));
            steps(&scene, &format!("e{n}"))
        });
        moves.max().unwrap()
    };
    let (few, many) = (cost(20), cost(20_000));
    assert!(many < 3 * few, "{many} steps against {few}");
}

#[test]
fn a_model_pays_only_for_the_part_that_moved() {
    let mesh = dense(250);
    let rings = |x| {
        let ring = |n: usize| {
            part(
                mesh.clone(),
                Vec3::ONE,
                [if n == 7 { x } else { 0.0 }, 0.15 + 0.31 * n as f32, 0.0],
            )
        };
        Prop("rings".into(), (0..8).map(ring).collect())
    };
    let mut scene = Scene::default();
    scene.insert(rings(0.0));
    let (first, again) = (steps(&scene, "rings"), steps(&scene, "rings"));
    scene.insert(rings(0.3));
    let moved = steps(&scene, "rings");
    assert!(again < 2_000 && moved < 1_500_000, "{first}, {again}, {moved}");

    let faults = scene.inspect(["rings"], &[], Scope::Parts, &plenty()).faults;
    let fresh: Vec<_> = faults.iter().filter(|it| it.fresh).map(|it| it.spot.index()).collect();
    assert_eq!((faults.len(), fresh), (7, vec![Some(7)]));
}

#[test]
fn a_budget_that_runs_out_leaves_only_true_faults_and_says_so() {
    let stack =
        |n: usize| (format!("e{n}"), block(Vec3::splat(0.2), [0.0, 0.1 + 0.2 * n as f32, 0.0]));
    let ids: Vec<_> = (0..12).map(|n| stack(n).0).collect();
    let inspect = |budget: Budget| {
        let scene = scene((0..12).map(stack));
        let inspection = scene.inspect(ids.iter().map(String::as_str), &[], Scope::Parts, &budget);
        assert!(inspection.faults.is_empty());
        inspection.complete
    };
    let outcomes: Vec<_> = (0..600).map(|steps| inspect(Budget::new(steps * 13))).collect();
    assert!(outcomes.is_sorted() && !outcomes[0] && outcomes[599]);
    assert!(!inspect(plenty().until(AtomicBool::new(true).into())));
}

#[test]
fn the_cache_keeps_no_mesh_alive() {
    let (mesh, mut scene) = (dense(10), Scene::default());
    scene.insert(Prop("ring".into(), vec![part(mesh.clone(), Vec3::ONE, Vec3::Y)]));
    steps(&scene, "ring");
    scene.remove("ring");
    assert_eq!(Arc::strong_count(&mesh), 1);
}

#[test]
fn a_ball_in_a_cone_is_cheap_although_it_is_in_the_box_of_every_face() {
    let shade = part(Shape::Cone.mesh(), [0.4, 0.25, 0.4], [0.0, 0.125, 0.0]);
    let bulb = part(Shape::Sphere.mesh(), Vec3::splat(0.08), [0.0, 0.075, 0.0]);
    let cost = steps(&scene([("shade", shade), ("bulb", bulb)]), "bulb");
    assert!(cost < 700_000, "{cost}");
}
