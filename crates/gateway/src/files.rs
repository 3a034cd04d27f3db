//! `/workspace/<path>` and `/shells/<slug>/<path>`: the user's own files.

use std::sync::Arc;

use axum::{
    extract::{Path, Request, State},
    http::{HeaderName, StatusCode, header},
    response::{IntoResponse, Response},
};
use ngram_protocol::wire::AnimationPack;
use ngram_workspace::{Error, File, Workspace};
use percent_encoding::percent_decode_str;
use tower_http::services::ServeFile;

use crate::{Gateway, refusal::Refusal};

/// A file is data. Opened as a page, HTML or SVG gets an origin of its own and runs no script;
/// and a page on another port, which the cookie does not tell apart, cannot embed it.
pub(crate) const INERT: [(HeaderName, &str); 3] = [
    (header::CONTENT_SECURITY_POLICY, "sandbox"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
];

pub(crate) async fn serve(
    State(workspace): State<Workspace>,
    request: Request,
) -> Result<Response, Refusal> {
    let url = request.uri().path().to_owned();
    send(move || workspace.find_url(&url), request).await
}

/// Only what the shell names: its folder also holds `shell.yaml`, and perhaps the token.
pub(crate) async fn of_shell(
    State(gateway): State<Arc<Gateway>>,
    Path((slug, path)): Path<(String, String)>,
    request: Request,
) -> Result<Response, Refusal> {
    let entity = gateway.find(&slug)?;
    let clips = match &entity.shell.animation_pack {
        Some(AnimationPack::Clips(clips)) => Some(clips.values()),
        _ => None,
    };
    let asked = format!("/shells/{slug}/{path}");
    let mut named = entity.shell.model.iter().chain(clips.into_iter().flatten());
    let is_named = named.any(|address| percent_decode_str(address).eq(asked.bytes()));
    let folder = entity.wardrobe.clone().filter(|_| is_named);
    let folder = folder.ok_or_else(|| Refusal::not_found("The shell names no such file."))?;
    send(move || folder.find(&path), request).await
}

async fn send(
    find: impl FnOnce() -> Result<File, Error> + Send + 'static,
    request: Request,
) -> Result<Response, Refusal> {
    let found = tokio::task::spawn_blocking(find).await;
    let file = found.map_err(unreadable)?.map_err(|error| match error {
        Error::Outside { .. } => Refusal::new(StatusCode::FORBIDDEN, error),
        _ => Refusal::not_found(error),
    })?;
    let response = ServeFile::new(file.path()).try_call(request).await.map_err(unreadable)?;
    Ok((INERT, [(header::CACHE_CONTROL, "private, no-cache")], response).into_response())
}

fn unreadable(error: impl std::error::Error) -> Refusal {
    Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, format!("The file cannot be read: {error}"))
}
