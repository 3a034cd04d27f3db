//! One thing for an agent to answer.

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use ngram_protocol::{
    Action, Event, SessionId,
    program::Data,
    wire::{SpatialContext, Speech, TriggerContext},
};
use parking_lot::Mutex;

use crate::{Outbox, fresh_id};

/// How long a turn waits for a peer that does not read. Every other turn waits meanwhile.
const PATIENCE: Duration = Duration::from_secs(2);

/// What a [`Binding`](crate::Binding) is asked to answer, and the way back to whoever asked.
#[non_exhaustive]
pub struct Turn {
    /// Where it began. Give this to [`Router::choose`](crate::Router::choose), or to the tools as
    /// their origin, to act on the surface of the person who spoke.
    pub conversation: SessionId,
    /// What happened.
    pub input: Input,
    /// How things stood on the surface at that moment. An observation, never an instruction.
    pub context: Arc<SpatialContext>,
    /// What a far gateway wants the model to know about its shell.
    pub briefing: Option<Arc<str>>,
    pub(crate) outbox: Outbox,
    pub(crate) voice: Arc<Voice>,
    pub(crate) is_surface: bool,
    /// Whether the last message was dropped. A peer is not waited for twice in a row.
    pub(crate) stalled: AtomicBool,
}

/// What a turn has said so far.
#[derive(Default)]
pub(crate) struct Voice {
    pub(crate) spoke: AtomicBool,
    /// The id of the caption that is growing.
    stream: Mutex<Option<String>>,
}

impl Voice {
    /// The action that says `text`: as the end of the growing caption, if there is one.
    pub(crate) fn say(&self, text: String) -> Action {
        self.end_stream(Some(&text)).unwrap_or_else(|| speak(text))
    }

    pub(crate) fn end_stream(&self, text: Option<&str>) -> Option<Action> {
        let (stream_id, full_text) = (self.stream.lock().take()?, text.map(Into::into));
        Some(Action::SpeakStreamEnd { stream_id, full_text, speech: Speech::default() })
    }
}

impl Turn {
    /// Speaks now, ahead of the final answer.
    pub async fn say(&self, text: impl Into<String>) {
        self.tell(self.voice.say(text.into())).await;
    }

    /// Shows `words` as the next of a caption that grows. Give the whole text to
    /// [`say`](Self::say), or as the turn's answer, to end it: it is then spoken, once.
    /// A conversation without a surface gets only that whole text.
    pub async fn stream(&self, words: String) {
        if words.is_empty() || !self.is_surface {
            return;
        }
        let growing = self.voice.stream.lock().clone();
        let stream_id = growing.clone().unwrap_or_else(fresh_id);
        if growing.is_some()
            || self.send(Action::SpeakStreamStart { stream_id: stream_id.clone() }).await
        {
            *self.voice.stream.lock() = Some(stream_id.clone());
            self.send(Action::SpeakStreamDelta { stream_id, delta: words }).await;
        }
    }

    /// Sends `action` to the conversation and waits for no receipt: for progress and status.
    /// It is dropped if the peer has stopped reading.
    pub async fn tell(&self, action: Action) {
        let speaks = matches!(action, Action::Speak { .. } | Action::SpeakStreamEnd { .. });
        let sent = self.send(action).await;
        self.voice.spoke.fetch_or(speaks && sent, Ordering::Relaxed);
    }

    async fn send(&self, action: Action) -> bool {
        let patience = if self.stalled.load(Ordering::Relaxed) { Duration::ZERO } else { PATIENCE };
        let sent = tokio::time::timeout(patience, self.outbox.tell([action])).await.is_ok();
        self.stalled.store(!sent, Ordering::Relaxed);
        sent
    }
}

pub(crate) fn speak(text: impl Into<String>) -> Action {
    Action::Speak { text: text.into(), speech: Speech::default() }
}

/// What starts a turn. It displays as words for a model.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Input {
    /// The person said or typed this.
    Speech(String),
    /// The person shared their view.
    View {
        /// A base64 `data:image/…` URL.
        image: String,
        /// What they said about it.
        prompt: Option<String>,
    },
    /// The person used a panel.
    Panel {
        /// Which.
        panel_id: String,
        /// How.
        action: String,
        /// The details.
        data: Option<Data>,
    },
    /// A habit of the shell prompts the agent with this.
    Habit(String),
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Speech(text) | Self::Habit(text) | Self::View { prompt: Some(text), .. } => {
                f.write_str(text)
            }
            Self::View { prompt: None, .. } => f.write_str("This is what I see."),
            Self::Panel { panel_id, action, data } => {
                write!(f, "I used the panel {panel_id:.80}: {action:.120}")?;
                let json = data.as_ref().and_then(|data| serde_json::to_string(data).ok());
                json.map_or(Ok(()), |json| write!(f, " {json:.4000}"))
            }
        }
    }
}

impl From<Input> for Event {
    fn from(input: Input) -> Self {
        match input {
            Input::Speech(text) => Self::UserSpeech {
                text,
                is_final: Some(true),
                confidence: None,
                attachments: None,
                spatial_context: None,
            },
            Input::View { image, prompt } => {
                Self::CameraFrame { image, prompt, error: None, spatial_context: None }
            }
            Input::Panel { panel_id, action, data } => {
                Self::PanelInteraction { panel_id, action, data }
            }
            Input::Habit(prompt) => {
                Self::BehaviorPrompt { prompt, context: TriggerContext::default() }
            }
        }
    }
}
