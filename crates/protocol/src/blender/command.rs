//! The commands of `ar_blender`.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::RenderOptions;
use crate::value::{NonBlank, Number, OptionConflict, Point, ProjectId, Text};

/// The longest script.
pub const SOURCE_BYTES: usize = 524_288;

/// Names a job, so that a retry does not run it twice.
pub type RequestId = NonBlank<128>;

/// One thing to do with Blender.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "command", content = "payload", rename_all = "snake_case")]
pub enum Command {
    /// Report which Blender will be used, list the projects, and explain scripting.
    Capabilities(Discover),
    /// Make a project, empty or from a `.blend` file. Blender does not start yet.
    Create(Create),
    /// Run a script in the project, then publish the result to the world.
    Execute(Execute),
    /// Publish the project as it is, as a new revision.
    Publish(Publish),
    /// Report one project, or list them all.
    Status(Query),
    /// End the project's Blender process and its job. Published revisions stay.
    Stop(Stop),
    /// Put the project's latest revision into the world.
    Show(Show),
    /// Render the project with Cycles and return the picture. Nothing changes.
    Render(Render),
    /// Describe the scene's objects a page at a time, or one object in depth.
    Inspect(Inspect),
    /// Look up a type, property, operator or node in the project's Blender.
    Api(Api),
    /// List the project's revisions, newest first, with the scripts that made them.
    History(History),
    /// Return to an earlier revision, as a new one. Nothing is lost.
    Revert(Revert),
    /// Remove the project, all its revisions and its model in the world, for good.
    Delete(Delete),
}

impl Command {
    /// The options of its job, if it runs one.
    pub fn job_mut(&mut self) -> Option<&mut JobOptions> {
        match self {
            Self::Execute(Execute { job, .. })
            | Self::Publish(Publish { job, .. })
            | Self::Render(Render { job, .. })
            | Self::Inspect(Inspect { job, .. })
            | Self::Api(Api { job, .. })
            | Self::Revert(Revert { job, .. }) => Some(job),
            _ => None,
        }
    }

    /// Checks the rules that span several fields of its payload, apart from a render's options.
    pub fn check(&self) -> Result<(), OptionConflict> {
        let (option, reason) = match self {
            Self::Execute(Execute { publish: Some(false), position: Some(_), .. }) => (
                "position",
                "an edit that is not published has no place in the world; give it when you publish",
            ),
            Self::Status(Query { project_id: None, wait, request_id })
                if wait.is_some() || request_id.is_some() =>
            {
                ("project_id", "this is required with `wait` or `request_id`")
            }
            Self::Inspect(Inspect { object: Some(_), offset: Some(_), .. }) => {
                ("offset", "one object has no pages; give `object` or `offset`")
            }
            Self::History(History { revision: Some(_), before: Some(_), .. }) => {
                ("before", "give `revision` for one revision, or `before` for a page of them")
            }
            _ => return Ok(()),
        };
        Err(OptionConflict { option, reason })
    }
}

/// Asks which Blender would be used.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Discover {
    /// A Blender to use instead of the one found.
    pub executable: Option<NonBlank<4096>>,
}

/// A new project.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Create {
    /// Made up if omitted.
    #[schemars(extend("x-terse" = true))]
    pub project_id: Option<ProjectId>,
    /// Display name.
    #[schemars(extend("x-terse" = true))]
    pub name: Option<Text<120>>,
    /// Workspace .blend file to copy.
    pub blend_file: Option<NonBlank<4096>>,
}

/// What every job takes.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct JobOptions {
    /// The project.
    pub project_id: ProjectId,
    /// A Blender to use instead of the one found.
    pub executable: Option<NonBlank<4096>>,
    /// Seconds before the job is killed.
    #[schemars(extend("default" = JobOptions::DEFAULT_TIMEOUT.as_secs()))]
    pub timeout: Option<Number<1, 86_400>>,
    /// A retry with the same id does not run twice.
    pub request_id: Option<RequestId>,
}

impl JobOptions {
    const DEFAULT_TIMEOUT: Duration = Duration::from_secs(1800);

    /// A job on `project_id` with every default.
    pub fn new(project_id: ProjectId) -> Self {
        Self { project_id, executable: None, timeout: None, request_id: None }
    }

    /// How long the job may take.
    pub fn timeout(&self) -> Duration {
        self.timeout.map_or(Self::DEFAULT_TIMEOUT, |seconds| Duration::from_secs_f64(seconds.get()))
    }
}

/// A script to run.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Execute {
    /// Which project, and for how long.
    #[serde(flatten)]
    pub job: JobOptions,
    /// Python. Has bpy, publish() to show progress, and render_view(**options) to attach a
    /// picture. Set `result` to return JSON.
    pub source: Text<SOURCE_BYTES>,
    /// Where the model first appears in the world: [x,y,z], Y up.
    pub position: Option<Point>,
    /// false keeps the edit unpublished.
    pub publish: Option<bool>,
}

/// A revision to make without an edit.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Publish {
    /// Which project, and for how long.
    #[serde(flatten)]
    pub job: JobOptions,
    /// Where the model first appears in the world: [x,y,z], Y up.
    pub position: Option<Point>,
}

/// A picture to make.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Render {
    /// Which project, and for how long.
    #[serde(flatten)]
    pub job: JobOptions,
    /// Camera and look, Z up. By default the whole model is framed.
    pub options: Option<RenderOptions>,
}

/// A scene to describe.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Inspect {
    /// Which project, and for how long.
    #[serde(flatten)]
    pub job: JobOptions,
    /// Name of one object to describe in depth.
    pub object: Option<NonBlank<256>>,
    /// The `next_offset` of the page before.
    #[schemars(extend("x-terse" = true))]
    pub offset: Option<u32>,
}

/// A name to look up.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Api {
    /// Whose Blender, and for how long.
    #[serde(flatten)]
    pub job: JobOptions,
    /// A bpy type, operator or node, or words to search for.
    ///
    /// Such as `BevelModifier`, `Object.parent_type`, `mesh.primitive_cube_add`,
    /// `ShaderNodeTexNoise` or `bmesh.ops.bevel`.
    pub query: NonBlank<256>,
    /// The `next_offset` of the page before.
    #[schemars(extend("x-terse" = true))]
    pub offset: Option<u32>,
}

/// Revisions to list.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct History {
    /// The project.
    pub project_id: ProjectId,
    /// Only this one, with its scripts in full.
    #[schemars(extend("x-terse" = true))]
    pub revision: Option<u64>,
    /// The `next_before` of the page before.
    #[schemars(extend("x-terse" = true))]
    pub before: Option<u64>,
}

/// A revision to return to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Revert {
    /// Which project, and for how long.
    #[serde(flatten)]
    pub job: JobOptions,
    /// Its number.
    #[schemars(extend("x-terse" = true))]
    pub revision: u64,
}

/// A project to remove.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Delete {
    /// The project.
    pub project_id: ProjectId,
}

/// Asks for the state of projects.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Query {
    /// Omit to list all.
    pub project_id: Option<ProjectId>,
    /// Seconds to wait for a running job, then return its result and pictures.
    pub wait: Option<Number<0, 86_400>>,
    /// The job whose result to return. Defaults to the latest.
    pub request_id: Option<RequestId>,
}

/// A process to end.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Stop {
    /// The project.
    pub project_id: ProjectId,
    /// Stop only this job.
    pub request_id: Option<RequestId>,
}

/// A project to put into the world.
#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Show {
    /// The project.
    pub project_id: ProjectId,
    /// Where the model first appears in the world: [x,y,z], Y up.
    pub position: Option<Point>,
}
