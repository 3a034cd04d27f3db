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

use crate::Outbox;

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
    pub(crate) spoke: Arc<AtomicBool>,
    /// Whether the last message was dropped. A peer is not waited for twice in a row.
    pub(crate) stalled: AtomicBool,
}

impl Turn {
    /// Speaks now, ahead of the final answer.
    pub async fn say(&self, text: impl Into<String>) {
        self.tell(speak(text)).await;
    }

    /// Sends `action` to the conversation and waits for no receipt: for progress and status.
    /// It is dropped if the peer has stopped reading.
    pub async fn tell(&self, action: Action) {
        let speaks = matches!(action, Action::Speak { .. } | Action::SpeakStreamEnd { .. });
        let patience = if self.stalled.load(Ordering::Relaxed) { Duration::ZERO } else { PATIENCE };
        let sent = tokio::time::timeout(patience, self.outbox.tell([action])).await.is_ok();
        self.stalled.store(!sent, Ordering::Relaxed);
        self.spoke.fetch_or(speaks && sent, Ordering::Relaxed);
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
