//! A transport's side of one peer, which is a party to a conversation and may become a surface.

use std::{
    fmt::Display,
    pin::Pin,
    sync::{Arc, atomic::Ordering},
    task::{Context, Poll},
};

use async_trait::async_trait;
use futures::{FutureExt, SinkExt, Stream, channel};
use ngram_protocol::{
    Action, Envelope, Event, Receipt,
    wire::{AgentError, InferenceCommand, Open},
};
use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use crate::{
    Connection, Conversation, Delivery, Description, Heard, LinkLost, Outbox, Outgoing, Peer,
    Surface, Switchboard, TurnError,
    receipts::{QUEUE, Receipts},
    snapshot::Snapshot,
    stop::is_stop,
};

/// Events that may lie unread by the binding before the transport has to wait.
const UNREAD: usize = 4;

/// Takes what a peer sends. Dropping it disconnects the surface.
pub struct Line {
    switchboard: Switchboard,
    body: Arc<Body>,
    /// Not Tokio's channel, which takes 800 bytes while it is empty.
    events: channel::mpsc::Sender<Box<Heard>>,
    standing: Standing,
}

/// Whether a peer takes actions.
pub(crate) enum Standing {
    Caller,
    Surface {
        _connected: Connection,
    },
    /// It does, but tools reach it some other way.
    Seated,
}

/// What to write to a peer, in order. It ends when the binding leaves the conversation.
/// Dropping it cancels the conversation's turns.
pub struct Deliveries {
    queue: mpsc::Receiver<Box<Delivery>>,
    body: Arc<Body>,
    binding: Option<AbortOnDropHandle<()>>,
}

/// The peer as tools see it.
struct Body {
    shell: String,
    outbox: Outbox,
    receipts: Receipts,
    snapshot: Mutex<Snapshot>,
}

#[async_trait]
impl Surface for Body {
    async fn perform(&self, action: Envelope<Action>) -> Result<Receipt, LinkLost> {
        self.receipts.exchange(&self.outbox.queue, action).await
    }

    fn describe(&self) -> Description {
        self.snapshot.lock().describe(&self.shell)
    }
}

impl Line {
    pub(crate) fn open(
        switchboard: Switchboard,
        mut peer: Peer,
        standing: Standing,
    ) -> (Self, Deliveries) {
        peer.briefing = peer.briefing.or(switchboard.briefing.clone());
        let (sender, queue) = mpsc::channel(QUEUE);
        let outbox = Outbox { id: peer.id.clone(), queue: sender };
        let body = Arc::new(Body {
            shell: peer.shell.clone(),
            outbox: outbox.clone(),
            receipts: Receipts::default(),
            snapshot: Mutex::default(),
        });
        let (sender, events) = channel::mpsc::channel(UNREAD);
        let mut line =
            Self { switchboard: switchboard.clone(), body: body.clone(), events: sender, standing };
        if let Some(ready) = &peer.ready {
            line.observe(&ready.message);
        }
        let binding = switchboard.binding.clone();
        let conversation = Box::new(Conversation { peer, outbox, events, switchboard });
        let task = tokio::spawn(async move { binding.converse(*conversation).await });
        (line, Deliveries { queue, body, binding: Some(AbortOnDropHandle::new(task)) })
    }

    /// Takes one event as the peer wrote it. With an `id`, exactly one delivery will reply to it.
    ///
    /// Receipts and Stop act here and now, whatever turns are queued. What is not an event is
    /// refused. This never waits for a turn, only for a peer or a binding that does not read.
    pub async fn hear(&mut self, json: &str, id: Option<String>) {
        // Boxed, so that an idle socket does not carry the room for these waits.
        match self.read(json) {
            Ok(None) if id.is_none() => {}
            Ok(None) => Box::pin(self.body.outbox.reply(id, [])).await,
            Ok(Some(event)) => Box::pin(self.pass_on(*event, json, id)).await,
            Err(why) => Box::pin(self.refuse(id, why)).await,
        }
    }

    /// The event, unless it is a receipt that a call here was waiting for.
    fn read(&self, json: &str) -> Result<Option<Box<Event>>, String> {
        // Serde would also read an event from an array.
        if !json.trim_start().starts_with('{') {
            return Err("An event is one JSON object.".into());
        }
        match serde_json::from_str(json).map_err(|error| format!("It is not an event: {error}"))? {
            Event::ActionCompleted(receipt) => {
                let unclaimed = self.body.receipts.settle(receipt);
                Ok(unclaimed.map(|receipt| Event::ActionCompleted(receipt).into()))
            }
            event => Ok(Some(event.into())),
        }
    }

    /// The way to the peer, for what the transport itself has to say.
    pub fn outbox(&self) -> &Outbox {
        &self.body.outbox
    }

    /// Tells the peer that a message of theirs was ignored, and why.
    pub fn refuse(&self, id: Option<String>, why: impl Display) -> impl Future<Output = ()> + Send {
        let message = format!("A message was ignored. {why}");
        self.body.outbox.reply(id, [TurnError::new(AgentError::InvalidResponse, message).into()])
    }

    async fn pass_on(&mut self, event: Event, json: &str, id: Option<String>) {
        self.observe(&event);
        let floor = &self.switchboard.floor;
        if let Event::InferenceControl { command: Open::Known(command) } = event
            && command != InferenceCommand::Status
        {
            floor.paused.store(command == InferenceCommand::Pause, Ordering::SeqCst);
        }
        if is_stop(&event) {
            self.switchboard.stop().await;
        }
        let stopped = floor.next_stop.lock().clone();
        let paused = floor.paused.load(Ordering::SeqCst);
        let context = self.body.snapshot.lock().context();
        let is_surface = !matches!(self.standing, Standing::Caller);
        let heard = Heard { event, json: json.into(), id, context, stopped, paused, is_surface };
        // If the binding has left, the deliveries end, and the transport hangs up.
        let _ = self.events.feed(heard.into()).await;
    }

    fn observe(&mut self, event: &Event) {
        self.body.snapshot.lock().observe(event);
        if matches!((event, &self.standing), (Event::ShellReady { .. }, Standing::Caller)) {
            let id = self.body.outbox.id.clone();
            let _connected = self.switchboard.router.connect(id, self.body.clone());
            self.standing = Standing::Surface { _connected };
        }
    }
}

impl Stream for Deliveries {
    type Item = Delivery;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Delivery>> {
        if self.binding.as_mut().is_some_and(|task| task.poll_unpin(cx).is_ready()) {
            self.binding = None;
            self.queue.close();
        }
        loop {
            let delivery = std::task::ready!(self.queue.poll_recv(cx));
            match delivery.as_ref().map(|delivery| &*delivery.actions) {
                Some([Outgoing::Made(action)]) if !self.body.receipts.is_wanted(action) => {}
                _ => return Poll::Ready(delivery.map(|delivery| *delivery)),
            }
        }
    }
}

impl Drop for Deliveries {
    fn drop(&mut self) {
        self.queue.close();
        self.body.receipts.abandon();
    }
}
