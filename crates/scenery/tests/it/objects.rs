use ngram_model::glam::{DVec3, Vec3};
use ngram_presence::User;
use ngram_protocol::wire::FailureCode;
use ngram_render::Rig;
use ngram_scenery::objects::entity_id;
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

use crate::bench::Bench;

const SHAPES: [&str; 6] = ["cube", "sphere", "cylinder", "cone", "torus", "plane"];
const TOYS: [&str; 5] = ["bouncy_ball", "ball", "beach_ball", "marble", "dice"];

#[test]
fn every_shape_falls_to_the_floor_with_or_without_a_label() {
    for label in [None, Some("A caption")] {
        let mut bench = Bench::default();
        for shape in SHAPES {
            bench
                .act("spawn_object", json!({"objectId": shape, "shape": shape, "label": label}))
                .unwrap();
        }
        bench.run(3.0);
        for shape in SHAPES {
            assert!((0.0..0.08).contains(&bench.position(shape).y), "{shape} {label:?}");
        }
        assert!(bench.world.entities().all(|entity| &*entity.tags[0] == "spawned"));
    }
}

#[test]
fn text_and_what_has_no_physics_stay_up() {
    let mut bench = Bench::default();
    bench.act("spawn_object", json!({"objectId": "a", "shape": "cube", "physics": false})).unwrap();
    bench.act("spawn_text", json!({"objectId": "b", "text": "Hello", "position": "left"})).unwrap();
    bench.run(1.0);
    assert_eq!([bench.position("a").y, bench.position("b").y], [1.0; 2]);
}

#[test]
fn each_toy_bounces_to_its_own_height_and_comes_to_rest() {
    let heights = TOYS.map(|toy| {
        let mut bench = Bench::default();
        bench.act("spawn_toy", json!({"objectId": toy, "toyType": toy})).unwrap();
        let heights = (0..45).map(|_| {
            bench.run(1.0 / 30.0);
            bench.world.bounds(toy).unwrap().min.y
        });
        let highest = heights.skip(16).fold(0.0, f32::max);
        (0..60 * 30).for_each(|_| drop(bench.physics.step()));
        assert!(bench.physics.is_asleep(), "{toy} never rests");
        highest
    });
    assert!(heights.is_sorted_by(|a, b| *a > b + 0.01) && heights[0] > 0.6, "{heights:?}");
}

#[test]
fn places_and_throws_are_as_the_user_sees_them() {
    let mut bench = Bench::default();
    bench.presence.set_user(User { position: DVec3::new(3.0, 1.6, 0.0), gaze: DVec3::NEG_X });
    bench
        .act("spawn_toy", json!({"objectId": "l", "toyType": "ball", "position": "left"}))
        .unwrap();
    let throw = json!({"objectId": "f", "toyType": "marble", "impulse": {"x": 2, "y": 3, "z": 1}});
    bench.act("spawn_toy", throw).unwrap();
    assert!(bench.position("l").z > 0.7);
    assert!(bench.position("f").abs_diff_eq(Vec3::new(0.65, 1.0, 0.0), 0.05));
    assert!(
        bench.physics.state("f").unwrap().velocity.abs_diff_eq(Vec3::new(1.0, 3.0, -2.0), 1e-3)
    );
}

#[test]
fn new_things_do_not_appear_inside_each_other() {
    let mut bench = Bench::default();
    let boxes: Vec<_> = (0..30)
        .map(|index| {
            let (id, size) = (format!("c{index}"), 0.1 + 0.1 * f64::from(index % 3));
            bench
                .act("spawn_object", json!({"objectId": id, "shape": "cube", "size": size}))
                .unwrap();
            bench.world.bounds(&id).unwrap()
        })
        .collect();
    for (index, a) in boxes.iter().enumerate() {
        assert!(
            boxes[..index].iter().all(|b| a.min.cmpge(b.max).any() || a.max.cmple(b.min).any())
        );
    }
}

