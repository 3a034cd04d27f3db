//! Carries one conversation over a bridge, and keeps it alive while the bridge is down.

use std::{
    collections::VecDeque,
    ops::ControlFlow,
    pin::pin,
    time::{Duration, Instant},
};

use futures::stream;
use ngram_protocol::{
    Action, Event,
    wire::{AgentError, AgentState},
};
use ngram_session::{Conversation, Heard, Outbox, TurnError};
use parking_lot::Mutex;
use reqwest::Upgraded;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::sync::mpsc;

use super::{Remote, motions::Motions};
use crate::socket::{Listener, Socket, frame};

/// Events that are held while the socket is being dialled.
const HELD: usize = 32;
/// Turns that may wait for an answer. An Entity refuses sooner, so this bounds only a mute one.
const UNANSWERED: usize = 64;
/// The longest wait between dials, as a multiple of the first.
const BACKOFF: u32 = 30;
/// Starts the id of an event that goes into the ledger. The answers to the rest simply pass, so an
/// Entity that never sends them costs nothing.
const TRACKED: char = '1';

pub(super) struct Relay<'a> {
    remote: &'a Remote,
    conversation: Conversation,
    /// Heard and not yet sent.
    held: VecDeque<Box<Heard>>,
    sent: u64,
}

/// A turn that was sent and not yet answered.
struct Unanswered {
    id: String,
    /// The id that our own peer gave the event.
    reply_to: Option<String>,
    since: Instant,
}

/// Oldest first.
type Ledger = Mutex<VecDeque<Unanswered>>;

impl<'a> Relay<'a> {
    pub(super) fn new(remote: &'a Remote, conversation: Conversation) -> Self {
        Self { remote, conversation, held: VecDeque::new(), sent: 0 }
    }

    /// Returns only once the peer is gone.
    pub(super) async fn run(mut self) -> Option<()> {
        let first_retry = self.remote.first_retry;
        let mut retry = first_retry;
        let mut known_down = false;
        loop {
            let why = match self.dial().await? {
                Ok(socket) => {
                    (retry, known_down) = (first_retry, true);
                    self.carry(socket).await;
                    "the link was lost".into()
                }
                Err(why) => why,
            };
            if !known_down {
                known_down = true;
                tracing::warn!("cannot reach the Entity, and will keep trying: {why}");
                self.conversation.outbox.tell([Action::WorkConnection { connected: false }]).await;
            }
            while let Some(heard) = self.held.pop_front() {
                self.answer_alone(heard, &why).await;
            }
            self.rest(retry, &why).await?;
            retry = retry.saturating_mul(2).min(first_retry.saturating_mul(BACKOFF));
        }
    }

    /// Holds events meanwhile, so that the peer's socket keeps being read.
    async fn dial(&mut self) -> Option<Result<Socket<Upgraded>, String>> {
        let mut dialling = Box::pin(self.remote.dial(self.conversation.peer.clone()));
        loop {
            let heard = tokio::select! {
                socket = &mut dialling => return Some(socket),
                heard = self.conversation.next() => heard?,
            };
            if self.held.len() < HELD {
                self.held.push_back(heard);
            } else {
                self.answer_alone(heard, "it is still being dialled").await;
            }
        }
    }

    /// Waits before the next dial, unless someone wants a turn.
    async fn rest(&mut self, wait: Duration, why: &str) -> Option<()> {
        let mut waited = pin!(tokio::time::sleep(wait));
        loop {
            let heard = tokio::select! {
                () = &mut waited => return Some(()),
                heard = self.conversation.next() => heard?,
            };
            if heard.is_turn() {
                self.held.push_back(heard);
                return Some(());
            }
            self.answer_alone(heard, why).await;
        }
    }

    async fn answer_alone(&mut self, heard: Box<Heard>, why: &str) {
        self.remember(&heard);
        let mut answer = heard.reflex();
        if heard.is_turn() {
            let message = format!("The agent did not hear that. It cannot be reached: {why}");
            answer.push(TurnError::new(AgentError::AgentOffline, message).into());
        }
        self.conversation.outbox.reply(heard.id, answer).await;
    }

    /// Keeps what the next `session.start` says of the surface up to date.
    fn remember(&mut self, heard: &Heard) {
        let ready = &mut self.conversation.peer.ready;
        if matches!(heard.event, Event::ShellReady { .. }) {
            *ready = Some(Box::new(heard.event.clone().into()));
        }
        if let Some(ready) = ready
            && let Event::ShellReady { spatial_context, .. } = &mut ready.message
        {
            *spatial_context = Some(Box::new((*heard.context).clone()));
        }
    }

    /// Relays until the socket is lost, and fails the turns that it leaves unanswered.
    async fn carry(&mut self, mut socket: Socket<Upgraded>) {
        let outbox = self.conversation.outbox.clone();
        outbox.tell([Action::WorkConnection { connected: true }]).await;
        let ledger = &Ledger::default();
        let (motions, failed) = Motions::new(self.remote.motion.clone(), outbox.clone());
        let motions = &motions;
        let mut answers = Answers { outbox: &outbox, ledger, motions };
        let frames = stream::unfold((&mut *self, failed), |(relay, mut failed)| async move {
            Some((relay.next_frame(ledger, motions, &mut failed).await?, (relay, failed)))
        });
        let ending = socket.pump(&mut answers, pin!(frames)).await;
        motions.cancel();
        tracing::warn!("lost the link to the Entity, and will dial again: {ending}");
        let idle =
            Action::SetAgentState { state: AgentState::Idle.into(), message: None, tool: None };
        outbox.tell([Action::WorkConnection { connected: false }, idle]).await;
        let why = "The link to the agent was lost before it answered. What it did so far stays, \
                   and the message is not sent again.";
        answers.fail_all(&TurnError::new(AgentError::AgentOffline, why)).await;
        socket.close(ending).await;
    }

