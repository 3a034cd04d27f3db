//! What a Blender host reports. Times are Unix seconds; coordinates are metres, Z up.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{RenderProjection, RenderStyle};
use crate::value::ProjectId;

/// What a project is doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// No job has run since it was opened or stopped.
    Stopped,
    /// A job is running.
    Working,
    /// The latest job succeeded.
    Ready,
    /// The latest job failed.
    Failed,
}

/// A project and its latest job.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Status {
    /// The project.
    pub project_id: ProjectId,
    /// Its display name.
    pub name: String,
    /// The Blender that ran its latest job.
    pub executable: Option<PathBuf>,
    /// What it is doing.
    pub state: State,
    /// The request id of the latest job.
    pub job_id: Option<String>,
    /// Why that job failed.
    pub error: Option<String>,
    /// The end of what that job printed.
    pub output: String,
    /// What its script left in `result`.
    pub result: Value,
    /// Its last four renders.
    pub renders: Vec<RenderRecord>,
    /// The latest revision.
    pub snapshot: Option<Snapshot>,
    /// When any of this last changed.
    pub updated: f64,
    /// The latest revision's `.blend` file.
    pub project_file: Option<PathBuf>,
}

/// One published revision.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    /// Counts from 1.
    pub revision: u64,
    /// When it was published.
    pub published_at: f64,
    /// The size of its preview, which its GLB has to within a few percent.
    pub bytes: u64,
    /// Whether the preview has nothing to show.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub empty: bool,
    /// How many triangles Blender's evaluated scene has, counting every instance.
    #[serde(default)]
    pub triangles: u64,
    /// How many objects the scene has.
    pub object_count: u64,
    /// The axes and units, in words.
    pub coordinates: String,
    /// The scene's first objects.
    pub objects: Vec<SceneObject>,
    /// Where the preview differs from what was modelled.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// How a revision came about.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    /// Its number.
    pub revision: u64,
    /// When it was published.
    pub published_at: f64,
    /// How many objects its scene has.
    pub object_count: u64,
    /// How many triangles.
    pub triangles: u64,
    /// The request id of the job that published it.
    pub job_id: String,
    /// The scripts that ran since the revision before, oldest first.
    pub scripts: Vec<String>,
    /// The revision that it is a return to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reverts_to: Option<u64>,
}

/// An object of a Blender scene.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SceneObject {
    /// Its name.
    pub name: String,
    /// Blender's word for what it is, such as `MESH`.
    #[serde(rename = "type")]
    pub kind: String,
    /// Where it is, relative to its parent.
    pub location: [f64; 3],
    /// Its size.
    pub dimensions: [f64; 3],
}

/// One finished render.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RenderRecord {
    /// 32 hex digits.
    pub render_id: String,
    /// The latest revision at the time, or 0. The picture may show later edits.
    pub source_revision: u64,
    /// Always `blender-render`.
    pub source: String,
    /// What drew it, in words. The project's own choice of engine is neither used nor changed.
    #[serde(default)]
    pub engine: String,
    /// Its lights and materials.
    pub style: RenderStyle,
    /// Its projection.
    pub projection: RenderProjection,
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// The longer side, in pixels.
    pub size: u32,
    /// The objects that were framed.
    pub objects: Vec<String>,
    /// Where the camera was.
    pub camera_position: [f64; 3],
    /// The axes and units, in words.
    pub coordinates: String,
    /// When it was made.
    pub captured_at: f64,
    /// The size of its JPEG.
    pub bytes: u64,
    /// The SHA-256 of its JPEG, in hex.
    pub sha256: String,
}
