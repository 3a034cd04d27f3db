//! A surface in this process, seated at an Entity that relays another's actions.

use std::sync::Arc;

use async_trait::async_trait;
use ngram_protocol::{Action, Receipt};
use ngram_session::{
    Binding, Conversation, Description, Link, Peer, Router, Seat, Switchboard, Turn, TurnError,
};
use serde_json::{Value, json, value::to_raw_value};
use tokio::sync::mpsc;

/// Sends an action that is garbled and one that is not, and passes on all that it hears.
struct Relay(mpsc::UnboundedSender<Value>);

#[async_trait]
impl Binding for Relay {
    async fn turn(&self, _: Turn) -> Result<String, TurnError> {
        Ok(String::new())
    }

    async fn converse(&self, mut conversation: Conversation) {
        self.0.send(json!(conversation.peer.ready)).unwrap();
        let actions = [
            json!({"type": "action:gesture", "gesture": 7, "actionId": "garbled"}),
            json!({"type": "action:go_idle", "actionId": "sound"}),
        ];
        let actions = actions.map(|action| to_raw_value(&action).unwrap());
        conversation.outbox.relay(None, actions.into()).await;
        while let Some(heard) = conversation.next().await {
            self.0.send(json!(heard.event)).unwrap();
        }
    }
}

#[tokio::test]
async fn a_seat_is_ready_answers_every_action_and_takes_no_sessions_place() {
    let (router, (sender, mut heard)) = (Router::default(), mpsc::unbounded_channel());
    let switchboard = Switchboard::new(router.clone()).binding(Arc::new(Relay(sender)));
    let (link, mut surface) = Link::new(Description::new("ada"));
    let _seat = Seat::take(&switchboard, Peer::new("stage".into(), "ada", "Ada"), Arc::new(link));
    assert_eq!(heard.recv().await.unwrap()["type"], "event:shell_ready");
    assert!(router.sessions().is_empty());

    let mut receipt = async || {
        let receipt = heard.recv().await.unwrap();
        json!([receipt["completedActionId"], receipt["status"]])
    };
    assert_eq!(receipt().await, json!(["garbled", "failed"]));
    let action = surface.next_action().await.unwrap();
    assert_eq!(action.message, Action::GoIdle);
    surface.settle(Receipt { completed_action_id: action.action_id, ..Receipt::accepted() });
    assert_eq!(receipt().await, json!(["sound", "accepted"]));
}
