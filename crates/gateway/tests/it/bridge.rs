//! Our Entity, dialled by a gateway that we did not write.

use futures::SinkExt;
use ngram_protocol::Action;
use ngram_session::Unanswered;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use crate::{
    peers::{Raw, receipt, shell_ready, speech, until},
    world::{Agent, Running, call, loopback},
};

async fn start(bridge: &Running, id: &str, surface_ready: Value) -> Raw {
    let mut gateway = bridge.dial("/").await;
    let start = json!({
        "type": "session.start", "sessionId": id, "shellName": "Near", "shellSlug": "near",
        "systemPrompt": "", "surfaceReady": surface_ready, "workStatus": true,
    });
    gateway.send(start).await;
    assert_eq!(gateway.next().await, json!({"type": "session.ready"}));
    assert_eq!(gateway.next().await["actions"][0]["type"], "action:work_status_reset");
    gateway
}

async fn event(gateway: &mut Raw, id: &str, event: Value) {
    gateway.send(json!({"type": "session.event", "id": id, "event": event})).await;
}

async fn reply(gateway: &mut Raw, id: &str) -> Value {
    gateway.skip_to(|frame| frame["replyTo"] == id).await["actions"].take()
}

#[tokio::test]
async fn the_bridge_needs_the_token() {
    let bridge = Running::bridge_on(loopback(), Agent::named("far").1);
    let dial = async |path| Raw::dial(bridge.port, path, &[]).await.err();
    assert_eq!(dial("/").await, Some(403));
    assert_eq!(dial("/?token=wrong").await, Some(403));
    assert_eq!(dial("/?token=a-token%2Bfor%2Ftests%3D").await, None);
    let health: Value = bridge.get("/health").await.json().await.unwrap();
    assert_eq!(health, json!({"ok": true, "service": "ngram-entity-bridge"}));
}

#[tokio::test]
async fn a_turn_follows_the_contract_frame_by_frame() {
    let (agent, entity) = Agent::named("far");
    let bridge = Running::bridge_on(loopback(), entity);
    let mut gateway = start(&bridge, "s1", Value::Null).await;
    assert_eq!(agent.surfaces(), 0);
    event(&mut gateway, "e1", shell_ready()).await;
    assert_eq!(reply(&mut gateway, "e1").await[0]["type"], "action:spawn");
    assert_eq!(agent.router.choose(None).unwrap().describe().shell, "near");

    event(&mut gateway, "e2", speech("capture")).await;
    assert_eq!(gateway.next().await["actions"][0]["state"], "thinking");
    let tool = gateway.next().await;
    assert_eq!((tool.get("replyTo"), &tool["actions"][0]["sessionId"]), (None, &json!("s1")));
    event(&mut gateway, "e3", receipt(&tool["actions"][0], json!(3))).await;
    assert_eq!(gateway.next().await, json!({"type": "actions", "actions": [], "replyTo": "e3"}));
    assert_eq!(gateway.next().await["actions"][0]["state"], "idle");
    let answer = gateway.next().await;
    assert_eq!(
        (&answer["replyTo"], &answer["actions"][0]["text"]),
        (&json!("e2"), &json!("I saw 3"))
    );

    gateway.send(json!({"type": "session.stop"})).await;
    assert_eq!(gateway.closed().await, 1000);
    assert_eq!(agent.surfaces(), 0);
}

#[tokio::test]
async fn stop_on_one_socket_cancels_the_turn_on_another() {
    let (agent, entity) = Agent::named("far");
    let bridge = Running::bridge_on(loopback(), entity);
    let mut busy = start(&bridge, "busy", Value::Null).await;
    let mut other = start(&bridge, "other", Value::Null).await;
    event(&mut busy, "e1", speech("hang")).await;
    until(|| agent.is_in_a_turn()).await;

    event(&mut other, "e1", speech("Please stop.")).await;
    assert_eq!(reply(&mut other, "e1").await[0]["reason"], "stopped");
    busy.skip_to(|frame| frame["actions"][0]["type"] == "action:turn_cancelled").await;
    assert_eq!(busy.next().await, json!({"type": "actions", "actions": [], "replyTo": "e1"}));
    assert_eq!(*agent.log.lock(), ["hang", "stop"]);
}

#[tokio::test]
async fn starting_again_replaces_the_body_or_resets_the_socket() {
    let (agent, entity) = Agent::named("far");
    let bridge = Running::bridge_on(loopback(), entity);
    let mut stale = start(&bridge, "s1", shell_ready()).await;
    let waiting = call(&agent.router, Action::FaceUser);
    stale.next().await;
    let mut fresh = start(&bridge, "s1", shell_ready()).await;
    assert_eq!(waiting.await.unwrap(), Err(Unanswered::LinkLost));
    stale.send(json!({"type": "session.stop"})).await;
    stale.closed().await;
    assert_eq!(agent.surfaces(), 1);

    event(&mut fresh, "e1", speech("hang")).await;
    until(|| agent.is_in_a_turn()).await;
    fresh.send(json!({"type": "session.start", "sessionId": "s2"})).await;
    fresh.expect("session.ready").await;
    until(|| !agent.is_in_a_turn() && agent.surfaces() == 0).await;
}

#[tokio::test]
async fn what_it_cannot_do_is_refused_and_the_socket_stays() {
    let bridge = Running::bridge_on(loopback(), Agent::named("far").1);
    let mut gateway = bridge.dial("/").await;
    event(&mut gateway, "early", speech("hi")).await;
    assert_eq!(reply(&mut gateway, "early").await[0]["type"], "action:error");
    for frame in ["{", r#"{"type":"session.start"}"#, r#"{"type":"session.start","sessionId":""}"#]
    {
        gateway.0.send(Message::text(frame)).await.unwrap();
        assert_eq!(gateway.next().await["type"], "error");
    }

    gateway.send(json!({"type": "session.start", "sessionId": "s1"})).await;
    event(&mut gateway, "odd", json!(7)).await;
    assert_eq!(reply(&mut gateway, "odd").await[0]["type"], "action:error");
    gateway.send(json!({"type": "brain.configure", "id": "b", "config": {"apiKey": "k3y"}})).await;
    let refusal = gateway.next().await;
    assert_eq!((&refusal["replyTo"], &refusal["ok"]), (&json!("b"), &json!(false)));
    assert!(!refusal.to_string().contains("k3y"));
    gateway.send(json!({"type": "added.later"})).await;
    gateway.send(json!({"type": "ping"})).await;
    assert_eq!(gateway.next().await, json!({"type": "pong"}));
}
