//! What all three WebSockets share: bounds, keepalive, batched writes and a clean close.

use std::{
    ops::ControlFlow,
    pin::{Pin, pin},
    sync::atomic::{AtomicU8, AtomicUsize, Ordering},
    time::Duration,
};

use axum::{body::Body, extract::Request, http::StatusCode, response::Response};
use bytes::Bytes;
use futures::{FutureExt, Sink, SinkExt, Stream, StreamExt};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use tokio::{
    io::{self, AsyncRead, AsyncWrite, AsyncWriteExt},
    task::yield_now,
    time::{Instant, MissedTickBehavior, interval_at, timeout},
};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Error, Message,
        handshake::server::create_response_with_body,
        protocol::{CloseFrame, Role, WebSocketConfig},
    },
};
use tokio_util::{
    sync::{CancellationToken, DropGuard},
    task::TaskTracker,
};

use crate::refusal::Refusal;

pub(crate) const KEEPALIVE: Duration = Duration::from_secs(20);
/// Keepalive periods for which a peer may send nothing, or read nothing.
const STRIKES: u8 = 3;
/// How long a peer gets to take the close frame and hang up.
const LINGER: Duration = Duration::from_secs(1);

pub(crate) type Accepted = Socket<TokioIo<Upgraded>>;

/// The open sockets of a gateway or a bridge. They outlive their HTTP connections, so the HTTP
/// server cannot close them.
#[derive(Clone)]
pub(crate) struct Sockets {
    pub(crate) keepalive: Duration,
    closing: CancellationToken,
    tasks: TaskTracker,
}

impl Default for Sockets {
    fn default() -> Self {
        Self { keepalive: KEEPALIVE, closing: CancellationToken::new(), tasks: TaskTracker::new() }
    }
}

impl Sockets {
    /// Answers the handshake, and gives the socket to `serve` on a task of its own.
    pub(crate) fn upgrade<F: Future<Output = ()> + Send>(
        &self,
        mut request: Request,
        frame_bytes: usize,
        serve: impl FnOnce(Box<Accepted>) -> F + Send + 'static,
    ) -> Result<Response, Refusal> {
        if self.closing.is_cancelled() {
            return Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "The server is stopping."));
        }
        let response = create_response_with_body(&request, Body::empty).map_err(|error| {
            Refusal::bad_request(format!("This address takes a WebSocket handshake. {error}"))
        })?;
        let upgrade = hyper::upgrade::on(&mut request);
        let Self { keepalive, closing, .. } = self.clone();
        // Boxed, so that the room for it is given back once the socket is open.
        let opening = Box::pin(async move {
            let io = closing.run_until_cancelled(upgrade).await?.ok()?;
            let socket = Socket::new(TokioIo::new(io), Role::Server, frame_bytes, keepalive).await;
            Some(Box::new(Socket { closing, ..socket }))
        });
        self.tasks.spawn(async move {
            let Some(socket) = opening.await else { return };
            serve(socket).await;
        });
        Ok(response)
    }

    pub(crate) fn close_on_drop(&self) -> DropGuard {
        self.closing.clone().drop_guard()
    }

    /// Closes every socket, and takes no more.
    pub(crate) async fn close(&self) {
        self.closing.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }
}

/// Takes what comes in on a socket.
pub(crate) trait Listener: Send {
    /// Breaking closes the socket.
    fn text(&mut self, text: &str) -> impl Future<Output = ControlFlow<()>> + Send;

    fn binary(&mut self) -> impl Future<Output = ()> + Send {
        async {}
    }
}

/// Why a socket closes.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Ending {
    #[error("The peer hung up.")]
    Gone,
    #[error("The session is over.")]
    Over,
    #[error("The server is stopping.")]
    Stopping,
    #[error("The peer stopped answering pings.")]
    Silent,
    #[error("The peer stopped reading.")]
    Stalled,
    #[error("A frame may have at most {0} bytes.")]
    TooLarge(usize),
    #[error("The peer broke the WebSocket protocol.")]
    Garbled,
    #[error("This gateway has no such shell.")]
    NoSuchShell,
    #[error("The agent left the conversation.")]
    Abandoned,
}

impl Ending {
    fn code(&self) -> u16 {
        match self {
            Self::Gone | Self::Over => 1000,
            Self::Stopping => 1001,
            Self::Garbled => 1002,
            Self::Silent | Self::Stalled => 1008,
            Self::TooLarge(_) => 1009,
            Self::NoSuchShell => 4001,
            Self::Abandoned => 4500,
        }
    }
}

