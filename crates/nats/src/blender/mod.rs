//! A pool of Blender hosts, and what its two sides say to each other.

mod pool;
mod tenure;
mod vault;
mod worker;

use ngram_blender::{Artifact, Event, Job, NewProject};
use ngram_protocol::{
    blender::{Discover, Stop},
    value::ProjectId,
};
use serde::{Deserialize, Serialize};

use crate::Error;
pub use pool::Pool;
pub use worker::Worker;

const SCOPE: &str = "ngram.blender";
/// One worker of all hears each greeting here.
const ANY_WORKER: &str = "ngram.blender.any";

fn subject_of(worker: &str) -> String {
    format!("{SCOPE}.worker.{worker}")
}

/// A method of `ExecutionHost`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Request {
    Capabilities(Discover),
    Projects,
    /// If `has_blend`, the file follows as a message of its own.
    Create {
        project: NewProject,
        has_blend: bool,
    },
    About(ProjectId, Ask),
}

/// What only a project's owner can answer.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Ask {
    Run(Box<Job>),
    Status,
    Outcome(Option<String>),
    Stop(Stop),
    History { newest: Option<u64>, count: u16 },
    Delete,
    Fetch(Artifact),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reply {
    Event(Event),
    /// Nothing was done, because this other worker has the project.
    Elsewhere(String),
    Refused(ngram_blender::Error),
    /// The result follows, as JSON or as a file's bytes.
    Done {
        worker: String,
    },
}

impl From<Error> for ngram_blender::Error {
    fn from(error: Error) -> Self {
        Self::Storage(error.to_string())
    }
}
