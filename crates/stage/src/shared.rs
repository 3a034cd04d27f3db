//! The state behind a stage, and the only way to change it.

use std::{
    panic,
    sync::Arc,
    time::{Duration, SystemTime},
};

use ngram_protocol::{
    wire::{Creations, Failure, Millis},
    world::PROTOCOL,
};
use ngram_world::{Draft, EditReceipt, World};
use tokio::{
    sync::{Mutex, watch},
    time::{Instant, timeout_at},
};

use crate::{AssetSource, loader::Loader, store::Store};

pub(crate) struct State {
    pub(crate) world: World,
    pub(crate) loader: Loader,
}

pub(crate) struct Shared {
    /// Callers queue here, in order, and leave the queue when they are dropped.
    state: Arc<Mutex<State>>,
    /// Apart from the state, so that a stage can close it without waiting its turn.
    store: parking_lot::Mutex<Store>,
    /// Sent after every turn.
    summary: watch::Sender<Creations>,
}

impl Shared {
    pub(crate) fn new(store: Store, world: World, assets: Arc<dyn AssetSource>) -> Arc<Self> {
        Arc::new_cyclic(|shared| Self {
            summary: watch::Sender::new(summarize(&world)),
            store: store.into(),
            state: Arc::new(State { world, loader: Loader::new(shared.clone(), assets) }.into()),
        })
    }

    /// Waits for a turn with the state, and takes it on a thread that may block. Once begun, a
    /// turn runs to its end even if this future is dropped, so no edit is left half done.
    pub(crate) async fn turn<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&mut State, &Self) -> T + Send + 'static,
    ) -> T {
        let (shared, mut state) = (self.clone(), self.state.clone().lock_owned().await);
        blocking(move || {
            let outcome = work(&mut state, &shared);
            let State { world, loader } = &mut *state;
            loader.follow(world);
            shared.summary.send_replace(summarize(world));
            outcome
        })
        .await
    }

    /// Stores a draft and commits it, or takes it back.
    pub(crate) fn commit(&self, draft: Draft) -> Result<EditReceipt, Failure> {
        match self.store.lock().write(draft.edit()) {
            Ok(()) => Ok(draft.commit(now())),
            Err(failure) => Err(draft.abandon(failure)),
        }
    }

    /// Waits for loads, each until it has run for `patience`, and for no longer than that in all.
    /// So a download that stalls holds up a few calls, and not every call after them.
    pub(crate) async fn await_fresh_loads(&self, patience: Duration) {
        let latest = Instant::now() + patience;
        self.wait(|state| Some(latest.min(state.loader.newest()? + patience))).await;
    }

    /// Waits until `deadline`, which is asked after every turn, has passed or is `None`.
    pub(crate) async fn wait(&self, deadline: impl Fn(&State) -> Option<Instant>) {
        let mut turns = self.summary.subscribe();
        loop {
            let deadline = {
                let state = &mut *self.state.lock().await;
                state.loader.follow(&state.world);
                deadline(state)
            };
            match deadline.filter(|deadline| *deadline > Instant::now()) {
                Some(deadline) => _ = timeout_at(deadline, turns.changed()).await,
                None => return,
            }
        }
    }

    /// How the world stood after the last turn. Never waits for one.
    pub(crate) fn summary(&self) -> Creations {
        self.summary.borrow().clone()
    }

    /// Frees the folder, once any write that has begun is done.
    pub(crate) fn close(&self) {
        self.store.lock().close();
    }
}

fn summarize(world: &World) -> Creations {
    let (revision, count) = (world.revision(), world.entity_count() as u64);
    Creations { protocol: PROTOCOL.into(), revision, count, paused: false }
}

pub(crate) fn now() -> Millis {
    SystemTime::now().into()
}

/// Runs `work` off the async threads, and passes on its panic.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(|error| error.try_into_panic()) {
        Ok(outcome) => outcome,
        Err(Ok(panic)) => panic::resume_unwind(panic),
        // The runtime is shutting down, and will drop this future next.
        Err(Err(_)) => std::future::pending().await,
    }
}
