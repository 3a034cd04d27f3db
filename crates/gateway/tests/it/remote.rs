//! Our gateway, dialling an Entity that we did not write.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use axum::response::Redirect;
use ngram_gateway::{Entity, Gateway, Remote};
use ngram_session::{Binding, Router, Turn, TurnError};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::{
    peers::{Raw, shell_ready, soon},
    world::{Agent, Running, TOKEN, loopback, remote},
};

pub(crate) struct FarEntity(TcpListener);

impl FarEntity {
    pub(crate) async fn new() -> (Self, Remote) {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let remote = remote(listener.local_addr().unwrap().port());
        (Self(listener), remote)
    }

    /// The next socket, not yet told `session.ready`, and its `session.start`.
    async fn pick_up(&self) -> (Raw, Value) {
        let (stream, _) = soon(self.0.accept()).await.unwrap();
        let mut link = Raw(tokio_tungstenite::accept_async(stream).await.unwrap());
        let start = link.next().await;
        (link, start)
    }

    pub(crate) async fn accept(&self) -> (Raw, Value) {
        let (mut link, start) = self.pick_up().await;
        link.send(json!({"type": "session.ready"})).await;
        (link, start)
    }
}

async fn answer(link: &mut Raw, event: &Value, text: &str) {
    let actions = json!([{"type": "action:speak", "text": text}]);
    link.send(json!({"type": "actions", "replyTo": event["id"], "actions": actions})).await;
}

#[tokio::test]
async fn messages_pass_both_ways_unchanged_and_in_order() {
    let (entity, remote) = FarEntity::new().await;
    let gateway = Running::dialling(remote);
    let mut surface = gateway.dial("/ws").await;
    let novel = json!({"type": "event:added_later", "n": [1, {"a": null}], "timestamp": 5});
    surface.send(shell_ready()).await;
    surface.send(novel.clone()).await;

    let (mut link, start) = entity.accept().await;
    assert_eq!((&start["type"], &start["shellSlug"]), (&json!("session.start"), &json!("near")));
    let ready = link.next().await;
    assert_eq!((&ready["event"], ready["id"].as_str().unwrap().len()), (&shell_ready(), 24));
    assert_eq!(link.next().await["event"], novel);

    let strange = json!({"type": "action:world", "command": "teleport", "actionId": "a1"});
    link.send(json!({"type": "actions", "actions": 7})).await;
    link.send(json!({"type": "actions", "replyTo": ready["id"], "actions": [7, strange]})).await;
    assert_eq!(surface.expect("action:work_connection").await["connected"], true);
    assert_eq!(surface.next().await, strange);
    surface.complete(&strange, json!(1)).await;
    assert_eq!(link.next().await["event"]["completedActionId"], "a1");
}

#[tokio::test]
async fn a_turn_gets_one_answer_or_one_error() {
    let (entity, remote) = FarEntity::new().await;
    let gateway = Running::dialling(remote);
    let mut surface = gateway.dial("/ws").await;
    let (mut link, _) = entity.accept().await;
    surface.say("one").await;
    let first = link.next().await;
    link.send(json!({"type": "error", "message": "out of credit"})).await;
    assert_eq!(surface.expect("action:error").await["message"], "out of credit");

    surface.say("two").await;
    let second = link.next().await;
    answer(&mut link, &first, "late").await;
    answer(&mut link, &second, "in time").await;
    assert_eq!(surface.next().await["text"], "in time");
}

#[tokio::test]
async fn an_entity_that_never_answers_is_given_up_on() {
    let (entity, remote) = FarEntity::new().await;
    let gateway = Running::dialling(remote.reply_deadline(Duration::from_millis(20)));
    let mut surface = gateway.dial("/ws").await;
    let _link = entity.accept().await;
    surface.say("hello?").await;
    assert_eq!(surface.expect("action:error").await["code"], "api_timeout");
}

#[tokio::test]
async fn an_entity_that_falls_silent_is_dialled_again() {
    let (entity, remote) = FarEntity::new().await;
    let gateway = Running::dialling(remote.keepalive(Duration::from_millis(20)));
    let _surface = gateway.dial("/ws").await;
    let (_silent, first) = entity.accept().await;
    assert_eq!(entity.accept().await.1["sessionId"], first["sessionId"]);
}

