//! What the agent is saying.

use std::sync::Arc;

use ngram_protocol::{
    Action,
    value::AssetUrl,
    wire::{Failure, FailureCode, Speech},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Cue,
    check::{at_most, parsed, refusal},
    limits,
    outcome::{DONE, Handled, Outcome},
};

/// An unhurried voice, in bytes of UTF-8 so that scripts with denser characters take longer.
const BYTES_A_SECOND: f64 = 14.0;
/// How long a caption outlasts its words.
const LINGER_SECONDS: f64 = 1.5;

/// The agent's voice.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Voice {
    /// What it is saying, for about as long as that takes to read aloud.
    pub utterance: Option<Cue<Utterance>>,
    /// Words that are still arriving.
    pub caption: Option<Caption>,
    /// How many times it has been stopped. A real voice can outlast its estimate, and ends at this.
    pub stops: u64,
}

/// Something said.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Utterance {
    /// The words.
    pub text: String,
    /// Their sound.
    pub sound: Arc<Speech>,
}

/// A caption that grows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Caption {
    /// The stream that adds to it.
    pub stream_id: String,
    /// The words so far.
    pub text: String,
}

impl Voice {
    pub(crate) fn act(&mut self, action: &Action, serial: u64) -> Handled {
        Ok(Some(match action {
            Action::Speak { text, speech } => self.say(text, speech, serial)?,
            Action::SpeakStreamStart { stream_id } => {
                self.caption = Some(Caption { stream_id: stream_id.clone(), text: String::new() });
                DONE
            }
            Action::SpeakStreamDelta { stream_id, delta } => {
                let Caption { text, .. } = self.stream(stream_id)?;
                at_most("The speech", text.len() + delta.len(), limits::SPEECH_BYTES)?;
                text.push_str(delta);
                Outcome::Played
            }
            Action::SpeakStreamEnd { stream_id, full_text, speech } => {
                let joined = &self.stream(stream_id)?.text;
                let text = full_text.as_ref().filter(|it| !it.is_empty()).unwrap_or(joined).clone();
                let outcome = self.say(&text, speech, serial)?;
                self.caption = None;
                outcome
            }
            _ => return Ok(None),
        }))
    }

    fn say(&mut self, text: &str, sound: &Speech, serial: u64) -> Result<Outcome, Failure> {
        at_most("The speech", text.len(), limits::SPEECH_BYTES)?;
        if let Some(url) = sound.audio_url.as_deref().filter(|url| !url.is_empty()) {
            parsed::<AssetUrl>("audioUrl", url)?;
        }
        let seconds = text.len() as f64 / BYTES_A_SECOND + LINGER_SECONDS;
        let utterance = Utterance { text: text.into(), sound: sound.clone().into() };
        self.utterance = Some(Cue::new(utterance, serial, Some(seconds)));
        Ok(Outcome::Played)
    }

    fn stream(&mut self, id: &str) -> Result<&mut Caption, Failure> {
        self.caption.as_mut().filter(|caption| caption.stream_id == id).ok_or_else(|| {
            refusal(FailureCode::NotFound, "That stream has ended, or never began.").at("streamId")
        })
    }
}