impl From<Error> for Ending {
    fn from(error: Error) -> Self {
        use tokio_tungstenite::tungstenite::error::{CapacityError, ProtocolError};
        match error {
            Error::Capacity(CapacityError::MessageTooLong { max_size, .. }) => {
                Self::TooLarge(max_size)
            }
            Error::Protocol(ProtocolError::ResetWithoutClosingHandshake) => Self::Gone,
            Error::Protocol(_) | Error::Utf8(_) => Self::Garbled,
            _ => Self::Gone,
        }
    }
}

pub(crate) struct Socket<S> {
    pub(crate) stream: WebSocketStream<S>,
    keepalive: Duration,
    closing: CancellationToken,
}

impl<S: AsyncRead + AsyncWrite + Unpin> Socket<S> {
    pub(crate) async fn new(io: S, role: Role, frame_bytes: usize, keepalive: Duration) -> Self {
        let config = WebSocketConfig::default()
            // Each socket holds this much for life, and the default is 128 KiB.
            .read_buffer_size(2048)
            .write_buffer_size(16 * 1024)
            .max_frame_size(Some(frame_bytes))
            .max_message_size(Some(frame_bytes));
        let stream = WebSocketStream::from_raw_socket(io, role, Some(config)).await;
        Self { stream, keepalive, closing: CancellationToken::new() }
    }

    /// Moves messages both ways until something ends the socket.
    ///
    /// Reading goes on while a write waits: two peers that both write must not deadlock.
    pub(crate) async fn pump(
        &mut self,
        listener: &mut impl Listener,
        outgoing: Pin<&mut impl Stream<Item = String>>,
    ) -> Ending {
        let (sink, mut incoming) = (&mut self.stream).split();
        let traffic = Traffic::default();
        let read = pin!(async {
            loop {
                let message = incoming.next().await.ok_or(Ending::Gone)??;
                traffic.unanswered.store(0, Ordering::Relaxed);
                traffic.heard.fetch_add(1, Ordering::Relaxed);
                match message {
                    Message::Text(text) if listener.text(&text).await.is_break() => return Ok(()),
                    Message::Binary(_) => listener.binary().await,
                    _ => {}
                }
            }
        });
        let ended = tokio::select! {
            ended = read => ended,
            ended = write(sink, outgoing, self.keepalive, &traffic) => ended,
            () = self.closing.cancelled() => Err(Ending::Stopping),
        };
        ended.err().unwrap_or(Ending::Over)
    }

    /// Says why, then reads until the peer hangs up: closing with input unread would reset the
    /// connection, and the reason could be lost.
    pub(crate) async fn close(&mut self, ending: Ending) {
        tracing::debug!("closing a socket: {ending}");
        let frame = CloseFrame { code: ending.code().into(), reason: ending.to_string().into() };
        let goodbye = async {
            self.stream.close(Some(frame)).await.ok()?;
            self.stream.get_mut().shutdown().await.ok()?;
            io::copy(self.stream.get_mut(), &mut io::sink()).await.ok()
        };
        // The peer may be gone already, and then there is nobody to tell.
        let _ = timeout(LINGER, Box::pin(goodbye)).await;
    }
}

/// What a socket's reading half tells its writing half.
#[derive(Default)]
struct Traffic {
    /// Pings sent since the last message came.
    unanswered: AtomicU8,
    /// Messages that came since the last write.
    heard: AtomicUsize,
}

/// Writes whatever is ready and flushes once for all of it. Pings every `keepalive`.
async fn write(
    mut sink: impl Sink<Message, Error = Error> + Unpin,
    mut outgoing: Pin<&mut impl Stream<Item = String>>,
    keepalive: Duration,
    Traffic { unanswered, heard }: &Traffic,
) -> Result<(), Ending> {
    let keepalive = keepalive.clamp(Duration::from_millis(1), Duration::from_secs(3600));
    let patience = keepalive * STRIKES.into();
    let mut pings = interval_at(Instant::now() + keepalive, keepalive);
    pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        let mut next = Some(tokio::select! {
            text = outgoing.next() => Message::text(text.ok_or(Ending::Abandoned)?),
            _ = pings.tick() => match unanswered.fetch_add(1, Ordering::Relaxed) + 1 {
                STRIKES.. => return Err(Ending::Silent),
                _ => Message::Ping(Bytes::new()),
            },
        });
        // Several receipts woke several callers. Let them all queue their next action first.
        if heard.swap(0, Ordering::Relaxed) > 1 {
            yield_now().await;
        }
        while let Some(message) = next {
            timeout(patience, sink.feed(message)).await.or(Err(Ending::Stalled))??;
            next = match outgoing.next().now_or_never() {
                Some(text) => Some(Message::text(text.ok_or(Ending::Abandoned)?)),
                None => None,
            };
        }
        timeout(patience, sink.flush()).await.or(Err(Ending::Stalled))??;
    }
}

/// The text of a frame.
pub(crate) fn frame(message: &impl serde::Serialize) -> String {
    serde_json::to_string(message).expect("wire messages have only text for keys")
}
