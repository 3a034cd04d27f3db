use proptest::{prelude::*, test_runner::RngSeed};

use crate::*;

/// What to do, to which two bodies, in which variety, and where.
type Call = (u8, [u8; 2], usize, [i8; 3]);

/// Everything that can be seen of a run. `Debug` prints floats so that they read back exactly.
fn play(calls: &[Call]) -> Vec<String> {
    let (mut physics, mut seen) = (Physics::default(), Vec::new());
    for &(action, ends, variety, place) in calls {
        let [a, b] = ends.map(|end| format!("body{end}"));
        let [x, y, z] = place.map(|it| f64::from(it) / 300.0);
        let (place, vector) = (at([x, y + 0.6, z]), glam::DVec3::new(x, y, z).as_vec3() * 20.0);
        let joint_id = format!("joint{}", variety % 3);
        let outcome = match action {
            0..5 => {
                let mode = ["fixed", "kinematic", "dynamic"][(variety % 7).min(2)];
                let sensors = if variety % 5 == 0 {
                    json!([{"id": "eye", "sensor": true}])
                } else {
                    json!([])
                };
                let shape = Shape::ALL.get(variety % 8);
                let form =
                    shape.map_or(Form::Nothing, |it| primitive(*it, [0.3, 0.3, 0.3 + z.max(0.0)]));
                let fields = body(json!({"mode": mode, "colliders": sensors}));
                physics.set_body(&a.parse().unwrap(), &fields, &place, &form)
            }
            5 | 6 => {
                let kind = ["hinge", "slider", "ball", "spring", "rope", "fixed"][variety / 3 % 6];
                let joint = json!({"id": joint_id, "a": a, "b": b, "type": kind, "velocity": x});
                physics.set_joint(&serde_json::from_value::<NewJoint>(joint).unwrap().into())
            }
            7 => physics.push(&a, vector, vector / 100.0),
            8 => physics.teleport(&a, &place),
            9 => physics.carry(&a, &place),
            10 => physics.hold(&a),
            11 => physics.release(&a, vector),
            12 => physics.push(&a, Vec3::MAX, Vec3::MAX),
            _ => {
                if action == 13 {
                    physics.remove_body(&a);
                } else {
                    physics.remove_joint(&joint_id);
                }
                Ok(())
            }
        };
        seen.push(format!("{outcome:?}"));
        for _ in 0..[0, 0, 1, 4, 40][variety / 40] {
            let step = physics.step();
            assert!(
                step.moved.iter().all(|(_, it)| it.position.is_finite() && it.rotation.is_finite())
            );
            seen.push(format!("{step:?} {:?} {}", physics.state(&a), physics.is_asleep()));
        }
    }
    seen
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_same_calls_give_the_same_bits(
        calls in prop::collection::vec((0..15u8, [0..5u8, 0..5u8], 0..200usize, any::<[i8; 3]>()), 1..100),
    ) {
        prop_assert!(play(&calls) == play(&calls));
    }
}
