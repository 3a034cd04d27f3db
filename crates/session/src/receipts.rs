//! Pairs receipts with the calls that wait for them.

use std::collections::HashMap;

use ngram_protocol::{Action, ActionId, Envelope, Receipt, wire::ReceiptStatus};
use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};

use crate::LinkLost;

/// Messages that may wait for one peer. Past this, senders wait, within their own deadlines.
pub(crate) const QUEUE: usize = 64;

/// The calls that wait on one peer.
#[derive(Default)]
pub(crate) struct Receipts(Mutex<HashMap<ActionId, oneshot::Sender<Receipt>>>);

impl Receipts {
    /// Queues `action` and, if it asks for a receipt, waits for that.
    ///
    /// Queues hold boxes because a channel sets aside 32 slots as soon as it is made.
    pub(crate) async fn exchange<T: From<Envelope<Action>>>(
        &self,
        queue: &mpsc::Sender<Box<T>>,
        action: Envelope<Action>,
    ) -> Result<Receipt, LinkLost> {
        let id = action.action_id.clone();
        let action = Box::new(T::from(action));
        let Some(id) = id else {
            return queue.send(action).await.map(|()| Receipt::accepted()).or(Err(LinkLost));
        };
        let (sender, receipt) = oneshot::channel();
        self.0.lock().insert(id.clone(), sender);
        let _waiting = Waiting { id, receipts: self };
        queue.send(action).await.or(Err(LinkLost))?;
        receipt.await.or(Err(LinkLost))
    }

    /// False once the sender of `action` has given up: it must not happen late, unannounced.
    pub(crate) fn is_wanted(&self, action: &Envelope<Action>) -> bool {
        action.action_id.as_ref().is_none_or(|id| self.0.lock().contains_key(id))
    }

    /// Wakes the call that waits for `receipt`, or gives it back if none does. Only an action's
    /// first receipt of a known status counts.
    pub(crate) fn settle(&self, receipt: Receipt) -> Option<Receipt> {
        let id = receipt.completed_action_id.as_ref();
        let id = id.filter(|_| receipt.status != ReceiptStatus::Unknown);
        match id.and_then(|id| self.0.lock().remove(id)) {
            Some(waiter) => waiter.send(receipt).err(),
            None => Some(receipt),
        }
    }

    /// Ends every wait with [`LinkLost`].
    pub(crate) fn abandon(&self) {
        self.0.lock().clear();
    }
}

/// Forgets an action once nobody waits for it, so that a silent peer cannot grow the table.
struct Waiting<'a> {
    id: ActionId,
    receipts: &'a Receipts,
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.receipts.0.lock().remove(&self.id);
    }
}
