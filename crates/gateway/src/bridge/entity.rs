//! The end that answers: any Entity, served to far gateways.

use std::{ops::ControlFlow, pin::pin, sync::Arc, task::Poll, time::Duration};

use axum::{
    Json,
    extract::{Path, Request, State},
    http::Method,
    response::Response,
    routing::{any, get},
};
use futures::{Stream, StreamExt, stream};
use ngram_protocol::{
    Action,
    blender::is_slug,
    wire::{
        AgentError,
        bridge::{FromEntity, ToEntity},
    },
};
use ngram_session::{Deliveries, Delivery, Line, Outgoing, Peer, TurnError};
use serde::{Deserialize, Serialize};
use serde_json::{json, value::RawValue};
use tokio::sync::mpsc;

use super::FRAME_BYTES;
use crate::{
    Access, Entity, Error, Server,
    access::Door,
    previews,
    refusal::Refusal,
    socket::{Listener, Sockets, frame},
};

/// Serves an Entity to gateways elsewhere, at `/`, `/health` and `/blender/…`.
///
/// Their surfaces appear in the Entity's router, so its tools act on them as on any other.
#[derive(Clone)]
pub struct Bridge {
    entity: Entity,
    sockets: Sockets,
}

impl Bridge {
    /// Serves `entity`, which a [`Gateway`](crate::Gateway) may be serving too.
    pub fn new(entity: Entity) -> Self {
        Self { entity, sockets: Sockets::default() }
    }

    /// As [`Gateway::keepalive`](crate::Gateway::keepalive).
    #[must_use]
    pub fn keepalive(mut self, period: Duration) -> Self {
        self.sockets.keepalive = period;
        self
    }

    /// The routes, behind `access`, to merge or nest into a router of your own.
    pub fn routes(&self, access: &Access) -> axum::Router {
        access.guard_routes(Door::Bridge, self.unguarded())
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
        server.run(Door::Bridge, self.unguarded(), &self.sockets, shutdown).await
    }

    fn unguarded(&self) -> axum::Router {
        let health = async || Json(json!({"ok": true, "service": "ngram-entity-bridge"}));
        axum::Router::new()
            .route("/", get(connect))
            .route("/health", get(health))
            .route("/blender/{*path}", any(blender))
            .with_state(Arc::new(self.clone()))
    }
}

async fn blender(
    State(bridge): State<Arc<Bridge>>,
    Path(path): Path<String>,
    method: Method,
) -> Result<Response, Refusal> {
    previews::serve(&bridge.entity, &method, &path).await
}

async fn connect(State(bridge): State<Arc<Bridge>>, request: Request) -> Result<Response, Refusal> {
    bridge.clone().sockets.upgrade(request, FRAME_BYTES, move |mut socket| async move {
        let ending = {
            let (writer, orders) = mpsc::channel(4);
            let mut caller = Caller { entity: &bridge.entity, line: None, writer };
            socket.pump(&mut caller, pin!(frames(orders))).await
        };
        socket.close(ending).await;
    })
}

/// What the reading half of a socket asks of the writing half.
enum Order {
    Write(String),
    /// Say `session.ready`, and write this conversation's actions from now on.
    Begin(Deliveries),
}

fn frames(mut orders: mpsc::Receiver<Order>) -> impl Stream<Item = String> {
    /// [`FromEntity::Actions`], with room for actions that are only passing through.
    #[derive(Serialize)]
    #[serde(tag = "type", rename = "actions", rename_all = "camelCase")]
    struct Actions {
        actions: Vec<Outgoing>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reply_to: Option<String>,
    }

    let mut current = None;
    stream::poll_fn(move |cx| match (orders.poll_recv(cx), &mut current) {
        (Poll::Ready(order), current) => Poll::Ready(order.map(|order| match order {
            Order::Write(text) => text,
            Order::Begin(deliveries) => {
                *current = Some(deliveries);
                frame(&FromEntity::SessionReady)
            }
        })),
        (Poll::Pending, None) => Poll::Pending,
        (Poll::Pending, Some(deliveries)) => deliveries.poll_next_unpin(cx).map(|delivery| {
            delivery.map(|Delivery { actions, reply_to }| frame(&Actions { actions, reply_to }))
        }),
    })
}