    async fn next_frame(
        &mut self,
        ledger: &Ledger,
        motions: &Motions,
        failed: &mut mpsc::Receiver<Event>,
    ) -> Option<String> {
        loop {
            let heard = match self.held.pop_front() {
                Some(heard) => heard,
                None => match self.listen(ledger, failed).await? {
                    Ok(heard) => heard,
                    Err(receipt) => return Some(self.event(false, &frame(&receipt)).1),
                },
            };
            if heard.is_stop() {
                motions.cancel();
            }
            self.remember(&heard);
            let outbox = &self.conversation.outbox;
            let has_room = ledger.lock().len() < UNANSWERED;
            if heard.is_turn() && heard.is_overtaken() {
                outbox.reply(heard.id, []).await;
                continue;
            }
            if heard.is_turn() && !has_room {
                let why =
                    format!("{UNANSWERED} messages have no answer yet, so this one was dropped.");
                outbox
                    .reply(heard.id, [TurnError::new(AgentError::BindingError, why).into()])
                    .await;
                continue;
            }
            // A peer that waits for the answer to Stop may hang up as soon as it has one.
            let tracked = has_room && (heard.is_turn() || heard.is_stop() && heard.id.is_some());
            let (id, frame) = self.event(tracked, &heard.json);
            if tracked {
                ledger.lock().push_back(Unanswered {
                    id,
                    reply_to: heard.id,
                    since: Instant::now(),
                });
            } else {
                self.conversation.outbox.reply(heard.id, []).await;
            }
            return Some(frame);
        }
    }

    /// A new id, and the frame that carries the event `json` under it.
    fn event(&mut self, tracked: bool, json: &str) -> (String, String) {
        self.sent += 1;
        let id = format!("{}{:023x}", if tracked { TRACKED } else { '0' }, self.sent);
        let frame = format!(r#"{{"type":"session.event","id":"{id}","event":{json}}}"#);
        (id, frame)
    }

    /// The next event, or else the receipt of a motion that `failed`. Meanwhile, fails the turns
    /// whose answers are overdue.
    async fn listen(
        &mut self,
        ledger: &Ledger,
        failed: &mut mpsc::Receiver<Event>,
    ) -> Option<Result<Box<Heard>, Box<Event>>> {
        let deadline = self.remote.reply_deadline;
        loop {
            let waited = ledger.lock().front().map(|oldest| oldest.since.elapsed());
            let left = waited.map_or(Duration::MAX, |waited| deadline.saturating_sub(waited));
            tokio::select! {
                heard = self.conversation.next() => return heard.map(Ok),
                Some(receipt) = failed.recv() => return Some(Err(receipt.into())),
                () = tokio::time::sleep(left) => {}
            }
            let overdue = ledger.lock().pop_front_if(|turn| turn.since.elapsed() >= deadline);
            if let Some(turn) = overdue {
                let why = "The agent has not answered in time. It may still be working: press Stop \
                           to end that.";
                let error = TurnError::new(AgentError::ApiTimeout, why);
                self.conversation.outbox.reply(turn.reply_to, [error.into()]).await;
            }
        }
    }
}

/// Passes on what the Entity sends.
struct Answers<'a> {
    outbox: &'a Outbox,
    ledger: &'a Ledger,
    motions: &'a Motions,
}

impl Listener for Answers<'_> {
    async fn text(&mut self, text: &str) -> ControlFlow<()> {
        /// The frames that matter here, with their actions unread.
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Frame {
            r#type: String,
            #[serde(default)]
            actions: Vec<Box<RawValue>>,
            reply_to: Option<String>,
            #[serde(default)]
            message: String,
        }

        match serde_json::from_str(text) {
            Ok(Frame { r#type, actions, reply_to, .. }) if r#type == "actions" => {
                self.pass_on(actions, reply_to).await;
            }
            Ok(Frame { r#type, message, .. }) if r#type == "error" => {
                tracing::warn!("the Entity reports an error: {message:.300}");
                self.fail_all(&TurnError::new(AgentError::BindingError, message)).await;
            }
            Ok(_) => {}
            Err(error) => tracing::warn!("ignoring a frame from the Entity: {error}"),
        }
        ControlFlow::Continue(())
    }
}

impl Answers<'_> {
    async fn pass_on(&self, mut actions: Vec<Box<RawValue>>, answers: Option<String>) {
        actions.retain(|action| action.get().starts_with('{') && self.motions.passes(action));
        let Some(id) = answers.filter(|id| id.starts_with(TRACKED)) else {
            return self.outbox.relay(None, actions).await;
        };
        let turn = {
            let mut ledger = self.ledger.lock();
            ledger.iter().position(|turn| turn.id == id).and_then(|at| ledger.remove(at))
        };
        // A turn that is not there has been answered or failed already.
        if let Some(turn) = turn {
            self.outbox.relay(turn.reply_to, actions).await;
        }
    }

    async fn fail_all(&self, error: &TurnError) {
        let turns = std::mem::take(&mut *self.ledger.lock());
        for turn in turns {
            self.outbox.reply(turn.reply_to, [error.clone().into()]).await;
        }
    }
}
