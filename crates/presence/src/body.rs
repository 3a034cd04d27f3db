//! Where the body is, and what it shows.

use glam::DVec3;
use ngram_protocol::{
    Action,
    value::{AssetUrl, Color},
    wire::{
        ClipFormat, Emotion, Failure, FailureCode, Gaze, GazeTarget, Gesture, Mode, Open, Vector,
    },
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Cue,
    check::{known, parsed, refusal, within},
    limits,
    outcome::{DONE, Handled, Outcome},
};

const EMOTE_INTENSITY: f64 = 0.7;
const EMOTE_SECONDS: f64 = 6.0;
const HIGHLIGHT_SECONDS: f64 = 3.0;
/// A clip's length is in its file, so this is only how long a late viewer still starts it.
const CLIP_SECONDS: f64 = 30.0;
/// The longest that a caller can make anything last.
const LONGEST_SECONDS: f64 = 600.0;

/// The agent's body.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Body {
    /// Where its feet are.
    pub position: [f64; 3],
    /// Which way it faces, in radians about Y: 0 is +Z.
    pub heading: f64,
    /// Where it is going.
    pub walk: Option<Walk>,
    /// The distance within which it keeps to the user.
    pub following: Option<f64>,
    /// Where it looks.
    pub look: Option<Look>,
    /// What it plays.
    pub animation: Option<Cue<Animation>>,
    /// What its face shows.
    pub feeling: Option<Cue<Feeling>>,
    /// What it draws attention to.
    pub highlight: Option<Cue<Highlight>>,
    /// How present it is.
    pub mode: Mode,
}

impl Default for Body {
    fn default() -> Self {
        Self {
            position: [0.0; 3],
            heading: 0.0,
            walk: None,
            following: None,
            look: None,
            animation: None,
            feeling: None,
            highlight: None,
            mode: Mode::Active,
        }
    }
}

/// A straight, level walk.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Walk {
    /// Where it ends.
    pub to: [f64; 3],
    /// Metres a second.
    pub speed: f64,
}

/// A turn of the head.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Look {
    /// A point in the world. Without one, the user's eyes.
    pub at: Option<[f64; 3]>,
    /// How far the head turns, from 0 to 1.
    pub weight: f64,
}

/// A movement of the whole body.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Animation {
    /// One that the body has.
    Gesture {
        /// A built-in gesture, or the name of one of the body's own clips.
        name: Open<Gesture>,
    },
    /// One from a file.
    Clip {
        /// What to call it.
        name: String,
        /// Where the file is.
        url: AssetUrl,
        /// What kind of file.
        format: ClipFormat,
    },
}

/// An expression.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Feeling {
    /// Which.
    pub emotion: Emotion,
    /// From 0 to 1.
    pub intensity: f64,
}

/// A mark on something.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Highlight {
    /// Its id.
    pub target: String,
    /// The colour of the mark.
    pub color: Option<Color>,
}

impl Body {
    /// Carries out the actions that leave it where it stands.
    pub(crate) fn act(&mut self, action: &Action, serial: u64) -> Handled {
        Ok(Some(match action {
            Action::LookAt { target, weight } => {
                let weight = within("weight", weight.unwrap_or(1.0), 0.0..=1.0)?;
                self.look = match target {
                    GazeTarget::Named(Open::Known(Gaze::User)) => Some(Look { at: None, weight }),
                    GazeTarget::Named(_) => None,
                    GazeTarget::Point(at) => {
                        Some(Look { at: Some(point("target", at)?.into()), weight })
                    }
                };
                DONE
            }
            Action::Gesture { gesture } => {
                let animation = Animation::Gesture { name: gesture.clone() };
                self.animation = Some(Cue::new(animation, serial, Some(seconds(gesture))));
                Outcome::Played
            }
            Action::PlayMotionClip { clip_url, format, name, r#loop, .. } => {
                let clip = Animation::Clip {
                    name: name.clone().unwrap_or_else(|| "clip".into()),
                    url: parsed("clipUrl", clip_url)?,
                    format: known("format", format)?,
                };
                let seconds = (*r#loop != Some(true)).then_some(CLIP_SECONDS);
                self.animation = Some(Cue::new(clip, serial, seconds));
                Outcome::Played
            }
            Action::GenerateMotion { .. } => {
                let reason = "No motion provider is set up. Set NGRAM_AR_MOTION_PROVIDER_URL to one \
                              and start again, or use ar_gesture.";
                return Err(refusal(FailureCode::Unavailable, reason));
            }
            Action::Emote { emotion, intensity, duration } => {
                let feeling = Feeling {
                    emotion: known("emotion", emotion)?,
                    intensity: within(
                        "intensity",
                        intensity.unwrap_or(EMOTE_INTENSITY),
                        0.0..=1.0,
                    )?,
                };
                let millis = duration.map_or(1e3 * EMOTE_SECONDS, |millis| millis.0 as f64);
                let seconds = within("duration", millis, 0.0..=1e3 * LONGEST_SECONDS)? / 1e3;
                self.feeling = Some(Cue::new(feeling, serial, Some(seconds)));
                Outcome::Played
            }
            Action::Highlight { target, color, duration } => {
                let color = color.as_deref().map(|color| parsed("color", color)).transpose()?;
                let seconds = duration.unwrap_or(HIGHLIGHT_SECONDS);
                let seconds = within("duration", seconds, 0.0..=LONGEST_SECONDS)?;
                let highlight = Highlight { target: target.clone(), color };
                self.highlight = Some(Cue::new(highlight, serial, Some(seconds)));
                Outcome::Played
            }
            Action::SetMode { mode } => {
                self.mode = known("mode", mode)?;
                DONE
            }
            _ => return Ok(None),
        }))
    }

    /// Turns to a point, unless that is straight above or below.
    pub(crate) fn face(&mut self, point: DVec3) {
        if let Some(way) = (point - DVec3::from(self.position)).with_y(0.0).try_normalize() {
            self.heading = way.x.atan2(way.z);
        }
    }

    /// A word for what it is doing.
    pub(crate) fn activity(&self) -> String {
        match self.animation.as_ref().map(|cue| &cue.what) {
            _ if self.walk.is_some() => "walk".into(),
            Some(Animation::Clip { name, .. }) => name.clone(),
            Some(Animation::Gesture { name }) => {
                serde_json::json!(name).as_str().unwrap_or_default().into()
            }
            None => "idle".into(),
        }
    }
}

/// A point that the body can reach.
pub(crate) fn point(field: &str, &Vector { x, y, z }: &Vector) -> Result<DVec3, Failure> {
    let axis = |value| within(field, value, -limits::REACH..=limits::REACH);
    Ok(DVec3::new(axis(x)?, axis(y)?, axis(z)?))
}

fn seconds(gesture: &Open<Gesture>) -> f64 {
    use Gesture::*;

    match gesture {
        Open::Known(Nod | No | Shrug) => 1.6,
        Open::Known(Greet | HandRaising | Point | Wave) => 2.4,
        Open::Known(Celebrate | Cheering | Clapping | Terrified) => 3.0,
        Open::Known(Coding | EnteringCode | Explain | Texting | Thinking) | Open::Other(_) => 4.0,
        Open::Known(
            Breakdancing | Dance | DrunkWalk | HipHop | Macarena | Twerking | TwistDance,
        ) => 6.0,
    }
}
