//! What is known of a surface from its events.

use ngram_session::{Description, Router, Switchboard};
use serde_json::{Value, json};

use crate::peer::Client;

async fn after(events: impl IntoIterator<Item = Value>) -> Description {
    let router = Router::default();
    let mut client = Client::join(&Switchboard::new(router.clone()), "a");
    for event in events {
        client.send(event).await;
    }
    router.choose(None).unwrap().describe()
}

fn ready(capabilities: Value) -> Value {
    json!({"type": "event:shell_ready", "capabilities": capabilities})
}

#[tokio::test]
async fn tools_follow_from_what_the_surface_says() {
    let lacking = async |event| {
        let tools = after([event]).await.tools.unwrap();
        assert!(tools.iter().all(|name| ngram_tools::find(name).is_some()));
        let all = ngram_tools::TOOLS.iter().map(|tool| tool.name);
        all.filter(|name| !tools.iter().any(|tool| tool == name)).collect::<Vec<_>>()
    };
    assert_eq!(lacking(ready(json!({"viewCapture": true}))).await, ["ar_generate_motion"]);
    assert_eq!(lacking(ready(json!({}))).await, ["ar_request_capture", "ar_generate_motion"]);
    assert_eq!(after([ready(Value::Null)]).await.tools, None);

    let declared = json!({"type": "event:shell_ready", "capabilities": {}, "tools": ["ar_speak"]});
    assert_eq!(after([declared]).await.tools.unwrap(), ["ar_speak"]);
}

#[tokio::test]
async fn an_event_without_a_context_patches_its_own_part() {
    let anchors: Vec<_> = (0..40).map(|n| json!({"id": n.to_string()})).collect();
    let description = after([
        ready(json!({"ar": true})),
        json!({"type": "event:scene_ready", "anchors": anchors}),
        json!({"type": "event:user_proximity", "distance": 1.5, "approaching": true}),
        json!({"type": "event:user_gaze", "lookingAtAgent": true}),
        json!({"type": "event:user_gesture", "gesture": "thumbs_up", "hand": "left"}),
    ]);
    let context = json!(description.await.context);
    assert_eq!(context["surface"]["capabilities"]["ar"], true);
    assert_eq!(context["scene"]["anchors"].as_array().unwrap().len(), 32);
    assert_eq!(context["scene"]["anchorCount"], 40);
    assert_eq!(context["proximity"], json!({"distanceMeters": 1.5, "approaching": true}));
    assert_eq!(context["user"]["lookingAtAgent"], true);
    assert_eq!(context["user"]["lastGesture"]["name"], "thumbs_up");
}

#[tokio::test]
async fn a_context_replaces_the_snapshot_unless_it_is_on_a_receipt() {
    let description = after([
        ready(json!({"viewCapture": true})),
        json!({"type": "event:user_gaze", "spatialContext": {"observedAt": 1}}),
        json!({"type": "event:action_completed", "spatialContext": {"observedAt": 2}}),
    ])
    .await;
    assert_eq!(json!(description.context), json!({"observedAt": 1}));
    assert!(description.tools.unwrap().contains(&"ar_request_capture".into()));
}

#[tokio::test]
async fn an_oversized_snapshot_is_not_kept() {
    let context = json!({"agent": {"animation": "a".repeat(16_000)}});
    let description = after([json!({"type": "event:shell_ready", "spatialContext": context})]);
    assert_eq!(json!(description.await.context), json!({"version": "1.0", "truncated": true}));
}
