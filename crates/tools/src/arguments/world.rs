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

/// Build and read a persistent 3D world. Metres, radians, Y up, floor at y=0; size is full extents.
/// apply is all or none, with a new requestId each time. Read capabilities first.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct World(pub world::Command);

/// Model with Python in a persistent headless Blender (metres, Z up). create a project, then
/// execute scripts in it: each success is saved and shown in the world as one entity. render
/// returns a Cycles picture. Collect an accepted job with status and wait. stop kills a job; show
/// puts a project back in the world; inspect reads the scene; api looks up bpy names; history and
/// revert undo.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct Blender(pub blender::Command);

/// See the world: returns pictures of an entity from the views you choose, or with no options
/// what the user sees. Use it after each edit. It moves nothing, and shows no real-world camera.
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
    #[schemars(extend("x-terse" = true))]
    pub preset: Preset,
}

/// Report which tools work here, and where your avatar and the user are.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct InspectSurface {}
