use std::f32::consts::FRAC_PI_2;

use ngram_model::glam::{Quat, Vec3};
use ngram_protocol::{
    program::Status,
    wire::FailureCode::{Conflict, InvalidArgument, NotFound},
};
use ngram_world::{Actor, Direction, Pose};
use proptest::{collection::vec, option, prelude::*, sample::select, test_runner::RngSeed};

use super::{
    bodies::assert_near,
    holding::{at, grab, id, release, types},
    *,
};

/// A Figment with a child, and a wheel on a joint.
fn mill() -> World {
    let figment = json!({
        "parts": {"wheel": "wheel"}, "joints": {"motor": "axle"},
        "properties": {"speed": {"max": 5}, "serial": {"editable": false}},
        "actions": {"go": {}},
        "behavior": {"source": "return {}"},
    });
    let mut world = World::default();
    let operations = [
        create(
            json!({"id": "mill", "kind": "group", "grabbable": true, "physics": {}, "figment": figment}),
        ),
        create(json!({"id": "roof", "parent": "mill"})),
        create(json!({"id": "wheel", "physics": {}})),
        create(json!({"id": "shed", "kind": "group", "physics": {}})),
        join(json!({"id": "axle", "a": "mill", "b": "wheel"})),
    ];
    apply(&mut world, operations).unwrap();
    world
}

/// A staff along X, with a grip at each end.
fn staff(two_hand: &str) -> World {
    let figment = json!({
        "anchors": {"butt": {"position": [-0.5, 0, 0]}, "tip": {"position": [0.5, 0, 0]}},
        "grips": {
            "back": {"anchor": "butt", "twoHand": two_hand},
            "front": {"anchor": "tip", "hand": "left"},
        },
    });
    world_of([
        json!({"id": "staff", "kind": "group", "grabbable": true, "figment": figment}),
        json!({"id": "shaft", "parent": "staff"}),
    ])
}

fn program(world: &World) -> Value {
    json!(world.programs(None, false).first())
}

fn resume(world: &mut World) {
    world
        .draft_behavior_action(Actor::Agent, &id("mill"), parse(json!("resume")))
        .unwrap()
        .commit(NOW);
}

fn status(world: &World) -> Option<Status> {
    world.behavior(&id("mill")).map(|it| it.status)
}

fn set(world: &mut World, actor: Actor, values: Value) -> Result<EditReceipt, Failure> {
    Ok(world.draft_properties(actor, parse(json!({"id": "mill", "values": values})))?.commit(NOW))
}

fn anchor(world: &World, name: &str) -> Value {
    seen(world, "staff")["anchors"][name]["position"].take()
}

#[test]
fn an_edit_that_would_break_an_assembly_changes_nothing() {
    let define = |id, figment| patch(id, json!({"figment": figment}));
    for (operation, path, hint) in [
        (delete("wheel"), "", "no entity \"wheel\""),
        (json!({"op": "joint.delete", "id": "axle"}), "", "no joint \"axle\""),
        (
            define("mill", json!({"parts": {}})),
            "[0].patch.figment.joints.motor",
            "not among the parts",
        ),
        (
            define("mill", json!({"parts": {"wheel": "whel"}})),
            "[0].patch.figment.parts.wheel",
            "\"wheel\"?",
        ),
        (define("wheel", json!({})), "[0].patch.figment.parts", "cannot nest"),
        (define("shed", json!({"parts": {"top": "roof"}})), "[0].patch.figment.parts", "share"),
        (define("roof", json!({})), "[0].patch.figment", "no parent"),
        (
            patch("mill", json!({"parent": "shed", "physics": null})),
            "[0].patch.parent",
            "no parent",
        ),
    ] {
        let mut world = mill();
        let before = (contents(&world), program(&world));
        let failure = apply(&mut world, [operation]).unwrap_err();
        assert_eq!(failure.path, Some(format!("payload.operations{path}")), "{failure}");
        assert!(failure.message.contains(hint), "{failure}");
        assert_eq!((contents(&world), program(&world)), before);
    }
}

#[test]
fn a_behaviour_needs_every_parent_among_the_parts() {
    let mut world = mill();
    let parts = json!({"figment": {"parts": {"wheel": "wheel", "door": "door"}}});
    let adopt = [create(json!({"id": "door", "parent": "shed"})), patch("mill", parts)];
    assert!(apply(&mut world, adopt.clone()).unwrap_err().message.contains("\"shed\""));
    apply(&mut world, [patch("mill", json!({"figment": {"behavior": null}}))]).unwrap();
    apply(&mut world, adopt).unwrap();
    assert!(world.assembly(&id("mill")).unwrap_err().message.contains("cannot be published"));
}

