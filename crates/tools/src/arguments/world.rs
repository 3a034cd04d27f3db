//! Building the world, modelling for it and looking at it.

use ngram_protocol::{
    blender,
    capture::CaptureOptions,
    environment::{Configure, Preset},
    value::{Empty, Text},
    world,
};
use schemars::JsonSchema;
use serde::Deserialize;

/// Read and edit a persistent 3D world of entities. Metres, radians, Y up, floor at y=0. observe
/// lists ids and bounds; apply commits a batch of operations, all or none; capabilities gives
/// examples and limits. Check your work with ar_request_capture.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct World(pub world::Command);

/// Model with Python in a persistent headless Blender (metres, Z up). create a project, then
/// execute scripts in it: each one that succeeds is saved and appears in the world as one entity,
/// which keeps its place as you edit. render returns a Cycles picture. stop kills a running job;
/// show puts a saved project back in the world.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct Blender(pub blender::Command);

/// See the world: returns pictures of an entity from the views you choose, or with no options
/// what the user sees. Use it after each edit. It draws only virtual content and moves nothing.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct RequestCapture {
    /// What you are checking.
    #[serde(default)]
    pub prompt: Text<500>,
    /// Metres, Y up.
    #[serde(default)]
    pub options: Box<CaptureOptions>,
}

/// Set the sky, lights, fog and exposure. configure replaces each block you give, keeps the rest,
/// and removes a block set to null. clear returns to the preset.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(tag = "command", content = "payload", rename_all = "snake_case")]
pub enum Environment {
    /// Explain the blocks.
    Capabilities(Empty),
    /// Report what is set and what is in force.
    Inspect(Empty),
    /// Replace some blocks.
    Configure(Box<Configure>),
    /// Drop every block and return to the preset.
    Clear(Empty),
}

/// Switch to a ready-made backdrop and lighting, dropping any ar_environment settings.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct SetEnvironment {
    /// The mood.
    pub preset: Preset,
}

/// Report the surface that shows your world: which tools work on it, and where you and the user
/// are.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct InspectSurface {}
