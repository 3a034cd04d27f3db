//! A raw surface, a gateway, a bridge and a binding, end to end.

use std::sync::Arc;

use futures::future::join_all;
use ngram_gateway::{Bridge, Entity, Remote};
use ngram_protocol::Action;
use ngram_session::{Router, Unanswered};
use serde_json::json;
use tokio::{io::copy_bidirectional, net::TcpListener, sync::Notify};

use crate::{
    peers::{tcp, until},
    world::{Agent, Running, TOKEN, access, call, loopback, remote},
};

/// Forwards a port of its own to `port`. Notifying cuts every connection through it.
async fn cable(port: u16) -> (u16, Arc<Notify>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let ends = (listener.local_addr().unwrap().port(), Arc::new(Notify::new()));
    let scissors = ends.1.clone();
    tokio::spawn(async move {
        while let Ok((mut near, _)) = listener.accept().await {
            let (mut far, cut) = (tcp(port).await, scissors.clone().notified_owned());
            tokio::spawn(async move {
                tokio::select! {
                    _ = copy_bidirectional(&mut near, &mut far) => {}
                    () = cut => {}
                }
            });
        }
    });
    ends
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_far_binding_drives_a_surface_through_a_disconnect_and_a_stop() {
    let (agent, entity) = Agent::named("far");
    let bridge = Running::bridge_on(loopback(), entity);
    let (port, scissors) = cable(bridge.port).await;
    let gateway = Running::dialling(remote(port));
    let mut surface = gateway.surface("/ws").await;

    surface.say("capture").await;
    let first = surface.expect("action:request_capture").await;
    surface.complete(&first, json!(1)).await;
    assert_eq!(surface.expect("action:speak").await["text"], "I saw 1");

    // The link breaks in the middle of a tool call.
    surface.send(json!({"type": "event:user_proximity", "distance": 3})).await;
    surface.say("capture").await;
    let lost = surface.expect("action:request_capture").await;
    let waiting = call(&agent.router, Action::FaceUser);
    surface.expect("action:face_user").await;
    scissors.notify_waiters();
    assert_eq!(waiting.await.unwrap(), Err(Unanswered::LinkLost));
    assert_eq!(surface.expect("action:work_connection").await["connected"], false);
    assert_eq!(surface.next().await["state"], "idle");
    assert_eq!(surface.next().await["code"], "agent_offline");

    // It comes back as the same session, with what was known of it, and nothing is repeated.
    assert_eq!(surface.next().await["connected"], true);
    let session = agent.router.choose(None).unwrap();
    assert_eq!(first["sessionId"], session.id().as_str());
    assert_eq!(session.describe().context.proximity.unwrap().distance_meters, Some(3.0));
    surface.complete(&lost, json!("too late")).await;

    // Stop gets past a running capture and a queued turn.
    surface.say("capture").await;
    surface.say("queued").await;
    assert_ne!(surface.expect("action:request_capture").await["actionId"], lost["actionId"]);
    surface.send(json!({"type": "event:cancel_turn"})).await;
    for _ in 0..3 {
        assert_eq!(surface.expect("action:turn_cancelled").await["reason"], "stopped");
    }
    assert!(!agent.is_in_a_turn());

    surface.say("hello").await;
    assert_eq!(surface.expect("action:speak").await["text"], "You said hello");
    assert_eq!(*agent.log.lock(), ["capture", "capture", "capture", "stop", "hello"]);

    drop(surface);
    until(|| agent.surfaces() == 0).await;
}

#[tokio::test]
async fn a_message_crosses_the_bridge_without_a_session_and_can_stop_a_turn() {
    let (agent, entity) = Agent::named("far");
    let bridge = Running::bridge_on(loopback(), entity);
    let gateway = Running::dialling(remote(bridge.port));
    let asked = gateway.message("near", json!({"text": "hang"}));
    until(|| agent.is_in_a_turn()).await;
    assert_eq!(agent.surfaces(), 0);

    let (_, stopped) = gateway.message("near", json!({"text": "stop"})).await.unwrap();
    assert_eq!(stopped["actions"][0]["type"], "action:turn_cancelled");
    assert_eq!(asked.await.unwrap().1["actions"], json!([]));
    assert_eq!(*agent.log.lock(), ["hang", "stop"]);
}

#[tokio::test]
async fn a_bridge_can_be_mounted_under_a_path_and_can_itself_lead_to_another() {
    let (agent, entity) = Agent::named("far");
    let far = Running::bridge_on(loopback(), entity);
    let middle = Entity::new("middle", "Middle", Router::default()).unwrap();
    let routes = Bridge::new(middle.remote(remote(far.port))).routes(&access());
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("ws://{}/agents/ada", listener.local_addr().unwrap());
    let app = axum::Router::new().nest("/agents/ada", routes);
    tokio::spawn(axum::serve(listener, app).into_future());
    let gateway = Running::dialling(Remote::new(&url, TOKEN).unwrap());

    let mut surface = gateway.surface("/ws").await;
    surface.say("capture").await;
    let capture = surface.expect("action:request_capture").await;
    surface.complete(&capture, json!(1)).await;
    assert_eq!(surface.expect("action:speak").await["text"], "I saw 1");
    assert_eq!(agent.router.choose(None).unwrap().describe().shell, "near");
    assert_eq!(gateway.get("/api/shells/near/blender/lamp/status").await.status(), 200);
}

#[tokio::test]
async fn large_messages_cross_in_both_directions_at_once() {
    let (agent, entity) = Agent::named("far");
    let bridge = Running::bridge_on(loopback(), entity);
    let gateway = Running::dialling(remote(bridge.port));
    let mut surface = gateway.surface("/ws").await;
    let bulk = "x".repeat(4 << 20);
    let hide = || Action::HidePanel { panel_id: Some(bulk.clone()) };
    let calls: Vec<_> = (0..6).map(|_| call(&agent.router, hide())).collect();
    for _ in 0..6 {
        let action = surface.expect("action:hide_panel").await;
        surface.complete(&action, action["panelId"].clone()).await;
    }
    for receipt in join_all(calls).await {
        assert!(receipt.unwrap().unwrap().result.unwrap() == bulk);
    }
}
