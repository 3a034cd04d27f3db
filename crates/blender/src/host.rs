//! The seam between whoever wants Blender work done and whoever does it.

use std::path::PathBuf;

use async_trait::async_trait;
use bytes::Bytes;
use ngram_protocol::{
    blender::{
        Api, Artifact, Discover, Execute, Inspect, JobOptions, Publish, Render, RenderOptions,
        Revert, Revision, SOURCE_BYTES, Status, Stop,
    },
    value::{ProjectId, Text},
};
use serde::{Deserialize, Serialize};

use crate::{
    Error,
    setup::{Progress, Report},
};

/// Keeps Blender projects and runs jobs on them.
///
/// Every argument, result, event and error is serialisable, so a host can be on another machine.
#[async_trait]
pub trait ExecutionHost: Send + Sync {
    /// Reports which Blender a job would use. Installs nothing and starts no worker.
    async fn capabilities(&self, request: Discover) -> Result<Capabilities, Error>;

    /// Makes a project. It has no revision, and no process, until its first job.
    async fn create(&self, project: NewProject) -> Result<Status, Error>;

    /// Runs a job to its end. `observer` has heard all of its events by the time this returns.
    ///
    /// An `Err` means that the job never started. One that started and then failed or was stopped
    /// is an `Ok` whose state says so. A repeated request id joins its job, or repeats the outcome.
    ///
    /// Dropping the future kills the job, unless another caller has joined it.
    async fn run(&self, job: Job, observer: &dyn Observer) -> Result<Status, Error>;

    /// Reports one project, also while it is working.
    async fn status(&self, project: &ProjectId) -> Result<Status, Error>;

    /// Reports one job as [`run`](Self::run) does, or else the latest, also after a restart.
    async fn outcome(&self, project: &ProjectId, job: Option<&str>) -> Result<Status, Error>;

    /// Reports every project, in order of id.
    async fn projects(&self) -> Result<Vec<Status>, Error>;

    /// Kills a project's worker, and with it any job. Published revisions stay.
    async fn stop(&self, request: Stop) -> Result<Status, Error>;

    /// Lists up to `count` revisions, from `newest` or else the latest backwards.
    async fn history(
        &self,
        project: &ProjectId,
        newest: Option<u64>,
        count: u16,
    ) -> Result<Vec<Revision>, Error>;

    /// Removes a project with all its revisions. Refused while it runs a job.
    async fn delete(&self, project: &ProjectId) -> Result<(), Error>;

    /// Reads a file that a job made. Only a feed's content ever changes.
    async fn fetch(&self, project: &ProjectId, artifact: Artifact) -> Result<Bytes, Error>;
}

/// Hears what a job is doing while it runs. `&()` is an observer that ignores everything.
#[async_trait]
pub trait Observer: Send + Sync {
    /// Called for one event at a time, in order. The job does not wait for it, and an observer that
    /// falls hundreds of events behind misses the oldest.
    async fn notify(&self, event: Event);
}

#[async_trait]
impl Observer for () {
    async fn notify(&self, _: Event) {}
}

/// Something that happened during a job.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// The job was accepted.
    Started {
        /// Its request id, made up if the caller gave none.
        job_id: String,
    },
    /// Blender is being installed, because this is the first job to need it.
    Installing(Progress),
    /// A revision is safely on disk, and can be fetched.
    Published {
        /// The project's display name.
        name: String,
        /// The revision's number.
        revision: u64,
        /// Whether the job ends with it.
        is_last: bool,
    },
}

/// What a host can do.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Capabilities {
    /// The Blender that a job would use, or what stands in the way.
    pub setup: Report,
    /// The folder that scripts know as `workspace`, on the host.
    pub workspace: PathBuf,
}

/// A project to make.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct NewProject {
    /// Made up if absent.
    pub project_id: Option<ProjectId>,
    /// Its display name; `Untitled` if absent.
    pub name: Option<Text<120>>,
    /// The content of a `.blend` file to start from.
    pub blend: Option<Bytes>,
    /// The folder that the file was in, where its relative paths to textures and the like start.
    pub blend_folder: Option<PathBuf>,
}

/// Work for a project's Blender.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// Which project, with which Blender, for how long.
    pub options: JobOptions,
    /// What to do.
    pub task: Task,
}

/// What a job does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    /// Runs Python.
    Script {
        /// The script.
        source: Text<SOURCE_BYTES>,
        /// Whether a revision is made when it ends.
        publish: bool,
    },
    /// Makes a revision of the scene as it is.
    Publish,
    /// Takes a picture, and changes nothing.
    Render(RenderOptions),
    /// Makes a new revision that is the same as this earlier one.
    Revert(u64),
    /// Describes one object, or a page of all, and changes nothing.
    Inspect {
        /// The object's name.
        object: Option<String>,
        /// How many objects to skip.
        offset: u32,
    },
    /// Looks up a name of `bpy`, and changes nothing.
    Api {
        /// The name, or words to search for.
        name: String,
        /// How many entries to skip.
        offset: u32,
    },
}

impl From<Execute> for Job {
    fn from(Execute { job, source, publish, .. }: Execute) -> Self {
        Self { options: job, task: Task::Script { source, publish: publish.unwrap_or(true) } }
    }
}

impl From<Publish> for Job {
    fn from(Publish { job, .. }: Publish) -> Self {
        Self { options: job, task: Task::Publish }
    }
}

impl From<Revert> for Job {
    fn from(Revert { job, revision }: Revert) -> Self {
        Self { options: job, task: Task::Revert(revision) }
    }
}

impl From<Inspect> for Job {
    fn from(Inspect { job, object, offset }: Inspect) -> Self {
        let (object, offset) = (object.map(Into::into), offset.unwrap_or(0));
        Self { options: job, task: Task::Inspect { object, offset } }
    }
}

impl From<Api> for Job {
    fn from(Api { job, query, offset }: Api) -> Self {
        Self { options: job, task: Task::Api { name: query.into(), offset: offset.unwrap_or(0) } }
    }
}

impl From<Render> for Job {
    fn from(Render { job, options }: Render) -> Self {
        Self { options: job, task: Task::Render(options.unwrap_or_default()) }
    }
}
