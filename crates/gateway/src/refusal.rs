//! The one shape of an HTTP error.

use axum::{
    Json,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use ngram_protocol::wire::{Failure, FailureCode};
use serde_json::json;

/// Answers `{"ok": false, "error": …}`.
#[derive(Debug)]
pub(crate) struct Refusal {
    pub(crate) status: StatusCode,
    pub(crate) message: String,
}

impl Refusal {
    pub(crate) fn new(status: StatusCode, message: impl ToString) -> Self {
        Self { status, message: message.to_string() }
    }

    pub(crate) fn not_found(message: impl ToString) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    pub(crate) fn bad_request(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        let status = match failure.code {
            FailureCode::NotFound => StatusCode::NOT_FOUND,
            FailureCode::InvalidArgument => StatusCode::BAD_REQUEST,
            FailureCode::Conflict => StatusCode::CONFLICT,
            FailureCode::LimitExceeded => StatusCode::PAYLOAD_TOO_LARGE,
            FailureCode::Unavailable | FailureCode::LinkLost => StatusCode::BAD_GATEWAY,
            FailureCode::Timeout => StatusCode::GATEWAY_TIMEOUT,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::new(status, failure.message)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let headers =
            [(header::CACHE_CONTROL, "no-store"), (header::X_CONTENT_TYPE_OPTIONS, "nosniff")];
        (self.status, headers, Json(json!({"ok": false, "error": self.message}))).into_response()
    }
}