#[tokio::test]
async fn a_turn_that_was_stopped_while_dialling_is_never_sent() {
    let (entity, remote) = FarEntity::new().await;
    let router = Router::default();
    let near = Entity::new("near", "Near", router.clone()).unwrap().remote(remote);
    let gateway = Running::gateway(Gateway::new(near));
    let mut surface = gateway.dial("/ws").await;
    let (mut link, _) = entity.pick_up().await;
    surface.say("delete it all").await;
    surface.say("stop").await;
    surface.send(json!(0)).await;
    surface.expect("action:error").await;

    link.send(json!({"type": "session.ready"})).await;
    assert_eq!(link.next().await["event"]["text"], "stop");
}

#[tokio::test]
async fn while_the_entity_is_down_the_surface_is_told_and_speech_dials_at_once() {
    let (entity, remote) = FarEntity::new().await;
    let gateway = Running::dialling(remote.first_retry(Duration::from_secs(3600)));
    let mut surface = gateway.dial("/ws").await;
    drop(entity.pick_up().await);
    assert_eq!(surface.expect("action:work_connection").await["connected"], false);
    surface.send(shell_ready()).await;
    surface.send(json!({"type": "event:cancel_turn"})).await;
    assert_eq!(
        surface.types_until("action:turn_cancelled").await,
        ["action:spawn", "action:go_idle", "action:turn_cancelled"]
    );

    surface.say("anyone?").await;
    drop(entity.pick_up().await);
    assert_eq!(surface.next().await["code"], "agent_offline");
    surface.say("now?").await;
    let (mut link, start) = entity.accept().await;
    assert_eq!(start["surfaceReady"]["type"], "event:shell_ready");
    assert_eq!(link.next().await["event"]["text"], "now?");
}

#[tokio::test]
async fn a_wrong_token_is_reported_to_the_person() {
    let bridge = Running::bridge_on(loopback(), Agent::named("far").1);
    let remote = Remote::new(&format!("ws://127.0.0.1:{}/", bridge.port), "wrong").unwrap();
    let gateway = Running::dialling(remote);
    let (_, answer) = gateway.message("near", json!({"text": "hi"})).await.unwrap();
    let message = answer["actions"][0]["message"].as_str().unwrap();
    assert!(message.contains("403") && message.contains("token"), "{message}");
}

#[tokio::test]
async fn previews_follow_no_redirect_and_report_a_broken_link() {
    let (entity, remote) = FarEntity::new().await;
    let gateway = Running::dialling(remote);
    let fetch = || gateway.get("/api/shells/near/blender/lamp/1/preview.glb");
    let hang_up = async { drop(entity.0.accept().await) };
    assert_eq!(tokio::join!(fetch(), hang_up).0.status(), 502);

    let routes = axum::Router::new().route("/elsewhere", axum::routing::get("followed"));
    let routes = routes.fallback(async || Redirect::temporary("/elsewhere"));
    tokio::spawn(axum::serve(entity.0, routes).into_future());
    assert_eq!(fetch().await.status(), 502);
}

#[tokio::test]
async fn a_binding_can_hand_a_turn_to_a_far_entity() {
    struct Secretary(Remote);

    #[async_trait]
    impl Binding for Secretary {
        async fn turn(&self, turn: Turn) -> Result<String, TurnError> {
            Ok(format!("She says: {}", self.0.turn(turn).await?))
        }
    }

    let bridge = Running::bridge_on(loopback(), Agent::named("far").1);
    let near = Entity::new("near", "Near", Router::default()).unwrap();
    let near = near.binding(Arc::new(Secretary(remote(bridge.port))));
    let gateway = Running::gateway(Gateway::new(near));
    let (_, answer) = gateway.message("near", json!({"text": "hi"})).await.unwrap();
    assert_eq!(answer["actions"][0]["text"], "She says: You said hi");
}

#[test]
fn what_cannot_be_dialled_is_refused_at_once() {
    for url in ["", "localhost:7878", "ftp://localhost", "ws://me:pw@localhost", "ws://localhost?t"]
    {
        assert!(Remote::new(url, TOKEN).is_err(), "{url}");
    }
    assert!(Remote::new("ws://localhost", "line\nbreak").is_err());
    assert!(Remote::new("ws://localhost", TOKEN).unwrap().trust("no PEM").is_err());
}
