//! Which slips are mended, and how the rest are refused.

use ngram_protocol::{limits, world};
use ngram_tools::{Call, FailureCode, arguments::World};
use serde_json::{Value, json};

/// A call of `ar_world` that applies `operations`.
fn apply(operations: impl Into<Value>) -> Value {
    json!({"command": "apply", "payload": {"requestId": "r", "operations": operations.into()}})
}

fn patch(fields: Value) -> Value {
    apply([json!({"op": "entity.patch", "id": "lamp", "patch": fields})])
}

fn moved_to(position: Value) -> Value {
    patch(json!({"transform": {"position": position}}))
}

fn command(command: &str, payload: Value) -> Value {
    json!({"command": command, "payload": payload})
}

#[track_caller]
fn same(tool: &str, sloppy: Value, exact: Value) {
    assert_eq!(Call::parse(tool, sloppy), Ok(Call::parse(tool, exact).unwrap()));
}

/// What `ar_world` makes of `arguments`, written out again.
fn read_back(arguments: Value) -> Value {
    let Call::World(World(command)) = Call::parse("ar_world", arguments).unwrap() else { panic!() };
    json!(command)
}

#[track_caller]
fn refused(tool: &str, arguments: Value, path: &str, words: &str) {
    let refusal = Call::parse(tool, arguments).unwrap_err();
    assert_eq!(refusal.code, FailureCode::InvalidArgument);
    assert_eq!(refusal.path.as_deref().unwrap_or_default(), path, "{refusal}");
    assert!(refusal.message.contains(words), "{refusal}");
    assert!(refusal.message.ends_with(" Nothing changed.") && refusal.message.len() < 2_000);
}

