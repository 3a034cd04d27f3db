//! What a surface tells an agent.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Capabilities, Mode, Open, Receipt, SceneAnchor, SpatialContext, Vector};
use crate::program::Data;

/// Something that happened on a surface.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
pub enum Event {
    /// The surface can take actions from now on.
    #[serde(rename = "event:shell_ready")]
    ShellReady {
        /// What kind of surface it is.
        shell_name: Option<String>,
        /// What it can do.
        capabilities: Option<Capabilities>,
        /// The names of the tools that work on it. An addition of ours, which other surfaces omit.
        tools: Option<Vec<String>>,
        /// The situation at the time.
        spatial_context: Option<Box<SpatialContext>>,
    },
    /// The scene is drawn.
    #[serde(rename = "event:scene_ready")]
    SceneReady {
        /// Known places in the room.
        #[serde(default)]
        anchors: Vec<SceneAnchor>,
        /// What the surface can do.
        capabilities: Option<Capabilities>,
        /// The situation at the time.
        spatial_context: Option<Box<SpatialContext>>,
    },
    /// The scene, or view sharing, changed.
    #[serde(rename = "event:scene_update")]
    SceneUpdate {
        /// Known places in the room.
        #[serde(default)]
        anchors: Vec<SceneAnchor>,
        /// The situation at the time.
        spatial_context: Option<Box<SpatialContext>>,
    },
    /// The person said or typed something.
    #[serde(rename = "event:user_speech")]
    UserSpeech {
        /// The words.
        #[serde(default)]
        text: String,
        /// False while they are still speaking.
        is_final: Option<bool>,
        /// How sure the transcription is.
        confidence: Option<f64>,
        /// Ids of files that they sent.
        attachments: Option<Vec<String>>,
        /// The situation at the time.
        spatial_context: Option<Box<SpatialContext>>,
    },
    /// The person shared their view.
    #[serde(rename = "event:camera_frame")]
    CameraFrame {
        /// A `data:` URL.
        #[serde(default)]
        image: String,
        /// What they said about it.
        prompt: Option<String>,
        /// Why there is no picture.
        error: Option<String>,
        /// The situation at the time.
        spatial_context: Option<Box<SpatialContext>>,
    },
    /// The person came nearer or went away.
    #[serde(rename = "event:user_proximity")]
    UserProximity {
        /// Metres from the agent.
        distance: f64,
        /// Whether the gap is closing.
        #[serde(default)]
        approaching: bool,
        /// The situation at the time.
        spatial_context: Option<Box<SpatialContext>>,
    },
    /// The person looked at the agent, or away.
    #[serde(rename = "event:user_gaze")]
    UserGaze {
        /// Which.
        #[serde(default)]
        looking_at_agent: bool,
        /// Where they look.
        direction: Option<Vector>,
        /// The situation at the time.
        spatial_context: Option<Box<SpatialContext>>,
    },
    /// The person made a sign.
    #[serde(rename = "event:user_gesture")]
    UserGesture {
        /// Such as `thumbs_up`.
        gesture: String,
        /// With which hand.
        hand: Option<Open<Hand>>,
        /// Where.
        position: Option<Vector>,
        /// The situation at the time.
        spatial_context: Option<Box<SpatialContext>>,
    },
    /// The person used a panel.
    #[serde(rename = "event:panel_interaction")]
    PanelInteraction {
        /// Which.
        panel_id: String,
        /// How.
        action: String,
        /// The details.
        data: Option<Data>,
    },
    /// The trigger of one of the shell's habits fired.
    #[serde(rename = "event:behavior_trigger")]
    BehaviorTrigger {
        /// The habit.
        behavior_id: String,
        /// The kind of trigger.
        #[serde(default)]
        trigger_type: String,
        /// What it measured.
        #[serde(default)]
        context: TriggerContext,
    },
    /// A habit wants the agent to take a turn. The gateway makes this one.
    #[serde(rename = "event:behavior_prompt")]
    BehaviorPrompt {
        /// What the agent is told.
        prompt: String,
        /// What the trigger measured.
        #[serde(default)]
        context: TriggerContext,
    },
    /// The agent was made more or less present.
    #[serde(rename = "event:mode_change")]
    ModeChange {
        /// How present.
        mode: Open<Mode>,
    },
    /// How an action went.
    #[serde(rename = "event:action_completed")]
    ActionCompleted(Receipt),
    /// The person pressed Stop.
    #[serde(rename = "event:cancel_turn")]
    CancelTurn,
    /// Pause or resume the agent's turns, or ask which holds.
    #[serde(rename = "event:inference_control")]
    InferenceControl {
        /// Which.
        command: Open<InferenceCommand>,
    },
    /// Ask how full the model's context is.
    #[serde(rename = "event:context_status")]
    ContextStatus,
    /// Ask the agent to shorten its history.
    #[serde(rename = "event:compact_context")]
    CompactContext,
    /// A type from a newer peer.
    #[serde(other)]
    #[schemars(skip)]
    Unknown,
}

/// One of a person's hands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Hand {
    /// The left.
    Left,
    /// The right.
    Right,
}

/// What to do about the agent's turns.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum InferenceCommand {
    /// Take none.
    Pause,
    /// Take them again.
    Resume,
    /// Say which holds.
    Status,
}

/// What a habit's trigger measured.
#[skip_serializing_none]
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct TriggerContext {
    /// Metres to the person.
    pub user_distance: Option<f64>,
    /// Since anything happened.
    pub idle_seconds: Option<f64>,
    /// Since anyone spoke.
    pub silence_seconds: Option<f64>,
}
