//! The vocabulary of things shown around the agent: objects, panels, drawings and media.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Open;

/// Metres, Y up.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Vector {
    /// Right.
    pub x: f64,
    /// Up.
    pub y: f64,
    /// Towards the viewer.
    pub z: f64,
}

/// A place near the agent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Spot {
    /// Over its head.
    Above,
    /// In front of it.
    #[default]
    Front,
    /// Close by.
    Here,
    /// To the left.
    Left,
    /// To the right.
    Right,
}

/// Where something goes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Placement {
    /// A word, such as `front`, `auto`, `ambient`, `agent` or `user`.
    Named(Open<Spot>),
    /// A point in the world.
    Point(Vector),
}

/// A simple solid.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Primitive {
    /// A cone.
    Cone,
    /// A cube.
    Cube,
    /// A cylinder.
    Cylinder,
    /// A flat square.
    Plane,
    /// A sphere.
    Sphere,
    /// A ring.
    Torus,
}

/// Something to throw.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Toy {
    /// An ordinary ball.
    Ball,
    /// Large and light.
    BeachBall,
    /// Small and lively.
    BouncyBall,
    /// A die.
    Dice,
    /// Tiny and hard.
    Marble,
}

/// How a panel's content is read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PanelType {
    /// Short plain text.
    Card,
    /// A description of a chart.
    Chart,
    /// Source code.
    Code,
    /// A page.
    Html,
    /// The address of a picture.
    Image,
    /// Markdown.
    #[default]
    Markdown,
    /// The address of a film.
    Video,
    /// A page whose scripts run.
    Sandbox,
    /// A page that exchanges messages with the agent.
    App,
}

/// A readable surface that floats in the scene.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Panel {
    /// Showing the same id again replaces it.
    pub id: String,
    /// How `content` is read.
    pub r#type: Open<PanelType>,
    /// What it shows.
    #[serde(default)]
    pub content: String,
    /// Its heading.
    pub title: Option<String>,
    /// Where it floats.
    pub position: Option<Placement>,
    /// In metres.
    pub width: Option<f64>,
    /// In metres.
    pub height: Option<f64>,
    /// Whether it stays put.
    pub pinned: Option<bool>,
}

/// What to do with the browser panel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BrowserCommand {
    /// Close it.
    Close,
    /// Go to an address.
    Navigate,
    /// Go back.
    Back,
    /// Go forward.
    Forward,
}

/// What to do with the video player.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PlayerCommand {
    /// Pause.
    Pause,
    /// Play on.
    Resume,
    /// Close it.
    Stop,
    /// Jump to a time.
    Seek,
    /// Set the volume.
    Volume,
}

/// How an annotation looks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AnnotationStyle {
    /// Text alone.
    Label,
    /// Text with a leader line.
    Callout,
    /// A marker.
    Pin,
}

/// The character of the light.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mood {
    /// Towards orange.
    Warm,
    /// Towards blue.
    Cool,
    /// White.
    Neutral,
    /// High in contrast.
    Dramatic,
}

/// A radial backdrop.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Gradient {
    /// The colour in the middle.
    pub center: String,
    /// The colour at the rim.
    pub edge: String,
}

/// A particle effect.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Particles {
    /// Brief glints.
    Sparkles,
    /// Drifting lights.
    Fireflies,
    /// Falling paper.
    Confetti,
    /// Falling flakes.
    Snow,
    /// Rising sparks.
    Embers,
    /// Rising bubbles.
    Bubbles,
}
