//! The files that Blender jobs make.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::value::ProjectId;

/// A file of a project. Only a feed's content ever changes. It displays as its path under the project's
/// [`Route`](super::Route).
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Artifact {
    /// The GLB of the revision with this number.
    Preview(u64),
    /// The same as a glTF document, whose buffers are [blobs](Self::Blob).
    Document(u64),
    /// A mesh or an image that revisions share, by the BLAKE3 hash of its content in hex.
    Blob(String),
    /// The `.blend` file of the revision with this number.
    Blend(u64),
    /// The JPEG of the render with this id, which is 32 hex digits.
    Render(String),
    /// The JSON file of this name in the project's folder `feeds`, which programs can read.
    Feed(ProjectId),
}

impl Artifact {
    /// The file at `path` under a project's route.
    pub fn at(path: &str) -> Option<Self> {
        let revision = |text: &str| text.parse().ok().filter(|revision| *revision > 0);
        let is_hex = |id: &str, n| id.len() == n && id.bytes().all(|it| it.is_ascii_hexdigit());
        match *path.split('/').collect::<Vec<_>>() {
            [number, "preview.glb"] => revision(number).map(Self::Preview),
            [number, "preview.gltf"] => revision(number).map(Self::Document),
            ["blobs", digest] if is_hex(digest, 64) => Some(Self::Blob(digest.into())),
            [number, "project.blend"] => revision(number).map(Self::Blend),
            ["renders", id, "view.jpg"] if is_hex(id, 32) => Some(Self::Render(id.into())),
            ["feeds", file] => file.strip_suffix(".json")?.parse().ok().map(Self::Feed),
            _ => None,
        }
    }
}

impl fmt::Display for Artifact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Preview(revision) => write!(f, "{revision}/preview.glb"),
            Self::Document(revision) => write!(f, "{revision}/preview.gltf"),
            Self::Blob(digest) => write!(f, "blobs/{digest}"),
            Self::Blend(revision) => write!(f, "{revision}/project.blend"),
            Self::Render(id) => write!(f, "renders/{id}/view.jpg"),
            Self::Feed(name) => write!(f, "feeds/{name}.json"),
        }
    }
}
