//! The life of a turn: admitted, queued, run, and answered or cancelled.

use std::{
    panic::AssertUnwindSafe,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use futures::{FutureExt, StreamExt, channel::mpsc};
use ngram_protocol::{
    Action, Event,
    wire::{AgentError, AgentState, CancelReason, ContextPhase, ContextStatus, SpatialContext},
};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio_util::sync::CancellationToken;

use crate::{
    Binding, Conversation, Heard, Input, Outbox, Peer, Switchboard, Turn, TurnError,
    conversation::{cancelled, look_at_user},
    turn::{Voice, speak},
};

/// Turns that one conversation may have, the running one included.
const TURNS: usize = 16;
const IMAGE_CHARS: usize = 12_000_000;
/// What is said when there is nothing to say, so that the person knows that the turn is over.
const FILLER: &str = "…";

impl Conversation {
    /// Answers every event until the peer is gone, with `binding` taking the turns.
    pub async fn take_turns<B: Binding + ?Sized>(&mut self, binding: &B) {
        let Self { peer, outbox, events, switchboard } = self;
        let taker = Taker { binding, peer, outbox, switchboard };
        let places = Semaphore::new(TURNS);
        let (queue, jobs) = mpsc::unbounded();
        tokio::select! {
            () = taker.listen(events, &places, queue) => {}
            () = taker.work(jobs) => {}
        }
    }
}

struct Taker<'a, B: ?Sized> {
    binding: &'a B,
    peer: &'a Peer,
    outbox: &'a Outbox,
    switchboard: &'a Switchboard,
}

enum Admission<'a> {
    Answered(Option<String>, Vec<Action>),
    Queued(Box<Job<'a>>),
}

struct Job<'a> {
    task: Task,
    id: Option<String>,
    setting: Setting,
    stopped: CancellationToken,
    place: SemaphorePermit<'a>,
}

/// How things stood when a task arrived.
struct Setting {
    context: Arc<SpatialContext>,
    is_surface: bool,
}

enum Task {
    Answer(Input),
    Compact,
}

