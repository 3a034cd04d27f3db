//! The one ordered queue of everything that goes to a peer.

use std::time::SystemTime;

use ngram_protocol::{Action, Envelope, SessionId};
use serde::Serialize;
use serde_json::value::RawValue;
use tokio::sync::mpsc;

use crate::receipts::QUEUE;

/// Relayed JSON needs one free place in the queue for each this many bytes, so that a slow peer
/// holds up a few large messages and not a queue full of them.
const BYTES_PER_PLACE: usize = 16 * 1024;

/// Actions for a peer, to be written in order.
#[derive(Debug)]
pub struct Delivery {
    /// There may be none, in a reply.
    pub actions: Vec<Outgoing>,
    /// The id of the event that they finally answer, if it had one.
    pub reply_to: Option<String>,
}

/// An action on its way out. It serialises as the wire message.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Outgoing {
    /// Made in this process.
    Made(Box<Envelope<Action>>),
    /// Made by a far Entity, which may be newer than we are, so it passes unread.
    Relayed(Box<RawValue>),
}

impl Outgoing {
    /// The action, unless a far Entity wrote one whose fields are wrong.
    pub fn read(self) -> Result<Envelope<Action>, serde_json::Error> {
        match self {
            Self::Made(action) => Ok(*action),
            Self::Relayed(json) => serde_json::from_str(json.get()),
        }
    }
}

impl From<Envelope<Action>> for Delivery {
    fn from(action: Envelope<Action>) -> Self {
        Self { actions: vec![Outgoing::Made(action.into())], reply_to: None }
    }
}

/// Sends to the peer of one conversation. Each method waits for room in the queue, and does
/// nothing once the peer is gone.
#[derive(Clone)]
pub struct Outbox {
    pub(crate) id: SessionId,
    pub(crate) queue: mpsc::Sender<Box<Delivery>>,
}

impl Outbox {
    /// Sends `actions`, which answer no event in particular.
    pub fn tell(
        &self,
        actions: impl IntoIterator<Item = Action>,
    ) -> impl Future<Output = ()> + Send {
        self.reply(None, actions)
    }

    /// Sends `actions` as the final answer to the event with the id `to`.
    pub fn reply<A: IntoIterator<Item = Action>>(
        &self,
        to: Option<String>,
        actions: A,
    ) -> impl Future<Output = ()> + Send + use<'_, A> {
        let address = |message| Envelope {
            message,
            timestamp: Some(SystemTime::now().into()),
            session_id: Some(self.id.clone()),
            action_id: None,
        };
        let actions = actions.into_iter().map(|action| Outgoing::Made(address(action).into()));
        self.send(Delivery { actions: actions.collect(), reply_to: to }, 1)
    }

    /// Like [`reply`](Self::reply), for actions that a far Entity made.
    pub async fn relay(&self, to: Option<String>, actions: Vec<Box<RawValue>>) {
        let bytes: usize = actions.iter().map(|action| action.get().len()).sum();
        let actions = actions.into_iter().map(Outgoing::Relayed).collect();
        let places = QUEUE.min(1 + bytes / BYTES_PER_PLACE);
        self.send(Delivery { actions, reply_to: to }, places).await;
    }

    async fn send(&self, delivery: Delivery, places: usize) {
        if delivery.actions.is_empty() && delivery.reply_to.is_none() {
            return;
        }
        // Boxed, so that an idle conversation does not carry the room for each of its waits.
        let room = Box::pin(self.queue.reserve_many(places)).await;
        if let Some(place) = room.into_iter().flatten().next() {
            place.send(delivery.into());
        }
    }
}
