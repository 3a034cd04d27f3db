//! Peers that are malformed, too large, slow or silent, and the bystander who never notices.

use std::time::Duration;

use futures::{SinkExt, StreamExt, future::select_all};
use ngram_gateway::Gateway;
use ngram_protocol::Action;
use ngram_session::Unanswered;
use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio_tungstenite::tungstenite::Message;

use crate::{
    peers::{Raw, soon, until},
    world::{Agent, Running, call},
};

async fn assert_served(surface: &mut Raw) {
    surface.say("hello").await;
    assert_eq!(surface.expect("action:speak").await["text"], "You said hello");
}

fn bulky() -> Action {
    Action::HidePanel { panel_id: Some("x".repeat(1 << 20)) }
}

#[tokio::test]
async fn a_malformed_frame_is_refused_and_the_socket_stays() {
    let gateway = Running::gateway(Gateway::new(Agent::named("ada").1));
    let mut surface = gateway.surface("/ws").await;
    let deep = format!(r#"{{"type":"event:cancel_turn","a":{}"#, "[".repeat(100_000));
    for (frame, why) in [
        (Message::text("{"), "EOF while parsing"),
        (Message::text("null"), "one JSON object"),
        (Message::text("{}"), "missing field `type`"),
        (Message::text(r#"{"type":"event:user_speech","text":7}"#), "expected a string"),
        (Message::text(deep), "recursion limit"),
        (Message::binary(vec![1, 2]), "text frames"),
    ] {
        surface.0.send(frame).await.unwrap();
        let refusal = surface.next().await;
        assert_eq!(refusal["type"], "action:error");
        assert!(refusal["message"].as_str().unwrap().contains(why), "{refusal}");
    }
    assert_served(&mut surface).await;
}

#[tokio::test]
async fn events_with_arbitrary_fields_never_cost_the_socket() {
    let kinds = "event:(shell_ready|scene_ready|scene_update|user_speech|camera_frame|user_gaze|\
                 user_proximity|user_gesture|panel_interaction|action_completed|cancel_turn)";
    let keys = "text|image|distance|anchors|capabilities|spatialContext|scene|user|status|tools";
    let leaves = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        ".{0,8}".prop_map(Value::from),
    ];
    let values = leaves.prop_recursive(3, 12, 3, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::btree_map(keys, inner, 0..3).prop_map(|map| json!(map)),
        ]
    });
    let events = (kinds, prop::collection::btree_map(keys, values, 0..4));

    let gateway = Running::gateway(Gateway::new(Agent::named("ada").1));
    let mut surface = gateway.surface("/ws").await;
    let mut runner = TestRunner::deterministic();
    for _ in 0..300 {
        let (kind, mut event) = events.new_tree(&mut runner).unwrap().current();
        event.insert("type".into(), kind.into());
        surface.send(json!(event)).await;
        surface.send(json!({"type": "event:context_status"})).await;
        surface.expect("action:context_status").await;
    }
}

#[tokio::test]
async fn a_broken_socket_is_closed_with_the_reason() {
    let (agent, entity) = Agent::named("ada");
    let gateway = Running::gateway(Gateway::new(entity));
    let mut bystander = gateway.surface("/ws").await;
    // The header alone is enough: nothing is set aside for the gigabyte that it announces.
    let oversized = [&[0x81, 0xff][..], &(1u64 << 30).to_be_bytes(), &[0; 4]].concat();
    let not_utf8 = vec![0x81, 0x81, 0, 0, 0, 0, 0xff];
    let unmasked = vec![0x81, 0x01, b'1'];
    for (bytes, code) in [(oversized, 1009), (not_utf8, 1002), (unmasked, 1002)] {
        let mut surface = gateway.surface("/ws").await;
        surface.0.get_mut().write_all(&bytes).await.unwrap();
        assert_eq!(surface.closed().await, code);
        assert_eq!(agent.surfaces(), 1);
    }
    assert_eq!(gateway.dial("/ws?shell=nobody").await.closed().await, 4001);
    assert_served(&mut bystander).await;
}

