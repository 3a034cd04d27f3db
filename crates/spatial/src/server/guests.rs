//! Both ends of a call or a turn that one process asks for through a data folder's owner.
//!
//! Each has a WebSocket of its own. The handshake is the owner's promise to carry it out, so
//! a call whose handshake failed is safe to try elsewhere. Closing the socket cancels the call.

use axum::{
    extract::{Path, State, WebSocketUpgrade, ws},
    http::{StatusCode, header::AUTHORIZATION},
    response::Response,
    routing::get,
};
use futures::{SinkExt, StreamExt};
use ngram_gateway::Entity;
use ngram_protocol::{Action, SessionId, wire::AgentError};
use ngram_session::TurnError;
use ngram_tools::{
    Caller, Failure, FailureCode, Image, ImageFormat, Progress, ToolResult, Toolbox,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::{net::TcpStream, sync::mpsc};
use tokio_tungstenite::{
    MaybeTlsStream, WebSocketStream,
    tungstenite::{ClientRequestBuilder, Message},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{Instance, asking::Question};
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

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum TurnNews {
    Action(Box<Action>),
    Answer(String),
    Error(AgentError, String),
}

/// The owner's end.
#[derive(Clone)]
pub(super) struct Reception {
    spatial: Spatial,
    pub(super) entity: Entity,
    calls: TaskTracker,
    closed: CancellationToken,
    shutdown: CancellationToken,
}

impl Reception {
    pub(super) fn new(spatial: Spatial, entity: Entity, shutdown: CancellationToken) -> Self {
        let calls = TaskTracker::new();
        // A tracker goes on counting once it is closed, and only then can it be waited for.
        calls.close();
        Self { spatial, entity, calls, closed: shutdown.child_token(), shutdown }
    }

    pub(super) fn routes(&self) -> axum::Router {
        axum::Router::new().route("/{errand}", get(admit)).with_state(self.clone())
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
        let (reporter, reports) = mpsc::channel(QUEUED_REPORTS);
        let caller =
            Caller::default().on_progress(move |it| drop(reporter.try_send(News::Progress(it))));
        let caller = origin.into_iter().fold(caller, Caller::in_session);
        let call = self.spatial.call_as(&caller, &name, arguments);
        let mut outcome = reporting(&mut socket, reports, call).await?;
        for Image { label, bytes, .. } in outcome.images.drain(..) {
            socket.feed(frame(News::Image(label))).await.ok()?;
            socket.feed(ws::Message::binary(bytes)).await.ok()?;
        }
        socket.send(frame(News::Outcome(outcome))).await.ok()
    }

    async fn take_turn(&self, mut socket: ws::WebSocket) -> Option<()> {
        let question: Question =
            serde_json::from_slice(&socket.recv().await?.ok()?.into_data()).ok()?;
        let (reporter, reports) = mpsc::channel(QUEUED_REPORTS);
        let listener = |action| drop(reporter.try_send(TurnNews::Action(Box::new(action))));
        let turn = question.put(&self.spatial, &self.entity, &listener);
        let last = match reporting(&mut socket, reports, turn).await? {
            Ok(answer) => TurnNews::Answer(answer),
            Err(TurnError { code, message }) => TurnNews::Error(code, message),
        };
        socket.send(frame(last)).await.ok()
    }
}

/// Awaits `work` and sends its `reports`, unless the guest hangs up.
async fn reporting<T>(
    socket: &mut ws::WebSocket,
    mut reports: mpsc::Receiver<impl Serialize>,
    work: impl Future<Output = T>,
) -> Option<T> {
    let mut work = std::pin::pin!(work);
    let outcome = loop {
        tokio::select! {
            Some(report) = reports.recv() => socket.send(frame(report)).await.ok()?,
            outcome = &mut work => break outcome,
            _ = socket.recv() => return None,
        }
    };
    while let Ok(report) = reports.try_recv() {
        socket.feed(frame(report)).await.ok()?;
    }
    Some(outcome)
}

fn frame(news: impl Serialize) -> ws::Message {
    ws::Message::text(json!(news).to_string())
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Errand {
    Call,
    Turn,
}

async fn admit(
    State(reception): State<Reception>,
    Path(errand): Path<Errand>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, StatusCode> {
    let counted = reception.calls.token();
    if reception.closed.is_cancelled() {
        return Err(StatusCode::SERVICE_UNAVAILABLE);
    }
    let upgrade = upgrade.max_message_size(CALL_BYTES).max_frame_size(CALL_BYTES);
    Ok(upgrade.on_upgrade(async move |socket| {
        let shutdown = &reception.shutdown;
        match errand {
            Errand::Call => shutdown.run_until_cancelled(reception.answer(socket)).await,
            Errand::Turn => shutdown.run_until_cancelled(reception.take_turn(socket)).await,
        };
        drop(counted);
    }))
}

/// The guest's end. `None` if the owner did not take the call, which then has not begun.
pub(super) async fn call(
    owner: &Instance,
    caller: &Caller,
    request: &Request,
) -> Option<ToolResult> {
    let mut socket = knock(owner, "call").await?;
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

/// Like [`call`], for a turn.
pub(super) async fn ask(
    owner: &Instance,
    question: &Question,
    listener: &(dyn Fn(Action) + Send + Sync),
) -> Option<Result<String, TurnError>> {
    let mut socket = knock(owner, "turn").await?;
    let outcome = async {
        socket.send(Message::text(serde_json::to_string(question).ok()?)).await.ok()?;
        loop {
            match serde_json::from_slice(&socket.next().await?.ok()?.into_data()).ok()? {
                TurnNews::Action(action) => listener(*action),
                TurnNews::Answer(answer) => return Some(Ok(answer)),
                TurnNews::Error(code, message) => return Some(Err(TurnError { code, message })),
            }
        }
    };
    Some(outcome.await.unwrap_or_else(|| {
        let why = "The process that had the world open ended during this turn. What it did stays.";
        Err(TurnError::new(AgentError::AgentOffline, why))
    }))
}

async fn knock(
    owner: &Instance,
    errand: &str,
) -> Option<WebSocketStream<MaybeTlsStream<TcpStream>>> {
    let handshake = ClientRequestBuilder::new(format!("{}/{errand}", owner.guests).parse().ok()?)
        .with_header(AUTHORIZATION.as_str(), format!("Bearer {}", owner.token));
    let connect = tokio_tungstenite::connect_async_with_config(handshake, None, true);
    Some(tokio::time::timeout(super::shared::PATIENCE, connect).await.ok()?.ok()?.0)
}