#[test]
fn a_behaviour_starts_afresh_only_when_it_or_its_members_change() {
    let mut world = mill();
    assert_eq!(program(&world)["entityIds"], json!(["mill", "roof", "wheel"]));
    assert_eq!(status(&world), Some(Status::Paused));
    for (operation, expected) in [
        (patch("mill", json!({"figment": {"title": "Windmill", "actions": {}}})), Status::Starting),
        (patch("roof", json!({"visible": false})), Status::Starting),
        (create(json!({"id": "vane", "parent": "mill"})), Status::Paused),
        (patch("vane", json!({"parent": "shed"})), Status::Paused),
        (delete("roof"), Status::Paused),
        (
            patch("mill", json!({"figment": {"behavior": {"source": "return {}", "hz": 5}}})),
            Status::Paused,
        ),
    ] {
        resume(&mut world);
        apply(&mut world, [operation.clone()]).unwrap();
        assert_eq!(status(&world), Some(expected), "{operation}");
    }
    assert_eq!(program(&world)["name"], "Windmill");
}

#[test]
fn deleting_the_root_takes_the_behaviour_and_undo_brings_it_back() {
    let mut world = mill();
    resume(&mut world);
    apply(&mut world, [delete("mill")]).unwrap();
    assert_eq!((status(&world), world.entity_count()), (None, 2));
    world.draft_travel(Actor::Agent, Direction::Undo).unwrap().commit(NOW);
    assert_eq!((status(&world), world.figments(false).len()), (Some(Status::Paused), 1));
}

#[test]
fn the_commands_for_programs_leave_a_behaviour_to_its_definition() {
    let mut world = mill();
    let behavior = parse(program(&world)["id"].take());
    assert_eq!(world.draft_program_removal(Some(&behavior)).unwrap_err().code, InvalidArgument);
    assert!(world.draft_parameters(&behavior, Default::default()).is_err());
    let usurper = parse(json!({"id": behavior, "source": "", "entityIds": ["shed"]}));
    assert!(world.begin_install(usurper, NOW).is_err());
    world.draft_program_removal(None).unwrap().commit(NOW);
    assert_eq!(status(&world), Some(Status::Paused));
}

#[test]
fn an_export_brings_its_figments_with_or_without_their_programs() {
    let mut export = json!(mill().export());
    export["programs"][0]["state"] = json!({"turns": 7});
    let import = |export: &Value| {
        let mut world = World::default();
        world.draft_import(Actor::Agent, parse(export.clone())).unwrap().commit(NOW);
        program(&world)["state"].clone()
    };
    assert_eq!(import(&export), json!({"turns": 7}));
    let mut bare = export.clone();
    bare["programs"] = json!([]);
    assert_eq!(import(&bare), json!({}));
    export["world"]["entities"][0]["figment"] = Value::Null;
    assert_eq!(import(&export), Value::Null);
}

#[test]
fn properties_are_set_together_or_not_at_all_even_while_held() {
    let mut world = mill();
    grab(&mut world, "pointer:1", "roof", at(0.0, 0.0, 0.0)).unwrap();
    let cursor = events(&world, 0).cursor;
    let refused = set(&mut world, Actor::Agent, json!({"serial": 1, "speed": 6})).unwrap_err();
    assert_eq!(refused.path.unwrap(), "payload.values.speed");
    assert_eq!(set(&mut world, Actor::Agent, json!({"sped": 1})).unwrap_err().code, NotFound);
    assert_eq!(set(&mut world, Actor::Human, json!({"serial": 1})).unwrap_err().code, Conflict);
    assert_eq!(seen(&world, "mill")["figment"]["properties"]["serial"]["value"], 0);

    set(&mut world, Actor::Agent, json!({"serial": 1, "speed": 0})).unwrap();
    apply(
        &mut world,
        [json!({"op": "figment.property", "id": "mill", "name": "speed", "value": 2})],
    )
    .unwrap();
    assert_eq!(
        types(&world, cursor),
        ["property", "property", "world.edited", "property", "world.edited"]
    );
    assert_eq!(seen(&world, "mill")["figment"]["properties"]["speed"]["value"], 2);
}

#[test]
fn source_text_is_shown_only_when_asked_for() {
    let world = mill();
    assert_eq!(seen(&world, "mill")["figment"]["behavior"], json!({"hz": 20, "sourceChars": 9}));
    let page = observe(&world, json!({"includeSource": true}));
    assert_eq!(page["entities"][0]["figment"]["behavior"]["source"], "return {}");
}

