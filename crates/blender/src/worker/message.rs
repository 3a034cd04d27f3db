//! What the host and a worker say to each other.
//!
//! The host sends a [`Request`]. The worker may then put any number of [`Question`]s, each answered
//! with a `Result<_, String>`, and ends with an [`Outcome`].

use std::path::{Path, PathBuf};

use ngram_protocol::blender::RenderOptions;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::preview::{Files, Scene};

#[derive(Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Request<'a> {
    Open {
        blend: Option<PathBuf>,
        origin: Option<PathBuf>,
        folder: &'a Path,
        scratch: PathBuf,
        working_copy: PathBuf,
        workspace: &'a Path,
    },
    Run {
        source: &'a str,
    },
    /// Makes the revision that ends a job.
    Finish {},
    Save {
        blend: PathBuf,
    },
    RenderView(&'a RenderOptions),
    Inspect {
        name: Option<&'a str>,
        offset: u32,
        limit: u32,
    },
    Api {
        name: &'a str,
        offset: u32,
        limit: u32,
    },
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reply {
    Question(Question),
    Outcome(Outcome),
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Question {
    /// How is a revision made? Answered with a [`Brief`].
    Draft {},
    /// Where can a `.blend` file go that is only to be compared?
    SpareFile {},
    /// This file is saved. Answered with how it differs from the one before.
    Saved { blend: PathBuf },
    /// This is the scene of the revision, whose files are written.
    Commit(Box<Scene>),
    /// What is the latest revision's snapshot?
    Snapshot {},
    /// How is this picture taken? `options` is as the script gave it. Answered with a plan.
    Plan { options: Value, objects: Vec<Surveyed>, spills: bool },
    /// It is written. Answered with the render's record.
    Rendered {},
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    /// The request's result, as text: its size and depth are checked before it is parsed.
    Done {
        json: String,
    },
    /// The result is not JSON data.
    Unencodable {
        reason: String,
    },
    Raised(Box<Exception>),
}

#[derive(Debug, Serialize)]
pub(crate) struct Brief {
    pub(crate) blend: PathBuf,
    #[serde(flatten)]
    pub(crate) files: Files,
    /// The folder that keeps bakes.
    pub(crate) bakes: PathBuf,
    pub(crate) bake_limits: BakeLimits,
    pub(crate) listed_objects: usize,
    /// Of one animation clip.
    pub(crate) most_frames: usize,
}

/// What one revision may spend on baking.
#[derive(Debug, Serialize)]
pub(crate) struct BakeLimits {
    pub(crate) count: u32,
    /// The least, usual and greatest width of a texture.
    pub(crate) sizes: [u32; 3],
    /// A surface that is larger than a square of this side gets the greatest.
    pub(crate) large_metres: f64,
    /// Textures shrink until one for each bake comes to no more than this.
    pub(crate) pixels: u32,
}

/// An object of the scene, in world space.
#[derive(Debug, Deserialize)]
pub(crate) struct Surveyed {
    pub(crate) name: String,
    pub(crate) kind: String,
    /// Whether a render shows it.
    pub(crate) shown: bool,
    pub(crate) position: [f64; 3],
    /// The least and greatest corner of its geometry and its instances, if it has any.
    pub(crate) bounds: Option<[[f64; 3]; 2]>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Exception {
    /// Its type and message.
    pub(crate) summary: String,
    /// The script's lines that were running, outermost first.
    pub(crate) calls: Vec<Call>,
    pub(crate) lookup: Option<Lookup>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Call {
    pub(crate) line: u32,
    pub(crate) source: String,
}

/// A name that was not found, and the names that would have been.
#[derive(Debug, Deserialize)]
pub(crate) struct Lookup {
    pub(crate) wanted: String,
    /// The expression that it was looked up in.
    pub(crate) owner: String,
    pub(crate) names: Vec<String>,
}
