//! A surface at the far end of a stream of messages.

use std::sync::Arc;

use async_trait::async_trait;
use ngram_protocol::{Action, Envelope, Receipt, wire::SpatialContext};
use parking_lot::Mutex;
use tokio::sync::mpsc;

use crate::{
    Description, LinkLost, Surface,
    receipts::{QUEUE, Receipts},
};

/// A [`Surface`] that hands its actions to a [`FarEnd`] and pairs receipts with them by id.
///
/// A transport writes what the far end yields to its socket, and settles what it reads back.
/// One that also carries a conversation uses a [`Line`](crate::Line) instead.
pub struct Link {
    actions: mpsc::Sender<Box<Envelope<Action>>>,
    shared: Arc<Shared>,
}

/// The transport's side of a [`Link`]. Dropping it loses the link.
pub struct FarEnd {
    actions: mpsc::Receiver<Box<Envelope<Action>>>,
    shared: Arc<Shared>,
}

struct Shared {
    description: Mutex<Description>,
    receipts: Receipts,
}

impl Link {
    /// Both ends of a new link.
    pub fn new(description: Description) -> (Self, FarEnd) {
        let (sender, receiver) = mpsc::channel(QUEUE);
        let shared =
            Arc::new(Shared { description: description.into(), receipts: Receipts::default() });
        (Self { actions: sender, shared: shared.clone() }, FarEnd { actions: receiver, shared })
    }
}

#[async_trait]
impl Surface for Link {
    async fn perform(&self, action: Envelope<Action>) -> Result<Receipt, LinkLost> {
        self.shared.receipts.exchange(&self.actions, action).await
    }

    fn describe(&self) -> Description {
        self.shared.description.lock().clone()
    }
}

impl FarEnd {
    /// The next action to deliver, or `None` once the link is dropped.
    ///
    /// An action whose sender has given up is skipped: it must not happen late, unannounced.
    pub async fn next_action(&mut self) -> Option<Envelope<Action>> {
        loop {
            let action = self.actions.recv().await?;
            if self.shared.receipts.is_wanted(&action) {
                return Some(*action);
            }
        }
    }

    /// Wakes the call that waits for `receipt`. Only an action's first receipt counts.
    pub fn settle(&self, receipt: Receipt) {
        self.shared.receipts.settle(receipt);
    }

    /// Records the surface's latest snapshot.
    pub fn set_context(&self, context: SpatialContext) {
        self.shared.description.lock().context = context;
    }
}

impl Drop for FarEnd {
    fn drop(&mut self) {
        self.actions.close();
        self.shared.receipts.abandon();
    }
}
