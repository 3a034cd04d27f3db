//! Moving and speaking.

use ngram_protocol::{
    value::{Fraction, NonBlank, Number},
    wire::{Direction, Emotion, Gaze, Gesture, RootTarget},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Walk your avatar somewhere. Returns when the walk starts, not when it ends.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct MoveTo {
    /// As the user sees it.
    pub target: Direction,
    /// How fast.
    #[schemars(extend("x-terse" = true))]
    #[serde(default)]
    pub speed: Pace,
}

/// How fast to walk.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Pace {
    /// At a run.
    Fast,
    /// At a walk.
    #[default]
    Walk,
}

/// Play a gesture or a dance with your avatar.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct PlayGesture {
    /// Which.
    #[schemars(extend("x-terse" = true))]
    pub gesture: Gesture,
}

/// Show a feeling with your avatar's face and posture.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct Emote {
    /// The feeling.
    #[schemars(extend("x-terse" = true))]
    pub emotion: Emotion,
    /// How strongly.
    #[serde(default = "noticeable")]
    pub intensity: Fraction,
}

fn noticeable() -> Fraction {
    Number::clamped(0.6)
}

/// Turn your avatar's gaze to the user, or away.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct LookAt {
    /// Where.
    #[schemars(extend("x-terse" = true))]
    pub target: Gaze,
}

/// Stop your avatar and stand at ease.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct GoIdle {}

/// Say something aloud, with a caption, while you keep working. Your final reply needs no call.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct Speak {
    /// The words.
    #[schemars(extend("x-terse" = true))]
    pub text: NonBlank<100_000>,
}

/// Have a motion service invent a movement for your avatar. Slow, and fails if none is set up:
/// prefer ar_gesture.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct GenerateMotion {
    /// The movement, in words.
    #[schemars(extend("x-terse" = true))]
    pub prompt: NonBlank<1000>,
    /// How long.
    #[serde(default = "a_few_seconds")]
    pub duration_seconds: Number<5, 300, 10>,
    /// Where it takes you.
    #[serde(default)]
    pub root_target: RootTarget,
    /// Repeat it.
    #[schemars(extend("x-terse" = true))]
    #[serde(default)]
    pub r#loop: bool,
}

fn a_few_seconds() -> Number<5, 300, 10> {
    Number::clamped(4.0)
}
