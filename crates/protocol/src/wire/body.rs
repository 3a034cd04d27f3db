//! The vocabulary of the agent's body: where it goes, what it shows, how it sounds.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Open, Vector};

/// Where to walk, as the user sees it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// Back from the user.
    Away,
    /// Straight ahead.
    Forward,
    /// To the left.
    Left,
    /// Anywhere nearby.
    Random,
    /// To the right.
    Right,
    /// Up to the user.
    User,
}

/// Where to walk.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Destination {
    /// A direction.
    Named(Direction),
    /// An offset, of which x and z count.
    Offset(Vector),
}

/// How fast to get there.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Speed {
    /// At a walk.
    #[default]
    Walk,
    /// At a run.
    Fast,
    /// At once.
    Instant,
}

/// Where to look.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Gaze {
    /// At nothing.
    Away,
    /// At the user.
    User,
}

/// What to look at.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum GazeTarget {
    /// The user; any other word releases the gaze.
    Named(Open<Gaze>),
    /// A point in the world.
    Point(Vector),
}

/// A movement of the whole body.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Gesture {
    /// Spins on the floor.
    Breakdancing,
    /// Throws both arms up.
    Celebrate,
    /// Pumps its fists.
    Cheering,
    /// Applauds.
    Clapping,
    /// Types at a keyboard.
    Coding,
    /// Dances.
    Dance,
    /// Staggers.
    DrunkWalk,
    /// Taps at a keypad.
    EnteringCode,
    /// Talks with its hands.
    Explain,
    /// Says hello.
    Greet,
    /// Puts a hand up.
    HandRaising,
    /// Dances to a beat.
    HipHop,
    /// Dances the macarena.
    Macarena,
    /// Shakes its head.
    No,
    /// Agrees.
    Nod,
    /// Points ahead.
    Point,
    /// Does not know.
    Shrug,
    /// Cowers.
    Terrified,
    /// Thumbs a phone.
    Texting,
    /// Holds its chin.
    Thinking,
    /// Shakes its hips.
    Twerking,
    /// Dances the twist.
    TwistDance,
    /// Waves a hand.
    Wave,
}

/// A feeling to show.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Emotion {
    /// Listening closely.
    Attentive,
    /// At ease.
    Calm,
    /// Worried.
    Concerned,
    /// Wanting to know.
    Curious,
    /// Full of energy.
    Excited,
    /// Pleased.
    Happy,
    /// Weighing something.
    Thoughtful,
}

/// How present the agent is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// In conversation.
    Active,
    /// In the background.
    Ambient,
    /// Resting.
    Sleep,
}

/// How the surface's own voice should sound.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct VoiceConfig {
    /// The name of a voice.
    pub voice: Option<String>,
    /// 1 is normal.
    pub speed: Option<f64>,
}

/// The sound of an utterance. Without any, the surface reads the text aloud.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Speech {
    /// Base64 MP3 or WAV.
    pub audio_data: Option<String>,
    /// Where the sound is.
    pub audio_url: Option<String>,
    /// How to read the text.
    pub voice_config: Option<VoiceConfig>,
    /// Mouth shapes over time.
    pub visemes: Option<Vec<[f64; 3]>>,
}

/// Where a generated motion takes the body.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RootTarget {
    /// Straight ahead.
    Forward,
    /// To the left.
    Left,
    /// To the right.
    Right,
    /// Nowhere.
    #[default]
    Stationary,
    /// Towards the user.
    User,
}

/// What a generated motion must do.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct MotionConstraints {
    /// Where it ends.
    pub root_target: Option<Open<RootTarget>>,
    /// Points that it passes.
    pub waypoints: Option<Vec<Vector>>,
}

/// The kind of file that holds an animation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ClipFormat {
    /// FBX.
    Fbx,
    /// Binary glTF.
    Glb,
    /// JSON glTF.
    Gltf,
}
