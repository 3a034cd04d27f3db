use glam::DVec3;
use ngram_presence::{Presence, State};
use ngram_protocol::{wire::ReceiptStatus, world::Performance};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use serde_json::{Value, json};

use crate::{act, settle};

/// Good and bad actions.
fn actions() -> Vec<(&'static str, Value)> {
    vec![
        ("move_to", json!({"target": "random"})),
        ("move_to", json!({"target": "user", "speed": "instant"})),
        ("move_to", json!({"target": {"x": 1e300}})),
        ("move_to", json!({"target": "left", "speed": "warp"})),
        ("follow", json!({"target": "user", "distance": 0})),
        ("follow", json!({"target": "none"})),
        ("look_at", json!({"target": {"x": 1}, "weight": 0.5})),
        ("face_user", json!({})),
        ("go_idle", json!({})),
        ("gesture", json!({"gesture": "hipHop"})),
        ("emote", json!({"emotion": "calm"})),
        ("emote", json!({"emotion": "calm", "intensity": 2})),
        ("highlight", json!({"target": "sword", "color": "#ff0000"})),
        ("generate_motion", json!({"requestId": "r", "prompt": "Jump"})),
        (
            "play_motion_clip",
            json!({"requestId": "r", "clipUrl": "/workspace/a.glb", "format": "glb", "loop": true}),
        ),
        ("speak", json!({"text": "Hello", "audioData": "AAAA"})),
        ("speak_stream_start", json!({"streamId": "s"})),
        ("speak_stream_end", json!({"streamId": "s", "audioUrl": "nowhere"})),
        ("show_panel", json!({"panel": {"id": "p", "type": "app", "position": "auto"}})),
        ("update_app_panel", json!({"panelId": "p", "data": {"n": 1}})),
        ("hide_panel", json!({"panelId": "p"})),
        ("play_youtube", json!({"videoId": "abcdefghijk"})),
        ("control_youtube", json!({"command": "seek", "seekTo": 4})),
        ("control_youtube", json!({"command": "volume"})),
        ("play_audio", json!({"url": "/workspace/a.mp3"})),
        ("pause_audio", json!({})),
        ("set_audio_volume", json!({"volume": 3})),
        ("error", json!({"code": "api_error", "message": "No"})),
        ("turn_cancelled", json!({})),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn failures_change_nothing_state_survives_json_and_every_approach_ends_once(
        steps in prop::collection::vec((select(actions()), prop::option::weighted(0.2, -3.0..3.0), 0.0..1.0), 30),
    ) {
        let (mut presence, mut tasks) = (Presence::default(), Vec::new());
        for ((name, fields), approach, seconds) in steps {
            let before = presence.state().clone();
            if act(&mut presence, name, fields).status == ReceiptStatus::Failed {
                prop_assert_eq!(presence.state(), &before);
            }
            if let Some(x) = approach {
                let receipt = presence.perform(Performance::Approach, &"a".parse().unwrap(), DVec3::X * x);
                tasks.push(receipt.result.unwrap()["taskId"].clone());
            }
            presence.tick(seconds);
            let copy: State = serde_json::from_value(json!(presence.state())).unwrap();
            prop_assert_eq!(presence.state(), &copy);
        }
        settle(&mut presence);
        prop_assert_eq!(presence.take_events().iter().map(|it| json!(it.task_id)).collect::<Vec<_>>(), tasks);
    }
}
