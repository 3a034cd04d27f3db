//! What the conversations of one Entity share: its binding, its turn and its Stop.

use std::{
    mem,
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use futures::{FutureExt, StreamExt, future::BoxFuture};
use ngram_protocol::{
    Action, Event,
    wire::{AgentError, CancelReason},
};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::{
    Binding, Deliveries, Line, Outgoing, Peer, Router, TurnError, binding::Unbound, line::Standing,
};

/// How long Stop waits for the embedder's hook. The hook itself runs to its end.
const HOOK_WAIT: Duration = Duration::from_secs(10);

type Hook = dyn Fn() -> BoxFuture<'static, ()> + Send + Sync;

/// Joins peers to one Entity. Every transport goes through it, so turns and Stop work alike on all.
///
/// Clones share the turn, the pause and Stop.
#[derive(Clone)]
pub struct Switchboard {
    pub(crate) router: Router,
    pub(crate) binding: Arc<dyn Binding>,
    is_bound: bool,
    pub(crate) briefing: Option<Arc<str>>,
    pub(crate) turn_deadline: Duration,
    on_stop: Option<Arc<Hook>>,
    pub(crate) floor: Arc<Floor>,
}

/// The right to take a turn, which one conversation holds at a time.
#[derive(Default)]
pub(crate) struct Floor {
    holder: tokio::sync::Mutex<()>,
    pub(crate) taken: watch::Sender<bool>,
    pub(crate) paused: AtomicBool,
    pub(crate) next_stop: Mutex<CancellationToken>,
}

impl Floor {
    /// Waits for the floor, and holds it until the result is dropped.
    pub(crate) async fn take(&self) -> impl Send {
        struct Taken<'a>(&'a watch::Sender<bool>);

        impl Drop for Taken<'_> {
            fn drop(&mut self) {
                self.0.send_replace(false);
            }
        }

        let holder = self.holder.lock().await;
        self.taken.send_replace(true);
        (Taken(&self.taken), holder)
    }
}

impl Switchboard {
    /// For an Entity whose surfaces go into `router`. It has no binding yet.
    pub fn new(router: Router) -> Self {
        Self {
            router,
            binding: Arc::new(Unbound),
            is_bound: false,
            briefing: None,
            turn_deadline: Duration::from_secs(120),
            on_stop: None,
            floor: Arc::default(),
        }
    }

    /// Who answers. Without a binding, speech gets an error and everything else works.
    #[must_use]
    pub fn binding(self, binding: Arc<dyn Binding>) -> Self {
        Self { binding, is_bound: true, ..self }
    }

    /// Whether it was given a binding, so that someone answers.
    pub fn is_bound(&self) -> bool {
        self.is_bound
    }

    /// What the binding is told of the shell, in conversations whose peer says nothing of it.
    #[must_use]
    pub fn briefing(self, briefing: &str) -> Self {
        Self { briefing: Some(briefing.into()), ..self }
    }

    /// How long a turn may run, tools included. Two minutes by default.
    #[must_use]
    pub fn turn_deadline(self, turn_deadline: Duration) -> Self {
        Self { turn_deadline, ..self }
    }

    /// Runs `hook` on every Stop, to end work that no turn owns.
    #[must_use]
    pub fn on_stop<F>(self, hook: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = ()> + Send + 'static,
    {
        Self { on_stop: Some(Arc::new(move || hook().boxed())), ..self }
    }

    /// Begins a conversation, which lasts until either half is dropped. Needs a Tokio runtime.
    pub fn open(&self, peer: Peer) -> (Line, Deliveries) {
        Line::open(self.clone(), peer, Standing::Caller)
    }

    /// Holds a conversation of one event, and returns its final answer. It creates no session.
    pub async fn ask(&self, peer: Peer, event: Event) -> Result<Vec<Outgoing>, TurnError> {
        self.converse(peer, event, drop).await
    }

    /// Like [`ask`](Self::ask), for the words of the answer. `listener` gets all other actions as
    /// they come. A turn that fails or is cancelled gives an error.
    pub async fn hear_out(
        &self,
        peer: Peer,
        event: Event,
        listener: &(dyn Fn(Action) + Send + Sync),
    ) -> Result<String, TurnError> {
        let read = |actions: Vec<Outgoing>| actions.into_iter().flat_map(Outgoing::read);
        let mut cancelled = None;
        let answer = self.converse(peer, event, |news| {
            for action in read(news) {
                if let Action::TurnCancelled { reason } = &action.message {
                    cancelled = Some(*reason == Some(CancelReason::Timeout.into()));
                }
                listener(action.message);
            }
        });
        let mut said = Vec::new();
        for action in read(answer.await?) {
            match action.message {
                Action::Speak { text, .. } => said.push(text),
                Action::Error { message, .. } => {
                    return Err(TurnError::new(AgentError::BindingError, message));
                }
                other => listener(other),
            }
        }
        match cancelled.filter(|_| said.is_empty()) {
            Some(timed_out) => {
                let how = if timed_out { "ran out of time" } else { "was stopped" };
                let why = format!("The turn {how} before its answer. What it did stays.");
                Err(TurnError::new(AgentError::BindingError, why))
            }
            None => Ok(said.join("\n")),
        }
    }

    async fn converse(
        &self,
        peer: Peer,
        event: Event,
        mut meanwhile: impl FnMut(Vec<Outgoing>),
    ) -> Result<Vec<Outgoing>, TurnError> {
        let (mut line, mut deliveries) = self.open(peer);
        line.hear(&serde_json::to_string(&event)?, Some(String::new())).await;
        while let Some(delivery) = deliveries.next().await {
            if delivery.reply_to.is_some() {
                return Ok(delivery.actions);
            }
            meanwhile(delivery.actions);
        }
        Err(TurnError::new(AgentError::BindingError, "The agent left without an answer."))
    }

    /// Drops every running and queued turn, ends every wait for a receipt, and runs the hook.
    /// Finished work stays, and later turns run as usual.
    pub async fn stop(&self) {
        // Turns first: one that woke to a cancelled call would go on to its next.
        mem::take(&mut *self.floor.next_stop.lock()).cancel();
        self.router.cancel_pending();
        if let Some(hook) = &self.on_stop {
            // On a task of its own, so that it ends even if the peer that said Stop hangs up.
            let _ = tokio::time::timeout(HOOK_WAIT, tokio::spawn(hook())).await;
        }
    }
}