#[test]
fn a_grip_snaps_to_a_tracked_hand_and_not_to_a_pointer() {
    let mut world = staff("aim");
    let hand = Pose { rotation: Quat::from_rotation_z(FRAC_PI_2), ..at(-0.4, 0.1, 0.0) };
    assert_eq!(grab(&mut world, "pointer:1", "shaft", hand).unwrap(), id("staff"));
    assert_near(&anchor(&world, "butt"), [-0.5, 0.0, 0.0], 1e-4);
    assert_eq!(
        json!(events(&world, 0).events.last())["data"],
        json!({"grip": "back", "anchor": "butt"})
    );
    release(&mut world, "pointer:1", Vec3::ZERO);

    grab(&mut world, "xr:right:1", "shaft", hand).unwrap();
    assert_near(&anchor(&world, "butt"), [-0.4, 0.1, 0.0], 1e-4);
    assert_near(&anchor(&world, "tip"), [-0.4, 1.1, 0.0], 1e-4);
}

#[test]
fn a_grip_is_taken_only_from_near_and_by_a_hand_that_fits() {
    let world = staff("aim");
    let reach = |hand, x| world.grip_within_reach(&id(hand), Vec3::X * x);
    assert_eq!(reach("xr:left:1", 0.6), Some(id("staff")));
    assert_eq!((reach("xr:left:1", 0.7), reach("xr:right:1", 0.6)), (None, None));
    for (hand, x) in [("xr:right", 0.6), ("xr:left", 0.1)] {
        let mut world = staff("aim");
        grab(&mut world, hand, "shaft", at(x, 0.0, 0.0)).unwrap();
        assert_eq!(types(&world, 1), ["grab"]);
    }
}

#[test]
fn a_second_hand_aims_a_figment_unless_a_grip_says_scale() {
    for (two_hand, butt, tip) in
        [("aim", [-0.5, 0.0, 0.0], [-0.5, 1.0, 0.0]), ("scale", [-0.5, 0.0, 0.0], [-0.5, 2.0, 0.0])]
    {
        let mut world = staff(two_hand);
        grab(&mut world, "xr:right", "shaft", at(-0.5, 0.0, 0.0)).unwrap();
        world.grab_too(&id("xr:left"), &id("xr:right"), at(0.5, 0.0, 0.0), NOW).unwrap();
        world.move_hand(&id("xr:left"), at(-0.5, 2.0, 0.0), NOW).unwrap();
        assert_near(&anchor(&world, "butt"), butt, 1e-3);
        assert_near(&anchor(&world, "tip"), tip, 1e-3);

        release(&mut world, "xr:right", Vec3::ZERO);
        world.move_hand(&id("xr:left"), at(3.0, 2.0, 0.0), NOW).unwrap();
        assert_near(&anchor(&world, "tip"), [3.0, 2.0, 0.0], 1e-3);
    }
}

/// Operations on so few ids that assemblies often meet, in valid and invalid ways.
fn operation() -> impl Strategy<Value = Value> {
    let id = || select(&["a", "b", "c", "d"][..]);
    let definition = (option::of(id()), any::<bool>()).prop_map(|(part, runs)| {
        let parts: serde_json::Map<_, _> =
            part.map(|id| ("p".into(), id.into())).into_iter().collect();
        json!({"parts": parts, "behavior": runs.then(|| json!({}))})
    });
    prop_oneof![
        1 => id().prop_map(delete),
        2 => (id(), option::of(id())).prop_map(|(id, it)| create(json!({"id": id, "kind": "group", "parent": it}))),
        4 => (id(), option::of(id())).prop_map(|(id, it)| patch(id, json!({"parent": it}))),
        4 => (id(), option::of(definition)).prop_map(|(id, it)| patch(id, json!({"figment": it}))),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default()
    })]

    /// An edit checks only what it touches, and an import checks everything.
    #[test]
    fn after_any_edits_a_fresh_import_finds_the_same_behaviours(
        story in vec(option::weighted(0.85, vec(operation(), 1..3)), 24),
    ) {
        let mut world = world_of(["a", "b", "c", "d"].map(|id| json!({"id": id, "kind": "group"})));
        let behaviors = |world: &World| {
            let all = world.programs(None, true).into_iter();
            all.map(|it| (it.id.to_string(), json!(it))).collect::<serde_json::Map<_, _>>()
        };
        for step in story {
            _ = match step {
                Some(operations) => apply(&mut world, operations),
                None => world.draft_travel(Actor::Agent, Direction::Undo).map(|it| it.commit(NOW)),
            };
            let (mut export, mut copy) = (json!(world.export()), World::default());
            export["programs"] = json!([]);
            copy.draft_import(Actor::Agent, parse(export)).unwrap().commit(NOW);
            prop_assert_eq!(behaviors(&copy), behaviors(&world));
        }
    }
}
