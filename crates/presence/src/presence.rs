//! Hands each action to the part that it concerns, and lets time pass.

use std::collections::VecDeque;

use ngram_protocol::{
    Action, Receipt,
    wire::{AgentContext, AgentState, Proximity, Vector},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Body, Media, Panels, Performed, Status, User, Voice,
    check::fits,
    cue::Slot,
    limits,
    outcome::{DONE, Handled},
    walking::{Approach, round, rounded},
};

/// The user counts as approaching for this many seconds after a step nearer of this many metres.
const APPROACHING_SECONDS: f64 = 2.0;
const APPROACHING_STEP: f64 = 0.25;

/// Carries out an action, given the serial number for anything that it starts.
type Part = fn(&mut Presence, &Action, u64) -> Handled;

/// All that a viewer needs to show the agent.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct State {
    /// Its body.
    pub body: Body,
    /// What it says.
    pub voice: Voice,
    /// How it is getting on.
    pub status: Status,
    /// What it has put up to be read.
    pub panels: Panels,
    /// What it has opened or is playing.
    pub media: Media,
    /// The last serial number given out.
    pub serial: u64,
}

/// The agent as people meet it.
#[derive(Debug, Clone, Default)]
pub struct Presence {
    pub(crate) state: State,
    pub(crate) user: User,
    pub(crate) watched: bool,
    pub(crate) approach: Option<Approach>,
    pub(crate) events: VecDeque<Performed>,
    /// How much nearer the user's own moves have brought them since they last made a whole step.
    closed: f64,
    /// For how many more seconds the user counts as approaching.
    approaching: f64,
}

impl From<State> for Presence {
    fn from(state: State) -> Self {
        Self { state, ..Self::default() }
    }
}

impl Presence {
    /// What to show.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Says whether anyone can see and hear the agent. At first nobody can.
    pub fn set_watched(&mut self, watched: bool) {
        self.watched = watched;
    }

    /// Moves the user. A pose that is not finite, or is beyond the body's reach, is ignored.
    pub fn set_user(&mut self, user: User) {
        if !(user.position.abs().cmple([limits::REACH; 3].into()).all() && user.gaze.is_finite()) {
            return;
        }
        let before = self.distance();
        self.user = user;
        self.closed += before - self.distance();
        if self.closed.abs() >= APPROACHING_STEP {
            self.approaching = if self.closed > 0.0 { APPROACHING_SECONDS } else { 0.0 };
            self.closed = 0.0;
        }
    }

    /// Carries out an action of the body, voice, status, panels or media. `None` for any other.
    pub fn act(&mut self, action: &Action) -> Option<Receipt> {
        Some(match self.dispatch(action).transpose()? {
            Ok(outcome) => outcome.receipt(self.watched),
            Err(failure) => failure.into(),
        })
    }

    /// Lets `seconds` pass, and says whether more changed than how long cues have played.
    pub fn tick(&mut self, seconds: f64) -> bool {
        let seconds = if seconds.is_finite() { seconds.max(0.0) } else { 0.0 };
        self.approaching = (self.approaching - seconds).max(0.0);
        let State { body, voice, .. } = &mut self.state;
        let ended = body.animation.advance(seconds)
            | body.feeling.advance(seconds)
            | body.highlight.advance(seconds)
            | voice.utterance.advance(seconds);
        ended | self.stride(seconds)
    }

    /// Whether ticks can stop until the next action, performance or move of the user.
    pub fn is_at_rest(&self) -> bool {
        let State { body, voice, .. } = &self.state;
        let cues: [&dyn Slot; _] =
            [&body.animation, &body.feeling, &body.highlight, &voice.utterance];
        body.walk.is_none()
            && self.catching_up().is_none()
            && self.approaching == 0.0
            && !cues.into_iter().any(Slot::is_counting)
    }

    /// The body, for the spatial context.
    pub fn agent_context(&self) -> AgentContext {
        let [x, y, z] = rounded(self.position());
        AgentContext {
            spawned: true,
            visible: true,
            speaking: self.state.voice.utterance.is_some(),
            position: Some(Vector { x, y, z }),
            distance_meters: Some(round(self.distance())),
            animation: Some(self.state.body.activity()),
            scale: Some(1.0),
        }
    }

    /// The level gap between the body and the user, for the spatial context.
    pub fn proximity(&self) -> Proximity {
        Proximity {
            distance_meters: Some(round(self.distance())),
            approaching: self.approaching > 0.0,
        }
    }

    pub(crate) fn next_serial(&mut self) -> u64 {
        self.state.serial = self.state.serial.wrapping_add(1);
        self.state.serial
    }

    fn distance(&self) -> f64 {
        (self.user.position - self.position()).with_y(0.0).length()
    }

    fn dispatch(&mut self, action: &Action) -> Handled {
        let Some(limit) = size_limit(action) else { return Ok(None) };
        fits("The action", action, limit)?;
        if let Action::TurnCancelled { .. } = action {
            self.hush();
            return Ok(Some(DONE));
        }
        let serial = self.state.serial.wrapping_add(1);
        let parts: [Part; _] = [
            Self::travel,
            |it, action, serial| it.state.body.act(action, serial),
            |it, action, serial| it.state.voice.act(action, serial),
            |it, action, serial| it.state.media.act(action, serial),
            |it, action, _| it.state.panels.act(action),
            |it, action, _| Ok(it.state.status.act(action)),
        ];
        let outcome =
            parts.iter().find_map(|part| part(self, action, serial).transpose()).transpose()?;
        if outcome.is_some() {
            self.state.serial = serial;
        }
        Ok(outcome)
    }

    /// Stops whatever the agent was in the middle of.
    fn hush(&mut self) {
        self.halt();
        self.state.voice = Voice { stops: self.state.voice.stops + 1, ..Voice::default() };
        self.state.body.animation = None;
        self.state.status.become_only(AgentState::Idle);
    }
}

/// The most bytes of JSON in an action. `None` if it concerns the world, and so is not measured.
fn size_limit(action: &Action) -> Option<usize> {
    use Action::*;

    match action {
        Speak { .. } | SpeakStreamDelta { .. } | SpeakStreamEnd { .. } => Some(limits::SOUND_BYTES),
        ShowPanel { .. } | UpdateAppPanel { .. } => Some(limits::PANEL_BYTES),
        World(_) | RequestCapture { .. } | DrawLine { .. } => None,
        _ => Some(limits::ACTION_BYTES),
    }
}
