//! How a published revision reaches a surface.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Artifact, State};
use crate::value::{Point, ProjectId};

/// Tells a surface about a project's latest revision. The surface then fetches the model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Preview {
    /// The project.
    pub project_id: ProjectId,
    /// Its display name.
    #[serde(default)]
    pub name: String,
    /// Its latest revision, counted from 1.
    pub revision: u64,
    /// The project's [`Route`], as text.
    pub base: String,
    /// Where the model goes when it first appears.
    #[serde(default)]
    pub position: Option<Point>,
    /// What the project is doing.
    pub state: State,
    /// Update a model that is already there, but add none.
    #[serde(default)]
    pub state_only: bool,
    /// Add the model again if it was deleted. An addition of ours, which other surfaces ignore.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub restore: bool,
}

/// What a surface found in a revision's model: the field `loaded` of its receipt. An addition of
/// ours, for comparing with what Blender had.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Loaded {
    /// Counting every instance.
    pub triangles: u64,
    /// What the surface left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// Whether `text` can name a shell: 1 to 64 lower-case letters, digits and `-`.
pub fn is_slug(text: &str) -> bool {
    let fits = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    (1..=64).contains(&text.len()) && text.bytes().all(fits)
}

/// The address under which a project's files are served: `/api/shells/<shell>/blender/<project>`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Route {
    /// The slug of the surface's shell.
    pub shell: String,
    /// The project.
    pub project: ProjectId,
}

impl Route {
    /// Splits an address into a project's route and the file under it, which may be empty.
    pub fn split(url: &str) -> Option<(Self, &str)> {
        let (shell, rest) = url.strip_prefix("/api/shells/")?.split_once("/blender/")?;
        let (project, file) = rest.split_once('/').unwrap_or((rest, ""));
        Some((Self::new(shell, ProjectId::from_str(project).ok()?)?, file))
    }

    /// The route of `project`, unless `shell` is not a [slug](is_slug).
    pub fn new(shell: &str, project: ProjectId) -> Option<Self> {
        is_slug(shell).then(|| Self { shell: shell.into(), project })
    }

    /// The id of the entity that shows the project.
    pub fn entity_id(&self) -> String {
        format!("blender.{}.{}", self.shell, self.project)
    }

    /// The address of a revision's model.
    pub fn model(&self, revision: u64) -> String {
        format!("{self}/{}", Artifact::Preview(revision))
    }

    /// The address of a render's picture.
    pub fn render(&self, render_id: &str) -> String {
        format!("{self}/{}", Artifact::Render(render_id.into()))
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "/api/shells/{}/blender/{}", self.shell, self.project)
    }
}
