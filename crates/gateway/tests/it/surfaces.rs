//! `/ws` and the message route, used as they are meant to be.

use std::time::Duration;

use futures::future::join_all;
use ngram_gateway::{Entity, Gateway};
use ngram_protocol::Action;
use ngram_session::{Router, Unanswered};
use serde_json::json;
use tokio::io::AsyncWriteExt;

use crate::{
    peers::{PATIENCE, shell_ready, tcp, until},
    world::{Agent, BEARER, Running, call},
};

#[tokio::test]
async fn a_surface_is_greeted_and_then_driven_with_no_binding() {
    let router = Router::default();
    let gateway =
        Running::gateway(Gateway::new(Entity::new("ada", "Ada", router.clone()).unwrap()));
    let mut surface = gateway.dial("/ws").await;
    let shell = json!({
        "slug": "ada", "name": "Ada", "model": "default", "animationPack": "standard",
        "behaviorPack": [], "behaviors": [],
    });
    assert_eq!(surface.next().await, json!({"type": "shell:config", "shell": shell}));
    assert!(router.sessions().is_empty());

    surface.send(shell_ready()).await;
    surface.send(json!({"type": "event:scene_ready", "anchors": []})).await;
    surface.send(json!({"type": "event:user_proximity", "distance": 2})).await;
    surface.send(json!({"type": "event:inference_control", "command": "status"})).await;
    assert_eq!(
        surface.types_until("action:inference_status").await,
        ["action:spawn", "action:go_idle", "action:look_at", "action:inference_status"]
    );
    let session = router.choose(None).unwrap();
    let description = session.describe();
    assert_eq!(description.shell, "ada");
    assert!(description.tools.unwrap().contains(&"ar_request_capture".into()));
    assert_eq!(description.context.proximity.unwrap().distance_meters, Some(2.0));

    let waiting = call(&router, Action::FaceUser);
    let action = surface.next().await;
    assert_eq!(action["sessionId"], session.id().as_str());
    assert_eq!(session.id().as_str().len(), 32);
    assert!(action["timestamp"].is_u64());
    surface.complete(&action, json!(7)).await;
    assert_eq!(waiting.await.unwrap().unwrap().result, Some(json!(7)));

    let waiting = call(&router, Action::FaceUser);
    surface.next().await;
    drop(surface);
    assert_eq!(waiting.await.unwrap(), Err(Unanswered::LinkLost));
    until(|| router.sessions().is_empty()).await;
}

#[tokio::test]
async fn shell_ready_in_the_same_packet_as_the_handshake_is_not_lost() {
    let (agent, entity) = Agent::named("ada");
    let gateway = Running::gateway(Gateway::new(entity));
    let mut packet = format!(
        "GET /ws HTTP/1.1\r\nHost: localhost\r\nAuthorization: {}\r\nConnection: Upgrade\r\n\
         Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
         Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n",
        BEARER.1
    )
    .into_bytes();
    let event = br#"{"type":"event:shell_ready"}"#;
    packet.extend([0x81, 0x80 | event.len() as u8, 0, 0, 0, 0].iter().chain(event));
    let mut stream = tcp(gateway.port).await;
    stream.write_all(&packet).await.unwrap();
    until(|| agent.surfaces() == 1).await;
}

#[tokio::test]
async fn actions_arrive_in_the_order_of_their_calls() {
    let (agent, entity) = Agent::named("ada");
    let gateway = Running::gateway(Gateway::new(entity));
    let mut surface = gateway.surface("/ws").await;
    let hide = |n: usize| Action::HidePanel { panel_id: Some(n.to_string()) };
    let calls: Vec<_> = (0..50).map(|n| call(&agent.router, hide(n))).collect();
    for n in 0..50 {
        let action = surface.next().await;
        assert_eq!(action["panelId"], n.to_string());
        surface.complete(&action, json!(n)).await;
    }
    for (n, receipt) in join_all(calls).await.into_iter().enumerate() {
        assert_eq!(receipt.unwrap().unwrap().result, Some(json!(n)));
    }
}

