//! The state behind a stage, and the only way to change it.

use std::{
    panic,
    sync::Arc,
    time::{Duration, SystemTime},
};

use ngram_presence::{Performed, Presence};
use ngram_protocol::wire::Millis;
use ngram_world::{Actor, EventKind, World};
use tokio::{
    sync::{Mutex, watch},
    time::{Instant, timeout_at},
};

use crate::{
    Options, Playhead, audience::Audience, clock::Clock, context::Summary, fetcher::Fetcher,
    loader::Loader, runner::Runner, shaper::Shaper, sky::Sky, store::Store,
};

pub(crate) struct State {
    pub(crate) world: World,
    pub(crate) presence: Presence,
    pub(crate) store: Store,
    pub(crate) loader: Loader,
    pub(crate) shaper: Shaper,
    pub(crate) runner: Runner,
    pub(crate) sky: Sky,
    pub(crate) clock: Clock,
    pub(crate) playhead: Playhead,
    pub(crate) audience: Audience,
}

impl State {
    /// Starts whatever work the world waits for, and ends whatever it no longer does. Says whether
    /// the world has just come to rest. Never touches the disk.
    fn follow(&mut self, shared: &Arc<Shared>) -> bool {
        if self.store.is_closed() {
            return false;
        }
        for Performed { task_id, target, position } in self.presence.take_events() {
            let event = match position {
                Some(position) => EventKind::PerformCompleted { task_id, position },
                None => EventKind::PerformCancelled { task_id },
            };
            self.world.announce(now(), Actor::Avatar, Some(target), event);
        }
        self.loader.follow(&self.world, shared);
        self.shaper.follow(&self.world, shared);
        self.runner.follow(&mut self.world, shared);
        self.sky.follow(&self.world, shared);
        self.audience.follow(&mut self.world);
        self.playhead.set_running(!self.world.is_paused() && !shared.options.manual_clock);
        self.clock.follow(self.world.is_active() || !self.presence.is_at_rest(), shared)
    }

    /// Stores what has moved. After a failure that is kept for the next try, and `observe` tells.
    pub(crate) fn checkpoint(&mut self) {
        _ = self.store.commit(self.world.draft_checkpoint());
    }
}

pub(crate) struct Shared {
    /// Callers queue here, in order, and leave the queue when they are dropped.
    queue: Arc<Mutex<()>>,
    /// Locked by whoever is at the head of the queue, and by a stage that is closing.
    state: parking_lot::Mutex<State>,
    /// Sent after every turn.
    summary: watch::Sender<Summary>,
    pub(crate) fetcher: Fetcher,
    pub(crate) options: Options,
    /// Held by the one trial run that may go on at a time.
    pub(crate) trials: Mutex<()>,
}

impl Shared {
    pub(crate) fn new(
        store: Store,
        world: World,
        audience: Audience,
        fetcher: Fetcher,
        options: Options,
    ) -> Arc<Self> {
        let state = State {
            world,
            store,
            presence: Presence::default(),
            loader: Loader::default(),
            shaper: Shaper::default(),
            runner: Runner::default(),
            sky: Sky::default(),
            clock: Clock::default(),
            playhead: Playhead::default(),
            audience,
        };
        let summary = watch::Sender::new(Summary::of(&state));
        let (queue, trials) = Default::default();
        Arc::new(Self { queue, state: state.into(), summary, fetcher, options, trials })
    }

    /// Waits for a turn with the state, and takes it on a thread that may block. Once begun, a
    /// turn runs to its end even if this future is dropped, so no edit is left half done.
    pub(crate) async fn turn<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&mut State) -> T + Send + 'static,
    ) -> T {
        let shared = self.clone();
        self.peek(move |state| {
            let outcome = work(state);
            if state.follow(&shared) {
                state.checkpoint();
            }
            shared.summary.send_replace(Summary::of(state));
            outcome
        })
        .await
    }

    /// A turn that changes nothing that anyone waits for, and so wakes nobody.
    pub(crate) async fn peek<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&mut State) -> T + Send + 'static,
    ) -> T {
        let (shared, place) = (self.clone(), self.queue.clone().lock_owned().await);
        blocking(move || {
            let (_place, mut state) = (place, shared.state.lock());
            work(&mut state)
        })
        .await
    }

    /// Marked after every turn.
    pub(crate) fn turns(&self) -> watch::Receiver<Summary> {
        self.summary.subscribe()
    }

    /// Waits for loads, each until it has run for `patience`, and for no longer than that in all.
    /// So a download that stalls holds up a few calls, and not every call after them.
    pub(crate) async fn await_fresh_loads(self: &Arc<Self>, patience: Duration) {
        let latest = Instant::now() + patience;
        let newest = |state: &State| {
            state.loader.newest().max(state.sky.loading_since()).max(state.shaper.busy_since())
        };
        self.wait(|state| Some(latest.min(newest(state)? + patience))).await;
    }

    /// Waits while `is_busy`, which is asked after every turn, but for no longer than `patience`.
    pub(crate) async fn wait_while(
        self: &Arc<Self>,
        patience: Duration,
        is_busy: impl Fn(&State) -> bool,
    ) {
        let deadline = Instant::now() + patience;
        self.wait(|state| is_busy(state).then_some(deadline)).await;
    }

    /// Waits until `deadline`, which is asked after every turn, has passed or is `None`.
    async fn wait(self: &Arc<Self>, deadline: impl Fn(&State) -> Option<Instant>) {
        let mut turns = self.turns();
        loop {
            let deadline = {
                let _place = self.queue.lock().await;
                let state = &mut *self.state.lock();
                // This may be the first call. Only a turn can bring the world to rest.
                state.follow(self);
                deadline(state)
            };
            match deadline.filter(|deadline| *deadline > Instant::now()) {
                Some(deadline) => _ = timeout_at(deadline, turns.changed()).await,
                None => return,
            }
        }
    }

    /// How things stood after the last turn. Never waits for one.
    pub(crate) fn summary(&self) -> Summary {
        self.summary.borrow().clone()
    }

    /// Once any turn that has begun is done: stores what has moved, ends all work and frees the
    /// folder.
    pub(crate) fn close(&self) {
        let state = &mut *self.state.lock();
        state.checkpoint();
        state.store.close();
        let State { loader, shaper, runner, sky, clock, .. } = state;
        (*loader, *shaper, *runner, *sky, *clock) = Default::default();
    }
}

pub(crate) fn now() -> Millis {
    SystemTime::now().into()
}

/// Runs `work` off the async threads, and passes on its panic.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(|error| error.try_into_panic()) {
        Ok(outcome) => outcome,
        Err(Ok(panic)) => panic::resume_unwind(panic),
        // The runtime is shutting down, and will drop this future next.
        Err(Err(_)) => std::future::pending().await,
    }
}
