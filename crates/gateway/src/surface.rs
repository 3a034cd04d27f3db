//! `/ws`: one socket, one surface, one session.

use std::{ops::ControlFlow, pin::pin, sync::Arc};

use axum::{
    extract::{Request, State},
    response::Response,
};
use futures::{StreamExt, stream};
use ngram_protocol::wire::Greeting;
use ngram_session::Line;
use ngram_session::fresh_id;
use url::form_urlencoded;

use crate::{
    Entity, Gateway, bridge,
    refusal::Refusal,
    socket::{Accepted, Ending, Listener, frame},
};

/// Below the bridge's, so that whatever a surface may send can be passed on.
const FRAME_BYTES: usize = bridge::FRAME_BYTES - (1 << 20);

pub(crate) async fn connect(
    State(gateway): State<Arc<Gateway>>,
    request: Request,
) -> Result<Response, Refusal> {
    let slug = form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes())
        .find(|(key, slug)| key == "shell" && !slug.is_empty())
        .map(|(_, slug)| slug.into_owned());
    gateway.clone().sockets.upgrade(request, FRAME_BYTES, move |mut socket| async move {
        let entity = slug.map_or(Ok(gateway.default_entity()), |slug| gateway.find(&slug));
        // A browser cannot read the status of a refused handshake, but it can read a close frame.
        let ending = match entity {
            Ok(entity) => attend(&mut socket, entity).await,
            Err(_) => Ending::NoSuchShell,
        };
        socket.close(ending).await;
    })
}

async fn attend(socket: &mut Accepted, entity: &Entity) -> Ending {
    let (mut line, deliveries) = entity.switchboard().open(entity.peer(fresh_id().into()));
    let greeting = frame(&Greeting::ShellConfig { shell: entity.shell.clone() });
    let actions = deliveries.flat_map(|delivery| stream::iter(delivery.actions));
    let outgoing = pin!(stream::iter([greeting]).chain(actions.map(|action| frame(&action))));
    socket.pump(&mut line, outgoing).await
}

impl Listener for Line {
    async fn text(&mut self, text: &str) -> ControlFlow<()> {
        self.hear(text, None).await;
        ControlFlow::Continue(())
    }

    async fn binary(&mut self) {
        self.refuse(None, "Send JSON in text frames, not binary ones.").await;
    }
}
