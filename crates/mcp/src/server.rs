//! The ways to reach a toolbox.

use std::{io, sync::Arc, time::Duration};

use axum::routing::{MethodRouter, any_service};
use ngram_tools::Toolbox;
use rmcp::{
    ServiceExt,
    service::ServerInitializeError,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::local::LocalSessionManager,
    },
};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    sync::Semaphore,
};
use tokio_util::sync::CancellationToken;

use crate::{handler::Handler, lines::Lines};

/// The most bytes in one message from a client.
pub const LONGEST_MESSAGE: usize = 16 << 20;
/// The most calls that run at once, for all clients together.
const MOST_CALLS: usize = 256;
/// The most HTTP sessions and sessionless requests that are open at once.
const MOST_CLIENTS: usize = 4_096;
/// Not every client starts a new session by itself, so one must outlive a person's lunch.
const SESSION_IDLE_TIME: Duration = Duration::from_secs(2 * 60 * 60);

/// Serves a toolbox to MCP clients. Clones share the toolbox and the limits.
#[derive(Clone)]
pub struct McpServer {
    toolbox: Arc<dyn Toolbox>,
    calls: Arc<Semaphore>,
}

/// Why serving a client ended before the client left.
#[derive(Debug, thiserror::Error)]
#[error("the MCP connection failed: {0}")]
pub struct ServeError(Box<dyn std::error::Error + Send + Sync>);

impl McpServer {
    /// A server of `toolbox`. It does no work until a client asks.
    pub fn new(toolbox: Arc<dyn Toolbox>) -> Self {
        Self { toolbox, calls: Arc::new(Semaphore::new(MOST_CALLS)) }
    }

    /// Serves the client that started this process, as [`serve`](Self::serve) does.
    ///
    /// Nothing else may write to stdout. Tokio cannot cancel a read of stdin, so if you stop
    /// waiting for this, end the runtime with `shutdown_background`.
    pub async fn serve_stdio(&self) -> Result<(), ServeError> {
        let (input, output) = rmcp::transport::io::stdio_pipes();
        self.serve(input, output).await
    }

    /// Serves one client that speaks a message a line, until it closes `input`. Calls still in
    /// flight are dropped then. A line that is no message is refused, and the next one is read.
    pub async fn serve(
        &self,
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Result<(), ServeError> {
        let closed = CancellationToken::new();
        let lines = Lines::new(input, output, closed.clone());
        match self.handler(closed.clone()).serve_with_ct(lines, closed.child_token()).await {
            Ok(service) => service.waiting().await.map(drop).map_err(|e| ServeError(e.into())),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(_) if closed.is_cancelled() => Ok(()),
            Err(error) => Err(ServeError(error.into())),
        }
    }

    /// A Streamable HTTP endpoint. `shutdown` drops its calls and ends its streams.
    ///
    /// It checks no token, `Host` or `Origin`. Mount it only behind a layer that checks all three,
    /// or any web page that the user opens can call the tools.
    ///
    /// ```
    /// # fn app(server: ngram_mcp::McpServer, shutdown: tokio_util::sync::CancellationToken) -> axum::Router {
    /// axum::Router::new().route("/mcp", server.unguarded_route(shutdown))
    /// # }
    /// ```
    pub fn unguarded_route<S: Clone>(&self, shutdown: CancellationToken) -> MethodRouter<S> {
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .disable_allowed_origins()
            .with_max_request_body_bytes(LONGEST_MESSAGE)
            .with_cancellation_token(shutdown.child_token());
        // Older clients need a session: without one, a cancellation could not name its request.
        let mut sessions = LocalSessionManager::default();
        sessions.session_config.keep_alive = Some(SESSION_IDLE_TIME);

        let (server, seats) = (self.clone(), Arc::new(Semaphore::new(MOST_CLIENTS)));
        let admit = move || {
            let seat = Arc::clone(&seats).try_acquire_owned().map_err(|_| {
                io::Error::other(format!("{MOST_CLIENTS} clients are connected; close some"))
            })?;
            Ok(Handler { _seat: Some(seat), ..server.handler(shutdown.clone()) })
        };
        any_service(StreamableHttpService::new(admit, Arc::new(sessions), config))
    }

    fn handler(&self, shutdown: CancellationToken) -> Handler {
        let Self { toolbox, calls } = self.clone();
        Handler { toolbox, calls, shutdown, _seat: None }
    }
}
