use std::collections::BTreeMap;

use ngram_world::{Actor, Delta, Direction, Row, Saved};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};

use super::*;

/// Operations on so few ids that they often meet, in valid and invalid ways.
fn operation() -> impl Strategy<Value = Value> {
    let id = || select(&["a", "b", "c", "d"][..]);
    (0..10, id(), id(), id()).prop_map(|(choice, id, other, third)| match choice {
        0 | 1 => create(json!({"id": id, "kind": "group"})),
        2 => create(json!({"id": id, "kind": "group", "parent": other})),
        3 => create(json!({"id": id, "physics": {}})),
        4 => patch(id, json!({"parent": other})),
        5 => patch(id, json!({"parent": null, "physics": {"colliders": [{"id": "hull"}]}})),
        6 => patch(id, json!({"physics": null})),
        7 => delete(id),
        8 => join(json!({"id": third, "a": id, "b": other})),
        _ => json!({"op": "joint.delete", "id": id}),
    })
}

/// Those, and operations that set things moving or swap their arrays.
fn lively_operation() -> impl Strategy<Value = Value> {
    let more = (0..6, select(&["a", "b", "c", "d"][..]), 0..9).prop_map(|(choice, id, n)| match choice {
        0 => create(json!({"id": id, "physics": {}, "transform": {"position": [0.05 * f64::from(n), n, 0]}})),
        1 => json!({"op": "body.impulse", "id": id, "impulse": [n, 3, 0], "torque": [0, 0.01, 0.01]}),
        2 => create(json!({"id": id, "geometry": {"shape": "line", "vertices": [0, 0, 0, n, 1, 0]}})),
        3 => patch(id, json!({"geometry": {"instances": [[n, 0, 0]]}})),
        4 => patch(id, json!({"transform": {"rotation": [0, n, 0]}})),
        _ => join(json!({"id": id, "a": "a", "b": "b", "axis": [0.1 * f64::from(n), 0.3, 0.7], "velocity": n})),
    });
    prop_oneof![operation(), more]
}

/// Edits, each with the ticks that follow it.
fn story() -> impl Strategy<Value = Vec<(Value, u32)>> {
    prop::collection::vec((lively_operation(), 0..12_u32), 50)
}

fn play(story: &[(Value, u32)]) -> World {
    let mut world = World::default();
    for (operation, ticks) in story {
        _ = apply(&mut world, [operation.clone()]);
        tick(&mut world, *ticks);
    }
    world
}

/// With live poses, and without the revision.
fn exported(world: &mut World) -> Value {
    let mut export = json!(world.export());
    export["world"]["revision"].take();
    export
}

fn mirror<T: Clone>(rows: &mut BTreeMap<u64, Row<T>>, Delta { before, after }: &Delta<T>) {
    before.iter().for_each(|row| assert!(rows.remove(&row.serial).is_some()));
    rows.extend(after.clone().map(|row| (row.serial, row)));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn each_undo_and_redo_restores_the_whole_world_whatever_has_moved_since(story in story()) {
        let (mut world, mut moments) = (World::default(), Vec::new());
        for (operation, ticks) in story {
            let before = exported(&mut world);
            moments.extend(apply(&mut world, [operation]).ok().map(|_| before));
            tick(&mut world, ticks);
        }
        for direction in [Direction::Undo, Direction::Redo] {
            for moment in std::mem::take(&mut moments).into_iter().rev() {
                tick(&mut world, 3);
                moments.push(exported(&mut world));
                world.draft_travel(Actor::Agent, direction).unwrap().commit(NOW);
                prop_assert_eq!(exported(&mut world), moment);
            }
            prop_assert!(world.draft_travel(Actor::Agent, direction).is_err());
            prop_assert!(direction == Direction::Redo || world.entity_count() + world.body_count() == 0);
        }
    }

    #[test]
    fn an_export_imports_as_itself(story in story(), other in story()) {
        let (export, mut world) = (exported(&mut play(&story)), play(&other));
        world.draft_import(Actor::Agent, parse(export.clone())).unwrap().commit(NOW);
        tick(&mut world, 3);
        prop_assert_eq!(exported(&mut world), export);
    }

    /// However often it is stored meanwhile.
    #[test]
    fn the_same_inputs_give_the_same_world(story in story()) {
        let mut stored = World::default();
        for (operation, ticks) in &story {
            _ = apply(&mut stored, [operation.clone()]);
            for _ in 0..*ticks {
                stored.tick(NOW);
                stored.draft_checkpoint().commit(NOW);
            }
        }
        let seen = |world: &World| (observe(world, json!({})), json!(events(world, 0)));
        prop_assert_eq!(seen(&play(&story)), seen(&stored));
    }

    /// Restoring checks the whole graph afresh, so it is a second opinion on each edit's checks.
    #[test]
    fn edits_add_up_to_the_world_and_failures_to_nothing(
        batches in prop::collection::vec(prop::collection::vec(operation(), 1..4), 60),
    ) {
        let (mut world, mut entities, mut joints) = (World::default(), BTreeMap::new(), BTreeMap::new());
        for batch in batches {
            if let Ok(draft) = world.draft(&request(&world, batch)) {
                draft.edit().changes.entities.values().for_each(|delta| mirror(&mut entities, delta));
                draft.edit().changes.joints.values().for_each(|delta| mirror(&mut joints, delta));
                draft.commit(NOW);
            }
            let restored = World::restore(Saved {
                revision: world.revision(),
                entities: entities.values().cloned().collect(),
                joints: joints.values().cloned().collect(),
                ..Saved::default()
            }, NOW)
            .unwrap();
            let [mut page, mut again] = [&world, &restored].map(|world| observe(world, json!({})));
            (page["eventCursor"], again["eventCursor"]) = Default::default();
            prop_assert_eq!(page, again);
            prop_assert_eq!(world.figures().count(), world.entity_count());
        }
    }
}
