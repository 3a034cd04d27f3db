//! `/workspace/<path>`: the user's own files.

use axum::{
    extract::{Request, State},
    http::{HeaderName, StatusCode, header},
    response::{IntoResponse, Response},
};
use ngram_workspace::{Error, Workspace};
use tower_http::services::ServeFile;

use crate::refusal::Refusal;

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
    let found = tokio::task::spawn_blocking(move || workspace.find_url(&url)).await;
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
