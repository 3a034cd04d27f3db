use ngram_protocol::world::Export;
use ngram_world::{Actor, Direction, limits};

use super::{
    bodies::{assert_near, ball},
    *,
};

fn undo(world: &mut World) -> bool {
    world.draft_travel(Actor::Agent, Direction::Undo).map(|draft| draft.commit(NOW)).is_ok()
}

#[test]
fn undo_takes_back_an_impulse_that_has_moved_nothing_yet() {
    let mut world = world_of([ball("ball", [0.0, 1.0, 0.0])]);
    apply(&mut world, [json!({"op": "body.impulse", "id": "ball", "impulse": [5, 0, 0]})]).unwrap();
    assert!(undo(&mut world));
    assert_near(&seen(&world, "ball")["velocity"], [0.0; 3], 0.0);
}

#[test]
fn history_keeps_what_fits_its_bytes_and_the_latest_step_whatever_its_size() {
    // A control character takes six bytes of JSON.
    let source = "\u{1}".repeat(limits::SOURCE_CHARS);
    for (share, kept) in [(0.4, 2), (1.1, 1)] {
        let count = (share * limits::UNDO_BYTES as f64) as usize / (6 * source.len());
        let program = |n| json!({"id": format!("p{n}"), "entityIds": ["a"], "source": source});
        let mut world = world_of([json!({"id": "a"})]);
        let mut export = json!(world.export());
        export["programs"] = (0..count).map(program).collect();
        let export: Export = parse(export);
        for _ in 0..kept + 2 {
            world.draft_import(Actor::Agent, export.clone()).unwrap().commit(NOW);
        }
        assert_eq!(std::iter::repeat_with(|| undo(&mut world)).take_while(|it| *it).count(), kept);
    }
}
