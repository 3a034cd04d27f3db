//! The one conversation that everyone at the stage has with the agent. It belongs to no page, so a
//! reload does not end a turn.

use std::sync::Arc;

use async_trait::async_trait;
use ngram_protocol::{Action, Envelope, Event, Receipt, wire::Failure};
use ngram_session::{Description, Input, LinkLost, Peer, Seat, Surface, Switchboard};
use ngram_stage::{Picture, Stage};

use crate::{Journal, wire::Happening};

pub(crate) struct Talk {
    seat: Seat,
    stage: Arc<Stage>,
    journal: Journal,
    pub(crate) is_heard: bool,
}

impl Talk {
    pub(crate) fn begin(
        switchboard: &Switchboard,
        peer: Peer,
        stage: Arc<Stage>,
        journal: Journal,
    ) -> Self {
        let surface = Arc::new(Minuted { stage: stage.clone(), journal: journal.clone() });
        Self {
            seat: Seat::take(switchboard, peer, surface),
            stage,
            journal,
            is_heard: switchboard.is_bound(),
        }
    }

    pub(crate) async fn tell(&self, event: &Event) {
        if let Event::UserSpeech { text, .. } = event {
            self.journal.add_words(text, |text| Happening::Person { text });
        }
        self.seat.tell(event).await;
    }

    /// A model gets the view as a turn. An agent that only calls tools gets it when it next asks.
    pub(crate) async fn share(
        &self,
        picture: Picture,
        prompt: Option<String>,
    ) -> Result<(), Failure> {
        let jpeg = picture.jpeg()?;
        let id = self
            .journal
            .add_words(prompt.as_deref().unwrap_or_default(), |text| Happening::Person { text });
        self.journal.attach(id, "The view that was shared", jpeg);
        if self.is_heard {
            self.seat.tell(&Input::View { image: picture.url, prompt }.into()).await;
        } else {
            self.stage.offer(picture).await;
        }
        Ok(())
    }
}

/// The stage, with what the agent says on it written down.
struct Minuted {
    stage: Arc<Stage>,
    journal: Journal,
}

#[async_trait]
impl Surface for Minuted {
    async fn perform(&self, action: Envelope<Action>) -> Result<Receipt, LinkLost> {
        match &action.message {
            Action::Speak { text, .. } | Action::SpeakStreamEnd { full_text: Some(text), .. } => {
                self.journal.add_words(text, |text| Happening::Agent { text });
            }
            Action::Error { message, .. } => {
                self.journal.add_words(message, |text| Happening::Fault { text });
            }
            _ => {}
        }
        self.stage.perform(action).await
    }

    fn describe(&self) -> Description {
        self.stage.describe()
    }
}
