//! Both ends of a call that one process makes through a data folder's owner.
//!
//! Each call has a WebSocket of its own. The handshake is the owner's promise to carry it out, so
//! a call whose handshake failed is safe to try elsewhere. Closing the socket cancels the call.

use axum::{
    extract::{State, WebSocketUpgrade, ws},
    http::{StatusCode, header::AUTHORIZATION},
    response::Response,
    routing::get,
};
use futures::{SinkExt, StreamExt};
use ngram_protocol::SessionId;
use ngram_tools::{
    Caller, Failure, FailureCode, Image, ImageFormat, Progress, ToolResult, Toolbox,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_tungstenite::tungstenite::{ClientRequestBuilder, Message};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::Instance;
use crate::Spatial;

const CALL_BYTES: usize = 512 << 20;
/// Reports that may wait for a slow guest. Later ones are dropped.
const QUEUED_REPORTS: usize = 64;

#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub(super) name: String,
    pub(super) arguments: Value,
    pub(super) origin: Option<SessionId>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum News {
    Progress(Progress),
    /// The label of the picture in the next frame.
    Image(String),
    Outcome(ToolResult),
}

/// The owner's end.
#[derive(Clone)]
pub(super) struct Reception {
    spatial: Spatial,
    calls: TaskTracker,
    closed: CancellationToken,
    shutdown: CancellationToken,
}

impl Reception {
    pub(super) fn new(spatial: Spatial, shutdown: CancellationToken) -> Self {
        let calls = TaskTracker::new();
        // A tracker goes on counting once it is closed, and only then can it be waited for.
        calls.close();
        Self { spatial, calls, closed: shutdown.child_token(), shutdown }
    }

    pub(super) fn routes(&self) -> axum::Router {
        axum::Router::new().route("/", get(admit)).with_state(self.clone())
    }

    /// Waits for a moment with no call, and takes none from then on.
    pub(super) async fn close(self) {
        self.calls.wait().await;
        self.closed.cancel();
        self.calls.wait().await;
    }

    async fn answer(&self, mut socket: ws::WebSocket) -> Option<()> {
        let Request { name, arguments, origin } =
            serde_json::from_slice(&socket.recv().await?.ok()?.into_data()).ok()?;
        let (reporter, mut reports) = mpsc::channel(QUEUED_REPORTS);
        let caller = Caller::default().on_progress(move |report| drop(reporter.try_send(report)));
        let caller = origin.into_iter().fold(caller, Caller::in_session);
        let frame = |news: News| ws::Message::text(json!(news).to_string());

        let mut call = self.spatial.call_as(&caller, &name, arguments);
        let mut outcome = loop {
            tokio::select! {
                biased;
                Some(report) = reports.recv() => socket.send(frame(News::Progress(report))).await.ok()?,
                outcome = &mut call => break outcome,
                _ = socket.recv() => return None,
            }
        };
        for Image { label, bytes, .. } in outcome.images.drain(..) {
            socket.feed(frame(News::Image(label))).await.ok()?;
            socket.feed(ws::Message::binary(bytes)).await.ok()?;
        }
        socket.send(frame(News::Outcome(outcome))).await.ok()
    }
}

async fn admit(
    State(reception): State<Reception>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, StatusCode> {
    let counted = reception.calls.token();
    if reception.closed.is_cancelled() {
        return Err(StatusCode::SERVICE_UNAVAILABLE);
    }
    let upgrade = upgrade.max_message_size(CALL_BYTES).max_frame_size(CALL_BYTES);
    Ok(upgrade.on_upgrade(async move |socket| {
        reception.shutdown.run_until_cancelled(reception.answer(socket)).await;
        drop(counted);
    }))
}

/// The guest's end. `None` if the owner did not take the call, which then has not begun.
pub(super) async fn call(
    owner: &Instance,
    caller: &Caller,
    request: &Request,
) -> Option<ToolResult> {
    let handshake = ClientRequestBuilder::new(owner.guests.parse().ok()?)
        .with_header(AUTHORIZATION.as_str(), format!("Bearer {}", owner.token));
    let connect = tokio_tungstenite::connect_async_with_config(handshake, None, true);
    let (mut socket, _) =
        tokio::time::timeout(super::shared::PATIENCE, connect).await.ok()?.ok()?;

    let outcome = async {
        socket.send(Message::text(serde_json::to_string(request).ok()?)).await.ok()?;
        let mut next = async || Some(socket.next().await?.ok()?.into_data());
        let mut images = Vec::new();
        loop {
            match serde_json::from_slice(&next().await?).ok()? {
                News::Progress(report) => caller.report(report),
                News::Image(label) => {
                    let bytes = next().await?;
                    images.push(Image {
                        label,
                        format: ImageFormat::of(&bytes)?,
                        bytes: bytes.into(),
                    });
                }
                News::Outcome(outcome) => return Some(ToolResult { images, ..outcome }),
            }
        }
    };
    Some(outcome.await.unwrap_or_else(|| {
        let message = "The process that had the world open ended during this call, which may or \
                       may not have happened. Later calls will work: check before you repeat it.";
        ToolResult::unknown(Failure::new(FailureCode::LinkLost, message))
    }))
}
