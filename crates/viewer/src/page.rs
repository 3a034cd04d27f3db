//! The page's own files, which are kept gzipped, and the rules under which a browser runs them.

use axum::{
    extract::Path,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};

include!(concat!(env!("OUT_DIR"), "/page.rs"));

/// Only the page's own scripts run. Content may name pictures, sounds, clips and sites anywhere.
const PAGE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self' data: blob: http: https:; media-src 'self' data: blob: http: https:; \
    connect-src 'self' data: blob: http: https:; frame-src 'self' http: https:; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
/// The agent's HTML runs in this document, which has an origin of its own however it is opened.
const SANDBOX: &str = "sandbox.html";
const SANDBOX_POLICY: &str = "sandbox allow-scripts allow-forms; frame-ancestors 'self'";

pub(crate) async fn front(headers: HeaderMap) -> Response {
    file(Path("index.html".into()), headers).await
}

pub(crate) async fn file(Path(name): Path<String>, headers: HeaderMap) -> Response {
    let Some((_, gzipped)) = FILES.iter().find(|(known, _)| *known == name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let tag = format!("\"{BUILD}\"");
    if headers.get(header::IF_NONE_MATCH).is_some_and(|known| *known == tag) {
        return StatusCode::NOT_MODIFIED.into_response();
    }
    let media_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript",
    };
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CONTENT_ENCODING, "gzip"),
        (header::CACHE_CONTROL, "private, no-cache"),
        (header::ETAG, &tag),
        (
            header::CONTENT_SECURITY_POLICY,
            if name == SANDBOX { SANDBOX_POLICY } else { PAGE_POLICY },
        ),
        (header::REFERRER_POLICY, "strict-origin-when-cross-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (headers, *gzipped).into_response()
}
