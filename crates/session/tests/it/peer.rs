//! A peer on a switchboard, which speaks JSON.

use std::time::Duration;

use futures::StreamExt;
use ngram_session::{Deliveries, Line, Peer, Switchboard};
use serde_json::{Value, json};

pub(crate) struct Client {
    pub(crate) line: Line,
    pub(crate) deliveries: Deliveries,
}

impl Client {
    pub(crate) fn join(switchboard: &Switchboard, id: &str) -> Self {
        let (line, deliveries) = switchboard.open(Peer::new(id.into(), "test", "Test"));
        Self { line, deliveries }
    }

    pub(crate) async fn send(&mut self, event: Value) {
        self.line.hear(&event.to_string(), None).await;
    }

    pub(crate) async fn say(&mut self, text: &str) {
        self.send(json!({"type": "event:user_speech", "text": text})).await;
    }

    /// Every action that comes before a second of silence.
    pub(crate) async fn drain(&mut self) -> Vec<Value> {
        let mut actions = Vec::new();
        let quiet = Duration::from_secs(1);
        while let Ok(Some(delivery)) = tokio::time::timeout(quiet, self.deliveries.next()).await {
            actions.extend(delivery.actions.iter().map(|action| json!(action)));
        }
        actions
    }

    /// The same in brief, such as `thinking, idle, speak hello, look_at`.
    pub(crate) async fn hears(&mut self) -> String {
        let brief = |action: &Value| {
            let kind = action["type"].as_str().unwrap().trim_start_matches("action:");
            let keys = ["state", "text", "reason", "code", "phase", "paused"];
            match keys.iter().find_map(|key| action.get(key)) {
                Some(Value::String(state)) if kind == "set_agent_state" => state.clone(),
                Some(detail) => format!("{kind} {}", detail.to_string().trim_matches('"')),
                None => kind.into(),
            }
        };
        self.drain().await.iter().map(brief).collect::<Vec<_>>().join(", ")
    }
}
