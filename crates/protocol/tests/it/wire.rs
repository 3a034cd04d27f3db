//! Every action and event of the contract. Each line of `frames.jsonl` is one message, split into
//! the fields that a peer must send and those that it may.

use std::fmt::Debug;

use ngram_protocol::{
    Action, Envelope, Event,
    wire::{
        Greeting, Millis, ReceiptStatus,
        bridge::{FromEntity, ToEntity},
    },
};
use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

#[derive(Deserialize)]
struct Frame {
    required: Map<String, Value>,
    optional: Map<String, Value>,
}

impl Frame {
    fn whole(self) -> Value {
        self.required.into_iter().chain(self.optional).collect()
    }
}

fn frames() -> impl Iterator<Item = Frame> {
    include_str!("frames.jsonl").lines().map(|line| serde_json::from_str(line).unwrap())
}

fn read<T: DeserializeOwned>(frame: &Value) -> serde_json::Result<T> {
    serde_json::from_str(&frame.to_string())
}

/// `frame` after it was read as an action or an event and written again.
fn relayed(frame: &Value) -> Value {
    let relayed = if frame["type"].as_str().unwrap().starts_with("action:") {
        read::<Envelope<Action>>(frame).map(|action| json!(action))
    } else {
        read::<Envelope<Event>>(frame).map(|event| json!(event))
    };
    relayed.unwrap_or_else(|error| panic!("{error} in {frame}"))
}

#[test]
fn every_field_survives_and_additions_are_ignored() {
    for mut frame in frames().map(Frame::whole) {
        frame["timestamp"] = 1_800_000_000_123u64.into();
        frame["sessionId"] = "s".into();
        frame["actionId"] = "a".into();
        let mut newer = frame.clone();
        newer["addedLater"] = json!({"deep": [null]});
        assert_eq!(relayed(&newer), frame);
    }
}

#[test]
fn optional_fields_and_the_envelope_may_be_absent() {
    for Frame { required, .. } in frames() {
        let relayed = relayed(&required.clone().into());
        assert!(required.iter().all(|(key, value)| relayed[key] == *value), "{relayed}");
    }
}

#[test]
fn an_unknown_type_is_read_with_its_envelope() {
    let action: Envelope<Action> =
        read(&json!({"type": "action:fly", "actionId": "a", "to": 1})).unwrap();
    assert_eq!((action.message, action.action_id), (Action::Unknown, Some("a".into())));
    let event: Envelope<Event> = read(&json!({"type": "event:sneeze"})).unwrap();
    assert_eq!(event.message, Event::Unknown);
    assert!(read::<Envelope<Event>>(&json!({"text": "no type"})).is_err());
}

#[test]
fn unknown_words_pass_through() {
    for frame in [
        json!({"type": "action:emote", "emotion": "smug"}),
        json!({"type": "action:set_agent_state", "state": "dreaming"}),
        json!({"type": "event:user_gesture", "gesture": "wink", "hand": "both"}),
    ] {
        assert_eq!(relayed(&frame), frame);
    }
}

#[test]
fn what_browsers_really_send_is_read() {
    let context = json!({"agent": {"distanceMeters": null}, "proximity": {"distanceMeters": null}});
    let frame =
        json!({"type": "event:scene_update", "timestamp": 12.75, "spatialContext": context});
    assert_eq!(read::<Envelope<Event>>(&frame).unwrap().timestamp, Some(Millis(12)));
    assert_eq!(
        relayed(&json!({"type": "action:follow", "target": null})),
        json!({"type": "action:follow"})
    );

    let status = |receipt: Value| match read::<Envelope<Event>>(&receipt).unwrap().message {
        Event::ActionCompleted(receipt) => receipt.status,
        other => panic!("{other:?}"),
    };
    assert_eq!(status(json!({"type": "event:action_completed"})), ReceiptStatus::Completed);
    assert_eq!(
        status(json!({"type": "event:action_completed", "status": "later"})),
        ReceiptStatus::Unknown
    );
}

#[test]
fn a_malformed_world_request_says_why() {
    let reason = |command: &str, payload: Value| {
        let frame = json!({"type": "action:world", "command": command, "payload": payload});
        read::<Envelope<Action>>(&frame).unwrap_err().to_string()
    };
    let create = |entity| json!({"requestId": "r", "operations": [{"op": "entity.create", "entity": entity}]});
    assert!(reason("explode", json!({})).contains("unknown variant `explode`"));
    assert!(reason("load", json!(null)).contains("missing field `id`"));
    assert!(
        reason("apply", create(json!({"id": "a", "colour": 1}))).contains("unknown field `colour`")
    );
    assert!(
        reason("apply", create(json!({"id": "a", "material": {"glow": 21}}))).contains("0 to 20")
    );
}

#[test]
fn the_greeting_and_bridge_frames_carry_their_messages() {
    let habit =
        json!({"id": "b", "trigger": {"type": "gaze", "params": {"angle": 0.5}}, "cooldown": 1.5});
    let shell = json!({
        "slug": "demo", "name": "Demo", "model": "default", "animationPack": {"idle": "a.fbx"},
        "behaviorPack": ["look-at-user"], "behaviors": [habit],
    });
    let greeting = json!({"type": "shell:config", "shell": shell});
    assert_eq!(json!(read::<Greeting>(&greeting).unwrap()), greeting);

    let event = json!({"type": "session.event", "id": "1", "event": {"type": "event:cancel_turn"}});
    assert_eq!(json!(read::<ToEntity>(&event).unwrap()), event);
    let actions =
        json!({"type": "actions", "actions": [{"type": "action:go_idle"}], "replyTo": "1"});
    assert_eq!(json!(read::<FromEntity>(&actions).unwrap()), actions);
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        (0.0..1.0).prop_map(Value::from),
        any::<String>().prop_map(Value::from),
        "[a-z]{1,4}".prop_map(Value::from),
    ];
    leaf.prop_recursive(2, 8, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec(("x|y|id|type|command", inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

/// Puts `noise` where `steps` lead, or as far as they do.
fn damage(value: &mut Value, steps: &[Index], noise: Value) {
    let mut parts: Vec<_> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => vec![],
    };
    match steps {
        [step, rest @ ..] if !parts.is_empty() => {
            damage(step.get_mut::<&mut Value>(&mut parts), rest, noise);
        }
        _ => *value = noise,
    }
}

/// If `frame` is a `T` at all, then writing that and reading it again changes nothing.
fn assert_stable<T: Serialize + DeserializeOwned + PartialEq + Debug>(frame: &Value) {
    if let Ok(message) = read::<T>(frame) {
        assert_eq!(read::<T>(&json!(message)).unwrap(), message);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 8_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_frame_is_refused_or_survives_a_round_trip(
        mut frame in select(frames().map(Frame::whole).collect::<Vec<_>>()),
        steps in prop::collection::vec(any::<Index>(), 0..8),
        noise in any_json(),
    ) {
        damage(&mut frame, &steps, noise);
        assert_stable::<Envelope<Action>>(&frame);
        assert_stable::<Envelope<Event>>(&frame);
        assert_stable::<Greeting>(&json!({"type": "shell:config", "shell": frame}));
        assert_stable::<FromEntity>(&json!({"type": "actions", "actions": [frame]}));
        assert_stable::<ToEntity>(&json!({"type": "session.event", "id": "1", "event": frame}));
    }
}
