//! From a call to the action on the wire. Each line of `tool-to-wire.jsonl` is one such pair.

use ngram_adapter::{Delivery, Plan, deadline, plan, preview};
use ngram_protocol::{
    Action, Envelope,
    blender::{Route, State},
};
use ngram_tools::Call;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Vector {
    name: String,
    tool: String,
    arguments: Value,
    action: Value,
}

/// What a surface is sent, if the Blender project `sculpture` is ready at revision 3.
fn sent(tool: &str, arguments: Value) -> Option<Action> {
    match plan(Call::parse(tool, arguments).unwrap(), || "fresh".into()) {
        Plan::Send(action) => Some(action),
        Plan::Blender(command) => {
            let route = Route::new("demo", "sculpture".parse().unwrap()).unwrap();
            Some(preview(Delivery::of(&command)?, &route, "Sculpture", 3, State::Ready))
        }
        Plan::InspectSurface => None,
    }
}

/// `value` with every number as a float, so that 1 equals 1.0.
fn in_floats(value: Value) -> Value {
    match value {
        Value::Number(number) => json!(number.as_f64()),
        Value::Array(items) => items.into_iter().map(in_floats).collect(),
        Value::Object(fields) => fields.into_iter().map(|(k, v)| (k, in_floats(v))).collect(),
        other => other,
    }
}

#[test]
fn every_vector_gives_its_action_and_a_surface_reads_the_same() {
    let lines: Vec<_> = include_str!("tool-to-wire.jsonl").lines().collect();
    assert_eq!(lines.len(), 72);
    for line in lines {
        let Vector { name, tool, arguments, action: mut expected } =
            serde_json::from_str(line).unwrap();
        if tool == "ar_generate_motion" {
            expected["requestId"] = "fresh".into();
        }
        let action = Envelope::from(sent(&tool, arguments).unwrap());
        assert_eq!(in_floats(json!(action)), in_floats(expected.clone()), "{name}");
        assert_eq!(serde_json::from_value::<Envelope<Action>>(expected).unwrap(), action, "{name}");
    }
}

#[test]
fn only_some_blender_commands_reach_a_surface() {
    let state_only = |command: &str, payload: Value| {
        let action = sent("ar_blender", json!({"command": command, "payload": payload}))?;
        json!(action)["payload"]["stateOnly"].as_bool()
    };
    let project = || json!({"project_id": "sculpture"});
    assert_eq!(
        state_only("execute", json!({"project_id": "sculpture", "source": ""})),
        Some(false)
    );
    assert_eq!(state_only("publish", project()), Some(false));
    assert_eq!(state_only("stop", project()), Some(true));
    assert_eq!(state_only("render", project()), None);
    for command in ["capabilities", "create", "status"] {
        assert_eq!(state_only(command, json!({})), None);
    }
    assert_eq!(sent("ar_inspect_surface", json!({})), None);
}

#[test]
fn slow_work_gets_a_longer_deadline() {
    let seconds = |tool, arguments| deadline(&sent(tool, arguments).unwrap()).as_secs();
    assert_eq!(seconds("ar_go_idle", json!({})), 8);
    assert_eq!(seconds("ar_request_capture", json!({})), 45);
    assert_eq!(seconds("ar_environment", json!({"command": "inspect"})), 8);
    assert_eq!(seconds("ar_environment", json!({"command": "configure"})), 120);
    assert_eq!(seconds("ar_figment_library", json!({"command": "library"})), 8);
    assert_eq!(
        seconds("ar_figment_library", json!({"command": "publish", "payload": {"id": "a"}})),
        120
    );
}
