//! The ways in which a person says Stop.

use ngram_protocol::{
    Event,
    wire::{InferenceCommand, Open},
};

/// Whether `event` cancels active work.
pub(crate) fn is_stop(event: &Event) -> bool {
    match event {
        Event::CancelTurn => true,
        Event::InferenceControl { command } => *command == Open::Known(InferenceCommand::Pause),
        Event::UserSpeech { text, is_final, .. } => {
            *is_final != Some(false) && is_stop_phrase(text)
        }
        _ => false,
    }
}

/// Whether `text` says to stop and nothing else, as "Okay, cancel now!" does and "stop dancing"
/// does not.
pub fn is_stop_phrase(text: &str) -> bool {
    let mut words = text
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .skip_while(|word| matches!(&**word, "ok" | "okay" | "please"));
    let mut stopped = false;
    while let Some(word) = words.next() {
        let fits = match &*word {
            "stop" => true,
            "cancel" => !stopped,
            "now" | "please" => stopped,
            "end" => {
                let next = words.next();
                let noun = if next.as_deref() == Some("the") { words.next() } else { next };
                noun.as_deref() == Some("turn")
            }
            _ => false,
        };
        if !fits {
            return false;
        }
        stopped = true;
    }
    stopped
}
