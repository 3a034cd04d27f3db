use std::collections::BTreeMap;

use ngram_world::{Delta, Row, Saved};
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

fn mirror<T: Clone>(rows: &mut BTreeMap<u64, Row<T>>, Delta { before, after }: &Delta<T>) {
    before.iter().for_each(|row| assert!(rows.remove(&row.serial).is_some()));
    rows.extend(after.clone().map(|row| (row.serial, row)));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default()
    })]

    /// Restoring checks the whole graph afresh, so it is a second opinion on each edit's checks.
    #[test]
    fn edits_add_up_to_the_world_and_failures_to_nothing(
        batches in prop::collection::vec(prop::collection::vec(operation(), 1..4), 60),
    ) {
        let (mut world, mut entities, mut joints) = (World::default(), BTreeMap::new(), BTreeMap::new());
        for batch in batches {
            if let Ok(draft) = world.draft(&request(&world, batch)) {
                draft.edit().entities.values().for_each(|delta| mirror(&mut entities, delta));
                draft.edit().joints.values().for_each(|delta| mirror(&mut joints, delta));
                draft.commit(NOW);
            }
            let restored = World::restore(Saved {
                revision: world.revision(),
                entities: entities.values().cloned().collect(),
                joints: joints.values().cloned().collect(),
                ..Saved::default()
            })
            .unwrap();
            let [mut page, mut again] = [&world, &restored].map(|world| observe(world, json!({})));
            (page["eventCursor"], again["eventCursor"]) = Default::default();
            prop_assert_eq!(page, again);
            prop_assert_eq!(world.figures().count(), world.entity_count());
        }
    }
}
