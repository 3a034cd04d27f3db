//! What a surface reports about itself, its user and its scene.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Hand, Millis, Open, Vector};

/// A snapshot of the situation. A surface sends the parts that it knows.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct SpatialContext {
    /// `1.0`.
    pub version: Option<String>,
    /// When it was taken.
    pub observed_at: Option<Millis>,
    /// The device.
    pub surface: Option<SurfaceContext>,
    /// The person.
    pub user: Option<UserContext>,
    /// The agent's body.
    pub agent: Option<AgentContext>,
    /// The gap between the two.
    pub proximity: Option<Proximity>,
    /// What is around them.
    pub scene: Option<SceneContext>,
    /// True if the snapshot was too large to keep.
    pub truncated: Option<bool>,
}

/// How a person sees the scene.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DisplayMode {
    /// On a screen.
    Desktop,
    /// Over the room.
    Ar,
    /// In place of the room.
    Vr,
}

/// The device.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct SurfaceContext {
    /// How it shows the scene.
    pub mode: Option<Open<DisplayMode>>,
    /// What it can do.
    pub capabilities: Capabilities,
}

/// What a device can do.
#[skip_serializing_none]
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Capabilities {
    /// Show the scene over the room.
    pub ar: bool,
    /// Follow hands.
    pub hand_tracking: bool,
    /// Follow eyes.
    pub eye_tracking: bool,
    /// Place sounds.
    pub spatial_audio: bool,
    /// Find real surfaces along a ray.
    pub hit_test: bool,
    /// Find floors, walls and tables.
    pub plane_detection: bool,
    /// Scan the room.
    pub mesh_detection: bool,
    /// Pin things to the room.
    pub anchors: bool,
    /// Picture the virtual scene.
    pub view_capture: Option<bool>,
    /// Picture the room.
    pub physical_camera: Option<bool>,
}

/// A rotation.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Quaternion {
    /// The i part.
    pub x: f64,
    /// The j part.
    pub y: f64,
    /// The k part.
    pub z: f64,
    /// The real part.
    pub w: f64,
}

/// The person.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct UserContext {
    /// Where their head is.
    pub position: Option<Vector>,
    /// How it is turned.
    pub rotation: Option<Quaternion>,
    /// Where they look.
    pub gaze_direction: Option<Vector>,
    /// Whether that is at the agent.
    pub looking_at_agent: bool,
    /// What they signed in the last 30 seconds.
    pub last_gesture: Option<ObservedGesture>,
}

/// A sign that the person made.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ObservedGesture {
    /// Such as `thumbs_up`.
    pub name: String,
    /// With which hand.
    pub hand: Option<Open<Hand>>,
    /// Where.
    pub position: Option<Vector>,
    /// When.
    pub observed_at: Option<Millis>,
}

/// The agent's body.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct AgentContext {
    /// Whether it has been placed.
    pub spawned: bool,
    /// Whether it is drawn.
    pub visible: bool,
    /// Whether it is talking.
    pub speaking: bool,
    /// Where it stands.
    pub position: Option<Vector>,
    /// How far the person is.
    pub distance_meters: Option<f64>,
    /// What it is playing.
    pub animation: Option<String>,
    /// Its size; 1 is as authored.
    pub scale: Option<f64>,
}

/// The gap between the person and the agent.
#[skip_serializing_none]
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Proximity {
    /// How wide it is.
    pub distance_meters: Option<f64>,
    /// Whether it is closing.
    pub approaching: bool,
}

/// What is around them.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct SceneContext {
    /// Known places in the room.
    pub anchors: Vec<SceneAnchor>,
    /// How many there are in all.
    pub anchor_count: u64,
    /// How many objects are shown.
    pub object_count: u64,
    /// What the agent may see.
    pub vision: Option<Vision>,
    /// The world.
    pub creations: Option<Creations>,
}

/// What the agent may see.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Vision {
    /// Whether view sharing is on.
    pub enabled: bool,
    /// Virtual content.
    pub virtual_scene: bool,
    /// The room.
    pub physical_camera: bool,
    /// Views of its own choosing.
    pub inspection_camera: bool,
}

/// The world, in brief.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Creations {
    /// `ngram.world/1`.
    pub protocol: String,
    /// Its revision.
    pub revision: u64,
    /// How many entities it has.
    pub count: u64,
    /// Whether physics and programs are frozen.
    pub paused: bool,
}

/// A known place in the room.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct SceneAnchor {
    /// Unique among anchors.
    pub id: String,
    /// What people call it.
    pub label: String,
    /// Where it is.
    pub transform: AnchorPose,
    /// Such as `floor`.
    pub semantic_type: Option<String>,
    /// Its size.
    pub dimensions: Option<Vector>,
}

/// Where an anchor is.
#[skip_serializing_none]
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct AnchorPose {
    /// Its origin.
    pub position: Vector,
    /// How it is turned.
    pub rotation: Option<Quaternion>,
    /// Its scale.
    pub scale: Option<Vector>,
}