#[test]
fn a_position_is_read_back_or_refused_and_never_zeroed() {
    for position in [json!({"z": 3, "y": 2, "x": 1}), json!("[1,2,3]"), json!(["1", " 2", 3.0])] {
        assert_eq!(read_back(moved_to(position)), moved_to(json!([1, 2, 3])));
    }
    let field = "payload.operations[0].patch.transform";
    for position in [json!([1, 2]), json!([]), json!({"x": 1, "y": 2}), json!("1,2,3"), json!(0)] {
        refused(
            "ar_world",
            moved_to(position),
            &format!("{field}.position"),
            "a list of 3 numbers",
        );
    }
    refused("ar_world", moved_to(json!([1, null, 3])), &format!("{field}.position[1]"), "got null");
    let misspelt = patch(json!({"transform": {"postion": [1, 2, 3]}}));
    refused("ar_world", misspelt, &format!("{field}.postion"), r#"Did you mean "position"?"#);
}

#[test]
fn json_sent_as_text_is_parsed_wherever_json_is_wanted() {
    let exact = moved_to(json!([1, 2, 3]));
    same("ar_world", exact.to_string().into(), exact.clone());
    same("ar_world", command("apply", exact["payload"].to_string().into()), exact.clone());
    same("ar_world", apply(exact["payload"]["operations"].to_string()), exact.clone());
    same("ar_world", moved_to(json!(r#"{"x": 1, "y": 2, "z": 3}"#)), exact);
    refused("ar_world", command("observe", json!("{tag: 1}")), "payload", "not valid JSON");
}

#[test]
fn free_text_is_never_touched() {
    for text in [r#"{"a": 1}"#, "null", " 12 ", ""] {
        let program = json!({"id": "p", "source": text, "entityIds": ["a"], "params": {"k": text}});
        let install = command("program", json!({"command": "install", "program": program}));
        assert_eq!(read_back(install.clone()), install);
        assert_eq!(read_back(patch(json!({"name": text}))), patch(json!({"name": text})));
    }
}

#[test]
fn numbers_and_booleans_may_be_text_but_must_be_finite() {
    let exact = command("observe", json!({"limit": 8, "includeGeometry": true}));
    for limit in [json!("8"), json!(8.0), json!("8.0")] {
        let sloppy = command("observe", json!({"limit": limit, "includeGeometry": "True"}));
        same("ar_world", sloppy, exact.clone());
    }
    for intensity in ["NaN", "inf", "1e999", "high", "50%"] {
        refused(
            "ar_emote",
            json!({"emotion": "calm", "intensity": intensity}),
            "intensity",
            "0 to 1",
        );
    }
    refused("ar_world", command("observe", json!({"limit": 8.5})), "payload.limit", "whole number");
    refused("ar_terminal", json!({"output": "", "error": "yes"}), "error", "true or false");
    refused("ar_terminal", json!({"output": "", "error": 1}), "error", "true or false");
    for after in [json!(1e30), json!("1e30"), json!(-1)] {
        refused("ar_world", command("events", json!({"after": after})), "payload.after", "whole");
    }
}

#[test]
fn a_vector_may_be_a_list_where_an_object_is_wanted() {
    let toss = |impulse| json!({"object_id": "b", "toy_type": "ball", "impulse": impulse});
    same("ar_spawn_toy", toss(json!([1, 2, 3])), toss(json!({"x": 1, "y": 2, "z": 3})));
    refused("ar_spawn_toy", toss(json!([1, 2])), "impulse", "an object");
    refused("ar_spawn_toy", toss(json!({"x": 1, "y": 2})), "impulse.z", "required");
}

#[test]
fn a_word_may_be_in_any_case() {
    same("ar_gesture", json!({"gesture": " HIPHOP "}), json!({"gesture": "hipHop"}));
    same("ar_world", json!({"command": "Undo"}), json!({"command": "undo"}));
    let delete = |op| apply([json!({"op": op, "id": "a"})]);
    same("ar_world", delete("Entity.Delete"), delete("entity.delete"));
    refused("ar_gesture", json!({"gesture": "hip_hop"}), "gesture", r#"Did you mean "hipHop"?"#);
    refused("ar_world", delete("delete"), "payload.operations[0].op", "one of entity.create");
    refused("ar_world", json!({"command": "obsrve"}), "command", r#"Did you mean "observe"?"#);
}

#[test]
fn a_colour_may_be_any_opaque_css_colour() {
    let painted = |color: &str| patch(json!({"material": {"color": color}}));
    for color in ["red", " RED ", "#f00", "#FF0000", "ff0000", "rgb(255, 0, 0)", "hsl(0 100% 50%)"]
    {
        assert_eq!(read_back(painted(color)), painted("#ff0000"));
    }
    for color in ["reddish", "bad", "100", "transparent", "#ff000080"] {
        refused(
            "ar_world",
            painted(color),
            "payload.operations[0].patch.material.color",
            "#ff8800",
        );
    }
}

#[test]
fn an_option_may_be_left_out_in_the_ways_that_models_do() {
    for nothing in [Value::Null, json!(""), json!("null")] {
        let filled = json!({"object_id": "c", "shape": "cube", "position": nothing, "size": nothing, "color": nothing});
        same("ar_spawn_object", filled, json!({"object_id": "c", "shape": "cube"}));
        same("ar_world", command("observe", nothing), json!({"command": "observe"}));
    }
    same("ar_go_idle", Value::Null, json!({}));
    refused("ar_emote", json!({"emotion": null}), "emotion", "got null");
    refused(
        "ar_spawn_object",
        json!({"object_id": "c", "shape": "cube", "size": 0}),
        "size",
        "0.03 to 2",
    );
}

#[test]
fn null_removes_in_patches_and_environment_blocks() {
    let removal = patch(json!({"parent": null, "physics": null, "figment": null}));
    assert_eq!(read_back(removal.clone()), removal);
    assert_eq!(read_back(patch(json!({"material": null, "parent": ""}))), patch(json!({})));

    let configure = |blocks| Call::parse("ar_environment", command("configure", blocks)).unwrap();
    assert_ne!(configure(json!({"fog": null})), configure(json!({})));
    assert_eq!(configure(json!({"fog": "null"})), configure(json!({"fog": null})));
    refused(
        "ar_figment_physics",
        command("physics", json!({"id": "a"})),
        "payload.physics",
        "required",
    );
}

#[test]
fn another_commands_field_is_ignored_only_when_it_is_empty() {
    let filled =
        json!({"tag": "a", "requestId": "", "operations": [], "program": {}, "command": null});
    same("ar_world", command("observe", filled), command("observe", json!({"tag": "a"})));
    let filled = json!({"command": "pause", "params": {}, "tag": ""});
    same("ar_world", command("program", filled), command("program", json!({"command": "pause"})));
    let delete = json!({"op": "entity.delete", "id": "a", "patch": null, "impulse": []});
    same("ar_world", apply([delete]), apply([json!({"op": "entity.delete", "id": "a"})]));

    refused("ar_world", command("undo", json!({"id": "a"})), "payload.id", "takes none");
    // Ignoring this would report a removal that never happened.
    let misspelt = patch(json!({"parnt": null}));
    refused("ar_world", misspelt, "payload.operations[0].patch.parnt", r#"Did you mean "parent"?"#);
    refused(
        "ar_environment",
        command("configure", json!({"fogg": null})),
        "payload.fogg",
        "\"fog\"",
    );
}

#[test]
fn nothing_is_clamped_or_cut() {
    refused(
        "ar_emote",
        json!({"emotion": "calm", "intensity": 1.5}),
        "intensity",
        "from 0 to 1; got 1.5",
    );
    let long = json!({"panel_id": "p", "content": "é".repeat(20_001)});
    refused("ar_show_panel", long, "content", "up to 20000 characters; got 20001 characters");
    assert!(
        Call::parse("ar_show_panel", json!({"panel_id": "p", "content": "é".repeat(20_000)}))
            .is_ok()
    );
    refused("ar_speak", json!({"text": " \n"}), "text", "not blank");
    let orbit = json!({"options": {"orbit": [0, 91]}});
    refused("ar_request_capture", orbit, "options.orbit[1]", "-90 to 90");
}

#[test]
fn a_field_in_the_wrong_place_is_shown_its_home() {
    refused("ar_request_capture", json!({"target": "lamp"}), "target", r#"inside "options""#);
    refused("ar_world", json!({"command": "observe", "tag": "a"}), "tag", r#"inside "payload""#);
    let path = "payload.operations[0].patch.position";
    refused("ar_world", patch(json!({"position": [0, 0, 0]})), path, r#"inside "transform""#);
    let camel = command("stop", json!({"projectId": "a"}));
    refused("ar_blender", camel, "payload.projectId", r#"Did you mean "project_id"?"#);
}

#[test]
fn lost_arguments_are_answered_with_an_example() {
    refused("ar_blender", json!({}), "command", r#"Example: {"command": "create""#);
    refused("ar_emote", json!([1]), "", "Expected an object");
}

#[test]
fn several_mistakes_are_named_at_once_and_a_flood_is_not() {
    refused("ar_emote", json!({"emotion": "glum", "intensity": 2}), "emotion", "Also intensity: ");
    let flood = apply(vec![json!({"op": "entity.delete", "id": "not an id"}); 4_000]);
    refused("ar_world", flood, "payload.operations[0].id", "Also payload.operations[3].id");
    let key = "k".repeat(100_000);
    refused("ar_go_idle", json!({&key: 1}), &key[..80], "Unknown field");
}

#[test]
fn a_name_that_the_caller_chose_is_checked_too() {
    let values = command("properties", json!({"id": "a", "values": {"bad name": 1}}));
    refused("ar_figment_interact", values, "payload.values.bad name", "an id");
    let parts = patch(json!({"figment": {"parts": {"bad name": "a"}}}));
    refused("ar_world", parts, "payload.operations[0].patch.figment.parts.bad name", "an id");
}

#[test]
fn options_that_clash_are_refused() {
    refused(
        "ar_request_capture",
        json!({"options": {"isolate": true}}),
        "options.isolate",
        "target",
    );
    refused("ar_request_capture", json!({"options": {"node": "Leg"}}), "options.node", "target");
    let render = |options| command("render", json!({"project_id": "a", "options": options}));
    refused("ar_blender", render(json!({"size": 2048})), "payload.options.size", "equirectangular");
    let odd = json!({"size": 2049, "projection": "equirectangular"});
    refused("ar_blender", render(odd), "payload.options.size", "even");
    assert!(
        Call::parse("ar_blender", render(json!({"size": 4096, "projection": "equirectangular"})))
            .is_ok()
    );
}

#[test]
fn addresses_must_be_of_the_kind_asked_for() {
    for url in ["javascript:alert(1)", "file:///etc/hosts", "example.com", "https://"] {
        refused("ar_open_browser", json!({"url": url}), "url", "http://");
    }
    let id = json!({"video": "aB3dE5gH7jK"});
    for link in
        ["youtu.be/aB3dE5gH7jK", "https://WWW.youtube-nocookie.com/embed/aB3dE5gH7jK?start=3"]
    {
        same("ar_play_youtube", json!({"video": link}), id.clone());
    }
    for link in
        ["lofi beats", "https://youtube.com/results?q=a", "https://example.com/watch?v=aB3dE5gH7jK"]
    {
        refused("ar_play_youtube", json!({"video": link}), "video", "one YouTube video");
    }
}

#[test]
fn an_unknown_tool_is_told_the_nearest() {
    let refusal = Call::parse("ar_capture_request", json!({})).unwrap_err();
    assert_eq!(refusal.code, FailureCode::UnknownTool);
    assert!(Call::parse("world", json!({})).unwrap_err().message.contains("\"ar_world\""));
    assert!(Call::parse(&"x".repeat(100_000), json!({})).unwrap_err().message.len() < 200);
}

#[test]
fn the_largest_edit_is_read_whole_and_one_more_is_refused() {
    let create = |index| {
        let entity = json!({"id": format!("e{index}"), "transform": {"position": [index, 0, 0]}});
        json!({"op": "entity.create", "entity": entity})
    };
    let edit = |count| apply((0..count).map(create).collect::<Value>());
    let Ok(Call::World(World(world::Command::Apply(largest)))) =
        Call::parse("ar_world", edit(limits::OPERATIONS))
    else {
        panic!("the largest edit was refused");
    };
    assert_eq!(largest.operations.len(), limits::OPERATIONS);
    refused("ar_world", edit(limits::OPERATIONS + 1), "payload.operations", "got a list of 4097");
}

#[test]
fn a_misspelt_tag_is_named() {
    refused("ar_world", json!({"comand": "observe"}), "comand", "Did you mean \"command\"?");
    refused("ar_world", json!({"payload": {}}), "command", "This is required");
}

#[test]
fn a_size_to_fit_is_mended_in_either_form() {
    let fit = |fit| apply([json!({"op": "entity.place", "id": "a", "on": "floor", "fit": fit})]);
    same("ar_world", fit(json!("0.3")), fit(json!(0.3)));
    same("ar_world", fit(json!({"x": 1, "y": "2", "z": 3})), fit(json!([1, 2, 3])));
    let misspelt = apply([json!({"op": "entity.place", "id": "a", "gaps": 1})]);
    refused("ar_world", misspelt, "payload.operations[0].gaps", r#"Did you mean "gap"?"#);
}