impl<B: Binding + ?Sized> Taker<'_, B> {
    /// Answers at once what can be, and queues the rest, as far as there are `places` for it.
    async fn listen<'a>(
        &self,
        events: &mut mpsc::Receiver<Box<Heard>>,
        places: &'a Semaphore,
        queue: mpsc::UnboundedSender<Box<Job<'a>>>,
    ) {
        while let Some(heard) = events.next().await {
            match self.admit(heard, places) {
                Admission::Answered(id, answer) => self.outbox.reply(id, answer).await,
                // The other end lives exactly as long as this one.
                Admission::Queued(job) => drop(queue.unbounded_send(job)),
            }
        }
    }

    fn admit<'a>(&self, heard: Box<Heard>, places: &'a Semaphore) -> Admission<'a> {
        if !heard.is_turn() {
            let mut answer = heard.reflex();
            answer.extend(self.status(&heard));
            return Admission::Answered(heard.id, answer);
        }
        let Heard { event, id, context, stopped, paused, is_surface, .. } = *heard;
        let setting = Setting { context, is_surface };
        let answer = match (task(event), places.try_acquire()) {
            _ if paused => vec![
                Action::InferenceStatus { paused },
                refusal("The agent is paused and did not hear that. Resume it, then say it again."),
            ],
            (Err(answer), _) => answer,
            (_, Err(_)) => vec![refusal(format!(
                "{TURNS} messages already wait for the agent, so this one was dropped. \
                 Wait for an answer, or press Stop."
            ))],
            (Ok(task), Ok(place)) => {
                return Admission::Queued(Box::new(Job { task, id, setting, stopped, place }));
            }
        };
        Admission::Answered(id, answer)
    }

    fn status(&self, heard: &Heard) -> Option<Action> {
        match heard.event {
            Event::InferenceControl { .. } => {
                Some(Action::InferenceStatus { paused: heard.paused })
            }
            Event::ContextStatus => {
                let status = self.binding.context_status(&self.peer.id);
                Some(context_status(status, ContextPhase::Usage))
            }
            _ => None,
        }
    }

    /// Runs queued turns in order. Between them, shows whether the Entity is talking elsewhere.
    async fn work(&self, mut jobs: mpsc::UnboundedReceiver<Box<Job<'_>>>) {
        let mut taken = self.switchboard.floor.taken.subscribe();
        let mut messaging = false;
        loop {
            let job = tokio::select! {
                biased;
                Some(job) = jobs.next() => Some(job),
                _ = taken.wait_for(|taken| *taken != messaging) => None,
            };
            if let Some(job) = job {
                // Boxed, so that an idle conversation does not carry the room for a turn.
                Box::pin(self.see_through(job, &mut jobs)).await;
                messaging = false;
            } else {
                messaging = !messaging;
                self.show(if messaging { AgentState::Messaging } else { AgentState::Idle }).await;
            }
        }
    }

    async fn see_through(
        &self,
        job: Box<Job<'_>>,
        behind: &mut mpsc::UnboundedReceiver<Box<Job<'_>>>,
    ) {
        let Job { task, id, setting, stopped, place } = *job;
        let outcome = tokio::select! {
            biased;
            () = stopped.cancelled() => Err(CancelReason::Stopped),
            outcome = self.run(task, setting) => outcome,
        };
        drop(place);
        // Taken before anything is sent, so that what the person says on seeing it is not lost.
        let timed_out = matches!(outcome, Err(CancelReason::Timeout));
        let dropped: Vec<_> =
            std::iter::from_fn(|| timed_out.then(|| behind.try_recv().ok())?).collect();
        self.show(AgentState::Idle).await;
        for job in dropped {
            self.cancel(job.id, CancelReason::Stopped).await;
        }
        match outcome {
            Ok(answer) => self.outbox.reply(id, answer).await,
            Err(reason) => self.cancel(id, reason).await,
        }
    }

    /// Nothing here waits on the peer while it holds the floor, or one peer could stall the rest.
    async fn run(&self, task: Task, setting: Setting) -> Result<Vec<Action>, CancelReason> {
        self.show(AgentState::Thinking).await;
        let _floor = self.switchboard.floor.take().await;
        let work = AssertUnwindSafe(self.carry_out(task, setting)).catch_unwind();
        match tokio::time::timeout(self.switchboard.turn_deadline, work).await {
            Ok(Ok(answer)) => Ok(answer.unwrap_or_else(|error| vec![error.into()])),
            Ok(Err(_)) => Ok(vec![refusal("The agent crashed in this turn. It can take another.")]),
            Err(_) => Err(CancelReason::Timeout),
        }
    }

    async fn carry_out(
        &self,
        task: Task,
        Setting { context, is_surface }: Setting,
    ) -> Result<Vec<Action>, TurnError> {
        let Task::Answer(input) = task else {
            let status = self.binding.compact(&self.peer.id).await?;
            return Ok(vec![context_status(status, ContextPhase::Unchanged)]);
        };
        let voice = Arc::new(Voice::default());
        let turn = Turn {
            conversation: self.peer.id.clone(),
            input,
            context,
            briefing: self.peer.briefing.clone(),
            outbox: self.outbox.clone(),
            voice: voice.clone(),
            is_surface,
            stalled: AtomicBool::new(false),
        };
        Ok(match self.binding.turn(turn).await.as_deref().map(str::trim) {
            Err(error) => {
                voice.end_stream(None).into_iter().chain([error.clone().into()]).collect()
            }
            Ok("") => match voice.end_stream(None) {
                Some(end) => vec![end],
                None if voice.spoke.load(Ordering::Relaxed) => Vec::new(),
                None => spoken(FILLER),
            },
            Ok(text) => vec![voice.say(text.into()), look_at_user()],
        })
    }

    async fn cancel(&self, id: Option<String>, reason: CancelReason) {
        self.outbox.tell([cancelled(reason)]).await;
        self.outbox.reply(id, []).await;
    }

    fn show(&self, state: AgentState) -> impl Future<Output = ()> + Send {
        let action = Action::SetAgentState { state: state.into(), message: None, tool: None };
        self.outbox.tell([action])
    }
}

/// What the agent is to do about `event`, or else the answer that it gets instead.
fn task(event: Event) -> Result<Task, Vec<Action>> {
    Ok(Task::Answer(match event {
        Event::UserSpeech { attachments: Some(files), .. } if !files.is_empty() => {
            let why = "This agent takes no attachments, so it did not hear that. Put the files \
                       in the workspace and name them instead.";
            return Err(vec![refusal(why)]);
        }
        Event::UserSpeech { text, .. } => match text.trim() {
            "" => return Err(spoken(FILLER)),
            "/compact" => return Ok(Task::Compact),
            _ => Input::Speech(text),
        },
        Event::CameraFrame { image, prompt, .. } if is_image(&image) => {
            Input::View { image, prompt }
        }
        Event::CameraFrame { .. } => {
            return Err(spoken("Sorry, that picture did not reach me. Please share it again."));
        }
        Event::PanelInteraction { panel_id, action, data } => {
            Input::Panel { panel_id, action, data }
        }
        Event::BehaviorPrompt { prompt, .. } => Input::Habit(prompt),
        Event::CompactContext => return Ok(Task::Compact),
        _ => return Err(Vec::new()),
    }))
}

fn is_image(url: &str) -> bool {
    let base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);
    let data = url.strip_prefix("data:image/").and_then(|rest| rest.split_once(";base64,"));
    url.len() <= IMAGE_CHARS
        && data.is_some_and(|(_, data)| !data.is_empty() && data.bytes().all(base64))
}

fn spoken(text: &str) -> Vec<Action> {
    vec![speak(text), look_at_user()]
}

fn refusal(why: impl ToString) -> Action {
    TurnError::new(AgentError::InternalError, why).into()
}

fn context_status(status: Option<ContextStatus>, otherwise: ContextPhase) -> Action {
    Action::ContextStatus(status.unwrap_or_else(|| otherwise.into()))
}
