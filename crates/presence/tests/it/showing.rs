use ngram_presence::{Presence, limits};
use ngram_protocol::{
    Action,
    wire::{FailureCode, ReceiptStatus::*},
};
use serde_json::{Value, json};

use crate::{act, settle};

fn panel(id: &str, content: &str) -> Value {
    json!({"panel": {"id": id, "type": "markdown", "content": content}})
}

#[test]
fn receipts_say_when_nobody_is_watching() {
    for (name, fields, unwatched, watched) in [
        ("speak", json!({"text": "Hello"}), Accepted, Accepted),
        ("gesture", json!({"gesture": "wave"}), Accepted, Accepted),
        ("emote", json!({"emotion": "happy"}), Accepted, Accepted),
        ("show_panel", panel("a", "b"), Accepted, Completed),
        ("terminal_output", json!({"output": "ok"}), Accepted, Completed),
        ("open_browser", json!({"url": "https://example.com"}), Accepted, Completed),
        ("play_youtube", json!({"videoId": "abcdefghijk"}), Accepted, Completed),
        ("look_at", json!({"target": "user"}), Completed, Completed),
        ("set_agent_state", json!({"state": "thinking"}), Completed, Completed),
    ] {
        let mut presence = Presence::default();
        let receipt = act(&mut presence, name, fields.clone());
        let noted = receipt.result.is_some_and(|result| result["note"].is_string());
        assert_eq!((receipt.status, noted), (unwatched, unwatched == Accepted), "{name}");
        presence.set_watched(true);
        let receipt = act(&mut presence, name, fields);
        assert_eq!((receipt.status, receipt.result), (watched, None), "{name}");
    }
    assert_eq!(Presence::default().act(&Action::ClearObjects), None);
}

#[test]
fn an_unknown_panel_is_refused_with_the_ones_that_are_open() {
    let mut presence = Presence::default();
    act(&mut presence, "show_panel", panel("notes", "Text"));
    let receipt = act(&mut presence, "hide_panel", json!({"panelId": "note"}));
    assert_eq!(receipt.error_code, Some(FailureCode::NotFound));
    assert!(receipt.error.unwrap().contains("Did you mean \"notes\"?"));
    assert_eq!(act(&mut presence, "hide_panel", json!({"panelId": "notes"})).status, Completed);
    assert!(presence.state().panels.open.is_empty());
}

#[test]
fn panels_are_refused_past_their_limits_and_the_terminal_scrolls() {
    let mut presence = Presence::default();
    let huge = panel("0", &"x".repeat(limits::PANEL_BYTES));
    assert_eq!(act(&mut presence, "show_panel", huge).error_code, Some(FailureCode::LimitExceeded));
    for index in 0..=limits::PANELS {
        let receipt = act(&mut presence, "show_panel", panel(&index.to_string(), "Text"));
        assert_eq!(receipt.status == Failed, index == limits::PANELS);
    }
    assert_eq!(act(&mut presence, "show_panel", panel("0", "Again")).status, Accepted);

    for index in 0..100 {
        act(&mut presence, "terminal_output", json!({"output": format!("{index:4096}")}));
    }
    let terminal = &presence.state().panels.terminal;
    assert_eq!(terminal.len(), limits::TERMINAL_BYTES / 4096);
    assert_eq!(terminal.back().unwrap().output.as_ref().unwrap().trim(), "99");
    act(&mut presence, "terminal_output", json!({"output": "", "tool": "", "clear": true}));
    assert!(presence.state().panels.terminal.is_empty());
}

#[test]
fn a_stream_is_spoken_when_it_ends_and_then_is_over() {
    let mut presence = Presence::default();
    act(&mut presence, "speak_stream_start", json!({"streamId": "s"}));
    for (id, delta) in [("s", "Hello, "), ("old", "no"), ("s", "world")] {
        act(&mut presence, "speak_stream_delta", json!({"streamId": id, "delta": delta}));
    }
    act(&mut presence, "speak_stream_end", json!({"streamId": "s"}));
    assert_eq!(presence.state().voice.utterance.as_ref().unwrap().what.text, "Hello, world");
    assert!(presence.agent_context().speaking);
    settle(&mut presence);
    assert!(!presence.agent_context().speaking);
}

#[test]
fn the_browser_keeps_its_history_and_takes_only_web_addresses() {
    let mut presence = Presence::default();
    for url in ["https://a.example", "https://b.example", "javascript:void(0)"] {
        act(&mut presence, "open_browser", json!({"url": url}));
    }
    for (command, status, url) in [
        ("back", Completed, "https://a.example"),
        ("back", Failed, "https://a.example"),
        ("forward", Completed, "https://b.example"),
    ] {
        assert_eq!(
            act(&mut presence, "control_browser", json!({"command": command})).status,
            status
        );
        assert_eq!(presence.state().media.browser.as_ref().unwrap().url.as_str(), url);
    }
}

#[test]
fn a_late_report_of_work_does_not_replace_a_newer_one() {
    let mut presence = Presence::default();
    for (sequence, status) in [(1, "running"), (3, "complete"), (2, "running")] {
        act(
            &mut presence,
            "work_status",
            json!({"runId": "r", "sequence": sequence, "status": status}),
        );
    }
    assert_eq!(presence.state().status.work.iter().map(|it| it.sequence).collect::<Vec<_>>(), [3]);
}
