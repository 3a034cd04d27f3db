//! The contract with a motion provider, and motions that a far Entity asks for.

use std::{sync::Arc, time::Duration};

use axum::{
    Json,
    http::{HeaderMap, StatusCode},
    routing::post,
};
use ngram_gateway::{HttpMotion, resolve_motion};
use serde_json::{Value, json};
use tokio::{net::TcpListener, sync::mpsc};

use crate::{peers::soon, remote::FarEntity, world::Running};

/// Its answer is the prompt itself; or none to `wait`, and a refusal to `fail`.
/// Also gives each request's body.
async fn provider() -> (HttpMotion, mpsc::UnboundedReceiver<Value>) {
    let (sender, requests) = mpsc::unbounded_channel();
    let answer = async move |headers: HeaderMap, Json(body): Json<Value>| {
        assert_eq!(headers["authorization"], "Bearer secret");
        let _ = sender.send(body.clone());
        match body["prompt"].as_str().unwrap() {
            "wait" => std::future::pending().await,
            "fail" => Err(StatusCode::SERVICE_UNAVAILABLE),
            "much" => Ok(" ".repeat(1_000_001)),
            prompt => Ok(prompt.to_owned()),
        }
    };
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/api/", listener.local_addr().unwrap());
    let routes = axum::Router::new().route("/api/v1/motion", post(answer));
    tokio::spawn(axum::serve(listener, routes).into_future());
    (HttpMotion::new(&url, Some("secret")).unwrap(), requests)
}

fn generate(prompt: impl ToString) -> Value {
    json!({"type": "action:generate_motion", "requestId": "r", "prompt": prompt.to_string(), "actionId": "a"})
}

async fn resolved(provider: &HttpMotion, prompt: impl ToString) -> Result<Value, String> {
    let action = serde_json::from_value(generate(prompt)).unwrap();
    let clip = soon(resolve_motion(Some(provider), action)).await;
    clip.map(|clip| json!(clip)).map_err(|failure| failure.message)
}

#[tokio::test]
async fn the_request_has_its_defaults_and_the_clip_is_found_in_each_place() {
    let (provider, mut requests) = provider().await;
    let url = "http://127.0.0.1:1/bow.FBX?v=1.2";
    for answer in
        [json!({"clip": {"url": url}}), json!({"output": {"clipUrl": url}}), json!({"url": url})]
    {
        let expected = json!({
            "type": "action:play_motion_clip", "requestId": "r", "clipUrl": url,
            "format": "fbx", "name": "generated-motion",
        });
        assert_eq!(resolved(&provider, &answer).await, Ok(expected));
        let expected = json!({
            "protocolVersion": "1.0", "requestId": "r", "prompt": answer.to_string(),
            "durationSeconds": 4.0, "constraints": {"rootTarget": "stationary"},
            "output": {"skeleton": "mixamo-humanoid", "formats": ["glb", "fbx"], "delivery": "url"},
        });
        assert_eq!(requests.recv().await, Some(expected));
    }
    let stated = json!({"url": url, "format": "glb", "name": "Bow", "loop": true});
    let clip = resolved(&provider, stated).await.unwrap();
    assert_eq!(json!([clip["format"], clip["name"], clip["loop"]]), json!(["glb", "Bow", true]));
}

#[tokio::test]
async fn a_bad_answer_or_none_is_a_failure_that_says_which() {
    let (provider, _) = provider().await;
    let cases = [
        ("fail", "answered 503"),
        ("much", "length limit"),
        ("<html>", "gave no clip"),
        (r#"{"url": "javascript:a.glb"}"#, "http or https"),
        (r#"{"url": "http://127.0.0.1:1/a.bvh"}"#, "fbx, glb or gltf"),
    ];
    for (prompt, expected) in cases {
        let message = resolved(&provider, prompt).await.unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
    let hasty = provider.timeout(Duration::from_millis(1));
    assert!(resolved(&hasty, "wait").await.unwrap_err().contains("no answer within"));
}

#[tokio::test]
async fn a_far_entitys_motion_reaches_the_surface_as_a_clip_or_fails_at_once() {
    let (provider, _) = provider().await;
    let (entity, remote) = FarEntity::new().await;
    let gateway = Running::dialling(remote.motion(Arc::new(provider)));
    let mut surface = gateway.dial("/ws").await;
    let (mut link, _) = entity.accept().await;
    surface.expect("action:work_connection").await;

    let bow = generate(json!({"url": "http://127.0.0.1:1/bow.glb"}));
    link.send(json!({"type": "actions", "actions": [bow]})).await;
    assert_eq!(surface.next().await["state"], "tool_running");
    let clip = surface.next().await;
    assert_eq!(json!([clip["type"], clip["actionId"]]), json!(["action:play_motion_clip", "a"]));
    assert_eq!(surface.next().await["state"], "idle");

    link.send(json!({"type": "actions", "actions": [generate("fail")]})).await;
    surface.expect("action:error").await;
    let receipt = link.next().await["event"].take();
    assert_eq!(json!([receipt["completedActionId"], receipt["status"]]), json!(["a", "failed"]));
}
