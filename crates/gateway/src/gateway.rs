//! The routes that surfaces use.

use std::{sync::Arc, time::Duration};

use axum::{
    extract::{Path, State},
    http::Method,
    response::Response,
    routing::{any, get, post},
};
use ngram_protocol::did_you_mean;
use ngram_workspace::Workspace;

use crate::{
    Access, Entity, Error, Server, access::Door, files, message, previews, refusal::Refusal,
    socket::Sockets, surface,
};

/// Serves `/ws`, `/api/shells/…`, `/shells/…` and `/workspace/…` for one Entity or several.
#[derive(Clone)]
pub struct Gateway {
    /// The first is the default.
    entities: Vec<Entity>,
    workspace: Option<Workspace>,
    extra: axum::Router,
    pub(crate) sockets: Sockets,
    pub(crate) messages: message::Places,
}

impl Gateway {
    /// A surface that names no shell joins `entity`.
    pub fn new(entity: Entity) -> Self {
        Self {
            entities: vec![entity],
            workspace: None,
            extra: axum::Router::new(),
            sockets: Sockets::default(),
            messages: message::Places::default(),
        }
    }

    /// Adds an Entity, which surfaces join with `/ws?shell=<slug>`.
    pub fn entity(mut self, entity: Entity) -> Result<Self, Error> {
        if self.find(&entity.shell.slug).is_ok() {
            return Err(Error::DuplicateSlug(entity.shell.slug));
        }
        self.entities.push(entity);
        Ok(self)
    }

    /// Serves the files of `workspace` at `/workspace/<path>`.
    #[must_use]
    pub fn workspace(self, workspace: Workspace) -> Self {
        Self { workspace: Some(workspace), ..self }
    }

    /// Adds routes of your own, behind the same access rules.
    #[must_use]
    pub fn merge(self, routes: axum::Router) -> Self {
        Self { extra: self.extra.merge(routes), ..self }
    }

    /// How often a socket is pinged; 20 seconds by default. A peer that sends nothing, or reads
    /// nothing, for three times as long is dropped.
    #[must_use]
    pub fn keepalive(mut self, period: Duration) -> Self {
        self.sockets.keepalive = period;
        self
    }

    /// The routes, behind `access`, to merge into a router of your own. Turn `TCP_NODELAY` on in
    /// your listener, and call [`close`](Self::close) when you stop.
    pub fn routes(&self, access: &Access) -> axum::Router {
        // A fallback would pass unguarded, so one that came with the extra routes is left out.
        access.guard_routes(Door::Gateway, self.unguarded().reset_fallback())
    }

    /// Closes every socket, and takes no more.
    pub async fn close(&self) {
        self.sockets.close().await;
    }

    /// Serves until `shutdown` ends. Then closes the sockets and lets requests in flight finish.
    pub async fn serve(
        self,
        server: Server,
        shutdown: impl Future<Output = ()>,
    ) -> Result<(), Error> {
        server.run(Door::Gateway, self.unguarded(), &self.sockets, shutdown).await
    }

    fn unguarded(&self) -> axum::Router {
        let mut routes = axum::Router::new()
            .route("/ws", get(surface::connect))
            .route("/api/shells/{slug}/message", post(message::send))
            .route("/api/shells/{slug}/blender/{*path}", any(blender))
            .route("/shells/{slug}/{*path}", get(files::of_shell));
        if let Some(workspace) = &self.workspace {
            routes =
                routes.route("/workspace/{*path}", get(files::serve).with_state(workspace.clone()));
        }
        routes.with_state(Arc::new(self.clone())).merge(self.extra.clone())
    }

    pub(crate) fn default_entity(&self) -> &Entity {
        &self.entities[0]
    }

    pub(crate) fn find(&self, slug: &str) -> Result<&Entity, Refusal> {
        self.entities.iter().find(|entity| entity.shell.slug == slug).ok_or_else(|| {
            let nearest = did_you_mean(slug, self.entities.iter().map(|e| &*e.shell.slug));
            Refusal::not_found(format!("There is no shell \"{slug:.64}\".{nearest}"))
        })
    }
}

async fn blender(
    State(gateway): State<Arc<Gateway>>,
    Path((slug, path)): Path<(String, String)>,
    method: Method,
) -> Result<Response, Refusal> {
    previews::serve(gateway.find(&slug)?, &method, &path).await
}
