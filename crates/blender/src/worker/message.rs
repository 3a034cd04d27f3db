//! What the host and a worker say to each other.
//!
//! The host sends a [`Request`]. The worker may then put any number of [`Question`]s, each answered
//! with a `Result<_, String>`, and ends with an [`Outcome`].

use std::path::{Path, PathBuf};

use ngram_protocol::blender::{RenderOptions, SceneObject};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Request<'a> {
    Open {
        blend: Option<PathBuf>,
        origin: Option<PathBuf>,
        working_copy: PathBuf,
        workspace: &'a Path,
    },
    Run {
        source: &'a str,
    },
    Publish {},
    Save {
        blend: PathBuf,
    },
    RenderView(&'a RenderOptions),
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
    /// Where do a revision's files go? Answered with [`DraftFiles`].
    Draft {},
    /// They are written. Answered with the revision's snapshot.
    Commit(Summary),
    /// How is this picture taken? `options` is as the script gave it. Answered with a plan.
    Plan { options: Value, objects: Vec<Surveyed> },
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
pub(crate) struct DraftFiles {
    pub(crate) preview: PathBuf,
    pub(crate) blend: PathBuf,
    pub(crate) listed_objects: usize,
}

/// The scene that a revision holds.
#[derive(Debug, Deserialize)]
pub(crate) struct Summary {
    pub(crate) empty: bool,
    pub(crate) object_count: u64,
    pub(crate) objects: Vec<SceneObject>,
    pub(crate) losses: Vec<Loss>,
    pub(crate) missing_files: Vec<String>,
    /// Objects with geometry of a kind that is not exported.
    pub(crate) unsupported: Vec<String>,
    /// Objects that are hidden in the viewport, and not from renders.
    pub(crate) half_hidden: Vec<String>,
}

/// An input of a material that depends on a node which glTF cannot express.
#[derive(Debug, Deserialize)]
pub(crate) struct Loss {
    pub(crate) material: String,
    pub(crate) input: String,
    pub(crate) node: String,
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
