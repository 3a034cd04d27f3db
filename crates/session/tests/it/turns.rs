//! The queue, the deadline and Stop.

use std::{
    future::pending,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use async_trait::async_trait;
use futures::StreamExt;
use ngram_protocol::Action;
use ngram_session::{Binding, Conversation, Router, Switchboard, Turn, TurnError, Unanswered};
use serde_json::json;
use tokio::time::{sleep, timeout};

use crate::peer::Client;

/// Does what it is told. While a turn is alive, it holds a clone of `alive`.
#[derive(Default)]
struct Puppet {
    router: Router,
    alive: Arc<()>,
}

#[async_trait]
impl Binding for Puppet {
    async fn turn(&self, turn: Turn) -> Result<String, TurnError> {
        let _alive = self.alive.clone();
        let text = turn.input.to_string();
        match &*text {
            "hang" => pending().await,
            "nap" => sleep(Duration::from_secs(10)).await,
            "fail" => drop(text.parse::<u8>()?),
            "crash" => panic!("as asked"),
            "mute" => return Ok(String::new()),
            "aside" => {
                turn.say("psst").await;
                return Ok(String::new());
            }
            "babble" => {
                for _ in 0..70 {
                    turn.say("bla").await;
                }
            }
            "act" => {
                let session = self.router.choose(Some(&turn.conversation))?;
                session.send(Action::FaceUser, Duration::from_secs(8)).await?;
            }
            "how far" => {
                return Ok(format!("{:?}", turn.context.proximity.unwrap().distance_meters));
            }
            _ => {}
        }
        Ok(text)
    }
}

impl Puppet {
    fn new() -> (Arc<Self>, Switchboard) {
        let puppet = Arc::new(Self::default());
        (puppet.clone(), Switchboard::new(puppet.router.clone()).binding(puppet))
    }

    fn is_in_a_turn(&self) -> bool {
        Arc::strong_count(&self.alive) > 1
    }
}

#[tokio::test(start_paused = true)]
async fn each_kind_of_event_gets_its_answer() {
    let speech = |text| json!({"type": "event:user_speech", "text": text});
    let frame = |image| json!({"type": "event:camera_frame", "image": image, "prompt": "this?"});
    let panel = json!({"type": "event:panel_interaction", "panelId": "p", "action": "tap"});
    let mut client = Client::join(&Puppet::new().1, "a");
    for (event, answer) in [
        (json!({"type": "event:shell_ready"}), "spawn, go_idle"),
        (json!({"type": "event:scene_ready"}), "look_at"),
        (json!({"type": "event:context_status"}), "context_status usage"),
        (json!({"type": "event:cancel_turn"}), "turn_cancelled stopped"),
        (json!({"type": "event:added_later"}), ""),
        (json!({"type": "event:user_speech", "text": "stop", "isFinal": false}), ""),
        (json!({"type": "event:user_speech", "attachments": ["a"]}), "error internal_error"),
        (json!({"type": "event:user_proximity", "distance": "near"}), "error invalid_response"),
        (json!(["event:cancel_turn"]), "error invalid_response"),
        (speech("fail"), "thinking, idle, error internal_error"),
        (speech("crash"), "thinking, idle, error internal_error"),
        (speech("hello"), "thinking, idle, speak hello, look_at"),
        (speech("mute"), "thinking, idle, speak …, look_at"),
        (speech("aside"), "thinking, speak psst, idle"),
        (speech(" "), "speak …, look_at"),
        (speech("/compact"), "thinking, idle, context_status unchanged"),
        (panel, "thinking, idle, speak I used the panel p: tap, look_at"),
        (frame("data:image/png;base64,AAAA"), "thinking, idle, speak this?, look_at"),
        (
            frame("file:///photo.png"),
            "speak Sorry, that picture did not reach me. Please share it again., look_at",
        ),
    ] {
        client.send(event.clone()).await;
        assert_eq!(client.hears().await, answer, "{event}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_receipt_reaches_its_tool_past_the_queued_turns() {
    let mut client = Client::join(&Puppet::new().1, "a");
    client.send(json!({"type": "event:shell_ready"})).await;
    client.say("act").await;
    client.say("next").await;
    let action = client.drain().await.pop().unwrap();
    assert_eq!(action["type"], "action:face_user");

    let id = &action["actionId"];
    client.send(json!({"type": "event:action_completed", "completedActionId": id})).await;
    let answers = "idle, speak act, look_at, thinking, idle, speak next, look_at";
    assert_eq!(client.hears().await, answers);
}

#[tokio::test(start_paused = true)]
async fn conversations_take_turns_and_see_when_another_has_the_floor() {
    let switchboard = Puppet::new().1;
    let [mut first, mut second, mut watcher] =
        ["a", "b", "c"].map(|id| Client::join(&switchboard, id));
    first.say("nap").await;
    assert_eq!(first.hears().await, "thinking");
    assert_eq!(watcher.hears().await, "messaging");
    second.say("me too").await;
    assert_eq!(second.hears().await, "messaging, thinking");

    sleep(Duration::from_secs(10)).await;
    assert_eq!(second.hears().await, "idle, speak me too, look_at");
    assert!(watcher.hears().await.ends_with("idle"));
}

#[tokio::test(start_paused = true)]
async fn a_turn_sees_the_surface_as_it_was_when_its_event_came() {
    let mut client = Client::join(&Puppet::new().1, "a");
    client.say("nap").await;
    client.send(json!({"type": "event:user_proximity", "distance": 1})).await;
    client.say("how far").await;
    client.send(json!({"type": "event:user_proximity", "distance": 5})).await;
    sleep(Duration::from_secs(20)).await;
    assert!(client.hears().await.contains("speak Some(1.0)"));
}

#[tokio::test(start_paused = true)]
async fn stop_from_anyone_ends_all_work_and_the_entity_carries_on() {
    let (puppet, switchboard) = Puppet::new();
    let hooks = Arc::new(AtomicUsize::new(0));
    let counter = hooks.clone();
    let switchboard = switchboard.on_stop(move || {
        counter.fetch_add(1, Ordering::SeqCst);
        async {}
    });
    let mut busy = Client::join(&switchboard, "busy");
    busy.send(json!({"type": "event:shell_ready"})).await;
    busy.say("hang").await;
    busy.say("queued").await;
    let session = puppet.router.choose(None).unwrap();
    let call = tokio::spawn(async move { session.send(Action::GoIdle, Duration::MAX).await });
    busy.drain().await;
    assert!(puppet.is_in_a_turn());

    Client::join(&switchboard, "other").say("Okay, stop now!").await;
    assert_eq!(hooks.load(Ordering::SeqCst), 1);
    assert_eq!(call.await.unwrap(), Err(Unanswered::Cancelled));
    assert_eq!(busy.hears().await, "idle, turn_cancelled stopped, idle, turn_cancelled stopped");
    assert!(!puppet.is_in_a_turn());

    busy.say("again").await;
    assert_eq!(busy.hears().await, "thinking, idle, speak again, look_at");
}

#[tokio::test(start_paused = true)]
async fn stop_divides_what_was_said_just_before_it_from_just_after() {
    let mut client = Client::join(&Puppet::new().1, "a");
    for text in ["before", "stop", "after"] {
        client.say(text).await;
    }
    let heard = client.hears().await;
    assert!(!heard.contains("before") && heard.ends_with("speak after, look_at"), "{heard}");
}

#[tokio::test(start_paused = true)]
async fn the_deadline_drops_the_turn_and_those_behind_it() {
    let (puppet, switchboard) = Puppet::new();
    let mut client = Client::join(&switchboard, "a");
    client.say("hang").await;
    client.say("queued").await;
    sleep(Duration::from_secs(118)).await;
    assert_eq!(client.hears().await, "thinking");

    sleep(Duration::from_secs(2)).await;
    assert_eq!(client.hears().await, "idle, turn_cancelled stopped, turn_cancelled timeout");
    assert!(!puppet.is_in_a_turn());
}

#[tokio::test(start_paused = true)]
async fn the_seventeenth_turn_is_refused_and_every_event_gets_one_reply() {
    let mut client = Client::join(&Puppet::new().1, "a");
    for id in 0..17 {
        let speech = r#"{"type": "event:user_speech", "text": "hang"}"#;
        client.line.hear(speech, Some(id.to_string())).await;
    }
    assert!(client.hears().await.contains("error internal_error"));

    client.line.hear(r#"{"type": "event:cancel_turn"}"#, Some("17".into())).await;
    let replies = client.deliveries.filter_map(async |delivery| delivery.reply_to);
    let replies = replies.take_until(sleep(Duration::from_secs(5)));
    let mut ids: Vec<_> = replies.map(|id| id.parse::<u8>().unwrap()).collect().await;
    ids.sort_unstable();
    assert_eq!(ids, (0..16).chain([17]).collect::<Vec<_>>());
}

#[tokio::test(start_paused = true)]
async fn pausing_stops_the_turn_and_holds_for_every_conversation() {
    let (puppet, switchboard) = Puppet::new();
    let control = |command| json!({"type": "event:inference_control", "command": command});
    let mut first = Client::join(&switchboard, "a");
    first.say("hang").await;
    first.drain().await;
    first.send(control("pause")).await;
    assert!(first.hears().await.contains("inference_status true"));
    assert!(!puppet.is_in_a_turn());

    let mut second = Client::join(&switchboard, "b");
    second.say("hello").await;
    assert_eq!(second.hears().await, "inference_status true, error internal_error");
    second.send(control("resume")).await;
    first.send(control("status")).await;
    assert_eq!(first.hears().await, "inference_status false");
}

#[tokio::test(start_paused = true)]
async fn hanging_up_drops_the_turn_and_the_session() {
    let (puppet, switchboard) = Puppet::new();
    let mut client = Client::join(&switchboard, "a");
    client.send(json!({"type": "event:shell_ready"})).await;
    client.say("hang").await;
    client.drain().await;

    drop(client);
    assert!(puppet.router.sessions().is_empty());
    sleep(Duration::from_secs(1)).await;
    assert!(!puppet.is_in_a_turn());
}

#[tokio::test(start_paused = true)]
async fn a_peer_that_does_not_read_cannot_keep_the_floor() {
    let switchboard = Puppet::new().1;
    let mut deaf = Client::join(&switchboard, "deaf");
    deaf.say("babble").await;
    deaf.say("babble").await;
    sleep(Duration::from_secs(3)).await;

    let mut other = Client::join(&switchboard, "other");
    other.say("hello").await;
    assert_eq!(other.hears().await, "thinking, idle, speak hello, look_at");
}

#[tokio::test(start_paused = true)]
async fn large_relayed_actions_do_not_pile_up_behind_a_peer_that_does_not_read() {
    let mut client = Client::join(&Puppet::new().1, "a");
    let outbox = client.line.outbox().clone();
    let large = serde_json::value::to_raw_value(&json!({"text": "x".repeat(2 << 20)})).unwrap();
    let relay = || timeout(Duration::from_secs(1), outbox.relay(None, vec![large.clone()]));
    assert!(relay().await.is_ok());
    assert!(relay().await.is_err());
    client.deliveries.next().await;
    assert!(relay().await.is_ok());
}

#[tokio::test(start_paused = true)]
async fn without_a_binding_speech_is_refused_and_stop_still_works() {
    let mut client = Client::join(&Switchboard::new(Router::default()), "a");
    client.say("hello").await;
    assert_eq!(client.hears().await, "thinking, idle, error agent_offline");
    client.say("stop").await;
    assert_eq!(client.hears().await, "turn_cancelled stopped");
}

#[tokio::test(start_paused = true)]
async fn a_binding_that_leaves_ends_the_deliveries_after_its_last_words() {
    struct Leaver;

    #[async_trait]
    impl Binding for Leaver {
        async fn turn(&self, _: Turn) -> Result<String, TurnError> {
            unreachable!()
        }

        async fn converse(&self, conversation: Conversation) {
            conversation.outbox.tell([Action::GoIdle]).await;
        }
    }

    let client = Client::join(&Switchboard::new(Router::default()).binding(Arc::new(Leaver)), "a");
    assert_eq!(client.deliveries.count().await, 1);
}
