//! `POST /api/shells/<slug>/message`: a conversation with no surface.

use std::sync::Arc;

use axum::{
    Json,
    extract::{Path, State, rejection::BytesRejection},
    http::StatusCode,
};
use bytes::Bytes;
use ngram_protocol::Event;
use ngram_session::Outgoing;
use ngram_session::fresh_id;
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;

use crate::{Gateway, refusal::Refusal};

/// Messages that may wait for an answer at once.
const WAITING: usize = 64;

#[derive(Clone)]
pub(crate) struct Places(Arc<Semaphore>);

impl Default for Places {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(WAITING)))
    }
}

#[derive(Deserialize)]
struct Message {
    text: String,
    session: Option<String>,
    attachments: Option<Vec<String>>,
}

#[derive(Serialize)]
pub(crate) struct Answer {
    session: String,
    actions: Vec<Outgoing>,
}

/// Nothing is kept between messages: `session` only tells the binding which belong together.
pub(crate) async fn send(
    State(gateway): State<Arc<Gateway>>,
    Path(slug): Path<String>,
    body: Result<Bytes, BytesRejection>,
) -> Result<Json<Answer>, Refusal> {
    let entity = gateway.find(&slug)?;
    let body = body.map_err(|error| Refusal::new(error.status(), error.body_text()))?;
    let Message { text, session, attachments } = serde_json::from_slice(&body)
        .map_err(|error| Refusal::bad_request(format!(r#"Send {{"text": "…"}}: {error:.200}"#)))?;
    let session = session.unwrap_or_else(fresh_id);
    if !(1..=128).contains(&session.len()) {
        return Err(Refusal::bad_request("`session` has 1 to 128 bytes. Omit it to get one."));
    }
    if text.trim().is_empty() && attachments.as_ref().is_none_or(Vec::is_empty) {
        return Err(Refusal::bad_request("`text` is empty, so there is nothing to answer."));
    }
    let place = gateway.messages.0.try_acquire();
    if place.is_err() && !ngram_session::is_stop_phrase(&text) {
        let why = format!("{WAITING} messages already wait for an answer. Try again later.");
        return Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, why));
    }
    let speech = Event::UserSpeech {
        text,
        is_final: Some(true),
        confidence: None,
        attachments,
        spatial_context: None,
    };
    match entity.switchboard().ask(entity.peer(session.as_str().into()), speech).await {
        Ok(actions) => Ok(Json(Answer { session, actions })),
        Err(error) => Err(Refusal::new(StatusCode::BAD_GATEWAY, error)),
    }
}
