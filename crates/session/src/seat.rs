//! A conversation for a surface that lives in this process.

use std::sync::Arc;

use futures::{StreamExt, stream::FuturesUnordered};
use ngram_protocol::{
    Action, ActionId, Envelope, Event, Receipt,
    wire::{Failure, FailureCode},
};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::Mutex;
use tokio_util::task::AbortOnDropHandle;

use crate::{
    Deliveries, Description, Line, LinkLost, Outgoing, Peer, Surface, Switchboard, line::Standing,
};

/// Actions that may be under way at once, each for a receipt.
const AWAITED: usize = 64;

/// One conversation between an Entity and the people at a [`Surface`]. What the Entity says and
/// does in it is performed there. Dropping it cancels the conversation's turns.
pub struct Seat {
    line: Arc<Mutex<Line>>,
    surface: Arc<dyn Surface>,
    _performing: AbortOnDropHandle<()>,
}

impl Seat {
    /// Begins the conversation. Needs a Tokio runtime.
    pub fn take(switchboard: &Switchboard, peer: Peer, surface: Arc<dyn Surface>) -> Self {
        // A far Entity sends its tools' actions only to a peer that is ready for them.
        let Description { tools, context, .. } = surface.describe();
        let ready = Event::ShellReady {
            shell_name: Some(peer.shell_name.clone()),
            capabilities: context.surface.as_ref().map(|surface| surface.capabilities),
            tools,
            spatial_context: Some(context.into()),
        };
        let peer = Peer { ready: Some(Box::new(ready.into())), ..peer };
        let (line, deliveries) = Line::open(switchboard.clone(), peer, Standing::Seated);
        let line = Arc::new(Mutex::new(line));
        let task = tokio::spawn(perform(deliveries, line.clone(), surface.clone()));
        Self { line, surface, _performing: AbortOnDropHandle::new(task) }
    }

    /// Tells the Entity of `event`, and of how things stand on the surface. Never waits for a turn.
    pub async fn tell(&self, event: &Event) {
        let mut json = json!(event);
        json["spatialContext"] = json!(self.surface.describe().context);
        self.line.lock().await.hear(&json.to_string(), None).await;
    }
}

/// Actions go in order, except that none waits behind one whose sender waits for a receipt.
async fn perform(deliveries: Deliveries, line: Arc<Mutex<Line>>, surface: Arc<dyn Surface>) {
    let mut actions = deliveries.flat_map(|delivery| futures::stream::iter(delivery.actions));
    let mut awaited = FuturesUnordered::new();
    loop {
        let action = tokio::select! {
            action = actions.next(), if awaited.len() < AWAITED => action,
            Some(_) = awaited.next() => continue,
        };
        let Some(action) = action else { return };
        let (id, action) = match read(action) {
            (Some(id), action) => (id, action),
            (None, Ok(action)) => {
                _ = surface.perform(action).await;
                continue;
            }
            (None, Err(_)) => continue,
        };
        let (line, surface) = (line.clone(), surface.clone());
        awaited.push(AbortOnDropHandle::new(tokio::spawn(async move {
            let lost = |_| Failure::new(FailureCode::LinkLost, LinkLost).into();
            let receipt = match action {
                Ok(action) => surface.perform(action).await.unwrap_or_else(lost),
                Err(refusal) => refusal.into(),
            };
            let receipt = Receipt { completed_action_id: Some(id), ..receipt };
            let json = json!(Event::ActionCompleted(receipt)).to_string();
            line.lock().await.hear(&json, None).await;
        })));
    }
}

/// An action that cannot be read may still ask for a receipt.
fn read(action: Outgoing) -> (Option<ActionId>, Result<Envelope<Action>, Failure>) {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Awaited {
        action_id: ActionId,
    }

    let id = match &action {
        Outgoing::Made(action) => action.action_id.clone(),
        Outgoing::Relayed(json) => {
            serde_json::from_str(json.get()).ok().map(|Awaited { action_id }| action_id)
        }
    };
    let refusal = |error| {
        let why = format!("The action cannot be read: {error:.200}. Nothing changed.");
        Failure::new(FailureCode::InvalidArgument, why)
    };
    (id, action.read().map_err(refusal))
}