#[tokio::test]
async fn a_bad_request_is_refused_in_json() {
    let gateway = Running::gateway(Gateway::new(Agent::named("ada").1));
    for (slug, body, status, why) in [
        ("ada", json!({"txet": "hi"}), 400, "missing field `text`"),
        ("ada", json!({"text": " "}), 400, "empty"),
        ("ada", json!({"text": "hi", "session": ""}), 400, "`session`"),
        ("ada", json!({"text": "x".repeat(2 << 20)}), 413, "limit"),
        ("adda", json!({"text": "hi"}), 404, "\"ada\""),
    ] {
        let (got, refusal) = gateway.message(slug, body).await.unwrap();
        assert_eq!((got, &refusal["ok"]), (status, &json!(false)));
        assert!(refusal["error"].as_str().unwrap().contains(why), "{refusal}");
    }
    assert_eq!(gateway.request(Method::GET, "/ws").send().await.unwrap().status(), 400);
}

#[tokio::test]
async fn waiting_messages_are_bounded_and_stop_gets_past_them() {
    let gateway = Running::gateway(Gateway::new(Agent::named("ada").1));
    let asked = (0..65).map(|_| gateway.message("ada", json!({"text": "hang"})));
    let (first, _, waiting) = select_all(asked).await;
    assert_eq!(first.unwrap().0, 429);

    gateway.message("ada", json!({"text": "stop"})).await.unwrap();
    for asked in waiting {
        assert_eq!(asked.await.unwrap().0, 200);
    }
}

#[tokio::test]
async fn a_surface_that_does_not_read_holds_up_nobody_and_gets_no_backlog() {
    let (agent, entity) = Agent::named("ada");
    let gateway = Running::gateway(Gateway::new(entity));
    let mut bystander = gateway.surface("/ws").await;
    let mut slow = gateway.surface("/ws").await;
    let calls: Vec<_> = (0..100).map(|_| call(&agent.router, bulky())).collect();
    assert_served(&mut bystander).await;

    // Its Stop is heard although it has not read a byte.
    slow.send(json!({"type": "event:cancel_turn"})).await;
    for call in calls {
        assert_eq!(call.await.unwrap(), Err(Unanswered::Cancelled));
    }
    let backlog = slow.types_until("action:turn_cancelled").await;
    assert!(backlog.len() < 50, "only what the kernel had taken may come late");
}

#[tokio::test]
async fn a_silent_surface_is_dropped_and_one_that_only_answers_pings_is_kept() {
    let (agent, entity) = Agent::named("ada");
    let gateway = Running::gateway(Gateway::new(entity).keepalive(Duration::from_millis(200)));
    let mut idle = gateway.surface("/ws").await;
    let _silent = gateway.surface("/ws").await;
    let waiting = call(&agent.router, Action::FaceUser);
    for _ in 0..5 {
        assert!(soon(idle.0.next()).await.unwrap().unwrap().is_ping());
    }
    assert_eq!(waiting.await.unwrap(), Err(Unanswered::LinkLost));
    assert_eq!(agent.surfaces(), 1);
}

#[tokio::test]
async fn a_surface_that_writes_but_never_reads_is_dropped() {
    let (agent, entity) = Agent::named("ada");
    let gateway = Running::gateway(Gateway::new(entity).keepalive(Duration::from_millis(200)));
    let mut surface = gateway.surface("/ws").await;
    let _calls: Vec<_> = (0..60).map(|_| call(&agent.router, bulky())).collect();
    let chatter = tokio::spawn(async move {
        while surface.0.send(Message::text(r#"{"type":"event:user_gaze"}"#)).await.is_ok() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    });
    until(|| agent.surfaces() == 0).await;
    soon(chatter).await.unwrap();
}