#[test]
fn reusing_an_id_replaces_only_what_was_spawned() {
    let mut bench = Bench::default();
    let die = |id| json!({"objectId": id, "toyType": "dice"});
    assert_eq!(bench.act("spawn_toy", die("my die")).unwrap()["replaced"], false);
    assert_eq!(bench.act("spawn_toy", die("my die")).unwrap()["replaced"], true);
    bench.act("spawn_text", json!({"objectId": "my die", "text": "Gone"})).unwrap();
    assert_eq!(bench.world.entity_count(), 1);
    bench.act("remove_object", json!({"objectId": "my die"})).unwrap();
    assert_eq!(bench.world.entity_count(), 0);

    bench.act("spawn_toy", die("carrier")).unwrap();
    for entity in
        [json!({"id": "sword"}), json!({"id": "d.cube"}), json!({"id": "hat", "parent": "carrier"})]
    {
        bench.create(entity);
    }
    for id in ["sword", "d", "carrier"] {
        assert_eq!(bench.act("spawn_toy", die(id)).unwrap_err().code, FailureCode::Conflict);
    }
}

#[test]
fn clearing_says_what_it_kept() {
    let mut bench = Bench::default();
    for id in ["loose", "carrier"] {
        bench.act("spawn_toy", json!({"objectId": id, "toyType": "beach_ball"})).unwrap();
    }
    let note = json!({"drawingId": "note", "position": {"x": 0, "y": 1, "z": 0}, "text": ""});
    bench.create(json!({"id": "sword"}));
    bench.create(json!({"id": "hat", "parent": "carrier"}));
    bench.act("draw_annotation", note.clone()).unwrap();
    assert_eq!(bench.act("clear_drawings", json!({})).unwrap()["removed"], json!(["note"]));
    bench.act("draw_annotation", note).unwrap();

    let result = bench.act("clear_objects", json!({})).unwrap();
    assert_eq!(result["removed"], json!(["loose", "note"]));
    assert_eq!(result["kept"], json!(["carrier", "sword"]));
    assert_eq!(bench.act("clear_objects", json!({})).unwrap()["removedCount"], 0);
    let missing = bench.act("remove_object", json!({"objectId": "swrod"})).unwrap_err();
    assert!(missing.message.contains("Did you mean \"sword\"?"), "{missing}");
}

#[test]
fn a_bad_field_is_named() {
    for (field, value) in [
        ("size", json!(9)),
        ("color", json!("reddish")),
        ("shape", json!("blob")),
        ("position", json!("behind")),
    ] {
        let mut action = json!({"objectId": "a", "shape": "cube"});
        action[field] = value;
        assert_eq!(Bench::default().act("spawn_object", action).unwrap_err().path.unwrap(), field);
    }
}

#[test]
fn words_show_in_a_picture_and_a_slider_shows_its_value() {
    let mut bench = Bench::default();
    let shoot =
        |bench: &Bench| bench.picture(Rig::default(), [0.0, 1.0, 2.5], [0.0, 1.0, 0.0], 200);
    bench
        .act("spawn_text", json!({"objectId": "a", "text": "HELLO", "size": 2, "color": "#ff0000"}))
        .unwrap();
    assert!(shoot(&bench).pixels().iter().filter(|&&[r, g, _]| r > 200 && g < 80).count() > 40);
    bench.create(json!({"id": "s", "kind": "control", "control": {"type": "slider"}, "geometry": {"size": [1, 0.3, 1]}}));
    let before = shoot(&bench);
    bench.patch("s", json!({"control": {"value": 1}}));
    assert_ne!(before, shoot(&bench));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn any_name_can_be_spawned_and_removed(name in "\\PC{0,80}|[a-z]{80,96}", toy in 0..TOYS.len()) {
        let mut bench = Bench::default();
        bench.act("spawn_toy", json!({"objectId": name, "toyType": TOYS[toy]})).unwrap();
        prop_assert_ne!(entity_id(&name), entity_id(&format!("{name} ")));
        bench.act("remove_object", json!({"objectId": name})).unwrap();
        prop_assert_eq!(bench.world.entity_count(), 0);
    }
}
