//! A surface at the far end of a stream of messages.

use std::{collections::HashMap, sync::Arc};

use async_trait::async_trait;
use ngram_protocol::{
    Action, ActionId, Envelope, Receipt,
    wire::{ReceiptStatus, SpatialContext},
};
use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};

use crate::{Description, LinkLost, Surface};

/// Actions that may wait for the far end. Past this, senders wait, within their own deadlines.
const QUEUE: usize = 64;

/// A [`Surface`] that hands its actions to a [`FarEnd`] and pairs receipts with them by id.
///
/// A transport writes what the far end yields to its socket, and settles what it reads back.
pub struct Link {
    actions: mpsc::Sender<Envelope<Action>>,
    shared: Arc<Mutex<Shared>>,
}

/// The transport's side of a [`Link`]. Dropping it loses the link.
pub struct FarEnd {
    actions: mpsc::Receiver<Envelope<Action>>,
    shared: Arc<Mutex<Shared>>,
}

struct Shared {
    description: Description,
    waiting: HashMap<ActionId, oneshot::Sender<Receipt>>,
}

impl Link {
    /// Both ends of a new link.
    pub fn new(description: Description) -> (Self, FarEnd) {
        let (sender, receiver) = mpsc::channel(QUEUE);
        let shared = Arc::new(Mutex::new(Shared { description, waiting: HashMap::new() }));
        (Self { actions: sender, shared: shared.clone() }, FarEnd { actions: receiver, shared })
    }
}

#[async_trait]
impl Surface for Link {
    async fn perform(&self, action: Envelope<Action>) -> Result<Receipt, LinkLost> {
        let Some(id) = action.action_id.clone() else {
            return self.actions.send(action).await.map(|()| Receipt::accepted()).or(Err(LinkLost));
        };
        let (sender, receipt) = oneshot::channel();
        self.shared.lock().waiting.insert(id.clone(), sender);
        let _waiting = Waiting { id, shared: &self.shared };
        self.actions.send(action).await.or(Err(LinkLost))?;
        receipt.await.or(Err(LinkLost))
    }

    fn describe(&self) -> Description {
        self.shared.lock().description.clone()
    }
}

/// Forgets an action once nobody waits for it, so that a silent peer cannot grow the table.
struct Waiting<'a> {
    id: ActionId,
    shared: &'a Mutex<Shared>,
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.shared.lock().waiting.remove(&self.id);
    }
}

impl FarEnd {
    /// The next action to deliver, or `None` once the link is dropped.
    ///
    /// An action whose sender has given up is skipped: it must not happen late, unannounced.
    pub async fn next_action(&mut self) -> Option<Envelope<Action>> {
        loop {
            let action = self.actions.recv().await?;
            let wanted = |id| self.shared.lock().waiting.contains_key(id);
            if action.action_id.as_ref().is_none_or(wanted) {
                return Some(action);
            }
        }
    }

    /// Wakes the call that waits for `receipt`. Only an action's first receipt counts.
    pub fn settle(&self, receipt: Receipt) {
        let id = receipt.completed_action_id.as_ref();
        let id = id.filter(|_| receipt.status != ReceiptStatus::Unknown);
        if let Some(waiter) = id.and_then(|id| self.shared.lock().waiting.remove(id)) {
            // The caller may give up at this very moment, and then nobody needs the receipt.
            let _ = waiter.send(receipt);
        }
    }

    /// Records the surface's latest snapshot.
    pub fn set_context(&self, context: SpatialContext) {
        self.shared.lock().description.context = context;
    }
}

impl Drop for FarEnd {
    fn drop(&mut self) {
        self.actions.close();
        self.shared.lock().waiting.clear();
    }
}