/// A far gateway, on one socket.
struct Caller<'a> {
    entity: &'a Entity,
    line: Option<Line>,
    writer: mpsc::Sender<Order>,
}

impl Listener for Caller<'_> {
    async fn text(&mut self, text: &str) -> ControlFlow<()> {
        /// [`ToEntity::SessionEvent`] with its event unread, so that a bad one fails alone.
        #[derive(Deserialize)]
        struct Head<'a> {
            r#type: String,
            id: Option<String>,
            #[serde(borrow)]
            event: Option<&'a RawValue>,
        }

        match serde_json::from_str::<Head<'_>>(text) {
            Ok(Head { r#type, id, event }) if r#type == "session.event" => {
                self.event(id, event.map_or("null", RawValue::get)).await;
                ControlFlow::Continue(())
            }
            _ => Box::pin(self.control(text)).await,
        }
    }
}

impl Caller<'_> {
    async fn event(&mut self, reply_to: Option<String>, json: &str) {
        if let Some(line) = &mut self.line {
            return line.hear(json, reply_to).await;
        }
        let why = "The event was ignored. Send session.start first.";
        let actions = vec![Action::from(TurnError::new(AgentError::BindingError, why)).into()];
        self.write(&FromEntity::Actions { actions, reply_to }).await;
    }

    async fn control(&mut self, text: &str) -> ControlFlow<()> {
        match serde_json::from_str(text) {
            Ok(ToEntity::SessionStart { session_id, .. })
                if !(1..=128).contains(&session_id.as_str().len()) =>
            {
                self.refuse("`sessionId` has 1 to 128 bytes").await;
            }
            Ok(ToEntity::SessionStart {
                session_id,
                shell_name,
                shell_slug,
                ar_cognition_context_markdown,
                surface_ready,
                work_status,
                ..
            }) => {
                let own = &self.entity.shell;
                let peer = Peer {
                    id: session_id,
                    shell: shell_slug.filter(|slug| is_slug(slug)).unwrap_or(own.slug.clone()),
                    shell_name: shell_name.unwrap_or(own.name.clone()),
                    briefing: ar_cognition_context_markdown.map(Into::into),
                    ready: surface_ready,
                };
                self.start(peer, work_status == Some(true)).await;
            }
            Ok(ToEntity::BrainConfigure { id, .. }) => {
                let why = "This Entity's model is set where it runs, not by a gateway. \
                           Nothing changed.";
                let error = Some(why.into());
                let answer =
                    FromEntity::BrainConfigured { reply_to: id, ok: false, status: None, error };
                self.write(&answer).await;
            }
            Ok(ToEntity::Ping) => self.write(&FromEntity::Pong).await,
            Ok(ToEntity::SessionStop) => return ControlFlow::Break(()),
            Ok(ToEntity::SessionEvent { .. } | ToEntity::Unknown) => {}
            Err(error) => self.refuse(&error.to_string()).await,
        }
        ControlFlow::Continue(())
    }

    async fn start(&mut self, peer: Peer, shows_work: bool) {
        let (line, deliveries) = self.entity.switchboard().open(peer);
        self.order(Order::Begin(deliveries)).await;
        line.outbox().tell(shows_work.then_some(Action::WorkStatusReset)).await;
        self.line = Some(line);
    }

    async fn refuse(&self, why: &str) {
        self.write(&FromEntity::Error { message: format!("A frame was ignored: {why:.300}") })
            .await;
    }

    async fn write(&self, message: &FromEntity) {
        self.order(Order::Write(frame(message))).await;
    }

    async fn order(&self, order: Order) {
        // The writing half lives exactly as long as this one.
        let _ = self.writer.send(order).await;
    }
}
