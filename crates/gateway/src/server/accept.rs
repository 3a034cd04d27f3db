//! Accepts connections, each on its own task, and lets them finish on shutdown.

use std::{pin::pin, sync::Arc, time::Duration};

use axum::{
    Extension,
    extract::Request,
    http::{StatusCode, header},
    serve::Listener,
};
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpStream},
    task::JoinSet,
    time::timeout,
};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;

use super::Server;
use crate::{
    Access, Error,
    access::{Door, Secure},
    refusal::Refusal,
    socket::Sockets,
};

/// How long a peer may take over each of the TLS handshake and a request's headers.
const HANDSHAKE: Duration = Duration::from_secs(30);
/// The first byte of every TLS connection.
const TLS_HANDSHAKE_RECORD: u8 = 0x16;

struct Site {
    routes: axum::Router,
    /// And what plain HTTP gets on the same port.
    tls: Option<(TlsAcceptor, axum::Router)>,
    stopping: CancellationToken,
}

impl Server {
    /// Serves `routes` alone, behind the access rules, until `shutdown` ends.
    pub async fn serve(
        self,
        routes: axum::Router,
        shutdown: impl Future<Output = ()>,
    ) -> Result<(), Error> {
        self.run(Door::Gateway, routes, &Sockets::default(), shutdown).await
    }

    pub(crate) async fn run(
        self,
        door: Door,
        routes: axum::Router,
        sockets: &Sockets,
        shutdown: impl Future<Output = ()>,
    ) -> Result<(), Error> {
        let Self { listener, address, access, certificate, grace, .. } = self;
        let mut listener =
            TcpListener::from_std(listener).map_err(|error| Error::Listen { address, error })?;
        let mut routes = access.guard_all(door, routes);
        if certificate.is_some() {
            routes = routes.layer(Extension(Secure));
        }
        let site = Arc::new(Site {
            // Giving the state now builds each route once, and not for every request.
            routes: routes.with_state(()),
            tls: certificate.map(|certificate| (certificate.config.into(), to_https(access))),
            stopping: CancellationToken::new(),
        });
        // If this future is dropped, the set aborts its tasks and the guard closes the sockets.
        let _closer = sockets.close_on_drop();
        let mut connections = JoinSet::new();
        let mut shutdown = pin!(shutdown);
        loop {
            tokio::select! {
                () = &mut shutdown => break,
                // Axum's accept waits out errors such as having too many open files.
                (stream, _) = Listener::accept(&mut listener) => {
                    connections.spawn(site.clone().connect(stream));
                }
                Some(_) = connections.join_next() => {}
            }
        }
        drop(listener);
        site.stopping.cancel();
        let finish = async { while connections.join_next().await.is_some() {} };
        if tokio::join!(sockets.close(), timeout(grace, finish)).1.is_err() {
            tracing::warn!("dropping {} requests that outlasted the shutdown", connections.len());
            connections.shutdown().await;
        }
        Ok(())
    }
}

impl Site {
    async fn connect(self: Arc<Self>, stream: TcpStream) -> Option<()> {
        stream.set_nodelay(true).ok()?;
        let Some((acceptor, to_https)) = &self.tls else {
            return self.http(stream, &self.routes).await;
        };
        let mut first = [0];
        self.in_time(stream.peek(&mut first)).await?.ok()?;
        if first != [TLS_HANDSHAKE_RECORD] {
            return self.http(stream, to_https).await;
        }
        // Boxed, so that a plain connection does not carry the room for TLS.
        Box::pin(async {
            let stream = self.in_time(acceptor.accept(stream)).await?.ok()?;
            self.http(stream, &self.routes).await
        })
        .await
    }

    async fn in_time<T>(&self, step: impl Future<Output = T>) -> Option<T> {
        self.stopping.run_until_cancelled(timeout(HANDSHAKE, step)).await?.ok()
    }

    async fn http<S>(&self, stream: S, routes: &axum::Router) -> Option<()>
    where
        S: AsyncRead + AsyncWrite + Unpin + Send + 'static,
    {
        let mut connection = pin!(
            http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(HANDSHAKE)
                .serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes.clone()))
                .with_upgrades()
        );
        if self.stopping.run_until_cancelled(connection.as_mut()).await.is_none() {
            connection.as_mut().graceful_shutdown();
            connection.await.ok()?;
        }
        Some(())
    }
}

fn to_https(access: Access) -> axum::Router {
    axum::Router::new().fallback(async move |request: Request| {
        let host = access.check_host(&request)?;
        let path = request.uri().path_and_query().map_or("/", |path| path.as_str());
        let location = [(header::LOCATION, format!("https://{host}{path}"))];
        let page = format!("This port needs HTTPS. Open https://{host}/ instead.\n");
        Ok::<_, Refusal>((StatusCode::TEMPORARY_REDIRECT, location, page))
    })
}