#[tokio::test]
async fn a_turn_acts_on_the_surface_where_it_began() {
    let (_, entity) = Agent::named("ada");
    let gateway = Running::gateway(Gateway::new(entity));
    let mut older = gateway.surface("/ws").await;
    let _newer = gateway.surface("/ws").await;

    older.say("capture").await;
    assert_eq!(older.next().await["state"], "thinking");
    let capture = older.next().await;
    older.complete(&capture, json!(1)).await;
    assert_eq!(older.next().await["state"], "idle");
    assert_eq!(older.next().await["text"], "I saw 1");
    assert_eq!(older.next().await["target"], "user");
}

#[tokio::test]
async fn a_message_creates_no_session_and_reaches_only_its_own_entitys_surface() {
    let ((ada, first), (bo, second)) = (Agent::named("ada"), Agent::named("bo"));
    let gateway = Running::gateway(Gateway::new(first).entity(second).unwrap());
    let mut adas = gateway.surface("/ws").await;

    let (status, answer) = gateway.message("bo", json!({"text": "capture"})).await.unwrap();
    assert_eq!((status, &answer["actions"][0]["type"]), (200, &json!("action:error")));
    assert_eq!((ada.surfaces(), bo.surfaces()), (1, 0));

    let mut bos = gateway.surface("/ws?shell=bo").await;
    let asked = gateway.message("bo", json!({"text": "capture", "session": answer["session"]}));
    let capture = bos.expect("action:request_capture").await;
    adas.complete(&capture, json!("forged")).await;
    adas.say("stop").await;
    assert_eq!(adas.next().await["type"], "action:turn_cancelled");
    bos.complete(&capture, json!(2)).await;

    let (_, again) = asked.await.unwrap();
    assert_eq!(again["session"], answer["session"]);
    assert_eq!(again["actions"][0]["text"], "I saw 2");
    assert_eq!(*ada.log.lock(), ["stop"]);
}

#[tokio::test]
async fn stop_ends_the_turn_and_a_call_that_no_turn_owns() {
    let (agent, entity) = Agent::named("ada");
    let gateway = Running::gateway(Gateway::new(entity));
    let mut surface = gateway.surface("/ws").await;
    let asked = gateway.message("ada", json!({"text": "hang"}));
    until(|| agent.is_in_a_turn()).await;
    let waiting = call(&agent.router, Action::FaceUser);
    surface.expect("action:face_user").await;

    surface.send(json!({"type": "event:cancel_turn"})).await;
    assert_eq!(surface.expect("action:turn_cancelled").await["reason"], "stopped");
    assert_eq!(waiting.await.unwrap(), Err(Unanswered::Cancelled));
    assert_eq!(asked.await.unwrap().1["actions"], json!([]));
    assert_eq!(*agent.log.lock(), ["hang", "stop"]);
}

#[tokio::test]
async fn a_turn_ends_at_its_deadline_or_when_its_asker_leaves() {
    let (agent, entity) = Agent::named("ada");
    let hasty = Running::gateway(Gateway::new(entity.clone().turn_deadline(Duration::ZERO)));
    let mut surface = hasty.surface("/ws").await;
    surface.say("hang").await;
    assert_eq!(surface.expect("action:turn_cancelled").await["reason"], "timeout");

    let patient = Running::gateway(Gateway::new(entity.turn_deadline(PATIENCE * 2)));
    let asked = patient.message("ada", json!({"text": "hang"}));
    until(|| agent.is_in_a_turn()).await;
    asked.abort();
    until(|| !agent.is_in_a_turn()).await;
}

#[test]
fn slugs_are_checked_and_unique() {
    assert!(Entity::new("../Ada", "Ada", Router::default()).is_err());
    assert!(Gateway::new(Agent::named("ada").1).entity(Agent::named("ada").1).is_err());
}
