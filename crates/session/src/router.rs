//! The surfaces of one Entity, and the choice among them.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use ngram_protocol::{
    SessionId,
    wire::{Failure, FailureCode},
};
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::{Session, Surface};

/// The connected surfaces of one Entity. Clones share them.
#[derive(Clone, Default)]
pub struct Router(Arc<Mutex<Sessions>>);

#[derive(Default)]
struct Sessions {
    by_arrival: BTreeMap<u64, Session>,
    arrival_of: HashMap<SessionId, u64>,
    arrivals: u64,
    changes: watch::Sender<()>,
}

impl Sessions {
    fn close(&mut self, arrival: u64) {
        if let Some(session) = self.by_arrival.remove(&arrival) {
            self.arrival_of.remove(session.id());
            session.close();
            self.changes.send_replace(());
        }
    }
}

/// Keeps a surface connected. Dropping it disconnects the surface and ends the waits on it.
#[must_use = "the surface is disconnected when this is dropped"]
pub struct Connection {
    router: Router,
    arrival: u64,
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.router.0.lock().close(self.arrival);
    }
}

/// There is nowhere to send an action.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error(
    "No surface is connected, so nothing was sent and nothing is queued. \
     Connect one and call again. ar_blender works without one."
)]
pub struct NoSurface;

impl From<NoSurface> for Failure {
    fn from(error: NoSurface) -> Self {
        Self::new(FailureCode::NoSurface, error)
    }
}

impl Router {
    /// Makes `surface` the newest session. An older session with the same id is disconnected.
    pub fn connect(&self, id: SessionId, surface: Arc<dyn Surface>) -> Connection {
        let mut sessions = self.0.lock();
        if let Some(&older) = sessions.arrival_of.get(&id) {
            sessions.close(older);
        }
        sessions.arrivals += 1;
        let arrival = sessions.arrivals;
        sessions.arrival_of.insert(id.clone(), arrival);
        sessions.by_arrival.insert(arrival, Session::new(id, surface));
        sessions.changes.send_replace(());
        Connection { router: self.clone(), arrival }
    }

    /// The session where the call began, if it is connected; otherwise the newest.
    pub fn choose(&self, origin: Option<&SessionId>) -> Result<Session, NoSurface> {
        let sessions = self.0.lock();
        origin
            .and_then(|id| sessions.by_arrival.get(sessions.arrival_of.get(id)?))
            .or_else(|| sessions.by_arrival.values().next_back())
            .cloned()
            .ok_or(NoSurface)
    }

    /// Every connected session, oldest first.
    pub fn sessions(&self) -> Vec<Session> {
        self.0.lock().by_arrival.values().cloned().collect()
    }

    /// Changes whenever a surface connects or leaves.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.0.lock().changes.subscribe()
    }

    /// Ends every wait on every surface. Later actions go through as usual.
    pub fn cancel_pending(&self) {
        self.0.lock().by_arrival.values().for_each(Session::cancel_pending);
    }
}
