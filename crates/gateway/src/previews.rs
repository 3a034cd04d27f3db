//! The addresses of a Blender project, the same on a gateway and on a bridge.

use std::{fmt, sync::Arc};

use async_trait::async_trait;
use axum::{
    Json,
    body::Body,
    http::{Method, header},
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use ngram_protocol::{
    blender::{Artifact, Status},
    value::ProjectId,
    wire::Failure,
};
use serde_json::json;

use crate::{Entity, Remote, files::INERT, refusal::Refusal};

/// Where an Entity's Blender files come from. The code of a failure picks the HTTP status.
#[async_trait]
pub trait Previews: Send + Sync {
    /// A file that a job made. Its content never changes.
    async fn file(&self, project: &ProjectId, file: Artifact) -> Result<Bytes, Failure>;

    /// How the project stands.
    async fn status(&self, project: &ProjectId) -> Result<Status, Failure>;

    /// Ends its job, if it has one.
    async fn stop(&self, project: &ProjectId) -> Result<Status, Failure>;
}

#[derive(Clone)]
pub(crate) enum Source {
    Local(Arc<dyn Previews>),
    Remote(Remote),
}

/// What is asked of a project. It displays as its path.
enum Ask {
    File(Artifact),
    Status,
    Stop,
}

impl fmt::Display for Ask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(file) => file.fmt(f),
            Self::Status => f.write_str("status"),
            Self::Stop => f.write_str("stop"),
        }
    }
}

fn parse(method: &Method, path: &str) -> Option<(ProjectId, Ask)> {
    let (project, rest) = path.split_once('/')?;
    let ask = match (method.as_str(), rest) {
        ("GET", "status") => Ask::Status,
        ("POST", "stop") => Ask::Stop,
        ("GET", file) => Ask::File(Artifact::at(file)?),
        _ => return None,
    };
    Some((project.parse().ok()?, ask))
}

/// Answers for `path`, which is `<project>/…`. The headers are ours, whoever made the body.
pub(crate) async fn serve(
    entity: &Entity,
    method: &Method,
    path: &str,
) -> Result<Response, Refusal> {
    let (project, ask) = parse(method, path).ok_or_else(|| {
        Refusal::not_found(
            "A project has GET <revision>/preview.glb, GET <revision>/project.blend, \
             GET renders/<id>/view.jpg, GET status and POST stop.",
        )
    })?;
    let answer = match &entity.previews {
        Some(Source::Local(previews)) => local(&**previews, &project, &ask).await?,
        Some(Source::Remote(remote)) => {
            remote.fetch(method, &format!("blender/{project}/{ask}")).await?
        }
        None => return Err(Refusal::not_found("This Entity has no Blender.")),
    };
    let Ask::File(file) = ask else {
        let json =
            [(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-store")];
        return Ok((INERT, json, answer).into_response());
    };
    let changes = matches!(file, Artifact::Feed(_));
    let caching = if changes { "no-store" } else { "private, max-age=31536000, immutable" };
    let (kind, name) = match file {
        Artifact::Preview(revision) => ("model/gltf-binary", format!("{revision}.glb")),
        Artifact::Document(revision) => ("model/gltf+json", format!("{revision}.gltf")),
        Artifact::Blob(digest) => ("application/octet-stream", format!("{digest}.bin")),
        Artifact::Blend(revision) => ("application/octet-stream", format!("{revision}.blend")),
        Artifact::Feed(name) => ("application/json", format!("{name}.json")),
        Artifact::Render(id) => ("image/jpeg", format!("{id}.jpg")),
    };
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CACHE_CONTROL, caching),
        (header::CONTENT_DISPOSITION, &format!("attachment; filename=\"{project}-{name}\"")),
    ];
    Ok((INERT, headers, answer).into_response())
}

async fn local(
    previews: &dyn Previews,
    project: &ProjectId,
    ask: &Ask,
) -> Result<Response, Failure> {
    let answer = match ask {
        Ask::File(file) => {
            return Ok(Body::from(previews.file(project, file.clone()).await?).into_response());
        }
        Ask::Status => {
            let Status { name, state, error, snapshot, job_id, .. } =
                previews.status(project).await?;
            json!({
                "ok": true, "project_id": project, "name": name, "state": state,
                "error": error, "snapshot": snapshot, "job_id": job_id,
            })
        }
        Ask::Stop => {
            let Status { state, error, .. } = previews.stop(project).await?;
            json!({"ok": true, "state": state, "error": error})
        }
    };
    Ok(Json(answer).into_response())
}
